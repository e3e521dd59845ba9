"""What release 1.0.0 wrote, in today's terms. tests/format_1 holds its files."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from lda_cli.models import convergence
from lda_cli.models.manifest import Manifest
from lda_cli.models.sampling import with_schedule
from lda_cli.models.state import Record, State, only
from lda_cli.models.training import Traced
from lda_cli.runtime.arrays import Block
from lda_cli.settings import Settings

# Its arrays were known only by their places. For each of its records: today's name, and its arrays' names.
Names = dict[str, tuple[str, tuple[str, ...]]]

ROWS = ("offsets", "topics", "values")
MODEL_FILES: dict[str, Names] = {
    "state.topics.npz": {"topics": ("topics", ("counts", "samples", "beta", "alpha", "shares", "pseudocounts"))},
    "state.documents.npz": {"rows": ("rows", ROWS)},
    "state.tokens.npz": {"topics": ("assignments", ("topics",)), "words": ("words", ("words", "offsets"))},
}
CHAINS = {
    "lda": ("alpha", "beta", "word_sums", "samples", "inherited", "cooling_sweeps"),
    "mixture": ("assigned", "alpha", "beta", "word_sums", "member_sums", "samples"),
}


def _named(state: State, names: Names) -> dict[str, Iterable[Record]]:
    def records(old: str, fields: tuple[str, ...]) -> Iterator[Record]:
        return ({field: record[str(place)] for place, field in enumerate(fields)} for record in state[old])

    return {new: records(old, fields) for old, (new, fields) in names.items() if old in state}


def model_state(file: str, state: State) -> State:
    return _named(state, MODEL_FILES[file])


def stored_text(state: State, n_words: int) -> Iterator[Block]:
    for record in state["words"]:
        block = Block(record["words"].astype(np.int32), record["offsets"])
        if not 0 <= block.words.min(initial=0) <= block.words.max(initial=0) < n_words:
            raise ValueError("words are out of range")
        yield block


def with_verdict(manifest: Manifest, trace: list[Traced]) -> Manifest:
    """It recorded only whether a run had stopped by itself, and judged the others by their traces."""
    if manifest.converged:
        text = convergence.LEVELLED_OFF if "iterations" in manifest.settings else convergence.EXACT
        return replace(manifest, verdict=text)
    recent = [row for row in trace if 4 * row.iteration >= 3 * manifest.iterations]
    rows = recent if len(recent) > 1 else trace[-2:]
    verdict = convergence.judge({row.iteration: row.per_token for row in rows}, manifest.iterations)
    return replace(manifest, converged=verdict.converged, verdict=verdict.text)


def checkpoint_stamp(state: State) -> str:
    return only(state, "fingerprint")["0"].tobytes().decode().removeprefix("1:")


def plan(settings: Settings, n_tokens: int, warm: bool) -> Settings:
    """Its default schedules. A checkpoint holds only a digest of the plan, and today's defaults are free to differ."""
    if settings.model == "lda":
        sweeps = 100 * round(float(np.clip(4e8 / n_tokens, 600, 2000)) / 100)
        return with_schedule(settings, 120 if warm else sweeps, 1 / 2)
    if settings.model == "mixture":
        return with_schedule(settings, 30 if warm else 100, 2 / 3)
    if settings.model == "plsa":
        iterations = 1000 if settings.iterations is None else settings.iterations
        tolerance = 1e-5 if settings.tolerance is None else settings.tolerance
        return replace(settings, iterations=iterations, tolerance=tolerance)
    return replace(settings, topics=1)


def single_chain(settings: Settings) -> Settings:
    """It had no short chains."""
    return replace(settings, starts=1) if settings.model in CHAINS else settings


def checkpoint_state(state: State, settings: Settings) -> State:
    names: Names = {
        "loop": ("loop", ("position", "trace")),
        "chain": ("chain", CHAINS.get(settings.model, ())),
        "assignments": ("assignments", ("topics",)),
        "document_sums": ("document_sums", ROWS),
        "estimates": ("estimates", ("theta", "phi", "sizes", "last_loss")),
    }
    named = _named(state, names)
    loop = only(named, "loop")
    iteration, seconds, stopped = loop["position"]
    rows = (Traced(*row) for row in loop["trace"].tolist())
    last = settings.iterations or 1
    watched = [(row.iteration, row.per_token) for row in rows if convergence.is_watched(row.iteration, last)]
    position = {"iteration": iteration, "seconds": seconds, "stopped": stopped}
    named["loop"] = [{**position, "trace": loop["trace"], "watched": np.array(watched)}]
    if settings.model in CHAINS:
        chain = only(named, "chain")
        if chain.get("inherited"):  # a warm start's sums had the parent's counts mixed in, so they begin again
            chain["word_sums"][...] = 0
            chain["samples"][...] = 0
        sums = chain["word_sums"]
        named["chain"] = [
            {**chain, "columns": np.arange(sums.shape[1]), "squares": np.square(sums).sum(0, dtype=float)}
        ]
    return named
