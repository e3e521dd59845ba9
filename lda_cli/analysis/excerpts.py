"""The start of some of a model's documents, read again from its corpus."""

from collections.abc import Iterable, Iterator

import numpy as np

from lda_cli.analysis.training_corpus import Excerpt, TrainingCorpus
from lda_cli.corpus import passages
from lda_cli.corpus.chunks import Labels, Text
from lda_cli.corpus.encoder import Encoder
from lda_cli.corpus.pieces import UNKNOWN
from lda_cli.errors import InputError, UsageError
from lda_cli.models.fitted import Fitted
from lda_cli.runtime.arrays import offsets_of
from lda_cli.runtime.progress import log

EXCERPT_CHARACTERS = 300


def shortened(text: str, characters: int) -> str:
    text = " ".join(text[: 4 * characters].split())
    cut = text[:characters]
    return text if cut == text else (cut.rpartition(" ")[0] or cut) + "…"


class _Passages:
    """Finds where passages lie in their source's text, by counting its words again."""

    def __init__(self, model: Fitted) -> None:
        self._splitter = model.recipe.splitter()
        self._encoder = Encoder(self._splitter, lambda _: UNKNOWN, False, 1 << 26)

    def texts(self, source: str, n_passages: int, places: list[int]) -> Iterator[str]:
        terms = self._splitter.mend(source).split()
        block = self._encoder.encode(Text("".join(term + "\n" for term in terms), Labels()), "")
        words = block.keep(passages.is_counted(block)).offsets  # before each term
        characters = offsets_of([len(term) + 1 for term in terms])
        text = " ".join(terms)

        def start(place: int) -> int:
            """A term of a script without spaces can hold many passages."""
            if not 0 < place < n_passages or not words[-1]:
                return len(text) if place else 0
            word = place * words[-1] // n_passages
            term = np.searchsorted(words, word, "right") - 1
            return int(characters[term] + (word - words[term]) * len(terms[term]) // (words[term + 1] - words[term]))

        return (text[start(place) : start(place + 1)] for place in places)


def _read_texts(corpus: TrainingCorpus, rows: Iterable[int], with_metadata: bool) -> Iterator[tuple[int, Excerpt]]:
    rows_by_source: dict[int, list[int]] = {}
    for row in set(rows):
        rows_by_source.setdefault(int(corpus.source_of_row[row]), []).append(row)
    first_rows = offsets_of(corpus.passage_counts)
    locator = _Passages(corpus.model) if corpus.model.is_in_passages else None
    for source, (text, metadata) in corpus.read_documents(rows_by_source, with_metadata):
        source_rows = rows_by_source[source]
        indices = [row - first_rows[source] for row in source_rows]
        texts = locator.texts(text, corpus.passage_counts[source], indices) if locator else [text]
        yield from zip(source_rows, (Excerpt(text, metadata) for text in texts), strict=True)


def read_excerpts(
    corpus: TrainingCorpus, rows: Iterable[int], characters: int = EXCERPT_CHARACTERS, with_metadata: bool = False
) -> dict[int, Excerpt]:
    """Return the first `characters` of each of a model's documents in `rows` that the corpus still has.

    A corpus that cannot be read is an error if the user named it, and otherwise a warning.
    """
    try:
        excerpts = _read_texts(corpus, rows, with_metadata)
        return {row: Excerpt(shortened(text, characters), metadata) for row, (text, metadata) in excerpts}
    except (InputError, UsageError) as error:
        if corpus.is_named:
            raise
        log.warning(f"No excerpts: {error}")
        return {}
