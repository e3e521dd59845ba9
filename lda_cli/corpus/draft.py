"""A corpus part-way through cleaning. Tokens stream through a spool, and are never Python strings."""

from collections.abc import Callable, Iterator

import numpy as np

from lda_cli._native import scalar
from lda_cli.corpus import passages
from lda_cli.corpus.chunks import Labels
from lda_cli.corpus.pieces import RESERVED
from lda_cli.runtime.arrays import Array, Block
from lda_cli.runtime.spool import Spool


class Draft:
    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}
        self.blocks: Spool[Block] = Spool(Block)
        self.labels = Labels()  # of the sources
        self.n_passages: list[Array] = []  # with --chunk: for each block, how many each of its sources has
        self.n_documents = 0
        self._tally = np.zeros((RESERVED, 3), np.int64)

    def number(self, word: str) -> int:
        return self.numbers.setdefault(word, RESERVED + len(self.numbers))

    @property
    def words(self) -> list[str]:
        return [""] * RESERVED + list(self.numbers)

    @property
    def counts(self) -> Array:
        return self._tally[: RESERVED + len(self.numbers), 0]

    @property
    def frequencies(self) -> Array:
        """How many documents hold each word."""
        return self._tally[: RESERVED + len(self.numbers), 1]

    def append(self, block: Block) -> None:
        if (missing := RESERVED + len(self.numbers) - len(self._tally)) > 0:
            self._tally = np.pad(self._tally, ((0, missing + len(self._tally) // 2), (0, 0)))
        scalar.tally(*block, self.n_documents, self._tally)
        if block.n_documents:
            self.blocks.append(block)
            self.n_documents += block.n_documents

    def rewrite(self, change: Callable[[Block], Block]) -> None:
        old = self.blocks
        self.blocks = Spool(Block)
        self.n_documents = 0
        self._tally[:] = 0
        for block in old:
            self.append(change(block))

    def sources(self) -> Iterator[Block]:
        """The documents as they were before any cutting."""
        if not self.n_passages:
            return iter(self.blocks)
        return map(passages.uncut, self.blocks, self.n_passages, strict=True)

    @property
    def n_sources(self) -> int:
        return sum(map(len, self.n_passages)) or self.n_documents

    def by_frequency(self, numbers: Array) -> Array:
        words = self.words
        by_spelling = np.array(sorted(numbers.tolist(), key=words.__getitem__), np.int64)
        return by_spelling[np.argsort(-self.counts[by_spelling], kind="stable")]
