"""Each document's topic shares, without theta's pull towards the prior.

theta is the best guess for one document, and for that very reason it understates how groups differ: a short text
stays near the prior, which also decides its ambiguous words. For averages, a noisy but unbiased measure is better.

A token of word w has a *ratio* phi_kw / p(w) for each topic. Let confusion_jk be the mean of ratio k over the tokens of
topic j. Then, whatever the prior,

    E[a document's mean ratios]  =  its true shares  @  confusion

so multiplying by the inverse gives shares that are right on average. One document's may be below 0 or above 1.

The training documents made phi, so each finds its own rare words in its own topics. That would exaggerate them. So for
them, both the ratios and the confusion leave out a document's own uses of a word.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from lda_cli._native import scalar, vector
from lda_cli.models.cells import Cells, dense_table
from lda_cli.models.fitted import Fitted
from lda_cli.models.topics import Topics
from lda_cli.runtime.arrays import Array, Block, slabs, take_from
from lda_cli.runtime.threads import Team

TINY = 1e-9
PART_COLUMNS = 128  # whatever K is: each part has a K by K table of its own, so parts must not shrink as K grows


def _parts(blocks: Iterable[Block]) -> Iterator[Block]:
    return (*block.parts(PART_COLUMNS) for block in blocks)


def _unmixed(topics: Topics, ratios: Array, confusion: Array) -> Array:
    """In place. A topic with next to no text cannot be told from the rest, and gets 0."""
    used = np.flatnonzero(~topics.nearly_empty)
    inverse = np.linalg.pinv(confusion[np.ix_(used, used)])
    for rows in slabs(*ratios.shape):
        ratios[rows, used] = ratios[rows, used] @ inverse
    ratios[:, topics.nearly_empty] = 0
    return ratios


def of_training_documents(model: Fitted, blocks: Iterable[Block], rows: Array, team: Team) -> Array:
    """(documents, topics). `rows` says which they are. If only some, they stand for the rest in the confusion."""
    topics = model.topics
    lengths = model.documents.lengths
    shares = np.concatenate([theta for _, theta in model.theta_slabs()])
    all_tokens = lengths @ shares
    shares = shares[rows]
    scale = (all_tokens + TINY) / (lengths[rows] @ shares + TINY)
    take = take_from([shares.ravel()], float)
    of_model = topics.counts, topics.samples, topics.beta.each, topics.sizes, topics.shares, topics.alpha.total

    def measure(part: tuple[Block, Array]) -> tuple[Array, Array]:
        block, theta = part
        offsets, words, repeats = Cells.of(block)
        theta = theta.reshape(block.n_documents, -1)
        sums, change = scalar.left_out_ratios(offsets, words, repeats, theta, *of_model)
        return sums / np.maximum(block.lengths, 1)[:, None], change

    ratios = np.empty_like(shares)
    confusion = np.zeros((topics.n_topics, topics.n_topics))
    for words in slabs(topics.n_words, min(topics.n_topics, 64)):
        confusion += topics.counts[words].T @ topics.relevance(words, weight=0) / topics.samples
    first = 0
    with_theta = ((block, take(block.n_documents * topics.n_topics)) for block in _parts(blocks))
    for means, change in team.map(measure, with_theta):
        ratios[first : first + len(means)] = means
        confusion += scale[:, None] * change
        first += len(means)
    return _unmixed(topics, ratios, confusion / (topics.sizes - topics.beta.total + TINY)[:, None])


def of_new_documents(topics: Topics, blocks: Iterable[Block], team: Team) -> Array:
    """(documents, topics)."""
    n_topics = topics.n_topics
    table = dense_table(topics.n_words, n_topics)
    confusion = np.zeros((n_topics, n_topics))
    for words in slabs(topics.n_words, min(n_topics, 64)):
        table[words, :n_topics] = ratios = topics.relevance(words, weight=0)
        confusion += topics.phi(words).T @ ratios

    def measure(block: Block) -> Array:
        return vector.sum_word_rows(*block.sorted(), table)[:, :n_topics] / np.maximum(block.lengths, 1)[:, None]

    return _unmixed(topics, np.concatenate(list(team.map(measure, _parts(blocks)))), confusion)
