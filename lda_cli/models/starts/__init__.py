"""A run's short chains: where they start the final chain, and how well they bear out its topics."""

import functools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from lda_cli._native import padded, scalar
from lda_cli.corpus.corpus import Tokens
from lda_cli.models.cells import dense_table, normalise_columns
from lda_cli.models.priors import DocumentPrior
from lda_cli.models.starts.plan import short_sweeps
from lda_cli.models.starts.running import Course, Found, ShortChain, at_once, run_short_chains
from lda_cli.models.starts.sample import Reserve, chain_shares, reserve_shares, words_for_chains
from lda_cli.models.starts.stability import count_kept_words, stability
from lda_cli.models.state import Record, checked_cells
from lda_cli.models.topics import Topics
from lda_cli.runtime.arrays import Array, Block, slabs
from lda_cli.settings import Settings
lazy from lda_cli.models.starts.consensus import WARD_TOPICS, agree, heads
lazy from lda_cli.runtime.cluster import Cluster

SMOOTHING = 0.02  # the beta of the agreed topics


class Agreed(NamedTuple):
    """The topics that the short chains agree on."""

    phi: Array  # a `dense_table`. Its last row is for all the words that the short chains left out.
    weights: Array  # (topics): as in `Found`

    def rows_for(self, block: Block) -> Block:
        """The same documents, with each word as its row of `phi`. Sorted ones stay sorted."""
        return Block(block.words.clip(max=len(self.phi) - 1), block.offsets)


def anchored_topics(anchors: Array, corpus: Tokens, n_topics: int, seed: int) -> Array:
    """A phi to start from without short chains: the anchors, and free topics with each word in one at random."""
    n_guided = anchors.shape[1]
    phi = dense_table(corpus.n_words, n_topics, SMOOTHING)
    phi[:, :n_guided] += anchors
    if n_guided < n_topics:
        free = n_guided + scalar.random_topics(scalar.key_for(seed, 1 << 61), 0, corpus.n_words, n_topics - n_guided)
        phi[np.arange(corpus.n_words), free] += corpus.word_counts
    normalise_columns(phi, n_topics)
    return phi


class Starts:
    """With one start there are no short chains: `total` is 0."""

    def __init__(self, corpus: Tokens, settings: Settings, cluster: Cluster) -> None:
        self._corpus = corpus
        self._settings = settings
        self._cluster = cluster
        self._found: list[Found] = []
        self.total = settings.starts if settings.starts and settings.starts > 1 else 0

    @property
    def done(self) -> int:
        return len(self._found)

    @functools.cached_property
    def _n_words(self) -> int:
        return words_for_chains(self._corpus, self._settings.n_topics)

    def memory(self) -> float:
        """Bytes, at most, whether the chains are running or being joined."""
        if not self.total:
            return 0
        n_topics = self._settings.n_topics
        shares = chain_shares(self._corpus, n_topics)
        tokens = shares.overall * self._corpus.n_tokens
        reserve = reserve_shares(self._corpus, shares).overall * self._corpus.n_tokens
        table = 4 * self._n_words * padded(n_topics)
        running = 8 * reserve + min(self.total, at_once(tokens, self._cluster.team.size)) * (16 * tokens + table)
        pool = self.total * n_topics
        joining = table + 16 * pool * padded(n_topics) + 8 * min(pool, WARD_TOPICS) ** 2
        cells = self.total * min(tokens, self._n_words * n_topics) / 4  # a word's tokens crowd into a few topics
        return float(8 * cells + max(running, joining + 8 * cells))

    def run(self, kind: type[ShortChain], alpha: DocumentPrior, anchors: Array | None) -> Iterator[int]:
        """Run the short chains that are left. Now and then, yield how many more have ended."""
        if self.done == self.total:
            return
        settings = self._settings
        key = scalar.key_for(settings.seed, 1 << 61)
        reserve = Reserve.of(self._corpus, settings.n_topics, scalar.key_for(key, 0))
        sweeps = short_sweeps(settings, kind.SWEEPS)
        boost = None if anchors is None else np.rint(self._in_a_chain(anchors)).astype(np.int32)
        course = Course(kind, reserve, settings.n_topics, sweeps, None if alpha.learned else alpha.values, boost)
        seeds = [scalar.key_for(key, 1 + start) for start in range(self.done, self.total)]
        for found in run_short_chains(course, seeds, self._cluster):
            self._found += found
            yield len(found)

    def _in_a_chain(self, counts: Array) -> Array:
        """Rows for words, cut down to what a short chain sees."""
        return counts[: self._n_words] * chain_shares(self._corpus, self._settings.n_topics).overall

    def _agree_beside(self, anchors: Array) -> tuple[Array, Array]:
        """As `agree`, for the free topics. The guided ones start from their anchors, which the chains only blur."""
        n_guided = anchors.shape[1]
        free = slice(n_guided, self._settings.n_topics)
        phi = dense_table(self._n_words + 1, free.stop)
        phi[:-1, :n_guided] = self._in_a_chain(anchors)
        weights = np.mean([found.weights for found in self._found], 0)
        if n_guided < free.stop:
            rest = [Found(found.topics.part(free), found.weights[free]) for found in self._found]
            counts, weights[free] = agree(rest, self._n_words + 1, self._cluster.team)
            phi[:, free] = counts[:, : free.stop - n_guided]
        return phi, weights

    def agreed(self, alpha: DocumentPrior, anchors: Array | None) -> Agreed:
        """After any guided topics, larger ones come first, unless `alpha` favours others."""
        n_topics = self._settings.n_topics
        if anchors is None:
            first = 0
            phi, weights = agree(self._found, self._n_words + 1, self._cluster.team)
        else:
            first = anchors.shape[1]
            phi, weights = self._agree_beside(anchors)
        sizes = phi.sum(0, dtype=float)[:n_topics]
        order = np.arange(n_topics)
        by_size = first + np.argsort(-sizes[first:], kind="stable")
        order[first + np.argsort(-alpha.each[first:], kind="stable")] = by_size
        scale = np.float32(self._corpus.n_tokens / sizes.sum())
        for words in slabs(len(phi), n_topics):
            phi[words, :n_topics] = scale * phi[words, order] + SMOOTHING
        normalise_columns(phi, n_topics)
        phi[-1, :n_topics] = 1 / n_topics  # so the rest of a document chooses the topics of its rare words
        return Agreed(phi, weights[order])

    def keep_only_heads(self) -> None:
        """Once the final chain has started, `stability` needs no more."""
        n_kept = count_kept_words(self._settings.n_topics)
        self._found = [found._replace(topics=heads(found.topics, n_kept)) for found in self._found]

    def stability(self, topics: Topics) -> Array | None:
        """None without short chains."""
        return stability(topics, self._found, self._n_words, self._cluster.team) if self._found else None

    def state(self) -> Iterator[Record]:
        return ({**found.topics._asdict(), "weights": found.weights} for found in self._found)

    def restore(self, saved: Iterable[Record]) -> None:
        n_topics = self._settings.n_topics
        for record in saved:
            weights = record["weights"]
            sound = weights.shape == (n_topics,) and (np.isfinite(weights) & (weights > 0)).all()
            if self.done == self.total or not sound:
                raise ValueError("the short chains do not fit")
            self._found.append(Found(checked_cells(record, n_topics, self._n_words), weights))
