"""pyarrow's columns as Python values."""

import json
from typing import Any

from lda_cli.errors import import_extra


def get_period_frequency(field: Any) -> str | None:
    """Return the frequency of a column of pandas periods, whether or not pandas has registered their type."""
    if getattr(field.type, "extension_name", None) == "pandas.period":
        return field.type.freq
    metadata = field.metadata or {}
    if metadata.get(b"ARROW:extension:name") == b"pandas.period":
        return json.loads(metadata[b"ARROW:extension:metadata"])["freq"]
    return None


def _format_periods(ordinals: list[int | None], frequency: str) -> list[str | None]:
    pandas = import_extra("pandas", "pandas")
    texts = {ordinal: str(pandas.Period(ordinal=ordinal, freq=frequency)) for ordinal in set(ordinals) - {None}}
    return list(map(texts.get, ordinals))


def convert_column(field: Any, column: Any, keep_nanoseconds: bool = False) -> list[Any]:
    """Return a column's values. A pandas period is text, such as 2020-01.

    Python's times stop at microseconds. With `keep_nanoseconds`, one that has more digits is ISO text instead.
    """
    arrow = import_extra("pyarrow", "parquet")
    if frequency := get_period_frequency(field):
        return _format_periods(column.cast(arrow.int64()).to_pylist(), frequency)
    is_timestamp = arrow.types.is_timestamp(column.type)
    if not (is_timestamp or arrow.types.is_time64(column.type)) or column.type.unit != "ns":
        return column.to_pylist()
    truncated = column.cast(arrow.timestamp("us", column.type.tz) if is_timestamp else arrow.time64("us"), safe=False)
    values = truncated.to_pylist()
    if keep_nanoseconds and not truncated.cast(column.type).equals(column):
        texts = column.cast(arrow.string()).to_pylist()
        for index, nanoseconds in enumerate(column.cast(arrow.int64()).to_pylist()):
            if nanoseconds and nanoseconds % 1000:
                values[index] = texts[index].replace(" ", "T")
    return values


def convert_rows(table: Any, keep_nanoseconds: bool = False) -> list[dict[str, Any]]:
    """Return a dict for each row of a table or a record batch, with values as `convert_column` gives them."""
    names = table.schema.names
    columns = (convert_column(*pair, keep_nanoseconds) for pair in zip(table.schema, table.columns, strict=True))
    return [dict(zip(names, row)) for row in zip(*columns, strict=True)]  # noqa: B905  (a keyword is much slower)
