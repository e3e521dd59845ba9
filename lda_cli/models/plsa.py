"""PLSA: maximum likelihood by EM, over the non-zero counts only.

An iteration improves theta with phi fixed, then phi with the new theta. Each half is an EM step,
so the likelihood never falls.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from lda_cli._native import padded, scalar, vector
from lda_cli.corpus.corpus import Corpus
from lda_cli.errors import UsageError
from lda_cli.models.cells import LEAST, Cells, dense_table, normalise_columns
from lda_cli.models.learner import Estimates, Learner, Parent, Score
from lda_cli.models.priors import DocumentPrior, Priors, WordPrior
from lda_cli.models.state import Record, State, load_into, only
from lda_cli.models.topics import Topics
from lda_cli.runtime.arrays import Array, Block, Rows, slabs
from lda_cli.runtime.cluster import Cluster
from lda_cli.runtime.spool import Spool
from lda_cli.settings import Settings

ITERATIONS = 1000
TOLERANCE = 1e-5
CHECK_EVERY = 10
WARM_STEPS = 10  # that fit theta to a parent's topics
FOLD_IN_STEPS = 30


def _uniform(rows: int, n_topics: int) -> Array:
    return dense_table(rows, n_topics, 1 / n_topics)


class Plsa(Learner):
    infers_iteratively = True

    @staticmethod
    def schedule(settings: Settings, corpus: Corpus, warm: bool) -> Settings:
        return replace(
            settings,
            iterations=ITERATIONS if settings.iterations is None else settings.iterations,
            tolerance=TOLERANCE if settings.tolerance is None else settings.tolerance,
        )

    @staticmethod
    def priors(settings: Settings, corpus: Corpus, weights: Mapping[str, float]) -> Priors:
        return Priors(DocumentPrior(np.zeros(settings.n_topics), settings.n_topics), WordPrior([0], corpus.n_words))

    @staticmethod
    def memory(settings: Settings, corpus: Corpus, processes: int) -> float:
        return 32 * corpus.n_tokens + 4 * padded(settings.n_topics) * (corpus.n_documents + 2 * corpus.n_words)

    def __init__(self, corpus: Corpus, settings: Settings, priors: Priors, cluster: Cluster) -> None:
        super().__init__(corpus, settings, priors, cluster)
        self.by_document = Cells.join(list(map(Cells.of, corpus.blocks)))
        self.by_word = self.by_document.transposed(corpus.n_words)
        self.theta = _uniform(corpus.n_documents, self.n_topics)
        self.phi = _uniform(corpus.n_words, self.n_topics)
        self.sizes = np.ones(self.n_topics)  # each topic's expected tokens
        self.last_loss = np.full((), np.inf)
        self._likelihood: float | None = None

    def _update_theta(self) -> None:
        self.by_document.em_step(self.theta, self.phi, self.n_topics, self.team, normalise=True)

    def _normalise_phi(self) -> None:
        self.sizes[:] = normalise_columns(self.phi, self.n_topics)

    def start(self, parent: Parent | None) -> None:
        frequencies = self.corpus.word_counts / self.corpus.n_tokens + LEAST
        for words in slabs(self.corpus.n_words, self.n_topics):
            n_cells = (words.stop - words.start) * self.n_topics
            noise = scalar.random_topics(self.settings.seed, words.start * self.n_topics, n_cells, 1 << 15)
            guess = frequencies[words, None] * (1 + noise.reshape(-1, self.n_topics)) / (1 << 14)
            # EM cannot grow a zero, so a parent's topics get a little of every word.
            self.phi[words, : self.n_topics] = parent.topics.phi(words) + 0.02 * guess if parent else guess
        self._normalise_phi()
        for _ in range(WARM_STEPS if parent else 0):
            self._update_theta()

    def step(self, iteration: int) -> bool:
        self._update_theta()
        self.by_word.em_step(self.phi, self.theta, self.n_topics, self.team, normalise=False)
        self._normalise_phi()
        self._likelihood = None
        if iteration % CHECK_EVERY:
            return False
        loss = -self.score().log_likelihood
        gain = float(self.last_loss) - loss
        self.last_loss[...] = max(loss, 0)
        tolerance = self.settings.tolerance or 0
        return tolerance > 0 and gain <= CHECK_EVERY * tolerance * abs(loss)

    def score(self) -> Score:
        if self._likelihood is None:
            scores = np.zeros(self.corpus.n_documents)
            self.by_document.em_step(self.theta, self.phi, self.n_topics, self.team, normalise=True, scores=scores)
            self._likelihood = float(scores[self.corpus.lengths > 0].sum())
        return Score(self._likelihood, 0.0, 0.0)

    def _arrays(self) -> Record:
        return {"theta": self.theta, "phi": self.phi, "sizes": self.sizes, "last_loss": self.last_loss}

    def state(self) -> State:
        return {"estimates": [self._arrays()]}

    def restore(self, state: State) -> None:
        load_into(self._arrays(), only(state, "estimates"))

    def result(self) -> Estimates:
        topics = Topics(
            model="plsa",
            vocabulary=self.corpus.vocabulary,
            counts=self.phi[:, : self.n_topics] * self.sizes.astype(np.float32),
            samples=1,
            alpha=self.alpha,
            beta=self.beta,
            shares=self.sizes / self.sizes.sum(),
            pseudocounts=np.zeros(self.n_topics),
        )
        parts = (self.theta[documents] for documents in slabs(self.corpus.n_documents, self.n_topics))
        return Estimates(topics, Spool(Rows, (Rows.of(theta * (theta > np.float32(LEAST))) for theta in parts)))

    @staticmethod
    def infer(topics: Topics, block: Block, seed: int, iterations: int | None = None) -> Array:
        theta = _uniform(block.n_documents, topics.n_topics)
        cells = Cells.of(block)
        for _ in range(iterations or FOLD_IN_STEPS):
            vector.em_rows(theta, topics.kernel_phi, *cells, topics.n_topics, LEAST, True)
        return topics.theta(Rows.of(theta))

    @staticmethod
    def left_to_right(topics: Topics, block: Block, seed: int, particles: int, resample: bool) -> float:
        raise UsageError("PLSA gives no probability to a whole new document. Use --estimator completion.")

    @staticmethod
    def draw_theta(topics: Topics, n: int, rng: np.random.Generator) -> Array:
        raise UsageError("PLSA does not say how new documents come about, so it cannot generate any.")
