"""How far two topics agree, beyond what word frequencies and chance explain.

Every topic resembles its corpus, so a plain cosine is high even between topics fitted to shuffled words. Here:

    1. A word's count in a topic is divided by the square root of its count in the corpus. Random assignments of tokens
       then give every word the same variance, and no frequent word decides the result.
    2. A least-squares fit on that square root and a constant is subtracted. The first term is the corpus itself. The
       second is a preference for rare words, which a symmetric beta produces in any corpus.
    3. The similarity is the cosine between the residuals. It is scaled down where the residual is hardly larger than
       that of a random sample of the corpus's tokens.

No BLAS product is used, so the result has the same bits everywhere.
"""

from collections.abc import Iterable

import numpy as np

from lda_cli.models.cells import LEAST, Cells, column_slabs, dense_table
from lda_cli.runtime.arrays import Array
from lda_cli.runtime.threads import Team

STEADY = 0.7  # the least stability to trust: a topic then shares half its variance with its match, as noise seldom does
# A residual counts in full from this multiple of a random sample's sum of squares. Topics fitted to a few thousand
# shuffled tokens reach 1 to 3, and other seeds can find them again. Real topics have 3 or more.
FULL_WEIGHT_RATIO = 3
MIN_WORD_COUNT = 1.5  # a word that occurs once is no evidence for any topic. Counts are averages, so not exactly whole.
NEGLIGIBLE = 1e-3  # entries below this share of a residual's norm are dropped, which keeps the product sparse
MIN_NORM = 1e-6  # added to each norm, so that a vector of rounding errors is not scaled up to length 1


def _compute_norms(columns: Array) -> Array:
    norms: Array = np.sqrt(np.square(columns).sum(0)) + MIN_NORM
    return norms


class _FrequencyFit:
    """Steps 1 and 2, for a corpus with `word_counts` (words). Other arrays are (words, topics)."""

    def __init__(self, word_counts: Array) -> None:
        is_compared = word_counts[:, None] > MIN_WORD_COUNT
        roots = np.sqrt(word_counts[:, None]) * is_compared
        self.n_compared_words = np.count_nonzero(is_compared)
        self._scales = is_compared / np.maximum(roots, LEAST)
        self._basis: list[Array] = []
        for term in (roots, is_compared.astype(float)):
            orthogonal = self.compute_residuals(term)
            self._basis.append(orthogonal / _compute_norms(orthogonal))

    def scale_counts(self, counts: Array) -> Array:
        scaled: Array = counts * self._scales
        return scaled

    def compute_residuals(self, scaled: Array) -> Array:
        for axis in self._basis:
            scaled = scaled - axis * (axis * scaled).sum(0)
        return scaled


def _normalise_sparsely(counts: Array, fit: _FrequencyFit) -> Cells:
    """A row for each topic, divided by its residual's norm. The fit stays in, since another residual ignores it."""
    scaled = fit.scale_counts(counts)
    table = (scaled / _compute_norms(fit.compute_residuals(scaled))).T
    topics, words = np.nonzero(table > NEGLIGIBLE)
    return Cells.gather(topics, words.astype(np.int32), table[topics, words], len(table))


def compute_similarities(counts: Array, samples: int, other_slabs: Iterable[Array], team: Team) -> Array:
    """Return the similarity, from 0 to 1, of each topic of a model to each other topic: (topics, other topics).

    `counts` (words, topics) is the model's n_kw, summed over `samples` states. `other_slabs` yields the other topics'
    counts over the same words, at any scale, a few columns at a time: (words, some other topics).
    """
    n_words, n_topics = counts.shape
    word_counts = counts.sum(1, dtype=float) / samples
    fit = _FrequencyFit(word_counts)
    others = Cells.join([_normalise_sparsely(slab, fit) for slab in other_slabs])
    shares = counts.sum(0, dtype=float) / samples / (word_counts.sum() + LEAST)
    chance_squares = fit.n_compared_words * shares * (1 - shares)
    full_squares = np.maximum(FULL_WEIGHT_RATIO * chance_squares, 1)  # a topic with every token has no residual
    similarities = np.empty((n_topics, others.n_rows), np.float32)
    for columns in column_slabs(n_topics):
        residuals = fit.compute_residuals(fit.scale_counts(counts[:, columns]) / samples)
        norms = _compute_norms(residuals)
        weights = np.minimum(1, np.square(norms) / full_squares[columns])
        table = dense_table(n_words, len(norms), residuals * (weights / norms))
        similarities[columns] = others.times(table, team).T[: len(norms)]
    return similarities.clip(0, 1)
