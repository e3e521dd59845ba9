"""The page of curves for `lda select`."""

from pathlib import Path
from typing import Any

from lda_cli.report.render import render


def selection_page(corpus: Path, rows: list[dict[str, Any]], reason: str, unigram_perplexity: float) -> str:
    name = "stdin" if str(corpus) == "-" else corpus.resolve().name  # the page is for sending on, so it has no path
    data = {"title": name, "rows": rows, "unigramPerplexity": unigram_perplexity}
    return render("selection", title=f"Choosing a model for {name}", reason=reason.splitlines(), data=data)
