"""Which words describe a topic."""

from collections.abc import Callable
from typing import Any

import numpy as np
lazy from scipy.special import betaincinv

from lda_cli.errors import UsageError
from lda_cli.models.fitted import Fitted
from lda_cli.models.topics import RELEVANCE_WEIGHT, Topics
from lda_cli.runtime.arrays import Array

FREX_WEIGHT = 0.5


def by_relevance(topics: Topics, n: int, weight: float = RELEVANCE_WEIGHT) -> Array:
    return topics.top(n, lambda words: topics.relevance(words, weight))


def by_frex(topics: Topics, n: int, weight: float = FREX_WEIGHT) -> Array:
    """The harmonic mean of a word's rank by exclusivity and by probability (Bischof and Airoldi, 2012).

    Ranks are taken among the words that the topic has at least once, since the rest are only smoothing.
    """
    from_counts = topics.counts @ (1 / (topics.samples * topics.sizes)).astype(np.float32)
    phi_sums = from_counts + topics.beta.values * (1 / topics.sizes).sum()
    top = topics.top(n)
    for topic, (counts, fallback) in enumerate(zip(topics.counts.T, top, strict=True)):
        words = np.union1d(np.flatnonzero(counts >= topics.samples), fallback)
        phi = counts[words] / topics.samples + topics.beta.each[words]
        exclusive, frequent = (np.searchsorted(np.sort(x), x, "right") for x in (phi / phi_sums[words], phi))
        top[topic] = words[np.argsort(weight / exclusive + (1 - weight) / frequent, kind="stable")[:n]]
    return top


RANKINGS: dict[str, Callable[[Topics, int], Array]] = {
    "distinctive": Topics.find_distinctive_words,
    "probability": Topics.top,
    "relevance": by_relevance,
    "frex": by_frex,
}


def probabilities(topics: Topics, top: Array) -> Array:
    """phi at each topic's listed words."""
    return np.array([topics.phi(words)[:, topic] for topic, words in enumerate(top)])


def intervals(topics: Topics, top: Array) -> tuple[Array, Array]:
    """95% credible intervals. Given the counts, a word's probability in a topic has a Beta posterior."""
    if not topics.beta.values.all():
        raise UsageError(f"--intervals needs a prior, and a {topics.model} model has none.")
    own = probabilities(topics, top) * topics.sizes[:, None]
    rest = np.maximum(topics.sizes[:, None] - own, 1e-300)
    return betaincinv(own, rest, 0.025), betaincinv(own, rest, 0.975)


def topic_rows(
    model: Fitted, top: Array, with_probabilities: bool = False, with_stand_ins: bool = True
) -> list[dict[str, Any]]:
    """Without `with_stand_ins`, a model that has no names gets blanks. A table of words needs no more of them."""
    topics = model.topics
    words = topics.spell(top)
    columns: dict[str, Any] = {"share": topics.shares.tolist(), "words": words}
    if with_probabilities:
        figures = probabilities(topics, top).tolist()
        columns["probabilities"] = [row[: len(listed)] for row, listed in zip(figures, words, strict=True)]
    columns["stability"] = model.listed_stability()
    columns["name"] = model.names if with_stand_ins or any(model.given_names) else model.given_names
    return [
        {"topic": topic} | {name: values[topic] for name, values in columns.items()} for topic in range(topics.n_topics)
    ]


def interval_rows(model: Fitted, top: Array) -> list[dict[str, Any]]:
    topics = model.topics
    names = model.names
    figures = (array.tolist() for array in (probabilities(topics, top), *intervals(topics, top)))
    return [
        {"topic": topic, "word": word, "probability": probability, "low": low, "high": high, "topic_name": names[topic]}
        for topic, columns in enumerate(zip(topics.spell(top), *figures, strict=True))
        for word, probability, low, high in zip(*columns, strict=False)  # an unused topic has no words
    ]
