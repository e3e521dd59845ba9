from pathlib import Path
from typing import Any

import click

from lda_cli.cli import options
from lda_cli.cli.types import PATH, choice
from lda_cli.settings import OUTPUT_FORMATS, Cleaning, Reading
lazy from lda_cli.cli.inputs import inputs_of
lazy from lda_cli.run import preparing
lazy from lda_cli.runtime.progress import log, plural


@options.command
@click.argument("sources", type=PATH, nargs=-1, required=True)
@click.option("-o", "--output", type=PATH, required=True, metavar="FILE", help="Where to write. `-` is stdout.")
@click.option("--to", "target", type=choice(*OUTPUT_FORMATS), help="Format to write.  [default: from the name]")
@options.reading
@options.metadata
@options.cleaning
def prepare(sources: tuple[Path, ...], output: Path, target: str | None, **chosen: Any) -> None:
    """Clean, tokenize or convert a corpus.

    Several sources are joined in order. Formats that hold word ids get FILE.vocab beside them.

    \b
    Example:
      lda prepare speeches.csv --tokenize --stopwords en -o clean.tsv
    """
    inputs = inputs_of(sources, chosen)
    corpus = preparing.prepare(sources, Reading.of(chosen), Cleaning.of(chosen), output, target, inputs)
    counts = {"document": corpus.n_documents, "token": corpus.n_tokens, "word": corpus.n_words}
    sizes = ", ".join(plural(count, noun) for noun, count in counts.items())
    log.info(f"Wrote {sizes} to {'stdout' if str(output) == '-' else output}")
