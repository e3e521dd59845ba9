"""Sparse tables of counts, and their products with dense ones. Threads never change a bit of the result."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from lda_cli._native import padded, vector
from lda_cli.runtime.arrays import Array, Block, offsets_of, spans
from lda_cli.runtime.threads import Team

# No expected count or share falls below this, so no word has probability zero. A zero could never
# grow back, and would make held-out perplexity infinite.
LEAST = 1e-10
THREAD_CELLS = 1 << 16
SLAB_COLUMNS = 64


def dense_table(rows: int, n_topics: int, values: Array | float = 0) -> Array:
    """As the kernels want it: float32, in padded rows."""
    table = vector.aligned_zeros((rows, padded(n_topics)), np.float32)
    table[:, :n_topics] = values
    return table


def column_slabs(n_columns: int) -> list[slice]:
    """So that a product with a row for every word need not be held whole."""
    return [slice(first, min(first + SLAB_COLUMNS, n_columns)) for first in range(0, n_columns, SLAB_COLUMNS)]


class Cells(NamedTuple):
    """The non-zero counts of a table, row by row."""

    offsets: Array  # int64
    columns: Array  # int32
    counts: Array  # float32

    @staticmethod
    def of(block: Block) -> Cells:
        """Of the document-by-word table."""
        offsets, words, counts = block.bags()
        return Cells(offsets, words, counts.astype(np.float32))

    @staticmethod
    def gather(rows: Array, columns: Array, counts: Array, n_rows: int) -> Cells:
        """From cells in any order, which each row keeps."""
        order = np.argsort(rows.astype(np.min_scalar_type(n_rows)), kind="stable")  # 16 bits get a radix sort
        offsets = offsets_of(np.bincount(rows, minlength=n_rows))
        return Cells(offsets, columns[order], counts[order].astype(np.float32, copy=False))

    @staticmethod
    def join(parts: list[Cells]) -> Cells:
        offsets, columns, counts = zip(*parts, strict=True)
        lengths = np.concatenate(list(map(np.diff, offsets)))
        return Cells(offsets_of(lengths), np.concatenate(columns), np.concatenate(counts))

    @property
    def n_rows(self) -> int:
        return len(self.offsets) - 1

    def rows(self) -> Array:
        """Each cell's row."""
        return np.repeat(np.arange(self.n_rows, dtype=np.int32), np.diff(self.offsets))

    def row_sums(self, values: Array) -> Array:
        """Of a value for each cell."""
        return np.bincount(self.rows(), values, self.n_rows)

    def unit_rows(self) -> Cells:
        """Each row scaled to length 1."""
        lengths = np.sqrt(self.row_sums(np.square(self.counts, dtype=float)))
        return self._replace(counts=(self.counts / lengths[self.rows()]).astype(np.float32))

    def part(self, rows: slice) -> Cells:
        offsets = self.offsets[rows.start : rows.stop + 1]
        cells = slice(offsets[0], offsets[-1])
        return Cells(offsets - offsets[0], self.columns[cells], self.counts[cells])

    def as_columns(self, n_columns: int) -> Array:
        """Transposed, as a `dense_table`."""
        table = dense_table(n_columns, self.n_rows)
        table[self.columns, self.rows()] = self.counts
        return table

    def keep(self, cells: Array) -> Cells:
        """Only the cells that a mask marks."""
        return Cells(offsets_of(cells)[self.offsets], self.columns[cells], self.counts[cells])

    def transposed(self, n_columns: int) -> Cells:
        return Cells.gather(self.columns, self.rows(), self.counts, n_columns)

    @staticmethod
    def join_transposed(parts: list[Cells], n_columns: int) -> Cells:
        """As `join` and then `transposed`, in little more memory than the result."""
        offsets = offsets_of(np.sum([np.bincount(part.columns, minlength=n_columns) for part in parts], 0))
        joined = Cells(offsets, np.empty(offsets[-1], np.int32), np.empty(offsets[-1], np.float32))
        filled = offsets[:-1].copy()
        first_row = 0
        for part in parts:
            turned = part.transposed(n_columns)
            lengths = np.diff(turned.offsets)
            places = np.arange(len(turned.columns)) + np.repeat(filled - turned.offsets[:-1], lengths)
            joined.columns[places] = turned.columns + first_row
            joined.counts[places] = turned.counts
            filled += lengths
            first_row += part.n_rows
        return joined

    def _in_parts(self, work: Callable[[slice, Array], None], team: Team) -> None:
        """Call work(rows, their offsets). Each row is one thread's, so threads never change a sum."""

        def call(span: tuple[int, int]) -> None:
            first, last = span
            work(slice(first, last), self.offsets[first : last + 1])

        parts = list(spans(self.offsets, THREAD_CELLS))
        for _ in (team.map if len(parts) > 1 else map)(call, parts):
            pass

    def times(self, table: Array, team: Team) -> Array:
        """The matrix product with a `dense_table`."""
        product = np.empty((self.n_rows, table.shape[1]), np.float32)

        def multiply(rows: slice, offsets: Array) -> None:
            vector.multiply_rows(product[rows], table, offsets, self.columns, self.counts)

        self._in_parts(multiply, team)
        return product

    def em_step(
        self, table: Array, others: Array, n_topics: int, team: Team, normalise: bool, scores: Array | None = None
    ) -> None:
        """Improve one factor of these counts, in place, with the other held fixed. See `em_rows`."""

        def step(rows: slice, offsets: Array) -> None:
            own_scores = None if scores is None else scores[rows]
            vector.em_rows(
                table[rows], others, offsets, self.columns, self.counts, n_topics, LEAST, normalise, own_scores
            )

        self._in_parts(step, team)


def normalise_columns(table: Array, n_topics: int) -> Array:
    """Scale each topic of a `dense_table` to sum to 1, and return what the sums were."""
    sizes: Array = table.sum(0, dtype=float)[:n_topics]
    table *= np.pad(1 / sizes, (0, table.shape[1] - n_topics)).astype(np.float32)
    return sizes
