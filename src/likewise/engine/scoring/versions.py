"""The scoring version, which keeps runs from being compared across a change that moved their scores."""

from collections.abc import Iterable

from likewise.engine.text.segmentation import has_quoted_speech
from likewise.readers.dataset import Dataset


def scoring_version(reference: Iterable[Dataset]) -> int:
    """The latest change that affects this reference. All runs against one reference must stay comparable.

    Version 2 counts a Chinese or Japanese quotation and its speaker as one sentence.
    """
    return 2 if any(has_quoted_speech(text) for column in reference for text in column.texts) else 1
