"""What the bag-of-words formats share: checking counts, and expanding them into tokens."""

from collections.abc import Callable, Iterator

import numpy as np

from lda_cli.corpus.chunks import Bags, Labels
from lda_cli.corpus.formats.vocabulary import Vocabulary, find_vocabulary
from lda_cli.corpus.source import Place, Source
from lda_cli.runtime import machine
from lda_cli.runtime.arrays import Array, Block, offsets_of, spans
from lda_cli.settings import Reading
from lda_cli.settings.limits import MAX_DOCUMENT_TOKENS, MAX_WORDS

BLOCK_TOKENS = 1 << 17


class Expander:
    """Turns (word id, count) cells into tokens. `base` is the id of the first word."""

    def __init__(self, place: Place, vocabulary: Vocabulary | None, base: int) -> None:
        self._place = place
        self.vocabulary = vocabulary
        self.words = vocabulary.words if vocabulary else []
        self.base = base
        self._tokens = 0.0
        self._highest_id = 0.0

    @staticmethod
    def for_file(source: Source, reading: Reading, base: int) -> Expander:
        path = find_vocabulary(source.path, reading)
        return Expander(source, Vocabulary.read(source.another(path), source.path) if path else None, base)

    def declared(self) -> Bags:
        """The vocabulary with no documents. Its unused words still count towards the sum of beta."""
        words = [word for word in self.words if word != "---"]  # gensim's mark for a gap
        return Bags(Block(np.zeros(0, np.int32), offsets_of([])), words, Labels())

    def check(self, ids: Array, counts: Array, line_of: Callable[[int], int]) -> None:
        def refuse(bad: Array, values: Array, cause: Callable[[float], str]) -> None:
            if bad.any():
                cell = int(bad.argmax())
                raise self._place.error(cause(values[cell]), line_of(cell))

        limit = f"the limit of {MAX_DOCUMENT_TOKENS:,} for a document"
        advice = "Topic models need whole word counts, not weights such as TF-IDF."
        refuse(~(counts >= 0), counts, lambda count: f"the count {count:g} is negative or not a number.")
        refuse(counts > MAX_DOCUMENT_TOKENS, counts, lambda count: f"the count {count:.0f} is above {limit}.")
        refuse(counts != np.floor(counts), counts, lambda count: f"the count {count:g} is fractional. {advice}")

        last = self.base + (len(self.words) or MAX_WORDS) - 1
        known = f"the ids in {self.vocabulary.name}" if self.vocabulary else "the limits"
        outside = ~((ids >= self.base) & (ids <= last)) | (ids != np.floor(ids))
        refuse(outside, ids, lambda number: f"the word id {number:.10g} is outside {known}, {self.base} to {last}.")

        self._tokens += counts.sum(dtype=float)
        self._highest_id = max(self._highest_id, float(ids.max(initial=0)))
        machine.require_memory(4 * self._tokens, f"{self._place.name} counts {self._tokens:,.0f} tokens. Reading them")

    def require_no_heading(self, reading: Reading) -> None:
        """Call once every cell is checked."""
        if self.vocabulary and self._tokens:
            self.vocabulary.require_no_heading(int(self._highest_id) - self.base + 1, reading.first_id is not None)

    def expand(self, cells: Array, ids: Array, counts: Array, labels: Labels) -> Iterator[Bags]:
        """`cells` holds each document's first cell, then the total."""
        counts = counts.astype(np.int64)
        offsets = offsets_of(counts)[cells]
        if np.diff(offsets).max(initial=0) > MAX_DOCUMENT_TOKENS:
            raise self._place.error(f"a document has more than the limit of {MAX_DOCUMENT_TOKENS:,} tokens.")
        for first, last in spans(offsets, BLOCK_TOKENS):
            part = slice(cells[first], cells[last])
            used = counts[part] > 0
            distinct, numbers = np.unique(ids[part][used].astype(np.int64), return_inverse=True)
            terms = [self.words[i - self.base] if self.words else str(i) for i in distinct.tolist()]
            words = np.repeat(numbers.astype(np.int32), counts[part][used])
            metadata = {column: values[first:last] for column, values in labels.metadata.items()}
            block = Block(words, offsets[first : last + 1] - offsets[first])
            yield Bags(block, terms, Labels(None, metadata), terms_are_ids=not self.words)
