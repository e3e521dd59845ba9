"""Dirichlet priors: the evidence for counts under one, and learning one from counts."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from lda_cli._native import scalar
from lda_cli.runtime.arrays import Array
from lda_cli.settings import Settings

USUAL_BETA = 0.01
LEARNED_RANGE = (1e-4, 100.0)  # a topic with no tokens keeps a chance, and uniform data cannot run away
LEARNED_RATE = 0.1  # of a weak exponential prior on each value, which keeps it finite
# On a few short texts the evidence favours topics that are all alike, and documents that never change theirs.
# These limits are the real priors there. A corpus of any size is far from them.
SMALL_BETA = 0.05  # a learned beta passes this only while it is small beside the topics:
BETA_SHARE = 0.12  # its sum is at most this share of a topic's tokens
ALPHA_DOCUMENTS = 2  # D documents cannot tell an alpha below this over D from zero
SMALL_ALPHA = 0.1  # but that limit is never above this
START_ALPHA_SHARE = 0.15  # of a document's tokens
BINNED_BELOW = 1024  # counts this small are tallied in bins, and the few larger ones by sorting


def start_alpha(mean_length: float, n_topics: int, most: float) -> float:
    """Where learning alpha begins."""
    return min(most, START_ALPHA_SHARE * mean_length / n_topics)


def least_alpha(n_documents: int) -> float:
    return max(LEARNED_RANGE[0], min(SMALL_ALPHA, ALPHA_DOCUMENTS / n_documents))


class Histogram(NamedTuple):
    """`times` cells have the count `value` and the prior's value number `group`. Cells of 0 are left out."""

    group: Array
    value: Array
    times: Array

    @staticmethod
    def of(counts: Array) -> Histogram:
        """Of cells that share one value of the prior."""
        bins = np.bincount(np.minimum(counts, BINNED_BELOW))
        value = np.flatnonzero(bins[1:BINNED_BELOW]) + 1
        times = bins[value]
        if len(bins) > BINNED_BELOW:
            large, large_times = np.unique(counts[counts >= BINNED_BELOW], return_counts=True)
            value = np.concatenate((value, large))
            times = np.concatenate((times, large_times))
        return Histogram(np.zeros(len(value), np.int64), value, times)

    @staticmethod
    def each(groups: Array, counts: Array) -> Histogram:
        """With an entry for each cell, whose value of the prior is in `groups`."""
        used = counts > 0
        return Histogram(groups[used].astype(np.int64), counts[used].astype(np.int64), np.ones(used.sum(), np.int64))

    def negated(self) -> Histogram:
        """In a merge, it takes its cells' part out of the evidence."""
        return self._replace(times=-self.times)

    @staticmethod
    def merge(parts: Iterable[Histogram]) -> Histogram:
        """In one order however the cells were divided, so that sums over it have the same bits."""
        group, value, times = map(np.concatenate, zip(*parts, strict=True))
        keys = group << 32 | value
        if (keys[1:] > keys[:-1]).all():
            return Histogram(group, value, times)
        keys, places = np.unique(keys, return_inverse=True)
        return Histogram(keys >> 32, keys & 0xFFFFFFFF, np.bincount(places, times, len(keys)).astype(np.int64))


class Dirichlet:
    """A prior over `size` outcomes. `values` holds one number for all of them, or one for each."""

    def __init__(self, values: Array | list[float], size: int, learned: bool = False) -> None:
        self.values = np.array(values, float)
        self.size = size
        self.learned = learned

    @property
    def symmetric(self) -> bool:
        return len(self.values) == 1

    @property
    def each(self) -> Array:
        """A value for each outcome, read-only."""
        return np.broadcast_to(self.values, self.size)

    @property
    def total(self) -> float:
        return float(self.values.sum()) * self._repeats

    @property
    def mean(self) -> float:
        return self.total / self.size

    @property
    def _repeats(self) -> int:
        return self.size if self.symmetric else 1

    def histogram(self, outcomes: Array, counts: Array) -> Histogram:
        return Histogram.of(counts) if self.symmetric else Histogram.each(outcomes, counts)

    def evidence(self, cells: Histogram, totals: Histogram) -> float:
        """The sum over rows of log Beta(counts + prior) / Beta(prior). `totals` is of the rows' sums."""
        return scalar.log_gamma_gain(self.values, *cells) - scalar.log_gamma_gain(np.array([self.total]), *totals)

    def learn(self, cells: Histogram, totals: Histogram, steps: int) -> None:
        """Move towards the values with the highest evidence, unless the user fixed them."""
        if self.learned:
            limits = self.limits(totals)
            self.values = scalar.fixed_point(self.values, self._repeats, cells, totals, steps, LEARNED_RATE, *limits)

    def limits(self, totals: Histogram) -> tuple[float, float]:
        """Of a learned value, given the rows that it is learned from."""
        return LEARNED_RANGE


class DocumentPrior(Dirichlet):
    """alpha: the prior on a document's mix of topics."""

    kinds: Array | None = None  # each document's row of `table`, if it has several

    @staticmethod
    def of(settings: Settings, start: float) -> DocumentPrior:
        """With a value for each topic. One that is learned begins at `start`."""
        alpha = start if isinstance(settings.alpha, str | None) else settings.alpha
        return DocumentPrior(np.broadcast_to(alpha, settings.n_topics), settings.n_topics, settings.alpha == "auto")

    def limits(self, totals: Histogram) -> tuple[float, float]:
        if self.symmetric:  # the mixture's, whose one row is the corpus
            return LEARNED_RANGE
        return least_alpha(int(totals.times.sum())), LEARNED_RANGE[1]

    @property
    def table(self) -> Array:
        """A row for each kind of document."""
        return self.values[None]

    def of_documents(self, first: int, last: int) -> Array:
        """One value for each topic, or a row of them for each document."""
        return self.values

    def begin_at(self, values: Array) -> None:
        """Unless the user fixed them."""
        if self.learned:
            self.values[:] = values


class WordPrior(Dirichlet):
    """beta: the prior on a topic's words."""

    several_topics = False  # one topic cannot become like another, so its beta is free
    boost: Array | None = None  # int32 (words, guided topics): whole numbers that those topics add to beta

    @staticmethod
    def of(
        settings: Settings, vocabulary: list[str], weights: Mapping[str, float], start: float = USUAL_BETA
    ) -> WordPrior:
        """`weights` holds the contents of any file that the settings name."""
        if settings.beta_file:
            return WordPrior([weights.get(word, USUAL_BETA) for word in vocabulary], len(vocabulary))
        beta = settings.beta if isinstance(settings.beta, int | float) else start
        prior = WordPrior([beta], len(vocabulary), settings.beta == "auto")
        prior.several_topics = settings.n_topics > 1
        return prior

    def limits(self, totals: Histogram) -> tuple[float, float]:
        low, high = LEARNED_RANGE
        if not self.several_topics:
            return low, high
        in_use = int(totals.times[totals.times > 0].sum())
        topic_tokens = int(totals.value @ totals.times) / max(in_use, 1)
        return low, min(high, max(SMALL_BETA, BETA_SHARE * topic_tokens / self.size))


class Priors(NamedTuple):
    alpha: DocumentPrior
    beta: WordPrior
    anchors: Array | None = None  # (words, seeded and labelled topics): rough n_kw, from which those topics start

    @property
    def n_guided(self) -> int:
        return 0 if self.anchors is None else self.anchors.shape[1]
