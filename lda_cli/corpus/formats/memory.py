"""Documents that a Python program holds: tables, records, texts, lists of tokens, bags of words and matrices."""

import contextlib
import itertools
import numbers
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from lda_cli.corpus.chunks import Bags, Chunk, Labels, Text, join_tokens
from lda_cli.corpus.formats.bags import Expander
from lda_cli.corpus.formats.columns import find_column, name_columns, text_names
from lda_cli.corpus.formats.records import is_missing, read_records
from lda_cli.corpus.formats.token_lists import unlisted
from lda_cli.corpus.formats.vocabulary import Vocabulary
from lda_cli.corpus.ledger import Ledger
from lda_cli.corpus.source import Place, Source
from lda_cli.errors import InputError, UsageError
from lda_cli.runtime.arrays import Array, offsets_of
from lda_cli.settings import Reading

RUN = 1000  # documents converted at a time
TOKEN_SPACES = 9  # a token may be a phrase or a name, but not a sentence
PLACE = Place("the documents", "document")
ACCEPTED = (
    "Give a path, a DataFrame, records, texts, lists of tokens, bags of (id, count), "
    "or a matrix of counts with vocabulary=[...]."
)

Numbered = Iterator[tuple[int, Any]]


def _is_instance(value: object, module: str, name: str) -> bool:
    """Without importing the library: nobody holds its objects unless it is loaded."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def _is_matrix(documents: Any) -> bool:
    if isinstance(documents, np.ndarray):
        return documents.ndim == 2 and documents.dtype.kind in "biuf"
    return (
        any(_is_instance(documents, "scipy.sparse", name) for name in ("sparray", "spmatrix")) and documents.ndim == 2
    )


def _is_sequence(value: object) -> bool:
    is_scalar = isinstance(value, str | bytes | bytearray | Mapping) or getattr(value, "ndim", 1) == 0
    return isinstance(value, Iterable) and not is_scalar


def _unreadable(what: object, number: int | None = None) -> InputError:
    return PLACE.error(f"cannot read this {type(what).__name__}. {ACCEPTED}", number)


def _allow_only(reading: Reading, shape: str, *allowed: str) -> None:
    for name, default in Reading.defaults().items():
        if name not in (*allowed, "metadata") and getattr(reading, name) != default:
            raise UsageError(f"{name} means nothing for {shape}.")


def _vocabulary(reading: Reading, ledger: Ledger | None) -> Vocabulary | None:
    if isinstance(reading.vocabulary, Path):
        return Vocabulary.read(Source(reading.vocabulary, reading.encoding, ledger))
    return Vocabulary("the vocabulary", reading.vocabulary) if reading.vocabulary else None


def _expand(expander: Expander, cells: Array, ids: Array, counts: Array, before: int) -> Iterator[Bags]:
    expander.check(ids, counts, lambda cell: before + int(np.searchsorted(cells, cell, "right")))
    return expander.expand(cells, ids, counts, Labels())


def _read_matrix(matrix: Any, vocabulary: Vocabulary | None) -> Iterator[Bags]:
    if vocabulary is None:
        raise UsageError("A matrix of counts needs vocabulary=[...], with a word for each column.")
    if matrix.dtype.kind not in "biuf":
        raise _unreadable(matrix)
    vocabulary.require_fit(matrix.shape, "the matrix")
    expander = Expander(PLACE, vocabulary, base=0)
    yield expander.declared()
    rows = np.asarray(matrix) if isinstance(matrix, np.ndarray) else matrix.tocsr()
    for first in range(0, rows.shape[0], 4 * RUN):
        part = rows[first : first + 4 * RUN]
        if isinstance(part, np.ndarray):
            documents, ids = np.nonzero(part)
            cells = np.searchsorted(documents, np.arange(len(part) + 1))
            counts = part[documents, ids]
        else:
            cells = part.indptr
            ids = part.indices
            counts = part.data
        yield from _expand(expander, cells, ids, counts.astype(float), first)


def _read_bags(documents: Numbered, reading: Reading, ledger: Ledger | None) -> Iterator[Bags]:
    def pairs_of(number: int, bag: Any) -> Array:
        if is_missing(bag) or (isinstance(bag, list) and not bag):
            return np.zeros((0, 2))
        with contextlib.suppress(ValueError):
            pairs = np.array(bag)
            if pairs.shape[1:] == (2,) and pairs.dtype.kind in "iuf":
                return pairs.astype(float)
        raise PLACE.error("expected (id, count) pairs of ordinary numbers.", number)

    expander = Expander(PLACE, _vocabulary(reading, ledger), base=0)
    yield expander.declared()
    for run in itertools.batched(documents, RUN, strict=False):
        bags = [pairs_of(*document) for document in run]
        ids, counts = np.concatenate(bags).T
        yield from _expand(expander, offsets_of(list(map(len, bags))), ids, counts, before=run[0][0] - 1)
    if isinstance(reading.vocabulary, Path):
        expander.require_no_heading(reading)


def _is_pair(item: Any) -> bool:
    return isinstance(item, tuple | list) and len(item) == 2 and all(isinstance(x, numbers.Real) for x in item)


def _read_texts(documents: Numbered) -> Iterator[Text]:
    def text_of(number: int, document: Any) -> str:
        if isinstance(document, str):
            return unlisted(document)
        if is_missing(document):
            return ""
        if not isinstance(document, list):
            raise _unreadable(document, number)
        for kind in set(map(type, document)):
            if not issubclass(kind, str):
                raise PLACE.error(f"a token must be text, not {kind.__name__}. {ACCEPTED}", number)
        return join_tokens(document)

    for run in itertools.batched(documents, RUN, strict=False):
        chunk = Text.of([text_of(*document) for document in run], Labels())
        try:
            chunk.lines.encode()
        except UnicodeError as error:
            number = run[0][0] + chunk.lines.count("\n", 0, getattr(error, "start", 0))
            raise PLACE.error("the text is not valid Unicode.", number) from None
        yield chunk


def _records(documents: Numbered) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, record in documents:
        if not isinstance(record, Mapping):
            raise PLACE.error("expected a record, as in the documents before it.", number)
        yield number, {str(key): value for key, value in record.items()}


def _read_frame(frame: Any, reading: Reading, usual: Reading) -> Iterator[Text]:
    """An index with a name or with text is a column like any other, and gives the ids unless a column does."""
    if all(name is None for name in frame.index.names) and frame.index.dtype.kind in "iu":
        frame = frame.reset_index(drop=True)
    else:
        gives_ids = frame.index.nlevels == 1 and frame.index.is_unique and not frame.index.hasnans
        has_ids = find_column(list(map(str, frame.columns)), reading.id_column, usual.id_column, "id")
        repeats_a_column = any(name in frame.columns for name in frame.index.names)
        frame = frame.reset_index(drop=repeats_a_column, allow_duplicates=True)
        if gives_ids and not has_ids and not repeats_a_column:
            usual = Reading(text_column=usual.text_column, id_column=str(frame.columns[0]))
    names = list(map(str, frame.columns))
    if len(set(names)) < len(names):
        names = name_columns(PLACE, names, reading, usual, None)
    if len(names) > 1 and not find_column(names, *text_names(reading, usual)) and _is_matrix(frame.head().to_numpy()):
        raise PLACE.error("it has no text. For counts, give frame.to_numpy() with vocabulary=list(frame.columns).")
    records = (dict(zip(names, row, strict=True)) for row in frame.itertuples(index=False, name=None))
    return read_records(PLACE, enumerate(records, 1), reading, usual)


def _listed(documents: Iterable[Any]) -> Numbered:
    """Any sequence becomes a list. A table's row must not pass for one of tokens, where its text would be one word."""
    for number, document in enumerate(documents, 1):
        if not _is_sequence(document):
            yield number, document
            continue
        items = list(document)
        is_row = isinstance(document, tuple) or _is_instance(document, "pandas", "Series")
        most_spaces = 0 if is_row or getattr(documents, "ndim", 1) == 2 else TOKEN_SPACES
        spaced = [item for item in items if isinstance(item, str) and " " in item]
        if any(item.strip().count(" ") > most_spaces for item in spaced):
            advice = "Give the texts alone, or the table as a DataFrame or as dictionaries."
            raise PLACE.error(f"this seems to be a table's row, not a list of tokens. {advice}", number)
        yield number, items


def _read_iterable(
    documents: Iterable[Any], reading: Reading, usual: Reading, ledger: Ledger | None
) -> Iterator[Chunk]:
    """The first document with anything in it shows what they all are."""
    listed = _listed(documents)
    top: list[tuple[int, Any]] = []
    example = None
    for number, item in listed:
        top.append((number, item))
        if not is_missing(item) and not (isinstance(item, list) and not item):
            example = item
            break
    numbered = itertools.chain(top, listed)
    if isinstance(example, Mapping):
        _allow_only(reading, "records", "text_column", "id_column")
        return read_records(PLACE, _records(numbered), reading, usual)
    if (isinstance(example, list) and _is_pair(example[0])) or (example is None and reading.vocabulary):
        _allow_only(reading, "bags of words", "vocabulary", "encoding")
        return _read_bags(numbered, reading, ledger)
    if isinstance(example, list) and isinstance(example[0], numbers.Real):
        raise PLACE.error("lists of numbers could be ids or counts. Give counts as a NumPy array.", top[-1][0])
    _allow_only(reading, "texts or lists of tokens", "encoding")
    return _read_texts(numbered)


def read_memory(documents: Any, reading: Reading, usual: Reading, ledger: Ledger | None) -> Iterator[Chunk]:
    if _is_matrix(documents):
        _allow_only(reading, "a matrix", "vocabulary", "encoding")
        return _read_matrix(documents, _vocabulary(reading, ledger))
    if _is_instance(documents, "pandas", "DataFrame"):
        _allow_only(reading, "a DataFrame", "text_column", "id_column")
        return _read_frame(documents, reading, usual)
    has_ids = _is_instance(documents, "pandas", "Series") and documents.index.inferred_type == "string"
    if has_ids and not reading.vocabulary:
        _allow_only(reading, "a Series")
        return _read_frame(documents.to_frame("text"), reading, Reading())
    # A set has no order, and another library's table would yield its columns.
    is_table = hasattr(type(documents), "columns") or hasattr(type(documents), "__dataframe__")
    if not _is_sequence(documents) or isinstance(documents, set | frozenset) or is_table:
        raise _unreadable(documents)
    return _read_iterable(documents, reading, usual, ledger)
