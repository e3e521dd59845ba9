"""How the library speaks without printing: a logger, and bars that the command line may supply."""

import contextlib
import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import SupportsInt

Advance = Callable[[int], object]

log = logging.getLogger("lda_cli")


def no_bar(label: str, unit: str, total: int | None = None, done: int = 0) -> AbstractContextManager[Advance]:
    return contextlib.nullcontext(lambda amount: None)


bar = no_bar


def track[Item](
    items: Iterable[Item], label: str, unit: str, total: int | None, size: Callable[[Item], int]
) -> Iterator[Item]:
    with bar(label, unit, total) as advance:
        for item in items:
            yield item
            advance(size(item))


def plural(count: SupportsInt, noun: str) -> str:
    return f"{int(count):,} {noun}{'' if int(count) == 1 else 's'}"


def format_list[Item](items: Sequence[Item], limit: int, format_item: Callable[[Item], str] = str) -> str:
    """Return the first `limit` items separated by commas, and a count of any others."""
    remainder = f" and {len(items) - limit:,} more" if len(items) > limit else ""
    return ", ".join(map(format_item, items[:limit])) + remainder
