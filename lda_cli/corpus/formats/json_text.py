"""JSON objects one after another: a line each, spread over lines, or in an array."""

import itertools
import json
import re
from collections import deque
from collections.abc import Iterator
from typing import Any

from lda_cli.corpus.chunks import Text
from lda_cli.corpus.formats.records import Records, read_records
from lda_cli.corpus.source import Source
from lda_cli.settings import Reading
from lda_cli.settings.limits import MAX_LINE_CHARACTERS, MAX_NESTING_DEPTH

BETWEEN_OBJECTS = re.compile(r"[\s,\[\]]*")
TOO_DEEP = f"nested more deeply than the limit of {MAX_NESTING_DEPTH} levels."


def _measure_depth(record: dict[str, Any]) -> int:
    depth = 0
    level: list[Any] = [record]
    while level:
        depth += 1
        children = (*(item.values() if isinstance(item, dict) else item) for item in level)
        level = [child for child in children if isinstance(child, dict | list)]
    return depth


def _objects(source: Source, originals: deque[dict[str, Any]]) -> Records:
    """If the source keeps rows, each also goes into `originals`, with numbers that are numbers."""
    typed = json.JSONDecoder(strict=False)
    # Numbers stay as they were typed, so that ids such as 1.10 survive.
    decoder = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=lambda _: None, strict=False)
    text = ""
    line = 1
    open_arrays = 0
    unfinished = 0  # characters of an object. It is tried again once they have doubled, which keeps the time linear.
    for _, more in itertools.chain(source.chunks(), [(0, "")]):
        text += more
        if more and len(text) < 2 * unfinished:
            continue
        end = 0
        while True:
            gap = BETWEEN_OBJECTS.match(text, end)[0]  # type: ignore[index]
            start = end + len(gap)
            line += gap.count("\n")
            open_arrays += gap.count("[") - gap.count("]")
            if start == len(text):
                break
            try:
                record, end = decoder.raw_decode(text, start)
                if source.keeps_rows:
                    originals.append(typed.raw_decode(text, start)[0])
            except RecursionError:
                raise source.error(TOO_DEEP, line) from None
            except ValueError as error:
                if more and getattr(error, "pos", None) == len(text) < MAX_LINE_CHARACTERS:
                    break
                cause = getattr(error, "msg", "a number has too many digits")
                raise source.error(f"not JSON ({cause}).", line) from None
            if not isinstance(record, dict):
                raise source.error('expected an object for each document, such as {"text": "..."}.', line)
            # Counting brackets is much faster than a traversal, and rules out nearly every record.
            bracket_count = text.count("{", start, end) + text.count("[", start, end)
            if bracket_count > MAX_NESTING_DEPTH and _measure_depth(record) > MAX_NESTING_DEPTH:
                raise source.error(TOO_DEEP, line)
            yield line, record
            line += text.count("\n", start, end)
        text = text[start:]
        unfinished = len(text)
    if open_arrays:
        raise source.error("its brackets do not match, so it may be cut short.")


def read_jsonl(source: Source, reading: Reading, usual: Reading) -> Iterator[Text]:
    originals: deque[dict[str, Any]] = deque()
    for chunk in read_records(source, _objects(source, originals), reading, usual):
        yield chunk._replace(rows=[originals.popleft() for _ in chunk.rows]) if source.keeps_rows else chunk
