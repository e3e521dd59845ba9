"""The shapes in which integers travel between layers."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lda_cli._native import scalar

Array = NDArray[Any]

SLAB_CELLS = 1 << 16  # a piece of a table that stays in cache


def offsets_of(lengths: Array | list[int]) -> Array:
    return np.concatenate(([0], np.cumsum(lengths, dtype=np.int64)))


def slabs(rows: int, columns: int) -> Iterator[slice]:
    step = max(1, SLAB_CELLS // columns)
    return (slice(start, min(start + step, rows)) for start in range(0, rows, step))


def spans(offsets: Array, size: int) -> Iterator[tuple[int, int]]:
    """Cut rows into ranges of about `size` items each."""
    weight = offsets - offsets[0] + np.arange(len(offsets))  # empty rows take room too
    cuts = sorted({*np.searchsorted(weight, np.arange(0, weight[-1], size)).tolist(), len(offsets) - 1})
    return itertools.pairwise(cuts)


def sum_by(groups: Array, rows: Array, sums: Array) -> Array:
    """Add each row to its group's row of `sums`, and return that. A negative group is left out."""
    order = np.argsort(groups, kind="stable")[np.count_nonzero(groups < 0) :]
    present, starts = np.unique(groups[order], return_index=True)
    if len(order):
        sums[present] += np.add.reduceat(rows[order], starts)
    return sums


def take_from(arrays: Iterable[Array], dtype: type) -> Callable[[int], Array]:
    """A function that returns the next n items, however they were cut into arrays."""
    source = iter(arrays)
    held: Array = np.zeros(0, dtype)

    def take(n: int) -> Array:
        nonlocal held
        while len(held) < n:
            held = np.concatenate((held, next(source)))
        taken = held[:n]
        held = held[n:]
        return taken

    return take


class Block(NamedTuple):
    """Some documents. Document d is words[offsets[d]:offsets[d + 1]]."""

    words: Array  # int32
    offsets: Array  # int64

    @property
    def n_documents(self) -> int:
        return len(self.offsets) - 1

    @property
    def lengths(self) -> Array:
        return np.diff(self.offsets)

    def owners(self) -> Array:
        """Each token's document."""
        return np.repeat(np.arange(self.n_documents), self.lengths)

    def sort_keys(self) -> Array:
        return self.owners() << 32 | self.words

    def sorted(self) -> Block:
        """The same documents, each sorted by word."""
        return Block(np.sort(self.sort_keys()).astype(np.int32), self.offsets)

    def shuffled(self, seed: int) -> Block:
        """Each document in an order that depends on its bag of words, not on how that was stored."""
        block = self.sorted()
        scalar.shuffle(*block, seed)
        return block

    def bags(self) -> tuple[Array, Array, Array]:
        """The offsets, words and counts of each document's distinct words."""
        keys, counts = np.unique(self.sort_keys(), return_counts=True)
        return np.searchsorted(keys >> 32, np.arange(len(self.offsets))), keys.astype(np.int32), counts

    def keep(self, tokens: Array) -> Block:
        """The same documents, with only the tokens that a mask marks."""
        kept = np.flatnonzero(tokens)  # several times quicker than indexing by a mask that has no long runs
        return Block(self.words.take(kept), np.searchsorted(kept, self.offsets))

    def renumber(self, numbers: Array) -> Block:
        """Word w becomes numbers[w], and is dropped if that is negative."""
        block = Block(numbers[self.words], self.offsets)
        return block.keep(block.words >= 0) if block.words.min(initial=0) < 0 else block

    def part(self, first: int, last: int) -> Block:
        return Block(
            self.words[self.offsets[first] : self.offsets[last]], self.offsets[first : last + 1] - self.offsets[first]
        )

    def parts(self, columns: int) -> Iterator[Block]:
        """Parts small enough to hold a row of `columns` numbers for each document."""
        return (self.part(rows.start, rows.stop) for rows in slabs(self.n_documents, columns))

    @staticmethod
    def join(blocks: Iterable[Block]) -> Block:
        held = list(blocks)
        lengths = np.concatenate([block.lengths for block in held])
        return Block(np.concatenate([block.words for block in held]), offsets_of(lengths))


class Rows(NamedTuple):
    """Sparse rows of a document-by-topic table."""

    offsets: Array  # int64
    topics: Array  # uint16
    values: Array  # float32; float64 while many samples are being summed

    @property
    def n_documents(self) -> int:
        return len(self.offsets) - 1

    def part(self, first: int, last: int) -> Rows:
        cells = slice(self.offsets[first], self.offsets[last])
        return Rows(self.offsets[first : last + 1] - self.offsets[first], self.topics[cells], self.values[cells])

    def astype(self, dtype: type) -> Rows:
        return self._replace(values=self.values.astype(dtype, copy=False))

    @staticmethod
    def empty(n_documents: int) -> Rows:
        return Rows(np.zeros(n_documents + 1, np.int64), np.zeros(0, np.uint16), np.zeros(0, np.float32))

    @staticmethod
    def of(table: Array) -> Rows:
        rows, topics = np.nonzero(table)
        offsets = np.searchsorted(rows, np.arange(len(table) + 1))
        return Rows(offsets, topics.astype(np.uint16), table[rows, topics].astype(np.float32))


class Assignments(NamedTuple):
    """The topics of some tokens, with each document's sorted by word."""

    topics: Array  # uint16
