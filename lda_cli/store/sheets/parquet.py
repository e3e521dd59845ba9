"""Parquet."""

import contextlib
import decimal
import itertools
from collections.abc import Iterable
from pathlib import Path
from typing import IO, Any

from lda_cli.corpus.chunks import Formatted
from lda_cli.corpus.formats.arrow_values import convert_column, get_period_frequency
from lda_cli.errors import import_extra
from lda_cli.store.parquet import write
from lda_cli.store.sheets.cells import as_text, typed
from lda_cli.store.sheets.sheet import Page, Sheet

MAX_TYPE_DEPTH = 48  # pyarrow reads back a schema of up to 100 levels, and a list takes two


def _measure_type_depth(data_type: Any) -> int:
    children = (data_type.field(index).type for index in range(data_type.num_fields))
    return max((1 + _measure_type_depth(child) for child in children), default=0)


class Parquet(Sheet):
    """A column keeps its type. Mixed types are promoted to one that holds every value exactly, or else to text."""

    def __init__(self, target: Path, added: dict[str, type]) -> None:
        super().__init__(target, added)
        self._arrow = import_extra("pyarrow", "parquet")
        self._fields: dict[str, Any] = {}
        self._mixed: set[str] = set()  # columns whose type differs between pages

    def _array(self, page: Page, name: str) -> Any:
        arrow = self._arrow
        if not isinstance(page.rows, list):
            return page.rows[name] if name in page.rows.column_names else arrow.nulls(len(page.rows))
        cells = [row.get(name) for row in page.rows]
        if Formatted in map(type, cells):
            cells = list(map(typed, cells))
        kinds = set(map(type, cells)) - {type(None)}
        if len(kinds) > 1 and kinds != {int, float}:  # pyarrow would take a number among dates for a date
            return self._as_text(cells)
        try:
            array = arrow.array(cells)
        except arrow.ArrowException, OverflowError:
            return self._as_text(cells)
        has_empty_object = "struct<>" in str(array.type)  # which Parquet cannot hold
        return self._as_text(cells) if has_empty_object or _measure_type_depth(array.type) > MAX_TYPE_DEPTH else array

    def _as_text(self, cells: list[Any]) -> Any:
        return self._arrow.array([None if cell is None else as_text(cell) for cell in cells], self._arrow.string())

    def _get_column(self, page: Page, name: str) -> tuple[Any, Any]:
        """Return a column's field and array. The field's metadata may define its type, as for a pandas period."""
        array = self._array(page, name)
        has_field = not isinstance(page.rows, list) and name in page.rows.column_names
        metadata = page.rows.field(name).metadata if has_field else None
        return self._arrow.field(name, array.type, metadata=metadata), array

    def _promote_fields(self, first: Any, second: Any) -> Any:
        arrow = self._arrow
        if arrow.null() in (first.type, second.type):
            return second if first.type == arrow.null() else first
        frequencies = {get_period_frequency(first), get_period_frequency(second)}
        if len(frequencies) == 1 and first.type == second.type:
            return first
        self._mixed.add(first.name)
        if len(frequencies) > 1:
            return arrow.field(first.name, arrow.string())
        if frequencies != {None}:
            return first
        types = (
            field.type.value_type if arrow.types.is_dictionary(field.type) else field.type for field in (first, second)
        )
        try:
            schemas = [arrow.schema([(first.name, data_type)]) for data_type in types]
            return arrow.unify_schemas(schemas, promote_options="permissive").field(0)
        except arrow.ArrowException:
            return arrow.field(first.name, arrow.string())

    def _survey(self, page: Page) -> None:
        for name in page.names():
            field, _ = self._get_column(page, name)
            self._fields[name] = self._promote_fields(self._fields.get(name, field), field)

    def _convert_array(self, page: Page, name: str) -> Any:
        """Return a column in its final type. If that would change a value, return None or raise ArrowException."""
        arrow = self._arrow
        field, array = self._get_column(page, name)
        data_type = self._fields[name].type
        if array.type == data_type:
            return array
        if array.null_count == len(array):
            return arrow.nulls(len(array), data_type)
        if data_type == arrow.string():
            return self._as_text(convert_column(field, array, keep_nanoseconds=True))
        if arrow.types.is_decimal(array.type) and arrow.types.is_floating(data_type):
            floats = array.cast(arrow.string()).cast(data_type)  # a direct cast may miss the nearest float
            is_exact = array.to_pylist() == [x if x is None else decimal.Decimal(repr(x)) for x in floats.to_pylist()]
            return floats if is_exact else None
        converted = array.cast(data_type)  # which checks for overflow and truncation, except in decimals
        return converted if "decimal" not in str(array.type) or converted.cast(array.type).equals(array) else None

    def _verify_column_types(self, pages: Iterable[Page]) -> None:
        for page in pages if self._mixed else ():
            for name in self._mixed:
                with contextlib.suppress(self._arrow.ArrowException):
                    if self._convert_array(page, name) is not None:
                        continue
                self._fields[name] = self._arrow.field(name, self._arrow.string())

    def _table(self, page: Page, names: list[str]) -> Any:
        arrow = self._arrow
        types = {int: arrow.int64(), str: arrow.string(), float: arrow.float64()}
        added = {name: arrow.array(page.added[name], types[kind]) for name, kind in self._added.items()}
        fields = [self._fields[name] for name in names] + [arrow.field(name, added[name].type) for name in added]
        fields = [field.with_name(name) for field, name in zip(fields, self._header(names), strict=True)]
        # pandas keeps its index and each column's dtype in the metadata.
        keeps_metadata = hasattr(page.rows, "schema") and not self._renamed and not self._mixed
        schema = arrow.schema(fields, page.rows.schema.metadata if keeps_metadata else None)
        return arrow.table([*(self._convert_array(page, name) for name in names), *added.values()], schema=schema)

    def _write(self, file: IO[bytes], names: list[str], pages: Iterable[Page]) -> None:
        for name in names:
            if self._fields[name].type == self._arrow.null():
                self._fields[name] = self._arrow.field(name, self._arrow.string())
        parts = (self._table(page, names) for page in pages)
        first = next(parts, None)
        if first is None:
            first = self._table(Page([], {name: [] for name in self._added}), names)
        write(file, itertools.chain([first], parts))
