"""How release 1.0.0 found words. Its models clean new text so, and its checkpoints read their corpus so.

The files beside this one are its stop lists. None of this may change.
"""

import re
import unicodedata
from collections.abc import Iterator

import regex

from lda_cli.corpus.pieces import NUMBER, PUNCTUATION, Piece
from lda_cli.corpus.stopwords import StopList
from lda_cli.corpus.unspaced import pairs
from lda_cli.corpus.words import Trimmed

PAIRED = r"\p{Han}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
WORD = r"[[\p{L}\p{M}\p{N}]--[" + PAIRED + r"\p{Hiragana}\p{Katakana}ー]]+"
PIECE = regex.compile(
    rf"""(?xV1)
    (?P<paired>(?:[[{PAIRED}]&&\p{{L}}]\p{{M}}*)+)
  | (?P<word>[a-z](?:\.[a-z])+(?![\p{{L}}\p{{M}}\p{{N}}])\.?
      | \p{{Hiragana}}+ | [\p{{Katakana}}ー]+ | {WORD}(?:['_\u200c\u200d]{WORD})*)
  | \S
"""
)


def fold(text: str) -> str:
    if not text.isascii():  # ligatures from PDFs, and full-width letters
        text = re.sub("[\ufb00-\ufb06\uff01-\uff9f]+", lambda found: unicodedata.normalize("NFKC", found[0]), text)
    return unicodedata.normalize("NFC", text.replace("İ", "i").lower()).replace("’", "'")


def _find_words(text: str) -> Iterator[Piece]:
    for found in PIECE.finditer(text):
        if found.lastgroup == "word":
            yield found[0] if any(map(str.isalpha, found[0])) else NUMBER
        elif found.lastgroup == "paired":
            yield from pairs(found[0])
        else:
            yield PUNCTUATION


class RawText(Trimmed):
    def __init__(self, stop_list: StopList) -> None:
        super().__init__(stop_list, fold)

    def split(self, term: str) -> list[Piece]:
        text = fold(term).replace("\xad", "")
        return [text] if text.isascii() and text.isalpha() else list(_find_words(text))
