"""Saved state: named sequences of records of named arrays, and the checks that make one from a file safe to use.

Each sequence is read once, so that a large state never has to be in memory. What does not fit raises
ValueError or KeyError.
"""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from lda_cli.runtime.arrays import Array, Assignments, Rows
lazy from lda_cli.models.cells import Cells

Record = Mapping[str, Array]
State = Mapping[str, Iterable[Record]]


def records(parts: Iterable[Rows | Assignments]) -> Iterator[Record]:
    return (part._asdict() for part in parts)


def only(state: State, name: str) -> Record:
    (record,) = state[name]
    return record


def load_into(targets: Record, record: Record) -> None:
    """Copy arrays into those of the same names and shapes."""
    for name, target in targets.items():
        array = record[name]
        same_kind = array.dtype.kind == target.dtype.kind and np.can_cast(array.dtype, target.dtype)
        if array.shape != target.shape or not same_kind or not (array >= 0).all():
            raise ValueError(f"{name} does not fit")
        target[...] = array


def _check_sparse(offsets: Array, columns: Array, values: Array, n_columns: int, name: str) -> None:
    ends = offsets[:1].tolist() + offsets[-1:].tolist()
    if ends != [0, len(columns)] or (np.diff(offsets) < 0).any() or offsets.min() < 0:
        raise ValueError(f"{name} have bad offsets")
    if len(values) != len(columns) or not 0 <= columns.min(initial=0) <= columns.max(initial=0) < n_columns:
        raise ValueError(f"{name} are out of range")
    if not (np.isfinite(values) & (values > 0)).all():
        raise ValueError(f"{name} have bad values")


def _types(arrays: Iterable[Array]) -> list[str]:
    return [array.dtype.str for array in arrays if array.ndim == 1]


def checked_rows(saved: Iterable[Record], n_documents: int, n_topics: int) -> Iterator[Rows]:
    for record in saved:
        rows = Rows(*(record[name] for name in Rows._fields))
        if _types(rows) not in (["<i8", "<u2", "<f4"], ["<i8", "<u2", "<f8"]):
            raise ValueError("document rows have the wrong types")
        _check_sparse(*rows, n_topics, "document rows")
        n_documents -= rows.n_documents
        if n_documents < 0:
            raise ValueError("document rows are out of range")
        yield rows
    if n_documents:
        raise ValueError("document rows are missing")


def checked_cells(record: Record, n_rows: int, n_columns: int) -> Cells:
    cells = Cells(*(record[name] for name in Cells._fields))
    if _types(cells) != ["<i8", "<i4", "<f4"] or cells.n_rows != n_rows:
        raise ValueError("counts have the wrong types")
    _check_sparse(*cells, n_columns, "counts")
    return cells


def checked_assignments(saved: Iterable[Record], n_tokens: int, n_topics: int) -> Iterator[Assignments]:
    for record in saved:
        topics = record["topics"]
        n_tokens -= topics.size
        if (topics.dtype.str, topics.ndim) != ("<u2", 1) or topics.max(initial=0) >= n_topics or n_tokens < 0:
            raise ValueError("topic assignments are out of range")
        yield Assignments(topics)
    if n_tokens:
        raise ValueError("topic assignments are missing")
