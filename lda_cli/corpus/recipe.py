"""How a corpus was cleaned, in a form that a model can store and replay on new text."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from lda_cli.corpus import passages
from lda_cli.corpus.chunks import Bags, Chunk, Labels, Text
from lda_cli.corpus.folding import fold_for
from lda_cli.corpus.pieces import RESERVED, STOPPED, UNKNOWN
from lda_cli.errors import InputError, UsageError
from lda_cli.runtime.arrays import Array, Block, slabs
from lda_cli.settings import Cleaning
lazy from lda_cli.corpus import format_1
lazy from lda_cli.corpus.encoder import Encoder
lazy from lda_cli.corpus.phrases import Joiner
lazy from lda_cli.corpus.seed_phrases import SeedPhrases
lazy from lda_cli.corpus.stop_lists import code_of, is_language
lazy from lda_cli.corpus.stopwords import StopList
lazy from lda_cli.corpus.words import AsGiven, RawText, stemmer

RULES = 2  # for finding words. Rules that a release has used never change: see format_1.


@dataclass
class Recipe:
    tokenize: bool = False
    stopwords: list[str] = field(default_factory=list)
    stem: str | None = None
    forms: dict[str, str] = field(default_factory=dict)  # each stem's readable form
    phrases: list[list[list[str]]] = field(default_factory=list)  # for each round, its pairs, strongest first
    too_common: list[str] = field(default_factory=list)  # pruned by max_df, so dropped but not unknown
    stop_phrases: list[str] = field(default_factory=list)
    even: list[str] = field(default_factory=list)  # pruned by drop_even, likewise
    rules: int = RULES
    languages: list[str] = field(default_factory=list)  # of the stop lists and the stemmer, as codes
    segmenter: str | None = None  # what found Chinese words, if there were any
    chunk: int | None = None
    seed_phrases: list[str] = field(default_factory=list)  # as they were typed
    rare_share: float = 0  # of the corpus's tokens: pruned as too rare, and so unknown to the model

    @property
    def stop_list(self) -> StopList:
        return StopList(self.stopwords, self.stop_phrases)

    def with_more(self, cleaning: Cleaning, stop_list: StopList) -> Recipe:
        """For raw text, where the model's corpus came cleaned. `stop_list` holds what `cleaning` names."""
        words, phrases = self.stop_list.joined(stop_list)
        return replace(
            self,
            tokenize=self.tokenize or bool(cleaning.tokenize),
            stopwords=words,
            stop_phrases=phrases,
            languages=self.languages if self.tokenize else sorted({*self.languages, *languages_of(cleaning)}),
            chunk=cleaning.chunk or self.chunk,
        )

    def splitter(self) -> AsGiven:
        if self.rules == 1:
            return format_1.RawText(self.stop_list) if self.tokenize else AsGiven(self.stop_list, format_1.fold)
        if self.tokenize:
            return RawText(self.stop_list, self.languages, self.segmenter)
        return AsGiven(self.stop_list, fold_for(self.languages))

    def speller(self) -> Callable[[str], str]:
        """From a word to the form that stands for its stem. Without stems, each word stands for itself."""
        if not self.stem:
            return str
        stem = stemmer(self.stem)
        return lambda word: self.forms.get(stem(word), word)

    def seed_joiner(self) -> SeedPhrases | None:
        if not self.seed_phrases:
            return None
        return SeedPhrases(self.seed_phrases, self.splitter(), stemmer(self.stem) if self.stem else None)


def languages_of(cleaning: Cleaning) -> list[str]:
    return sorted({code_of(name) for name in (*cleaning.stopwords, cleaning.stem or "") if is_language(name)})


class Cleaned(NamedTuple):
    """New documents, numbered by a model's vocabulary."""

    block: Block
    unknown: Array  # tokens dropped from each document
    labels: Labels
    first: int  # how many documents came before
    n_passages: Array | None = None  # of each source, if the documents are its chunks
    covariates: Array | None = None  # (documents, variables): for a model that has them

    def names(self) -> list[str]:
        return self.labels.names(0, self.block.n_documents, self.first)

    def _part(self, rows: slice) -> Cleaned:
        metadata = {column: values[rows] for column, values in self.labels.metadata.items()}
        labels = Labels(self.labels.ids and self.labels.ids[rows], metadata)
        covariates = None if self.covariates is None else self.covariates[rows]
        block = self.block.part(rows.start, rows.stop)
        return Cleaned(block, self.unknown[rows], labels, self.first + rows.start, covariates=covariates)

    def parts(self, n_topics: int) -> Iterator[Cleaned]:
        """Parts small enough to hold a row of theta for each document, except that a source stays whole."""
        if self.n_passages is None:
            yield from map(self._part, slabs(self.block.n_documents, n_topics))
            return
        for sources, rows in passages.source_slabs(self.n_passages, n_topics):
            yield self._part(rows)._replace(n_passages=self.n_passages[sources])

    def rolled_up(self, theta: Array) -> tuple[Cleaned, Array]:
        """The sources, and their theta."""
        if self.n_passages is None:
            raise UsageError("--roll-up means nothing here: these documents are not cut into chunks.")
        unknown = passages.sum_by_source(self.unknown, self.n_passages)
        labels, _ = passages.sources_of(self.labels)
        sources = Cleaned(passages.uncut(self.block, self.n_passages), unknown, labels, self.first)
        return sources, passages.roll_up(theta, self.block.lengths, self.n_passages)


def replay(recipe: Recipe, vocabulary: list[str], chunks: Iterable[Chunk], name: str) -> Iterator[Cleaned]:
    numbers = dict(zip(vocabulary, range(RESERVED, RESERVED + len(vocabulary)), strict=True))

    def intern(word: str) -> int:
        return numbers.setdefault(word, RESERVED + len(numbers))

    joiners = [Joiner([(intern(a), intern(b), intern(f"{a}_{b}")) for a, b in pairs]) for pairs in recipe.phrases]
    too_common = list(map(intern, [*recipe.too_common, *recipe.even]))
    outcome = np.arange(-RESERVED, len(numbers), dtype=np.int32)
    unknown = outcome >= len(vocabulary)  # the parts of phrases, where they were pruned as words
    outcome[unknown] = -1
    unknown[UNKNOWN] = True
    unknown[[STOPPED, *too_common]] = False
    spell = recipe.speller()

    def number(word: str) -> int:
        return numbers.get(spell(word), UNKNOWN)

    encoder = Encoder(recipe.splitter(), number, bool(joiners), 1 << 24, recipe.seed_joiner())
    knows_ids = all(map(str.isdigit, vocabulary))
    first = 0
    for chunk in chunks:
        if isinstance(chunk, Bags) and chunk.terms_are_ids and not knows_ids:
            raise InputError(name, "it holds word ids, but the model knows words. Give the vocabulary of those ids.")
        if not chunk.n_documents:  # it may only declare a vocabulary
            continue
        sources_before = encoder.documents
        block = encoder.encode(chunk, name)
        labels = chunk.labels
        n_passages = None
        if recipe.chunk and isinstance(chunk, Text):
            block, n_passages = passages.cut(block, recipe.chunk)
            labels = passages.labels_of(labels, n_passages, sources_before)
        for join in joiners:
            block = join(block)
        yield Cleaned(block.renumber(outcome), block.keep(unknown[block.words]).lengths, labels, first, n_passages)
        first += block.n_documents
