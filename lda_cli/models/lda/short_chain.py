"""LDA's short chain. It cools from a beta so high that topics barely hold together, and so forms them by degrees."""

import math

import numpy as np

from lda_cli._native import scalar
from lda_cli.corpus.corpus import Tokens
from lda_cli.models.cells import Cells
from lda_cli.models.priors import DocumentPrior, Priors, WordPrior, start_alpha
from lda_cli.models.starts.running import Course, Found, ShortChain
from lda_cli.runtime.threads import Team
lazy from lda_cli.models.lda.chain import Chain
lazy from lda_cli.runtime.cluster import Cluster

HOT_BETA_SHARE = 0.45  # of a topic's tokens
HOT_LENGTH = 50  # documents longer than this do better with less: by the fourth root of their length
LEAST_HOT = 0.15
COOLING_FACTOR = 5
MOST_ALPHA = 1.0
FIXED_ALPHA_SHARE = 0.75  # of the sweeps. Then alpha is learned, so that general topics form as in the final chain.
LEARN_EVERY = 3


class ShortLda(ShortChain):
    SWEEPS = 50

    def __init__(self, sample: Tokens, course: Course, seed: int, team: Team) -> None:
        n_topics = course.n_topics
        self._sweeps = course.sweeps
        share = HOT_BETA_SHARE * math.sqrt(math.sqrt(np.clip(HOT_LENGTH / sample.mean_length, LEAST_HOT, 1)))
        self._hot_beta = share * sample.n_tokens / (n_topics * sample.n_words)
        alpha = (
            np.full(n_topics, start_alpha(sample.mean_length, n_topics, MOST_ALPHA))
            if course.alpha is None
            else course.alpha
        )
        priors = Priors(DocumentPrior(alpha, n_topics, course.alpha is None), WordPrior([0], sample.n_words))
        priors.beta.boost = course.boost
        self._chain = Chain(sample, priors, seed, Cluster(team))
        self._chain.start_at_random(with_bar=False)

    def sweep(self, number: int) -> None:
        chain = self._chain
        chain.beta.values[:] = scalar.between(self._hot_beta, self._hot_beta / COOLING_FACTOR, number / self._sweeps)
        chain.sweep(number)
        if number >= FIXED_ALPHA_SHARE * self._sweeps and (self._sweeps - number) % LEARN_EVERY == 0:
            chain.learn_priors()

    def found(self) -> Found:
        words, topics, counts = np.hstack(list(self._chain.word_cells()))
        return Found(Cells.gather(topics, words, counts, self._chain.n_topics), self._chain.alpha.values)
