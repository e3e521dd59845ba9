"""The one spelling that stands for all of a word's: Unicode's NFKC_Casefold."""

import functools
import re
import unicodedata
from collections.abc import Callable, Iterable

lazy import regex

TURKIC = {"tr", "az"}  # in these, I is the capital of the dotless i
APOSTROPHES = str.maketrans("’‘ʼ", "'''")
# Unicode lets each pair be typed for one another, or folds the second into the first. Readers expect the second.
RESPELT = {"σ": "ς", '"': "״", "'": "׳", "\u0e4d\u0e32": "ำ", "\u0ecd\u0eb2": "ຳ"}


@functools.cache
def _patterns() -> tuple[Callable[..., str], Callable[..., str]]:
    ignorable = regex.compile(r"\p{Default_Ignorable_Code_Point}|(?<=i)\u0307")
    return ignorable.sub, re.compile("(?<=\\w)σ$|(?<=[א-ת])[\"']|\u0e4d\u0e32|\u0ecd\u0eb2").sub


def fold(word: str) -> str:
    if word.isascii():
        return word.lower()
    drop_ignorable, respell = _patterns()
    word = drop_ignorable("", unicodedata.normalize("NFKC", word).casefold())
    return respell(lambda found: RESPELT[found[0]], unicodedata.normalize("NFKC", word).translate(APOSTROPHES))


def fold_turkic(word: str) -> str:
    return fold(unicodedata.normalize("NFC", word).replace("I", "ı"))


def fold_for(languages: Iterable[str]) -> Callable[[str], str]:
    return fold if TURKIC.isdisjoint(languages) else fold_turkic
