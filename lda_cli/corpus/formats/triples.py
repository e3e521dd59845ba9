"""Formats with a `document word count` line for each cell: UCI and Matrix Market."""

import itertools
import re
from collections.abc import Iterator

import numpy as np

from lda_cli.corpus.chunks import Bags, Labels
from lda_cli.corpus.formats.bags import Expander
from lda_cli.corpus.source import Source
from lda_cli.runtime import machine
from lda_cli.runtime.arrays import Array, offsets_of
from lda_cli.settings import Reading
from lda_cli.settings.limits import MAX_DOCUMENTS

Lines = Iterator[tuple[int, str]]

BANNER = (
    r"%%matrixmarket matrix (?P<layout>coordinate|array) "
    r"(?P<kind>real|double|(?:unsigned-)?integer|pattern) (?P<shape>general|symmetric)"
)


def _data_lines(lines: Lines) -> Lines:
    return ((number, line) for number, line in lines if line.strip() and not line.startswith("%"))


def _sizes(source: Source, lines: Lines, names: list[str]) -> list[int]:
    number, line = next(lines, (None, ""))
    fields = line.split()
    if len(fields) != len(names) or not all(
        field.isascii() and field.isdigit() and len(field) < 19 for field in fields
    ):
        raise source.error(f"expected the number of {', '.join(names)}, but found '{line.strip()[:60]}'.", number)
    if names[0] == "documents" and int(fields[0]) > MAX_DOCUMENTS:
        raise source.error(f"{fields[0]} documents are more than the limit of {MAX_DOCUMENTS:,}.", number)
    return list(map(int, fields))


def _numbers(source: Source, lines: Lines, columns: int) -> Iterator[tuple[tuple[int, ...], Array]]:
    """Runs of line numbers, with those lines as a table."""

    def parse(texts: tuple[str, ...]) -> Array | None:
        try:
            table = np.loadtxt(texts, ndmin=2, comments=None)
        except ValueError:
            return None
        return table if table.shape[1] == columns else None

    for run in itertools.batched(lines, 1 << 15, strict=False):
        numbers, texts = zip(*run, strict=True)
        if (table := parse(texts)) is None:
            number, text = next((line for line in run if parse(line[1:]) is None), run[0])
            raise source.error(f"expected {columns} numbers, but found '{text.strip()[:60]}'.", number)
        yield numbers, table


def _dense_cells(places: Array, n_rows: int, symmetric: bool) -> tuple[Array, Array]:
    """Rows and columns from 1, for values listed column after column. A symmetric column starts at the diagonal."""
    if not symmetric:
        columns, rows = np.divmod(places, max(n_rows, 1))
        return rows + 1, columns + 1
    starts = offsets_of(np.arange(n_rows, 0, -1))
    columns = np.searchsorted(starts, places, "right")
    return places - starts[columns - 1] + columns, columns


def _read_cells(
    source: Source, reading: Reading, lines: Lines, sizes: list[int], columns: int = 3, symmetric: bool = False
) -> Iterator[Bags]:
    """Lines hold a whole cell, or two numbers for a count of 1, or just the count, column after column."""
    n_documents, n_words, n_cells = sizes
    machine.require_memory(32 * n_documents, f"{source.name} declares {n_documents:,} documents. Reading them")
    expander = Expander.for_file(source, reading, base=1)
    if expander.vocabulary:
        expander.vocabulary.require_fit((n_documents, n_words), source.name)
    found = 0
    runs = [np.zeros((0, 3), np.int32)]
    for numbers, table in _numbers(source, lines, columns):
        if columns == 1:
            table = np.column_stack(
                (*_dense_cells(np.arange(found, found + len(table)), n_documents, symmetric), table)
            )
        elif columns == 2:
            table = np.column_stack((table, np.ones(len(table))))
        for name, ids, size in (("document", table[:, 0], n_documents), ("word", table[:, 1], n_words)):
            if (bad := ~((ids >= 1) & (ids <= size)) | (ids != np.floor(ids))).any():
                cause = f"the {name} id {ids[bad.argmax()]:.10g} is outside the declared range, 1 to {size}."
                raise source.error(cause, numbers[bad.argmax()])
        expander.check(table[:, 1], table[:, 2], numbers.__getitem__)
        found += len(table)
        runs.append(table[table[:, 2] > 0].astype(np.int32))
    if found != n_cells:
        raise source.error(f"the header declares {n_cells:,} entries, but {found:,} follow.")
    cells = np.concatenate(runs)
    del runs
    if symmetric:
        cells = np.concatenate((cells, cells[cells[:, 0] != cells[:, 1]][:, [1, 0, 2]]))
    if (np.diff(cells[:, 0]) < 0).any():
        cells = cells[np.argsort(cells[:, 0], kind="stable")]
    yield expander.declared()
    starts = offsets_of(np.bincount(cells[:, 0] - 1, minlength=n_documents))
    yield from expander.expand(starts, cells[:, 1], cells[:, 2], Labels())


def read_uci(source: Source, reading: Reading, usual: Reading) -> Iterator[Bags]:
    lines = _data_lines(source.lines())
    sizes = [_sizes(source, lines, [name])[0] for name in ("documents", "words", "entries")]
    return _read_cells(source, reading, lines, sizes)


def read_mm(source: Source, reading: Reading, usual: Reading) -> Iterator[Bags]:
    lines = source.lines()
    number, banner = next((line for line in lines if line[1].strip()), (1, ""))
    found = re.fullmatch(BANNER, " ".join(banner.lower().split()))
    if not found:
        raise source.error(
            f"expected a Matrix Market banner for a matrix of counts, but found '{banner[:70]}'.", number
        )
    lines = _data_lines(lines)
    symmetric = found["shape"] == "symmetric"
    if found["layout"] == "array":
        rows, columns = _sizes(source, lines, ["documents", "words"])
        n_cells = rows * (rows + 1) // 2 if symmetric else rows * columns
        numbers_a_line = 1
    else:
        rows, columns, n_cells = _sizes(source, lines, ["documents", "words", "entries"])
        numbers_a_line = 2 if found["kind"] == "pattern" else 3
    if symmetric and rows != columns:
        raise source.error("a symmetric matrix must be square.", number)
    return _read_cells(source, reading, lines, [rows, columns, n_cells], numbers_a_line, symmetric)
