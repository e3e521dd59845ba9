"""One process's part of a chain: its documents' tokens, and the whole word-by-topic table."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lda_cli._native import scalar, vector
from lda_cli.models.lda.layout import LINE_BYTES, Layout
from lda_cli.models.priors import Histogram
from lda_cli.runtime.arrays import Array, Assignments, Rows, offsets_of, spans
from lda_cli.runtime.cluster import Cluster

THREAD_TOKENS = 1500  # a thread with less of a batch than this spends it waiting
SMALL_COUNT = 64  # n_dk below this is tallied in bins
CELLS_AT_A_TIME = 1 << 18
TOKENS_AT_A_TIME = 1 << 20
COUNTED_TOKENS = 1 << 18


class Stretch(NamedTuple):
    """A run of documents, and where it lies in the corpus."""

    layout: Layout
    lengths: Array
    first_document: int
    first_token: int
    first_piece: int
    kinds: Array | None  # each document's row of alpha, if there are several


def overlap(first: int, count: int, own_first: int, own_count: int) -> tuple[slice, slice]:
    """Where a run of the corpus's items meets a shard's own: as a slice of that run, and as one of the shard's."""
    start = max(first, own_first)
    end = max(start, min(first + count, own_first + own_count))
    return slice(start - first, end - first), slice(start - own_first, end - own_first)


class Shard:
    def __init__(self, cluster: Cluster, stretch: Stretch) -> None:
        self._cluster = cluster
        self.team = cluster.team
        self.stretch = stretch
        self.layout = layout = stretch.layout
        self.offsets = offsets_of(stretch.lengths)
        batch_tokens = int(self.offsets[-1]) // layout.n_batches
        useful_threads = 1 if layout.most_pieces == 1 else batch_tokens // THREAD_TOKENS
        self._threads = max(1, min(self.team.size, useful_threads))
        pieces = layout.deal(stretch.lengths, stretch.first_piece, self._threads)
        self._own_kinds: Array = np.zeros(1, np.int64)
        kinds = None
        if stretch.kinds is not None:
            documents = np.searchsorted(self.offsets, pieces.starts, "right") - 1
            self._own_kinds, kinds = np.unique(stretch.kinds[documents], return_inverse=True)
        self.sweeper = vector.Sweeper(
            n_topics=layout.n_topics,
            width=layout.width,
            n_wide=layout.n_wide,
            n_dense=layout.n_dense,
            row_line=layout.row_line,
            starts=pieces.starts,
            lengths=pieces.lengths,
            long_rows=pieces.long_rows,
            bounds=pieces.bounds,
            kinds=kinds,
            n_threads=self._threads,
            copy_table=cluster.size == 1 and layout.suits_copies(self._threads),  # each copy would need every move
            first_token=stretch.first_token,
        )
        # For the histograms: the documents of each thread, and runs of words with a bounded number of cells.
        self._thread_documents = np.searchsorted(
            self.offsets, np.arange(self._threads + 1) * self.offsets[-1] // self._threads
        )
        self._word_runs = list(spans(LINE_BYTES // 2 * layout.row_line, CELLS_AT_A_TIME))

    def load_tokens(self, first_token: int, words: Array, topics: Array) -> None:
        """Count a run of the corpus's tokens, and keep whatever part of it is ours."""
        self.sweeper.count(words, topics)
        given, own = overlap(first_token, len(words), self.stretch.first_token, int(self.offsets[-1]))
        self.sweeper.words[own] = words[given]
        self.sweeper.topics[own] = topics[given]

    def load_boost(self, words: Array, topics: Array) -> None:
        """Counts that belong to no token, and so never move."""
        self.sweeper.count(words, topics)

    def finish_loading(self) -> None:
        self.sweeper.finish_counting()

    def run_batch(self, batch: int) -> Array:
        """Sample it, and return its moves as parcels."""

        def run(thread: int) -> Array:
            self.sweeper.run(thread, batch, batch + 1)
            return self.sweeper.parcel(thread, batch)

        return np.concatenate(self.team.together(run, self._threads))

    def apply_foreign(self, parcels: Array) -> None:
        self.team.together(lambda thread: self.sweeper.apply_foreign(parcels, thread), self._threads)

    def sweep(self, key: int, alpha: Array | None, beta: Array, beta_sum: float) -> None:
        """`alpha` has a row for each kind of document. None keeps the last sweep's."""
        if alpha is not None:
            self.sweeper.set_alpha(alpha[self._own_kinds])
        self.sweeper.prepare(key, beta, beta_sum)
        if self._cluster.size == 1:
            self.team.together(lambda thread: self.sweeper.run(thread, 0, self.layout.n_batches), self._threads)
            return
        for batch in range(self.layout.n_batches):
            self.apply_foreign(self._cluster.exchange(self.run_batch(batch)))

    def document_histogram(self) -> Histogram:
        """Of n_dk, grouped by topic."""

        def count(thread: int) -> Histogram:
            first, last = self._thread_documents[thread : thread + 2]
            offsets = self.offsets[first : last + 1]
            bins, large = scalar.count_histogram(self.sweeper.topics, offsets, self.layout.n_topics, SMALL_COUNT)
            topics, counts = np.divmod(np.flatnonzero(bins), SMALL_COUNT)
            small = Histogram(topics, counts, bins[topics, counts])
            return Histogram.merge([small, Histogram.each(*large.T)]) if len(large) else small

        return Histogram.merge(self.team.together(count, self._threads))

    def document_topics(self, first: int, last: int) -> tuple[Array, Array]:
        """The offsets and the topics of some documents' tokens."""
        offsets = self.offsets[first : last + 1]
        return offsets - offsets[0], self.sweeper.topics[offsets[0] : offsets[-1]]

    def document_counts(self) -> list[Rows]:
        """n_dk."""

        def count(span: tuple[int, int]) -> Rows:
            nothing = Rows.empty(span[1] - span[0])
            return Rows(*scalar.add_rows(*nothing, *self.document_topics(*span), None, self.layout.n_topics))

        return list(self.team.map(count, spans(self.offsets, COUNTED_TOKENS)))

    def word_cells(self) -> Iterator[Array]:
        """The table's non-zero cells, as rows of words, topics and counts."""
        return (self.sweeper.nonzero_counts(first, last) for first, last in self._word_runs)

    def assignments(self) -> list[Assignments]:
        """Views, which the next sweep changes."""
        topics = self.sweeper.topics
        starts = range(0, len(topics), TOKENS_AT_A_TIME)
        return [Assignments(topics[start : start + TOKENS_AT_A_TIME]) for start in starts]
