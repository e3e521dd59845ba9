from pathlib import Path

import click

from lda_cli.cli import options
lazy from lda_cli.models.names import DISCARDED
lazy from lda_cli.runtime.progress import log
lazy from lda_cli.store.names import rename


@options.command
@options.model
@click.argument("topic")
@click.argument("new_name", metavar="NAME")
def name(model: Path, topic: str, new_name: str) -> None:
    """Name a topic.

    TOPIC is its number or its present name. Topics with one name count as one, and those named - are left out.
    An empty NAME takes a name away. Names are kept in MODEL/names.tsv, which you may also edit.

    \b
    Examples:
      lda name model 3 billing
      lda name model 7 -
    """
    renamed, topics = rename(model, topic, new_name)
    words = renamed.topics.spell(renamed.topics.find_distinctive_words(6))
    given = renamed.given_names
    for number in topics:
        now = {"": "has no name", DISCARDED: "is discarded"}.get(given[number], f"is named '{given[number]}'")
        log.info(f"Topic {number} ({' '.join(words[number])}) {now}.")
    if given[topics[0]] not in ("", DISCARDED) and len(members := renamed.subjects(topics[:1]).members[0]) > 1:
        log.info(f"Topics {', '.join(map(str, members))} count as one.")
