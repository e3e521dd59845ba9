"""An alpha for each document, from its covariates and its labels. csrc/lda/regression.pxi has the mathematics."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np

from lda_cli._native import scalar
from lda_cli.models.priors import LEARNED_RANGE, DocumentPrior, least_alpha
from lda_cli.runtime.arrays import Array, Rows, slabs
lazy from lda_cli.variables.design import Design, Features

type _Design = Design  # for a field, whose type would otherwise be imported at once

VARIANCE = 0.5  # of the Gaussian prior on a coefficient, as in MALLET
INTERCEPT_VARIANCE = 100
LONGEST_STEP = 1.0  # in log alpha. Newton's method overshoots an exponential from below.
LOG_RANGE = 50.0


def _powers(features: Features, coefficients: Array) -> Array:
    return scalar.exponentials(scalar.linear_predictors(*features, coefficients).clip(-LOG_RANGE, LOG_RANGE))


@dataclass
class Regression:
    """What a model keeps in order to give a new document its alpha."""

    design: _Design
    coefficients: Array  # (features, topics)
    exposure: Array  # (topics): of a document with no label
    least: float

    def as_json(self) -> dict[str, Any]:
        arrays = {"coefficients": self.coefficients.tolist(), "exposure": self.exposure.tolist()}
        return {**asdict(self.design), **arrays, "least": self.least}

    @staticmethod
    def from_json(content: dict[str, Any], n_topics: int) -> Regression:
        design = Design.from_json(content)
        coefficients = np.array(content["coefficients"], float).reshape(design.size, n_topics)
        exposure = np.array(content["exposure"], float).reshape(n_topics)
        if not np.isfinite(coefficients).all() or not ((exposure > 0) & (exposure <= 1)).all():
            raise ValueError("the regression is out of range")
        return Regression(design, coefficients, exposure, float(np.clip(content["least"], *LEARNED_RANGE)))

    def alpha(self, encoded: Array) -> Array:
        powers = _powers(self.design.features(encoded), self.coefficients)
        return self.exposure * powers.clip(self.least, LEARNED_RANGE[1])


class Exposures(NamedTuple):
    """Factors on alpha: 0 for a topic that is ruled out, and 1 for one that is plainly allowed."""

    of_kinds: Array  # (kinds, topics), or (topics) for all
    unlabelled: Array  # (topics)


class VaryingPrior(DocumentPrior):
    """Documents of one kind share a row of `table`. `values` is the mean over all documents."""

    kinds: Array

    def __init__(
        self, usual: DocumentPrior, kinds: Array, lengths: Array, design: Design, encoded: Array, exposures: Exposures
    ) -> None:
        """`kinds` and `lengths` are the documents', and `encoded` holds each kind's covariates."""
        super().__init__(usual.values, usual.size, usual.learned)
        self.kinds = kinds
        self.coefficients = np.zeros((design.size, self.size))
        n_filled = int(np.count_nonzero(lengths))  # empty documents must change nothing
        self._least = least_alpha(n_filled)
        self._design = design
        self._features = design.features(encoded)
        self._exposure, self._unlabelled = exposures
        self._shares = np.bincount(kinds, lengths > 0)[:, None] / n_filled
        self._fixed = usual.values
        self._precision = np.array([1 / INTERCEPT_VARIANCE, *[1 / VARIANCE] * (design.size - 1)])
        self.begin_at(usual.values)

    def _refresh(self) -> None:
        self._powers = _powers(self._features, self.coefficients)
        base = self._powers.clip(self._least, LEARNED_RANGE[1]) if self.learned else self._fixed[None]
        self._table = self._exposure * base
        self._sums = self._table.sum(1)
        self.values = (self._shares * self._table).sum(0)

    @property
    def table(self) -> Array:
        return self._table

    def of_documents(self, first: int, last: int) -> Array:
        return self._table[self.kinds[first:last]]

    def begin_at(self, values: Array) -> None:
        if self.learned:
            self.coefficients[0] = scalar.logarithms((values / (self._shares * self._exposure).sum(0))[None])
        self._refresh()

    def load(self, coefficients: Array) -> None:
        if coefficients.shape != self.coefficients.shape or not np.isfinite(coefficients).all():
            raise ValueError("the coefficients do not fit")
        self.coefficients[:] = coefficients
        self._refresh()

    def inherit(self, parent: Regression) -> None:
        """Its coefficients, if they are of the same features."""
        if parent.design.is_like(self._design):
            self.load(parent.coefficients)

    def regression(self, topics: Array) -> Regression | None:
        """`topics` holds the chain's topic for each of the model's. Without covariates, `values` is all there is."""
        if not self._design.terms:
            return None
        coefficients = np.ascontiguousarray(self.coefficients[:, topics])
        return Regression(self._design, coefficients, self._unlabelled[topics], self._least)

    def _with_kinds(self, counts: Iterable[Rows]) -> Iterator[tuple[Rows, Array]]:
        first = 0
        for rows in counts:
            yield rows, self.kinds[first : first + rows.n_documents]
            first += rows.n_documents

    def log_evidence(self, counts: Iterable[Rows]) -> float:
        """log p(z), from n_dk."""
        evidence = 0.0
        for rows, kinds in self._with_kinds(counts):
            evidence = scalar.add_evidence(*rows, kinds, self._table, self._sums, evidence)
        return evidence

    def regress(self, counts: list[Rows], steps: int) -> None:
        """Move the coefficients towards the highest evidence for n_dk."""
        for _ in range(steps):
            uptake = np.zeros_like(self._table)
            chances = np.zeros(len(uptake))
            for rows, kinds in self._with_kinds(counts):
                scalar.add_bound(*rows, kinds, self._table, self._sums, uptake, chances)
            expected = chances[:, None] * self._table
            # An alpha at its limit pulls no further.
            np.maximum(uptake, expected, out=uptake, where=self._powers < self._least)
            np.minimum(uptake, expected, out=uptake, where=self._powers > LEARNED_RANGE[1])
            change = scalar.newton_steps(*self._features, uptake, expected, self.coefficients, self._precision)
            longest = np.abs(scalar.linear_predictors(*self._features, change))[chances > 0].max(0)
            self.coefficients += change * (LONGEST_STEP / np.maximum(longest, LONGEST_STEP))
            self._refresh()

    def added_to(self, sums: Iterable[Rows], samples: int, topics: Array) -> Iterator[Rows]:
        """Sums of n_dk, plus as many times alpha. `topics` holds the chain's topic for each of their columns."""
        for rows, kinds in self._with_kinds(sums):
            for part in slabs(rows.n_documents, self.size):
                prior = Rows.of(samples * self._table[np.ix_(kinds[part], topics)])
                yield Rows(*scalar.add_rows(*rows.part(part.start, part.stop), *prior, self.size))
