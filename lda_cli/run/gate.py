"""--max-drift. A topic that is nearly empty both before and after does not count: its words are only noise."""

from typing import Any

import numpy as np

from lda_cli.analysis.alignment import drift
from lda_cli.errors import GateError
from lda_cli.models.fitted import Fitted
from lda_cli.models.topics import Topics
from lda_cli.run.warm_start import Origin
from lda_cli.runtime.progress import plural


def hold_numbers(baseline: Origin, model: Fitted, limit: float, consequence: str = "") -> None:
    """Raise if any topic is too far from the baseline's of the same number."""
    old = baseline.topics
    new = model.topics
    is_parent = baseline.record == model.record.parent  # and so its drift is already measured
    moved = np.where(old.nearly_empty & new.nearly_empty, 0, model.record.drift if is_parent else drift(old, new))
    if beyond := int((moved > limit).sum()):
        furthest = f"topic {moved.argmax()} moved {moved.max():.3f}"
        raise GateError(f"{plural(beyond, 'topic')} moved further than {limit:g} ({furthest}).{consequence}")


def hold_matches(old: Topics, new: Topics, rows: list[dict[str, Any]], limit: float) -> None:
    """Raise if any row of a comparison is too far apart, or has no partner."""
    in_use = {"old": ~old.nearly_empty, "new": ~new.nearly_empty}
    counted = (row for row in rows if any(row[side] is not None and in_use[side][row[side]] for side in in_use))
    if beyond := sum(row["drift"] is None or row["drift"] > limit for row in counted):
        raise GateError(f"{plural(beyond, 'topic')} moved further than {limit:g} or had no match.")
