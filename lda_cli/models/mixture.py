"""The mixture of unigrams: each document has one topic."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

import numpy as np

from lda_cli._native import scalar, vector
from lda_cli.corpus.corpus import Corpus, Tokens
from lda_cli.models.cells import Cells
from lda_cli.models.columns import Columns
from lda_cli.models.learner import Estimates, Learner, Parent, Score
from lda_cli.models.priors import DocumentPrior, Histogram, Priors, WordPrior
from lda_cli.models.sampling import DocumentSums, is_sample, sum_type, with_schedule
from lda_cli.models.starts import Agreed
from lda_cli.models.starts.plan import default_starts
from lda_cli.models.starts.running import Course, Found, ShortChain
from lda_cli.models.state import Record, State, checked_rows, load_into, only, records
from lda_cli.models.topics import Topics
from lda_cli.runtime.arrays import Array, Block, Rows, slabs
from lda_cli.runtime.cluster import Cluster
from lda_cli.runtime.spool import Spool
from lda_cli.runtime.threads import Team
from lda_cli.settings import Settings

ALPHA = BETA = 0.1  # Yin and Wang's, and where `auto` starts
STARTS = 8
FULL_STARTS_SWEEPS = 30  # a shorter run has fewer
SWEEPS = 100
WARM_SWEEPS = 30
BURN_IN_SHARE = 2 / 3
LEARN_EVERY = 5


def _log_joint(phi: Array, shares: Array, block: Block, log: Callable[[Array], Array] = np.log) -> Array:
    """log p(words, topic) for each document and topic."""
    used, numbers = np.unique(block.words, return_inverse=True)
    log_phi = log(phi[used, : len(shares)])
    return vector.sum_word_rows(numbers.astype(np.int32), block.offsets, log_phi) + log(shares)


def _rough_log(values: Array) -> Array:
    """A float's bits are nearly its logarithm. That will do for a start, and unlike numpy's is the same everywhere."""
    exponents = values.astype(np.float32).view(np.int32) - (127 << 23)
    return exponents.astype(np.float32) * np.float32(0.693147 / (1 << 23))


class Clusters:
    """One Markov chain: a topic for every document. Fill `assigned`, `count` it, and then `sweep`."""

    def __init__(self, corpus: Tokens, priors: Priors, seed: int) -> None:
        self.alpha = priors.alpha
        self.beta = priors.beta
        self.n_topics = priors.alpha.size
        self.tokens = corpus.sorted_whole()
        self.assigned = np.zeros(corpus.n_documents, np.uint16)  # each document's topic
        self.word_topic = np.zeros((corpus.n_words, self.n_topics), np.int32)
        self.topic_tokens = np.zeros(self.n_topics)
        self.members = np.zeros(self.n_topics)  # each topic's documents
        self._kernel = vector.Mixture(self.word_topic, self.topic_tokens, self.members)
        self._seed = seed

    def count(self) -> None:
        self._kernel.count(*self.tokens, self.assigned)

    def start_at_random(self) -> None:
        filled = self.tokens.lengths > 0
        self.assigned[filled] = scalar.random_topics(scalar.key_for(self._seed, 0), 0, int(filled.sum()), self.n_topics)
        self.count()

    def sweep(self, number: int, ranges: list[tuple[int, int]], record: bool) -> Iterator[Rows]:
        """Redraw one range of documents after another. With `record`, what this yields are their conditionals."""
        alpha = self.alpha.each.copy()
        key = scalar.key_for(self._seed, number)
        for first, last in ranges:
            documents = self.tokens.words, self.tokens.offsets[first : last + 1], self.assigned[first:last]
            yield Rows(*self._kernel.sweep(*documents, alpha, self.beta.values, self.beta.total, key, record))

    def word_cells(self) -> tuple[Array, Array, Array]:
        """The words, topics and counts of the non-zero n_kw."""
        cells = np.flatnonzero(self.word_topic.ravel() > 0)
        words, topics = np.divmod(cells, self.n_topics)
        return words, topics, self.word_topic.ravel()[cells]


class ShortMixture(ShortChain):
    SWEEPS = 10

    def __init__(self, sample: Tokens, course: Course, seed: int, team: Team) -> None:
        alpha = DocumentPrior([ALPHA] if course.alpha is None else course.alpha, course.n_topics)
        self._chain = Clusters(sample, Priors(alpha, WordPrior([BETA], sample.n_words)), seed)
        self._chain.start_at_random()

    def sweep(self, number: int) -> None:
        next(self._chain.sweep(number, [(0, len(self._chain.assigned))], record=False))

    def found(self) -> Found:
        chain = self._chain
        words, topics, counts = chain.word_cells()
        cells = Cells.gather(topics, words.astype(np.int32), counts, chain.n_topics)
        return Found(cells, chain.members + chain.alpha.each)


class Mixture(Learner):
    short_chain = ShortMixture

    @staticmethod
    def schedule(settings: Settings, corpus: Corpus, warm: bool) -> Settings:
        settings = replace(
            settings, starts=settings.starts or default_starts(settings, STARTS, FULL_STARTS_SWEEPS, warm)
        )
        return with_schedule(settings, WARM_SWEEPS if warm else SWEEPS, BURN_IN_SHARE)

    @staticmethod
    def priors(settings: Settings, corpus: Corpus, weights: Mapping[str, float]) -> Priors:
        alpha = DocumentPrior.of(settings, ALPHA)
        if alpha.learned:  # one count for each topic can fix only one value for all of them
            alpha = DocumentPrior([ALPHA], settings.n_topics, learned=True)
        return Priors(alpha, WordPrior.of(settings, corpus.vocabulary, weights, BETA))

    @staticmethod
    def memory(settings: Settings, corpus: Corpus, processes: int) -> float:
        cell_bytes = 5 + np.dtype(sum_type(settings)).itemsize
        return 8 * corpus.n_tokens + cell_bytes * corpus.n_words * settings.n_topics + 32 * corpus.n_documents

    def __init__(self, corpus: Corpus, settings: Settings, priors: Priors, cluster: Cluster) -> None:
        super().__init__(corpus, settings, priors, cluster)
        self.chain = Clusters(corpus, priors, settings.seed)
        self._columns = Columns(self.alpha, False, self.team)
        self.samples = np.zeros((), np.int64)
        self.word_sums: Array = np.zeros(self.chain.word_topic.shape, sum_type(settings))
        self.member_sums = np.zeros(self.n_topics)
        ranges = [(rows.start, rows.stop) for rows in slabs(corpus.n_documents, -(-self.n_topics // 8))]
        self.document_sums = DocumentSums(ranges, self.n_topics, sum_type(settings))

    def start(self, parent: Parent | None) -> None:
        if parent is None:
            return self.chain.start_at_random()
        if self.beta.learned:
            self.beta.values[:] = parent.topics.beta.values
        self._start_from(parent.topics.kernel_phi, parent.topics.shares, self.chain.tokens)

    def start_at(self, agreed: Agreed) -> None:
        self._start_from(agreed.phi, agreed.weights, agreed.rows_for(self.chain.tokens))

    def _start_from(self, phi: Array, weights: Array, tokens: Block) -> None:
        """Give each document its likeliest topic."""
        best = [_log_joint(phi, weights, part, _rough_log).argmax(1) for part in tokens.parts(self.n_topics)]
        self.chain.assigned[:] = np.concatenate(best)
        self.chain.count()

    def _add_sample(self, conditionals: Iterator[Rows]) -> None:
        swept = Spool(Rows, conditionals)  # which column each topic has is known only once the sweep is over
        self._columns.add(np.array(self.chain.word_cells(), np.int32), self.word_sums)
        columns = self._columns.of_topic.astype(np.uint16)
        self.document_sums.add((rows._replace(topics=columns[rows.topics]) for rows in swept), self.team)
        self.member_sums[columns] += self.chain.members
        self.samples += 1

    def _word_histograms(self) -> tuple[Histogram, Histogram]:
        words, _, counts = self.chain.word_cells()
        return self.beta.histogram(words, counts), Histogram.of(self.chain.topic_tokens.astype(np.int64))

    def _member_histograms(self) -> tuple[Histogram, Histogram]:
        members = self.chain.members.astype(np.int64)
        return self.alpha.histogram(np.arange(self.n_topics), members), Histogram.of(members.sum(keepdims=True))

    def step(self, iteration: int) -> bool:
        sampled = is_sample(self.settings, iteration)
        conditionals = self.chain.sweep(iteration, self.document_sums.ranges, record=sampled)
        if sampled:
            self._add_sample(conditionals)
        else:
            for _ in conditionals:
                pass
        if iteration % LEARN_EVERY == 0 and 2 * iteration >= (self.settings.burn_in or 0):
            self.alpha.learn(*self._member_histograms(), steps=20)
            if self.beta.learned:
                self.beta.learn(*self._word_histograms(), steps=20)
        return False

    def score(self) -> Score:
        joint = self.alpha.evidence(*self._member_histograms()) + self.beta.evidence(*self._word_histograms())
        return Score(joint, self.alpha.total, self.beta.mean)

    def _arrays(self) -> Record:
        return {
            "assigned": self.chain.assigned,
            "alpha": self.alpha.values,
            "beta": self.beta.values,
            "word_sums": self.word_sums,
            "member_sums": self.member_sums,
            "samples": self.samples,
            **self._columns.state(),
        }

    def state(self) -> State:
        return {"chain": [self._arrays()], "document_sums": records(self.document_sums.rows)}

    def restore(self, state: State) -> None:
        load_into(self._arrays(), only(state, "chain"))
        if self.chain.assigned.max() >= self.n_topics:
            raise ValueError("topic assignments are out of range")
        self._columns.check()
        self.chain.count()
        self.document_sums.begin_loading()
        for rows in checked_rows(state["document_sums"], self.corpus.n_documents, self.n_topics):
            self.document_sums.load(rows)

    def result(self) -> Estimates:
        if not self.samples:  # no iterations were asked for
            ones = np.ones(len(self.chain.assigned), np.float32)
            whole = Rows(np.arange(len(ones) + 1), self.chain.assigned, ones)
            self._add_sample(whole.part(*documents) for documents in self.document_sums.ranges)
        weights = self.member_sums / self.samples + self.alpha.each
        shares = weights / weights.sum()
        topics = Topics(
            model="mixture",
            vocabulary=self.corpus.vocabulary,
            counts=self.word_sums.astype(np.float32, copy=False),
            samples=int(self.samples),
            alpha=DocumentPrior(self.alpha.each, self.n_topics),
            beta=self.beta,
            shares=shares,
            pseudocounts=shares * 1e-12,  # too small to show beside a row, but an empty document gets the prior
        )
        return Estimates(topics, self.document_sums.finished())

    @staticmethod
    def infer(topics: Topics, block: Block, seed: int, iterations: int | None = None) -> Array:
        joint = _log_joint(topics.kernel_phi, topics.shares, block)
        weights: Array = np.exp(joint - joint.max(1, keepdims=True))
        return weights / weights.sum(1, keepdims=True)

    @staticmethod
    def left_to_right(topics: Topics, block: Block, seed: int, particles: int, resample: bool) -> float:
        return float(np.logaddexp.reduce(_log_joint(topics.kernel_phi, topics.shares, block), axis=1).sum())

    @staticmethod
    def draw_theta(topics: Topics, n: int, rng: np.random.Generator) -> Array:
        return rng.multinomial(1, topics.shares, n).astype(float)
