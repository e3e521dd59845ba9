"""From seed words to the whole numbers that their topics add to beta.

Boosting the seeds alone does not hold: a topic can keep them, and still wander off to another subject. So the words
that go with them are boosted too. Those come from sorting whole documents into classes, by a gentle naive Bayes:

    1. A document votes for the topics whose seeds it holds. The others are shared among free classes, without seeds.
    2. Each class counts its documents' words, and each document is classed again by all of its own. This is repeated.
    3. A word's boost is its count in the class, less some of what a class of that size would have anyway.

The free classes start almost alike. They then part along the corpus's strongest divisions, and not along the accidents
of a random start. Documents are put in an order drawn from their words and the seed, so their rows do not matter.
"""

import numpy as np

from lda_cli._native import scalar
from lda_cli.corpus.content_keys import hash_documents
from lda_cli.corpus.corpus import Tokens
from lda_cli.models.cells import LEAST, Cells, dense_table
from lda_cli.runtime.arrays import Array, Block
from lda_cli.runtime.portable_math import compute_logs
from lda_cli.runtime.threads import Team

SAMPLE_TOKENS = 3e6
SAMPLE_CELLS = 2e6  # documents times classes
CLASS_DOCUMENTS = 10  # in the sample, at least
MOST_FREE_CLASSES = 48
STEPS = 15
# Many free topics mean that the seeds cover little of the corpus. Free classes then form first, or seeded ones would
# take in every subject near their own.
HEAD_START = 4  # steps, when there are as many free topics as seeded ones
LONGEST_HEAD_START = 10
# Of a document's first membership, the part that goes to one random free class. With more, the result changes with the
# seed. With none, the free classes never part, and seeded ones take in the subjects that have no seeds.
RANDOM_SHARE = 0.003
BACKGROUND = 0.5  # the share of a class's words that are drawn from the whole corpus
SHARPNESS = 2  # a document's log-likelihood counts for this over the square root of its length
SIZE_WEIGHT = 0.3  # the power of a class's size in its odds
SEED_WEIGHT = 0.2  # of a document's votes, beside its words
MOST_UNSEEDED = 1  # members of a class for each that holds one of its seeds
EXPECTED_SHARE = 0.5
ONE_SUBJECT_LENGTH = 300  # a longer document has several subjects, so its class says less of its words
LEAST_LOG = -50.0


def _sample_documents(corpus: Tokens, n_classes: int, key: int) -> Cells:
    """The bags of a random sample of the documents, in a random order. Neither depends on the corpus's order."""
    content_keys = hash_documents(corpus.blocks, key)
    filled = np.flatnonzero(corpus.lengths)
    filled = filled[np.argsort(content_keys[filled], kind="stable")]
    most = max(SAMPLE_CELLS / n_classes, CLASS_DOCUMENTS * n_classes)
    share = min(1, SAMPLE_TOKENS / corpus.n_tokens, most / len(filled))
    n = max(1, int(share * len(filled)))
    sampled = filled[np.arange(n) * len(filled) // n]  # evenly spaced, so that copies keep their share
    chosen = np.zeros(corpus.n_documents, bool)
    chosen[sampled] = True
    bags = Cells.of(Block.join(corpus.chosen_blocks(chosen)))
    return Cells.gather(np.argsort(sampled)[bags.rows()], bags.columns, bags.counts, n)


class _Classes:
    def __init__(self, bags: Cells, seeds: Array, n_free: int, key: int, team: Team) -> None:
        n_words, self._n_seeded = seeds.shape
        self._team = team
        # A word's repeats count for less and less, and every document counts the same.
        self._damped = bags._replace(counts=compute_logs(1 + bags.counts).astype(np.float32))
        lengths = self._damped.row_sums(self._damped.counts)
        even = (self._damped.counts / lengths[bags.rows()]).astype(np.float32)
        self._by_word = bags._replace(counts=even).transposed(n_words)
        self._background = (self._by_word.row_sums(self._by_word.counts) / bags.n_rows + LEAST)[:, None]
        self._sharpness = (SHARPNESS / np.sqrt(lengths))[:, None]

        rarity = compute_logs((bags.n_rows + 1) / np.maximum(np.diff(self._by_word.offsets), 1))
        votes = np.square(self._times(self._damped, np.pad(seeds * rarity[:, None], ((0, 0), (0, n_free)))))
        self._has_seed: Array = votes.sum(1, keepdims=True) > 0
        self._votes = votes / (votes.sum(1, keepdims=True) + LEAST)
        self.members = self._votes.copy()
        if n_free:
            free = np.full((bags.n_rows, n_free), (1 - RANDOM_SHARE) / n_free)
            free[np.arange(bags.n_rows), scalar.random_topics(key, 0, bags.n_rows, n_free)] += RANDOM_SHARE
            self.members[:, self._n_seeded :] = free * np.where(self._has_seed, 0.01, 1)

    def _times(self, cells: Cells, table: Array) -> Array:
        n_rows, n_columns = table.shape
        return cells.times(dense_table(n_rows, n_columns, table), self._team)[:, :n_columns].astype(float)

    def _anchored(self) -> Array:
        """The members, with those that hold no seed weighed down if they are many. Or a rare class would wander off."""
        with_seeds = self.members * (self._votes > 0)
        held = with_seeds.sum(0)
        rest = self.members.sum(0) - held
        most = np.where(held > 0, MOST_UNSEEDED * held, np.inf)
        return with_seeds + (self.members - with_seeds) * np.minimum(1, most / (rest + LEAST))

    def improve(self, only_free: bool) -> None:
        sizes = self.members.sum(0) + LEAST
        counts = self._times(self._by_word, self._anchored())
        log_ratios = compute_logs((1 - BACKGROUND) * counts / (counts.sum(0) + LEAST) / self._background + BACKGROUND)
        scores = self._sharpness * self._times(self._damped, log_ratios) + SIZE_WEIGHT * compute_logs(sizes)
        if only_free:
            scores[:, : self._n_seeded] = -np.inf
        odds = scalar.exponentials((scores - scores.max(1, keepdims=True)).clip(min=LEAST_LOG))
        by_words = odds / odds.sum(1, keepdims=True)
        with_seeds = self._votes if only_free else (by_words + SEED_WEIGHT * self._votes) / (1 + SEED_WEIGHT)
        self.members = np.where(self._has_seed, with_seeds, by_words)

    def counts(self, by_word: Cells) -> Array:
        """n_kw of the seeded classes."""
        return self._times(by_word, self._anchored()[:, : self._n_seeded])


def beyond_chance(counts: Array, corpus: Tokens) -> Array:
    """Rough n_kw, without the part that only reflects how common each word is."""
    expected = np.outer(corpus.word_counts, counts.sum(0) / corpus.n_tokens)
    return (counts - EXPECTED_SHARE * expected).clip(min=0)


def seed_boost(corpus: Tokens, seeded_words: list[Array], n_free: int, seed: int, team: Team) -> Array:
    """(words, seeded topics). A seed's boost is at least its count, divided among the topics that it seeds."""
    seeds = np.zeros((corpus.n_words, len(seeded_words)))
    for topic, words in enumerate(seeded_words):
        seeds[words, topic] = 1
    seeds /= np.maximum(seeds.sum(1, keepdims=True), 1)

    head_start = min(LONGEST_HEAD_START, round(HEAD_START * n_free / len(seeded_words)))
    n_free = min(n_free, MOST_FREE_CLASSES)
    key = scalar.key_for(seed, 1 << 60)
    bags = _sample_documents(corpus, len(seeded_words) + n_free, scalar.key_for(key, 0))
    classes = _Classes(bags, seeds, n_free, scalar.key_for(key, 1), team)
    for step in range(head_start + STEPS):
        classes.improve(only_free=step < head_start)
    by_word = bags.transposed(corpus.n_words)
    in_corpus = corpus.word_counts / np.maximum(by_word.row_sums(by_word.counts), 1)
    companions = beyond_chance(classes.counts(by_word) * in_corpus[:, None], corpus)
    companions *= min(1, ONE_SUBJECT_LENGTH / corpus.mean_length)
    return np.maximum(companions, np.ceil(seeds * corpus.word_counts[:, None]))
