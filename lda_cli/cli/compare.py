import contextlib
from pathlib import Path

import click

from lda_cli.cli import options
from lda_cli.cli.types import PATH
from lda_cli.settings import Running
lazy from lda_cli.cli.listing import show
lazy from lda_cli.model import load
lazy from lda_cli.run import gate


@options.command
@click.argument("old", type=PATH)
@click.argument("new", type=PATH)
@options.top("Top words to compare.")
@options.declared(Running, "max_drift", help="Exit 4 if a topic moved further, or has no match.")
@options.listing
def compare(old: Path, new: Path, top: int, max_drift: float | None, layout: str) -> None:
    """Match two models' topics, and show what moved.

    Drift is 1 minus the cosine between two topics' word probabilities: 0 is unchanged, 1 unrelated.

    \b
    Example:
      lda compare last-week model
    """
    limit = Running(max_drift=max_drift).max_drift
    before = load(old)
    after = load(new)
    rows = before.compare(after, top=top)
    with contextlib.suppress(BrokenPipeError):  # the gate holds even if nobody reads the rows
        show(rows, layout)
    if limit is not None:
        gate.hold_matches(before.topics, after.topics, rows, limit)
