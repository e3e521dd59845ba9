"""Which format a file's name says that it has."""

from pathlib import Path
from typing import NamedTuple

from lda_cli.corpus.source import plain_name


class Format(NamedTuple):
    module: str  # beside this one, with a function read_<format>
    suffixes: tuple[str, ...]


FORMATS = {
    "lines": Format("lines", ()),
    "mallet": Format("lines", (".mallet",)),
    "gibbslda": Format("lines", (".low", ".gibbslda")),
    "folder": Format("folder", ()),
    "csv": Format("delimited", (".csv",)),
    "tsv": Format("delimited", (".tsv", ".tab")),
    "xlsx": Format("workbook", (".xlsx", ".xlsm")),
    "jsonl": Format("json_text", (".jsonl", ".ndjson", ".json")),
    "parquet": Format("parquet", (".parquet", ".pq")),
    "ldac": Format("pairs", (".ldac", ".lda-c", ".blei")),
    "svmlight": Format("pairs", (".svmlight", ".svm", ".libsvm")),
    "uci": Format("triples", (".uci",)),
    "mm": Format("triples", (".mm", ".mtx")),
}
NEED_VOCABULARY = ("ldac", "svmlight", "uci", "mm")
TABLES = ("csv", "tsv", "xlsx", "jsonl", "parquet")


def format_of(path: Path) -> str:
    if path.is_dir():
        return "folder"
    file_name = plain_name(path).name.lower()
    for name, known in FORMATS.items():
        if file_name.endswith(known.suffixes):
            return name
    return "uci" if file_name.startswith("docword.") else "lines"
