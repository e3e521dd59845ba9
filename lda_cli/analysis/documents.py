"""The documents behind a topic."""

from typing import Any

import numpy as np

from lda_cli._native import scalar
from lda_cli.analysis.excerpts import read_excerpts
from lda_cli.analysis.training_corpus import Excerpt, TrainingCorpus
from lda_cli.corpus import tables
from lda_cli.models.fitted import Fitted
from lda_cli.models.names import Subjects
from lda_cli.runtime.arrays import Array


def strongest(model: Fitted, n: int) -> list[list[tuple[int, float]]]:
    """For each topic, the documents with most of it and their shares. Empty documents are left out."""
    lengths = model.documents.lengths
    largest = scalar.Largest(model.n_topics, min(n, int(np.count_nonzero(lengths))))
    for documents, theta in model.theta_slabs():
        theta[lengths[documents] == 0] = -1
        largest.add(theta)
    best, rows = largest.ranked()
    return [list(zip(*found, strict=True)) for found in zip(rows.tolist(), best.tolist(), strict=True)]


def heaviest(model: Fitted, subjects: Subjects, weights: Array, n: int) -> tuple[Array, Array]:
    """For each subject, the n highest of its share times a document's weight, and those documents' rows."""
    largest = scalar.Largest(len(subjects.members), min(n, len(weights)))
    for documents, theta in model.theta_slabs():
        largest.add(np.ascontiguousarray(subjects.merge(theta) * weights[documents, None]))
    return largest.ranked()


def listed(model: Fitted, topics: list[int], n: int) -> list[dict[str, Any]]:
    """A row for each of some topics' strongest documents, with its metadata and any excerpt."""
    labels = model.documents.labels
    lengths = model.documents.lengths
    best = strongest(model, n)
    names = labels.names(0, len(lengths))
    rows = (row for topic in topics for row, _ in best[topic])
    excerpts = read_excerpts(TrainingCorpus(model), rows, with_metadata=True)
    columns = list(dict.fromkeys([*model.record.columns, *labels.metadata]))
    headings = tables.distinct(columns, ("topic", "doc", "share", "tokens", "excerpt", "topic_name"))

    def describe_document(row: int) -> dict[str, str]:
        text, unstored = excerpts.get(row, Excerpt("", {}))
        cells = (labels.metadata[name][row] if name in labels.metadata else unstored.get(name, "") for name in columns)
        return dict(zip(headings, cells, strict=True)) | ({"excerpt": text} if excerpts else {})

    topic_names = model.names
    return [
        {"topic": topic, "doc": names[row], "share": share, "tokens": int(lengths[row])}
        | describe_document(row)
        | {"topic_name": topic_names[topic]}
        for topic in topics
        for row, share in best[topic]
    ]
