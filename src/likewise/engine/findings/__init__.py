"""What is wrong with the synthetic text, and whether it leaks."""

from likewise.engine.findings.registry import diagnose

__all__ = ["diagnose"]
