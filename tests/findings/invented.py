"""Invented rows on a dozen topics, and a bag-of-words stand-in for the embedding model."""

from dataclasses import replace
from random import Random

import numpy as np

from likewise.engine.findings import diagnose
from likewise.engine.findings.privacy.audit import audit
from likewise.engine.findings.privacy.outcomes import privacy_outcomes
from likewise.engine.findings.support.words import words_of
from likewise.engine.scoring.sample import Sample, draw
from likewise.engine.text.corpus import build_corpus
from likewise.readers.dataset import Dataset
from likewise.schema.options import Options
from tests.findings.privacy.rows import unrelated_vectors

TOPICS = {
    "fruit": "apple pear plum cherry lemon melon grape peach mango orange orchard basket harvest juice seed",
    "ships": "anchor sail mast harbour captain sailor deck cabin rope ferry tide wave crew cargo voyage",
    "music": "piano violin drum trumpet singer chorus melody concert guitar flute rhythm song band stage tune",
    "tools": "hammer nail drill wrench screw ladder bolt chisel workshop blade plank bench handle glue clamp",
    "birds": "sparrow eagle robin owl nest feather wing beak crow swan pigeon falcon flock heron duck",
    "space": "planet comet rocket orbit moon galaxy star meteor telescope crater probe eclipse nebula launch capsule",
    "court": "judge jury lawyer trial verdict witness appeal clerk case evidence oath bail statute hearing ruling",
    "cloth": "shirt coat sleeve button collar wool cotton silk thread needle tailor scarf jacket pocket hem",
    "sport": "goal match team coach referee stadium player ball league season trophy score pitch whistle medal",
}
HOME_TOPICS, OTHER_TOPIC = list(TOPICS)[:-1], "sport"
VERBS = ["follows", "replaces", "needs", "hides", "changes", "reaches", "finds", "leaves", "meets", "holds", "moves"]
ADJECTIVES = ["old", "new", "small", "large", "quiet", "bright", "heavy", "plain", "strange", "early", "late", "good"]
LINKS = ["of the", "with a", "in the", "and the", "for a", "behind the", "near a", "without the"]
VECTORS = np.random.default_rng(0).normal(size=(10_007, 48)).astype(np.float32)


def row_on(topic, rng):
    def thing():
        return f"{rng.choice(ADJECTIVES)} " * (rng.random() < 0.4) + rng.choice(TOPICS[topic].split())

    def things():
        return thing() + "".join(f" {rng.choice(LINKS)} {thing()}" for _ in range(rng.randint(1, 2)))

    return " ".join(f"The {things()} {rng.choice(VERBS)} the {things()}." for _ in range(rng.randint(1, 2)))


def labelled_rows(count, seed, topics=HOME_TOPICS):
    rng = Random(seed)
    labels = rng.choices(topics, k=count)
    return [row_on(label, rng) for label in labels], labels


def rows(count, seed, topics=HOME_TOPICS):
    return labelled_rows(count, seed, topics)[0]


def in_another_manner(sample):
    """A tone moves every row's embedding one way, and shows in no topic's words."""
    tone = VECTORS[0] / np.linalg.norm(VECTORS[0])
    vectors = sample.embeddings + 1.5 * tone
    return replace(sample, embeddings=vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


def corpus_of(texts, labels=None):
    numbers = [number for number, text in enumerate(texts, 1) if text.strip()]
    kept_labels = labels and [labels[number - 1] for number in numbers]
    return build_corpus(
        Dataset("rows", None, 1, len(texts), [texts[n - 1].strip() for n in numbers], numbers, kept_labels)
    )


def sample_of(texts, side, labels=None, size=None):
    corpus = corpus_of(texts, labels)
    indices = draw(corpus, size, 0, side)
    words = words_of(corpus, indices, 200)
    vectors = np.full((len(indices), VECTORS.shape[1]), 0.01, np.float32)
    is_content = ~np.isin(words.hashes, corpus_of([" ".join(LINKS)]).word_hashes)
    np.add.at(vectors, words.rows[is_content], VECTORS[words.hashes[is_content] % len(VECTORS)])
    return Sample(corpus, indices, vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


def diagnose_texts(reference, synthetic, holdout=None, size=None):
    held_out = sample_of(holdout, "holdout", size=size) if holdout else None
    sides = sample_of(reference, "reference", size=size), sample_of(synthetic, "synthetic", size=size)
    audited = audit([{"reference": sides[0].corpus, "synthetic": sides[1].corpus}], Options(), unrelated_vectors)
    return diagnose(*sides, held_out, 0, privacy_outcomes(audited))


def kinds_of(diagnosis):
    return [finding.kind for finding in diagnosis.findings]


def shown_by_default(diagnosis):
    return diagnosis.model_dump_json(exclude={"evidence"})
