"""How the text of an option or a config value becomes a value."""

from pathlib import Path
from typing import Any

import click

from lda_cli.settings import kinds

PATH = click.Path(path_type=Path, allow_dash=True, readable=False)


class NameOrPath(click.types.StringParamType):
    """Text that a config file may also mean as a path beside it."""


class Seeds(click.Path):
    """A file, or from a config the lists themselves."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return value if isinstance(value, list) else super().convert(value, param, ctx)


class Listed(click.ParamType):  # type: ignore[type-arg]
    """Values separated by commas."""

    name = "list"

    def __init__(self, item: Any) -> None:
        self.item = item

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if not isinstance(value, str):
            return value
        items = value.strip("[] ").replace(",", " ").split() or [value]
        return tuple(self.item.convert(item, param, ctx) for item in items)


class Alpha(Listed):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if str(value).lower() == "auto":
            return "auto"
        numbers = super().convert(value, param, ctx)
        return numbers[0] if isinstance(numbers, tuple) and len(numbers) == 1 else numbers


class Beta(NameOrPath):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return float(value)
        except ValueError:
            return "auto" if value.lower() == "auto" else value


def choice(*names: str) -> Any:
    return click.Choice(names, case_sensitive=False)


TYPES = {
    kinds.Flag: click.BOOL,
    kinds.Whole: click.INT,
    kinds.Number: click.FLOAT,
    kinds.Seeds: Seeds(path_type=Path, readable=False),
    kinds.File: PATH,
    kinds.StopLists: NameOrPath(),
    kinds.Alpha: Alpha(click.FLOAT),
    kinds.Beta: Beta(),
}


def type_for(kind: kinds.Kind) -> Any:
    """Ranges are left to the declaration, which checks them for Python's callers too."""
    if isinstance(kind, kinds.Choice):
        return choice(*kind.names)
    return next((made for known, made in TYPES.items() if isinstance(kind, known)), click.STRING)
