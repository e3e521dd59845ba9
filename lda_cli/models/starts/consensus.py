"""From the topics of many short chains, the K that they agree on.

The chains' topics form a pool. Three steps each improve on the one before:

    1. Ward's rule cuts the pool into K clusters. It finds the structure, but one early merge can change much.
    2. Soft k-means lets a topic belong to several clusters, so that a small change in the pool makes a small
       change in them.
    3. PLSA takes the pool for a corpus, and explains each pooled topic as a mix of the K. That parts the subjects
       of a topic that one chain had merged, where an average would blur them.

All of this feeds the chain, so it keeps to arithmetic that gives the same bits everywhere.
"""

import math

import numpy as np

from lda_cli.models.cells import LEAST, Cells, column_slabs, dense_table, normalise_columns
from lda_cli.models.starts.running import Found
from lda_cli.models.starts.ward import ward
from lda_cli.runtime.arrays import Array, slabs
from lda_cli.runtime.threads import Team

HEAD_WORDS = 80  # that stand for a topic when topics are compared
WARD_TOPICS = 2048  # Ward's rule takes the square of this in memory, so it sees only the first chains of a large pool
SOFT_STEPS = 20
ROUGH_STEPS = 5
MIX_STEPS = 10
FULL_STEPS_TOPICS = 100  # with more topics a step costs more than a sweep does, so there are fewer
SHARPNESS = 12  # a pooled topic's part in a cluster goes with this power of their cosine
MIX_SHARPNESS = 4  # likewise, for where PLSA begins
LEAST_COSINE = 0.1  # as a share of a pooled topic's highest. This keeps every part above zero.
TINY = 1e-4


def _steps(usual: int, n_topics: int) -> int:
    return min(usual, 1 + usual * FULL_STEPS_TOPICS // n_topics)


def _memberships(cosines: Array, sharpness: int) -> Array:
    """Each pooled topic's part in each cluster, in place of its cosines with them."""
    for rows in slabs(*cosines.shape):
        ratios = np.maximum(cosines[rows] / (cosines[rows].max(1, keepdims=True) + LEAST), LEAST_COSINE)
        powers = math.prod([ratios] * sharpness)  # numpy's own power rounds differently from one CPU to the next
        cosines[rows] = powers / np.sum(powers, 1, keepdims=True)
    return cosines


def heads(topics: Cells, n: int) -> Cells:
    """Each topic's n largest values."""
    rows = topics.rows()
    # The bits of a positive float sort as it does.
    order = np.argsort(rows.astype(np.int64) << 32 | ~topics.counts.view(np.uint32), kind="stable")
    kept = np.zeros(len(rows), bool)
    kept[order] = np.arange(len(rows)) - topics.offsets[rows] < n
    return topics.keep(kept)


class _Clustering:
    """The pool as weighted points on the unit sphere."""

    def __init__(self, found: list[Found], n_words: int, team: Team) -> None:
        self._n_topics = found[0].topics.n_rows
        self._n_words = n_words
        self._team = team
        topics = [chain.topics for chain in found]
        # Square roots keep common words, and large topics, from deciding everything.
        word_counts = sum((np.bincount(chain.columns, chain.counts, n_words) for chain in topics), np.zeros(n_words))
        word_weights = (1 / np.sqrt(word_counts + 1)).astype(np.float32)

        def as_points(chain: Cells) -> Cells:
            return heads(chain._replace(counts=chain.counts * word_weights[chain.columns]), HEAD_WORDS).unit_rows()

        self._chains = list(team.map(as_points, topics))
        sizes = np.concatenate([chain.row_sums(chain.counts) for chain in topics])
        self._weights = np.sqrt(sizes + TINY).astype(np.float32)
        self._points = Cells.join(self._chains)
        self._by_word = self._points.transposed(n_words)

    def by_ward(self) -> Array:
        """Each point's part in each cluster (points, clusters), which is 0 or 1."""
        chains = self._chains[: max(1, WARD_TOPICS // self._n_topics)]
        points = Cells.join(chains)
        cluster = np.arange(points.n_rows)
        if len(chains) > 1:
            cosines = np.empty((points.n_rows, points.n_rows), np.float32)
            for some in column_slabs(points.n_rows):
                table = points.part(some).as_columns(self._n_words)
                cosines[:, some] = points.times(table, self._team)[:, : some.stop - some.start]
            cluster = ward(cosines, self._weights[: points.n_rows], self._n_topics)
        members = np.zeros((self._points.n_rows, self._n_topics), np.float32)
        members[np.arange(points.n_rows), cluster] = 1
        return members

    def cosines(self, members: Array) -> Array:
        """Between each point and each cluster's centre."""
        cosines = np.empty_like(members)
        for some in column_slabs(self._n_topics):
            n_clusters = some.stop - some.start
            weighted = dense_table(len(members), n_clusters, members[:, some] * self._weights[:, None])
            products = self._points.times(self._by_word.times(weighted, self._team), self._team)
            lengths = np.sqrt((weighted * products).sum(0, dtype=float)) + LEAST
            cosines[:, some] = (products / lengths)[:, :n_clusters]
        return cosines

    def soften(self, members: Array, steps: int) -> Array:
        for _ in range(_steps(steps, self._n_topics)):
            members = _memberships(self.cosines(members), SHARPNESS)
        return members


def agree_roughly(found: list[Found], n_words: int, team: Team) -> Array:
    """Each pooled topic's part in each of the K. This stops short of `agree`, for much less."""
    clustering = _Clustering(found, n_words, team)
    return clustering.soften(clustering.by_ward(), ROUGH_STEPS if len(found) > 1 else 0)


def agree(found: list[Found], n_words: int, team: Team) -> tuple[Array, Array]:
    """A `dense_table` of n_kw, and the topics' weights, as one short chain would have them."""
    n_topics = found[0].topics.n_rows
    clustering = _Clustering(found, n_words, team)
    members = clustering.soften(clustering.by_ward(), SOFT_STEPS)
    theta = dense_table(len(members), n_topics, _memberships(clustering.cosines(members), MIX_SHARPNESS))
    del clustering

    by_word = Cells.join_transposed([chain.topics for chain in found], n_words)
    phi = by_word.times(dense_table(len(members), n_topics, members), team)
    phi[:, :n_topics] += TINY
    del members

    def improve_mixes(chain: int) -> None:
        mixes = theta[chain * n_topics : (chain + 1) * n_topics]
        found[chain].topics.em_step(mixes, phi, n_topics, Team(1), normalise=True)

    for _ in range(_steps(MIX_STEPS, n_topics)):
        normalise_columns(phi, n_topics)
        list(team.map(improve_mixes, range(len(found))))
        by_word.em_step(phi, theta, n_topics, team, normalise=False)
    phi /= len(found)
    weights = np.concatenate([chain.weights for chain in found])
    return phi, (theta[:, :n_topics] * weights[:, None]).sum(0) / len(found)
