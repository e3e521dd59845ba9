"""How topic shares differ with metadata: a regression of the unshrunk shares."""

from typing import Any, NamedTuple

import numpy as np

from lda_cli.analysis.groups import clusters_by
from lda_cli.analysis.independence import assumes_independence, renumber_labels
from lda_cli.analysis.least_squares import LeastSquares, q_values
from lda_cli.analysis.prior_feedback import estimate_effect_inflation
from lda_cli.analysis.sample import Sample
from lda_cli.corpus.copies import find_originals
from lda_cli.corpus.corpus import Tokens
from lda_cli.corpus.formats import Documents
from lda_cli.errors import UsageError
from lda_cli.models.fitted import Fitted
from lda_cli.runtime import machine
from lda_cli.runtime.arrays import Array
from lda_cli.runtime.progress import format_list, log, plural
from lda_cli.settings import Applying, Cleaning, Grouping, Reading
from lda_cli.variables.design import Design
from lda_cli.variables.variable import UNKNOWN

DIGITS = 6  # beyond these, the linear algebra may differ between machines
COPIES = 6  # of the documents' shares and features, at the peak
MAX_LISTED_TERMS = 5  # keeps a warning short


class Effects(NamedTuple):
    rows: list[dict[str, Any]]  # for each subject and term
    design: Design
    compared: str  # what was, in a sentence


class _Units(NamedTuple):
    """Each document's text and cluster (documents), numbered from 0. Without clusters, a document is its own."""

    texts: Array
    clusters: Array

    @property
    def text_clusters(self) -> Array:
        """(texts): the cluster of each text's first copy. To join all its copies' clusters could leave only one."""
        return renumber_labels(self.clusters[np.unique(self.texts, return_index=True)[1]])

    def count_sides(self, design: Design, encoded: Array) -> list[dict[str, int]]:
        """Return each contrast's columns of documents and clusters. Copies add no cluster."""
        partitions = self.clusters, self.text_clusters[self.texts]

        def count_side(members: Array, prefix: str) -> dict[str, int]:
            cluster_count = min(int(np.count_nonzero(np.bincount(labels[members]))) for labels in partitions)
            return {f"{prefix}documents": int(np.count_nonzero(members)), f"{prefix}clusters": cluster_count}

        sides = design.iterate_sides(encoded)
        return [count_side(compared, "") | count_side(baseline, "baseline_") for compared, baseline in sides]


def _find_texts(model: Fitted, sample: Sample, grouping: Grouping) -> Array:
    """Return (documents): a number that is equal for copies."""
    if assumes_independence(sample.table, grouping):
        return np.arange(len(sample.table.lengths))
    keys, originals = model.documents.content_keys, model.documents.originals
    if keys is not None and originals is not None and np.array_equal(keys, sample.content_keys):
        return originals
    return find_originals(Tokens(model.topics.word_counts(), sample.table.lengths, sample.blocks), sample.content_keys)


def _describe_comparison(design: Design, units: _Units, unit: str, is_clustered: bool) -> str:
    documents = plural(len(units.texts), unit)
    if (text_count := int(units.texts.max()) + 1) < len(units.texts):
        documents += f" ({plural(text_count, 'text')}, counting copies once)"
    clustered = f" in {plural(int(units.clusters.max()) + 1, 'cluster')}" if is_clustered else ""
    baselines = ", ".join(variable.names()[0] for variable in design.variables if variable.levels)
    return f"Compared {documents}{clustered}{baselines and ', against '}{baselines}."


def _warn_of_unjudged(names: list[str]) -> None:
    listed = format_list(names, MAX_LISTED_TERMS)
    log.warning(f"No interval, p or q for {listed}: the estimate depends on a single text or cluster.")


def effects(
    model: Fitted, documents: Documents, grouping: Grouping, reading: Reading, cleaning: Cleaning, applying: Applying
) -> Effects:
    if grouping.on is None or model.n_topics == 1:
        raise UsageError("Effects need terms, given with --on, and a model with several topics.")
    subjects = model.subjects()
    sample = Sample(model, documents, reading, cleaning, applying)
    table = sample.table.only(sample.usable())
    design = Design.of(table, grouping.on, grouping.date_order or model.record.settings.get("date_order"))
    contrasts = design.contrasts()
    needed = 8 * COPIES * len(table.lengths) * (model.n_topics + len(contrasts))
    machine.require_memory(needed, "This regression", "Give a sample of the corpus, or fewer terms.")

    encoded = design.encode(table)
    kept = (encoded != UNKNOWN).all(1)
    if blank := np.count_nonzero(table.lengths[~kept]):
        log.warning(f"Left out {plural(blank, 'document')} with no value for a term.")
    clusters = clusters_by(table, grouping.cluster, sample.in_passages)
    units = _Units(
        renumber_labels(_find_texts(model, sample, grouping)[kept]),
        np.arange(np.count_nonzero(kept)) if clusters is None else renumber_labels(clusters[kept]),
    )
    regression = LeastSquares(
        design.matrix(encoded[kept]),
        None if clusters is None else units.text_clusters,
        units.texts if units.texts.max() + 1 < len(units.texts) else None,
    )
    sides = units.count_sides(design, encoded[kept])
    can_judge = regression.can_judge[1:] & [min(side.values()) > 1 for side in sides]
    if not can_judge.any() and units.clusters.max() <= len(contrasts):
        counted = "documents" if clusters is None else f"values of '{grouping.cluster or 'source'}'"
        raise table.error(f"too few {counted}: the terms fit each one exactly, so nothing shows what chance would do.")
    compared = _describe_comparison(
        design, units, "passage" if sample.in_passages else "document", clusters is not None
    )
    log.info(f"--on: {', '.join(map(str, design.variables))}.")
    log.info(compared)
    if not can_judge.all():
        _warn_of_unjudged([contrasts[term].name for term in np.flatnonzero(~can_judge)])

    is_measured = subjects.merge(1.0 * ~model.topics.nearly_empty) > 0
    inflation = estimate_effect_inflation(model, sample.training_rows[kept], regression.document_weights, subjects)
    found = regression.fit(subjects.merge(sample.shares()[kept])[:, is_measured], inflation[:, is_measured])

    scales = np.array([contrast.unit for contrast in contrasts])[:, None]
    figures = {name: getattr(found, name)[1:] / scales for name in ("estimate", "low", "high")}
    figures |= {"p": found.p[1:], "q": q_values(found.p[1:])}
    columns = np.cumsum(is_measured) - 1

    def figure(name: str, term: int, subject: int) -> float | None:
        is_known = is_measured[subject] and (name == "estimate" or can_judge[term])
        return float(f"{figures[name][term, columns[subject]]:.{DIGITS}g}") if is_known else None

    rows = [
        {"topic": topic, "term": contrast.name}
        | {name: figure(name, term, subject) for name in figures}
        | {"topic_name": subjects.names[subject]}
        | sides[term]
        for subject, topic in enumerate(subjects.numbers)
        for term, contrast in enumerate(contrasts)
    ]
    return Effects(rows, design, compared)
