"""Around a training run: where it writes, and what it says at the end."""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np

from lda_cli.analysis.coherence import TOP_WORDS
from lda_cli.analysis.ranking import topic_rows
from lda_cli.cli import listing, terminal
from lda_cli.corpus.source import plain_name
from lda_cli.model import Model
from lda_cli.run.warm_start import open_origin
from lda_cli.runtime.progress import log, plural
from lda_cli.runtime.screen import printable
from lda_cli.settings import Settings

SHOWN_TOPICS = 20
SHOWN_IF_GUIDED = 50
SHOWN_WORDS = 8
BOOK_TOKENS = 10_000
MOVED = 0.1  # a warm start counts the topics that drifted further
RECORDED = ("model", "documents", "tokens", "words", "iterations", "converged", "verdict", "drift", "prose", "settings")


def default_output(corpus: Path, settings: Settings, init_from: Path | None) -> Path:
    name = corpus.resolve().name if corpus.is_dir() else plain_name(corpus).stem
    if settings.topics is None and settings.names_topics:  # K is not known yet
        size = "seeded" if settings.seed_words else "labelled"
    else:
        size = f"k{settings.topics or (open_origin(init_from).topics.n_topics if init_from else 1)}"
    return Path(f"{'stdin' if str(corpus) == '-' else name}-{settings.model}-{size}")


def keep_scratch_beside(output: Path) -> None:
    """Large runs spool to disk, and /tmp is often small or held in memory."""
    folder = next(parent for parent in output.resolve().parents if parent.exists()) if output.resolve().name else None
    if folder and "TMPDIR" not in os.environ:
        tempfile.tempdir = str(folder)


def _advice(model: Model, words: list[str]) -> str | None:
    if model.record.prose and not model.is_in_passages and model.record.tokens > BOOK_TOKENS * model.record.documents:
        return "Whole books give topics of names. For themes, cut them up: --chunk 500 --min-df 0.5"
    if model.n_topics >= 5 and 4 * len(set(words)) < len(words) and model.record.words > len(words):
        return "The topics share most of their top words. --stopwords LANG or --drop-even removes common ones."
    return None


def _drift(model: Model) -> str:
    drift = np.where(model.topics.nearly_empty, 0, model.record.drift)
    line = f"Warm start: topic {drift.argmax()} moved furthest, by {drift.max():.3f}."
    if (moved := int((drift > MOVED).sum())) > 1:
        line += f" {moved:,} topics moved by more than {MOVED}."
    return line


def as_json(model: Model, seconds: float) -> None:
    """For programs, so -q does not silence it."""
    record = model.manifest
    last = model.history.trace[-1]
    content = {
        "output": str(model.path),
        "up_to_date": model.up_to_date,
        **{name: record[name] for name in RECORDED},
        "log_likelihood": last.log_likelihood,
        "per_token": last.per_token,
        "seconds": round(seconds, 3),
        "topics": topic_rows(model, model.topics.find_distinctive_words(TOP_WORDS)),
    }
    listing.show_json(content)


def summarise(model: Model, seconds: float) -> None:
    if terminal.is_quiet():
        return
    if model.up_to_date:
        return log.info(f"{model.path} is up to date.")
    record = model.record
    topics = topic_rows(model, model.topics.find_distinctive_words(SHOWN_WORDS), with_stand_ins=False)
    largest = topics[:SHOWN_IF_GUIDED] if record.guided else [topics[n] for n in model.topics.largest(SHOWN_TOPICS)]
    rows = [row | {"share": f"{row['share']:5.1%}"} for row in listing.for_reading(largest)]
    lines = listing.as_table(rows).splitlines()
    if model.n_topics > len(largest):
        lines.append(
            f"These are the {len(largest)} {'first' if record.guided else 'largest'} of {model.n_topics:,} topics."
        )
    if unused := int(model.topics.unused.sum()):
        lines.append(f"{unused:,} of the {model.n_topics:,} topics {'is' if unused == 1 else 'are'} unused.")
    sizes = plural(record.documents, "document"), plural(record.tokens, "token"), plural(record.words, "word")
    per_token = model.history.trace[-1].per_token
    lines.append(f"\nFitted {record.model} to {', '.join(sizes)} in {seconds:.1f} s.")
    lines.append(f"Log-likelihood {per_token:.3f} a token after {plural(record.iterations, 'iteration')}.")
    lines.append(record.verdict)
    if record.drift:
        lines.append(_drift(model))
    if advice := _advice(model, [word for topic in largest for word in topic["words"]]):
        lines.append(advice)
    lines.append(f"Wrote {printable(str(model.path))}")
    sys.stdout.write("".join(line + "\n" for line in lines))
