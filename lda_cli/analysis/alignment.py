"""Matching topics between models. Drift is 1 - the cosine between two topics' word probabilities."""

from collections.abc import Iterator
from typing import Any

import numpy as np
lazy from scipy.optimize import linear_sum_assignment

from lda_cli.models.topics import Topics
from lda_cli.runtime.arrays import Array, slabs


def _norms(topics: Topics) -> Array:
    squares = sum(np.square(topics.phi(words)).sum(0) for words in slabs(topics.n_words, topics.n_topics))
    return np.sqrt(np.asarray(squares))


def _shared_rows(old: Topics, new: Topics) -> Iterator[tuple[Array, Array]]:
    """Both models' phi at the words that they share, scaled so that whole columns have length 1."""
    old_rows = old.rows_of(new.vocabulary)
    shared = np.flatnonzero(old_rows >= 0)
    old_norms = _norms(old)
    new_norms = _norms(new)
    for part in slabs(len(shared), min(64, new.n_topics)):
        yield old.phi(old_rows[shared[part]]) / old_norms, new.phi(shared[part]) / new_norms


def cosines(old: Topics, new: Topics) -> Array:
    """(old topics, new topics)."""
    result = np.zeros((old.n_topics, new.n_topics))
    for first, second in _shared_rows(old, new):
        result += first.T @ second
    return result.clip(0, 1)


def drift(old: Topics, new: Topics) -> Array:
    """How far each topic is from the old topic of the same number."""
    result = np.ones(new.n_topics)
    for first, second in _shared_rows(old, new):
        result -= (first * second).sum(0)
    return result.clip(0, 1).round(9)


def match(similarity: Array) -> list[tuple[int, int]]:
    """The one-to-one pairs of old and new topics with the highest total similarity."""
    similarity = similarity + 1e-9 * np.eye(*similarity.shape)  # ties keep their number
    nearest = similarity.argmax(1).tolist()
    if len(set(nearest)) == len(nearest):  # as after a retrain. Importing scipy would be most of the time.
        return list(enumerate(nearest))
    old, new = linear_sum_assignment(similarity, maximize=True)
    return list(zip(old.tolist(), new.tolist(), strict=True))


def compare(old: Topics, new: Topics, top: int) -> list[dict[str, Any]]:
    """A row for each pair of matched topics, and for each topic that is left over."""
    similarity = cosines(old, new)
    old_words = old.spell(old.top(top))
    new_words = new.spell(new.top(top))

    def row(before: int | None, after: int | None) -> dict[str, Any]:
        had = dict.fromkeys([] if before is None else old_words[before])
        has = dict.fromkeys([] if after is None else new_words[after])
        cosine = None if before is None or after is None else round(float(similarity[before, after]), 9)
        return {
            "old": before,
            "new": after,
            "cosine": cosine,
            "drift": None if cosine is None else round(1 - cosine, 9),
            "kept": [word for word in has if word in had],
            "gained": [word for word in has if word not in had],
            "lost": [word for word in had if word not in has],
        }

    partner = dict(match(similarity))
    unmatched = sorted(set(range(new.n_topics)) - set(partner.values()))
    return [row(topic, partner.get(topic)) for topic in range(old.n_topics)] + [row(None, topic) for topic in unmatched]
