import time
from pathlib import Path
from typing import Any

import click

from lda_cli.cli import options
from lda_cli.cli.types import choice
from lda_cli.settings import Running, Settings
lazy from lda_cli import api
lazy from lda_cli.cli import summary


@options.command
@options.corpus
@options.declared(Settings)
@options.declared(Running)
@click.option(
    "--format", "layout", type=choice("table", "json"), default="table", show_default=True, help="Of the summary."
)
@options.reading
@options.metadata
@options.cleaning
def train(corpus: tuple[Path, ...], output: Path | None, layout: str, **chosen: Any) -> None:
    """Fit a topic model.

    Each CORPUS has one document a line, or is a table, a workbook, a folder or a bag-of-words file. `-` is stdin.
    Prose needs no options.

    \b
    Examples:
      lda train corpus.txt -k 50
      lda train speeches.csv -k 30 -o model
      lda train novels -k 20 --chunk 500 --metadata novels.csv
      lda train complaints.xlsx --seed-words seeds.yaml
      lda train posts.csv -k 20 --covariates party,date:smooth
    """
    started = time.perf_counter()
    output = output or summary.default_output(corpus[0], Settings.of(chosen), chosen["init_from"])
    summary.keep_scratch_beside(output)
    model = api.train(corpus, output=output, **chosen)
    show = summary.as_json if layout == "json" else summary.summarise
    show(model, time.perf_counter() - started)
