"""The pass over every row of every chosen column."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from likewise.engine.text.corpus import Corpus, build_corpus
from likewise.engine.text.memo import Memo, keep_nothing
from likewise.readers.inputs import Pairing, Part
from likewise.schema.progress import Tracker


@dataclass(frozen=True)
class Counted:
    corpora: Mapping[Part, Corpus]
    other_columns: Sequence[Corpus]
    """The rest of the reference, which this column may leak too."""


def count_rows(pairings: Sequence[Pairing], tracker: Tracker, reference_memo: Memo = keep_nothing) -> list[Counted]:
    columns = [
        {
            part: build_corpus(
                dataset,
                tracker.step("counting", index * len(pairing) + place, len(pairings) * len(pairing)),
                reference_memo if part == "reference" else keep_nothing,
            )
            for place, (part, dataset) in enumerate(pairing.items())
        }
        for index, pairing in enumerate(pairings)
    ]
    return [Counted(column, [other["reference"] for other in columns if other is not column]) for column in columns]
