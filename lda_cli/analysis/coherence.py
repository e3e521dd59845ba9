"""How well topics' top words belong together, and how distinct the topics are. Higher is better for all."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from lda_cli._native import vector
from lda_cli.models.topics import Topics
from lda_cli.runtime.arrays import Array, Block
from lda_cli.runtime.threads import Team

TOP_WORDS = 10
EPSILON = 1e-12  # added to joint probabilities, as gensim does


class Coherence(NamedTuple):
    """For each topic."""

    npmi: Array
    umass: Array


def coherence(top: Array, n_words: int, blocks: Iterable[Block], team: Team, window: int = 0) -> Coherence:
    """Words co-occur within `window` tokens, or within a document if that is 0."""
    used, places = np.unique(top, return_inverse=True)
    row_of_word = np.full(n_words, -1, np.int32)
    row_of_word[used] = np.arange(len(used))
    rows = places.reshape(top.shape).astype(np.int32)
    together = np.zeros((*top.shape, top.shape[1]))
    windows = 0
    for pairs, count in team.map(lambda block: vector.cooccurrences(*block, row_of_word, rows, window), blocks):
        together = together + pairs
        windows = windows + count
    lower, higher = np.tril_indices(top.shape[1], -1)  # ranks in each pair
    if not len(lower):
        return Coherence(np.zeros(len(top)), np.zeros(len(top)))
    chance = together / max(windows, 1)
    joint = chance[:, lower, higher]
    first = chance[:, lower, lower]
    second = chance[:, higher, higher]
    log_joint = np.log(joint + EPSILON)
    npmi = (np.log(np.maximum(first * second, 1e-300)) - log_joint) / log_joint
    npmi[first * second == 0] = -1  # a word that the corpus lacks goes with nothing
    npmi[joint == 1] = 1
    return Coherence(npmi.mean(1), (log_joint - np.log(np.where(second > 0, second, 1))).mean(1))


def exclusivity(topics: Topics, top: Array) -> Array:
    """For each topic, its top words' mean share of their probability across all topics."""
    phis = map(topics.phi, top)
    return np.array([(phi[:, topic] / np.maximum(phi.sum(1), 1e-300)).mean() for topic, phi in enumerate(phis)])


def diversity(top: Array) -> Array:
    """The share of distinct words among all top words, split by topic: a word that n topics list counts 1 / n."""
    return (1 / np.bincount(top.ravel())[top]).mean(1)
