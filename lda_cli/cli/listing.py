"""Rows on stdout, as a table, TSV, CSV or JSON."""

import itertools
import json
import sys
from collections.abc import Sequence
from typing import Any

from lda_cli.models.names import UNUSED
from lda_cli.runtime.screen import printable
lazy from lda_cli.corpus import tables

Row = dict[str, Any]

NAME_AFTER = {"name": "topic", "topic_name": "topic", "old_name": "old", "new_name": "new"}


def _text(value: Any, digits: int) -> str:
    if isinstance(value, float):
        if digits == 4 and (value == 0 or abs(value) >= 1e-3):  # in a table, the points line up
            return f"{value:.1f}" if abs(value) >= 100 else f"{value:.4f}"
        return f"{value:.{digits}g}"
    if isinstance(value, list):
        return " ".join(_text(item, digits) for item in value)
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def _in_reading_order(columns: list[str]) -> list[str]:
    """Programs find names after the other columns, and people beside the topics' numbers."""
    order = columns.copy()
    end = columns.index("topic_name") + 1 if "topic_name" in columns else None  # newer columns follow it
    for name in itertools.takewhile(lambda name: NAME_AFTER.get(name) in columns, reversed(columns[:end])):
        order.remove(name)
        order.insert(order.index(NAME_AFTER[name]) + 1, name)
        if NAME_AFTER[name] == "topic":  # any `name` before it is a column of the user's
            break
    return order


def as_table(rows: Sequence[Row]) -> str:
    columns = []
    for name in _in_reading_order(list(rows[0])):
        cells = [printable(name), *(printable(_text(row[name], 4)) for row in rows)]
        width = max(map(len, cells))
        numeric = any(isinstance(row[name], int | float) for row in rows)
        columns.append([cell.rjust(width) if numeric else cell.ljust(width) for cell in cells])
    return "".join("  ".join(cells).rstrip() + "\n" for cells in zip(*columns, strict=True))


def show_json(content: object) -> None:
    sys.stdout.write(json.dumps(content, ensure_ascii=False, indent=1) + "\n")


def show(rows: Sequence[Row], layout: str) -> None:
    def cell(value: Any) -> str:
        return tables.defuse(_text(value, 7)) if layout == "csv" and isinstance(value, str | list) else _text(value, 7)

    if layout == "json":
        show_json(rows)
    elif rows and layout == "table":
        sys.stdout.write(as_table(rows))
    elif rows:
        lines = [list(rows[0]), *(row.values() for row in rows)]
        sys.stdout.writelines(tables.line(map(cell, line), "," if layout == "csv" else "\t") for line in lines)


def for_reading(topics: list[Row]) -> list[Row]:
    """Topics' rows in a table: their figures, and then their words."""
    measured = any(topic["stability"] is not None for topic in topics)

    def row(topic: Row) -> Row:
        stability = (
            {"stability": "" if topic["stability"] is None else f"{topic['stability']:9.2f}"} if measured else {}
        )
        name = {"name": topic["name"]} if topic["name"] else {}
        return {
            "topic": topic["topic"],
            **name,
            "share": topic["share"],
            **stability,
            "words": topic["words"] or UNUSED,
        }

    return list(map(row, topics))
