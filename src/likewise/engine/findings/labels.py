"""The balance of the labels, and the score of each."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from likewise.arrays import Integers, Mask
from likewise.engine.findings.privacy.folding import fold
from likewise.engine.findings.privacy.identifiers import find_identifiers
from likewise.engine.findings.support.phrases import MAX_PHRASE_CHARACTERS, MIN_PHRASE_ROWS
from likewise.engine.scoring.headline import point_scores
from likewise.engine.scoring.sample import Sample
from likewise.engine.text.corpus import Corpus
from likewise.schema.findings import Labels, LabelScore, Utility

UNLABELLED, UNNAMED = "(no label)", "(other labels)"
# As many as a whole side needs.
MIN_SCORED_ROWS = 10
MAX_LABELS = 1_000
# A label with too few rows to score is listed first if one side's share is this many times the other's.
LACKING_RATIO = 4


def compare_labels(reference: Sample, synthetic: Sample, utility: Utility | None) -> Labels | None:
    real_labels, our_labels = reference.corpus.dataset.labels, synthetic.corpus.dataset.labels
    if real_labels is None or our_labels is None:
        return None
    names = nameable_labels([reference.corpus, synthetic.corpus])
    real_counts, our_counts = Counter(real_labels), Counter(our_labels)
    imbalance = sum(
        max(0, count / len(our_labels) - real_counts[label] / len(real_labels)) for label, count in our_counts.items()
    )
    codes = {label: code for code, label in enumerate(names)}
    real_codes, our_codes = _encode(real_labels, codes), _encode(our_labels, codes)
    scores = []
    for code, label in enumerate([*names, UNLABELLED, UNNAMED]):
        real, ours = real_codes == code, our_codes == code
        if real.any() or ours.any():
            score, semantic, structure = _score(reference, real[reference.indices], synthetic, ours[synthetic.indices])
            scores.append(
                LabelScore(
                    label=label,
                    reference_share=float(real.mean()),
                    synthetic_share=float(ours.mean()),
                    score=score,
                    semantic=semantic,
                    structure=structure,
                )
            )
    return Labels(imbalance=round(imbalance, 6), scores=sorted(scores, key=_worst_first), utility=utility)


def nameable_labels(sides: Sequence[Corpus]) -> list[str]:
    """The labels that are safe to show. A rare one may be a row's text or a person's id."""
    texts = defaultdict[str, set[int]](set)
    for side in sides:
        for label, text_hash in zip(side.dataset.labels or (), side.text_hashes.tolist(), strict=True):
            if label is not None:
                texts[label].add(text_hash)
    common = [label for label, hashes in texts.items() if len(hashes) >= MIN_PHRASE_ROWS]
    safe = [
        label
        for label in common
        if len(label) <= MAX_PHRASE_CHARACTERS and not find_identifiers(fold(label), strictly=False)
    ]
    return sorted(safe, key=lambda label: (-len(texts[label]), label))[:MAX_LABELS]


def _encode(labels: Sequence[str | None], codes: Mapping[str, int]) -> Integers:
    """After the codes of the named labels come one for no label and one for all others."""
    found = (len(codes) if label is None else codes.get(label, len(codes) + 1) for label in labels)
    return np.fromiter(found, np.int64, len(labels))


def _score(reference: Sample, real: Mask, synthetic: Sample, ours: Mask) -> Sequence[float | None]:
    if min(real.sum(), ours.sum()) < MIN_SCORED_ROWS:
        return None, None, None
    scores = point_scores(
        reference.embeddings[real], reference.structure[real], synthetic.embeddings[ours], synthetic.structure[ours]
    )
    return [round(score, 2) for score in scores]


def _worst_first(label: LabelScore) -> tuple[int, float]:
    """A label that one side lacks is worse than any score; one that is merely too small to score comes last."""
    if label.score is not None:
        return 1, label.score
    low, high = sorted([label.reference_share, label.synthetic_share])
    return 0 if low < high / LACKING_RATIO else 2, low - high
