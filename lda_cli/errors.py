"""Failures that a user can act on, each with its exit code."""

import importlib
from collections.abc import Iterable
from types import ModuleType
lazy import difflib


class LdaError(Exception):
    """The system failed us, unless a subclass says otherwise."""

    exit_code = 1


class UsageError(LdaError):
    """Bad options or config."""

    exit_code = 2


class InputError(LdaError):
    """A bad corpus or model file."""

    exit_code = 3

    def __init__(self, file: object, cause: str, line: int | None = None, unit: str = "line") -> None:
        super().__init__(str(file), cause, line, unit)  # all of them, so that it can be pickled

    def __str__(self) -> str:
        file, cause, line, unit = self.args
        return f"{file}: {cause}" if line is None else f"{file}, {unit} {line}: {cause}"


class GateError(LdaError):
    """A quality gate failed."""

    exit_code = 4


class BusyError(LdaError):
    """Another run holds this output."""

    exit_code = 75


class MissingExtra(LdaError, ImportError):
    """An optional dependency is not installed."""


class Interrupted(KeyboardInterrupt):
    def __init__(self, signal_number: int) -> None:
        self.exit_code = 128 + signal_number


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, if one is near."""
    return "".join(f" Did you mean '{near}'?" for near in difflib.get_close_matches(name, list(known), n=1))


def import_extra(module: str, extra: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        install = f"In the lda-cli source folder, run: pip install '.[{extra}]'"
        raise MissingExtra(f"this needs the '{extra}' extra ({error}). {install}") from None
