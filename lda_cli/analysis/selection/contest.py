"""Training candidates on some documents, and scoring them on the others."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lda_cli.analysis.alignment import match
from lda_cli.analysis.coherence import TOP_WORDS, coherence
from lda_cli.analysis.heldout import completion_by_document
from lda_cli.corpus.corpus import Corpus
from lda_cli.models import learner_for
from lda_cli.models.cells import column_slabs
from lda_cli.models.similarity import compute_similarities
from lda_cli.models.topics import Topics
from lda_cli.models.training import Training
from lda_cli.runtime import progress
from lda_cli.runtime.arrays import Array
from lda_cli.runtime.cluster import Cluster
from lda_cli.runtime.progress import plural
from lda_cli.runtime.threads import Team
from lda_cli.settings import Settings

NEGLIGIBLE_BETA = 1e-4  # beside a count of 1, so that the unigram is the plain word frequencies


def error_of_rate(totals: Array, tokens: Array) -> float:
    """The standard error of sum(totals) / sum(tokens), from how it varies between documents."""
    n = np.count_nonzero(tokens)
    residuals = totals - tokens * (totals.sum() / tokens.sum())
    return math.sqrt(residuals @ residuals * n / max(n - 1, 1)) / float(tokens.sum())


class Result(NamedTuple):
    settings: Settings
    log_likelihoods: Array  # (seeds, held-out documents)
    tokens: Array  # (held-out documents): that were scored
    coherence: float
    stability: float | None  # mean similarity between matched topics of two seeds. None with one seed or one topic.
    topic_tokens: float  # of the training documents, on average

    @property
    def topics(self) -> int:
        return self.settings.topics or 1

    @property
    def name(self) -> str:
        return self.settings.model + (f" with {plural(self.topics, 'topic')}" if self.settings.topics else "")

    @property
    def _by_seed(self) -> Array:
        perplexities: Array = np.exp(-self.log_likelihoods.sum(1) / self.tokens.sum())
        return perplexities

    @property
    def perplexity(self) -> float:
        return float(self._by_seed.mean())

    @property
    def perplexity_sd(self) -> float | None:
        return float(self._by_seed.std(ddof=1)) if len(self.log_likelihoods) > 1 else None

    def gap_error(self, other: Result) -> float:
        """The standard error of the gap in log perplexity. Both met the same documents, which cancels most noise."""
        gaps = self.log_likelihoods.mean(0) - other.log_likelihoods.mean(0)
        of_seeds = (
            (result.perplexity_sd or 0) / result.perplexity / math.sqrt(len(result.log_likelihoods))
            for result in (self, other)
        )
        return math.hypot(error_of_rate(gaps, self.tokens), *of_seeds)

    def row(self, recommended: bool) -> dict[str, object]:
        error = error_of_rate(self.log_likelihoods.mean(0), self.tokens)
        return {
            "model": self.settings.model,
            "topics": self.topics,
            "perplexity": self.perplexity,
            "perplexity_sd": self.perplexity_sd,
            "coherence": self.coherence,
            "stability": self.stability,
            "recommended": recommended,
            "perplexity_se": self.perplexity * error if np.count_nonzero(self.tokens) > 1 else None,
        }


def _agreement(first: Topics, second: Topics, team: Team) -> float:
    """Two nearly empty topics are alike only in being empty, so such pairs do not count."""
    slabs = (second.counts[:, columns] for columns in column_slabs(second.n_topics))
    similarity = compute_similarities(first.counts, first.samples, slabs, team)
    old, new = np.array(match(similarity)).T
    return float(np.average(similarity[old, new], weights=~(first.nearly_empty[old] & second.nearly_empty[new])))


class Contest:
    def __init__(
        self, training: Corpus, test: Corpus, weights: Mapping[str, float], seeds: int, cluster: Cluster
    ) -> None:
        self.training = training
        self._test = test
        self._weights = weights
        self._seeds = seeds
        self._cluster = cluster

    def check(self, settings: Settings) -> None:
        learner_for(settings.model).plan(settings, self.training, False)

    def assess_baseline(self, seed: int) -> Result:
        """Return the result of the best unigram on the same split: with a learned beta, or with almost none.

        A learned beta saves probability for unseen words, which the held-out documents do not have. Any model that
        smooths less would beat that unigram by up to a tenth, even on shuffled words.
        """
        results = (self.assess(Settings("unigram", beta=beta, seed=seed)) for beta in ("auto", NEGLIGIBLE_BETA))
        return min(results, key=lambda result: result.perplexity)

    def assess(self, settings: Settings) -> Result:
        corpus = self.training
        team = self._cluster.team
        log_likelihoods = []
        coherences = []
        agreements = []
        previous = None
        with progress.bar(f"Trying {settings.model}, K {settings.topics or 1}", " runs", self._seeds) as done:
            for seed in range(settings.seed, settings.seed + self._seeds):
                topics = Training(corpus, replace(settings, seed=seed), self._cluster, self._weights).fit().topics
                by_document, tokens = completion_by_document(topics, self._test.blocks, team, settings.seed)
                log_likelihoods.append(by_document)
                npmi = coherence(topics.top(TOP_WORDS), corpus.n_words, corpus.blocks, team).npmi
                coherences.append(np.average(npmi, weights=~topics.nearly_empty))
                if previous and topics.n_topics > 1:
                    agreements.append(_agreement(previous, topics, team))
                previous = topics
                done(1)
        stability = float(np.mean(agreements)) if agreements else None
        topic_tokens = corpus.n_tokens / topics.n_topics
        return Result(settings, np.array(log_likelihoods), tokens, float(np.mean(coherences)), stability, topic_tokens)
