"""The guard that keeps an output from destroying an input."""

from os import PathLike
from pathlib import Path

from likewise.errors import InputError
from likewise.locations import WILDCARD, Folder, find_local, is_address


def refuse_to_overwrite(output: Path, *inputs: object) -> None:
    """It sees through links and globs. Inputs that are not paths, such as lists and frames, are passed over."""
    paths = [Path(source) for source in inputs if isinstance(source, str | PathLike) and not is_address(source)]
    for path in paths:
        if path.is_dir() and path.resolve() in output.resolve().parents:
            raise InputError(f"{output} would become part of the input {path}; choose a place outside that folder.")
        if output.exists() and (path.exists() or WILDCARD.search(str(path))):
            found = find_local(path)
            if any(map(output.samefile, [*found.files.values()] if isinstance(found, Folder) else [found])):
                raise InputError(f"{output} is one of the inputs; choose another name for the output.")
