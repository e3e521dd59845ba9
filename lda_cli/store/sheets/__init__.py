"""The user's own rows with some columns added, in each format that `lda assign` writes."""

from pathlib import Path

from lda_cli.corpus.source import plain_name
from lda_cli.errors import UsageError
from lda_cli.store.files import format_for
from lda_cli.store.sheets.parquet import Parquet
from lda_cli.store.sheets.sheet import Sheet
from lda_cli.store.sheets.text import Csv, Jsonl, Tsv
from lda_cli.store.sheets.xlsx import Xlsx

SHEETS: dict[str, type[Sheet]] = {"tsv": Tsv, "csv": Csv, "jsonl": Jsonl, "parquet": Parquet, "xlsx": Xlsx}


def sheet_for(target: Path, chosen: str | None, added: dict[str, type]) -> Sheet:
    kind = SHEETS[chosen or format_for(target, SHEETS)]
    if kind is Xlsx and plain_name(target) != target:
        raise UsageError(f"{target}: a workbook is already compressed. Leave out {target.suffix}.")
    return kind(target, added)
