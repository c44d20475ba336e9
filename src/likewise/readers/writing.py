"""A copy of a file or a folder without some of its rows, in the shape that was read."""

import shutil
import zipfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from likewise.errors import InputError
from likewise.locations import Folder, Location, is_address, located
from likewise.overwriting import refuse_to_overwrite
from likewise.readers.compression import codec_named, compressing, format_suffix
from likewise.readers.folders import FORMAT_OF_SUFFIX, FolderTable
from likewise.readers.hints import NO_HINTS, Hints
from likewise.readers.sources import File, open_file, open_found
from likewise.readers.table import FileTable
from likewise.readers.text import TextTable
from likewise.settings import Settings


@dataclass(frozen=True)
class Copy:
    """One that is yet to be written. Its rows are to be chosen by reading `found`, so that none goes in unread."""

    source: Location
    found: Path | Folder
    table: FileTable | FolderTable
    output: Path
    versions: list[tuple[int, int]]

    def write_without(self, row_numbers: Collection[int]) -> None:
        """Rows are numbered as in `Dataset.row_numbers`. The output appears whole or not at all."""
        dropped = frozenset(row_numbers)
        self.require_unchanged()
        self.table.check_size()
        try:
            with TemporaryDirectory(dir=self.output.parent, prefix=".likewise-") as folder:
                draft = Path(folder, self.output.name)
                if isinstance(self.found, Path):
                    with draft.open("wb") as file:
                        _write_file(self.table, dropped, file, draft.name)
                    _keep_private(self.found, draft, self.source)
                elif isinstance(self.table, FolderTable):
                    _write_folder(self.table, dropped, draft, self.found, self.source)
                self.require_unchanged()
                draft.replace(self.output)
        except OSError as error:
            raise InputError(f"{self.output} cannot be written ({error.strerror}); choose another place.") from error

    def require_unchanged(self) -> None:
        if _versions(self.found) != self.versions:
            raise InputError(f"{self.table.name} changed while its rows were checked; wait until it is complete.")


@contextmanager
def copying(source: Location, output: Path, settings: Settings, hints: Hints = NO_HINTS) -> Iterator[Copy]:
    """A wrong output is refused at once, before any work."""
    with located(source, settings.max_file_bytes) as found:
        if isinstance(found, Path) and not found.is_file():
            raise InputError(f"{source} is not a regular file, so it cannot be read again; save it to a file first.")
        versions = _versions(found)
        with open_found(found, settings, hints) as table:
            refuse_to_overwrite(output, source)
            if isinstance(found, Folder):
                _check_folder_name(found, output)
            else:
                _check_file_name(table, found, output)
            yield Copy(source, found, table, output, versions)


def write_without(
    source: Location, output: Path, row_numbers: Collection[int], settings: Settings, hints: Hints = NO_HINTS
) -> None:
    with copying(source, output, settings, hints) as copy:
        copy.write_without(row_numbers)


def stream_without(
    source: File, output: IO[bytes], row_numbers: Collection[int], settings: Settings, hints: Hints = NO_HINTS
) -> None:
    """For files that have no path. The copy is what `write_without` gives under the source's own name."""
    with open_file(source, settings, hints) as table:
        _write_file(table, frozenset(row_numbers), output, source.name)


def _versions(found: Path | Folder) -> list[tuple[int, int]]:
    """The size and the time of change of each file that is still there."""
    paths = found.files.values() if isinstance(found, Folder) else [found]
    return [(stat.st_size, stat.st_mtime_ns) for stat in map(Path.stat, filter(Path.exists, paths))]


def _check_folder_name(source: Folder, output: Path) -> None:
    if output.exists() or format_suffix(output.name) in (*FORMAT_OF_SUFFIX, ".txt", ".zip"):
        raise InputError(
            f"The copy of {source.name} is a folder of files, as it is; name a folder that is not there yet."
        )


def _check_file_name(table: FileTable | FolderTable, source: Path, output: Path) -> None:
    if output.exists() and not output.is_file():
        raise InputError(f"{output} is not a regular file; choose another name for the output.")
    suffixes = table.suffixes if isinstance(table, FileTable) else (".zip",)
    may_compress = isinstance(table, TextTable) or codec_named(source.name)
    is_true_name = format_suffix(output.name) in (*suffixes, format_suffix(source.name))
    if not is_true_name or (codec_named(output.name) and not may_compress):
        raise InputError(
            f"{output.name} names another format than that of {table.name}, which the copy keeps; "
            f"end its name in {format_suffix(source.name) or suffixes[0]}."
        )


def _write_file(table: FileTable | FolderTable, dropped: Collection[int], file: IO[bytes], name: str) -> None:
    if isinstance(table, FolderTable):
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            table.copy_without(dropped, lambda path: archive.open(path, "w", force_zip64=True))
    else:
        # Parquet that is named for its inner codec, as in `rows.parquet.gzip`, is not compressed again.
        codec = codec_named(name) if isinstance(table, TextTable) or table.is_compressed else None
        with compressing(file, codec) as stream:
            table.copy_without(dropped, stream)


def _write_folder(table: FolderTable, dropped: Collection[int], draft: Path, found: Folder, source: Location) -> None:
    @contextmanager
    def create(path: str) -> Iterator[IO[bytes]]:
        (draft / path).parent.mkdir(parents=True, exist_ok=True)
        with (draft / path).open("wb") as file:
            yield file
        _keep_private(found.files[path], draft / path, source)

    draft.mkdir()
    table.copy_without(dropped, create)
    path, first = next(iter(found.files.items()))
    _keep_private(first.parent if is_address(source) else first.parents[path.count("/")], draft, source)


def _keep_private(original: Path, copy: Path, source: Location) -> None:
    """The copy is as private as its source. Who may read an address is not known, so only its owner may read that."""
    shutil.copymode(original, copy)
    copy.chmod(copy.stat().st_mode & (0o700 if is_address(source) else 0o777) | 0o200)
