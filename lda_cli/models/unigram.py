"""The Bayesian unigram: one distribution over words, in closed form."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from lda_cli.corpus.corpus import Corpus
from lda_cli.models.learner import Estimates, Learner, Parent, Score
from lda_cli.models.priors import DocumentPrior, Histogram, Priors, WordPrior
from lda_cli.models.state import State
from lda_cli.models.topics import Topics
from lda_cli.runtime.arrays import Array, Block, Rows, slabs
from lda_cli.runtime.spool import Spool
from lda_cli.settings import Settings


class Unigram(Learner):
    @staticmethod
    def schedule(settings: Settings, corpus: Corpus, warm: bool) -> Settings:
        return replace(settings, topics=1)

    @staticmethod
    def priors(settings: Settings, corpus: Corpus, weights: Mapping[str, float]) -> Priors:
        return Priors(DocumentPrior([1], 1), WordPrior.of(settings, corpus.vocabulary, weights))

    @staticmethod
    def memory(settings: Settings, corpus: Corpus, processes: int) -> float:
        return 64 * corpus.n_words

    def start(self, parent: Parent | None) -> None:
        counts = self.corpus.word_counts
        self._cells = self.beta.histogram(np.arange(len(counts)), counts)
        self._total = Histogram.of(counts.sum(keepdims=True))
        self.beta.learn(self._cells, self._total, steps=1000)

    def step(self, iteration: int) -> bool:
        return True

    def score(self) -> Score:
        return Score(self.beta.evidence(self._cells, self._total), self.alpha.total, self.beta.mean)

    def state(self) -> State:
        return {}

    def restore(self, state: State) -> None:
        self.start(None)

    def result(self) -> Estimates:
        topics = Topics(
            model="unigram",
            vocabulary=self.corpus.vocabulary,
            counts=self.corpus.word_counts.astype(np.float32)[:, None],
            samples=1,
            alpha=self.alpha,
            beta=self.beta,
            shares=np.ones(1),
            pseudocounts=np.ones(1),
        )
        rows = (Rows.empty(documents.stop - documents.start) for documents in slabs(self.corpus.n_documents, 1))
        return Estimates(topics, Spool(Rows, rows))

    @staticmethod
    def infer(topics: Topics, block: Block, seed: int, iterations: int | None = None) -> Array:
        return np.ones((block.n_documents, 1))

    @staticmethod
    def left_to_right(topics: Topics, block: Block, seed: int, particles: int, resample: bool) -> float:
        return float(np.log(topics.phi(block.words)).sum())

    @staticmethod
    def draw_theta(topics: Topics, n: int, rng: np.random.Generator) -> Array:
        return np.ones((n, 1))
