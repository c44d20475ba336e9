"""What a deletion would take with it."""

from datetime import datetime
from uuid import UUID

from likewise.schema.record import Record


class Loss(Record):
    id: UUID
    name: str
    consequences: list[str]
    """Sentences for the user."""


class ExpiringDataset(Loss):
    due_at: datetime


class RetentionPreview(Record):
    is_shorter: bool
    """Than the present period. Only then can a dataset go sooner than it would have."""
    at_once: int
    """How many datasets are already past the period."""
    summary: str
    datasets: list[ExpiringDataset]
    """Up to 20: those past the period before the others, and among each those of baselines first."""
