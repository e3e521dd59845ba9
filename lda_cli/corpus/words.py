"""From a run of characters between spaces to the words in it, and which of those are stop words."""

import functools
import itertools
import unicodedata
from collections.abc import Callable, Collection, Iterable

lazy import Stemmer

from lda_cli.corpus.folding import fold_for, fold_turkic
from lda_cli.corpus.pieces import PUNCTUATION, STOPPED, Piece
from lda_cli.corpus.stopwords import StopList
from lda_cli.errors import UsageError
lazy from lda_cli.corpus.boundaries import find_words
lazy from lda_cli.corpus.markup import without_tags
lazy from lda_cli.corpus.unspaced import Segmenter

AROUND_WORDS = "\"'()[]*,.:;!?-“”„‘’«»"


class AsGiven:
    """Words as they are given. A stop word matches in any letter case."""

    segmenter: str | None = None

    def __init__(self, stop_list: StopList, fold: Callable[[str], str]) -> None:
        self.fold = fold
        self.stop_words = set(map(fold, stop_list.words))
        self.stop_phrases: list[list[Piece]] = [[*map(fold, phrase.split())] for phrase in stop_list.phrases]

    def mend(self, lines: str) -> str:
        """Whatever must be done to documents before they are split at spaces."""
        return lines

    def split(self, term: str) -> list[Piece]:
        return [*unicodedata.normalize("NFC", term).split()]

    def unless_stopped(self, word: str) -> Piece:
        return STOPPED if self.stop_words and self.fold(word) in self.stop_words else word


class Trimmed(AsGiven):
    """Words that `split` has folded. They lose any stop word at an apostrophe: l'état, nation's."""

    def unless_stopped(self, word: str) -> Piece:
        if "'" in word and word not in self.stop_words:
            parts = word.split("'")
            word = "'".join(parts[parts[0] in self.stop_words : len(parts) - (parts[-1] in self.stop_words)])
        return word if word and word not in self.stop_words else STOPPED


class RawText(Trimmed):
    def __init__(self, stop_list: StopList, languages: Collection[str], segmenter: str | None) -> None:
        super().__init__(StopList(stop_list.words, []), fold_for(languages))
        self._turkic = self.fold is fold_turkic
        self._japanese = "ja" in languages
        self._named_segmenter = segmenter
        # An entry goes through the same steps as the text, so that it matches whatever they make of it there.
        for entry in [*stop_list.words, *stop_list.phrases]:
            pieces = _tidy([PUNCTUATION, *(piece for term in entry.split() for piece in self.split(term)), PUNCTUATION])
            if len(pieces) > 3:
                self.stop_phrases.append(pieces[1:-1])
            else:
                self.stop_words.update(piece for piece in pieces if isinstance(piece, str))

    @functools.cached_property
    def unspaced(self) -> Segmenter:
        return Segmenter(self._named_segmenter, self.stop_words, self._japanese)

    @property
    def segmenter(self) -> str | None:  # type: ignore[override]
        return self.unspaced.name

    def mend(self, lines: str) -> str:
        return without_tags(lines)

    def split(self, term: str) -> list[Piece]:
        word = term.strip(AROUND_WORDS)
        if word.isascii() and word.isalpha():  # most are, and the pattern takes several times as long
            before = [PUNCTUATION] * (term[0] != word[0])
            after = [PUNCTUATION] * (term[-1] != word[-1])
            return [*before, self.fold(word), *after]
        return _tidy(find_words(term, self.fold, self.unspaced))

    def unless_stopped(self, word: str) -> Piece:
        return super().unless_stopped(word.partition("'")[0] if self._turkic else word)  # Ankara'da, Ankara'ya


def _tidy(pieces: Iterable[Piece]) -> list[Piece]:
    """Several marks of punctuation in a row count as one."""
    runs = itertools.groupby(pieces)
    return [piece for kind, run in runs for piece in ([kind] if kind == PUNCTUATION else run)]


def stemmer(language: str) -> Callable[[str], str]:
    try:
        stem: Callable[[str], str] = Stemmer.Stemmer(language.lower(), 0).stemWord
    except KeyError, UnicodeError:
        raise UsageError(f"--stem '{language}' is not one of: {', '.join(Stemmer.algorithms())}.") from None
    return stem
