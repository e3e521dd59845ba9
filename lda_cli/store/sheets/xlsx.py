"""Rows as an Excel workbook, in which text is always text."""

import datetime
import decimal
import functools
import math
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO, Any

from lda_cli.corpus.chunks import Formatted
from lda_cli.errors import InputError
from lda_cli.settings.limits import MAX_COLUMNS, MAX_WORKBOOK_ROWS
from lda_cli.store.sheets.cells import as_text
from lda_cli.store.sheets.sheet import Page, Sheet
lazy from lda_cli.store.sheets.streaming_workbook import create_workbook

MOST_CHARACTERS = 32_767  # in UTF-16 code units
EXACT_DIGITS = 15
EXACT_BELOW = 10**EXACT_DIGITS
COLUMN_WIDTH = 18
FIRST_YEAR = 1900
CREATED = datetime.datetime(2000, 1, 1)  # so that the same rows give the same bytes
TIME_FORMATS = {datetime.datetime: "yyyy-mm-dd hh:mm:ss", datetime.date: "yyyy-mm-dd", datetime.time: "hh:mm:ss"}


def _fits_excel(moment: Any) -> bool:
    return getattr(moment, "tzinfo", None) is None and getattr(moment, "year", FIRST_YEAR) >= FIRST_YEAR


def _convert_decimal(value: decimal.Decimal) -> float | decimal.Decimal:
    """Return a float if Excel's digits hold the value exactly, however many zeros its scale adds."""
    number = float(value)
    return number if decimal.Decimal(f"{number:.{EXACT_DIGITS}g}") == value else value


def _is_exact_number(value: Any) -> bool:
    """A longer integer is likely to be an id, and Excel would round it."""
    return math.isfinite(value) if isinstance(value, float) else isinstance(value, int) and abs(value) < EXACT_BELOW


class _Worksheet:
    def __init__(self, book: Any, sheet: Any, target: Path) -> None:
        self._sheet = sheet
        self._target = target
        self._bold = book.add_format({"bold": True})
        self._format = functools.cache(
            lambda code: book.add_format({"num_format": code}) if code not in (None, "General") else None
        )

    def _too_large(self, cause: str, row: int | None = None) -> InputError:
        return InputError(self._target, f"{cause}, more than a workbook holds. Write .csv or .parquet.", row, "row")

    def _write_text(self, row: int, column: int, text: str, style: Any = None) -> None:
        if 2 * len(text) > MOST_CHARACTERS and (length := len(text.encode("utf-16-le")) // 2) > MOST_CHARACTERS:
            unit = "characters" if length == len(text) else "characters, counting each emoji as two"
            raise self._too_large(f"a cell has {length:,} {unit}", row + 1)
        if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take this for its own markup
            self._sheet.write_rich_string(row, column, "<", "r", text[2:])
        elif text:
            self._sheet.write_string(row, column, text, style)

    def _write_value(self, row: int, column: int, value: Any) -> None:
        original = value
        code = None
        if isinstance(value, Formatted):
            value, code, _ = value
        elif isinstance(value, decimal.Decimal):
            value = _convert_decimal(value)
        elif not isinstance(value, int | float):
            code = next((code for kind, code in TIME_FORMATS.items() if isinstance(value, kind)), None)
        if isinstance(value, bool):
            self._sheet.write_boolean(row, column, value)
        elif _is_exact_number(value) or (code and isinstance(value, int | float)):
            self._sheet.write_number(row, column, value, self._format(code))
        elif code and _fits_excel(value):
            self._sheet.write_datetime(row, column, value, self._format(code))
        else:
            self._write_text(row, column, as_text(original))

    def write_all(self, header: list[str], rows: Iterable[tuple[Sequence[Any], bool]], hidden: list[int]) -> None:
        """Write each row's cells, and hide it if its flag is set. `hidden` has the indexes of hidden columns."""
        if len(header) > MAX_COLUMNS:
            raise self._too_large(f"{len(header):,} columns")
        self._sheet.set_column(0, len(header) - 1, COLUMN_WIDTH)
        for column in hidden:
            self._sheet.set_column(column, column, COLUMN_WIDTH, None, {"hidden": True})
        self._sheet.freeze_panes(1, 0)
        for column, name in enumerate(header):
            self._write_text(0, column, name, self._bold)
        row = 0
        for row, (cells, is_hidden) in enumerate(rows, 1):
            if row == MAX_WORKBOOK_ROWS:
                raise self._too_large(f"over {MAX_WORKBOOK_ROWS - 1:,} rows")
            if is_hidden:
                self._sheet.set_row(row, options={"hidden": True})
            for column, value in enumerate(cells):
                if isinstance(value, str):
                    self._write_text(row, column, value)
                elif value is not None:
                    self._write_value(row, column, value)
        self._sheet.autofilter(0, 0, row, len(header) - 1)


def _iterate_rows(pages: Iterable[Page], names: list[str]) -> Iterator[tuple[Sequence[Any], bool]]:
    for page in pages:
        for index, cells in enumerate(zip(*page.columns(names), strict=True)):
            yield cells, index in page.hidden_rows


class Xlsx(Sheet):
    """A column is hidden if any input hides it."""

    can_hide_cells = True
    _hidden_columns: frozenset[str] = frozenset()

    def _survey(self, page: Page) -> None:
        self._hidden_columns |= page.hidden_columns

    def _write(self, file: IO[bytes], names: list[str], pages: Iterable[Page]) -> None:
        hidden = [index for index, name in enumerate(names) if name in self._hidden_columns]
        with create_workbook(file) as (book, sheet):
            book.set_properties({"created": CREATED})
            _Worksheet(book, sheet, self._target).write_all(self._header(names), _iterate_rows(pages, names), hidden)
