"""Stop lists, by language or from a file."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from lda_cli.corpus import stop_lists
from lda_cli.corpus.source import Source
from lda_cli.corpus.stop_lists import is_language, likely_language
from lda_cli.runtime.progress import log, plural
from lda_cli.settings import Cleaning
lazy from lda_cli.corpus.ledger import Ledger

PHRASE_WORDS = 4
COMMENT = re.compile(r"(^|\s)#(\s.*|#.*|$)|^#\w+\s+[^#].*|\|.*")  # `#` and Snowball's `|`; but `#tag` is a word
SEPARATOR = re.compile(r"""[,;\t]|(?<=["'])\s+(?=["'])""")


class StopList(NamedTuple):
    """Sorted, and spelt as they were listed."""

    words: list[str]
    phrases: list[str]

    @staticmethod
    def of(entries: Iterable[str]) -> StopList:
        split = [entry.split() for entry in entries]
        words = {"_".join(parts) for parts in split}  # a list of tokens or a vocabulary has a phrase as one word
        return StopList(sorted(words), sorted({" ".join(parts) for parts in split if len(parts) > 1}))

    def joined(self, more: StopList) -> StopList:
        return StopList(sorted({*self.words, *more.words}), sorted({*self.phrases, *more.phrases}))

    def remove_entries(self, other: StopList) -> StopList:
        """Return the words and phrases that are not in `other`."""
        return StopList(sorted({*self.words} - {*other.words}), sorted({*self.phrases} - {*other.phrases}))


def _entries(source: Source) -> Iterator[str]:
    """What stands between line ends, commas, semicolons and tabs. Any quotes are still on."""
    for _, line in source.lines():
        for entry in SEPARATOR.split(COMMENT.sub("", line)):
            if entry := entry.strip():
                yield entry.strip("[] ") or entry


def _unquoted(entry: str) -> str:
    return re.sub(r"^'(.+)'$", r"\1", entry.strip('"') or entry)


def _spaces_separate(entries: list[str]) -> bool:
    """Whether a file as a whole puts spaces between its words, or between each word and its count."""
    long_entries = sum(len(entry.split()) > PHRASE_WORDS for entry in entries)
    has_counts = all(re.search(r"^\d+ | \d+$", entry) for entry in entries)
    if len(entries) == 1 or 2 * long_entries >= len(entries) or has_counts:
        return True
    # Rows such as `the a an` are function words, where a list of phrases would have single words too.
    all_spaced = all(" " in entry for entry in entries)
    return all_spaced and likely_language(" ".join(entries).split()) is not None


def _read(source: Source) -> set[str]:
    """An entry with spaces is a phrase if it is quoted, or if it is short and the file does not separate with them."""
    entries = list(_entries(source))
    spaces_separate = _spaces_separate(entries)
    listed: set[str] = set()
    for entry in entries:
        parts = _unquoted(entry).split()
        is_quoted = entry != _unquoted(entry)
        if len(parts) > 1 and (is_quoted or (len(parts) <= PHRASE_WORDS and not spaces_separate)):
            listed.add(" ".join(parts))
        else:
            listed.update(map(_unquoted, parts))
    return listed


def stop_files(names: Iterable[str]) -> list[Path]:
    return [Path(name) for name in names if not is_language(name) and Path(name).exists()]


def read_stop_lists(cleaning: Cleaning, ledger: Ledger | None = None, lists: Path = stop_lists.HERE) -> StopList:
    """All that the languages, the files and --drop-words list. `lists` is as for `of_language`."""
    entries = set(cleaning.drop_words)
    for name in cleaning.stopwords:
        if not stop_files([name]):
            entries |= stop_lists.of_language(name, lists)
            continue
        listed = _read(Source(name, ledger=ledger))
        entries |= listed
        if phrases := StopList.of(listed).phrases:
            counted = plural(len(phrases), "phrase")
            log.info(f"{name}: {counted}, such as '{phrases[0]}', removed only where the words stand together.")
    return StopList.of(entries)
