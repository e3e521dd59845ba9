"""Finding the entries of a stop list that have several words, which go only where they stand together."""

from collections.abc import Callable

import numpy as np

from lda_cli.corpus.pieces import Piece
from lda_cli.runtime.arrays import Array, Block


class StopPhrases:
    """A trie over *parts*: the numbers, from 1, of the words and marks that any phrase holds."""

    def __init__(self, phrases: list[list[Piece]], fold: Callable[[str], str]) -> None:
        self._fold = fold
        self._parts: dict[Piece, int] = {}
        edges: dict[int, int] = {}  # node << 32 | part, to the next node; the root is 0
        ends = []
        for phrase in phrases:
            node = 0
            for piece in phrase:
                part = self._parts.setdefault(piece, len(self._parts) + 1)
                node = edges.setdefault(node << 32 | part, len(edges) + 1)
            ends.append(node)
        self._edges, self._targets = np.array([*sorted(edges.items()), (2**62, 0)], np.int64).T
        self._is_end = np.isin(np.arange(len(edges) + 1), ends)

    def parts_of(self, pieces: list[Piece]) -> list[int]:
        """The part, or 0, for each piece."""
        return [self._parts.get(self._fold(piece) if isinstance(piece, str) else piece, 0) for piece in pieces]

    def find(self, parts: Block) -> Array:
        """A mask of the tokens that are inside a phrase."""
        inside = np.zeros(len(parts.words), bool)
        starts = np.flatnonzero(parts.words)
        document_ends = parts.offsets[np.searchsorted(parts.offsets, starts, "right")]
        nodes = np.zeros(len(starts), np.int64)
        length = 0
        while len(starts):
            wanted = nodes << 32 | parts.words[starts + length]
            places = np.searchsorted(self._edges, wanted)
            nodes = self._targets[places]
            matched = self._edges[places] == wanted
            length += 1
            inside[starts[matched & self._is_end[nodes], None] + np.arange(length)] = True
            going_on = matched & (starts + length < document_ends)
            starts = starts[going_on]
            document_ends = document_ends[going_on]
            nodes = nodes[going_on]
        return inside
