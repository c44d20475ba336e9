"""Which code is running, so that nothing that one release cached is trusted by another."""

import hashlib
import sys
from functools import cache
from importlib.metadata import version
from pathlib import Path

LIBRARIES_THAT_SHAPE_RESULTS = ("chardet", "icu4py", "numpy", "openpyxl", "py3langid", "pyarrow", "rapidfuzz", "scipy")


@cache
def code_digest() -> str:
    versions = [sys.version_info[:2], *map(version, ("likewise", *LIBRARIES_THAT_SHAPE_RESULTS))]
    digest = hashlib.sha256(repr(versions).encode())
    for path in sorted(Path(__file__).parents[1].rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
