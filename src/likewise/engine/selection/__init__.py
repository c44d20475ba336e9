"""Choosing the synthetic rows that together match the reference best."""
