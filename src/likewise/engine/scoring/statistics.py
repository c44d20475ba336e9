"""Counts and averages over every row. With several columns, each cell counts as a row."""

from collections.abc import Sequence

import numpy as np

from likewise.engine.scoring.sample import structure_of
from likewise.engine.text.corpus import Corpus
from likewise.schema.result import SideStatistics, Statistics, SyntheticStatistics


def compute_statistics(reference: Sequence[Corpus], synthetic: Sequence[Corpus]) -> Statistics:
    duplicated = sum(
        int(np.isin(generated.text_hashes, real.text_hashes).sum())
        for real, generated in zip(reference, synthetic, strict=True)
    )
    return Statistics(
        reference=_describe(reference),
        synthetic=SyntheticStatistics(**_describe(synthetic).model_dump(), training_lines_duplicated=duplicated),
    )


def _describe(columns: Sequence[Corpus]) -> SideStatistics:
    usable = sum(map(len, columns))
    # Sorted first, so that row order cannot move the last digit of a sum.
    sentences, words_per_sentence, characters_per_word = np.sort(np.vstack(list(map(structure_of, columns))).T).mean(1)
    return SideStatistics(
        row_count=sum(corpus.dataset.row_count for corpus in columns),
        column_count=columns[0].dataset.column_count,
        missing_values=sum(corpus.dataset.missing_count for corpus in columns),
        unique_values=sum(len(np.unique(corpus.text_hashes)) for corpus in columns),
        average_character_count=round(sum(sum(map(len, corpus.dataset.texts)) for corpus in columns) / usable, 4),
        average_word_count=round(sum(len(corpus.word_hashes) for corpus in columns) / usable, 4),
        average_sentence_count=round(sentences, 4),
        average_words_per_sentence=round(words_per_sentence, 4),
        average_characters_per_word=round(characters_per_word, 4),
    )
