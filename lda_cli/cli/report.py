from pathlib import Path
from typing import Any

import click

from lda_cli.cli import options
from lda_cli.cli.types import PATH
from lda_cli.settings import Grouping, Reading
lazy from lda_cli.cli.inputs import inputs_of
lazy from lda_cli.model import load
lazy from lda_cli.report.model_page import Contents, model_page
lazy from lda_cli.runtime.progress import log
lazy from lda_cli.store import files


@options.command
@options.model
@click.option("-o", "--output", type=PATH, metavar="FILE", help="The page to write.  [default: MODEL.html]")
@options.declared(Grouping, "by", help="Also show each topic's trend over this metadata. A second one splits it.")
@options.declared(Grouping, "on", help="Also show effects of these terms, or of none.  [default: the covariates]")
@options.declared(Grouping, "cluster", "date_order")
@click.option(
    "--show", multiple=True, metavar="COLUMN,...", help="Metadata to show beside documents, as well as that of --by."
)
@click.option("--no-text", is_flag=True, help="Leave out the documents' text.")
@options.roll_up
@options.training_corpus
@options.reading
@options.metadata
def report(
    model: Path, output: Path | None, show: tuple[str, ...], no_text: bool, roll_up: bool, corpus: tuple[Path, ...],
    **chosen: Any,
) -> None:  # fmt: skip
    """Write one HTML page to read, cite and print.

    \b
    Examples:
      lda report model --by date:year -o report.html
      lda report model --on party --cluster author --no-text
    """
    saved = load(model)
    output = output or Path(f"{Path(saved.name).resolve().name}.html")
    files.refuse_other_formats(output, ".html", ".htm")
    with files.output(output, inputs_of(corpus, chosen, saved)) as file:
        contents = Contents(Grouping.of(chosen), show, with_text=not no_text, roll_up=roll_up)
        file.write(model_page(saved, contents, list(corpus), Reading.of(chosen)).encode())
    log.info(f"Wrote {output}")
