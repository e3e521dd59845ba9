"""From chunks of any format to a `Corpus`: `read`, and then `finish`."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from lda_cli._native import scalar
from lda_cli.corpus import passages, phrases
from lda_cli.corpus.chunks import Bags, Chunk
from lda_cli.corpus.corpus import Corpus, digest_of
from lda_cli.corpus.draft import Draft
from lda_cli.corpus.encoder import Encoder
from lda_cli.corpus.pieces import NUMBER, RESERVED, STOPPED
from lda_cli.corpus.pruning import prune
from lda_cli.corpus.recipe import Recipe
from lda_cli.corpus.seed_lists import SeedList
from lda_cli.corpus.seeding import seeded_words
from lda_cli.corpus.words import stemmer
from lda_cli.errors import InputError, UsageError
from lda_cli.runtime import progress
from lda_cli.runtime.arrays import Block
from lda_cli.runtime.progress import log, plural
from lda_cli.runtime.spool import Spool
from lda_cli.settings import Cleaning
from lda_cli.settings.limits import MAX_DOCUMENTS, MAX_WORD_COUNT, MAX_WORDS


def _describe(draft: Draft, recipe: Recipe) -> None:
    tokens = int(draft.counts[RESERVED:].sum() + draft.counts[STOPPED] + draft.counts[NUMBER])
    log.info(f"Read {plural(draft.n_sources, 'document')} and {plural(tokens, 'token')}.")
    for step, removed in (("Numbers", draft.counts[NUMBER]), ("Stop words", draft.counts[STOPPED])):
        if removed or (step == "Stop words" and recipe.stopwords):
            log.info(f"{step}: removed {plural(removed, 'token')} ({removed / max(tokens, 1):.1%}).")
    if recipe.chunk and draft.n_documents == draft.n_sources:
        log.warning("--chunk: no document is long enough to cut. A text file has one a line, so put books in a folder.")
    elif recipe.chunk:
        log.info(f"--chunk: made {plural(draft.n_documents, 'passage')}.")


def read(chunks: Iterable[Chunk], name: str, recipe: Recipe, breaks: bool) -> Draft:
    """Find the words, and cut any passages. `breaks` is as for `Encoder`."""
    draft = Draft()
    splitter = recipe.splitter()
    encoder = Encoder(splitter, draft.number, breaks, 1 << 28, recipe.seed_joiner())
    with progress.bar("Reading", " documents") as advance:
        for chunk in chunks:
            before = encoder.documents
            if isinstance(chunk, Bags) and recipe.chunk:
                raise UsageError(f"--chunk means nothing for {name}: a bag of words has no order.")
            if isinstance(chunk, Bags) and chunk.terms_are_ids and not before:
                log.warning(f"{name}: there is no vocabulary, so words are shown as ids. See --vocabulary.")
            block = encoder.encode(chunk, name)
            advance(block.n_documents)
            if block.n_documents:
                draft.labels.extend(chunk.labels, before, block.n_documents)
            if block.n_documents and recipe.chunk:
                block, n_passages = passages.cut(block, recipe.chunk)
                draft.n_passages.append(n_passages)
            draft.append(block)
            if len(draft.numbers) > MAX_WORDS or draft.n_documents > MAX_DOCUMENTS:
                raise InputError(name, f"more than the limit of {MAX_WORDS:,} words or {MAX_DOCUMENTS:,} documents.")
    recipe.segmenter = splitter.segmenter
    _describe(draft, recipe)
    if not draft.counts.any():
        cause = f"all its {plural(draft.n_sources, 'document')} have no words" if draft.n_sources else "no documents"
        raise InputError(name, f"the corpus is empty: {cause}.")
    return draft


def _stem(draft: Draft, stem: Callable[[str], str]) -> dict[str, str]:
    """Replace each word by the commonest word that has its stem."""
    words = draft.words
    forms = dict[str, str]()
    numbers = np.arange(len(words), dtype=np.int32)
    for number in draft.by_frequency(numbers[RESERVED:]).tolist():
        numbers[number] = draft.numbers[forms.setdefault(stem(words[number]), words[number])]
    draft.rewrite(lambda block: block.renumber(numbers))
    log.info(f"Stemming: merged {plural(len(draft.numbers), 'word')} into {len(forms):,}.")
    return forms


def _join_phrases(draft: Draft) -> list[list[list[str]]]:
    rounds = []
    before = draft.counts[RESERVED:].sum()
    for _ in range(phrases.ROUNDS):
        words = draft.words
        pairs = phrases.find_phrases(draft.blocks, draft.counts)
        draft.rewrite(phrases.Joiner([(a, b, draft.number(f"{words[a]}_{words[b]}")) for a, b in pairs]))
        rounds.append([[words[a], words[b]] for a, b in pairs])
    joined = before - draft.counts[RESERVED:].sum()
    log.info(f"Phrases: found {sum(map(len, rounds)):,}, and joined {plural(joined, 'pair')} of tokens.")
    return rounds


def assemble(name: str, vocabulary: list[str], blocks: Iterable[Block]) -> Corpus:
    """A corpus from blocks that are already numbered by `vocabulary`."""
    spool = Spool(Block)
    lengths = [np.zeros(0, np.int64)]
    tally = np.zeros((len(vocabulary), 3), np.int64)

    def kept() -> Iterator[Block]:
        for block in blocks:
            scalar.tally(*block, 0, tally)
            lengths.append(block.lengths)
            spool.append(block)
            yield block

    digest = digest_of(vocabulary, kept())
    return Corpus(tally[:, 0].copy(), np.concatenate(lengths), spool, name, vocabulary, digest)


def finish(
    draft: Draft, name: str, cleaning: Cleaning, recipe: Recipe, even: list[str] | None, seed_lists: list[SeedList]
) -> Corpus:
    """The steps that need the whole corpus. They complete `recipe`. `even` is as for `prune`."""
    declared = np.flatnonzero(draft.counts[RESERVED:] == 0) + RESERVED  # by a vocabulary file
    if cleaning.stem:
        recipe.forms = _stem(draft, stemmer(cleaning.stem))
    if cleaning.phrases:
        recipe.phrases = _join_phrases(draft)
    seeded = seeded_words(seed_lists, draft, recipe)
    seeds = [draft.numbers[word] for words in seeded.values() for word in words]
    kept = prune(draft, cleaning, declared, recipe, even, seeds)
    if not draft.counts[kept].any():
        raise InputError(name, "the corpus is empty after cleaning: stop words and pruning removed every word.")
    words = draft.words
    if draft.counts[kept[0]] > MAX_WORD_COUNT:
        raise UsageError(f"'{words[kept[0]]}' occurs over {MAX_WORD_COUNT:,} times. Remove it with --stopwords.")
    numbers = np.full(len(words), -1, np.int32)
    numbers[kept] = np.arange(len(kept))

    def final_blocks() -> Iterator[Block]:
        for block in progress.track(draft.blocks, "Indexing", " documents", draft.n_documents, lambda b: b.n_documents):
            yield block.renumber(numbers)

    corpus = assemble(name, [words[number] for number in kept.tolist()], final_blocks())
    in_phrases = (word for pairs in recipe.phrases for pair in pairs for word in pair)
    needed = {*corpus.vocabulary, *recipe.too_common, *recipe.even, *in_phrases}
    recipe.forms = {stem: form for stem, form in recipe.forms.items() if form in needed}
    corpus.labels = draft.labels
    corpus.has_ids = draft.labels.ids is not None
    if recipe.chunk:
        corpus.n_passages = np.concatenate(draft.n_passages)
        corpus.labels = passages.labels_of(draft.labels, corpus.n_passages)
    corpus.recipe = recipe
    corpus.seeded = seeded
    return corpus
