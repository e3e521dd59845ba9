"""Which topics another seed would find too.

Another seed means other short chains. So each half of this run's chains stands in for one: a topic is stable if
the halves, each left to agree by itself, still have it.
"""

from collections.abc import Iterator

import numpy as np

from lda_cli.models.cells import Cells, column_slabs, dense_table
from lda_cli.models.matching import match_greedily
from lda_cli.models.similarity import compute_similarities
from lda_cli.models.starts.consensus import agree_roughly
from lda_cli.models.starts.running import Found
from lda_cli.models.topics import Topics
from lda_cli.runtime.arrays import Array
from lda_cli.runtime.threads import Team

# These bound the memory of a short chain's topics while the final chain runs. A few topics are each broad, and would
# lose much of what tells them apart if only their first words were kept.
KEPT_CELLS = 25_000  # for each chain
MIN_KEPT_WORDS = 500  # for each topic
HALVINGS = 3
FEW_TOPICS = 200  # with more than this, one halving costs enough
LEAST_SEEN = 0.25  # of a topic's tokens


def _halves(found: list[Found]) -> list[list[Found]]:
    """By each of the lowest bits of the chains' numbers."""
    halvings = HALVINGS if found[0].topics.n_rows <= FEW_TOPICS else 1
    bits = range(min(halvings, len(found).bit_length() - 1))
    return [[chain for i, chain in enumerate(found) if i >> bit & 1 == side] for bit in bits for side in (0, 1)]


def count_kept_words(n_topics: int) -> int:
    """Return how many words of each short chain's topic `stability` needs."""
    return max(MIN_KEPT_WORDS, KEPT_CELLS // n_topics)


def _iterate_consensus_slabs(halves: list[list[Found]], n_words: int, team: Team) -> Iterator[Array]:
    """The word counts of each half's consensus topics in turn, as (words, some topics)."""
    for half in halves:
        members = agree_roughly(half, n_words, team)
        by_word = Cells.join_transposed([chain.topics for chain in half], n_words)
        for columns in column_slabs(members.shape[1]):
            n_topics = columns.stop - columns.start
            yield by_word.times(dense_table(len(members), n_topics, members[:, columns]), team)[:, :n_topics]


def stability(topics: Topics, found: list[Found], n_words: int, team: Team) -> Array:
    """Each topic's mean similarity to its match among the topics of each half. NaN if they never saw its words."""
    halves = _halves(found)
    consensus = _iterate_consensus_slabs(halves, n_words, team)
    similarities = compute_similarities(topics.counts[:n_words], topics.samples, consensus, team)
    matched = [part[np.arange(len(part)), match_greedily(part)] for part in np.hsplit(similarities, len(halves))]
    unseen = topics.counts[:n_words].sum(0, dtype=float) < LEAST_SEEN * topics.counts.sum(0, dtype=float)
    return np.select([topics.unused, unseen], [0, np.nan], np.mean(matched, 0, float).round(4))
