"""An XlsxWriter workbook of one sheet, in constant memory and with no named temporary file.

XlsxWriter's own `constant_memory` mode keeps the rows in named files, which SIGKILL would leave behind. Here it writes
them to an anonymous file and packages everything else in memory, and the two are joined in the output.
"""

import contextlib
import io
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from typing import IO, Any

from xlsxwriter import Workbook
from xlsxwriter.worksheet import Worksheet

SHEET_MEMBER = "xl/worksheets/sheet1.xml"


class _Worksheet(Worksheet):  # type: ignore[misc]
    def _write_optimized_sheet_data(self) -> None:
        self.fh.write("<sheetData></sheetData>")

    def _xml_number_element(self, number: float, attributes: list[tuple[str, Any]]) -> None:
        """XlsxWriter keeps 16 digits, and a double may need 17."""
        if float(f"{number:.16G}") == number:
            super()._xml_number_element(number, attributes)
        else:
            self._xml_start_tag("c", attributes)
            self._write_cell_value(number)
            self._xml_end_tag("c")


def _write_package(package: IO[bytes], rows: IO[bytes], file: IO[bytes]) -> None:
    """Copy `package` to `file`, with the XML of `rows` inserted in its sheet."""
    with zipfile.ZipFile(package) as source, zipfile.ZipFile(file, "w") as target:
        for member in source.infolist():
            content = source.read(member)
            if member.filename != SHEET_MEMBER:
                target.writestr(member, content)
                continue
            index = content.index(b"</sheetData>")
            member.file_size += rows.seek(0, io.SEEK_END)  # from which zipfile decides on ZIP64
            rows.seek(0)
            with target.open(member, "w") as sheet:
                sheet.write(content[:index])
                shutil.copyfileobj(rows, sheet)
                sheet.write(content[index:])


@contextlib.contextmanager
def create_workbook(file: IO[bytes]) -> Iterator[tuple[Any, Any]]:
    """Yield a workbook and its sheet, to be filled in row order. It is written to `file` if the block succeeds."""
    package = io.BytesIO()
    with tempfile.TemporaryFile() as spool, io.TextIOWrapper(spool, "utf-8") as rows:
        book = Workbook(package, {"in_memory": True})
        sheet = book.add_worksheet(worksheet_class=_Worksheet)
        sheet.constant_memory = True
        sheet.fh = rows
        yield book, sheet
        book.close()
        rows.flush()
        _write_package(package, spool, file)
