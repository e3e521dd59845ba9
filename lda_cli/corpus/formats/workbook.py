"""Excel workbooks."""

import contextlib
import datetime
import decimal
import functools
import itertools
import re
import warnings
from collections.abc import Iterator
from typing import Any

from openpyxl.styles.numbers import is_datetime
from openpyxl.utils.escape import unescape

from lda_cli.corpus.chunks import Formatted, Text, TextRow
from lda_cli.corpus.formats.columns import (
    Gaps,
    choose_columns,
    documents_from,
    find_column,
    make_unique_name,
    name_columns,
    text_names,
)
from lda_cli.corpus.formats.headers import (
    TITLE_LINES,
    Candidate,
    find_header,
    further_headings,
    is_blank,
    report_titles,
)
from lda_cli.corpus.formats.worksheet import SheetRow, WorksheetReader, load_workbook
from lda_cli.corpus.source import Place, Source
from lda_cli.errors import LdaError
from lda_cli.settings import Reading

LAYOUT = re.compile(r"\[[^]]*\]|[_*].")  # colours, locales and padding
MASK_PART = r'"[^"]*"|\\.|[-()0#,$ ]'
# A format that fixes a number's digits, such as 000-0000, #,##0.00, 0% or "No. "0000.
DIGITS = re.compile(rf"((?:{MASK_PART})*)(?:\.(0+))?(%?)")
EVERY_DIGIT = decimal.Context(prec=400, rounding=decimal.ROUND_HALF_UP)  # as Excel rounds


def _masked(digits: str, parts: list[str]) -> str:
    """Digits fill the zeros from the right, and the first takes any that are left over."""
    zeros = parts.count("0")
    digits = digits.zfill(zeros)
    extra = len(digits) - zeros
    filling = iter([digits[: extra + 1], *digits[extra + 1 :]])
    return "".join(next(filling) if part == "0" else part.removeprefix("\\").strip('"') for part in parts)


def _number(value: float, number_format: str) -> str:
    """Currencies and separators of thousands are left out, so that an amount is still a number."""
    found = DIGITS.fullmatch(LAYOUT.sub("", number_format.partition(";")[0]))
    if not found or "0" not in (parts := re.findall(MASK_PART, found[1])):
        return str(value) if isinstance(value, int) else f"{value:.15g}"
    _, decimals, percent = found.groups("")
    with decimal.localcontext(EVERY_DIGIT):
        size = abs(decimal.Decimal(str(value))).scaleb(2 if percent else 0)
        whole, point, fraction = f"{size:.{len(decimals)}f}".partition(".")
    shown = whole if "#" in parts else _masked(whole, parts)
    return ("-" if value < 0 else "") + shown + point + fraction + percent


def _shown(cell: Any) -> str:
    """A date is spelt as ISO has it, which is never ambiguous, with its time only if the cell shows one."""
    value = cell.value
    if value is None or cell.data_type == "e":
        return ""
    if isinstance(value, str):  # Excel escapes control codes, which may spell half a character
        return unescape(value).encode("utf-16", "surrogatepass").decode("utf-16", "replace") if "_x" in value else value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _number(value, cell.number_format)
    if isinstance(value, datetime.datetime) and is_datetime(LAYOUT.sub("", cell.number_format).lower()) == "date":
        return value.date().isoformat()
    return str(value)


def _original(cell: Any, shown: str) -> Formatted | str | None:
    if cell.value is None or isinstance(cell.value, str):
        return shown or cell.value
    return Formatted(cell.value, cell.number_format, shown)


@contextlib.contextmanager
def _parsing(source: Source) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # they are about styles and charts
            yield
    except LdaError, MemoryError:
        raise
    except Exception as error:  # each part of a damaged workbook fails in its own way
        raise source.error(f"not a readable Excel workbook ({error}). Save it as .xlsx, with no password.") from None


class _Sheet:
    def __init__(self, source: Source, sheet: Any, reading: Reading, usual: Reading) -> None:
        self.name = sheet.title
        self._source = source
        self._place = Place(f"{source.name}, sheet '{self.name}'", "row")
        self._reader = WorksheetReader(sheet, self._place)
        self._rows = iter(self._reader)
        self._first_rows = self._take(TITLE_LINES)
        self._top = [shown for shown, _ in self._first_rows]
        wanted = text_names(reading, usual)
        candidates = [Candidate(place, "", cells) for place, cells in enumerate(self._top or [[]])]
        self._header, self._header_advice = find_header(candidates, wanted)
        self.has_text = find_column(self._header.cells, *wanted) is not None
        self.is_empty = all(map(is_blank, self._top))

    def _take(self, n: int) -> list[tuple[list[str], SheetRow]]:
        """Rows, as they are shown and as openpyxl has them."""
        with _parsing(self._source):
            return [(list(map(_shown, row.cells)), row) for row in itertools.islice(self._rows, n)]

    def documents(self, reading: Reading, usual: Reading) -> Iterator[Text]:
        above, header = self._header.place, self._header.cells
        names = name_columns(self._place, header, reading, usual, above + 1)
        text, identifier = choose_columns(self._place, names, reading, usual, above + 1, self._header_advice)
        report_titles(self._place, above)
        above += 1 + further_headings(self._place, names, self._top[above + 1 :], text)
        headed = {column: name for column, name in enumerate(names) if header[column].strip()}
        rest = itertools.chain.from_iterable(iter(lambda: self._take(1000), []))

        @functools.cache
        def get_name(column: int) -> str:
            return names[column] if column < len(names) else make_unique_name(f"column_{column + 1}", names)

        def by_name(cells: list[Any]) -> dict[str, Any]:
            return {get_name(n): cell for n, cell in enumerate(cells) if cell or n in headed}

        def record(shown: list[str], row: SheetRow) -> dict[str, str]:
            if not self._source.keeps_rows:
                return by_name(shown)
            originals = list(map(_original, row.cells, shown, strict=True))
            return TextRow(by_name(shown), dict.fromkeys(headed.values()) | by_name(originals), row.is_hidden)

        def filled() -> Iterator[tuple[int, dict[str, str]]]:
            gaps = Gaps(self._source)
            last_row = 0
            for number, (shown, row) in enumerate(itertools.chain(self._first_rows[above:], rest), above + 1):
                if is_blank(shown) or shown == header:
                    gaps.note(number)
                    continue
                last_row = number
                yield number, record(shown, row)
            gaps.report(last_row)

        hidden_columns = frozenset(map(get_name, self._reader.hidden_columns))
        for chunk in documents_from(filled(), text, identifier, self._source, list(headed.values())):
            chunk.labels.hidden_columns = hidden_columns
            yield chunk


def _choose_sheet(source: Source, book: Any, reading: Reading, usual: Reading) -> _Sheet:
    titles = [sheet.title for sheet in book.worksheets]
    if reading.sheet:
        if (title := find_column(titles, reading.sheet)) is None:
            raise source.error(f"no sheet '{reading.sheet}'. The sheets are: {', '.join(map(repr, titles))}.")
        return _Sheet(source, book[title], reading, usual)
    visible = [_Sheet(source, sheet, reading, usual) for sheet in book.worksheets if sheet.sheet_state == "visible"]
    filled = [sheet for sheet in visible if not sheet.is_empty]
    with_text = [sheet for sheet in filled if sheet.has_text]
    if not filled:
        raise source.error("the workbook is empty.")
    if len(with_text or filled) > 1:
        listed = ", ".join(repr(sheet.name) for sheet in with_text or filled)
        column = next(filter(None, text_names(reading, usual)))
        cause = f"{'several sheets have' if with_text else 'no sheet has'} a column '{column}'"
        raise source.error(f"{cause}: {listed}. Choose with --sheet.")
    return (with_text or filled)[0]


def read_xlsx(source: Source, reading: Reading, usual: Reading) -> Iterator[Text]:
    source.unit = "row"
    if not source.path.is_file():
        raise source.error("a workbook must be a file, since it is read out of order.")
    if source.ledger:
        source.ledger.enter_file(source.path)
    with source.path.open("rb") as file:
        with _parsing(source):
            book = load_workbook(file, source)
        yield from _choose_sheet(source, book, reading, usual).documents(reading, usual)
