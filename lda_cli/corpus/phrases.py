"""Collocations: neighbours that occur together far more often than chance, by NPMI (Bouma, 2009)."""

from collections.abc import Iterable

import numpy as np

from lda_cli.corpus.pieces import RESERVED
from lda_cli.runtime.arrays import Array, Block
from lda_cli.runtime.portable_math import compute_logs

ROUNDS = 2  # the second can join a phrase to a third word, or two phrases
MIN_COUNT = 10
MIN_NPMI = 0.5


def pair_key(first: Array, second: Array) -> Array:
    return first.astype(np.int64) << 32 | second


def _neighbours(block: Block) -> Array:
    """For each token, its pair with the next, or -1 at a document's end, a stop word or punctuation."""
    following = np.append(block.words[1:], np.int32(0))[: len(block.words)]
    following[block.offsets[block.offsets > 0] - 1] = 0
    joinable = (block.words >= RESERVED) & (following >= RESERVED) & (block.words != following)
    return np.where(joinable, pair_key(block.words, following), -1)


def _merge(tallies: list[tuple[Array, Array]]) -> tuple[Array, Array]:
    keys, places = np.unique(np.concatenate([keys for keys, _ in tallies]), return_inverse=True)
    return keys, np.bincount(places, np.concatenate([counts for _, counts in tallies]), len(keys))


def find_phrases(blocks: Iterable[Block], word_counts: Array) -> list[tuple[int, int]]:
    """Pairs of words that form a phrase, strongest first."""
    tallies: list[tuple[Array, Array]] = [(np.zeros(0, np.int64), np.zeros(0))]
    for block in blocks:
        pairs = _neighbours(block)
        tallies.append(np.unique(pairs[(pairs >= 0) & (word_counts[block.words] >= MIN_COUNT)], return_counts=True))
        if sum(len(keys) for keys, _ in tallies[1:]) > 2 * len(tallies[0][0]) + 1_000_000:
            tallies = [_merge(tallies)]
    keys, counts = _merge(tallies)
    keys = keys[counts >= MIN_COUNT]
    counts = counts[counts >= MIN_COUNT]
    first = keys >> 32
    second = keys & 0xFFFFFFFF
    tokens = float(word_counts[RESERVED:].sum())
    npmi = compute_logs(counts * tokens / word_counts[first] / word_counts[second]) / compute_logs(tokens / counts)
    npmi = npmi.round(9)  # scores that are mathematically equal must tie, with each other and with MIN_NPMI
    order = np.argsort(-npmi, kind="stable")[: np.count_nonzero(npmi >= MIN_NPMI)]
    return list(zip(first[order].tolist(), second[order].tolist(), strict=True))


class Joiner:
    """Joins pairs of neighbours. `phrases` has a row (first word, second word, phrase) each, strongest first."""

    def __init__(self, phrases: list[tuple[int, int, int]]) -> None:
        first, second, self._joined = np.array([*phrases, (2**31 - 1, 0, 0)], np.int32).T
        self._ranks = np.argsort(pair_key(first, second))
        self._keys = pair_key(first, second)[self._ranks]

    def __call__(self, block: Block) -> Block:
        pairs = _neighbours(block)
        none = len(self._keys)
        places = np.searchsorted(self._keys, pairs)
        ranks = np.where(self._keys[places] == pairs, self._ranks[places], none)
        around = np.pad(ranks, 1, constant_values=none)
        starts = np.flatnonzero((ranks < around[:-2]) & (ranks < around[2:]))  # the stronger of two overlaps wins
        words = block.words.copy()
        kept = np.ones(len(pairs), bool)
        words[starts] = self._joined[ranks[starts]]
        kept[starts + 1] = False
        return Block(words, block.offsets).keep(kept)
