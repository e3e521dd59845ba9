"""A model in other tools' formats. `inputs` are the files that an export must not replace."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import IO

import numpy as np

from lda_cli.errors import UsageError
from lda_cli.models.fitted import Fitted
from lda_cli.runtime.arrays import Array, slabs
from lda_cli.runtime.progress import log
from lda_cli.runtime.threads import Team
from lda_cli.store import parquet, probabilities, summaries
from lda_cli.store.files import Pieces, check_target, output, refuse_other_formats, suffix_of
from lda_cli.store.transaction import Transaction


def to_ldavis(model: Fitted, target: Path, inputs: list[Path]) -> None:
    """The keyword arguments of `pyLDAvis.prepare`, as JSON."""
    topics = model.topics
    if model.n_topics < 2:
        raise UsageError("pyLDAvis needs at least two topics.")
    if suffix_of(target) == ".html":
        raise UsageError("--to ldavis writes JSON for pyLDAvis.prepare. For a page, use lda report.")
    refuse_other_formats(target, ".json")

    def matrix(parts: Iterable[Array]) -> Pieces:
        for number, part in enumerate(parts):
            lines = probabilities.as_lines(part, ",")
            yield (b",[" if number else b"[") + "],[".join(lines).encode() + b"]"

    small = {
        "sort_topics": False,
        "start_index": 1,  # its page finds a topic's circle by subtracting 1, whatever this is
        "vocab": topics.vocabulary,
        "doc_lengths": model.documents.lengths.tolist(),
        "term_frequency": np.rint(topics.word_counts()).astype(int).tolist(),
    }
    phi = topics.phi().T
    with output(target, inputs) as file:
        file.write(json.dumps(small)[:-1].encode() + b', "topic_term_dists": [')
        file.writelines(matrix(phi[rows] for rows in slabs(*phi.shape)))
        file.write(b'], "doc_topic_dists": [')
        file.writelines(matrix(theta for _, theta in model.theta_slabs()))
        file.write(b"]}\n")
    log.info("pyLDAvis counts topics from 1, so its topic 1 is topic 0 here.")


def _write_tables(
    directory: Path, suffix: str, inputs: list[Path], write_table: Callable[[IO[bytes], str], None]
) -> None:
    """Call `write_table` with each table's file and name, and replace all the files or none."""
    if str(directory) == "-" or directory.is_file() or (suffix_of(directory) == ".csv" and not directory.exists()):
        raise UsageError(f"--to {suffix} writes several files, so -o must name a folder.")
    paths = {name: directory / f"{name}.{suffix}" for name in summaries.TABLES}
    for path in paths.values():
        check_target(path, inputs)
    with Transaction() as transaction:
        for name, path in paths.items():
            with output(path, transaction=transaction) as file:
                write_table(file, name)


def to_csv(model: Fitted, target: Path, inputs: list[Path]) -> None:
    """A folder with a file for each table, in which no text can act as a formula."""
    team = Team()
    pieces = {
        "theta": probabilities.as_text("doc", model.n_topics, probabilities.theta_parts(model), team, ","),
        "phi": probabilities.as_text("word", model.n_topics, probabilities.phi_parts(model.topics), team, ","),
        **{name: summaries.as_text(model, name, ",") for name in summaries.SUMMARIES},
    }
    _write_tables(target, "csv", inputs, lambda file, name: file.writelines(pieces[name]))


def to_parquet(model: Fitted, target: Path, inputs: list[Path]) -> None:
    """A folder with a file for each table."""
    parts = {
        "theta": (parquet.by_topic("doc", *part()) for part in probabilities.theta_parts(model)),
        "phi": (parquet.by_topic("word", *part()) for part in probabilities.phi_parts(model.topics, coarser=16)),
        **{name: [parquet.table(columns(model))] for name, columns in summaries.SUMMARIES.items()},
    }
    _write_tables(target, "parquet", inputs, lambda file, name: parquet.write(file, parts[name]))


EXPORTS = {"ldavis": to_ldavis, "parquet": to_parquet, "csv": to_csv}
