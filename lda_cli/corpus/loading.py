"""From what a user names to a clean corpus."""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from lda_cli.corpus import build, formats, prose, stop_lists
from lda_cli.corpus.corpus import Corpus
from lda_cli.corpus.formats import Documents
from lda_cli.corpus.ledger import Ledger
from lda_cli.corpus.pieces import RESERVED
from lda_cli.corpus.recipe import RULES, Recipe, languages_of
from lda_cli.corpus.seed_lists import SeedList
from lda_cli.corpus.seeding import phrases_in
from lda_cli.corpus.stop_lists import is_language
from lda_cli.corpus.stopwords import StopList, read_stop_lists
from lda_cli.corpus.words import stemmer
from lda_cli.runtime.progress import log
from lda_cli.settings import Cleaning, Reading
from lda_cli.settings.kinds import format_options
lazy from lda_cli.corpus.metadata import Metadata


class Inherited(NamedTuple):
    """What an earlier run has settled."""

    stop_list: StopList | None = None  # in place of the files that the cleaning names
    even: list[str] | None = None  # what --drop-even dropped
    prose: bool | None = None  # whether the corpus is prose. None detects it.
    rules: int = RULES
    drops_even_from_prose: bool = False  # to continue a checkpoint of format 2


class Loaded(NamedTuple):
    corpus: Corpus
    cleaning: Cleaning  # as it was asked for, or as it was chosen
    prose: bool


def _recipe(cleaning: Cleaning, inherited: Inherited, ledger: Ledger) -> Recipe:
    lists = stop_lists.HERE if inherited.rules == RULES else stop_lists.OF_FORMAT_1
    if inherited.stop_list is None:
        words, phrases = read_stop_lists(cleaning, ledger, lists)
    else:
        without_files = replace(cleaning, stopwords=tuple(filter(is_language, cleaning.stopwords)))
        words, phrases = inherited.stop_list.joined(read_stop_lists(without_files, ledger, lists))
    if cleaning.stem:
        stemmer(cleaning.stem)  # a wrong language shows before the corpus is read
    return Recipe(
        tokenize=bool(cleaning.tokenize),
        stopwords=words,
        stop_phrases=phrases,
        stem=cleaning.stem,
        rules=inherited.rules,
        languages=languages_of(cleaning),
        chunk=cleaning.chunk,
    )


def load(
    documents: Documents,
    reading: Reading,
    cleaning: Cleaning,
    ledger: Ledger,
    inherited: Inherited,
    seed_lists: list[SeedList],
    unset_options: Collection[str] = (),
) -> Loaded:
    """Read and clean a corpus. If it is prose, the cleaning options in `unset_options` get values that suit it."""
    name = formats.name_of(documents)
    metadata = Metadata(documents, reading, ledger) if reading.metadata else None
    chunks = formats.read(documents, reading, ledger=ledger)
    is_prose = bool(inherited.prose)
    if unset_options and inherited.prose is None and cleaning.tokenize is not False:
        sample, chunks = prose.peek(chunks)
        if (languages := prose.detect_prose_languages(sample, bool(cleaning.tokenize))) is not None:
            is_prose = True
            stopwords = (*languages, *cleaning.stopwords) if "stopwords" in unset_options else cleaning.stopwords
            drop_even = cleaning.drop_even or inherited.drops_even_from_prose
            cleaning = replace(cleaning, tokenize=True, stopwords=stopwords, drop_even=drop_even)
    recipe = _recipe(cleaning, inherited, ledger)
    recipe.seed_phrases = phrases_in(seed_lists, recipe)
    draft = build.read(chunks, name, recipe, cleaning.phrases)
    if metadata:
        metadata.join(draft.labels, draft.n_sources)
    if is_prose and "min_df" in unset_options and not cleaning.min_df:  # a parent may have been too small for one
        cleaning = prose.with_min_df(cleaning, draft.n_sources, int(draft.counts[RESERVED:].sum()))
    if is_prose and unset_options:
        options = {option: value for option, value in vars(cleaning).items() if value}
        log.info(f"This is prose, so it is cleaned as by: {format_options(options)}")
    return Loaded(build.finish(draft, name, cleaning, recipe, inherited.even, seed_lists), cleaning, is_prose)
