"""How many labels are wrong, and which: each is taken to be right, or else drawn at random."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from likewise.arrays import Floats, Integers, Mask
from likewise.engine.findings.sides import Comparison, affinity
from likewise.engine.findings.support.discriminant import Discriminant
from likewise.engine.scoring.sample import Sample

# These bound time and memory.
MAX_TRAINING_ROWS, MAX_CLASSES, ROWS_PER_BATCH = 10_000, 1_000, 5_000
# A label that fewer different reference rows have is not judged.
MIN_LABEL_ROWS = 3
MIN_CLASSES, MIN_ROWS = 2, 20
# A row that is further from the reference than all but this share of real rows is off topic, and is not judged.
FAR_SHARE = 0.002
# This much of the prior is spread evenly, since rows may belong to a label that none of them was given.
EVEN_PRIOR = 0.1
# The other synthetic rows vouch for a label that they make this likely,
VOUCHED = 0.7
# if this share of the rows of the label that it reads as read rightly.
IN_PLACE = 0.4
TINY = 1e-12


@dataclass(frozen=True)
class Readings:
    """What a classifier that was trained on real rows makes of one side's rows."""

    indices: Integers
    """Positions in the corpus."""
    given: Integers
    read: Integers
    """The label that the text suggests."""
    fit: Floats
    """The probability of the given label, from the text."""
    mix: Floats
    """Each label's share of the synthetic rows."""

    def __len__(self) -> int:
        return len(self.indices)

    @cached_property
    def chance(self) -> Floats:
        """The probability of the given label, drawn at random."""
        return self.mix[self.given]

    @cached_property
    def weights(self) -> Floats:
        """They give the side the synthetic rows' mix of labels."""
        return np.asarray(self.chance / np.bincount(self.given)[self.given])

    def mean(self, values: Floats | Mask) -> float:
        return float(np.average(values, weights=self.weights))

    @cached_property
    def randomness(self) -> float:
        """The share of labels that were drawn at random, by maximum likelihood."""
        from scipy.optimize import minimize_scalar

        def log_loss(share: float) -> float:
            return -self.mean(np.log(share * self.chance + (1 - share) * self.fit + TINY))

        return float(minimize_scalar(log_loss, bounds=(0, 1)).x)

    @property
    def wrong_share(self) -> float:
        return self.mean(self.doubt(self.randomness))

    def doubt(self, randomness: float) -> Floats:
        """Each label's posterior probability of being wrong. One that was drawn at random may be right by luck."""
        drawn = randomness * self.chance
        return drawn * (1 - self.fit) / (drawn + (1 - randomness) * self.fit + TINY)


@dataclass(frozen=True)
class Reading:
    classes: list[str]
    synthetic: Readings
    real: Readings


def read_labels(comparison: Comparison) -> Reading | None:
    """Of the whole sample, however large. None if too few rows have labels that can be learnt."""
    reference, synthetic = comparison.reference.sample, comparison.synthetic.sample
    # A text that is in two folds would make the classifier look surer than it is.
    distinct = np.sort(np.unique(reference.corpus.text_hashes[reference.indices], return_index=True)[1])
    distinct = distinct[:MAX_TRAINING_ROWS]
    labels = _labels(reference)
    counts = Counter(labels[place] for place in distinct).most_common(MAX_CLASSES)
    classes = sorted(label for label, count in counts if label is not None and count >= MIN_LABEL_ROWS)
    real_codes, our_codes = _encode(reference, classes), _encode(synthetic, classes)
    real = distinct[real_codes[distinct] >= 0]
    if len(classes) < MIN_CLASSES or len(real) < MIN_ROWS or len(comparison.reference) < MIN_ROWS:
        return None
    ours = np.flatnonzero((our_codes >= 0) & comparison.synthetic.kept[synthetic.indices] & _is_on_topic(comparison))
    if len(ours) < MIN_ROWS:
        return None

    given, real_given = our_codes[ours], real_codes[real]
    mix = np.bincount(given, minlength=len(classes)) / len(given)
    prior = (1 - EVEN_PRIOR) * mix + EVEN_PRIOR / len(classes)
    model = Discriminant.fit(reference.embeddings[real], real_given)
    read, fit = _judge(map(model.scores, _batches(synthetic.embeddings[ours])), given, prior)
    # A generator may write a label's rows in a way that the reference never does, so that the classifier misreads them
    # all. Such rows agree with each other. So do swapped ones, but then the label that they read as has lost its own.
    support = _support(synthetic.embeddings[ours], given)
    is_in_place = np.bincount(given, read == given, len(classes)) / len(given) > IN_PLACE * mix
    is_vouched = (support > VOUCHED) & is_in_place[read]
    read, fit = np.where(is_vouched, given, read), np.where(is_vouched, np.maximum(fit, support), fit)
    return Reading(
        classes,
        Readings(synthetic.indices[ours], given, read, fit, mix),
        Readings(reference.indices[real], real_given, *_judge([model.held_out], real_given, prior), mix),
    )


def _support(embeddings: Floats, given: Integers) -> Floats:
    """The probability of each row's label, from a classifier that is trained on the other synthetic rows."""
    support = np.zeros(len(given))
    known = np.flatnonzero(np.bincount(given[:MAX_TRAINING_ROWS]) >= MIN_LABEL_ROWS)
    if len(known) >= MIN_CLASSES:
        places = np.flatnonzero(np.isin(given, known))
        codes, training = np.searchsorted(known, given[places]), places[places < MAX_TRAINING_ROWS]
        model = Discriminant.fit(embeddings[training], codes[: len(training)])
        scores = chain([model.held_out], map(model.scores, _batches(embeddings[places[len(training) :]])))
        support[places] = _judge(scores, codes, np.ones(len(known)))[1]
    return support


def _judge(batches: Iterable[Floats], given: Integers, prior: Floats) -> tuple[Integers, Floats]:
    """From the scores, each row's likeliest label and the probability of the one that it was given."""
    from scipy.special import log_softmax

    read, fit, start = np.empty_like(given), np.empty(len(given)), 0
    for scores in batches:
        rows = np.arange(start, start := start + len(scores))
        read[rows] = scores.argmax(axis=1)
        fit[rows] = np.exp(log_softmax(scores + np.log(prior), axis=1)[np.arange(len(rows)), given[rows]])
    return read, fit


def _is_on_topic(comparison: Comparison) -> Mask:
    reference, embeddings = comparison.reference, comparison.synthetic.sample.embeddings
    limit = np.quantile(affinity(reference.similarities), FAR_SHARE, method="lower")
    return np.concatenate([affinity(batch @ reference.embeddings.T) >= limit for batch in _batches(embeddings)])


def _batches(embeddings: Floats) -> list[Floats]:
    return [embeddings[start : start + ROWS_PER_BATCH] for start in range(0, len(embeddings), ROWS_PER_BATCH)]


def _labels(sample: Sample) -> list[str | None]:
    labels = sample.corpus.dataset.labels
    return [labels[index] if labels else None for index in sample.indices]


def _encode(sample: Sample, classes: list[str]) -> Integers:
    """Any other label is -1."""
    codes: dict[str | None, int] = {label: code for code, label in enumerate(classes)}
    return np.array([codes.get(label, -1) for label in _labels(sample)], np.int64)
