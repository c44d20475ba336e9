"""The supported languages, by the codes that the language identifier uses."""

from likewise.schema.wording import LOCALES

# The identifier tells no regions apart, and calls Bokmål "no".
LANGUAGE_NAMES = {code.partition("-")[0]: name.partition(" (")[0] for code, name in LOCALES.items() if code != "nb"}
LANGUAGE_NAMES["no"] = "Norwegian"
