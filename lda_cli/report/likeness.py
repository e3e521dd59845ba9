"""Which topics are alike: each one's nearest, the closest pairs, and families for the opening view."""

from collections.abc import Callable

import numpy as np

from lda_cli._native import scalar
from lda_cli.models.names import Subjects
from lda_cli.models.starts.ward import ward
from lda_cli.models.topics import Topics
from lda_cli.report.topic_map import place
from lda_cli.runtime.arrays import Array, slabs

NEIGHBOURS = 5
PAIRS = 15
FEWEST_GROUPED = 8  # topics
FAMILIES = 1.2  # times the square root of the topics


def _cosines(topics: Topics, rows_of: Callable[[slice], Array]) -> Array:
    """Between the columns of a table with a row for each word. Single precision is plenty, and twice as quick."""
    products = np.zeros((topics.n_topics, topics.n_topics), np.float32)
    for words in slabs(topics.n_words, min(32, topics.n_topics)):
        rows = rows_of(words).astype(np.float32, copy=False)
        products += rows.T @ rows
    norms = np.sqrt(products.diagonal()).clip(min=1e-9)
    return products / norms / norms[:, None]


def _family_of(overlaps: Array) -> Array:
    """Topics belong together if they are like the same others. Their own overlaps would leave one big remainder."""
    n_topics = len(overlaps)
    if n_topics < FEWEST_GROUPED:
        return np.zeros(n_topics, int)
    profiles = overlaps.copy()
    np.fill_diagonal(profiles, 0)
    np.fill_diagonal(profiles, profiles.max(1))
    profiles -= profiles.mean(0)
    profiles /= np.maximum(np.linalg.norm(profiles, axis=1, keepdims=True), 1e-9)
    return ward(profiles @ profiles.T, np.ones(n_topics), round(FAMILIES * n_topics**0.5))


class Likeness:
    def __init__(self, topics: Topics) -> None:
        self._topics = topics
        # Bhattacharyya's coefficients. A cosine of phi sees only the top words, and subjects are related by the rest.
        self._overlaps = _cosines(topics, lambda words: np.sqrt(topics.counts[words]))
        self._cosines = _cosines(topics, topics.phi)
        np.fill_diagonal(self._cosines, -1)
        self._cosines[topics.nearly_empty] = -1  # their words are mostly the prior's, and so all alike
        largest = scalar.Largest(topics.n_topics, min(NEIGHBOURS, topics.n_topics))
        for rows in slabs(topics.n_topics, topics.n_topics):
            largest.add(self._cosines[rows].astype(float))
        self._nearest_cosines, self._nearest = largest.ranked()

    def nearest(self, topic: int) -> list[tuple[int, float]]:
        found = zip(self._nearest[topic].tolist(), self._nearest_cosines[topic].round(2).tolist(), strict=True)
        return [(other, cosine) for other, cosine in found if cosine >= 0 and not self._topics.unused[topic]]

    def closest_pairs(self) -> list[tuple[int, int, float]]:
        """Among each topic's nearest."""
        used = np.flatnonzero(~self._topics.nearly_empty).tolist()
        pairs = {(min(a, b), max(a, b)): cosine for a in used for b, cosine in self.nearest(a)}
        closest = sorted(pairs, key=lambda pair: -self._cosines[pair])[:PAIRS]
        return [(*pair, pairs[pair]) for pair in closest]

    def points(self) -> Array:
        """On the map, where both a topic's family and its nearest should lie close."""
        return place(self._overlaps + self._cosines.clip(min=0))

    def families(self) -> Subjects:
        """The largest first. They have no names."""
        family_of = _family_of(self._overlaps)
        members = [np.flatnonzero(family_of == family).tolist() for family in range(family_of.max() + 1)]
        members.sort(key=lambda topics: -self._topics.shares[topics].sum())
        return Subjects(members, [])
