"""The corpus formats: which name means which, and who reads each."""

import importlib
import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from lda_cli.corpus.chunks import Chunk, Text
from lda_cli.corpus.formats.ids import NO_IDS, Ids
from lda_cli.corpus.formats.names import FORMATS, NEED_VOCABULARY, TABLES, format_of
from lda_cli.corpus.formats.recognise import is_json, recognise
from lda_cli.corpus.source import Place, Source, plain_name
from lda_cli.errors import InputError, UsageError
from lda_cli.runtime.progress import format_list, log
from lda_cli.settings import Reading
from lda_cli.settings.kinds import flag, is_path
lazy from lda_cli.corpus.formats.folder import Partition, read_partitions, tables_in
lazy from lda_cli.corpus.formats.memory import PLACE, read_memory
lazy from lda_cli.corpus.formats.vocabulary import find_vocabulary
lazy from lda_cli.corpus.ledger import Ledger, is_stream

type Documents = Any  # a path, a list of `Path`s, or whatever memory.py reads

# The formats that each option means something to.
OPTIONS = {
    "vocabulary": NEED_VOCABULARY,
    "first_id": ("svmlight", "ldac"),
    "text_column": TABLES,
    "id_column": (*TABLES, "mallet"),
    "sheet": ("xlsx",),
}
NAMED_PATHS = 3


class _Part(NamedTuple):
    """What one reader reads."""

    source: Source
    format: str
    columns: Partition  # that all its documents share


def paths_of(documents: Documents) -> list[Path]:
    """None for documents in memory. Strings in a list are texts."""
    if isinstance(documents, list | tuple) and all(isinstance(item, os.PathLike) for item in documents):
        return list(map(Path, documents))
    if not isinstance(documents, str | os.PathLike):
        return []
    if not is_path(documents):
        raise InputError(repr(str(documents)[:40]), "no such file. A string is a path; put texts in a list.")
    return [Path(documents)]


def name_of(documents: Documents) -> str:
    names = [Source(path).name for path in paths_of(documents)]
    return format_list(names, NAMED_PATHS) or "the documents"


def _format(path: Path, reading: Reading) -> str:
    if reading.input_format:
        return reading.input_format

    def start() -> str:
        return next(Source(path, reading.encoding).chunks(), (1, ""))[1] if not is_stream(path) else ""

    name = format_of(path)
    if name == "lines" and plain_name(path).suffix.lower() == ".dat":  # lda-c and GibbsLDA++ both use this suffix
        name = recognise(start(), counted=True) or name
    if name == "lines" and (reading.text_column or reading.id_column):
        return "jsonl" if is_json(start()) else "csv"
    return name


def _parts(path: Path, reading: Reading, usual: Reading, ledger: Ledger | None) -> list[_Part]:
    source = Source(path, reading.encoding, ledger)
    if path.is_dir() and (files := tables_in(source, reading, usual)):
        partitions = zip(files, read_partitions(files, path), strict=True)
        return [_Part(source.another(file), _format(file, reading), columns) for file, columns in partitions]
    return [_Part(source, _format(path, reading), {})]


def vocabulary_files(documents: Documents, reading: Reading) -> list[Path]:
    """The files of words that reading these documents will use."""
    if not (paths := paths_of(documents)):
        return [reading.vocabulary] if isinstance(reading.vocabulary, Path) else []
    found = (find_vocabulary(path, reading) for path in paths if _format(path, reading) in NEED_VOCABULARY)
    return list(dict.fromkeys(filter(None, found)))


def are_tables(documents: Documents, reading: Reading) -> bool:
    return any(_format(path, reading) in TABLES for path in paths_of(documents))


def has_fixed_columns(documents: Documents, reading: Reading) -> bool:
    """Whether the first rows show all the columns. JSON can bring more at any time, and so can a second file."""
    paths = paths_of(documents)
    return len(paths) == 1 and not paths[0].is_dir() and _format(paths[0], reading) not in ("jsonl", "xlsx")


def has_column(path: Path, reading: Reading, column: str) -> bool:
    """Whether it is a table that can be read twice, and has this column."""
    as_text = Reading(encoding=reading.encoding, text_column=column, sheet=reading.sheet)
    try:
        if is_stream(path) or (part := _parts(path, reading, Reading(), None)[0]).format not in TABLES:
            return False
        next(_read_part(part, as_text, Reading()), None)
    except InputError:
        return False
    return True


def _read_part(part: _Part, reading: Reading, usual: Reading) -> Iterator[Chunk]:
    module = importlib.import_module(f"{__name__}.{FORMATS[part.format].module}")
    for chunk in getattr(module, f"read_{part.format}")(part.source, reading, usual):
        for column, value in part.columns.items():
            chunk.labels.metadata.setdefault(column, ["" if value is None else str(value)] * chunk.n_documents)
        if part.columns and isinstance(chunk, Text):
            chunk = chunk.with_columns({column: [value] * chunk.n_documents for column, value in part.columns.items()})
        yield chunk


def _placed(
    documents: Documents, reading: Reading, usual: Reading, ledger: Ledger | None, keep_rows: bool
) -> Iterator[tuple[Chunk, Place]]:
    if not (paths := paths_of(documents)):
        return ((chunk, PLACE) for chunk in read_memory(documents, reading, usual, ledger))
    parts = [*_parts(path, reading, usual, ledger) for path in paths]
    for part in parts:
        part.source.keeps_rows = keep_rows
    for path, times in Counter(part.source.path.resolve() for part in parts).most_common(1):
        if times > 1:
            log.warning(f"{path} is read {times} times, so its documents are repeated.")
    for option, takers in OPTIONS.items():
        is_taken = any(part.format in takers for part in parts) or (option == "sheet" and reading.metadata)
        if getattr(reading, option) is not None and not is_taken:
            read_as = f"{name_of(documents)}, read as {parts[0].format}"
            raise UsageError(f"{flag(option)} means nothing for {read_as}. See --input-format.")
    return ((chunk, part.source) for part in parts for chunk in _read_part(part, reading, usual))


def read(
    documents: Documents,
    reading: Reading,
    usual: Reading | None = None,
    ledger: Ledger | None = None,
    streamed: bool = False,
    keep_rows: bool = False,
) -> Iterator[Chunk]:
    """`usual` holds column names to use where the documents have them and `reading` names none.

    With `streamed`, each chunk's labels are final. Otherwise they are to be gathered by `Labels.extend`.
    With `keep_rows`, the chunks of a table in a file have their `rows`.
    """
    usual = usual or Reading()
    numbered = (reading.id_column or usual.id_column or "").lower() == NO_IDS
    if numbered:
        reading = replace(reading, id_column=None)
    ids = Ids(numbered, bool(reading.id_column or reading.metadata), streamed)
    if reading.metadata:  # --id-column may be about that file alone
        usual = replace(usual, id_column=reading.id_column)
        reading = replace(reading, id_column=None)
    return (ids.checked(chunk, place) for chunk, place in _placed(documents, reading, usual, ledger, keep_rows))
