from pathlib import Path
from typing import Any

import click
lazy import numpy as np

from lda_cli.cli import options
from lda_cli.cli.types import PATH, choice
from lda_cli.settings import Running, Settings
lazy from lda_cli.errors import UsageError
lazy from lda_cli.model import load
lazy from lda_cli.run import generation
lazy from lda_cli.runtime.progress import log, plural
lazy from lda_cli.runtime.threads import Team
lazy from lda_cli.settings.kinds import OFF, flag

PRIORS = {"topics": 10, "words": 1000, "alpha": 0.1, "beta": 0.01}


@options.command
@click.option("-o", "--output", type=PATH, required=True, metavar="DIR", help="The folder to write.")
@click.option("--from", "source", type=PATH, metavar="MODEL", help="Draw from this model, not from the priors.")
@click.option("--documents", type=int, default=1000, show_default=True, help="Number of documents.")
@click.option("--length", type=float, help="Mean of the Poisson lengths.  [default: 100, or the model's mean]")
@options.declared(Settings, "topics", help=f"Number of topics.  [default: {PRIORS['topics']}]")
@click.option("--words", type=int, help=f"Size of the vocabulary.  [default: {PRIORS['words']}]")
@options.declared(Settings, "alpha", metavar="X|X,X,...", help=f"Prior on topics.  [default: {PRIORS['alpha']}]")
@click.option("--beta", type=float, help=f"Prior on words.  [default: {PRIORS['beta']}]")
@click.option("--model", type=choice("lda", "mixture"), help="Whose generative process.  [default: lda]")
@options.declared(Settings, "tables", "seed")
@options.declared(Running, "threads")
def generate(
    output: Path, source: Path | None, documents: int, length: float | None, tables: str | None, seed: int | None,
    threads: int | None, **priors: Any,
) -> None:  # fmt: skip
    """Draw a corpus from known topics.

    DIR gets corpus.txt and the true theta and phi, and `lda compare` takes it as a model.

    \b
    Example:
      lda generate -k 5 --documents 500 --words 300 -o truth
    """
    given = {name: value for name, value in priors.items() if value not in (None, OFF)}
    if source and given:
        raise UsageError(f"{flag(next(iter(given)))} means nothing with --from: the model decides it.")
    if given.get("alpha") == "auto":
        raise UsageError("--alpha must be a number here: there is nothing to learn it from.")
    chosen: dict[str, Any] = {**PRIORS, **given, "seed": seed, "tables": tables}
    settings = Settings.of(chosen)
    rng = np.random.default_rng(settings.seed)
    saved = load(source) if source else None
    usual = saved.record.tokens / saved.record.documents if saved else 100
    size = generation.Size(documents, usual if length is None else length)
    truth = saved.topics if saved else generation.draw_topics(settings, chosen["words"], rng)
    inputs = [Path(saved.name), *saved.sources()] if saved else []
    tokens = generation.generate(truth, size, settings, rng, output, inputs, Team(threads))
    log.info(f"Wrote {plural(documents, 'document')} and {plural(tokens, 'token')} to {output / 'corpus.txt'}")
