"""Rows of invented words, which share nothing longer than a phrase."""

from itertools import product
from random import Random

from likewise.engine.findings.privacy import check_privacy
from tests.findings.invented import corpus_of

VOCABULARY = ["".join(letters) for letters in product("bdfgklmnprst", "aeiou", "lmnrs", "aeiou", "kt")]


def rows(count, seed, words=16):
    rng = Random(seed)
    return [" ".join(rng.choices(VOCABULARY, k=words)) for _ in range(count)]


def part(text, start, stop):
    return " ".join(text.split()[start:stop])


def outcomes(reference, synthetic, holdout=None):
    checked = check_privacy(corpus_of(reference), corpus_of(synthetic), holdout and corpus_of(holdout))
    return {outcome.check.kind: outcome for outcome in checked}


def found(reference, synthetic, holdout=None):
    """The rows of each finding, by its kind."""
    return {kind: each.finding.rows for kind, each in outcomes(reference, synthetic, holdout).items() if each.finding}


def marked(excerpt):
    return [excerpt.text[start:end] for start, end in excerpt.marks]
