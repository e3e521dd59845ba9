from pathlib import Path
from typing import Any

import click

from lda_cli.cli import options
from lda_cli.cli.types import PATH, choice
from lda_cli.settings import Reading
lazy from lda_cli.cli.inputs import inputs_of
lazy from lda_cli.errors import UsageError
lazy from lda_cli.model import load
lazy from lda_cli.runtime.progress import log
lazy from lda_cli.store import exports, mallet


@options.command
@options.model
@click.option(
    "--to", "target", type=choice("csv", "parquet", "ldavis", "mallet-state"), required=True, help="Format to write."
)
@click.option("-o", "--output", type=PATH, required=True, help="A file, or for csv and parquet a folder.")
@options.training_corpus
@options.reading
def export(model: Path, target: str, output: Path, corpus: tuple[Path, ...], **chosen: Any) -> None:
    """Write a model for spreadsheets, Parquet, pyLDAvis or MALLET.

    \b
    Examples:
      lda export model --to csv -o tables
      lda export model --to mallet-state -o state.gz
    """
    saved = load(model)
    reading = Reading.of(chosen)
    inputs = inputs_of(corpus, chosen, saved)
    if target == "mallet-state":
        mallet.export_state(saved, output, inputs, list(corpus), reading)
    elif corpus or reading != Reading():
        raise UsageError("Only --to mallet-state reads the corpus.")
    else:
        exports.EXPORTS[target](saved, output, inputs)
    log.info(f"Wrote {output}")
