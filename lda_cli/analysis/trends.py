"""Topic shares by group of a metadata column."""

from typing import Any, NamedTuple

import numpy as np

from lda_cli.analysis.groups import NO_GROUP, Groups, cluster_column, clusters_by, groups_by, table_of
from lda_cli.analysis.independence import assumes_independence, load_training_originals, renumber_labels
from lda_cli.analysis.intervals import share_intervals
from lda_cli.analysis.prior_feedback import estimate_mean_inflation
from lda_cli.errors import UsageError
from lda_cli.models.fitted import Fitted
from lda_cli.models.names import Subjects
from lda_cli.runtime.arrays import Array, sum_by
from lda_cli.runtime.progress import log, plural
from lda_cli.settings import Grouping
from lda_cli.variables.design import kinds_of
from lda_cli.variables.label_sets import LabelSets, label_sets
from lda_cli.variables.table import Table


class Trends(NamedTuple):
    by: list[Groups]  # one, or a second for the lines
    cells: Array  # (groups, len(by)): those that have documents
    subjects: Subjects
    documents: Array
    clusters: Array  # (groups): without clusters, each distinct text is one
    share: Array  # (groups, subjects): the mean of theta
    low: Array  # its 95% confidence interval
    high: Array
    missing_count: int  # documents with words but no group
    notes: list[str]  # sentences that qualify the figures

    def names(self, place: int) -> list[str]:
        """Each group's, by the first or the second column."""
        return [self.by[place].names[number] for number in self.cells[:, place]]

    def rows(self) -> list[dict[str, Any]]:
        figures = {"share": self.share.tolist(), "low": self.low.tolist(), "high": self.high.tolist()}
        lines = [{"line": line} for line in self.names(1)] if self.by[1:] else [{}] * len(self.cells)
        return [
            {"group": group, "topic": topic, "documents": int(self.documents[row])}
            | {figure: values[row][column] for figure, values in figures.items()}
            | {**lines[row], "topic_name": name, "clusters": int(self.clusters[row])}
            for row, group in enumerate(self.names(0))
            for column, (topic, name) in enumerate(zip(self.subjects.numbers, self.subjects.names, strict=True))
        ]


def _is_set_by_labels(groups: Groups, labels: LabelSets) -> bool:
    """Return whether the labelled documents are in several groups, and their labels determine which."""
    known = labels.are_labelled & (groups.of_document != NO_GROUP)
    pairs = kinds_of(np.column_stack([labels.of_document[known], groups.of_document[known]]))[0]
    return len(np.unique(pairs[:, 0])) == len(pairs) and len(np.unique(pairs[:, 1])) > 1


def _find_predetermined(model: Fitted, table: Table, by: list[Groups]) -> Array:
    """Return a mask (documents) of those whose --label-column label chose both their topics and their group."""
    if column := model.record.settings.get("label_column"):
        labels = label_sets(table, column)
        if any(groups.column == table.find(column) or _is_set_by_labels(groups, labels) for groups in by):
            return labels.are_labelled
    return np.zeros(len(table.lengths), bool)


def _drop_copies(groups: Array, originals: Array) -> Array:
    """Return `groups` (documents) with NO_GROUP for all but the first copy of a text in each group."""
    first_copies = np.unique(originals * (groups.max() + 2) + groups + 1, return_index=True)[1]
    distinct_groups = np.full(len(groups), NO_GROUP)
    distinct_groups[first_copies] = groups[first_copies]
    return distinct_groups


def _estimate_shares(
    model: Fitted, subjects: Subjects, groups: Array, distinct_groups: Array, clusters: Array | None, inflation: Array
) -> tuple[Array, Array, Array, Array]:
    """Return the mean of theta, its lower and upper bounds (groups, subjects), and the number of clusters (groups).

    The bounds come from the documents in `distinct_groups`. A cluster's documents in a group count as one, with their
    mean and their weight, unless they are the whole group.
    """
    is_distinct = distinct_groups != NO_GROUP
    copy_groups = np.where(is_distinct, NO_GROUP, groups)
    text_counts = np.bincount(groups[is_distinct])
    units = np.full(len(groups), NO_GROUP)  # a unit is the part of a cluster that is in one group
    if clusters is not None:
        units[is_distinct] = renumber_labels((clusters * len(text_counts) + groups)[is_distinct])
    sums, squares, copy_sums = np.zeros((3, *inflation.shape))
    unit_sums = np.zeros((units.max() + 1, len(subjects.members)))
    for documents, theta in model.theta_slabs():
        shares = subjects.merge(theta)
        sum_by(distinct_groups[documents], shares, sums)
        sum_by(distinct_groups[documents], np.square(shares), squares)
        sum_by(copy_groups[documents], shares, copy_sums)
        sum_by(units[documents], shares, unit_sums)

    low, high = share_intervals(text_counts, sums, squares, inflation)
    cluster_counts = text_counts
    if clusters is not None:
        _, first_members, unit_sizes = np.unique(units[is_distinct], return_index=True, return_counts=True)
        unit_groups = groups[is_distinct][first_members]
        cluster_counts = np.bincount(unit_groups)
        unit_squares = sum_by(unit_groups, np.square(unit_sums) / unit_sizes[:, None], np.zeros_like(sums))
        effective_sizes = text_counts**2 / np.bincount(unit_groups, np.square(unit_sizes))  # Kish's
        scale = (effective_sizes / text_counts)[:, None]
        clustered = share_intervals(effective_sizes, scale * sums, scale * unit_squares, inflation)
        low, high = np.where(cluster_counts[:, None] > 1, clustered, (low, high))

    # Copies shift the mean but are no evidence, so the interval spans both the shifted mean and the unshifted one.
    # A fitted prior follows the copies, and has already moved the distinct documents in the same direction.
    share = (sums + copy_sums) / np.bincount(groups[groups != NO_GROUP])[:, None]
    shift = share - sums / text_counts[:, None]
    prior_shift = shift * (np.sqrt(inflation) - 1)
    low = (low + np.minimum(shift, -prior_shift)).clip(0, share)
    high = (high + np.maximum(shift, -prior_shift)).clip(share, 1)
    return share, low, high, cluster_counts


def trends(model: Fitted, grouping: Grouping, subjects: Subjects) -> Trends:
    """Return each subject's mean share in each group of `grouping.by`, with its interval. The notes are also logged."""
    if not 1 <= len(grouping.by) <= 2:
        raise UsageError("Name a metadata column to group by with --by, and at most one more for the lines.")
    table = table_of(model)
    by = [groups_by(table, text, grouping.date_order) for text in grouping.by]
    numbers = np.column_stack([groups.of_document for groups in by])
    kept = (numbers != NO_GROUP).all(1)
    if not kept.any():
        raise table.error(f"no document has both '{by[0].column}' and '{by[1].column}'.")
    unit = "passage" if model.is_in_passages else "document"
    notes = []

    predetermined = _find_predetermined(model, table, by) & kept
    is_mostly_predetermined = 2 * np.count_nonzero(predetermined) > np.count_nonzero(kept)
    missing_count = int(np.count_nonzero(table.lengths[~kept]))
    if is_mostly_predetermined:
        notes.append("Labels chose both topics and groups, so the groups are bound to differ. Each interval is 0 to 1.")
    elif predetermined.any():
        notes.append(f"Left out {plural(predetermined.sum(), unit)} whose labels chose both topics and groups.")
        kept &= ~predetermined
    for note in notes:
        log.warning(note)

    shape = [len(groups.names) for groups in by]
    groups = np.full(len(kept), NO_GROUP)
    cells, groups[kept], sizes = np.unique(
        np.ravel_multi_index(tuple(numbers[kept].T), shape), return_inverse=True, return_counts=True
    )
    clusters = clusters_by(table, grouping.cluster, model.is_in_passages)
    distinct_groups = groups
    if not assumes_independence(table, grouping):
        distinct_groups = _drop_copies(groups, load_training_originals(model))
    is_copy = distinct_groups != groups
    inflation = estimate_mean_inflation(model, groups, is_copy, subjects)
    share, low, high, cluster_counts = _estimate_shares(model, subjects, groups, distinct_groups, clusters, inflation)
    if is_mostly_predetermined:
        low, high = np.zeros_like(share), np.ones_like(share)

    if copy_count := np.count_nonzero(is_copy):
        notes.append(f"The intervals count copies once, which leaves out {plural(copy_count, unit)}.")
        log.info(notes[-1])
    if clusters is not None and (single_count := np.count_nonzero(cluster_counts == 1)):
        column = cluster_column(table, grouping.cluster, model.is_in_passages)
        notes.append(
            f"Groups with only one {column}: {single_count:,} of {len(cells):,}. "
            f"Such a group's interval describes its own {unit}s, and not what another {column} would give."
        )
        log.warning(notes[-1])
    cells = np.column_stack(np.unravel_index(cells, shape))
    return Trends(by, cells, subjects, sizes, cluster_counts, share, low, high, missing_count, notes)
