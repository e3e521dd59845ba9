"""A whole corpus as integer arrays."""

import functools
import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from lda_cli.corpus.chunks import Labels
from lda_cli.corpus.content_keys import compute_content_keys
from lda_cli.corpus.recipe import Recipe
from lda_cli.runtime.arrays import Array, Block, offsets_of


def digest_of(vocabulary: list[str], blocks: Iterable[Block]) -> str:
    """The same for the same tokens, whatever file they came from and however they are cut into blocks."""
    digest = hashlib.sha256("\n".join(vocabulary).encode())
    lengths = []
    for block in blocks:
        digest.update(block.words.data)
        lengths.append(block.lengths)
    for part in lengths:
        digest.update(part.data)
    return digest.hexdigest()


def words_above(word_counts: Array, limit: float) -> int:
    """A corpus cut from a larger one keeps that one's word order, so go by the last word over the limit."""
    above = np.flatnonzero(word_counts > limit)
    return int(above[-1]) + 1 if len(above) else 0


@dataclass
class Tokens:
    """Documents as numbers alone, which is all that a chain needs."""

    word_counts: Array
    lengths: Array
    blocks: Iterable[Block]  # may be read any number of times

    @staticmethod
    def of(blocks: list[Block], n_words: int) -> Tokens:
        word_counts = np.zeros(n_words, np.int64)
        for block in blocks:
            word_counts += np.bincount(block.words, minlength=n_words)
        return Tokens(word_counts, np.concatenate([block.lengths for block in blocks]), blocks)

    @property
    def n_documents(self) -> int:
        return len(self.lengths)

    @property
    def n_words(self) -> int:
        return len(self.word_counts)

    @functools.cached_property
    def n_tokens(self) -> int:
        return int(self.lengths.sum())

    def placed_blocks(self) -> Iterator[tuple[int, int, Block]]:
        """Each block, after the number of documents and of tokens before it."""
        documents = tokens = 0
        for block in self.blocks:
            yield documents, tokens, block
            documents = documents + block.n_documents
            tokens = tokens + len(block.words)

    def chosen_blocks(self, chosen: Array) -> Iterator[Block]:
        """The documents that a mask marks."""
        for first, _, block in self.placed_blocks():
            mask = chosen[first : first + block.n_documents]
            yield Block(block.words[mask[block.owners()]], offsets_of(block.lengths[mask]))

    def sorted_whole(self) -> Block:
        return Block.join(block.sorted() for block in self.blocks)

    @property
    def n_empty(self) -> int:
        return int(np.count_nonzero(self.lengths == 0))

    @property
    def mean_length(self) -> float:
        """Of the documents that have words."""
        return self.n_tokens / (self.n_documents - self.n_empty)


@dataclass
class Corpus(Tokens):
    """Tokens are in their original order. Words are numbered from the most frequent, and by spelling among equals.

    So the same documents give the same arrays, and the same model, from any format.
    """

    name: str
    vocabulary: list[str]
    digest: str  # of the vocabulary and the tokens
    labels: Labels = field(default_factory=Labels)
    recipe: Recipe = field(default_factory=Recipe)
    has_ids: bool = False  # whether the source documents have ids, or only numbers
    n_passages: Array | None = None  # of each source, if the documents are its chunks
    seeded: dict[str, list[str]] = field(default_factory=dict)  # the words that seed each topic, by its name

    @functools.cached_property
    def content_keys(self) -> Array:
        """uint64 (documents): equal for documents with equal bags of words."""
        return compute_content_keys(self.blocks)
