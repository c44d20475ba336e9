"""Rows of invented words, which share nothing longer than a phrase."""

from itertools import product
from random import Random

import numpy as np

from likewise.engine.embedding.encoder import unit_length
from likewise.engine.findings.privacy.audit import audit
from likewise.engine.findings.privacy.outcomes import privacy_outcomes
from likewise.engine.text.corpus import hash_texts
from likewise.engine.text.counting import count_rows
from likewise.readers.inputs import read_pairings, select_parts
from likewise.schema.options import Options
from likewise.schema.progress import Tracker, ignore_progress
from likewise.settings import Settings

VOCABULARY = ["".join(letters) for letters in product("bdfgklmnprst", "aeiou", "lmnrs", "aeiou", "kt")]


def rows(count, seed, words=16):
    rng = Random(seed)
    return [" ".join(rng.choices(VOCABULARY, k=words)) for _ in range(count)]


def part(text, start, stop):
    return " ".join(text.split()[start:stop])


def unrelated_vectors(_part, texts, _on_progress):
    """Stands in for the model, and finds no two different texts alike."""
    vectors = [np.random.default_rng(seed).normal(size=256) for seed in hash_texts(texts).tolist()]
    return unit_length(np.array(vectors))


def audited(reference, synthetic, holdout=None, column=None, embed=unrelated_vectors, **options):
    chosen = Options(**options)
    pairings = read_pairings(select_parts(reference, synthetic, holdout, column, None), chosen, Settings())
    return audit(count_rows(pairings, Tracker(ignore_progress)), chosen, embed)


def outcomes(*sides, **options):
    return {outcome.check.kind: outcome for outcome in privacy_outcomes(audited(*sides, **options))}


def found(*sides, **options):
    """The rows of each finding, by its kind."""
    return {kind: each.finding.rows for kind, each in outcomes(*sides, **options).items() if each.finding}


def marked(excerpt):
    return [excerpt.text[start:end] for start, end in excerpt.marks]
