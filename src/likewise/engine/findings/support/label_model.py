"""The classifier behind utility: ridge regression on each row's embedding and its TF-IDF of words and word pairs."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from likewise.arrays import Floats, Hashes, Integers, Mask
from likewise.engine.findings.support.words import Words
from likewise.engine.scoring.blas import one_blas_thread

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

# The L2 penalty, which is scikit-learn's default. It is fixed, so that every side is judged by the same model.
PENALTY = 1.0
# Rows are weighted so that each label counts the same, up to this. More would make the kernel nearly singular.
MAX_WEIGHT = 20
# Words and word pairs are hashed into this many features.
BUCKETS = 2**20


@dataclass(frozen=True)
class Examples:
    embeddings: Floats
    terms: csr_matrix
    """How often each row has each word and word pair."""
    codes: Integers
    """Each row's label."""
    text_hashes: Hashes

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, chosen: Mask | slice) -> Examples:
        return Examples(self.embeddings[chosen], self.terms[chosen], self.codes[chosen], self.text_hashes[chosen])


def count_terms(words: Words) -> csr_matrix:
    from likewise.engine.scoring.libraries import csr_matrix

    pairs, starts = words.ngrams(2)
    rows, columns = np.append(words.rows, words.rows[starts]), np.append(words.hashes, pairs) % BUCKETS
    return csr_matrix((np.ones(len(rows), np.float32), (rows, columns)), shape=(len(words.counts), BUCKETS))


def predict(training: Examples, test: Examples) -> Integers:
    """Solved in the dual, since there are far more features than rows. With nothing to learn from, it gives label 0."""
    from likewise.engine.scoring.libraries import TfidfTransformer, cho_factor, cho_solve

    if not len(training):
        return np.zeros(len(test), np.int64)
    known, codes, counts = np.unique(training.codes, return_inverse=True, return_counts=True)
    weights = np.minimum(len(codes) / len(known) / counts[codes], MAX_WEIGHT)
    # Bucket 0 keeps the vocabulary from being empty where no row has a word.
    vocabulary = np.union1d(training.terms.indices, [0])
    tfidf = TfidfTransformer(sublinear_tf=True)
    terms = tfidf.fit_transform(training.terms[:, vocabulary])
    with one_blas_thread():
        kernel = (terms @ terms.T).toarray()
        kernel += training.embeddings @ training.embeddings.T
        kernel += 1  # The intercept.
        kernel[np.diag_indices_from(kernel)] += PENALTY / weights
        targets = np.eye(len(known), dtype=np.float32)[codes]
        duals = cho_solve(cho_factor(kernel.T, overwrite_a=True, check_finite=False), targets, check_finite=False)
        scores = test.embeddings @ (training.embeddings.T @ duals) + duals.sum(axis=0)
    scores += (tfidf.transform(test.terms[:, vocabulary]) @ terms.T) @ duals
    guesses: Integers = known[scores.argmax(axis=1)]
    return guesses
