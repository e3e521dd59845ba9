"""Recognising a model's training documents among others, by their content keys or else by their ids and lengths."""

import contextlib
from typing import NamedTuple

import numpy as np

from lda_cli.corpus.chunks import Labels
from lda_cli.corpus.content_keys import compute_content_keys
from lda_cli.errors import InputError, UsageError
from lda_cli.models.fitted import Fitted
from lda_cli.runtime.arrays import Array
from lda_cli.settings import Reading

NO_MATCH = -1
MIN_UNIQUE_TOKENS = 10  # shorter documents can have equal bags of words by chance
MIN_LENGTH_AGREEMENT = 0.8  # of the documents that have a training document's id
MAX_CHANCE_AGREEMENT = 0.5
MIN_ID_PAIRS = 10


class DocumentIndex(NamedTuple):
    """What identifies each of some documents."""

    labels: Labels
    lengths: Array  # (documents): tokens that the model knows
    keys: Array | None  # uint64 (documents): content keys, if they are known
    has_ids: bool = False  # False if the ids may be row numbers, which shift when a document is inserted

    @property
    def ids(self) -> list[str]:
        return self.labels.names(0, len(self.lengths))


def index_training_documents(model: Fitted) -> DocumentIndex:
    """Return the index of a model's documents. If it stores no content keys, they come from its unchanged corpus."""
    documents = model.documents
    if (keys := documents.content_keys) is None:
        with contextlib.suppress(InputError, UsageError):
            keys = compute_content_keys(model.training_text([], Reading()))
    return DocumentIndex(documents.labels, documents.lengths, keys, model.record.has_ids)


def _match_ids(training: DocumentIndex, documents: DocumentIndex) -> Array:
    row_by_id = {identifier: row for row, identifier in enumerate(training.ids)}
    rows = np.array([row_by_id.get(identifier, NO_MATCH) for identifier in documents.ids], np.int64)
    return np.where(documents.lengths > 0, rows, NO_MATCH)


def _match_ids_and_lengths(training: DocumentIndex, documents: DocumentIndex) -> Array:
    """Any two corpora can have the ids 1, 2, 3. So ids count only if far more lengths agree than chance would give."""
    rows = _match_ids(training, documents)
    is_paired = rows != NO_MATCH
    agrees = is_paired & (training.lengths[rows] == documents.lengths)
    by_chance = np.roll(training.lengths[rows[is_paired]], 1) == documents.lengths[is_paired]
    is_informative = len(by_chance) >= MIN_ID_PAIRS and by_chance.mean() <= MAX_CHANCE_AGREEMENT
    return np.where(agrees & (is_informative and agrees[is_paired].mean() >= MIN_LENGTH_AGREEMENT), rows, NO_MATCH)


def find_copies(training: DocumentIndex, documents: DocumentIndex) -> Array:
    """Return, for each document, the row of a training document with the same bag of words, or NO_MATCH."""
    if training.keys is None or documents.keys is None:
        return _match_ids_and_lengths(training, documents)
    keys, rows = np.unique(training.keys, return_index=True)
    indices = np.searchsorted(keys, documents.keys).clip(max=len(keys) - 1)
    return np.where((keys[indices] == documents.keys) & (documents.lengths > 0), rows[indices], NO_MATCH)


def find_unique_keys(keys: Array) -> Array:
    """Return a mask of the keys that occur once."""
    _, inverse, counts = np.unique(keys, return_inverse=True, return_counts=True)
    return counts[inverse] == 1


def identify_documents(training: DocumentIndex, documents: DocumentIndex) -> Array:
    """Return, for each document, the row of the very training document that it is, or NO_MATCH. No row occurs twice.

    A document must have its training document's words and id. Where either corpus has no ids, it must instead be in
    a run of unchanged documents from the start, or have words that no other document has.
    """
    if training.keys is None or documents.keys is None:
        return _match_ids_and_lengths(training, documents)
    if training.has_ids and documents.has_ids:
        rows = _match_ids(training, documents)
        return np.where(training.keys[rows] == documents.keys, rows, NO_MATCH)
    rows = find_copies(training, documents)
    is_same_corpus = 2 * np.count_nonzero(rows != NO_MATCH) > np.count_nonzero(training.lengths)
    is_unique = find_unique_keys(training.keys)[rows] & find_unique_keys(documents.keys)
    rows[~is_unique | ~(is_same_corpus | (documents.lengths >= MIN_UNIQUE_TOKENS))] = NO_MATCH
    shared_count = min(len(rows), len(training.keys))
    prefix = np.flatnonzero(np.logical_and.accumulate(training.keys[:shared_count] == documents.keys[:shared_count]))
    rows[prefix] = np.where(documents.lengths[prefix] > 0, prefix, NO_MATCH)
    return rows
