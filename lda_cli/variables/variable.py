"""One column in a regression: a factor, a slope or a smooth curve."""

import math
from dataclasses import dataclass, field, replace
from datetime import date

import numpy as np

from lda_cli.errors import InputError, UsageError
from lda_cli.runtime.arrays import Array
from lda_cli.variables.spline import compute_spline_basis
from lda_cli.variables.table import Table, in_order, level_key, spellings

UNKNOWN = math.inf  # a missing value, or an unseen level. Unlike NaN, it equals itself.
PERIODS = ("decade", "year", "month", "week", "day")
FEW_LEVELS = 6  # among more numbers than this, in most of the documents, text is likelier a slip than a level
KNOTS = (4, 7)
KNOT_DOCUMENTS = 150


@dataclass
class Variable:
    """What was learned of a column, with which any other table's can be encoded."""

    column: str
    kind: str  # factor, slope or smooth
    period: str | None = None  # if its values are dates
    date_order: str | None = None
    levels: list[str] = field(default_factory=list)  # of a factor, or a smooth's knots as they are shown
    points: list[float] = field(default_factory=list)  # a slope's mean and standard deviation, or the knots

    @property
    def size(self) -> int:
        """Its features. Those of a factor or a smooth sum to 1."""
        return len(self.levels) or 1

    def names(self) -> list[str]:
        return [f"{self.column}={level}" for level in self.levels] or [self.column]

    def __str__(self) -> str:
        kind = f"a factor of {self.size:,} levels" if self.kind == "factor" else f"a {self.kind}"
        return f"{self.column} is {kind}"

    @property
    def unit(self) -> float:
        """How much of the column one of its feature is."""
        return self.points[1] if self.kind == "slope" else 1

    def encode(self, table: Table, date_order: str | None = None) -> Array:
        """Each document's number, or the number of its level."""
        if (column := table.find(self.column)) is None:
            return np.full(len(table.lengths), UNKNOWN)
        values = table.values(column)
        read = {value: value for value in values}
        if self.period:
            read = table.periods(column, self.period, date_order or self.date_order).of_value
        known: dict[str, float]
        if self.kind == "factor":
            number_of = {level_key(level): number for number, level in enumerate(self.levels)}
            known = {value: number_of.get(level_key(level), UNKNOWN) for value, level in read.items()}
        elif self.period:
            known = {value: date.fromisoformat(f"{day}-01"[:10]).toordinal() for value, day in read.items()}
        else:
            known = table.only_numbers(column)
        return np.array([known.get(value, UNKNOWN) for value in values], float)

    def assign_sides(self, encoded: Array) -> Array:
        """Return (documents): each known value's level or nearest knot. For a slope it is 1 above the mean, else 0."""
        if self.kind == "factor":
            return encoded.astype(np.int64)
        points = np.array(self.points)
        return np.searchsorted(points[:1] if self.kind == "slope" else (points[:-1] + points[1:]) / 2, encoded)

    def features(self, encoded: Array) -> tuple[Array, Array]:
        """Sparse rows, as columns and values. What is UNKNOWN has only zeros."""
        known = (encoded != UNKNOWN)[:, None]
        numbers = np.where(known, encoded[:, None], 0)
        if self.kind == "factor":
            return numbers.astype(np.int32), known.astype(float)
        if self.kind == "slope":
            return np.zeros(numbers.shape, np.int32), known * (numbers - self.points[0]) / self.points[1]
        # Each feature is 1 at its own knot and 0 at the others, so its coefficient is the curve's height there.
        heights = compute_spline_basis(self.points, numbers[:, 0])
        return np.broadcast_to(np.arange(self.size, dtype=np.int32), heights.shape), known * heights


def _require_variety(table: Table, column: str, distinct: int, least: int = 2) -> None:
    if distinct < least:
        has = ("no values", "the same value for every document", "only two values, so leave out :smooth")[distinct]
        raise table.error(f"the column '{column}' has {has}.")


def _factor(table: Table, column: str, period: str | None, date_order: str | None) -> Variable:
    values = list(filter(None, table.values(column)))
    order = None
    if period:
        of_value, order = table.periods(column, period, date_order)
        values = [of_value[value] for value in values if value in of_value]
    levels = set(spellings(values).values())
    _require_variety(table, column, len(levels))
    if len(levels) > max(2, len(values) / 2):
        advice = f"Dates can be {column}:year or {column}:smooth."
        counted = f"{len(levels):,} in {len(values):,}"
        raise table.error(f"the column '{column}' has a level for nearly every document ({counted}). {advice}")
    return Variable(column, "factor", period, order, in_order(levels))


def _slope(table: Table, column: str) -> Variable:
    table.only_numbers(column, f" Clear it, or take the column as {column}:factor.")
    variable = Variable(column, "slope")
    numbers = variable.encode(table)
    numbers = numbers[numbers != UNKNOWN]
    _require_variety(table, column, len(np.unique(numbers)))
    mean = math.fsum(numbers) / len(numbers)
    return replace(variable, points=[mean, math.sqrt(math.fsum(np.square(numbers - mean)) / len(numbers))])


def _smooth(table: Table, column: str, is_numeric: bool, date_order: str | None) -> Variable:
    variable = Variable(column, "smooth")
    if not is_numeric:
        try:
            variable = Variable(column, "smooth", "day", table.periods(column, "day", date_order).order)
        except InputError:  # what is no date at all fails again here
            variable = Variable(column, "smooth", "month", table.periods(column, "month", date_order).order)
    numbers = variable.encode(table)
    numbers = np.sort(numbers[numbers != UNKNOWN])
    distinct = np.unique(numbers)
    _require_variety(table, column, len(distinct), 3)
    n_knots = int(np.clip(len(numbers) // KNOT_DOCUMENTS, *KNOTS))
    for values in (numbers, distinct):  # where most documents have one value, their quantiles coincide
        knots = np.unique(values[np.arange(n_knots) * (len(values) - 1) // (n_knots - 1)]).tolist()
        if len(knots) >= KNOTS[0]:
            break
    shown = [f"{knot:.15g}" if is_numeric else date.fromordinal(int(knot)).isoformat() for knot in knots]
    return replace(variable, levels=shown, points=knots)


def variable_for(table: Table, text: str, date_order: str | None) -> Variable:
    """From COLUMN or COLUMN:HOW."""
    column, manner = table.column_and_manner(text)
    if manner == "factor" or manner in PERIODS:
        return _factor(table, column, None if manner == "factor" else manner, date_order)
    if manner not in ("", "smooth"):
        known = ", ".join(("factor", "smooth", *PERIODS))
        raise UsageError(f"'{text}': a term takes {known} after the colon. An interaction is written a*b.")
    numbers = table.numbers(column)
    are_numbers = [value in numbers for value in table.values(column) if value]
    is_mostly_numbers = len(numbers) > FEW_LEVELS and 2 * sum(are_numbers) > len(are_numbers)
    is_numeric = len(numbers) == len(table.present(column)) > 0 or is_mostly_numbers
    if manner == "smooth":
        return _smooth(table, column, is_numeric, date_order)
    return _slope(table, column) if is_numeric else _factor(table, column, None, None)
