"""Files, frames and lists, read into datasets. docs/input.md gives the rules."""

from likewise.readers.reading import Preview, preview, read_datasets
from likewise.readers.sources import File, Source
from likewise.readers.writing import write_without

__all__ = ["File", "Preview", "Source", "preview", "read_datasets", "write_without"]
