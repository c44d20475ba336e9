"""The files that a path, a folder, a glob or an address stands for. The thin client needs this too."""

import glob
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any

from likewise.errors import InputError, LikewiseError, LimitError

Location = str | os.PathLike[str]

ADDRESS = re.compile(r"([a-zA-Z][\w+.-]+)://")
WILDCARD = re.compile(r"[*?\[]")
EXTRAS = {"s3": "s3", "s3a": "s3", "gs": "gcs", "gcs": "gcs", "az": "azure", "abfs": "azure", "hf": "hf"}
# What tools and people leave beside the data.
CLUTTER = re.compile(
    r"(^|/)(\.|~\$|_[^/=]*/)|(^|/)(_SUCCESS|_(common_)?metadata|_(started|committed)_[^/]*|Thumbs\.db|desktop\.ini"
    r"|(README|LICEN[CS]E)(\.\w+)?|cache-\w+\.arrow|dataset_infos\.json)$",
    re.IGNORECASE,
)
SPLIT = re.compile(r"(?:^|/)(train|test|validation|valid|dev)(?=[/.-].*(?:parquet|arrow|json|[ct]sv))")


@dataclass(frozen=True)
class Folder:
    name: str
    files: Mapping[str, Path]
    """By their paths within it, in the order of their rows."""


def is_address(location: Location) -> bool:
    return isinstance(location, str) and ADDRESS.match(location) is not None


@contextmanager
def located(location: Location | Folder, max_bytes: int) -> Iterator[Path | Folder]:
    """What an address holds is fetched into a private folder, which goes when the block ends."""
    if isinstance(location, Folder):
        yield location
    elif is_address(location):
        with TemporaryDirectory(prefix="likewise-") as folder:
            yield _fetch(str(location), Path(folder), max_bytes)
    else:
        yield find_local(location)


def find_local(location: Location) -> Path | Folder:
    path = Path(location)
    try:
        if path.is_dir():
            return _folder(path.resolve().name, path, _files_in(path), is_whole=True)
        if path.exists():
            return path
        if not WILDCARD.search(str(path)):
            raise InputError(f"There is no file {path}; check the path.")
        matches = map(Path, glob.glob(str(path), recursive=True))  # noqa: PTH207
        files = (file for match in matches for file in (_files_in(match) if match.is_dir() else [match]))
        return _folder(path.name, Path(_fixed_start(path.as_posix())), files, is_whole=False)
    except OSError as error:
        raise InputError(f"{error.filename or path} cannot be read ({error.strerror}); check the path.") from error


def data_files(name: str, paths: Iterable[str], is_whole: bool = False) -> list[str]:
    """Without clutter, and with part-2 before part-10. A whole folder may hold only one split."""
    paths = set(paths)
    if any("_delta_log/" in path or ".hoodie/" in path for path in paths):
        raise InputError(f"{name} is a Delta or Hudi table, whose files hold deleted rows too; export it as Parquet.")
    files = sorted((path for path in paths if not CLUTTER.search(path)), key=_natural_order)
    if not files:
        raise InputError(f"{name} holds no files of data; check the path.")
    saved = {str(PurePosixPath(path).parent) for path in files if path.endswith("/state.json")}
    splits = saved if len(saved) > 1 else {found[1] for path in files if is_whole and (found := SPLIT.search(path))}
    if len(splits) > 1:
        raise InputError(
            f"{name} holds several splits ({', '.join(sorted(splits)[:10])}); give one split's folder, or a glob such "
            "as 'data/train-*'."
        )
    return files


def _natural_order(path: str) -> tuple[str, str]:
    return re.sub(r"\d+", lambda number: number[0].zfill(20), path), path


def _folder(name: str, root: Path, files: Iterable[Path], is_whole: bool) -> Folder:
    paths = data_files(name, (file.relative_to(root).as_posix() for file in files), is_whole)
    if odd := next((root / path for path in paths if not (root / path).is_file()), None):
        raise InputError(f"{odd} is a broken link or not a regular file; mend or remove it.")
    return Folder(name, {path: root / path for path in paths})


def _files_in(folder: Path) -> Iterator[Path]:
    for path in folder.iterdir():
        if path.is_dir():
            yield from _files_in(path)
        else:
            yield path


def _fixed_start(pattern: str) -> str:
    """The folder above a glob's first wildcard, with its slash."""
    start = WILDCARD.split(pattern)[0]
    return start[: start.rfind("/") + 1]


def _fetch(address: str, folder: Path, max_bytes: int) -> Path | Folder:
    # A password or a signature must reach no message and no result.
    shown = re.sub(r"(?<=://)[^/]*@|\?.*=.*", "", address).rstrip("/")
    name = shown.rpartition("/")[2]
    try:
        import fsspec

        system, path = fsspec.core.url_to_fs(address)
        is_file = system.isfile(path)
        files = {name: system.info(path)} if is_file else _list_remote(system, path, shown)
        if sum(file["size"] or 0 for file in files.values()) > max_bytes:
            raise LimitError(
                f"{shown} holds more than {max_bytes:,} bytes; use a sample of it or raise LIKEWISE_MAX_FILE_BYTES."
            )
        copies = {each: folder / (name if is_file else str(number)) for number, each in enumerate(files)}
        for each, file in files.items():
            system.get_file(file["name"], str(copies[each]))
    except LikewiseError:
        raise
    except ImportError:
        extra = EXTRAS.get(scheme := address.partition(":")[0].lower())
        remedy = f"the package's extra `{extra}`" if extra else f"fsspec and its package for {scheme}://"
        raise InputError(f"Reading {shown} needs {remedy}; install it, or copy the data here.") from None
    except Exception as error:  # noqa: BLE001 (Each store's library has errors of its own.)
        cause = type(error).__name__ + (f": {str(error).partition(chr(10))[0]}" if shown == address.rstrip("/") else "")
        raise InputError(f"{shown} cannot be read ({cause[:300]}); check the address and your credentials.") from None
    return copies[name] if is_file else Folder(name, copies)


def _list_remote(system: Any, path: str, shown: str) -> dict[str, Any]:
    is_whole = not WILDCARD.search(path)
    root = f"{path.rstrip('/')}/" if is_whole else _fixed_start(path)
    found = system.find(path, detail=True) if is_whole else system.glob(path, detail=True)
    for each in [each for each, file in found.items() if file["type"] == "directory"]:
        found |= system.find(each, detail=True)
    files = {
        each.removeprefix(root).lstrip("/"): file
        for each, file in found.items()
        if file["type"] == "file" and not each.endswith("/")
    }
    return {each: files[each] for each in data_files(shown, files, is_whole)}
