"""What the user says about how the files were saved."""

from dataclasses import dataclass
from typing import Self

from likewise.schema.options import Options


@dataclass(frozen=True)
class Hints:
    """None leaves the matter to the reader."""

    encoding: str | None = None
    header: bool | None = None

    @classmethod
    def of(cls, options: Options) -> Self:
        return cls(options.encoding, options.header)


NO_HINTS = Hints()
