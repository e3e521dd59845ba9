"""Options that several commands share, most of them built from the declarations in `settings`."""

import functools
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import click

from lda_cli.cli.types import PATH, choice, type_for
from lda_cli.settings import Cleaning, Group, Inferring, Reading, kinds
lazy from lda_cli.cli import terminal
lazy from lda_cli.cli.config import load_config

Function = Callable[..., Any]
Decorator = Callable[[Function], Function]


def _once(_: click.Context, parameter: click.Parameter, values: tuple[Any, ...]) -> Any:
    """For an option that names some of the user's data. Click would keep the last, and drop the rest unseen."""
    if len(set(values)) > 1:
        raise click.BadParameter(f"it takes one value, but got {' and '.join(map(str, values))}.")
    return values[0] if values else None


def _joined(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> str | None:
    return ",".join(values) if values else None


class _InheritableOption(click.Option):
    """An option that is None unless the user gives it, and that takes OFF whatever its type."""

    def type_cast_value(self, ctx: click.Context, value: Any) -> Any:
        if value and kinds.is_off(value):
            return (kinds.OFF,) if self.multiple else kinds.OFF
        return super().type_cast_value(ctx, value)

    def process_value(self, ctx: click.Context, value: Any) -> Any:
        value = super().process_value(ctx, value)
        is_empty_in_config = (ctx.default_map or {}).get(str(self.name)) == []
        return None if value == () and not is_empty_in_config else value


def _from_declaration(group: type[Group], name: str, overrides: Mapping[str, Any]) -> Decorator:
    kind, described, metavar, short = group.declared()[name]
    default = group.defaults()[name]
    spelling = kinds.flag(name)
    details: dict[str, Any] = {"type": type_for(kind), "help": described, "metavar": metavar}
    if isinstance(kind, kinds.Flag):
        details = {"is_flag": True, "help": described, "default": default}
        if group.is_inheritable:  # an omitted flag differs from one that is switched off
            spelling += "/--no-" + spelling.lstrip("-")
            details["default"] = None
    elif isinstance(kind, kinds.StopLists | kinds.Words | kinds.Columns):
        details["multiple"] = True
    elif isinstance(kind, kinds.Column | kinds.Vocabulary):
        details |= {"multiple": True, "callback": _once}
    elif isinstance(kind, kinds.Terms):
        details |= {"multiple": True, "callback": _joined}
    elif default is not None and group.is_inheritable:
        details["help"] = f"{described}  [default: {default}]"
    elif default is not None:
        details |= {"default": default, "show_default": True}
    option_class = _InheritableOption if group.is_inheritable else click.Option
    return click.option(*filter(None, [short, spelling]), cls=option_class, **details | dict(overrides))


def declared(group: type[Group], *only: str, without: Iterable[str] = (), **overrides: Any) -> Decorator:
    """A group's options, or `only` some of them."""
    names = [name for name in only or group.declared() if name not in without]

    def decorate(function: Function) -> Function:
        for name in reversed(names):
            function = _from_declaration(group, name, overrides)(function)
        return function

    return decorate


def _load_config(context: click.Context, _: click.Parameter, path: Path | None) -> None:
    if path and not context.resilient_parsing:
        context.default_map = load_config(path, context)
        context.meta["config"] = path


def command(function: Function) -> click.Command:
    """A subcommand, with the options that all of them take."""

    @functools.wraps(function)
    def run(quiet: bool, verbose: bool, **options: Any) -> None:
        terminal.set_up(quiet, verbose)
        values = (item for value in options.values() for item in (value if isinstance(value, tuple) else [value]))
        for path in (value for value in values if isinstance(value, Path)):
            if os.path.islink(os.path.realpath(path)):  # noqa: PTH114
                raise click.UsageError(f"{path} is a link that leads back to itself.")
        function(**options)

    made = click.command()(run)
    made.params += [
        click.Option(
            ["-c", "--config"], type=PATH, metavar="FILE", is_eager=True, expose_value=False, callback=_load_config,
            help="YAML file of options. The command line wins.",
        ),
        click.Option(["-q", "--quiet"], is_flag=True, help="Print only warnings and errors."),
        click.Option(["-v", "--verbose"], is_flag=True, help="Say more."),
    ]  # fmt: skip
    return made


def top(described: str) -> Decorator:
    return click.option("--top", type=click.IntRange(1), default=10, show_default=True, metavar="N", help=described)


model = click.argument("model", type=PATH)
corpus = click.argument("corpus", type=PATH, nargs=-1, required=True)
reading = declared(Reading, without=("metadata",))
metadata = declared(Reading, "metadata", multiple=True, callback=_once)
roll_up = declared(Inferring, "roll_up")
cleaning = declared(Cleaning)
listing = click.option(
    "--format", "layout", type=choice("table", "tsv", "csv", "json"), default="table", show_default=True,
    help="csv is safe to open in a spreadsheet.",
)  # fmt: skip
topic = click.option(
    "--topic",
    "topics",
    multiple=True,
    metavar="TOPIC",
    help="A topic's number or name. May be repeated.  [default: all]",
)
training_corpus = click.option(
    "--corpus", type=PATH, multiple=True, help="Where the training corpus is now. Repeat it for each of its files."
)
