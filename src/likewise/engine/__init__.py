"""From datasets to a result. Only this package embeds text or runs checks."""
