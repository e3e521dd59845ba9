"""Reading a model's training documents again, for the text and the metadata columns that the model does not store."""

import functools
import shlex
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lda_cli.analysis.recognition import NO_MATCH, DocumentIndex, identify_documents, index_training_documents
from lda_cli.corpus import formats, passages, tables
from lda_cli.corpus.chunks import Chunk, Labels, Text
from lda_cli.corpus.content_keys import compute_content_keys
from lda_cli.corpus.corpus import digest_of
from lda_cli.corpus.formats import Documents
from lda_cli.corpus.formats.columns import find_column
from lda_cli.corpus.ledger import is_stream
from lda_cli.corpus.metadata import Metadata
from lda_cli.errors import InputError, UsageError
from lda_cli.models.fitted import Fitted
from lda_cli.models.rolled_up import RolledUp
from lda_cli.runtime.arrays import Array, Block, offsets_of
from lda_cli.runtime.progress import log, plural
from lda_cli.runtime.spool import Spool
from lda_cli.settings import Cleaning, Reading, select_non_default_options


class Excerpt(NamedTuple):
    """All or part of a training document, as the corpus has it."""

    text: str
    metadata: dict[str, str]  # of the columns that the model does not store


def _get_texts(chunk: Chunk, indices: list[int]) -> Iterator[str]:
    if isinstance(chunk, Text):
        return map(chunk.lines.split("\n").__getitem__, indices)
    bags = (dict.fromkeys(chunk.block.part(index, index + 1).words.tolist()) for index in indices)
    return (" ".join(chunk.terms[term] for term in bag) for bag in bags)


def _merge_passages(index: DocumentIndex, passage_counts: Array) -> DocumentIndex:
    """Return the index of the sources of some passages, whose ids are SOURCE#NUMBER."""
    passage_ids = index.ids
    ids = [passage_ids[first].rpartition("#")[0] for first in offsets_of(passage_counts)[:-1].tolist()]
    keys = None if index.keys is None else passages.sum_by_source(index.keys, passage_counts)
    return DocumentIndex(Labels(ids), passages.sum_by_source(index.lengths, passage_counts), keys, index.has_ids)


class TrainingCorpus:
    """A model's corpus, from its `corpus_copy` or else where it was. Unless it is unchanged, each document is verified.

    Reading raises InputError if the corpus is missing or has no training document, and UsageError if it was no file.
    """

    def __init__(self, model: Fitted) -> None:
        self.model = model
        self._unrolled = model.passage_model if isinstance(model, RolledUp) else model
        self.is_named = model.corpus_copy.documents is not None

    @functools.cached_property
    def _documents(self) -> Documents:
        return self.model.corpus_copy.documents if self.is_named else self.model.require_corpus_paths()

    @functools.cached_property
    def _paths(self) -> list[Path]:
        return formats.paths_of(self._documents)

    @property
    def _name(self) -> str:
        return formats.name_of(self._documents)

    @functools.cached_property
    def passage_counts(self) -> Array:
        """(sources): how many passages each source has, which is 1 in a model without chunks."""
        documents = self._unrolled.documents
        if self._unrolled.is_in_passages:
            return passages.sources_of(documents.labels)[1]
        return np.ones(len(documents.lengths), np.int64)

    @functools.cached_property
    def source_of_row(self) -> Array:
        """(documents): the source of each of the model's documents."""
        sources = np.arange(len(self.passage_counts))
        return np.repeat(sources, self.passage_counts) if self.model.is_in_passages else sources

    @functools.cached_property
    def _has_training_bytes(self) -> bool:
        return self.model.are_training_files(self._paths)

    @functools.cached_property
    def _reading(self) -> Reading:
        """The training run's reading options, overridden by the given ones. A copy may be in another format."""
        trained = Reading.of(self.model.record.settings)
        if self.is_named and not self._has_training_bytes:
            corpus = self.model.record.corpus
            is_same_format = corpus is not None and corpus.has_same_format(self._paths)
            trained = Reading(metadata=trained.metadata, input_format=trained.input_format if is_same_format else None)
        return Reading.of(vars(trained) | select_non_default_options(vars(self.model.corpus_copy.reading)))

    def _open_reader(self) -> Iterator[Chunk]:
        return formats.read(self._documents, self._reading, self.model.usual_reading, streamed=True)

    @functools.cached_property
    def _buffered_chunks(self) -> list[Chunk]:
        return list(self._open_reader())

    def _read_chunks(self) -> Iterable[Chunk]:
        """A stream or a generator is held in memory, since the corpus is read more than once."""
        is_rereadable = self._paths and not any(map(is_stream, self._paths))
        return self._open_reader() if is_rereadable else self._buffered_chunks

    def _open_metadata(self) -> Metadata | None:
        """Return the --metadata table, if there was one. If it has moved, warn and return None."""
        if (path := self._reading.metadata) is None:
            return None
        if self.model.corpus_copy.reading.metadata is None and not path.is_file():
            log.warning(f"{path}: the training run's metadata table is no longer here. Name a copy with --metadata.")
            return None
        return Metadata(self._documents, self._reading)

    def _verify_documents(self) -> Array:
        model = self._unrolled
        blocks = Spool(Block)
        ids: list[str] = []
        passage_counts: list[int] = []
        has_ids = True

        def inspect_chunks() -> Iterator[Chunk]:
            nonlocal has_ids
            for chunk in self._read_chunks():
                has_ids &= chunk.labels.ids is not None
                yield chunk

        for part in model.cleaned(inspect_chunks(), self._name, Cleaning()):
            blocks.append(part.block)
            ids += part.names()
            passage_counts += [1] * part.block.n_documents if part.n_passages is None else part.n_passages.tolist()
        has_training_tokens = model.was_trained_on(digest_of(model.topics.vocabulary, blocks))
        if has_training_tokens and len(passage_counts) == len(self.passage_counts):
            return np.arange(len(passage_counts))
        if not ids:
            return np.zeros(0, np.int64)
        training = index_training_documents(model)
        lengths = np.concatenate([block.lengths for block in blocks])
        current = DocumentIndex(Labels(ids), lengths, compute_content_keys(blocks), has_ids)
        if model.is_in_passages:
            training = _merge_passages(training, self.passage_counts)
            current = _merge_passages(current, np.array(passage_counts))
        sources = identify_documents(training, current)
        matched_count = np.count_nonzero(sources != NO_MATCH)
        if matched_count and (missing_count := np.count_nonzero(training.lengths) - matched_count):
            log.warning(f"{self._name}: {plural(missing_count, 'training document')} changed or missing.")
        return sources

    @functools.cached_property
    def _source_of_document(self) -> Array:
        """For each document that the corpus has now, the model's source that it is, or NO_MATCH."""
        trained = Reading.of(self.model.record.settings)
        # Another text column of the same file still has the same rows.
        if self._has_training_bytes and replace(self._reading, text_column=trained.text_column) == trained:
            return np.arange(len(self.passage_counts))
        sources = self._verify_documents()
        if (sources == NO_MATCH).all():
            raise InputError(self._name, f"none of its documents is one that {self.model.name} was trained on.")
        return sources

    def _select_documents(self, mask: Array, with_metadata: bool) -> Iterator[tuple[Chunk, list[int], list[int]]]:
        """Yield each chunk that has sources of `mask` (sources), with their indices in it and in the model."""
        sources = self._source_of_document
        is_selected = mask[sources] & (sources != NO_MATCH)
        document_count = 0
        metadata = self._open_metadata() if with_metadata else None
        for chunk in self._read_chunks():
            rows = slice(document_count, document_count + chunk.n_documents)
            if len(indices := np.flatnonzero(is_selected[rows])):
                if metadata:
                    metadata.join_matching_rows(chunk, document_count)
                yield chunk, indices.tolist(), sources[rows][indices].tolist()
            document_count = rows.stop
        if document_count != len(sources):
            raise InputError(self._name, f"{plural(document_count, 'document')}, where {len(sources):,} were expected.")

    def _get_unstored_columns(self, chunk: Chunk) -> dict[str, list[str]]:
        metadata = chunk.labels.metadata
        names = tables.distinct(metadata, [passages.SOURCE] if self.model.recipe.chunk else [])
        cells = dict(zip(names, metadata.values(), strict=True))
        columns = {column: find_column(names, column) for column in self.model.record.unstored_columns}
        return {column: cells[name] for column, name in columns.items() if name is not None}

    def read_documents(self, sources: Collection[int], with_metadata: bool) -> Iterator[tuple[int, Excerpt]]:
        """Yield those of `sources` that the corpus still has, each after its index."""
        mask = np.zeros(len(self.passage_counts), bool)
        mask[list(sources)] = True
        with_metadata &= bool(self.model.record.unstored_columns)
        for chunk, indices, matched in self._select_documents(mask, with_metadata):
            columns = self._get_unstored_columns(chunk) if with_metadata else {}
            for index, source, text in zip(indices, matched, _get_texts(chunk, indices), strict=True):
                yield source, Excerpt(text, {column: cells[index] for column, cells in columns.items()})

    def read_column(self, column: str) -> list[str]:
        """Return an unstored column's cell for each of the model's documents. A missing document has a blank."""
        cells = np.full(len(self.passage_counts), "", object)
        for chunk, indices, matched in self._select_documents(np.ones(len(cells), bool), with_metadata=True):
            if values := self._get_unstored_columns(chunk).get(column):
                cells[matched] = [values[index] for index in indices]
        if not cells.any():
            raise InputError(self._name, f"none of its training documents has a value in the column '{column}'.")
        return cells[self.source_of_row].tolist()


def load_unstored_column(model: Fitted, column: str) -> list[str]:
    """Return a column that the model does not store, with a cell for each document. The corpus is read at most once."""
    cache = model.documents.unstored_metadata
    if column not in cache:
        try:
            cache[column] = TrainingCorpus(model).read_column(column)
        except (InputError, UsageError) as error:
            advice = f"To store it, train with --keep-columns {shlex.quote(column)}."
            error.add_note(f"The model does not store the column '{column}', so it needs the corpus. {advice}")
            raise
    return cache[column]
