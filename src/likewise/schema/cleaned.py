"""What `clean` did."""

from likewise.schema.findings import Checked, Kind
from likewise.schema.record import Record


class Cleaned(Record):
    rows_read: int
    rows_kept: int
    dropped: dict[Kind, list[int]]
    """Row numbers in the synthetic file, each under one reason. Reasons that dropped nothing are left out."""
    public_matches: dict[Kind, list[int]]
    """The rows that would have been dropped as leaks, were the reference not public."""
    reworded_rows_left: int | None
    """Where rewording was found, an estimate of how many reworded rows were kept all the same."""
    checked: Checked

    def rewording_warning(self) -> str | None:
        if self.reworded_rows_left is None:
            return None
        estimate = f"about {self.reworded_rows_left:,}" if self.reworded_rows_left else "next to none"
        return (
            f"Rewording is found by statistics, so some reworded rows may remain: {estimate} by our estimate. "
            "Only generating again, without real rows to rewrite, is safe."
        )
