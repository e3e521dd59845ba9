"""What fitting any of the models leaves: smoothed word counts for each topic."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from lda_cli._native import padded, scalar, vector
from lda_cli.models.priors import DocumentPrior, WordPrior
from lda_cli.runtime.arrays import Array, Rows, slabs

if TYPE_CHECKING:
    from lda_cli.models.regression import Regression

LEAST_PROBABILITY = 1e-20  # keeps the kernels' float32 products above zero
RELEVANCE_WEIGHT = 0.6  # Sievert and Shirley's (2014) lambda
MIN_LIFT = 1 + 1e-9  # phi / p(w) up to this is rounding error, as in a model of one topic
NEARLY_EMPTY = 0.05  # of the mean share
UNUSED_TOKENS = 0.5  # on average over the samples


@dataclass(eq=False, repr=False)
class Topics:
    model: str
    vocabulary: list[str]
    counts: Array  # float32 (words, topics): n_kw summed over `samples` states
    samples: int
    alpha: DocumentPrior  # with a value for each topic
    beta: WordPrior
    shares: Array  # (topics): of the corpus
    pseudocounts: Array  # (topics): theta is a document's stored row plus these, normalised
    regression: Regression | None = None  # with covariates. `alpha` is then the mean over the training documents.

    def __getstate__(self) -> dict[str, Any]:
        """Without what is cached, which can be as large as the rest."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @property
    def n_words(self) -> int:
        return self.counts.shape[0]

    @property
    def n_topics(self) -> int:
        return self.counts.shape[1]

    @functools.cached_property
    def sizes(self) -> Array:
        """Each topic's n_k + B."""
        return self.counts.sum(0, dtype=float) / self.samples + self.beta.total

    @property
    def nearly_empty(self) -> Array:
        """A mask of the topics that hold too little text for their words to mean anything."""
        return self.shares < NEARLY_EMPTY / self.n_topics

    @property
    def unused(self) -> Array:
        """A mask of the topics that have no tokens. Their phi is only the prior."""
        return self.sizes - self.beta.total < UNUSED_TOKENS

    def word_counts(self) -> Array:
        """Each word's tokens in the training corpus."""
        return self.counts.sum(1, dtype=float) / self.samples

    def largest(self, n: int) -> list[int]:
        """The n topics with the largest shares, in the order of their numbers."""
        return sorted(np.argsort(-self.shares, kind="stable")[:n].tolist())

    def phi(self, words: slice | Array = slice(None)) -> Array:
        """Some rows of phi."""
        phi: Array = self.counts[words].astype(float)
        phi += self.samples * self.beta.each[words, None]
        phi *= 1 / (self.samples * self.sizes)
        return phi

    @functools.cached_property
    def kernel_phi(self) -> Array:
        """phi as the kernels want it: float32, in padded rows."""
        phi = vector.aligned_zeros((self.n_words, padded(self.n_topics)), np.float32)
        for words in slabs(self.n_words, self.n_topics):
            np.maximum(self.phi(words), LEAST_PROBABILITY, out=phi[words, : self.n_topics], casting="same_kind")
        return phi

    def prepare_kernels(self) -> None:
        """Compute `kernel_phi` once, before several threads want it."""
        _ = self.kernel_phi

    def given(self, covariates: Array | None) -> Topics:
        """For inference on some documents with these covariates: the same topics, with a row of alpha for each."""
        if self.regression is None or covariates is None:
            return self
        topics = replace(self, alpha=DocumentPrior(self.regression.alpha(covariates), self.n_topics))
        topics.kernel_phi = self.kernel_phi
        return topics

    def relevance(self, words: slice | Array, weight: float = RELEVANCE_WEIGHT) -> Array:
        """Some rows of weight * log phi + (1 - weight) * log(phi / p(w)), here as its exponential."""
        phi = self.phi(words)
        phi *= np.maximum(phi @ self.shares, 1e-300)[:, None] ** (weight - 1)
        return phi

    def compute_distinctiveness(self, words: slice) -> Array:
        """Return phi * log(phi / p(w)) as (words, topics): each word's part in a topic's divergence from the corpus.

        A word that the topic uses no more than the corpus does gets phi - 1, so it ranks after the others, by phi.
        """
        phi = self.phi(words)
        counts = self.counts[words]
        overall = (counts.sum(1, dtype=float) / self.samples + self.n_topics * self.beta.each[words]) / self.sizes.sum()
        rows, topics = np.nonzero((phi > MIN_LIFT * overall[:, None]) & (counts > 0))
        favoured = phi[rows, topics]
        phi -= 1
        phi[rows, topics] = favoured * np.log(favoured / overall[rows])
        return phi

    def find_distinctive_words(self, n: int) -> Array:
        """Return the ids (topics, n) of the words that are shown for each topic by default."""
        return self.top(n, self.compute_distinctiveness)

    def top(self, n: int, score: Callable[[slice], Array] | None = None) -> Array:
        """Each topic's n best words (topics, n), by phi or by another score for rows of words."""
        largest = scalar.Largest(self.n_topics, min(n, self.n_words))
        for words in slabs(self.n_words, self.n_topics):
            largest.add((score or self.phi)(words))
        return largest.ranked()[1]

    def spell(self, top: Array) -> list[list[str]]:
        """Each topic's listed words. An unused topic has none: they would only be the corpus's commonest."""
        spelled = ([self.vocabulary[word] for word in words] for words in top.tolist())
        return [[] if unused else words for words, unused in zip(spelled, self.unused, strict=True)]

    def theta(self, rows: Rows) -> Array:
        return scalar.normalise_rows(*rows, self.pseudocounts)

    def rows_of(self, words: list[str]) -> Array:
        """Each word's row here, or -1."""
        row_of = {word: row for row, word in enumerate(self.vocabulary)}
        return np.array([row_of.get(word, -1) for word in words])

    def over(self, vocabulary: list[str]) -> Topics:
        """The same topics over another vocabulary, where new words have no counts."""
        rows = self.rows_of(vocabulary)
        counts = self.counts[rows]
        counts[rows < 0] = 0
        beta = WordPrior([self.beta.values.mean()], len(vocabulary))
        return replace(self, vocabulary=vocabulary, counts=counts, beta=beta)
