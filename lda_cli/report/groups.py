"""How topics vary with metadata, as data for the page: the means of `trends`, and the tests of `effects`."""

import re
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from lda_cli.analysis.groups import Groups, cluster_column, table_of
from lda_cli.analysis.trends import trends
from lda_cli.errors import InputError, UsageError
from lda_cli.models.fitted import Fitted
from lda_cli.models.names import Subjects
from lda_cli.report.methods import terms_in_words
from lda_cli.runtime.progress import log
from lda_cli.settings import Applying, Cleaning, Grouping, Reading
from lda_cli.variables.table import NUMBER, level_key
lazy from lda_cli.analysis.effects import effects
lazy from lda_cli.variables.dates import YEAR

MOST_CELLS = 500_000
MOST_LINES = 8
FEWEST_POINTS = 3  # of a line
NO_TERMS = "none"  # as --on
EFFECT_FIGURES = ("estimate", "low", "high", "p", "q")
SIDE_COUNTS = ("documents", "clusters", "baseline_documents", "baseline_clusters")

ISO_DATE = re.compile(r"\d{4}-(0[1-9]|1[0-2])(-(0[1-9]|[12]\d|3[01]))?")
ISO_WEEK = re.compile(r"[12]\d{3}-W(0[1-9]|[1-4]\d|5[0-3])")
CODE_COLUMN = re.compile(r"zip|postal|post.?code|plz|code$|(^|[\W_])id$", re.IGNORECASE)


def _are_codes(groups: Groups) -> bool:
    """Whether numbers only name things, as postal codes do. Those have leading zeros, or else all the same length."""
    names = list(map(level_key, groups.names))
    if CODE_COLUMN.search(groups.column) or any(re.match(r"0\d", name) for name in names):
        return True
    are_long = all(name.isdigit() and len(name) == len(names[0]) >= 4 for name in names)
    return are_long and not all(re.fullmatch(YEAR, name) for name in names)


def _axis(groups: Groups) -> tuple[str, list[Any]]:
    """`date` or `number`, with each group's place. Otherwise `ordered` or `unordered`, and no places."""
    names = groups.names
    if groups.manner.endswith("bins"):
        return "ordered", []
    if all(map(ISO_WEEK.fullmatch, names)):
        mondays = (date.fromisocalendar(int(name[:4]), 1, 1) + timedelta(weeks=int(name[-2:]) - 1) for name in names)
        return "date", list(map(str, mondays))
    if all(map(ISO_DATE.fullmatch, names)):
        return "date", names
    if all(map(NUMBER.fullmatch, names)) and (groups.manner or not _are_codes(groups)):
        return "number", list(map(float, names))
    return "unordered", []


def _cluster(model: Fitted, grouping: Grouping) -> str | None:
    return cluster_column(table_of(model), grouping.cluster, model.is_in_passages)


def trend_of(model: Fitted, grouping: Grouping, subjects: Subjects) -> dict[str, Any] | None:
    """It has a cell for each group, or with a second --by for each pair of them that has documents."""
    if not grouping.by:
        return None
    found = trends(model, grouping, subjects)
    if found.share.size > MOST_CELLS:
        raise UsageError(f"--by makes {len(found.cells):,} groups, too many to draw. Try a longer period, or bins.")
    first, *second = found.by
    axis, places = _axis(first)
    if places and (len(places) < FEWEST_POINTS or (second and len(second[0].names) > MOST_LINES)):
        axis, places = "ordered", []
    return {
        "columns": [groups.column for groups in found.by],
        "titles": [f"{groups.column} ({groups.manner})" if groups.manner else groups.column for groups in found.by],
        "names": [groups.names for groups in found.by],
        "units": "passages" if model.is_in_passages else "documents",
        "cluster": _cluster(model, grouping),
        "leftOut": found.missing_count,
        "notes": found.notes,
        "axis": axis,
        "places": places,
        "cells": found.cells.tolist(),
        "documents": found.documents.tolist(),
        "clusters": found.clusters.tolist(),
        **{name: getattr(found, name).T.round(4).tolist() for name in ("share", "low", "high")},
    }


def _effects(model: Fitted, grouping: Grouping, corpus: list[Path], reading: Reading) -> dict[str, Any]:
    found = effects(model, corpus or None, grouping, reading, Cleaning(), Applying())
    design = found.design
    variables = list(design.of_terms())
    terms = []
    for place, contrast in enumerate(contrasts := design.contrasts()):
        first, *others = variables[contrast.term]
        comparison = f"against {first.levels[0]}" if first.levels else "for each 1 more"
        rows = found.rows[place :: len(contrasts)]
        figures = {name: [row[name] for row in rows] for name in EFFECT_FIGURES}
        figures |= {name: rows[0][name] for name in SIDE_COUNTS}
        terms.append({"name": contrast.name, "comparison": "an interaction" if others else comparison, **figures})
    return {
        "on": terms_in_words(design),
        "cluster": _cluster(model, grouping),
        "compared": found.compared,
        "terms": terms,
    }


def effects_of(model: Fitted, grouping: Grouping, corpus: list[Path], reading: Reading) -> dict[str, Any] | None:
    """On the terms that were asked for, or else on the model's covariates."""
    if grouping.on:
        return None if grouping.on.lower() == NO_TERMS else _effects(model, grouping, corpus, reading)
    if not (covariates := model.record.settings.get("covariates")):
        return None
    try:
        return _effects(model, replace(grouping, on=covariates), corpus, reading)
    except (InputError, UsageError) as error:
        log.warning(f"The page has no effects of the model's covariates: {error}")
        return None
