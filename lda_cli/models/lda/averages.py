"""A chain's counts, summed over the states that were sampled. theta and phi come from these."""

import itertools
from collections.abc import Iterable, Iterator

import numpy as np

from lda_cli.models.columns import Columns
from lda_cli.models.lda.chain import Chain
from lda_cli.models.lda.shard import Shard, overlap
from lda_cli.models.priors import DocumentPrior, WordPrior
from lda_cli.models.regression import VaryingPrior
from lda_cli.models.sampling import DocumentSums
from lda_cli.models.topics import Topics
from lda_cli.runtime.arrays import Array, Assignments, Rows, spans
from lda_cli.runtime.spool import Spool

BLOCK_TOKENS = 1 << 17


class ShardSums(DocumentSums):
    """The sums of n_dk for one shard's documents, kept in that shard's process."""

    def __init__(self, shard: Shard, dtype: type) -> None:
        super().__init__(list(spans(shard.offsets, BLOCK_TOKENS)), shard.layout.n_topics, dtype)
        self._shard = shard

    def add_state(self, columns: Array | None) -> None:
        """`columns` holds the number under which to count each topic, if any has changed."""
        shard = self._shard

        def state(first: int, last: int) -> tuple[Array, Array, None]:
            offsets, topics = shard.document_topics(first, last)
            return offsets, topics if columns is None else columns[topics], None

        self.add(itertools.starmap(state, self.ranges), shard.team)

    def load_own(self, first_document: int, rows: Rows) -> None:
        stretch = self._shard.stretch
        given, _ = overlap(first_document, rows.n_documents, stretch.first_document, len(stretch.lengths))
        if given.start < given.stop:
            self.load(rows.part(given.start, given.stop))

    def all_rows(self) -> Iterable[Rows]:
        return self.rows


class Averages:
    def __init__(self, chain: Chain, dtype: type, exact: bool) -> None:
        self.columns = Columns(chain.alpha, exact, chain.shards.local.team, chain.n_guided)
        self._chain = chain
        self.samples = np.zeros((), np.int64)  # an array, as it is saved
        self.word_sums: Array = np.zeros((chain.corpus.n_words, chain.n_topics), dtype)
        self._document_sums = chain.shards.beside(ShardSums, dtype)

    def add_sample(self) -> None:
        """Of the chain as it is now."""
        self.columns.add(np.hstack(list(self._chain.word_cells())), self.word_sums)
        self._document_sums.each(ShardSums.add_state, self.columns.changed())
        self.samples += 1

    def assignments(self) -> Iterable[Assignments]:
        """The chain's last state to keep, numbered as the averages are."""
        final = self._chain.final_assignments()
        if (columns := self.columns.changed()) is None:
            return final
        return Spool(Assignments, (Assignments(columns[part.topics]) for part in final))

    def document_sums(self) -> Iterator[Rows]:
        return self._document_sums.stream(ShardSums.all_rows)

    def rows(self) -> Iterable[Rows]:
        """The documents' sums to keep, once the last sample is in. An alpha that varies is kept in them."""
        sums = self._document_sums.collect(ShardSums.finished, Rows)
        if isinstance(alpha := self._chain.alpha, VaryingPrior):
            return Spool(Rows, alpha.added_to(sums, int(self.samples), self.chain_topics))
        return sums

    @property
    def chain_topics(self) -> Array:
        """The chain's topic for each column."""
        return np.argsort(self.columns.of_topic)

    def load_document_sums(self, saved: Iterable[Rows]) -> None:
        self._document_sums.each(ShardSums.begin_loading)
        first = 0
        for rows in saved:
            self._document_sums.each(ShardSums.load_own, first, rows)
            first += rows.n_documents

    def topics(self, vocabulary: list[str]) -> Topics:
        chain = self._chain
        sizes = self.word_sums.sum(0, dtype=float)
        alpha = chain.alpha.values[self.chain_topics]
        return Topics(
            model="lda",
            vocabulary=vocabulary,
            counts=self.word_sums.astype(np.float32, copy=False),
            samples=int(self.samples),
            alpha=DocumentPrior(alpha, chain.alpha.size),
            beta=WordPrior(chain.beta.values, chain.beta.size),
            shares=sizes / sizes.sum(),
            pseudocounts=np.zeros_like(alpha) if isinstance(chain.alpha, VaryingPrior) else int(self.samples) * alpha,
        )
