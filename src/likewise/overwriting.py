"""The guard that keeps an output from destroying an input."""

from os import PathLike
from pathlib import Path

from likewise.errors import InputError


def refuse_to_overwrite(output: Path, *inputs: object) -> None:
    """It sees through links. Inputs that are not paths, such as lists and frames, are passed over."""
    paths = [Path(source) for source in inputs if isinstance(source, str | PathLike)]
    if output.exists() and any(path.exists() and output.samefile(path) for path in paths):
        raise InputError(f"{output} is one of the inputs; choose another name for the output.")
