"""CSV and TSV as rows of cells: finding the separator, and undoing the quoting."""

import csv
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass

from lda_cli.corpus.formats.columns import find_column
from lda_cli.corpus.formats.headers import TITLE_LINES, Candidate, Wanted, find_header
from lda_cli.corpus.formats.recognise import is_json
from lda_cli.corpus.source import Source
from lda_cli.settings.limits import MAX_LINE_CHARACTERS

Line = tuple[int, str]


@dataclass(slots=True)
class Row:
    line: int  # where it starts
    cells: list[str]
    typed: str  # as the file has it


def _split_row(lines: list[str], index: int, separator: str) -> Candidate:
    """Return the row that starts at `lines[index]`. A quoted heading may continue on the next lines."""
    line = lines[index]
    is_spaced = line.count(separator) == line.count(separator + " ") > 0
    reader = csv.reader(lines[index:], delimiter=separator, skipinitialspace=True, strict=True)
    try:
        return Candidate(index, separator, next(reader), is_spaced, reader.line_num)
    except csv.Error:
        cells = next(csv.reader([line[:-1]], delimiter=separator, skipinitialspace=True))
        return Candidate(index, separator, cells, is_spaced)


class Table:
    """Iterate once, for the header and then each row."""

    def __init__(self, source: Source, separators: str, wanted: Wanted) -> None:
        csv.field_size_limit(MAX_LINE_CHARACTERS)
        lines = source.lines(headed=True)
        top = list(itertools.islice(lines, TITLE_LINES))
        if not any(line.strip() for _, line in top):
            raise source.error("the table is empty: it has no header.")
        if is_json("".join(line + "\n" for _, line in top)):
            raise source.error("this looks like JSON, not a table with a header. Pass --input-format jsonl.", 1)
        top_lines = [line + "\n" for _, line in top]
        candidates = [_split_row(top_lines, index, separator) for index in range(len(top)) for separator in separators]
        header, self.header_advice = find_header(candidates, wanted)
        self.separator = header.separator
        self._source = source
        self._wanted = wanted
        self._lines = itertools.chain(top[header.place :], lines)
        self._taken: list[Line] = []  # the lines of the row being parsed
        self._returned: list[Line] = []  # lines to parse again, last first

    def _feed(self) -> Iterator[str]:
        take = self._taken.append
        while self._returned:
            take(line := self._returned.pop())
            yield line[1] + "\n"
        for line in self._lines:
            take(line)
            yield line[1] + "\n"

    def _reader(self, lines: Iterator[str], strict: bool) -> Iterator[list[str]]:
        return csv.reader(lines, delimiter=self.separator, strict=strict, skipinitialspace=self.separator != "\t")

    def _swallowed_rows(self, header: list[str], cells: list[str]) -> bool:
        """Whether a stray quote in unquoted TSV has run on into the rows below."""
        text = dict(zip(header, cells, strict=False)).get(find_column(header, *self._wanted) or "", "")
        whole_rows = all(line.count("\t") == len(header) - 1 for _, line in self._taken)
        return self.separator == "\t" and "\t" in text and whole_rows

    def _loosely(self, line: str, width: int) -> list[str] | None:
        """The cells of a line whose quotes break the rules, if it plainly is one whole row."""
        if self.separator == "\t":  # many scripts write TSV with no quoting at all
            return [re.sub(r'^"([^"]*)"$', r"\1", cell) for cell in line.split("\t")]
        cells = next(self._reader(iter([line]), strict=False))
        return cells if len(cells) == width and line.count('"') % 2 == 0 else None

    def __iter__(self) -> Iterator[Row]:
        header: list[str] = []
        taken = self._taken
        while True:
            try:
                for cells in self._reader(self._feed(), strict=True):
                    header = header or cells
                    if len(taken) > 1 and self._swallowed_rows(header, cells):
                        raise csv.Error
                    typed = taken[0][1] if len(taken) == 1 else "\n".join(line for _, line in taken)
                    yield Row(taken[0][0], cells, typed)
                    taken.clear()
                return
            except csv.Error as error:
                number, line = taken[0]
                if (loose := self._loosely(line, len(header))) is None:
                    advice = 'A quoted cell must end with a quote, and a quote inside it is written twice ("").'
                    raise self._source.error(f"bad quoting ({error}). {advice}", number) from None
                yield Row(number, loose, line)
                self._returned += reversed(taken[1:])
                taken.clear()

    def lost_spaces(self, row: Row) -> list[str] | None:
        """The row's cells with the spaces that they start with, if parsing took any away."""
        spaced = self.separator + " "
        is_between_cells = spaced in row.typed and row.typed.count(spaced) > "\0".join(row.cells).count(spaced)
        if self.separator == "\t" or not (is_between_cells or row.typed[:1] == " "):
            return None
        cells = next(csv.reader([row.typed], delimiter=self.separator), [])
        are_alike = [cell.lstrip(" ") for cell in cells] == [cell.lstrip(" ") for cell in row.cells]
        return cells if cells != row.cells and are_alike else None

    def bare_nas(self, row: Row) -> list[int]:
        """The places of cells that are NA without quotes, which is how R writes a missing value."""
        marked = row.typed.replace('"NA"', '"quoted NA"').splitlines(keepends=True)
        return [place for place, cell in enumerate(next(self._reader(iter(marked), strict=False))) if cell == "NA"]
