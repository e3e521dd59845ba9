"""Each language's stop words: function words, and no word that can name a subject."""

import functools
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

lazy import stopwordsiso

from lda_cli.corpus.folding import fold
from lda_cli.errors import UsageError
from lda_cli.settings.kinds import is_off

HERE = Path(__file__).parent
OF_FORMAT_1 = HERE.with_name("format_1")
CODES = {
    "afrikaans": "af", "arabic": "ar", "armenian": "hy", "basque": "eu", "bengali": "bn", "breton": "br",
    "bulgarian": "bg", "catalan": "ca", "chinese": "zh", "croatian": "hr", "czech": "cs", "danish": "da", "dutch": "nl",
    "english": "en", "esperanto": "eo", "estonian": "et", "finnish": "fi", "french": "fr", "galician": "gl",
    "german": "de", "greek": "el", "gujarati": "gu", "hausa": "ha", "hebrew": "he", "hindi": "hi", "hungarian": "hu",
    "indonesian": "id", "irish": "ga", "italian": "it", "japanese": "ja", "korean": "ko", "kurdish": "ku",
    "latin": "la", "latvian": "lv", "lithuanian": "lt", "malay": "ms", "marathi": "mr", "norwegian": "no",
    "persian": "fa", "polish": "pl", "portuguese": "pt", "romanian": "ro", "russian": "ru", "slovak": "sk",
    "slovenian": "sl", "somali": "so", "sotho": "st", "spanish": "es", "swahili": "sw", "swedish": "sv",
    "tagalog": "tl", "thai": "th", "turkish": "tr", "ukrainian": "uk", "urdu": "ur", "vietnamese": "vi",
    "yoruba": "yo", "zulu": "zu",
}  # fmt: skip


def is_language(name: str) -> bool:
    """Whether a name is meant as a language. A file called `en` is reached as `./en`."""
    return name.lower() in CODES or bool(re.fullmatch("[A-Za-z]{2}", name))


def names_language(stop_lists: Iterable[str]) -> bool:
    """Return whether a value of --stopwords settles the language, by naming one or by OFF."""
    return any(is_language(name) or is_off(name) for name in stop_lists)


def code_of(language: str) -> str:
    return CODES.get(language.lower(), language.lower())


@functools.cache
def _rows(path: Path) -> list[list[str]]:
    lines = path.read_text("utf-8").splitlines() if path.exists() else []
    return [[word.replace("+", " ") for word in line.split()] for line in lines if not line.startswith("#")]


def of_language(name: str, lists: Path = HERE) -> set[str]:
    """`lists` is a folder with the English list, and with what to take from and add to the library's others."""
    code = code_of(name)
    if code == "en":  # the library's list has "computer", "research" and "world"
        return {word for row in _rows(lists / "english.txt") for word in row}
    if not stopwordsiso.has_lang(code):
        languages = " ".join(sorted(stopwordsiso.langs()))
        raise UsageError(f"--stopwords '{name}' is neither a file nor one of these languages: {languages}.")

    def listed(file: str) -> set[str]:
        return {word for row in _rows(lists / file) if row[0] == code for word in row[1:]}

    return set(stopwordsiso.stopwords(code)) - listed("content_words.txt") | listed("missing_words.txt")


@functools.cache
def _folded(code: str) -> frozenset[str]:
    return frozenset(map(fold, of_language(code)))


def likeliest(words: Counter[str]) -> tuple[str, Counter[str]]:
    """The language whose stop words make up most of some folded words, and those stop words."""
    found = ((code, Counter({word: words[word] for word in _folded(code) & words.keys()})) for code in CODES.values())
    return max(found, key=lambda pair: pair[1].total())


def likely_language(words: list[str]) -> str | None:
    """The language whose stop words make up most of `words`, if there is one."""
    if 2 * sum(len(word) <= 4 and word.isalpha() for word in words) <= len(words):  # loading every list takes time
        return None
    candidates = (word for word in words if len(word) > 1 or not word.isascii())  # some lists have every Latin letter
    code, stop_words = likeliest(Counter(map(fold, candidates)))
    return code if 2 * stop_words.total() > len(words) else None
