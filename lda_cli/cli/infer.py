import collections
import itertools
from pathlib import Path
from typing import Any

import click

from lda_cli.cli import options
from lda_cli.cli.types import PATH, choice
from lda_cli.settings import Applying, Cleaning, Inferring, Reading
lazy from lda_cli.analysis.inference import fold_in
lazy from lda_cli.cli.inputs import inputs_of
lazy from lda_cli.model import load
lazy from lda_cli.store import files, inferred


@options.command
@options.model
@options.corpus
@click.option("-o", "--output", type=PATH, default="-", metavar="FILE", help="Where to write.  [default: stdout]")
@click.option("--counts", is_flag=True, help="Add columns that count known and unknown tokens.")
@click.option(
    "--format", "layout", type=choice("tsv", "csv", "jsonl", "json", "parquet", "npy"),
    help="csv is safe to open in a spreadsheet.  [default: from the name, else tsv]",
)  # fmt: skip
@options.declared(Inferring)
@options.declared(Applying)
@options.reading
@options.metadata
@options.cleaning
def infer(model: Path, corpus: tuple[Path, ...], output: Path, counts: bool, layout: str | None, **chosen: Any) -> None:
    """Find the topic mix of new documents.

    The text is cleaned as the training corpus was, and the result is laid out as theta.tsv.

    \b
    Example:
      lda infer model new.txt -o new-theta.tsv
    """
    applying = Applying.of(chosen)
    saved = load(model)
    writer = inferred.writer_for(output, layout)(saved.n_topics, counts)
    text = saved.read(corpus, Reading.of(chosen), Cleaning.of(chosen))
    pieces = fold_in(saved.topics, text, Inferring.of(chosen), applying, writer.encode)
    with files.output(output, inputs_of(corpus, chosen, saved)) as file:
        first = list(itertools.islice(pieces, 1))  # so that a bad file leaves no header behind
        try:
            writer.write(file, itertools.chain(first, pieces))
        except BrokenPipeError:
            if applying.max_unknown is None:
                raise
            collections.deque(pieces, 0)  # the gate holds even if nobody reads the rows
        text.judge(applying.max_unknown)
