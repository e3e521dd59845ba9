"""Confidence intervals for a topic's mean share in a group of documents.

A topic's share is near zero in most documents and large in a few, so a small group's own spread says
little, and Student's interval is far too narrow. But a share behaves like a proportion, with

    variance  =  dispersion * mean * (1 - mean)

The dispersion can be estimated from all the groups together. Wilson's interval for a proportion then
applies, with n / dispersion trials.
"""

import numpy as np
lazy from scipy.special import stdtrit

from lda_cli.runtime.arrays import Array


def _dispersion(n: Array, mean: Array, squares: Array) -> tuple[Array, int]:
    """For each topic, with its degrees of freedom. Differences between groups are left out of it, if they can be."""
    if 2 * len(n) > n.sum():  # the groups are mostly single documents
        mean = (n * mean).sum(0, keepdims=True) / n.sum()
        squares = squares.sum(0, keepdims=True)
        n = n.sum(keepdims=True)
    scatter = np.maximum(squares - n * mean**2, 0)
    # Each group's term is an unbiased estimate of (n - 1) times its true mean * (1 - mean).
    binomial = (n - 1) * mean * (1 - mean) + scatter / n
    return scatter.sum(0) / np.maximum(binomial.sum(0), 1e-300), int(n.sum()) - len(n)


def share_intervals(sizes: Array, sums: Array, squares: Array, inflation: Array | float = 1) -> tuple[Array, Array]:
    """95% bounds, from each group's documents (groups), and its sums of theta and theta squared (groups, topics).

    `inflation` (groups, topics) multiplies the variance of each mean.
    """
    n = sizes[:, None]
    mean = (sums / n).clip(0, 1)
    dispersion, freedom = _dispersion(n, mean, squares)
    if not freedom:  # one document says nothing of the spread
        return np.zeros_like(mean), np.ones_like(mean)
    spread = stdtrit(freedom, 0.975) ** 2 * dispersion * inflation / n
    centre = (mean + spread / 2) / (1 + spread)
    margin = np.sqrt(spread * mean * (1 - mean) + spread**2 / 4) / (1 + spread)
    return (centre - margin).clip(0, mean), (centre + margin).clip(mean, 1)
