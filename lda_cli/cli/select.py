import contextlib
import itertools
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any
lazy from dataclasses import replace

import click

from lda_cli.cli import options
from lda_cli.cli.types import PATH, Listed, choice
from lda_cli.settings import GUIDES, MODELS, Running, Settings
lazy from lda_cli.analysis.selection import search
lazy from lda_cli.analysis.selection.contest import Contest, Result
lazy from lda_cli.analysis.selection.reason import write_reason
lazy from lda_cli.analysis.selection.recommendation import recommend
lazy from lda_cli.analysis.selection.split import split
lazy from lda_cli.cli import listing
lazy from lda_cli.cli.inputs import inputs_of
lazy from lda_cli.report.render import charting_script
lazy from lda_cli.report.selection_page import selection_page
lazy from lda_cli.run.job import Job
lazy from lda_cli.run.request import Request
lazy from lda_cli.runtime.cluster import Cluster
lazy from lda_cli.runtime.progress import log
lazy from lda_cli.runtime.threads import Team
lazy from lda_cli.settings.kinds import check_range
lazy from lda_cli.store import files

# The table's columns, and how each is written.
FIGURES = {"perplexity": ".1f", "perplexity_sd": ".1f", "perplexity_se": ".1f", "coherence": ".4f", "stability": ".4f"}


def _shown(results: Iterable[Result], show: Callable[[str], None]) -> list[Result]:
    """Show each result as it comes, and return them in the order of their models and sizes."""
    found: list[Result] = []
    for result in results:
        if not found:
            show("  ".join(["model  ", "topics", *FIGURES]))
        row = result.row(recommended=False)
        cells = (
            ("" if row[name] is None else f"{row[name]:{form}}").rjust(len(name)) for name, form in FIGURES.items()
        )
        show("  ".join([f"{result.settings.model:7}", f"{result.topics:6}", *cells]).rstrip())
        found.append(result)
    return sorted(found, key=lambda result: (list(MODELS).index(result.settings.model), result.topics))


@options.command
@options.corpus
@click.option(
    "-k", "--topics", type=Listed(click.INT), multiple=True, metavar="K,K,...",
    help="Numbers of topics to try.  [default: a range to suit the corpus]",
)  # fmt: skip
@click.option(
    "--model", "models", type=Listed(choice(*MODELS)), multiple=True, default=["lda"], show_default=True,
    metavar="NAME,...", help=f"Models to try, of {', '.join(MODELS)}.",
)  # fmt: skip
@click.option(
    "--seeds", type=click.IntRange(1), default=2, show_default=True, metavar="N", help="Runs of each candidate."
)
@click.option(
    "--held-out", type=float, default=0.1, show_default=True, metavar="SHARE", help="Documents kept for scoring."
)
@options.declared(Running, "output", help="Train the winner on the whole corpus, and keep it here.")
@click.option("--report", type=PATH, metavar="FILE", help="Also write the comparison as an HTML page of curves.")
@options.listing
@options.declared(Settings, without=("model", "topics", "trace_every", "tables", "date_order", *GUIDES))
@options.declared(Running, "threads")
@options.reading
@options.metadata
@options.cleaning
def select(
    corpus: tuple[Path, ...], topics: tuple[tuple[int, ...], ...], models: tuple[tuple[str, ...], ...], seeds: int,
    held_out: float, report: Path | None, layout: str, **chosen: Any,
) -> None:  # fmt: skip
    """Compare numbers of topics, and recommend one.

    Every candidate is trained on the same documents and scored on the same others. Lower perplexity
    is better; higher coherence (NPMI) and stability (agreement between seeds) are better. Copies of
    a document count once. It says so if no candidate beats the unigram, which has no topics.

    \b
    Examples:
      lda select corpus.txt
      lda select corpus.txt -k 10,20,50 -o best
      lda select corpus.txt -k 20 --model unigram,mixture,plsa,lda
    """
    check_range("held_out", held_out, 0.001, 0.9)
    request = Request.of(corpus, chosen)
    cluster = Cluster(Team(request.running.threads))
    candidates = search.candidates(request.settings, tuple(itertools.chain(*models)), tuple(itertools.chain(*topics)))
    with contextlib.ExitStack() as stack:
        # Whatever could stop us writing the results shows before the long runs.
        job = None
        if output := request.running.output:
            job = Job(replace(request, settings=search.smallest(candidates[0])), output, cluster)
            stack.enter_context(job.held())
        with contextlib.ExitStack() as paging:
            page = None
            if report:
                charting_script()
                files.refuse_other_formats(report, ".html", ".htm")
                page = paging.enter_context(files.output(report, inputs_of(corpus, chosen)))
            inputs = request.read()
            training, test = split(inputs.corpus, held_out, request.settings.seed)
            contest = Contest(training, test, inputs.weights, seeds, cluster)
            baseline = contest.assess_baseline(candidates[0].seed)
            # A table grows on stdout. The other layouts say which row is recommended, so they must wait.
            show = click.echo if layout == "table" else log.info
            results = _shown(search.try_each(contest, candidates, baseline), show)
            recommendation = recommend(results, baseline)
            winner = recommendation.choice
            reason = write_reason(recommendation)
            rows = [result.row(recommended=result is winner) for result in results]
            if page:
                page.write(selection_page(corpus[0], rows, reason, baseline.perplexity).encode())
        if job:
            log.info(f"Wrote {job.train(replace(request, settings=winner.settings), inputs).path}")
    if layout == "json":
        chosen = {"recommended": winner.topics, "model": winner.settings.model, "reason": reason}
        chosen |= {"beats_unigram": recommendation.beats_unigram, "unigram_perplexity": baseline.perplexity}
        listing.show_json({**chosen, "held_out_documents": test.n_documents, "results": rows})
    elif layout == "table":
        click.echo(reason)
    else:
        listing.show(rows, layout)
        (log.info if recommendation.beats_unigram else log.warning)(reason)
