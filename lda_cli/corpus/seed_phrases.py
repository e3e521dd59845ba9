"""Seeds of several words, which become one token wherever those words stand together, stop words included."""

from collections.abc import Callable

import numpy as np

from lda_cli.corpus.pieces import Piece
from lda_cli.corpus.words import AsGiven
from lda_cli.runtime.arrays import Block

PREFIX = "*"  # ends one


def pieces_of(seed: str, splitter: AsGiven) -> list[Piece]:
    """A seed, split and folded as text is, from its first word to its last. A prefix keeps its mark."""
    pieces: list[Piece] = []
    for term in seed.split():
        found = splitter.split(term.rstrip(PREFIX)) if term.rstrip(PREFIX) else []
        pieces += [splitter.fold(piece) if isinstance(piece, str) else piece for piece in found]
        if found and term.endswith(PREFIX) and isinstance(pieces[-1], str):
            pieces[-1] += PREFIX
    places = [place for place, piece in enumerate(pieces) if isinstance(piece, str)]
    return pieces[places[0] : places[-1] + 1] if places else []


def spelling(pieces: list[Piece]) -> str:
    return "_".join(piece for piece in pieces if isinstance(piece, str))


class SeedPhrases:
    """A *part* is a number for all the words that fit the same pieces of the phrases. Part 0 fits none."""

    def __init__(self, phrases: list[str], splitter: AsGiven, stem: Callable[[str], str] | None) -> None:
        self._fold = splitter.fold
        self._stem = stem or str
        split = sorted((pieces_of(phrase, splitter) for phrase in phrases), key=len, reverse=True)
        self._phrases = [(spelling(pieces), list(map(self._key, pieces))) for pieces in split]
        self._parts_of_key: dict[Piece, list[int]] = {key: [] for _, keys in self._phrases for key in keys}
        self._prefix_lengths = {len(key) - 1 for key in self._parts_of_key if str(key).endswith(PREFIX)}  # type: ignore[arg-type]
        self._parts: dict[frozenset[Piece], int] = {frozenset(): 0}

    def _key(self, piece: Piece) -> Piece:
        return self._stem(piece) if isinstance(piece, str) and not piece.endswith(PREFIX) else piece

    def _part(self, piece: Piece) -> int:
        keys = [piece]
        if isinstance(piece, str):
            word = self._fold(piece)
            keys = [self._key(word), *(word[:length] + PREFIX for length in self._prefix_lengths)]
        fitting = frozenset(self._parts_of_key.keys() & keys)
        if fitting not in self._parts:
            for key in fitting:
                self._parts_of_key[key].append(len(self._parts))
            self._parts[fitting] = len(self._parts)
        return self._parts[fitting]

    def parts_of(self, pieces: list[Piece]) -> list[int]:
        return list(map(self._part, pieces))

    def join(self, block: Block, parts: Block, number: Callable[[str], int]) -> Block:
        """`parts` has the part of each of the block's tokens. Of two phrases that overlap, the longer wins."""
        free = parts.words.copy()
        pairs = np.flatnonzero((free[:-1] > 0) & (free[1:] > 0))
        pairs = pairs[np.argsort(free[pairs], kind="stable")]
        bounds = np.searchsorted(free[pairs], np.arange(len(self._parts) + 1))
        kept = np.ones(len(free), bool)
        for word, keys in self._phrases:
            runs = [pairs[bounds[part] : bounds[part + 1]] for part in self._parts_of_key[keys[0]]]
            if not any(map(len, runs)):
                continue
            starts = np.sort(np.concatenate(runs))
            starts = starts[starts + len(keys) <= parts.offsets[np.searchsorted(parts.offsets, starts, "right")]]
            for place, key in enumerate(keys):
                starts = starts[np.isin(free[starts + place], self._parts_of_key[key])]
            if len(starts):
                starts = starts[np.diff(starts, prepend=-len(keys)) >= len(keys)]  # as in "ha ha ha"
                places = starts[:, None] + np.arange(len(keys))
                free[places] = 0
                kept[places[:, 1:]] = False
                block.words[starts] = number(word)
        return block.keep(kept)
