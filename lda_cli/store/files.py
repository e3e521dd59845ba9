"""A command's output file: it appears whole or not at all, and never in place of an input."""

import contextlib
import os
import sys
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import IO

lazy from xopen import xopen

from lda_cli.corpus.source import COMPRESSED, plain_name
from lda_cli.errors import UsageError
from lda_cli.runtime import screen
from lda_cli.store.disk import naming
from lda_cli.store.folder import NAMES, SET_ASIDE, our_files
from lda_cli.store.transaction import Transaction
lazy from lda_cli.corpus.ledger import is_hidden

Pieces = Iterable[bytes | memoryview]

# Names that promise a format, so that nothing else may be written under them.
KNOWN_SUFFIXES = (
    ".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".parquet", ".pq", ".npy", ".npz", ".html", ".htm", ".xlsx", ".xls",
    ".ods", ".pdf", ".docx", ".feather", ".arrow", ".pkl", ".pickle", ".rds", ".h5", ".zip", ".png", ".svg",
)  # fmt: skip
FORMAT_OF_SUFFIX = {
    ".tsv": "tsv",
    ".csv": "csv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "json",
    ".parquet": "parquet",
    ".pq": "parquet",
    ".npy": "npy",
    ".xlsx": "xlsx",
}


def suffix_of(target: Path) -> str:
    """What a name says of its format, in any letter case and under any compression."""
    return plain_name(target).suffix.lower()


def refuse_other_formats(target: Path, *suffixes: str) -> None:
    """`suffixes` are those of the formats that the command writes."""
    if (suffix := suffix_of(target)) in KNOWN_SUFFIXES and suffix not in suffixes:
        raise UsageError(f"{target}: this command does not write {suffix}. Try {' or '.join(suffixes)}.")


def format_for(target: Path, formats: Collection[str]) -> str:
    """Which of a command's formats a table's name asks for. A name that promises none gets tsv."""
    written = {suffix: name for suffix, name in FORMAT_OF_SUFFIX.items() if name in formats}
    refuse_other_formats(target, *written)
    return written.get(suffix_of(target), "tsv")


def _roots(folder: Path) -> Iterator[Path]:
    """A folder, and all that its links lead to."""
    waiting = [folder.resolve()]
    seen = set(waiting)
    yield folder.resolve()
    while waiting:
        with contextlib.suppress(OSError):
            for entry in list(os.scandir(waiting.pop())):
                if is_hidden(entry.name) or not (entry.is_symlink() or entry.is_dir()):
                    continue
                if (path := Path(entry).resolve()) not in seen:
                    seen.add(path)
                    waiting.append(path)
                    if entry.is_symlink():
                        yield path


def would_change(source: Path, target: Path) -> bool:
    """Whether writing `target`, which is resolved, changes what reading `source` gives."""
    if source.is_dir():
        inside = (target.relative_to(root) for root in _roots(source) if target.is_relative_to(root))
        return any(not any(map(is_hidden, path.parts)) for path in inside)
    try:
        return os.path.samestat(os.fstat(0) if str(source) == "-" else source.stat(), target.stat())
    except OSError:
        return False


def _is_model_file(path: Path) -> bool:
    """Return whether a model in the parent directory owns this name. Letter case is ignored, as on macOS."""
    model_files = our_files(path.parent)
    return model_files is not None and path.name.casefold() in {*model_files, NAMES, SET_ASIDE}


def check_target(target: Path, inputs: Iterable[Path]) -> None:
    """Raise UsageError if writing `target` would change a directory, one of `inputs`, or any model's file."""
    path = target.resolve()
    if path.is_dir():
        raise UsageError(f"{target} is a folder. Name a file to write.")
    for source in inputs:
        if would_change(source, path):
            relation = f"is in {source}, which is" if source.is_dir() else "is"
            raise UsageError(f"{target} {relation} an input of this command or its model. Write somewhere else.")
    if _is_model_file(path) or _is_model_file(target):  # they differ if the model's file is a symbolic link
        raise UsageError(f"{target} is part of a model. Write somewhere else.")


@contextlib.contextmanager
def replacing(target: Path, transaction: Transaction | None = None) -> Iterator[IO[bytes]]:
    """Yield a file that replaces `target` if the block succeeds, or when `transaction` commits."""
    with contextlib.ExitStack() as stack:
        yield stack.enter_context((transaction or stack.enter_context(Transaction())).stage_file(target))


@contextlib.contextmanager
def _open_target(target: Path, inputs: Iterable[Path], transaction: Transaction | None) -> Iterator[IO[bytes]]:
    if str(target) == "-":
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    elif target.exists() and not target.is_file() and not target.is_dir():  # a pipe or a device
        with naming(target), target.open("wb") as device, screen.guarded(device) as stream:
            yield stream
    else:
        check_target(target, inputs)
        with replacing(target, transaction) as file:
            yield file


@contextlib.contextmanager
def output(
    target: Path, inputs: Iterable[Path] = (), compression: str | None = None, transaction: Transaction | None = None
) -> Iterator[IO[bytes]]:
    """As `replacing`, for a path that the user gave: checked, and compressed if the name says so. `-` is stdout."""
    if compression is None and target.suffix.lower() in COMPRESSED:
        compression = target.suffix.lower().lstrip(".")
    with _open_target(target, inputs, transaction) as file:
        if compression is None:
            yield file
            return
        with os.fdopen(os.dup(file.fileno()), "wb") as own, xopen(own, "wb", threads=0, format=compression) as packed:
            yield packed
