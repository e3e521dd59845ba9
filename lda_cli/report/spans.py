"""Where a model's words stand in a text. Training keeps no places, so each word is found again, by the same rules."""

import functools
import itertools
from typing import NamedTuple

from lda_cli.corpus.recipe import Recipe

LONGEST_PHRASE = 6  # words


Span = tuple[int, int, int]  # its start and end, and its word in the vocabulary


class _Piece(NamedTuple):
    start: int
    end: int
    spelling: str  # folded. Blank for punctuation and numbers.
    form: str  # as the vocabulary would have it. Blank for a stop word too.


class SpanFinder:
    def __init__(self, recipe: Recipe, vocabulary: list[str]) -> None:
        self._splitter = recipe.splitter()
        self._spell = recipe.speller()
        self._number_of = {word: number for number, word in enumerate(vocabulary)}
        phrases = vocabulary if recipe.phrases or recipe.seed_phrases else []
        self._phrase_starts = {word.partition("_")[0] for word in phrases if "_" in word}
        self._pieces_of = functools.cache(self._split)

    def _form(self, spelling: str) -> str:
        word = self._splitter.unless_stopped(spelling)
        return self._spell(word) if isinstance(word, str) else ""

    def _split(self, term: str) -> list[_Piece]:
        """Folding can change a term's length, so each of its characters is folded apart, and remembers its place."""
        fold = self._splitter.fold
        if term.isascii() and "I" not in term:  # which Turkish folds in its own way
            folded, origins = term.lower(), list(range(len(term)))
        else:
            letters = [fold(character).casefold() for character in term]
            folded, origins = "".join(letters), [place for place, letter in enumerate(letters) for _ in letter]
        pieces = []
        cursor = 0
        for spelling in self._splitter.split(term):
            sought = fold(spelling).casefold() if isinstance(spelling, str) else ""
            if isinstance(spelling, str) and sought and (found := folded.find(sought, cursor)) >= 0:
                end = origins[found + len(sought) - 1] + 1
                pieces.append(_Piece(origins[found], end, spelling, self._form(spelling)))
                cursor = found + (len(sought) if sought.isascii() else 1)  # pairs of characters overlap
            else:
                pieces.append(_Piece(0, 0, "", ""))
        return pieces

    def _phrase(self, pieces: list[_Piece]) -> tuple[int, int] | None:
        """The longest that these begin with: its number, and how many of them it takes."""
        run = list(itertools.takewhile(lambda piece: piece.spelling, pieces))
        for size in range(len(run), 1, -1):
            for parts in ([piece.form for piece in run[:size]], [piece.spelling for piece in run[:size]]):
                if (word := self._number_of.get("_".join(parts))) is not None:
                    return word, size
        return None

    def spans(self, text: str) -> list[Span]:
        """In order, and never overlapping. `text` has single spaces between its terms."""
        pieces: list[_Piece] = []
        offsets: list[int] = []  # of each piece's term
        offset = 0
        for term in text.split(" "):
            own = self._pieces_of(term)
            pieces += own
            offsets += [offset] * len(own)
            offset += len(term) + 1
        spans = []
        taken = 0  # characters
        for first, piece in enumerate(pieces):
            word, size = self._number_of.get(piece.form), 1
            if self._phrase_starts and (piece.form in self._phrase_starts or piece.spelling in self._phrase_starts):
                word, size = self._phrase(pieces[first : first + LONGEST_PHRASE]) or (word, size)
            if word is not None and (end := offsets[first + size - 1] + pieces[first + size - 1].end) > taken:
                spans.append((max(taken, offsets[first] + piece.start), end, word))
                taken = end
        return spans
