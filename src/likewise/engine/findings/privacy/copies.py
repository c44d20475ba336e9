"""Rows that have the same words as a reference row."""

import numpy as np

from likewise.engine.findings.privacy.distinct import Distinct
from likewise.engine.findings.privacy.matches import Matches
from likewise.engine.findings.privacy.reference import Reference


def find_copies(reference: Reference, side: Distinct) -> Matches:
    _, texts, sources = np.intersect1d(side.keys, reference.texts.keys, assume_unique=True, return_indices=True)
    holders = reference.texts.copies[sources] - (side is reference.texts)
    # The more reference rows say the same, the less it says about any of them.
    return Matches(texts, sources, reference.text_bits(side)[sources] / np.maximum(holders, 1))[holders > 0]
