from pathlib import Path
from typing import Any

from lda_cli.cli import options
from lda_cli.settings import Reading
lazy from lda_cli.analysis.documents import listed
lazy from lda_cli.cli.listing import show
lazy from lda_cli.model import load
lazy from lda_cli.models.rolled_up import viewed


@options.command
@options.model
@options.topic
@options.top("Documents for each topic.")
@options.roll_up
@options.training_corpus
@options.reading
@options.metadata
@options.listing
def documents(
    model: Path, topics: tuple[str, ...], top: int, roll_up: bool, corpus: tuple[Path, ...], layout: str, **reading: Any
) -> None:
    """List a topic's strongest documents.

    \b
    Example:
      lda documents model --topic 7 --top 5
    """
    saved = viewed(load(model).with_corpus_copy(corpus or None, Reading.of(reading)), roll_up)
    show(listed(saved, saved.topic_numbers(topics), top), layout)
