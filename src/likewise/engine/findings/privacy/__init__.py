"""Whether a synthetic row reproduces something distinctive from a reference record. docs/privacy.md gives the rule."""
