"""The part of a corpus that short chains see. Their cost then depends on K, and not on the corpus's size."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lda_cli._native import scalar
from lda_cli.corpus.corpus import Tokens, words_above
from lda_cli.runtime.arrays import Array, Block, offsets_of, spans

TOPIC_TOKENS = 10_000  # for each topic of a short chain
LEAST_TOKENS = 360_000
# For the same cost, a part of many documents tells more than the whole of a few. But short ones have little to spare.
LEAST_THINNED = 0.2
THINNED_LENGTH = 30
# In most text a few thousand words make up the bulk. Where many more do, each turns up too seldom beside any other for
# topics to form, unless the sample is larger and its documents are longer.
USUAL_WORDS = 4000
MOST_FLATNESS = 16
TOPIC_DOCUMENTS = 30  # with fewer than this for each topic, documents are thinned further, and none is left out
RESERVE = 6  # the short chains draw from a reserve this many times their size
RESERVE_TOKENS = 16e6  # at most, unless one chain needs more
RARE_COUNT = 14  # words rarer than this in a chain's sample hold it in place, and say little about topics
RARE_SHARE = 0.12  # of the tokens, at most
LEVELS = 0xFFFF
BLOCK_TOKENS = 1 << 17


class Shares(NamedTuple):
    """How much of a corpus to keep."""

    documents: float
    tokens: float  # of each document that is kept

    @property
    def overall(self) -> float:
        return self.documents * self.tokens


def _flatness(corpus: Tokens) -> float:
    """The effective number of words, by Simpson's index, as a multiple of the usual."""
    effective_words = corpus.n_tokens**2 / np.square(corpus.word_counts, dtype=float).sum()
    return float(np.clip(effective_words / USUAL_WORDS, 1, MOST_FLATNESS))


def chain_shares(corpus: Tokens, n_topics: int) -> Shares:
    """What one short chain sees."""
    flatness = _flatness(corpus)
    tokens = max(LEAST_TOKENS, TOPIC_TOKENS * n_topics) * math.sqrt(math.sqrt(flatness))
    overall = min(1, tokens / corpus.n_tokens)
    thinned = float(np.clip(flatness * THINNED_LENGTH / corpus.mean_length, LEAST_THINNED, 1))
    enough = TOPIC_DOCUMENTS * n_topics / (corpus.n_documents - corpus.n_empty)
    documents = min(1, max(overall / thinned, enough))
    return Shares(documents, overall / documents)


def reserve_shares(corpus: Tokens, chain: Shares) -> Shares:
    times = float(np.clip(RESERVE_TOKENS / (chain.overall * corpus.n_tokens), 1, RESERVE))
    documents = min(1, times * chain.documents)
    return Shares(documents, min(1, times * chain.overall / documents))


def _lottery(key: int, first: int, n: int, share: float) -> Array:
    return scalar.random_topics(key, first, n, LEVELS) < share * LEVELS


def _without_empty(block: Block) -> Block:
    lengths = block.lengths
    return Block(block.words, offsets_of(lengths[lengths > 0]))


def _draw(corpus: Tokens, shares: Shares, key: int) -> Iterator[Block]:
    """Tokens are drawn by their places. Documents must be sorted, or the order of their words would matter."""
    for first_document, first_token, block in corpus.placed_blocks():
        chosen = _lottery(scalar.key_for(key, 0), first_document, block.n_documents, shares.documents)
        kept = _lottery(scalar.key_for(key, 1), first_token, len(block.words), shares.tokens)
        kept &= np.repeat(chosen, block.lengths)
        kept[:1] |= first_token == 0  # so that no sample is empty
        yield _without_empty(block.keep(kept))


def words_for_chains(corpus: Tokens, n_topics: int) -> int:
    """How many of the corpus's first words the short chains see."""
    word_counts = corpus.word_counts
    share = chain_shares(corpus, n_topics).overall
    by_count = np.bincount(word_counts[word_counts * share < RARE_COUNT])
    tokens_up_to = np.cumsum(by_count * np.arange(len(by_count)))
    rarest = int(np.count_nonzero(tokens_up_to <= RARE_SHARE * word_counts.sum())) - 1
    return words_above(word_counts, max(rarest, 0))


@dataclass
class Reserve:
    """Documents from which each short chain draws its own, over the corpus's first `n_words` words."""

    tokens: Tokens
    shares: Shares  # of these, for one chain

    @staticmethod
    def of(corpus: Tokens, n_topics: int, key: int) -> Reserve:
        chain = chain_shares(corpus, n_topics)
        reserve = reserve_shares(corpus, chain)
        n_words = words_for_chains(corpus, n_topics)
        filled = (_without_empty(block).sorted() for block in corpus.blocks)
        in_order = Tokens(corpus.word_counts, corpus.lengths[corpus.lengths > 0], filled)
        whole = Block.join(_without_empty(block.keep(block.words < n_words)) for block in _draw(in_order, reserve, key))
        blocks = [whole.part(first, last) for first, last in spans(whole.offsets, BLOCK_TOKENS)]
        return Reserve(Tokens.of(blocks, n_words), Shares(*np.divide(chain, reserve)))

    @property
    def chain_tokens(self) -> float:
        return self.tokens.n_tokens * self.shares.overall

    def draw(self, key: int) -> Tokens:
        return Tokens.of(list(_draw(self.tokens, self.shares, key)), self.tokens.n_words)
