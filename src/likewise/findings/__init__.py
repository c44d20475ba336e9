"""What is wrong with the synthetic text, and whether it leaks."""

from likewise.findings.verdict import diagnose

__all__ = ["diagnose"]
