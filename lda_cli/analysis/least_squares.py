"""Linear regression of several outcomes, with intervals that hold for skewed shares and for few clusters.

Each coefficient gets two standard errors, and the less favourable one counts:

    robust   Bell and McCaffrey's (2002) CR2, with their degrees of freedom. Without clusters it is HC2. It allows for
             any pattern of variance, but a small group seldom shows its own: a share is near zero in most documents.
    pooled   With one variance for all documents, and one for all clusters. It lends a small group the others' spread.

The m copies of a text each have weight 1 / m. That equals one row for the text, with its copies' mean features and
outcome, except that the Gram matrix keeps the features' spread among the copies.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

from lda_cli.runtime.arrays import Array, sum_by

NEGLIGIBLE = 1e-8
SMALL_LEVERAGE = 0.02  # such a cluster is adjusted as if its documents were alone


class Estimates(NamedTuple):
    """Each is (coefficients, outcomes)."""

    estimate: Array
    low: Array
    high: Array
    p: Array


def _inverse_root(values: Array) -> Array:
    return np.where(values > NEGLIGIBLE, 1 / np.sqrt(np.maximum(values, NEGLIGIBLE)), 0)


class LeastSquares:
    def __init__(self, matrix: Array, clusters: Array | None, texts: Array | None = None) -> None:
        """`matrix` is (documents, coefficients), of full rank.

        `texts` (documents) is equal for copies, and without it each document is a text. `clusters` is (texts). Both are
        numbered from 0, without gaps.
        """
        self._texts = texts
        root_weights = 1 if texts is None else np.bincount(texts)[texts, None] ** -0.5
        basis, triangle = np.linalg.qr(matrix * root_weights)
        self._basis = self._average_copies(basis / root_weights)
        text_count = len(self._basis)
        self._unscale = np.linalg.inv(triangle).T
        self._weights = self._basis @ self._unscale  # a coefficient is its column, times the outcome
        self._clusters = clusters
        self._sizes = np.ones(text_count) if clusters is None else np.bincount(clusters)
        adjusted, exact_fits = self._adjust_basis()
        self._adjusted = adjusted @ self._unscale
        self._freedom = max(1, text_count - matrix.shape[1])
        # With Z for the clusters' indicators and M for the maker of residuals: the traces of Z'MZ and of its square.
        sums = self._by_cluster(self._basis)
        lengths = np.square(sums).sum(1)
        self._trace = text_count - lengths.sum()
        self._square_trace = self._sizes @ (self._sizes - 2 * lengths) + np.square(sums.T @ sums).sum()
        # How much of each coefficient compares clusters, rather than documents within one.
        self._alone = np.square(self._weights).sum(0).clip(min=1e-300)  # 0 if every text is equally on both sides
        self._between = (np.square(self._by_cluster(self._weights)) / self._sizes[:, None]).sum(0) / self._alone
        # A mask of the coefficients that can be estimated without any one cluster. No residual shows the others' error.
        self.can_judge = np.square(exact_fits @ self._unscale).sum(0) < NEGLIGIBLE * self._alone
        self.can_judge &= text_count > matrix.shape[1]

    @property
    def _clusters_vary(self) -> bool:
        """False if the terms fit every cluster's mean exactly."""
        return bool(self._trace > NEGLIGIBLE * len(self._basis))

    @property
    def document_weights(self) -> Array:
        """(documents, coefficients): each coefficient is its column times the outcome."""
        if self._texts is None:
            return self._weights
        return (self._weights / np.bincount(self._texts)[:, None])[self._texts]

    def _average_copies(self, rows: Array) -> Array:
        if self._texts is None:
            return rows
        copy_counts = np.bincount(self._texts)[:, None]
        return sum_by(self._texts, rows, np.zeros((len(copy_counts), rows.shape[1]))) / copy_counts

    def _by_cluster(self, rows: Array) -> Array:
        if self._clusters is None:
            return rows
        return sum_by(self._clusters, rows, np.zeros((len(self._sizes), rows.shape[1])))

    def _adjust_basis(self) -> tuple[Array, Array]:
        """Return (I - H)^(-1/2) Q within each cluster, which undoes the way that residuals hug the fit.

        Also return, as rows, the directions in the basis that one cluster determines alone: those of leverage 1.
        """
        leverage = np.square(self._basis).sum(1, keepdims=True)
        adjusted = self._basis * _inverse_root(1 - leverage)
        exact_fits = [self._basis[1 - leverage[:, 0] <= NEGLIGIBLE]]
        heavy = (self._by_cluster(leverage)[:, 0] > SMALL_LEVERAGE) & (self._sizes > 1)
        for cluster in np.flatnonzero(heavy):
            members = np.flatnonzero(self._clusters == cluster)
            left, singular, right = np.linalg.svd(self._basis[members], full_matrices=False)
            adjusted[members] = left * (singular * _inverse_root(1 - singular**2)) @ right
            exact_fits.append(right[1 - singular**2 <= NEGLIGIBLE])
        return adjusted, np.concatenate(exact_fits)

    def _robust(self, residuals: Array, coefficient: int) -> tuple[Array, float]:
        """Variances, and their degrees of freedom."""
        weights = self._adjusted[:, coefficient, None]
        own = self._by_cluster(np.square(weights))[:, 0]
        fitted = self._by_cluster(weights * self._basis)
        lengths = np.square(fitted).sum(1)
        trace = own.sum() - lengths.sum()
        square_trace = own @ (own - 2 * lengths) + np.square(fitted.T @ fitted).sum()
        freedom = trace**2 / square_trace if square_trace > 0 and trace > 0 else 1
        return np.square(self._by_cluster(weights * residuals)).sum(0), max(1, freedom)

    def _pooled(self, residuals: Array) -> tuple[Array, Array]:
        """Variances (coefficients, outcomes) by the method of moments, and their degrees of freedom."""
        squares = np.square(residuals).sum(0)
        alone = self._alone[:, None]
        determinant = self._freedom * self._square_trace - self._trace**2
        if determinant <= NEGLIGIBLE * self._trace**2 or not self._clusters_vary:  # only documents have a variance
            return alone * squares / self._freedom, np.full(len(alone), self._freedom)
        cluster_squares = np.square(self._by_cluster(residuals)).sum(0)
        between = ((self._freedom * cluster_squares - self._trace * squares) / determinant).clip(min=0)
        within = ((squares - self._trace * between) / self._freedom).clip(min=0)
        together = np.square(self._by_cluster(self._weights)).sum(0)[:, None]
        of_clusters = max(1, self._trace**2 / self._square_trace)
        freedom = 1 / (self._between**2 / of_clusters + (1 - self._between) ** 2 / self._freedom)  # Satterthwaite's
        return alone * within + together * between, freedom

    def fit(self, outcomes: Array, inflation: Array | float = 1) -> Estimates:
        """`outcomes` is (documents, outcomes). `inflation` (coefficients, outcomes) multiplies the variances."""
        outcomes = self._average_copies(outcomes)
        estimate = self._weights.T @ outcomes
        residuals = outcomes - self._basis @ (self._basis.T @ outcomes)
        pooled, pooled_freedom = self._pooled(residuals)
        robust, robust_freedom = zip(*(self._robust(residuals, number) for number in range(len(estimate))), strict=True)
        errors = np.sqrt(inflation * np.stack([np.array(robust), pooled])).clip(min=NEGLIGIBLE)
        freedom = np.array([robust_freedom, pooled_freedom])[..., None]
        margin = (stdtrit(freedom, 0.975) * errors).max(0)
        return Estimates(
            estimate, estimate - margin, estimate + margin, 2 * stdtr(freedom, -abs(estimate) / errors).max(0)
        )


def q_values(p: Array) -> Array:
    """Benjamini and Hochberg's (1995), within each row. scipy.stats has them, but takes half a second to import."""
    order = np.argsort(-p, 1, kind="stable")
    ranks = np.arange(p.shape[1], 0, -1)
    q = np.empty_like(p)
    np.put_along_axis(q, order, np.minimum.accumulate(np.take_along_axis(p, order, 1) * p.shape[1] / ranks, 1), 1)
    return q
