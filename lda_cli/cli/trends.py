from pathlib import Path
from typing import Any

from lda_cli.cli import options
from lda_cli.settings import Grouping
lazy from lda_cli.cli.listing import show
lazy from lda_cli.model import load


@options.command
@options.model
@options.declared(Grouping, "by", required=True)
@options.topic
@options.declared(Grouping, "cluster", "date_order")
@options.roll_up
@options.training_corpus
@options.metadata
@options.listing
def trends(model: Path, corpus: tuple[Path, ...], layout: str, **chosen: Any) -> None:
    """Show topic shares over time or by group.

    A share is the mean of theta over a group's documents, with a 95% confidence interval. A group that is one
    cluster is described by its own documents. A second --by gives a line for each of its groups. To test whether groups
    differ, use lda effects.

    \b
    Examples:
      lda trends model --by date:year --topic 7
      lda trends model --by date:week --by party --cluster author
    """
    show(load(model).trends(corpus=corpus or None, **chosen), layout)
