"""Words, sentences and their counts."""
