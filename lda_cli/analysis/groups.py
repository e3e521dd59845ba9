"""Documents in groups, by their metadata."""

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from lda_cli.corpus.passages import SOURCE
from lda_cli.errors import UsageError
from lda_cli.models.fitted import Fitted
from lda_cli.runtime.arrays import Array
from lda_cli.runtime.progress import log, plural
from lda_cli.variables.table import Table, in_order, spellings
from lda_cli.variables.variable import PERIODS
lazy from lda_cli.analysis.training_corpus import load_unstored_column

NO_GROUP = -1
USUAL_BINS = 5
MOST_BINS = 1000
NO_CLUSTERS = "none"  # as --cluster


class Groups(NamedTuple):
    column: str
    manner: str  # what followed the colon
    names: list[str]
    of_document: Array


def get_column_loaders(model: Fitted) -> dict[str, Callable[[], list[str]]]:
    """Return, for each column that the model does not store, a function that reads it from the corpus."""
    return {column: functools.partial(load_unstored_column, model, column) for column in model.record.unstored_columns}


def table_of(model: Fitted) -> Table:
    documents = model.documents
    file = model.path / "documents.tsv" if model.path else model.name
    by_line = model.path is not None and not model.recipe.chunk
    return Table(documents.labels, documents.lengths, file, by_line, loaders=get_column_loaders(model))


def _bins(table: Table, column: str, n_bins: int) -> dict[str, str]:
    """Each value's bin, in their order. Bins hold about as many documents each, and are named by their ends."""
    numbers = table.only_numbers(column)
    ordered = np.sort([numbers[value] for value in table.values(column) if value in numbers])
    distinct, before, times = np.unique(ordered, return_index=True, return_counts=True)
    bins = (2 * before + times) * n_bins // max(1, 2 * len(ordered))
    names: dict[float, str] = {}
    for members in filter(len, np.split(distinct, np.flatnonzero(np.diff(bins)) + 1)):
        ends = dict.fromkeys(f"{end:.15g}" for end in members[[0, -1]])
        names |= dict.fromkeys(members.tolist(), " to ".join(ends))
    return {value: names[numbers[value]] for value in sorted(numbers, key=numbers.__getitem__)}


def groups_by(table: Table, by: str, date_order: str | None) -> Groups:
    """From COLUMN or COLUMN:HOW."""
    column, manner = table.column_and_manner(by)
    values = table.values(column)
    n_bins = manner.removesuffix("bins").strip() or str(USUAL_BINS)
    if not manner:
        group_of = spellings(filter(None, values))
        names = in_order(set(group_of.values()))
    elif manner in PERIODS:
        group_of = table.periods(column, manner, date_order).of_value
        names = sorted(set(group_of.values()))
    elif manner.endswith("bins") and n_bins.isdecimal() and len(n_bins) < 9 and 1 < int(n_bins) <= MOST_BINS:
        group_of = _bins(table, column, int(n_bins))
        names = list(dict.fromkeys(group_of.values()))
    else:
        known = f"{', '.join(PERIODS)}, bins, or from 2bins to {MOST_BINS}bins"
        raise UsageError(f"--by takes {known} after the colon, not '{manner}'.")
    if not names:
        raise table.error(f"the column '{column}' is empty.")
    number_of = {name: number for number, name in enumerate(names)}
    of_value = {value: number_of[group] for value, group in group_of.items()}
    numbers = np.array([of_value.get(value, NO_GROUP) for value in values])
    if blank := np.count_nonzero(table.lengths[numbers == NO_GROUP]):
        log.warning(f"Left out {plural(blank, 'document')} with no value for '{column}'.")
    return Groups(column, manner, names, numbers)


def cluster_column(table: Table, named: str | None, in_passages: bool) -> str | None:
    """None if all documents are independent."""
    if named and named.lower() == NO_CLUSTERS and not table.find(named):
        return None
    return table.column(named or SOURCE) if named or in_passages else None


def clusters_by(table: Table, named: str | None, in_passages: bool) -> Array | None:
    """Each document's cluster, if there are any. One with a blank is a cluster of its own."""
    if (column := cluster_column(table, named, in_passages)) is None:
        return None
    values = table.values(column) if named else table.labels.metadata[SOURCE]
    if not any(values):
        raise table.error(f"the column '{column}' is empty.")
    level_of = spellings(values) if named else {}
    # The passages of a source stay together even then.
    own = table.labels.metadata[SOURCE] if in_passages else range(len(values))
    keys = (level_of.get(value, value) or (alone,) for value, alone in zip(values, own, strict=True))
    number_of: dict[object, int] = {}
    return np.array([number_of.setdefault(key, len(number_of)) for key in keys])
