"""Counts and averages over every row. With several columns, the counts are of whole rows and the averages of cells."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from likewise.engine.scoring.sample import structure_of
from likewise.engine.text.corpus import Corpus
from likewise.schema.result import SideStatistics, Statistics, SyntheticStatistics


def compute_statistics(reference: Sequence[Corpus], synthetic: Sequence[Corpus]) -> Statistics:
    equal_rows = [
        np.asarray(generated.dataset.row_numbers)[np.isin(generated.text_hashes, real.text_hashes)]
        for real, generated in zip(reference, synthetic, strict=True)
    ]
    duplicated = len(np.unique(np.concatenate(equal_rows)))
    return Statistics(
        reference=_describe(reference),
        synthetic=SyntheticStatistics(**_describe(synthetic).model_dump(), training_lines_duplicated=duplicated),
    )


def _describe(columns: Sequence[Corpus]) -> SideStatistics:
    usable, row_count = sum(map(len, columns)), columns[0].dataset.row_count
    complete = reduce(np.intersect1d, (np.asarray(corpus.dataset.row_numbers) for corpus in columns))
    texts = np.column_stack([corpus.text_hashes[np.isin(corpus.dataset.row_numbers, complete)] for corpus in columns])
    # Sorted first, so that row order cannot move the last digit of a sum.
    sentences, words_per_sentence, characters_per_word = np.sort(np.vstack(list(map(structure_of, columns))).T).mean(1)
    return SideStatistics(
        row_count=row_count,
        column_count=columns[0].dataset.column_count,
        missing_values=row_count - len(complete),
        unique_values=len(np.unique(texts, axis=0)),
        average_character_count=round(sum(sum(map(len, corpus.dataset.texts)) for corpus in columns) / usable, 4),
        average_word_count=round(sum(len(corpus.word_hashes) for corpus in columns) / usable, 4),
        average_sentence_count=round(sentences, 4),
        average_words_per_sentence=round(words_per_sentence, 4),
        average_characters_per_word=round(characters_per_word, 4),
    )
