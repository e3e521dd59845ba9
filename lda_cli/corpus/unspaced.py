"""Scripts that put no spaces between words, where Unicode's rules ask for a dictionary."""

import functools
from collections.abc import Callable, Iterable, Iterator
lazy from importlib.metadata import version

import regex

from lda_cli.errors import MissingExtra, import_extra
from lda_cli.runtime.progress import log

LETTER = r"[[\p{Han}\p{Line_Break=Complex_Context}]&&\p{L}]"
RUN = rf"(?:{LETTER}\p{{M}}*+)++"
HAN = regex.compile(r"\p{Han}")
KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")
# Thai and Lao write some vowels before their consonant and some after it, and none of them stands alone.
BOUND_VOWELS = r"(?<!\p{Logical_Order_Exception})", r"(?![\p{M}ะาำະາຳ])"
GRAPHEME = regex.compile(r"\X")

LIBRARY = "rjieba"
PAIRS = "pairs"


def pairs(run: str) -> list[str]:
    """Overlapping pairs of characters, which stand in for words."""
    letters = GRAPHEME.findall(run)
    return ["".join(letters[start : start + 2]) for start in range(len(letters) - 1)] or letters


class Segmenter:
    """`name` says what finds Chinese words. If it is None, the first Chinese text decides it."""

    is_trial = False  # on a sample, whose words are not kept

    def __init__(self, name: str | None, stop_words: Iterable[str], japanese: bool) -> None:
        self.name = name
        self._japanese = japanese
        # A single character is too often a part of some other word.
        self._listed = [word for word in stop_words if len(word) > 1 and not word.isascii()]

    @functools.cached_property
    def _cut(self) -> Callable[[str], list[str]] | None:
        if self.name == PAIRS:
            return None
        try:
            library = import_extra(LIBRARY, "chinese")
        except MissingExtra as missing:
            if self.name:
                raise MissingExtra(f"The model's words came from {self.name}, so {missing}") from None
            if not self.is_trial:
                log.warning(f"Chinese is cut into pairs of characters. For real words, {missing}")
            self.name = PAIRS
            return None
        self.name = self.name or f"{LIBRARY} {version(LIBRARY)}"
        return library.cut  # type: ignore[no-any-return,unused-ignore]

    @functools.cached_property
    def _stop_words(self) -> regex.Pattern[str]:
        before, after = BOUND_VOWELS
        words = list(filter(regex.compile(RUN, regex.V1).fullmatch, self._listed))
        return regex.compile(rf"{before}(\L<words>){after}" if words else "(?!)", words=words, ignore_unused=True)

    def is_chinese(self, term: str) -> bool:
        return not self._japanese and HAN.search(term) is not None and not KANA.search(term)

    def words(self, run: str, chinese: bool) -> Iterator[str]:
        """Without a dictionary, stop words are still words, and no pair reaches into one."""
        if chinese and self._cut:
            yield from self._cut(run)
            return
        parts = self._stop_words.split(run)  # every second one is a stop word
        unpaired = parts[0]
        for word, after in zip(parts[1::2], parts[2::2], strict=True):
            if len(after) == 1 and not HAN.match(after):  # a lone consonant ends a longer word
                unpaired += word + after
                continue
            yield from [*pairs(unpaired), word]
            unpaired = after
        yield from pairs(unpaired)
