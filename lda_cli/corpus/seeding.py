"""Finding the seeds among a corpus's words."""

import bisect
from collections.abc import Iterable, Iterator

from lda_cli.corpus.draft import Draft
from lda_cli.corpus.pieces import STOPPED
from lda_cli.corpus.recipe import Recipe
from lda_cli.corpus.seed_lists import SeedList
from lda_cli.corpus.words import stemmer
from lda_cli.errors import UsageError
from lda_cli.runtime.progress import format_list, log
lazy from lda_cli.corpus.seed_phrases import PREFIX, pieces_of, spelling

LISTED_SEEDS = 10


def phrases_in(lists: list[SeedList], recipe: Recipe) -> list[str]:
    if not lists:
        return []
    splitter = recipe.splitter()
    return sorted({seed for entry in lists for seed in entry.seeds if len(pieces_of(seed, splitter)) > 1})


class _Finder:
    """For a draft that has been stemmed and had its phrases joined. It still lists the words as they were before."""

    def __init__(self, draft: Draft, recipe: Recipe) -> None:
        self._draft = draft
        self._splitter = recipe.splitter()
        self._stem = stemmer(recipe.stem) if recipe.stem else str
        self._forms = recipe.forms
        self._holders: dict[str, list[str]] = {}  # the collocations that each word is in
        for pairs in recipe.phrases:
            for pair in pairs:
                for word in pair:
                    self._holders.setdefault(word, []).append("_".join(pair))
        self._spellings: dict[str, list[str]] = {}
        for word in draft.numbers:
            self._spellings.setdefault(self._splitter.fold(word), []).append(word)
        self._in_order = sorted(self._spellings)

    def _starting_with(self, prefix: str) -> list[str]:
        first = bisect.bisect_left(self._in_order, prefix)
        return self._in_order[first : bisect.bisect_left(self._in_order, prefix + chr(0x10FFFF), first)]

    def _with_holders(self, words: Iterable[str]) -> Iterator[str]:
        for word in words:
            yield word
            yield from self._with_holders(self._holders.get(word, ()))

    def is_stop_word(self, seed: str) -> bool:
        pieces = pieces_of(seed, self._splitter)
        return len(pieces) == 1 and self._splitter.unless_stopped(spelling(pieces)) == STOPPED

    def words_for(self, seed: str) -> set[str]:
        pieces = pieces_of(seed, self._splitter)
        word = spelling(pieces)
        if not pieces or self.is_stop_word(seed):
            return set()
        if len(pieces) > 1:
            folded = [word]
        elif word.endswith(PREFIX):
            folded = self._starting_with(word.removesuffix(PREFIX))
        else:
            folded = [str(self._splitter.unless_stopped(word))]
        spelt = (typed for word in folded for typed in self._spellings.get(word, [word]))
        words = self._with_holders(self._forms.get(self._stem(typed), typed) for typed in spelt)
        return {word for word in words if word in self._draft.numbers and self._draft.counts[self._draft.numbers[word]]}


def _listed(seeds: list[str], finder: _Finder) -> str:
    return format_list(seeds, LISTED_SEEDS, lambda seed: f"'{seed}'" + " (a stop word)" * finder.is_stop_word(seed))


def seeded_words(lists: list[SeedList], draft: Draft, recipe: Recipe) -> dict[str, list[str]]:
    """The corpus's words that seed each topic, by its name."""
    if not lists:
        return {}
    finder = _Finder(draft, recipe)
    seeded = {}
    for name, seeds, where in lists:
        found = list(map(finder.words_for, seeds))
        missing = [seed for seed, words in zip(seeds, found, strict=True) if not words]
        if not any(found):
            advice = " Put commas between seeds." if len(seeds) == 1 and " " in seeds[0] else ""
            raise UsageError(f"{where}: no seed of '{name}' is in the corpus: {_listed(missing, finder)}.{advice}")
        if missing:
            log.warning(f"{where}: these seeds of '{name}' matched nothing: {_listed(missing, finder)}.")
        seeded[name] = list(dict.fromkeys(word for words in found for word in sorted(words)))
    return seeded
