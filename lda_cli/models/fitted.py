"""Everything that a model consists of, whether it was just fitted or loaded from a folder."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple, Self

from lda_cli.corpus.chunks import Chunk, Labels
from lda_cli.corpus.recipe import Recipe, replay
from lda_cli.errors import InputError, UsageError
from lda_cli.models.manifest import Manifest
from lda_cli.models.names import Named, Names
from lda_cli.models.topics import Topics
from lda_cli.models.training import Traced
from lda_cli.runtime.arrays import Array, Assignments, Block, Rows, slabs
from lda_cli.runtime.progress import log
from lda_cli.settings import Cleaning, Reading, Settings
from lda_cli.settings.kinds import flag
lazy from lda_cli.corpus import formats
lazy from lda_cli.corpus.corpus import digest_of
lazy from lda_cli.corpus.formats import Documents
lazy from lda_cli.corpus.formats.ids import NO_IDS
lazy from lda_cli.corpus.ledger import checksum, combined
lazy from lda_cli.corpus.metadata import Metadata
lazy from lda_cli.corpus.new_text import NewText
lazy from lda_cli.corpus.stopwords import read_stop_lists, stop_files
lazy from lda_cli.runtime.spool import Spool

SHAPE_THE_VOCABULARY = ("stem", "phrases", "min_df", "max_df", "max_words", "drop_even")


class TrainingDocuments:
    """What a model knows of its corpus. The tables may be read any number of times."""

    def __init__(
        self,
        labels: Labels,
        lengths: Array,
        rows: Iterable[Rows],
        assignments: Iterable[Assignments] | None,
        content_keys: Array | None = None,
        originals: Array | None = None,
        blocks: Iterable[Block] | None = None,
    ) -> None:
        self._blocks = blocks
        self.labels = labels
        self.lengths = lengths
        self.rows = rows
        self.assignments = assignments
        self.content_keys = content_keys  # from `compute_content_keys`. Formats 1 and 2 did not store them.
        self.unstored_metadata: dict[str, list[str]] = {}  # columns that are in memory, but never saved or pickled
        self.originals = originals  # from `find_originals`, if the corpus has metadata. Stored with the content keys.

    def stored_text(self) -> Iterable[Block] | None:
        """The tokens, which only a model that was just fitted and a folder of format 1 hold."""
        return self._blocks

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle stands alone, wherever the tables are read from. Like a folder, it holds no text."""
        assignments = None if self.assignments is None else Spool(Assignments, self.assignments)
        rows = Spool(Rows, self.rows)
        return TrainingDocuments, (self.labels, self.lengths, rows, assignments, self.content_keys, self.originals)


class History(NamedTuple):
    """What only a trained model has. A generated one is just its topics."""

    documents: TrainingDocuments
    trace: list[Traced]
    coherence: Array  # (topics): NPMI in the training documents
    stability: Array | None  # (topics): if it was measured, and NaN where it could not be


class CorpusCopy(NamedTuple):
    """Where the user says that the training corpus is now, and how to read it."""

    documents: Any  # None if it has not moved
    reading: Reading


@dataclass(eq=False, repr=False)
class Fitted(Named):
    record: Manifest
    topics: Topics
    recipe: Recipe
    trained: History | None
    path: Path | None = None  # where it is saved
    naming: Names = field(default_factory=Names)
    corpus_copy: CorpusCopy = field(default_factory=lambda: CorpusCopy(None, Reading()))

    def with_corpus_copy(self, documents: Documents, reading: Reading) -> Self:
        """Return the same model, reading its excerpts and unstored columns from `documents` unless that is None."""
        return replace(self, corpus_copy=CorpusCopy(documents, reading))

    @property
    def name(self) -> str:
        return str(self.path or "the model")

    @property
    def history(self) -> History:
        if self.trained is None:
            raise InputError(self.name, "this model was generated, not trained, so it has only its topics.")
        return self.trained

    @property
    def documents(self) -> TrainingDocuments:
        return self.history.documents

    @property
    def is_in_passages(self) -> bool:
        """Whether its documents are chunks of longer ones."""
        return self.recipe.chunk is not None

    def listed_stability(self) -> list[float | None]:
        """Each topic's, or None where no short chains measured it."""
        stability = self.trained.stability if self.trained else None
        values = [math.nan] * self.n_topics if stability is None else stability.tolist()
        return [None if math.isnan(value) else value for value in values]

    def row_slabs(self) -> Iterator[tuple[slice, Rows]]:
        """The documents' rows, in pieces whose theta fits in memory, each with the documents that it covers."""
        first = 0
        for rows in self.documents.rows:
            for span in slabs(rows.n_documents, self.n_topics):
                yield slice(first + span.start, first + span.stop), rows.part(span.start, span.stop)
            first += rows.n_documents

    def theta_slabs(self) -> Iterator[tuple[slice, Array]]:
        return ((documents, self.topics.theta(rows)) for documents, rows in self.row_slabs())

    @property
    def corpus_paths(self) -> list[Path]:
        """Where the training corpus was, if it was files or folders."""
        corpus = self.record.corpus
        return list(map(Path, [corpus.path, *corpus.more_paths])) if corpus and corpus.path and corpus.sha256 else []

    def require_corpus_paths(self) -> list[Path]:
        """Return `corpus_paths`, or raise if the corpus was no file or is no longer there."""
        if not (paths := self.corpus_paths):
            raise UsageError(f"{self.name} was not trained on a file, and holds no text. Name that with --corpus.")
        if missing := [path for path in paths if not path.exists()]:
            raise InputError(missing[0], "the training corpus is no longer here. Name a copy with --corpus.")
        return paths

    def was_trained_on(self, digest: str) -> bool:
        return self.record.corpus is not None and self.record.corpus.digest == digest

    def are_training_files(self, paths: list[Path]) -> bool:
        """Whether they have the very bytes that were read, wherever they are."""
        corpus = self.record.corpus
        return (
            corpus is not None and corpus.sha256 is not None and combined(list(map(checksum, paths))) == corpus.sha256
        )

    @property
    def usual_reading(self) -> Reading:
        """For its names of columns, which serve wherever the user gives none."""
        return Reading.of(self.record.settings | ({"id_column": NO_IDS} if self.record.numbered else {}))

    def reading_for(self, reading: Reading, same_file: bool) -> Reading:
        """How to read the training corpus again. The same file is read as before, unless the user says otherwise."""
        return Reading.of(self.record.settings) if same_file and reading == Reading() else reading

    def sources(self) -> list[Path]:
        """The files that it was trained on, which no command may write over."""
        settings = self.record.settings
        reading = Reading.of(settings)
        paths = [
            *self.corpus_paths,
            Settings.of(settings).beta_file,
            Settings.of(settings).seed_file,
            *stop_files(settings.get("stopwords", ())),
        ]
        paths += [reading.metadata, *formats.vocabulary_files(self.corpus_paths, reading)]
        if self.record.parent and Path(self.record.parent.path).is_file():  # a MALLET state
            paths.append(Path(self.record.parent.path))
        return [path for path in paths if path]

    def chunks(self, documents: Documents, reading: Reading, keep_rows: bool = False) -> Iterator[Chunk]:
        """New documents, with any --metadata."""
        chunks = formats.read(documents, reading, self.usual_reading, streamed=True, keep_rows=keep_rows)
        if reading.metadata is None:
            return chunks
        return Metadata(documents, reading).joined(chunks)

    def cleaned(self, chunks: Iterable[Chunk], name: str, cleaning: Cleaning) -> NewText:
        """As the training corpus was. `cleaning` may add tokenizing, stop words and chunks."""
        for option in SHAPE_THE_VOCABULARY:
            if getattr(cleaning, option) and getattr(cleaning, option) != self.record.settings.get(option):
                raise UsageError(f"{flag(option)} shapes the vocabulary, and the model's is fixed. Leave it out.")
        if cleaning.tokenize is False and self.recipe.tokenize:
            log.warning("The model's words came from --tokenize, so new text is tokenized too.")
        recipe = self.recipe.with_more(cleaning, read_stop_lists(cleaning))
        return NewText(name, replay(recipe, self.topics.vocabulary, chunks, name), recipe)

    def read(self, documents: Documents, reading: Reading | None = None, cleaning: Cleaning | None = None) -> NewText:
        chunks = self.chunks(documents, reading or Reading())
        return self.cleaned(chunks, formats.name_of(documents), cleaning or Cleaning())

    def training_text(self, corpus: list[Path], reading: Reading) -> Iterable[Block]:
        """The very tokens that it was trained on, from `corpus` or else from where they were."""
        if not corpus and (stored := self.documents.stored_text()) is not None:
            return stored
        paths = corpus or self.require_corpus_paths()
        reading = self.reading_for(reading, same_file=not corpus or self.are_training_files(corpus))
        name = formats.name_of(paths)
        text = self.cleaned(formats.read(paths, reading, self.usual_reading), name, Cleaning())
        blocks = Spool(Block, (part.block for part in text))
        if not self.was_trained_on(digest_of(self.topics.vocabulary, blocks)):
            raise InputError(name, "these are not the tokens that the model was trained on. Name those with --corpus.")
        return blocks
