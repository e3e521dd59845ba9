import collections
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from lda_cli.cli import options
from lda_cli.cli.types import PATH, choice
from lda_cli.settings import Applying, Assigning, Cleaning, Inferring, Reading
lazy from lda_cli.analysis.assignment import Assigner
lazy from lda_cli.cli.inputs import inputs_of
lazy from lda_cli.corpus.formats import has_fixed_columns
lazy from lda_cli.model import load
lazy from lda_cli.store import files, sheets
lazy from lda_cli.store.sheets.hidden import omit_hidden_columns
lazy from lda_cli.store.sheets.sheet import Page


@options.command
@options.model
@options.corpus
@click.option("-o", "--output", type=PATH, default="-", metavar="FILE", help="Where to write.  [default: stdout]")
@options.declared(Assigning)
@click.option(
    "--format", "layout", type=choice("tsv", "csv", "jsonl", "xlsx", "parquet"),
    help="csv and xlsx are safe to open in a spreadsheet.  [default: from the name, else tsv]",
)  # fmt: skip
@click.option("--include-hidden", is_flag=True, help="Write a workbook's hidden columns to other formats too.")
@options.declared(Inferring, "iterations")
@options.declared(Applying)
@options.reading
@options.metadata
@options.cleaning
def assign(
    model: Path, corpus: tuple[Path, ...], output: Path, layout: str | None, include_hidden: bool, **chosen: Any
) -> None:
    """Write a corpus back with a topic on every row.

    Its own rows and columns gain topic, topic_name and topic_share. A row with no known word stays blank.

    \b
    Example:
      lda assign model complaints.xlsx -o sorted.xlsx --min-share 0.3
    """
    saved = load(model)
    reading = Reading.of(chosen)
    applying = Applying.of(chosen)
    assigner = Assigner(saved, Assigning.of(chosen))
    sheet = sheets.sheet_for(output, layout, assigner.types)
    assigned = assigner.assign(corpus, reading, Cleaning.of(chosen), Inferring.of(chosen), applying)
    pages: Iterator[Page] = (
        Page(part.rows(), part.columns, part.chunk.labels.hidden_columns, part.hidden_rows) for part in assigned
    )
    if not (sheet.can_hide_cells or include_hidden):
        pages = omit_hidden_columns(pages)
    with files.output(output, inputs_of(corpus, chosen, saved)) as file:
        try:
            sheet.write(file, pages, has_fixed_columns(corpus, reading))
        except BrokenPipeError:
            if applying.max_unknown is not None:
                collections.deque(pages, 0)  # the gate holds even if nobody reads the rows
            raise
