"""One Markov chain: a topic for every token of a corpus. Any number of chains can exist at once."""

import functools
import itertools
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from lda_cli._native import scalar
from lda_cli.corpus.corpus import Tokens
from lda_cli.models.lda.layout import Layout
from lda_cli.models.lda.shard import Shard, Stretch
from lda_cli.models.priors import Histogram, Priors
from lda_cli.models.regression import VaryingPrior
from lda_cli.runtime import progress
from lda_cli.runtime.arrays import Array, Assignments, Block, Rows, offsets_of, spans, take_from
from lda_cli.runtime.cluster import Cluster

SPARSE_SPREAD = 8  # topics that a word starts in, at large K. This keeps rows short, and raises the likelihood sooner
ANY_TOPIC = 1 << 30
BOOST_AT_A_TIME = 1 << 20

# From the numbers of documents and of tokens before a block of sorted documents, to a topic for each of its tokens.
Assign = Callable[[int, int, Block], Array]


def _stretches(corpus: Tokens, layout: Layout, kinds: Array | None, n: int) -> list[Stretch]:
    """The corpus in n runs of documents, with about as many tokens in each."""
    tokens_before = offsets_of(corpus.lengths)
    pieces_before = offsets_of(layout.piece_counts(corpus.lengths))
    cuts = np.searchsorted(tokens_before, np.arange(n) * corpus.n_tokens // n).tolist()
    return [
        Stretch(
            layout,
            corpus.lengths[first:last],
            first,
            int(tokens_before[first]),
            int(pieces_before[first]),
            None if kinds is None else kinds[first:last],
        )
        for first, last in itertools.pairwise([*cuts, corpus.n_documents])
    ]


class Chain:
    """Call one of the `start` methods, once, and then `sweep`. Priors that are learned change in place."""

    def __init__(self, corpus: Tokens, priors: Priors, seed: int, cluster: Cluster, exact: bool = False) -> None:
        self.corpus = corpus
        self.alpha = priors.alpha
        self.beta = priors.beta
        self.seed = seed
        self.n_topics = priors.alpha.size
        self.n_guided = priors.n_guided
        boost = self.beta.boost
        in_table = corpus.word_counts if boost is None else corpus.word_counts + boost.sum(1)
        self.layout = Layout.of(in_table, corpus.lengths, self.n_topics, exact)
        self.shards = cluster.start(Shard, _stretches(corpus, self.layout, self.alpha.kinds, cluster.size))
        self._alpha_in_shards: Array | None = None
        self._team = cluster.team
        self._lengths = Histogram.of(corpus.lengths)  # n_d
        # Histograms of the counts, which are all that the priors and the likelihood depend on. Kept until a sweep.
        self._by_document: tuple[Histogram, Histogram] | None = None
        self._by_word: tuple[Histogram, Histogram] | None = None

    def start(self, assign: Assign, in_order: bool = False, with_bar: bool = True) -> None:
        """Give every token a topic. `assign` is called on several threads, unless it needs the blocks `in_order`."""

        def prepare(placed: tuple[int, int, Block]) -> tuple[int, Array, Array]:
            first_document, first_token, block = placed
            block = block.sorted()
            return first_token, block.words, assign(first_document, first_token, block)

        prepared = (map if in_order else self._team.map)(prepare, self.corpus.placed_blocks())
        if with_bar:
            prepared = progress.track(prepared, "Counting", " tokens", self.corpus.n_tokens, lambda run: len(run[1]))
        for run in prepared:
            self.shards.each(Shard.load_tokens, *run)
        if self.beta.boost is not None:
            self._load_boost(self.beta.boost)
        self.shards.each(Shard.finish_loading)

    def _load_boost(self, boost: Array) -> None:
        words, topics = np.nonzero(boost)
        counts = boost[words, topics]
        for first, last in spans(offsets_of(counts), BOOST_AT_A_TIME):
            cells = words[first:last].astype(np.int32), topics[first:last].astype(np.uint16)
            self.shards.each(Shard.load_boost, *(np.repeat(column, counts[first:last]) for column in cells))

    def start_at_random(self, with_bar: bool = True) -> None:
        key = scalar.key_for(self.seed, 0)
        spread = SPARSE_SPREAD if self.layout.sparse else ANY_TOPIC

        def assign(_: int, first_token: int, block: Block) -> Array:
            return scalar.topics_by_word(key, first_token, block.words, self.n_topics, spread)

        self.start(assign, with_bar=with_bar)

    def start_from(self, assignments: Iterable[Assignments]) -> None:
        take = take_from((part.topics for part in assignments), np.uint16)
        self.start(lambda _, __, block: take(len(block.words)), in_order=True)

    def sweep(self, number: int) -> None:
        """Redraw every token's topic. `number`, from 1, picks the random numbers."""
        key = scalar.key_for(self.seed, number)
        alpha = self.alpha.table
        changed = None if alpha is self._alpha_in_shards else alpha
        self.shards.each(Shard.sweep, key, changed, self.beta.values, self.beta.total)
        self._alpha_in_shards = alpha
        self._by_document = self._by_word = None

    def assignments(self) -> Iterator[Assignments]:
        return self.shards.stream(Shard.assignments)

    def final_assignments(self) -> Iterable[Assignments]:
        """To keep, once the last sweep is done."""
        return self.shards.collect(Shard.assignments, Assignments)

    def word_cells(self) -> Iterator[Array]:
        """The non-zero n_kw, as rows of words, topics and counts. They count tokens, and not the boost."""
        boost = self.beta.boost
        for cells in self.shards.local.word_cells():
            if boost is not None:
                seeded = np.flatnonzero(cells[1] < boost.shape[1])
                cells[2, seeded] -= boost[cells[0, seeded], cells[1, seeded]]
                cells = cells[:, cells[2] > 0]
            yield cells

    def _document_counts(self) -> list[Rows]:
        return [*rows for rows in self.shards.each(Shard.document_counts)]

    def _document_histograms(self) -> tuple[Histogram, Histogram]:
        """Of n_dk and n_d."""
        if self._by_document is None:
            self._by_document = Histogram.merge(self.shards.each(Shard.document_histogram)), self._lengths
        return self._by_document

    def _word_histograms(self) -> tuple[Histogram, Histogram]:
        """Of n_kw and n_k. Under beta plus a boost, their evidence is the whole table's less the boost's own."""
        if self._by_word is None:
            shard = self.shards.local
            cells = [self.beta.histogram(words, counts) for words, _, counts in shard.word_cells()]
            totals = [Histogram.of(shard.sweeper.topic_sizes())]
            if self.beta.boost is not None:
                cells.append(self._of_boost[0].negated())
                totals.append(self._of_boost[1].negated())
            self._by_word = Histogram.merge(cells), Histogram.merge(totals)
        return self._by_word

    @functools.cached_property
    def _of_boost(self) -> tuple[Histogram, Histogram]:
        boost = self.beta.boost
        assert boost is not None
        words, topics = np.nonzero(boost)
        return self.beta.histogram(words, boost[words, topics]), Histogram.of(boost.sum(0))

    def learn_priors(self) -> None:
        if self.alpha.learned and isinstance(self.alpha, VaryingPrior):
            # With a kind for nearly every short document, a step costs as much as several sweeps.
            steps = 5 if self.alpha.table.size < self.corpus.n_tokens / 4 else 2
            self.alpha.regress(self._document_counts(), steps)
        elif self.alpha.learned:
            self.alpha.learn(*self._document_histograms(), steps=5)
        if self.beta.learned:
            self.beta.learn(*self._word_histograms(), steps=20)

    def log_joint(self) -> float:
        """log p(w, z)."""
        of_words = self.beta.evidence(*self._word_histograms())
        if isinstance(self.alpha, VaryingPrior):
            return self.alpha.log_evidence(self._document_counts()) + of_words
        return self.alpha.evidence(*self._document_histograms()) + of_words
