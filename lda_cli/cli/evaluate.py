from pathlib import Path
from typing import Any

import click

from lda_cli.cli import options
from lda_cli.settings import Applying, Scoring
lazy from lda_cli.cli import listing
lazy from lda_cli.model import load


@options.command
@options.model
@options.corpus
@options.declared(Scoring)
@click.option("--per-topic", is_flag=True, help="A row for each topic. JSON always has them.")
@options.listing
@options.declared(Applying)
@options.reading
@options.metadata
@options.cleaning
def evaluate(model: Path, corpus: tuple[Path, ...], per_topic: bool, layout: str, **chosen: Any) -> None:
    """Score a model on held-out documents.

    \b
    Example:
      lda evaluate model held-out.txt --format json
    """
    scores = load(model).evaluate(corpus, **chosen)
    if layout == "json":
        return listing.show_json(scores)
    by_topic = scores.pop("topics")
    notes = scores.pop("notes")
    if per_topic:
        listing.show(by_topic, layout)
    elif layout == "table":
        measures = ((name, value) for name, value in scores.items() if not isinstance(value, str | bool))
        listing.show([{"measure": name, "value": value, "note": notes.get(name)} for name, value in measures], layout)
    else:
        listing.show([scores], layout)
