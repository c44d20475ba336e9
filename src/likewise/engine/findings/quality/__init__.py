"""The checks that compare the synthetic text with real text. `registry` gives their order."""
