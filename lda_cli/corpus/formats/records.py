"""Records with typed values, as JSON, Parquet and programs hold them."""

import contextlib
import datetime
import itertools
import json
import numbers
from collections.abc import Iterator
from typing import Any

import numpy as np

from lda_cli.corpus.chunks import Text, join_tokens
from lda_cli.corpus.formats.columns import choose_columns, documents_from, find_column, missing_column, text_names
from lda_cli.corpus.source import Place
from lda_cli.settings import Reading
from lda_cli.settings.kinds import plain
from lda_cli.settings.limits import MAX_KEYS

Records = Iterator[tuple[int, dict[str, Any]]]

LOOK_AHEAD = 1000  # records in which to find the text column, since some writers leave out empty values
# A record that has no text, but brings one of these, comes from a file of another shape.
OTHER_TEXT_NAMES = ("text", "body", "content", "contents", "document", "full_text", "message", "tokens")
BY_ROW = 'Each record must be one document: from pandas, use to_json(orient="records", lines=True).'


def is_missing(value: object) -> bool:
    """None, NaN, or pandas's NA or NaT."""
    if isinstance(value, float | np.floating):
        return bool(value != value)
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return value
    value = plain(value)
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")  # such as a checksum
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return str(int(value))  # one missing value turns a column of years or ids into floats
    if isinstance(value, list | dict | bool):
        with contextlib.suppress(TypeError):  # JSON cannot hold keys such as tuples
            return json.dumps(value, ensure_ascii=False, default=str)
    return "" if is_missing(value) else str(value)


def _text(place: Place, line: int, value: Any) -> str:
    """A string, or a list of tokens."""
    value = plain(value)
    if isinstance(value, dict):
        raise place.error(f"the text is an object, not a string or a list of tokens. {BY_ROW}", line)
    if isinstance(value, bytes):
        return value.decode()
    if isinstance(value, str | numbers.Number | datetime.date) or is_missing(value):
        return _cell(value)
    if not isinstance(value, list | tuple | set | frozenset):
        raise place.error(f"the text is a {type(value).__name__}, not a string or a list of tokens.", line)
    if any(isinstance(token, list | tuple | dict | np.ndarray) for token in value):
        raise place.error("the text is a nested list, not a string or a flat list of tokens.", line)
    return join_tokens(list(map(_cell, value)))


def _holds_columns(record: dict[str, Any], text: str) -> bool:
    """Whether a file's only record is a whole table, as a list for each column."""
    if not all(isinstance(values, list) and len(values) == len(record[text]) for values in record.values()):
        return False
    spaced = sum(" " in _cell(value).strip() for value in record[text])
    return len(record[text]) > 1 and (spaced > 0 if len(record) > 1 else 2 * spaced > len(record[text]))


class _Spellings:
    """Keys that differ only in letter case or outer spaces are one column, spelt as it first was."""

    def __init__(self, place: Place, first: dict[str, Any]) -> None:
        self._place = place
        self._of_key = {key: key for key in first}
        self._of_folded = {key.strip().casefold(): key for key in reversed(first)}
        self._most = len(first) + MAX_KEYS

    def new_keys(self, record: dict[str, Any]) -> list[str]:
        return [key for key in record if key.strip().casefold() not in self._of_folded]

    def respelt(self, line: int, record: dict[str, Any]) -> dict[str, Any]:
        for key in record.keys() - self._of_key.keys():
            self._of_key[key] = self._of_folded.setdefault(key.strip().casefold(), key)
        if len(self._of_folded) > self._most:
            cause = f"the records add more than the limit of {MAX_KEYS:,} columns to those of the first."
            raise self._place.error(f"{cause} Keep values such as ids and dates out of the keys.", line)
        return {self._of_key[key]: value for key, value in record.items()}


def _opened(record: dict[str, Any], paths: list[str], above: str = "") -> Iterator[tuple[str, Any]]:
    """A record's items. Each object on the way to one of the paths, such as data.text, gives its own instead."""
    for key, value in record.items():
        inside = f"{above}{key}."
        if isinstance(value, dict) and any(path.casefold().startswith(inside.casefold()) for path in paths):
            yield from _opened(value, paths, inside)
        else:
            yield f"{above}{key}", value


def read_records(place: Place, records: Records, reading: Reading, usual: Reading) -> Iterator[Text]:
    """Every record is a document, even one with no text."""
    named = (*text_names(reading, usual), reading.id_column or usual.id_column)
    if paths := [name for name in named if name and "." in name]:
        records = ((line, dict(_opened(record, paths))) for line, record in records)
    top = list(itertools.islice(records, LOOK_AHEAD))
    if not top:
        return iter(())
    wanted = text_names(reading, usual)
    first_line, first = next((entry for entry in top if find_column(list(entry[1]), *wanted)), top[0])
    # If the text is not there, the message also lists what the record's objects hold.
    names = first if find_column(list(first), *wanted) else dict(_opened(first, [f"{key}.*" for key in first]))
    text, identifier = choose_columns(place, list(names), reading, usual, first_line)
    if len(top) == 1 and isinstance(first[text], list) and _holds_columns(first, text):
        raise place.error(f"this one record holds a list for each column. {BY_ROW}", first_line)
    spellings = _Spellings(place, first)

    def rows() -> Iterator[tuple[int, dict[str, str]]]:
        for line, record in itertools.chain(top, records):
            lacks_text = text not in record and not find_column(list(record), text)
            if lacks_text and find_column(spellings.new_keys(record), *OTHER_TEXT_NAMES):
                raise missing_column(place, "--text-column", text, list(record), line)
            record = spellings.respelt(line, record)
            try:
                row = {key: _text(place, line, value) if key == text else _cell(value) for key, value in record.items()}
                "".join([*row, *row.values()]).encode()
            except UnicodeError as error:
                raise place.error(f"a value is not valid Unicode ({error}).", line) from None
            yield line, row

    return documents_from(rows(), text, identifier, place)
