"""Holding documents out of a corpus."""

import numpy as np

from lda_cli.corpus.build import assemble
from lda_cli.corpus.content_keys import hash_documents
from lda_cli.corpus.corpus import Corpus
from lda_cli.corpus.passages import sum_by_source
from lda_cli.errors import InputError
from lda_cli.runtime.arrays import Array
from lda_cli.runtime.progress import log, plural


def _mark_first_copies(keys: Array) -> Array:
    is_first = np.zeros(len(keys), bool)
    is_first[np.unique(keys, return_index=True)[1]] = True
    return is_first


def _count_words(corpus: Corpus, documents: Array) -> Array:
    counts = np.zeros(corpus.n_words, np.int64)
    for block in corpus.chosen_blocks(documents):
        counts += np.bincount(block.words, minlength=corpus.n_words)
    return counts


def _take_subcorpus(corpus: Corpus, documents: Array, words: Array) -> Corpus:
    """The documents that a mask marks, over only `words`, which are renumbered in the order given."""
    numbers = np.full(corpus.n_words, -1, np.int32)
    numbers[words] = np.arange(len(words))
    vocabulary = [corpus.vocabulary[word] for word in words.tolist()]
    return assemble(corpus.name, vocabulary, (block.renumber(numbers) for block in corpus.chosen_blocks(documents)))


def _get_unit_sizes(corpus: Corpus) -> Array:
    """The number of documents in each unit of the split: a source's chunks, or else a single document."""
    if (n_passages := corpus.n_passages) is not None:
        is_scorable = sum_by_source(corpus.lengths, n_passages) > 1
        if len(np.unique(sum_by_source(hash_documents(corpus.blocks, 0), n_passages)[is_scorable])) > 1:
            return n_passages
        log.warning(f"{corpus.name} has only one source, so some of its own chunks are held out.")
    return np.ones(corpus.n_documents, np.int64)


def _drop_copies(corpus: Corpus, unit_sizes: Array) -> tuple[Corpus, Array]:
    """The corpus as it would have been read with only the first copy of each unit, and the sizes of those units."""
    is_first = _mark_first_copies(sum_by_source(hash_documents(corpus.blocks, 0), unit_sizes))
    if is_first.all():
        return corpus, unit_sizes
    documents = np.repeat(is_first, unit_sizes)
    if copy_count := np.count_nonzero(corpus.lengths[~documents]):
        log.info(f"Copies: left {plural(copy_count, 'document')} out of the comparison.")
    counts = _count_words(corpus, documents).tolist()
    by_frequency = sorted(range(corpus.n_words), key=lambda word: (-counts[word], corpus.vocabulary[word]))
    return _take_subcorpus(corpus, documents, np.array(by_frequency)), unit_sizes[is_first]


def _choose_held_out(corpus: Corpus, unit_sizes: Array, share: float, seed: int) -> Array:
    """A mask of the documents to hold out, which does not depend on their order."""
    keys = sum_by_source(hash_documents(corpus.blocks, seed), unit_sizes)
    eligible_keys = np.sort(keys[sum_by_source(corpus.lengths, unit_sizes) > 1])
    if len(eligible_keys) < 2:
        raise InputError(corpus.name, "too few different documents of two or more words to hold any out.")
    n_held = int(np.clip(round(share * len(eligible_keys)), 1, len(eligible_keys) - 1))
    return np.repeat(np.isin(keys, eligible_keys[:n_held]), unit_sizes)


def split(corpus: Corpus, share: float, seed: int) -> tuple[Corpus, Corpus]:
    """Training and held-out documents. Words that only the held-out ones have are dropped.

    Copies are dropped first. Across the split they would be predicted by rote, and among the training documents each
    set of copies would make a stable and coherent topic of its own. The chunks of one source stay on one side.
    """
    corpus, unit_sizes = _drop_copies(corpus, _get_unit_sizes(corpus))
    held = _choose_held_out(corpus, unit_sizes, share, seed)
    seen_words = np.flatnonzero(_count_words(corpus, ~held))
    training = _take_subcorpus(corpus, ~held, seen_words)
    test = _take_subcorpus(corpus, held, seen_words)
    if test.lengths.max() < 2:
        raise InputError(corpus.name, "the held-out documents share too few words with the rest to be scored.")
    return training, test
