from pathlib import Path
from typing import Any

import click

from lda_cli.cli import options
from lda_cli.cli.types import PATH
from lda_cli.settings import Applying, Grouping
lazy from lda_cli.cli.listing import show
lazy from lda_cli.model import load


@options.command
@options.model
@click.argument("documents", type=PATH, nargs=-1, metavar="[CORPUS]...")
@options.declared(Grouping, "on", required=True)
@options.declared(Grouping, "cluster")
@options.topic
@options.listing
@options.declared(Applying, without=("seed",))
@options.training_corpus
@options.reading
@options.metadata
@options.cleaning
def effects(model: Path, documents: tuple[Path, ...], corpus: tuple[Path, ...], layout: str, **chosen: Any) -> None:
    """Test whether topic shares differ between groups.

    An estimate is a difference in mean share, from a factor's first level or for one more of a number, with its 95%
    interval. q allows for testing every topic. Copies of a text count once, and a side that is a single text or
    cluster gets no interval. Without CORPUS, the training corpus is read again.

    \b
    Examples:
      lda effects model --on party --cluster author
      lda effects model new.csv --on treatment*age --format csv
    """
    show(load(model).effects(documents=[*documents, *corpus] or None, **chosen), layout)
