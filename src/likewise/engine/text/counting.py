"""The pass over every row of every chosen column."""

from collections.abc import Mapping, Sequence

from likewise.engine.text.corpus import Corpus, build_corpus
from likewise.engine.text.memo import Memo, keep_nothing
from likewise.readers.inputs import Pairing, Part
from likewise.schema.progress import Tracker

Counted = Mapping[Part, Corpus]
"""One column from each part."""


def count_rows(pairings: Sequence[Pairing], tracker: Tracker, reference_memo: Memo = keep_nothing) -> list[Counted]:
    return [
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
