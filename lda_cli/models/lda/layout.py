"""How a corpus is cut into pieces and batches, and how its counts are held.

Every rule here depends on the corpus and K alone. Threads and processes only divide the work.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lda_cli._native import padded
from lda_cli.corpus.corpus import words_above
from lda_cli.errors import UsageError
from lda_cli.runtime.arrays import Array, offsets_of

BATCHES = 31  # odd, so that a corpus that cycles through 2 or 10 subjects does not line up with them
MOST_BATCH_TOKENS = 1 << 19
EXACT_BELOW_TOKENS = 10_000  # here frozen counts could distort the chain, and speed is no concern
PIECE_TOKENS = 256
DENSE_TOPICS = 272  # measured: above this, sparse rows are faster
DENSE_COUNT = 16  # times K: a word this frequent is in too many topics for a sparse row to pay
NARROW_COUNT = 0xFFFF
COPY_THREADS = 4
COPY_BYTES = 32e6
LINE_BYTES = 32


class Pieces(NamedTuple):
    """Documents, or parts of long ones, in the order in which they are sampled."""

    starts: Array  # each one's first token
    lengths: Array
    long_rows: Array  # which of the long documents it is part of, or -1
    bounds: Array  # the first piece of each thread's portion of each batch, then the total


@dataclass(frozen=True)
class Layout:
    n_topics: int
    n_batches: int
    most_pieces: int  # for one document
    width: int  # of a dense row
    n_wide: int  # the first this many words have 32-bit counts
    n_dense: int  # and the first this many have a count for every topic
    row_line: Array  # the line at which each word's row starts, then the total

    @staticmethod
    def of(word_counts: Array, lengths: Array, n_topics: int, exact: bool) -> Layout:
        n_tokens = int(lengths.sum())
        if exact or n_tokens < EXACT_BELOW_TOKENS:
            n_batches = int(np.count_nonzero(lengths))
            most_pieces = 1
        else:
            n_batches = most_pieces = max(BATCHES, n_tokens // MOST_BATCH_TOKENS | 1)

        n_wide = words_above(word_counts, NARROW_COUNT)
        n_dense = len(word_counts)
        if n_topics > DENSE_TOPICS:
            n_dense = words_above(word_counts, min(NARROW_COUNT, DENSE_COUNT * n_topics))
        has_sparse_rows = n_dense < len(word_counts)
        width = padded(n_topics + has_sparse_rows)  # they need a spare topic for their padding

        row_bytes = 4 * padded(np.minimum(word_counts, n_topics) + 1)
        row_bytes[:n_dense] = 2 * width
        row_bytes[:n_wide] = 4 * width
        row_line = offsets_of(row_bytes // LINE_BYTES)
        if row_line[-1] >= 2**32:
            raise UsageError(
                "The word-by-topic table would pass its limit of 137 GB. Lower -k, or prune with --min-df."
            )
        return Layout(n_topics, n_batches, most_pieces, width, n_wide, n_dense, row_line)

    @property
    def table_bytes(self) -> int:
        return LINE_BYTES * int(self.row_line[-1])

    @property
    def sparse(self) -> bool:
        return self.n_dense < len(self.row_line) - 1

    def suits_copies(self, threads: int) -> bool:
        """Whether each thread should keep a copy of the table. It changes the speed, never the result."""
        return not self.sparse and threads <= COPY_THREADS and threads * self.table_bytes <= COPY_BYTES

    def piece_counts(self, lengths: Array) -> Array:
        """A long document has at most one piece in a batch, so each piece sees the others' moves."""
        return np.minimum(-(-lengths // max(PIECE_TOKENS, self.n_topics)), self.most_pieces)

    def deal(self, lengths: Array, first_piece: int, threads: int) -> Pieces:
        """Deal some documents' pieces to batches in turn, and cut each batch into a portion for each thread."""
        counts = self.piece_counts(lengths)
        document = np.repeat(np.arange(len(lengths)), counts)
        part = np.arange(len(document)) - offsets_of(counts)[document]
        start = offsets_of(lengths)[document] + lengths[document] * part // counts[document]
        length = np.diff(start, append=lengths.sum())
        long_row = np.where(counts > 1, np.cumsum(counts > 1) - 1, -1)

        # Documents with a piece in every batch each start one batch later. Being sorted by word,
        # they would otherwise bring the same words to the same batch, where none sees the others' moves.
        number = first_piece + np.arange(len(document))
        turn = np.where(counts[document] == self.n_batches, (number - part) // self.n_batches, 0)
        batch = (number + turn) % self.n_batches

        # A thread keeps to one stretch of the corpus, which then stays in its cache.
        portion = batch * threads + start * threads // max(1, lengths.sum())
        order = np.lexsort((-length, portion))  # longest first, so that threads finish together
        bounds = np.searchsorted(portion[order], np.arange(self.n_batches * threads + 1))
        return Pieces(start[order], length[order], long_row[document[order]], bounds)
