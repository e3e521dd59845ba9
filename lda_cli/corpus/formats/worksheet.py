"""A workbook's rows from openpyxl, within the limits of size, and with what the sheet hides."""

import re
import zipfile
from collections.abc import Iterator, Mapping
from typing import IO, Any, NamedTuple

from openpyxl.cell.read_only import EMPTY_CELL, ReadOnlyCell
from openpyxl.reader.excel import ExcelReader
from openpyxl.worksheet._reader import WorkSheetParser

from lda_cli.corpus.source import Place
from lda_cli.settings.limits import MAX_COLUMNS, MAX_WORKBOOK_ROW_BYTES, MAX_WORKBOOK_ROWS

RECORD_END = re.compile(rb"</(?:\w+:)?(?:row|si)>")  # of a row, or of a shared string
SCAN_BYTES = 1 << 20


class SheetRow(NamedTuple):
    cells: list[Any]  # openpyxl's, from column A
    is_hidden: bool = False


class _BoundedArchive(zipfile.ZipFile):
    """Refuses a member with an oversized row before the XML parser, which would hold all of it, reads any."""

    def __init__(self, file: IO[bytes], source: Place) -> None:
        super().__init__(file)
        self._source = source
        self._unchecked = {info.filename for info in self.infolist() if info.file_size > MAX_WORKBOOK_ROW_BYTES}

    def open(self, name: Any, *arguments: Any, **keywords: Any) -> IO[bytes]:
        if name in self._unchecked:
            self._unchecked.remove(name)
            with super().open(name) as member:
                row_bytes = 0
                while block := member.read(SCAN_BYTES):
                    row_bytes = 0 if RECORD_END.search(block) else row_bytes + len(block)
                    if row_bytes > MAX_WORKBOOK_ROW_BYTES:
                        limit = f"the limit of {MAX_WORKBOOK_ROW_BYTES:,} bytes"
                        raise self._source.error(f"a row or a cell in {name} is longer than {limit}.")
        return super().open(name, *arguments, **keywords)


def load_workbook(file: IO[bytes], source: Place) -> Any:
    """Return a read-only openpyxl workbook, in which formulas are their saved values."""
    reader = ExcelReader(file, read_only=True, data_only=True, keep_links=False)
    reader.archive = _BoundedArchive(file, source)
    reader.read()
    return reader.wb


def _is_hidden(attributes: Mapping[str, str], size_attribute: str) -> bool:
    return attributes.get("hidden") in ("1", "true") or float(attributes.get(size_attribute, 1)) == 0


class WorksheetReader:
    """Iterate once, for each row from row 1. `hidden_columns` has their indexes once a row has been read.

    This calls the parser behind openpyxl's `iter_rows`, which discards what is hidden, silently drops rows and cells
    that are out of order, and fills a gap of any size.
    """

    def __init__(self, sheet: Any, place: Place) -> None:
        self.hidden_columns: set[int] = set()
        self._sheet = sheet
        self._place = place

    def _arrange_cells(self, number: int, cells: list[dict[str, Any]]) -> list[Any]:
        width = max((cell["column"] for cell in cells), default=0)
        if width > MAX_COLUMNS:
            raise self._place.error(f"column {width:,} is past the limit of {MAX_COLUMNS:,} columns.", number)
        row = [EMPTY_CELL] * width
        for cell in cells:
            row[cell["column"] - 1] = ReadOnlyCell(self._sheet, **cell)
        return row

    def __iter__(self) -> Iterator[SheetRow]:
        book = self._sheet.parent
        with self._sheet._get_source() as xml:
            parser = WorkSheetParser(
                xml, self._sheet._shared_strings, True, book.epoch, book._date_formats, book._timedelta_formats
            )
            previous = 0
            for number, cells in parser.parse():
                if number > MAX_WORKBOOK_ROWS:
                    raise self._place.error(f"past the limit of {MAX_WORKBOOK_ROWS:,} rows in a sheet.", number)
                if number <= previous:
                    raise self._place.error(f"out of order, after row {previous}. Save the workbook again.", number)
                while parser.column_dimensions:
                    _, span = parser.column_dimensions.popitem()
                    if _is_hidden(span, "width"):
                        last = min(int(span.get("max", span["min"])), MAX_COLUMNS)
                        self.hidden_columns.update(range(int(span["min"]) - 1, last))
                yield from (SheetRow([]) for _ in range(previous + 1, number))
                attributes = parser.row_dimensions.pop(str(number), None)
                yield SheetRow(self._arrange_cells(number, cells), bool(attributes) and _is_hidden(attributes, "ht"))
                previous = number
