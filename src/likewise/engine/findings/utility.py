"""Utility: train a classifier on the synthetic rows, and test it on real ones."""

import hashlib
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from likewise.arrays import Floats, Integers, Mask
from likewise.engine.findings.sides import MAX_COMPARED_WORDS
from likewise.engine.findings.support.classifier import FOLDS
from likewise.engine.findings.support.figures import noise_of, to_figure
from likewise.engine.findings.support.label_model import Examples, count_terms, predict
from likewise.engine.findings.support.words import words_of
from likewise.engine.scoring.sample import Sample
from likewise.engine.text.corpus import Corpus, hash_texts
from likewise.schema.figures import Figure
from likewise.schema.findings import Utility

# These two bound the classifiers' time and memory.
MAX_ROWS, MAX_CLASSES = 5_000, 1_000
MIN_TRAINING_ROWS, MIN_HOLDOUT_ROWS, MIN_CLASSES = 20, 10, 2
# A label with fewer different reference texts cannot be both learnt and tested. It may be an id.
MIN_CLASS_TEXTS = 3
# The replicates vary only the test rows. This allows for the training rows too, and was set on `benchmarks/ranking.py`.
NOISE_FACTOR = 1.4


@dataclass(frozen=True)
class Marks:
    """How one classifier did on the test rows."""

    accuracy: float
    f1_by_class: Floats
    macro_f1: float
    noise: Floats

    @classmethod
    def of(cls, guesses: Integers, test: Examples, classes: int) -> Marks:
        right, actual = guesses == test.codes, np.bincount(test.codes, minlength=classes)
        totals = np.maximum(actual + np.bincount(guesses, minlength=classes), 1)
        f1 = 2 * np.bincount(test.codes, right, classes) / totals
        tested = np.count_nonzero(actual)
        # The delta method: how far each row moves the F1 of its own label and of the label that it was given.
        influence = (2 * right - f1[test.codes]) / totals[test.codes] - f1[guesses] / totals[guesses]
        noise = NOISE_FACTOR * noise_of(influence * len(test) / tested, test.text_hashes)
        return cls(float(right.mean()), f1, float(f1.sum() / tested), noise)


@dataclass(frozen=True)
class Trial:
    classes: list[str]
    synthetic: Marks
    real: Marks
    """Of a classifier trained on as many real rows, or on all that the reference can spare."""
    training_rows: int
    figure: Figure
    accuracies: Utility


def train_and_test(reference: Sample, synthetic: Sample, holdout: Sample | None, is_original: Mask) -> Trial | None:
    """Only the synthetic rows that `is_original` marks are learnt from.

    None if the reference has too few labelled rows. A candidate with nothing to teach still gets its low figure.
    """
    if reference.corpus.dataset.labels is None or synthetic.corpus.dataset.labels is None:
        return None
    codes = {label: code for code, label in enumerate(_classes(reference.corpus))}
    real, ours = _examples(reference, codes), _examples(synthetic, codes)
    if len(real) < MIN_TRAINING_ROWS or len(set(real.codes)) < MIN_CLASSES:
        return None
    test, tested_side, folds = real, reference, real.text_hashes % FOLDS
    if holdout is not None and len(held_out := _examples(holdout, codes)) >= MIN_HOLDOUT_ROWS:
        test, tested_side, folds = held_out, holdout, np.zeros(len(held_out), np.uint64)
    ours = ours[np.isin(ours.text_hashes, synthetic.corpus.text_hashes[is_original])]
    real_guesses = np.empty(len(test), np.int64)
    for fold in np.unique(folds):
        part = test[folds == fold]
        real_guesses[folds == fold] = predict(real[~np.isin(real.text_hashes, part.text_hashes)][: len(ours)], part)
    marks, real_marks = (Marks.of(guesses, test, len(codes)) for guesses in (predict(ours, test), real_guesses))
    basis = _labelling(tested_side.corpus), min(len(reference), MAX_ROWS)
    accuracies = Utility(
        synthetic_accuracy=round(marks.accuracy, 4),
        real_accuracy=round(real_marks.accuracy, 4),
        majority_accuracy=round(float(np.mean(test.codes == np.bincount(real.codes).argmax())), 4),
    )
    figure = to_figure(marks.macro_f1, marks.noise, len(test), real_marks.macro_f1, basis)
    return Trial(list(codes), marks, real_marks, len(ours), figure, accuracies)


def _classes(reference: Corpus) -> list[str]:
    """The commonest first. They follow from the reference alone, so that every candidate sits the same test."""
    pairs = set(zip(reference.dataset.labels or (), reference.text_hashes.tolist(), strict=True))
    texts = Counter(label for label, _ in pairs if label is not None)
    common = [label for label, count in texts.items() if count >= MIN_CLASS_TEXTS]
    return sorted(common, key=lambda label: (-texts[label], label))[:MAX_CLASSES]


def _examples(sample: Sample, codes: Mapping[str, int]) -> Examples:
    corpus, indices = sample.corpus, sample.indices[:MAX_ROWS]
    labels = corpus.dataset.labels
    found = np.array([codes.get(labels[index] or "", -1) if labels else -1 for index in indices])
    terms = count_terms(words_of(corpus, indices, MAX_COMPARED_WORDS))
    embeddings = sample.embeddings[:MAX_ROWS].astype(np.float32, copy=False)
    return Examples(embeddings, terms, found, corpus.text_hashes[indices])[found >= 0]


def _labelling(corpus: Corpus) -> str:
    """A digest of which text has which label, whatever the rows' order."""
    labels = hash_texts(label or "" for label in corpus.dataset.labels or ())
    return hashlib.sha256(np.sort(corpus.text_hashes ^ labels).tobytes()).hexdigest()
