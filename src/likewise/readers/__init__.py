"""Files, frames and lists, read into datasets. docs/input.md gives the rules."""

from likewise.readers.hints import Hints
from likewise.readers.previews import Preview, preview
from likewise.readers.reading import read_datasets
from likewise.readers.sources import File, Source
from likewise.readers.writing import Copy, copying, write_without

__all__ = ["Copy", "File", "Hints", "Preview", "Source", "copying", "preview", "read_datasets", "write_without"]
