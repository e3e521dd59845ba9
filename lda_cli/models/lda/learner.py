"""LDA as a `Learner`: one chain, run by a schedule, with its averages."""

from collections.abc import Mapping

import numpy as np

from lda_cli._native import scalar
from lda_cli.corpus.corpus import Corpus
from lda_cli.models.lda import inference
from lda_cli.models.lda.schedule import START_ALPHA, Schedule, planned
from lda_cli.models.lda.short_chain import ShortLda
from lda_cli.models.learner import Estimates, Learner, Parent, Score
from lda_cli.models.priors import LEARNED_RANGE, DocumentPrior, Priors, WordPrior, start_alpha
from lda_cli.models.sampling import sum_type
from lda_cli.models.starts import SMOOTHING, Agreed, anchored_topics
from lda_cli.models.state import Record, State, checked_assignments, checked_rows, load_into, only, records
from lda_cli.models.topics import Topics
from lda_cli.runtime.arrays import Array
from lda_cli.settings import Settings
lazy from lda_cli.models.lda.averages import Averages
lazy from lda_cli.models.lda.chain import Assign, Chain
lazy from lda_cli.models.lda.layout import Layout
lazy from lda_cli.models.regression import VaryingPrior
lazy from lda_cli.runtime.cluster import Cluster

AGREED_STEPS = 3  # that fit a document to the agreed topics. The first sweeps do the rest.


class Lda(Learner):
    distributes = True
    infers_iteratively = True
    short_chain = ShortLda

    schedule = staticmethod(planned)
    infer = staticmethod(inference.infer)
    left_to_right = staticmethod(inference.left_to_right)

    @staticmethod
    def priors(settings: Settings, corpus: Corpus, weights: Mapping[str, float]) -> Priors:
        alpha = DocumentPrior.of(settings, start_alpha(corpus.mean_length, settings.n_topics, START_ALPHA))
        return Priors(alpha, WordPrior.of(settings, corpus.vocabulary, weights))

    @staticmethod
    def memory(settings: Settings, corpus: Corpus, processes: int) -> float:
        layout = Layout.of(corpus.word_counts, corpus.lengths, settings.n_topics, settings.exact)
        pieces = layout.piece_counts(corpus.lengths)
        documents = 6 * corpus.n_tokens + 100 * pieces.sum() + 4 * layout.width * np.count_nonzero(pieces > 1)
        sum_bytes = 4 if sum_type(settings) is np.float32 else 8 + 4  # wider sums end as a float32 copy
        return float(documents / processes + layout.table_bytes + sum_bytes * corpus.n_words * settings.n_topics)

    def __init__(self, corpus: Corpus, settings: Settings, priors: Priors, cluster: Cluster) -> None:
        super().__init__(corpus, settings, priors, cluster)
        self.chain = Chain(corpus, priors, settings.seed, cluster, settings.exact)
        self.averages = Averages(self.chain, sum_type(settings), settings.exact)
        self._schedule = Schedule(settings, self.chain)

    def _assigner(self, phi: Array, steps: int = inference.CVB0_STEPS) -> Assign:
        return inference.assigner(phi, self.alpha, scalar.key_for(self.settings.seed, 0), steps)

    def start(self, parent: Parent | None) -> None:
        if parent is None:
            self._schedule.begin_hot()
            if self.anchors is None:
                return self.chain.start_at_random()
            phi = anchored_topics(self.anchors, self.corpus, self.n_topics, self.settings.seed)
            return self.chain.start(self._assigner(phi, AGREED_STEPS))
        self.alpha.begin_at(parent.topics.alpha.values)
        if parent.topics.regression and isinstance(self.alpha, VaryingPrior):
            self.alpha.inherit(parent.topics.regression)
        if self.beta.learned:
            self.beta.values[:] = parent.topics.beta.values
        if parent.assignments is not None:
            return self.chain.start_from(parent.assignments)
        self.chain.start(self._assigner(parent.topics.kernel_phi))

    def start_at(self, agreed: Agreed) -> None:
        self.alpha.begin_at(agreed.weights.clip(*LEARNED_RANGE))
        if self.beta.learned:
            self.beta.values[:] = SMOOTHING
        assign = self._assigner(agreed.phi, AGREED_STEPS)
        self.chain.start(lambda document, token, block: assign(document, token, agreed.rows_for(block)))

    def step(self, iteration: int) -> bool:
        if self.beta.learned and (beta := self._schedule.beta_at(iteration)):
            self.beta.values[:] = beta
        self.chain.sweep(iteration)
        if self._schedule.learns_after(iteration):
            self.chain.learn_priors()
        if self._schedule.samples_after(iteration):
            self.averages.add_sample()
        return False

    def score(self) -> Score:
        return Score(self.chain.log_joint(), self.alpha.total, self.beta.mean)

    def _arrays(self) -> Record:
        return {
            "alpha": self.alpha.values,
            "beta": self.beta.values,
            "cooling_sweeps": self._schedule.cooling_sweeps,
            "samples": self.averages.samples,
            "word_sums": self.averages.word_sums,
            **self.averages.columns.state(),
        }

    def state(self) -> State:
        varying = {"coefficients": self.alpha.coefficients} if isinstance(self.alpha, VaryingPrior) else {}
        return {
            "chain": [{**self._arrays(), **varying}],
            "assignments": records(self.chain.assignments()),
            "document_sums": records(self.averages.document_sums()),
        }

    def restore(self, state: State) -> None:
        saved = only(state, "chain")
        load_into(self._arrays(), saved)
        if isinstance(self.alpha, VaryingPrior):
            self.alpha.load(saved["coefficients"])
        self.averages.columns.check()
        self.chain.start_from(checked_assignments(state["assignments"], self.corpus.n_tokens, self.n_topics))
        if self.averages.samples:
            sums = checked_rows(state["document_sums"], self.corpus.n_documents, self.n_topics)
            self.averages.load_document_sums(sums)

    def result(self) -> Estimates:
        if not self.averages.samples:  # no iterations were asked for
            self.averages.add_sample()
        topics = self.averages.topics(self.corpus.vocabulary)
        if isinstance(self.alpha, VaryingPrior):
            topics.regression = self.alpha.regression(self.averages.chain_topics)
        return Estimates(topics, self.averages.rows(), self.averages.assignments())

    @staticmethod
    def draw_theta(topics: Topics, n: int, rng: np.random.Generator) -> Array:
        return rng.dirichlet(topics.alpha.values, n)
