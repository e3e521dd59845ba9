"""CSV and TSV, as spreadsheets, survey tools and scripts really write them."""

import itertools
from collections.abc import Iterator

from lda_cli.corpus.chunks import Text, TextRow
from lda_cli.corpus.formats.cells import Row, Table
from lda_cli.corpus.formats.columns import Gaps, choose_columns, documents_from, name_columns, text_names
from lda_cli.corpus.formats.headers import further_headings, is_blank, report_titles
from lda_cli.corpus.source import Source
from lda_cli.corpus.tables import restore
from lda_cli.settings import Reading

SAMPLE_ROWS = 30
ROW_NAMES = "row.names"


class _Delimited:
    def __init__(self, source: Source, reading: Reading, usual: Reading, separators: str) -> None:
        self._source = source
        self._table = Table(source, separators, text_names(reading, usual))
        self._rows = iter(self._table)
        self._header = next(self._rows)
        cells = self._header.cells
        self.names = name_columns(source, list(map(restore, cells)), reading, usual, self._header.line)
        self._unnamed = [name for name, cell in zip(self.names, cells, strict=True) if not cell.strip()]
        self._quotes_all_text = self._header.typed == self._table.separator.join(f'"{cell}"' for cell in cells)
        advice = self._table.header_advice
        self.text, self.identifier = choose_columns(source, self.names, reading, usual, self._header.line, advice)
        report_titles(source, self._header.line - 1)
        self._text_place = self.names.index(self.text)

    def _has_row_names(self, top: list[Row]) -> bool:
        """R's write.table starts each row with its name, and gives that column no heading."""
        rows = [row for row in top if not is_blank(row.cells)]
        if not rows or any(len(row.cells) != len(self.names) + 1 for row in rows):
            return False
        ends_in_separator = any(row.typed.endswith(self._table.separator) for row in rows)
        if self._quotes_all_text and not ends_in_separator and all(row.typed.startswith('"') for row in rows):
            return True
        numbered = all(row.cells[0] == str(number) for number, row in enumerate(rows, 1))
        text_could_be_shifted = not is_blank([row.cells[self._text_place + 1] for row in rows])
        if numbered and ends_in_separator and text_could_be_shifted and self.names[0] != self.identifier:
            raise self._source.error(
                "each row has one cell more than the header, which may be R's row names or a separator at the end. "
                "Write it with row.names = FALSE, or add the missing heading.",
                rows[0].line,
            )
        return False

    def _check_length(self, line: int, cells: list[str], previous_length: int) -> None:
        width = len(self.names)
        if 1 < previous_length < width == previous_length + len(cells) - 1 and any(cells):
            advice = "Put quotes around text with a line break."
            raise self._source.error(f"this seems to continue the row above. {advice}", line)
        unplaced = cells[width:] if len(cells) > self._text_place else cells
        if not is_blank(unplaced):
            advice = " Put quotes around text that holds the separator." if len(cells) > width else ""
            raise self._source.error(f"{len(cells)} cells, but the header has {width}.{advice}", line)

    def _is_document(self, row: Row, cells: list[str]) -> bool:
        """`cells` are the row's, less any row name."""
        if row.cells == self._header.cells:  # joined files repeat the header
            return False
        if not is_blank(row.cells):
            return True
        # A spreadsheet's empty rows have no quotes. A script quotes an empty text, so that its row is not lost.
        return '"' in row.typed and len(cells) > self._text_place and self.identifier is None

    def _without_missing(self, row: Row, first: int) -> list[str]:
        """In a file that does not quote its text, NA may be a value such as Namibia. It is still never a text."""
        cells = row.cells.copy()
        for place in self._table.bare_nas(row):
            if first <= place < min(len(cells), first + len(self.names)):
                name = self.names[place - first]
                if name == self.text or (self._quotes_all_text and name != self.identifier):
                    cells[place] = ""
        return cells[first:]

    def _original(self, row: Row, first: int) -> dict[str, str]:
        """It has every column. An NA stays, and so do R's row names and any space or apostrophe that starts a cell."""
        cells = self._table.lost_spaces(row) or row.cells
        names = [ROW_NAMES] * first + self.names
        return dict(itertools.zip_longest(names, cells[: len(names)], fillvalue=""))

    def records(self) -> Iterator[tuple[int, dict[str, str]]]:
        top = list(itertools.islice(self._rows, SAMPLE_ROWS))
        skipped = further_headings(self._source, self.names, [row.cells for row in top], self.text)
        first = int(self._has_row_names(top[skipped:]))
        names = self.names
        width = len(names)
        is_defused = self._table.separator == ","
        keeps_rows = self._source.keeps_rows
        gaps = Gaps(self._source)
        last_line = 0
        previous_length = 0
        for row in itertools.chain(top[skipped:], self._rows):
            cells = row.cells[first:] if first else row.cells
            if len(cells) != width:
                self._check_length(row.line, cells, previous_length)
            previous_length = len(cells)
            is_plain = previous_length == width and cells[self._text_place].strip() and cells != self._header.cells
            if not is_plain and not self._is_document(row, cells):
                gaps.note(row.line)
                continue
            if "NA" in cells:
                cells = self._without_missing(row, first)
            if is_defused and "'" in row.typed:
                cells = [restore(cell) if cell[:1] == "'" else cell for cell in cells]
            record = dict(zip(names, cells))  # noqa: B905  (rows may be short, and a keyword slows this by a third)
            for name in self._unnamed:
                if not record.get(name):
                    record.pop(name, None)
            if keeps_rows and (len(record) < width or cells != row.cells or self._table.lost_spaces(row)):
                record = TextRow(record, self._original(row, first))
            last_line = row.line
            yield row.line, record
        gaps.report(last_line)


def _read(source: Source, reading: Reading, usual: Reading, separators: str) -> Iterator[Text]:
    table = _Delimited(source, reading, usual, separators)
    return documents_from(table.records(), table.text, table.identifier, source, table.names)


def read_csv(source: Source, reading: Reading, usual: Reading) -> Iterator[Text]:
    return _read(source, reading, usual, ",;\t|")


def read_tsv(source: Source, reading: Reading, usual: Reading) -> Iterator[Text]:
    return _read(source, reading, usual, "\t,;|")
