"""A model's tables other than theta and phi, as columns. The folder, the exports and DataFrames all come from these."""

from collections.abc import Callable, Iterable
from typing import Any

from lda_cli.corpus import tables
from lda_cli.models.fitted import Fitted
from lda_cli.models.training import Traced
from lda_cli.runtime.arrays import slabs
from lda_cli.store.files import Pieces

LISTED_WORDS = 20

Columns = dict[str, list[Any]]


def topics(model: Fitted) -> Columns:
    fitted = model.topics
    return {
        "topic": list(range(fitted.n_topics)),
        "share": fitted.shares.tolist(),
        "alpha": fitted.alpha.values.tolist(),
        "coherence": model.history.coherence.tolist(),
        "words": list(map(" ".join, fitted.spell(fitted.find_distinctive_words(LISTED_WORDS)))),
        "stability": model.listed_stability(),
    }


def documents(model: Fitted, rows: slice = slice(None)) -> Columns:
    labels = model.documents.labels
    first, last, _ = rows.indices(model.record.documents)
    ours: Columns = {"doc": labels.names(first, last), "tokens": model.documents.lengths[rows].tolist()}
    metadata = (values[rows] for values in labels.metadata.values())
    return ours | dict(zip(tables.distinct(labels.metadata, ours), metadata, strict=True))


def trace(model: Fitted) -> Columns:
    rows = [row._replace(seconds=round(row.seconds, 6)) for row in model.history.trace]
    return {name: [getattr(row, name) for row in rows] for name in Traced._fields}


def named_topics(model: Fitted) -> Columns:
    return topics(model) | {"name": model.names}


Summaries = dict[str, Callable[[Fitted], Columns]]
STORED: Summaries = {"topics": topics, "documents": documents, "trace": trace}  # a folder's never change; names do
SUMMARIES = STORED | {"topics": named_topics}
TABLES = ("theta", "phi", *SUMMARIES)


def _parts(model: Fitted, name: str, summaries: Summaries) -> Iterable[Columns]:
    """Millions of ids would take more memory, as strings, than the chain did."""
    if name == "documents":
        return (documents(model, rows) for rows in slabs(model.record.documents, 8))
    return [summaries[name](model)]


def as_text(model: Fitted, name: str, separator: str, summaries: Summaries = SUMMARIES) -> Pieces:
    # Successive log-likelihoods can differ only in their later digits.
    spell_float: Callable[[float], str] = str if name == "trace" else "{:.7g}".format

    def cells(values: list[Any]) -> list[str]:
        if isinstance(values[0], str):
            return tables.for_separator(values, separator)
        if isinstance(values[0], int):
            return list(map(str, values))
        return ["" if value is None else spell_float(value) for value in values]

    for number, columns in enumerate(_parts(model, name, summaries)):
        if number == 0:
            yield tables.line(cells(list(columns)), separator).encode()
        yield tables.lines(list(map(cells, columns.values())), separator).encode()
