"""The reference's topics, and what to generate next. Phrases are shown only if at least 10 reference rows hold them."""

from typing import Literal

from likewise.schema.record import Open, Record

Supply = Literal["missing", "thin", "even", "overdone"]
NO_GAPS = "No topic or label that can be named is clearly thinner than in the reference. Topics need 60 reference rows."


class Topic(Record):
    number: int
    """From 1, the largest first."""
    phrases: list[str]
    """Empty if no wording is common enough to show."""
    reference_share: float
    synthetic_share: float
    supply: Open[Supply]

    @property
    def name(self) -> str:
        return ", ".join(self.phrases) or f"Topic {self.number}"

    @property
    def gap(self) -> float:
        return abs(self.reference_share - self.synthetic_share)


class Gap(Record):
    """A label or a topic that the synthetic file has too little of."""

    label: str | None
    topic: int | None
    phrases: list[str]
    reference_share: float
    synthetic_share: float
    rows_lacking: int
    """How many more would give it the reference's share, once all the gaps are filled."""

    @property
    def prompt(self) -> str:
        parts = [f"Write {self.rows_lacking:,} more {'row' if self.rows_lacking == 1 else 'rows'}"]
        parts += [f"with the label “{self.label}”"] if self.label is not None else []
        parts += ["about " + ", ".join(f"“{phrase}”" for phrase in self.phrases)] if self.phrases else []
        return " ".join(parts) + "."
