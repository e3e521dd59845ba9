"""Documents' metadata, read a column at a time."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping

from lda_cli.corpus.chunks import Labels
from lda_cli.corpus.formats.columns import find_column
from lda_cli.errors import InputError, UsageError
from lda_cli.runtime.arrays import Array
lazy from lda_cli.variables.dates import Periods, periods

NOT_AVAILABLE = {"NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null"}  # as programs write a blank
MISSING = ("", "na", "n/a", "nan", "nat", "null", "none", ".")  # among numbers or dates
CODE = re.compile("[A-Z]{2}")  # among these, NA is Namibia or North America
POINT_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}\.\d{3}", re.ASCII)
NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d\d?)?", re.IGNORECASE | re.ASCII)
DECIMAL_COMMA = re.compile(r"[-+]?\d+,\d+", re.ASCII)
THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?", re.ASCII)


def level_key(value: str) -> str:
    """The same for one level however it is typed. A missing value turns a column's 1 into 1.0."""
    return value.removesuffix(".0") if NUMBER.fullmatch(value) else " ".join(value.split()).casefold()


def in_order(levels: Iterable[str]) -> list[str]:
    by_spelling = sorted(levels, key=level_key)
    return sorted(by_spelling, key=float) if all(map(NUMBER.fullmatch, by_spelling)) else by_spelling


def spellings(values: Iterable[str]) -> dict[str, str]:
    """Each value's level, under its commonest spelling."""
    counts = Counter(values)
    usual: dict[str, str] = {}
    for value in sorted(counts, key=lambda value: (-counts[value], value)):
        usual.setdefault(level_key(value), " ".join(value.split()))
    return {value: usual[level_key(value)] for value in counts}


class Table:
    """A document without words says nothing about topics, so its cells count as blank.

    `file` is for messages. With `by_line`, it has a header and then a line for each document.
    `skipped` documents came before these. `loaders` has a function that returns each further column's cells.
    """

    def __init__(
        self,
        labels: Labels,
        lengths: Array,
        file: object,
        by_line: bool = False,
        skipped: int = 0,
        loaders: Mapping[str, Callable[[], list[str]]] | None = None,
    ) -> None:
        self.labels = labels
        self.lengths = lengths
        self._file = file
        self._by_line = by_line
        self._skipped = skipped
        self._loaders = loaders or {}
        self._columns = list(dict.fromkeys([*labels.metadata, *self._loaders]))
        self._values: dict[str, list[str]] = {}

    def only(self, documents: Array) -> Table:
        """With blanks for all but the documents that a mask marks."""
        return Table(self.labels, self.lengths * documents, self._file, self._by_line, self._skipped, self._loaders)

    def find(self, name: str) -> str | None:
        return find_column(self._columns, name)

    def column(self, name: str) -> str:
        """As the table spells it."""
        if (column := self.find(name)) is None:
            found = f"The columns are: {', '.join(self._columns)}."
            none = "These documents have none: use a table or a folder, or add --metadata."
            raise UsageError(f"No metadata column '{name}'. {found if self._columns else none}")
        return column

    def get_cells(self, column: str) -> list[str]:
        """Return a column's cells as the corpus has them."""
        return self.labels.metadata[column] if column in self.labels.metadata else self._loaders[column]()

    def column_and_manner(self, text: str) -> tuple[str, str]:
        """Of COLUMN or COLUMN:HOW."""
        if ":" not in text or self.find(text):
            return self.column(text), ""
        name, _, manner = text.rpartition(":")
        return self.column(name), manner.strip().lower()

    def values(self, column: str) -> list[str]:
        if column not in self._values:
            self._values[column] = self._cleaned(column)
        return self._values[column]

    def _cleaned(self, column: str) -> list[str]:
        cells = self.get_cells(column)
        read = {cell: cell.strip() for cell in set(cells)}
        has_codes = any(CODE.fullmatch(value) and value != "NA" for value in read.values())
        read |= {
            cell: "" for cell, value in read.items() if value in NOT_AVAILABLE and not (has_codes and value == "NA")
        }
        return [read[cell] if length else "" for cell, length in zip(cells, self.lengths.tolist(), strict=True)]

    def error(self, cause: str) -> InputError:
        return InputError(self._file, cause)

    def bad_value(self, column: str, value: str, cause: str) -> InputError:
        row = self.values(column).index(value)
        (document,) = self.labels.names(row, row + 1, self._skipped)
        cause = f"'{value[:80]}' in column '{column}' (document {document}) {cause}"
        return InputError(self._file, cause, row + 2 if self._by_line and column in self.labels.metadata else None)

    def present(self, column: str) -> list[str]:
        """The distinct values of a column of numbers or dates."""
        return [value for value in dict.fromkeys(self.values(column)) if value.lower() not in MISSING]

    def periods(self, column: str, period: str, date_order: str | None) -> Periods:
        return periods(self.present(column), period, date_order, lambda *fault: self.bad_value(column, *fault))

    def numbers(self, column: str) -> dict[str, float]:
        """Each distinct value that is a number. The whole column tells what a comma means."""
        values = self.present(column)
        if values and all(value.endswith("%") for value in values):
            return {value: float(value[:-1]) for value in values if NUMBER.fullmatch(value[:-1].rstrip())}
        numbers = {value: float(value) for value in values if NUMBER.fullmatch(value)}
        pointed = [value for value in numbers if "." in value]
        whole = [size for value, size in numbers.items() if "." not in value]
        if pointed and all(map(POINT_THOUSANDS.fullmatch, pointed)) and 100 <= max(whole, default=0) < 1000:
            raise self.bad_value(column, pointed[0], "could have a decimal point or thousands. Use 1.2340 or 1234.")
        as_decimals = set(filter(DECIMAL_COMMA.fullmatch, values))
        as_thousands = set(filter(THOUSANDS.fullmatch, values))
        if as_decimals - as_thousands:
            return numbers if pointed else numbers | {v: float(v.replace(",", ".")) for v in as_decimals}
        if as_decimals and as_decimals == as_thousands and not pointed:
            raise self.bad_value(column, min(as_decimals), "could have a decimal comma or thousands. Use 1.5 or 1500.")
        return numbers | {value: float(value.replace(",", "")) for value in as_thousands}

    def only_numbers(self, column: str, advice: str = "") -> dict[str, float]:
        numbers = self.numbers(column)
        for value in self.present(column):
            if value not in numbers:
                raise self.bad_value(column, value, f"is not a number.{advice}")
        return numbers
