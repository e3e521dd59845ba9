"""TERMS, as the features of a regression. They are split at commas and stars, and never evaluated."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from lda_cli.errors import UsageError
from lda_cli.runtime.arrays import Array, slabs
from lda_cli.settings.limits import MAX_FEATURES
from lda_cli.variables.table import Table
from lda_cli.variables.variable import UNKNOWN, Variable, variable_for

MOST_INTERACTING = 4
DEPENDENT = 1e-9  # the share of a feature's squared length that those before it leave unexplained


class Features(NamedTuple):
    """Sparse rows of one length, whose columns ascend. Column 0 is the intercept."""

    columns: Array  # int32
    values: Array


class Contrast(NamedTuple):
    """A feature that compares something with the first levels."""

    feature: int
    name: str
    unit: float  # of the columns, in one of the feature
    term: int
    levels: tuple[int, ...]  # an index for each of the term's variables, which is 0 for a slope


@dataclass
class Design:
    """Every level has a feature, so that a prior favours none. `contrasts` leaves out the first levels."""

    variables: list[Variable]
    terms: list[list[int]]  # the variables of each: one, or those that interact

    @staticmethod
    def of(table: Table, text: str, date_order: str | None) -> Design:
        """Raises unless the table can tell all the terms apart."""
        design = Design([], [])
        for term in _split(table, text, ","):
            numbers = sorted(design._add(variable_for(table, part, date_order)) for part in _split(table, term, "*"))
            if len(set(numbers)) < len(numbers):
                raise UsageError(f"'{term}': a column cannot interact with itself. For a curve, use COLUMN:smooth.")
            if not 0 < len(numbers) <= MOST_INTERACTING:
                raise UsageError(f"'{term}': an interaction joins 2 to {MOST_INTERACTING} columns.")
            for size in range(1, len(numbers) + 1):
                subsets = map(list, itertools.combinations(numbers, size))
                design.terms += [subset for subset in subsets if subset not in design.terms]
        design.terms.sort(key=len)
        if design.size > MAX_FEATURES:
            advice = "Use fewer levels or interactions. Dates can be COLUMN:year or COLUMN:smooth."
            raise UsageError(f"'{text}' makes {design.size:,} features, above the limit of {MAX_FEATURES}. {advice}")
        design._require_independence(table)
        return design

    @staticmethod
    def from_json(content: dict[str, Any]) -> Design:
        return Design([Variable(**variable) for variable in content["variables"]], content["terms"])

    def _add(self, variable: Variable) -> int:
        if variable not in self.variables:
            self.variables.append(variable)
        return self.variables.index(variable)

    def is_like(self, other: Design) -> bool:
        """Whether their features mean the same, give or take where a slope is centred or a smooth has its knots."""

        def outline(design: Design) -> list[object]:
            return [
                [(v.column, v.levels if v.kind == "factor" else v.size) for v in term] for term in design.of_terms()
            ]

        return outline(self) == outline(other)

    def of_terms(self) -> list[list[Variable]]:
        return [[self.variables[number] for number in term] for term in self.terms]

    @property
    def size(self) -> int:
        return 1 + sum(math.prod(variable.size for variable in term) for term in self.of_terms())

    def encode(self, table: Table, date_order: str | None = None) -> Array:
        """(documents, variables)."""
        return np.column_stack([variable.encode(table, date_order) for variable in self.variables])

    def features(self, encoded: Array) -> Features:
        own = [variable.features(numbers) for variable, numbers in zip(self.variables, encoded.T, strict=True)]
        parts = [Features(np.zeros((len(encoded), 1), np.int32), np.ones((len(encoded), 1)))]
        first = 1
        for term in self.terms:
            columns, values = parts[0]
            for number in term:
                columns = np.hstack(
                    [column[:, None] * self.variables[number].size + own[number][0] for column in columns.T]
                )
                values = np.hstack([value[:, None] * own[number][1] for value in values.T])
            parts.append(Features(first + columns, values))
            first += math.prod(self.variables[number].size for number in term)
        return Features(*(np.ascontiguousarray(np.hstack(arrays)) for arrays in zip(*parts, strict=True)))

    def contrasts(self) -> list[Contrast]:
        found = []
        feature = itertools.count(1)
        for number, term in enumerate(self.of_terms()):
            names = [variable.names() for variable in term]
            unit = math.prod(variable.unit for variable in term)
            for levels in itertools.product(*(range(variable.size) for variable in term)):
                name = "*".join(own[level] for own, level in zip(names, levels, strict=True))
                contrast = Contrast(next(feature), name, unit, number, levels)
                if all(level or not variable.levels for variable, level in zip(term, levels, strict=True)):
                    found.append(contrast)
        return found

    def iterate_sides(self, encoded: Array) -> Iterator[tuple[Array, Array]]:
        """Yield two masks (documents) for each contrast: the documents at its levels, and those at the first levels.

        A slope compares the documents above its mean with the rest. In an interaction it restricts neither side.
        """
        sides = [variable.assign_sides(numbers) for variable, numbers in zip(self.variables, encoded.T, strict=True)]
        for contrast in self.contrasts():
            term = self.terms[contrast.term]
            compared, baseline = np.ones((2, len(encoded)), bool)
            for number, level in zip(term, contrast.levels, strict=True):
                if level or len(term) == 1:
                    compared &= sides[number] == (level or 1)
                    baseline &= sides[number] == 0
            yield compared, baseline

    def iterate_dense_features(self, encoded: Array) -> Iterator[tuple[slice, Array]]:
        """Yield slices of the rows of `encoded`, each with all its features as (rows, size)."""
        for rows in slabs(len(encoded), -(-self.size // 16)):
            features = np.zeros((rows.stop - rows.start, self.size))
            np.put_along_axis(features, *self.features(encoded[rows]), axis=1)
            yield rows, features

    def matrix(self, encoded: Array) -> Array:
        """Dense rows: the intercept, and then the contrasts."""
        kept = [0, *(contrast.feature for contrast in self.contrasts())]
        matrix = np.empty((len(encoded), len(kept)))
        for rows, features in self.iterate_dense_features(encoded):
            matrix[rows] = features[:, kept]
        return matrix

    def _require_independence(self, table: Table) -> None:
        encoded = self.encode(table)
        kinds = kinds_of(encoded[(encoded != UNKNOWN).all(1)])[0]
        if not len(kinds):
            raise table.error("no document has a value for every term.")
        contrasts = self.contrasts()
        gram = np.zeros((1 + len(contrasts),) * 2)
        for rows in slabs(len(kinds), 1):
            matrix = self.matrix(kinds[rows])
            gram += matrix.T @ matrix
        left = gram.copy()
        for column, contrast in enumerate(contrasts, 1):
            left -= np.outer(left[column - 1], left[column - 1] / left[column - 1, column - 1])
            if not gram[column, column]:
                raise table.error(f"no document with all its values has {contrast.name}. Leave out a term.")
            if left[column, column] < DEPENDENT * gram[column, column]:
                weights = np.linalg.solve(gram[:column, :column], gram[:column, column])[1:]
                terms = [contrasts[other].term for other in np.flatnonzero(np.abs(weights) > 1e-6)]
                involved = (self.of_terms()[term] for term in sorted({*terms, contrast.term}))
                names = " and ".join(dict.fromkeys("*".join(v.column for v in term) for term in involved))
                raise table.error(f"the terms are collinear: {contrast.name} follows from {names}. Leave one out.")


def _split(table: Table, text: str, separator: str) -> list[str]:
    """The name of a column may itself hold the separator."""
    pieces = text.split(separator)
    parts = []
    while pieces:
        runs = range(min(len(pieces), MOST_INTERACTING), 1, -1)
        n = next((n for n in runs if _names_column(table, separator.join(pieces[:n]))), 1)
        parts.append(separator.join(pieces[:n]).strip())
        del pieces[:n]
    return list(filter(None, parts))


def _names_column(table: Table, text: str) -> bool:
    name, _, manner = text.rpartition(":")
    return bool(table.find(text) or (manner.strip().isalpha() and table.find(name)))


def kinds_of(encoded: Array) -> tuple[Array, Array]:
    """The distinct rows, and which of them each row is."""
    kinds = np.zeros(len(encoded), np.int64)
    firsts = kinds[:1]
    for column in encoded.T:  # several times as fast as numpy's search for distinct rows
        ranks = np.unique(column, return_inverse=True)[1]
        _, firsts, kinds = np.unique(kinds << 32 | ranks, return_index=True, return_inverse=True)
    return encoded[firsts], kinds.astype(np.int32)
