from pathlib import Path

import click

from lda_cli.cli import options
from lda_cli.cli.types import choice
lazy from lda_cli.analysis import ranking
lazy from lda_cli.cli.listing import for_reading, show
lazy from lda_cli.model import load
lazy from lda_cli.runtime.progress import log


@options.command
@options.model
@options.top("Words for each topic.")
@click.option(
    "--rank", type=choice("distinctive", "probability", "relevance", "frex"), default="distinctive", show_default=True,
    help="distinctive demotes words that every topic uses. relevance and frex favour rarer words still.",
)  # fmt: skip
@click.option("--intervals", is_flag=True, help="A row for each word, with its probability and 95% credible interval.")
@options.listing
def topics(model: Path, top: int, rank: str, intervals: bool, layout: str) -> None:
    """List each topic's top words.

    Stability, from 0 to 1, is how well independent short chains found the same topic.

    \b
    Example:
      lda topics model --top 15 --rank relevance
    """
    opened = load(model)
    fitted = opened.topics
    best = ranking.RANKINGS[rank](fitted, top)
    if not intervals:
        rows = ranking.topic_rows(opened, best, with_probabilities=layout == "json", with_stand_ins=layout != "table")
        return show(for_reading(rows) if layout == "table" else rows, layout)
    show(ranking.interval_rows(opened, best), layout)
    if fitted.n_topics > 1:
        log.info("These intervals are conditional on the sampled topic assignments z, so they understate the doubt.")
