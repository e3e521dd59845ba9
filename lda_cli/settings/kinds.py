"""The kinds of value that an option can take. Each checks a value from Python, and returns it in plain form."""

import io
import math
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any
lazy import shlex

from lda_cli.errors import UsageError
from lda_cli.settings.limits import PRIOR_RANGE

OFF = "none"  # as an option's value: do not take this option from an earlier model, or choose it for prose


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def is_off(value: object) -> bool:
    """Return whether an option's value is OFF in any letter case, or a list that holds nothing else."""
    if isinstance(value, list | tuple | set | frozenset):
        return all(isinstance(item, str) and is_off(item) for item in value)
    return isinstance(value, str) and value.strip().lower() == OFF


def format_options(options: Mapping[str, Any]) -> str:
    """Return options as they would be typed in a shell, except that seeds from a mapping appear as their names."""
    arguments = []
    for name, value in options.items():
        if isinstance(value, bool):
            arguments.append(flag(name if value else f"no_{name}"))
            continue
        items = list(value) if isinstance(value, list | tuple | dict) else [value]
        items = [int(item) if isinstance(item, float) and item.is_integer() else item for item in items]
        for item in items if name == "stopwords" else [",".join(map(str, items))]:
            arguments += flag(name), str(item)
    return shlex.join(arguments)


def check_range(name: str, value: float | None, low: float, high: float = math.inf) -> None:
    if value is not None and not low <= value <= high:
        least, most = (f"{limit:,.0f}" if limit >= 1 else f"{limit:g}" for limit in (low, high))
        allowed = f"at least {least}" if high == math.inf else f"from {least} to {most}"
        raise UsageError(f"{flag(name)} must be {allowed}, not {value}.")


def plain(value: Any) -> Any:
    """Python's own number or list, for one of NumPy's or pandas's."""
    return value.tolist() if hasattr(value, "tolist") else value


def is_path(value: object) -> bool:
    """Whether a file could have this name. Python takes an empty one for the current folder."""
    name = os.fspath(value) if isinstance(value, str | os.PathLike) else None
    if not isinstance(name, str) or not name or "\0" in name:
        return False
    return all(len(part.encode(errors="replace")) <= 255 for part in name.split("/"))


def is_unicode(texts: Iterable[str]) -> bool:
    joined = "".join(texts)
    return joined == joined.encode(errors="replace").decode()


def _refuse(name: str, wanted: str, value: object) -> UsageError:
    shown = repr(value)[:80] if isinstance(value, str | int | float) else f"a {type(value).__name__}"
    return UsageError(f"{flag(name)} must be {wanted}, not {shown}.")


class Kind:
    def checked(self, name: str, value: Any) -> Any:
        raise NotImplementedError


class Flag(Kind):
    def checked(self, name: str, value: Any) -> bool:
        if not isinstance(value, int) or value not in (0, 1):
            raise _refuse(name, "True or False", value)
        return bool(value)


class Number(Kind):
    def __init__(self, low: float, high: float = math.inf) -> None:
        self.low = low
        self.high = high

    def checked(self, name: str, value: Any) -> float:
        if isinstance(value, bool) or not isinstance(value, int | float):
            raise _refuse(name, "a number", value)
        check_range(name, value, self.low, self.high)
        return value


class Whole(Number):
    def checked(self, name: str, value: Any) -> int:
        if super().checked(name, value) % 1 != 0:
            raise _refuse(name, "a whole number", value)
        return int(value)


class Choice(Kind):
    def __init__(self, names: tuple[str, ...]) -> None:
        self.names = names

    def checked(self, name: str, value: Any) -> str:
        if not isinstance(value, str) or value not in self.names:
            raise _refuse(name, f"one of {', '.join(self.names)}", value)
        return value


class Text(Kind):
    def checked(self, name: str, value: Any) -> str:
        if not isinstance(value, str):
            raise _refuse(name, "text", value)
        return value


class Column(Text):
    def checked(self, name: str, value: Any) -> str:
        return super().checked(name, str(value) if isinstance(value, int) else value)  # pandas numbers them


class Columns(Kind):
    def checked(self, name: str, value: Any) -> tuple[str, ...]:
        return tuple(Column().checked(name, item) for item in (value if isinstance(value, list | tuple) else [value]))


class Encoding(Text):
    def checked(self, name: str, value: Any) -> str:
        try:
            io.TextIOWrapper(io.BytesIO(), super().checked(name, value))
        except LookupError, ValueError:
            raise UsageError(f"{flag(name)} '{value}' is not a known text encoding.") from None
        return value


class File(Kind):
    def checked(self, name: str, value: Any) -> Any:
        if not is_path(value):
            raise _refuse(name, "a path", value)
        return Path(value)


class Vocabulary(File):
    """A file, or the words themselves: a sequence, or a mapping between them and their ids in either direction."""

    def checked(self, name: str, value: Any) -> Path | tuple[str, ...]:
        if isinstance(value, str | os.PathLike):
            return super().checked(name, value)
        if isinstance(value, Mapping):
            word_of = dict((item, key) if isinstance(key, str) else (key, item) for key, item in value.items())
            if word_of.keys() != set(range(len(word_of))) or len(word_of) < len(value):
                raise UsageError("The vocabulary's ids must count from 0, without gaps or repeats.")
            value = [word_of[number] for number in range(len(word_of))]
        if not isinstance(value, Iterable) or isinstance(value, set | frozenset):
            raise _refuse(name, "a file, or the words in the order of their ids", value)
        words = tuple(value)
        if not words or not all(isinstance(word, str) and word.strip() for word in words):
            raise UsageError("The vocabulary must be words, and none of them blank.")
        if not is_unicode(words):
            raise UsageError("The vocabulary is not valid Unicode.")
        return words


class Seeds(File):
    """A file, or each topic's name with its words."""

    def checked(self, name: str, value: Any) -> Path | tuple[tuple[str, tuple[str, ...]], ...]:
        if isinstance(value, str | os.PathLike):
            return super().checked(name, value)
        try:
            pairs = value.items() if isinstance(value, Mapping) else value
            entries = tuple((str(topic), _texts(words)) for topic, words in pairs)
            if entries and all(is_unicode([topic, *words]) for topic, words in entries):
                return entries
        except TypeError, ValueError:
            pass
        raise _refuse(name, "a file, or a dict from each topic's name to its words", value)


def _texts(value: Any) -> tuple[str, ...]:
    """Sets are sorted, or a run's fingerprint would differ from one process to the next."""
    if isinstance(value, str):
        return (value,)
    return tuple(sorted(value) if isinstance(value, set | frozenset) else value)


class Terms(Text):
    """Separated by commas, in one text or several."""

    def checked(self, name: str, value: Any) -> str:
        is_list = isinstance(value, list | tuple) and all(isinstance(term, str) for term in value)
        terms = super().checked(name, ",".join(value) if is_list else value)
        if not terms.strip(", ") or not is_unicode(terms):
            raise _refuse(name, "the names of columns, separated by commas", value)
        return terms


class StopLists(Kind):
    """Languages and files. OFF, which stands for no language, is left out of the result."""

    @staticmethod
    def list_items(value: Any) -> list[Any]:
        """Return the items of a value that is one stop list or several."""
        return list(value) if isinstance(value, list | tuple) else [value]

    def checked(self, name: str, value: Any) -> tuple[str, ...]:
        lists = self.list_items(value)
        if not all(map(is_path, lists)):
            raise _refuse(name, "a language or a file, or a list of them", value)
        return tuple(os.fspath(item) for item in lists if not is_off(item))


class Words(Kind):
    """Separated by commas, in one text or several."""

    def checked(self, name: str, value: Any) -> tuple[str, ...]:
        texts = value if isinstance(value, list | tuple | set | frozenset) else [value]
        if not all(isinstance(text, str) for text in texts):
            raise _refuse(name, "words separated by commas, or a list of words", value)
        if not is_unicode(texts):
            raise UsageError(f"{flag(name)} is not valid Unicode.")
        return tuple(sorted({word.strip() for text in texts for word in text.split(",")} - {""}))


class Alpha(Kind):
    def checked(self, name: str, value: Any) -> str | float | tuple[float, ...]:
        if isinstance(value, str):
            return Choice(("auto",)).checked(name, value)
        if isinstance(value, list | tuple | range):
            return tuple(float(Number(*PRIOR_RANGE).checked(name, plain(item))) for item in value)
        return Number(*PRIOR_RANGE).checked(name, value)


class Beta(Kind):
    def checked(self, name: str, value: Any) -> str | float | Path:
        if isinstance(value, str | os.PathLike):
            return "auto" if value == "auto" else File().checked(name, value)
        if not isinstance(value, int | float):
            raise _refuse(name, "auto, one number, or a file with a word and its weight on each line", value)
        return Number(*PRIOR_RANGE).checked(name, value)
