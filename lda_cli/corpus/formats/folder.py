"""A folder, with a text file for each document, or with tables."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from lda_cli.corpus.chunks import Text
from lda_cli.corpus.formats.columns import documents_from
from lda_cli.corpus.formats.names import TABLES, format_of
from lda_cli.corpus.source import Source
from lda_cli.errors import InputError
from lda_cli.runtime.progress import log, plural
from lda_cli.settings import Reading

HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"
INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")  # which reads back as the same text, unlike 007

type Partition = dict[str, str | int | None]


def _is_auxiliary(relative_path: Path) -> bool:
    """Spark and its like leave names such as _SUCCESS and _temporary/ beside their tables. pyarrow skips these too."""
    if any(name.startswith("_") and "=" not in name for name in relative_path.parent.parts):
        return True
    return relative_path.name.startswith("_") and format_of(relative_path) not in ("csv", "tsv", "xlsx", "jsonl")


def tables_in(source: Source, reading: Reading, usual: Reading) -> list[Path]:
    """A folder's files, if they are tables. Otherwise none."""
    auxiliary = {path for path in source.files if _is_auxiliary(path.relative_to(source.path))}
    files = _select_tables([path for path in source.files if path not in auxiliary], reading, usual)
    if files and (source.path / "_delta_log").is_dir():
        raise source.error("a Delta table, whose files include deleted rows. Export it as plain Parquet.")
    skipped = [path for path in sorted(auxiliary) if format_of(path) in TABLES or path.parent != source.path]
    if files and skipped:
        log.warning(f"Skipped {plural(len(skipped), 'file')} under a name that starts with '_', such as {skipped[0]}.")
    return files


def _select_tables(files: list[Path], reading: Reading, usual: Reading) -> list[Path]:
    if metadata := reading.metadata or usual.metadata:
        resolved = metadata.resolve()
        files = [path for path in files if path.resolve() != resolved]
    if reading.input_format:
        return files if reading.input_format in TABLES else []
    if not reading.text_column:
        return files if all(format_of(path) in TABLES for path in files) else []
    others = [path for path in files if format_of(path) not in TABLES]
    if 0 < len(others) < len(files):
        raise InputError(others[0], "this is no table, unlike other files in its folder. Move it, or name the tables.")
    return files


def _parse_partition(path: Path, folder: Path) -> dict[str, str]:
    parts = (
        os.fsencode(name).decode(errors="backslashreplace").partition("=")
        for name in path.relative_to(folder).parent.parts
    )
    return {unquote(column): unquote(value) for column, equals, value in parts if equals}


def read_partitions(files: list[Path], directory: Path) -> list[Partition]:
    """Return the columns that each file has in the names of its directories, such as year=2020.

    Hive's name for null is None, and a column is of integers if all its other values are.
    """
    partitions = [_parse_partition(path, directory) for path in files]
    cells = (*partition.items() for partition in partitions)
    text_columns = {column for column, value in cells if value != HIVE_NULL and not INTEGER.fullmatch(value)}

    def convert_value(column: str, value: str) -> str | int | None:
        return None if value == HIVE_NULL else value if column in text_columns else int(value)

    return [{column: convert_value(column, value) for column, value in partition.items()} for partition in partitions]


def _is_metadata(path: Path, metadata: Path | None) -> bool:
    """Among texts, a table's name is enough, since the folder may be a copy."""
    if metadata is None or path.name != metadata.name:
        return False
    return format_of(path) in TABLES or path.resolve() == metadata.resolve()


def read_folder(source: Source, reading: Reading, usual: Reading) -> Iterator[Text]:
    if not source.path.is_dir():
        raise source.error("this is not a folder.")
    files = [path for path in source.files if not _is_metadata(path, reading.metadata or usual.metadata)]
    for path in files:
        if not reading.input_format and (name := format_of(path)) != "lines":
            raise InputError(
                path,
                f"this {name} file is in a folder that does not hold tables alone, so each file would be one document. "
                "Move it out, train with it as --metadata, or pass --input-format folder if it is just text.",
            )

    def rows() -> Iterator[tuple[int, dict[str, str]]]:
        for path in files:
            name = os.fsencode(path.relative_to(source.path)).decode(errors="backslashreplace")
            yield 0, {"id": name, "folder": name.rpartition("/")[0], "text": source.another(path).text()}

    return documents_from(rows(), "text", "id", source)
