"""Which code is running, so that no result or memo that other code made is reused."""

import hashlib
import sys
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

# Whole packages, with their data files, so that a new or moved module cannot be missed.
PACKAGES = ("likewise", "likewise_worker")
LIBRARIES = (
    "chardet",
    "icu4py",
    "numpy",
    "onnx",
    "onnxruntime",
    "openpyxl",
    "py3langid",
    "pyarrow",
    "rapidfuzz",
    "scikit-learn",
    "scipy",
    "sentence-transformers",
    "tokenizers",
    "torch",
    "transformers",
    "xxhash",
)


@cache
def code_digest() -> str:
    digest = hashlib.sha256(repr([sys.version_info[:2], *map(version, LIBRARIES)]).encode())
    for package in PACKAGES:
        for path in sorted(Path(str(files(package))).rglob("*")):
            if path.is_file() and path.parent.name != "__pycache__":
                digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
