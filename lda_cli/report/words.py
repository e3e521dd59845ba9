"""Each topic's words, and the index that the search uses. A *use* is a token, never the prior's smoothing."""

from typing import Any

import numpy as np

from lda_cli.analysis import ranking
from lda_cli.corpus.recipe import Recipe
from lda_cli.models.names import telling_words
from lda_cli.models.topics import Topics
from lda_cli.report.render import rounded
from lda_cli.runtime.arrays import Array, slabs

BARS = 15
RELEVANCE_STEPS = 10
SEARCHABLE_WORDS = 50_000
INDEX_CELLS = 100_000  # of a word and a topic, besides each word's main one
ONE_USE = 0.5  # uses are means over the samples, so this rounds to one
PRIVATE_USES = 3  # without the texts, rarer words are left out too, since they could spell out a short one
ALL_PRIVATE = "(rare words)"


class Words:
    """`topics` are the subjects', and `whole` also has the discarded ones."""

    def __init__(self, topics: Topics, whole: Topics, with_text: bool) -> None:
        self._topics = topics
        self._totals = whole.word_counts().round().astype(int)
        self._is_public = self._totals >= (0 if with_text else PRIVATE_USES)
        self._private = {topics.vocabulary[word] for word in np.flatnonzero(~self._is_public)}
        weights = np.linspace(0, 1, RELEVANCE_STEPS + 1)
        by_relevance = [ranking.by_relevance(topics, BARS, weight) for weight in weights]
        self._ranked = np.stack([topics.find_distinctive_words(BARS), *by_relevance], axis=1)

    def is_public(self, word: str) -> bool:
        """Return whether the page may show a word of the model."""
        return word not in self._private

    def stand_ins(self, topics: Topics) -> list[str]:
        """For names: of the model's topics, or of groups of them."""
        public = (filter(self.is_public, name.split(" ")) for name in telling_words(topics))
        return [" ".join(words) or ALL_PRIVATE for words in public]

    def of(self, topic: int) -> dict[str, Any]:
        """Return the topic's words, the indices of its `top` ones, and those at each position of the slider."""
        topics = self._topics
        words = np.unique(self._ranked[topic])
        words = words[self._is_public[words] & (topics.counts[words, topic] > 0) & ~topics.unused[topic]]
        place_of = {word: place for place, word in enumerate(words.tolist())}
        columns = (
            [topics.vocabulary[word] for word in place_of],
            (topics.counts[words, topic].astype(float) / topics.samples).round(1).tolist(),
            self._totals[words].tolist(),
            rounded(topics.phi(words)[:, topic]),
        )
        top, *orders = [[place_of[word] for word in step if word in place_of] for step in self._ranked[topic].tolist()]
        return {"words": list(zip(*columns, strict=True)), "top": top, "orders": orders}

    def search_index(self, recipe: Recipe) -> dict[str, Any]:
        """An entry is a word, its uses, how many topics have it, and then each listed topic with its uses.

        A large model lists only the topics with `leastUses` of a word, and its main one. The page says so.
        """
        topics = self._topics
        is_wanted = np.arange(topics.n_words) < SEARCHABLE_WORDS
        is_wanted[self._ranked] = True
        words = np.flatnonzero(is_wanted & self._is_public)
        places, homes, uses, is_main = _cells(topics, words)
        others = np.sort(uses[~is_main])
        least = int(others[-INDEX_CELLS - 1]) + 1 if len(others) > INDEX_CELLS else 1
        is_listed = is_main | (uses >= least)
        pairs = np.column_stack((homes, uses))[is_listed].ravel().tolist()
        starts = (2 * np.searchsorted(places[is_listed], np.arange(len(words) + 1))).tolist()
        spelled = [topics.vocabulary[word] for word in words.tolist()]
        heads = zip(
            spelled, self._totals[words].tolist(), np.bincount(places, minlength=len(words)).tolist(), strict=True
        )
        stem_of = {form: stem for stem, form in recipe.forms.items()}
        return {
            "entries": [[*head, *pairs[starts[place] : starts[place + 1]]] for place, head in enumerate(heads)],
            "leastUses": least,
            "rareWords": topics.n_words - len(words),
            "stems": [stem_of.get(word, word) for word in spelled] if recipe.stem else None,
            "tooCommon": [*recipe.too_common, *recipe.even],
        }


def _cells(topics: Topics, words: Array) -> tuple[Array, ...]:
    """Where these words are used: places in `words`, topics, uses, and whether the topic is the word's main one."""
    parts = []
    for some in slabs(max(1, len(words)), topics.n_topics):
        uses = topics.counts[words[some]] / topics.samples
        main = uses.argmax(1)
        is_used = uses >= ONE_USE
        is_used[np.arange(len(main)), main] = uses.any(1)
        places, homes = np.nonzero(is_used)
        whole_uses = (uses[places, homes] + 0.5).astype(int).clip(min=1)
        parts.append((places + some.start, homes, whole_uses, homes == main[places]))
    return tuple(map(np.concatenate, zip(*parts, strict=True)))
