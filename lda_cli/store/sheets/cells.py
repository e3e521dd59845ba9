"""Cells of any type, for formats that have fewer types."""

import datetime
import json
import math
import re
from typing import Any

from lda_cli.corpus.chunks import Formatted

NUMERAL = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?")
# Text that a program would change if it took it for a number: 007, +49, 1e5, or more digits than a float has.
FRAGILE_NUMERAL = re.compile(r"0\d+|\+\d+|\d+[eE]\d+|\d{16,}")


def typed(value: Any) -> Any:
    """A workbook's 7 that shows as 007 is a code, not a number."""
    if isinstance(value, Formatted):
        is_code = FRAGILE_NUMERAL.fullmatch(value.shown) and float(value.shown) == value.value
        return value.shown if is_code else value.value
    return value


def plain(value: Any) -> Any:
    """A cell as JSON could hold it."""
    if isinstance(value, Formatted):
        hides_time = isinstance(value.value, datetime.datetime) and value.value.time() != datetime.time()
        return typed(value) if isinstance(value.value, int | float) else str(value.value) if hides_time else value.shown
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return value if value is None or isinstance(value, str | int | float | list | dict) else str(value)


def _make_plain_recursively(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _make_plain_recursively(item) for key, item in value.items()}
    if type(value) in (list, tuple):  # pyarrow gives a map as tuples
        return list(map(_make_plain_recursively, value))
    return plain(value)


_encode_strictly = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=plain).encode


def encode_json(value: Any) -> str:
    """Return valid JSON, in which NaN is null and an infinity is text, at any depth."""
    try:
        return _encode_strictly(value)
    except ValueError:
        return _encode_strictly(_make_plain_recursively(value))


def as_text(value: Any) -> str:
    value = plain(value)
    if isinstance(value, list | dict | bool):
        return encode_json(value)
    return "" if value is None else str(value)
