"""Chunks of any format to blocks of word numbers.

Splitting at ASCII spaces happens in a kernel. Everything slower (Unicode, stop words, stems)
runs once for each distinct term, and the kernel then spreads the result over the tokens.
"""

from array import array
from collections.abc import Callable, Iterable

import numpy as np

from lda_cli._native import scalar
from lda_cli.corpus.chunks import Chunk, Text
from lda_cli.corpus.pieces import PUNCTUATION, STOPPED, Piece
from lda_cli.corpus.words import AsGiven
from lda_cli.errors import InputError
from lda_cli.runtime.arrays import Block
from lda_cli.settings.limits import MAX_DOCUMENT_TOKENS
lazy from lda_cli.corpus.seed_phrases import SeedPhrases
lazy from lda_cli.corpus.stop_phrases import StopPhrases


class Expansions:
    """The word numbers that each term stands for."""

    def __init__(self) -> None:
        self._starts = array("q", [0])
        self._items = array("i")

    def add(self, expansions: Iterable[list[int]]) -> None:
        for expansion in expansions:
            self._items.extend(expansion)
            self._starts.append(len(self._items))

    def apply(self, block: Block) -> Block:
        return Block(*scalar.expand(*block, np.asarray(self._starts), np.asarray(self._items)))


class Encoder:
    """`number` gives a word's number. With `breaks`, punctuation stays in the blocks, to keep its neighbours apart.

    `cache_bytes` bounds the memory for remembered terms.
    """

    def __init__(
        self,
        splitter: AsGiven,
        number: Callable[[str], int],
        breaks: bool,
        cache_bytes: int,
        seed_phrases: SeedPhrases | None = None,
    ) -> None:
        self._splitter = splitter
        self._stop_phrases = StopPhrases(splitter.stop_phrases, splitter.fold) if splitter.stop_phrases else None
        self._seed_phrases = seed_phrases
        self._number = number
        self._skipped = None if breaks or self._stop_phrases or seed_phrases else PUNCTUATION
        self._cache_bytes = cache_bytes
        self._bag_terms: dict[str, list[int]] = {}
        self._forget_terms()
        self.documents = 0

    def _forget_terms(self) -> None:
        self._interner = scalar.Interner()
        self._words = Expansions()
        self._phrase_parts = Expansions()
        self._seed_parts = Expansions()

    def _numbers(self, pieces: list[Piece]) -> list[int]:
        kept = [self._splitter.unless_stopped(piece) if isinstance(piece, str) else piece for piece in pieces]
        return [self._number(piece) if isinstance(piece, str) else piece for piece in kept if piece != self._skipped]

    def _expand_bag_term(self, term: str) -> list[int]:
        """Each chunk of bags lists its own terms, so most come again and again."""
        if term not in self._bag_terms:
            self._bag_terms[term] = self._numbers(self._splitter.split(term))
        return self._bag_terms[term]

    def _encode_text(self, lines: str) -> Block:
        if self._interner.bytes_held > self._cache_bytes:
            self._forget_terms()
        numbers, offsets, new_terms = self._interner.split(self._splitter.mend(lines).encode())
        terms = Block(numbers, offsets)
        split = [self._splitter.split(term.decode()) for term in new_terms]
        self._words.add(map(self._numbers, split))
        block = self._words.apply(terms)
        if self._stop_phrases:
            self._phrase_parts.add(map(self._stop_phrases.parts_of, split))
            block.words[self._stop_phrases.find(self._phrase_parts.apply(terms))] = STOPPED
        if self._seed_phrases:
            self._seed_parts.add(map(self._seed_phrases.parts_of, split))
            block = self._seed_phrases.join(block, self._seed_parts.apply(terms), self._number)
        return block

    def encode(self, chunk: Chunk, name: str) -> Block:
        if isinstance(chunk, Text):
            block = self._encode_text(chunk.lines)
        else:
            expansions = Expansions()
            expansions.add(map(self._expand_bag_term, chunk.terms))
            block = expansions.apply(chunk.block)
        if block.lengths.max(initial=0) > MAX_DOCUMENT_TOKENS:
            document = self.documents + int(block.lengths.argmax()) + 1
            raise InputError(name, f"document {document} has more than the limit of {MAX_DOCUMENT_TOKENS:,} tokens.")
        self.documents += block.n_documents
        return block
