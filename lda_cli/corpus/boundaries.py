"""Finding the words of raw text, by Unicode's rules for word boundaries (UAX #29).

One rule is left out: a full stop or a colon does not join letters, except in initials. People too often leave out
the space after one.
"""

from collections.abc import Callable, Iterator

import regex

from lda_cli.corpus import unspaced
from lda_cli.corpus.markup import without_links
from lda_cli.corpus.pieces import NUMBER, PUNCTUATION, Piece

LETTER = r"[[\p{WB=ALetter}\p{WB=Hebrew_Letter}]--\p{Han}]"
DIGIT = r"[\p{WB=Numeric}₀-₉]"  # CO₂
ATTACHED = r"[\p{WB=Extend}\p{WB=Format}\p{WB=ZWJ}]"
BETWEEN_LETTERS = r"[[\p{WB=MidLetter}\p{WB=MidNumLet}']--[.:\u2024\ufe13\ufe52\ufe55\uff0e\uff1a]]"
BETWEEN_DIGITS = r"[\p{WB=MidNum}\p{WB=MidNumLet}']"
HEBREW = r"\p{WB=Hebrew_Letter}"
PIECE = regex.compile(
    rf"""(?xV1)
    (?P<initials> [A-Za-z] (?:\.[A-Za-z])+ (?![{LETTER}{DIGIT}{ATTACHED}]) ) \.?
  | (?P<word>
        [{LETTER}{DIGIT}] (?:
            [{LETTER}{DIGIT}{ATTACHED}]++
          | _++ (?=[{LETTER}{DIGIT}])
          | {BETWEEN_LETTERS} (?<=[{LETTER}{ATTACHED}].) (?={LETTER})
          | {BETWEEN_DIGITS} (?<={DIGIT}.) (?={DIGIT})
          | " (?<={HEBREW}.) (?={HEBREW})
        )*+
      | \p{{Hiragana}} [\p{{Hiragana}}{ATTACHED}]*+
      | \p{{WB=Katakana}} [\p{{WB=Katakana}}{ATTACHED}]*+
    )
  | (?P<unspaced> {unspaced.RUN} )
  | (?P<word> \p{{L}} {ATTACHED}*+ )
  | \S
"""
)


def find_words(term: str, fold: Callable[[str], str], segmenter: unspaced.Segmenter) -> Iterator[Piece]:
    chinese = not term.isascii() and segmenter.is_chinese(term)
    for found in PIECE.finditer(without_links(term)):
        if found.lastgroup == "word":
            word = fold(found[0]).replace(" ", "_")  # a few Arabic ligatures stand for several words
            yield word if any(map(str.isalpha, word)) else NUMBER
        elif found.lastgroup == "initials":
            yield fold(found["initials"]) + "."
        elif found.lastgroup == "unspaced":
            yield from segmenter.words(fold(found[0]), chinese)
        else:
            yield PUNCTUATION
