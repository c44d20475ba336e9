"""The public test data, which is not part of the repository. Tests that read it skip without it."""

import pytest

from benchmarks.public_data import DATA_DIR, read_texts

__all__ = ["DATA_DIR", "needs_public_data", "read_texts"]

needs_public_data = pytest.mark.skipif(not DATA_DIR.is_dir(), reason="the public test data is absent")
