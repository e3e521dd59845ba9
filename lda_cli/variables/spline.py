"""The natural cubic spline of a `:smooth` term. It feeds the chain, and scipy's goes through LAPACK."""

import numpy as np

from lda_cli.runtime.arrays import Array


def _solve_curvatures(widths: Array) -> Array:
    """Each basis function's second derivative at each knot (knots, functions), by tridiagonal elimination."""
    n_knots = len(widths) + 1
    curvatures = np.zeros((n_knots, n_knots))
    curvatures[1:-1] = 6 * np.diff(np.diff(np.eye(n_knots), axis=0) / widths[:, None], axis=0)
    upper = np.zeros(n_knots)
    for knot in range(1, n_knots - 1):
        pivot = 2 * (widths[knot - 1] + widths[knot]) - widths[knot - 1] * upper[knot - 1]
        upper[knot] = widths[knot] / pivot
        curvatures[knot] = (curvatures[knot] - widths[knot - 1] * curvatures[knot - 1]) / pivot
    for knot in range(n_knots - 2, 0, -1):
        curvatures[knot] -= upper[knot] * curvatures[knot + 1]
    return curvatures


def compute_spline_basis(knots: list[float], values: Array) -> Array:
    """Return the basis functions at `values` (n), as (n, knots). `knots` increase.

    Each function is 1 at its own knot and 0 at the others, and is flat beyond the first and the last.
    """
    points = np.array(knots, float)
    widths = np.diff(points)
    curvatures = _solve_curvatures(widths)
    values = values.clip(points[0], points[-1])
    interval = np.searchsorted(points[1:-1], values)
    width = widths[interval]
    fraction = (values - points[interval]) / width
    basis = np.zeros((len(values), len(points)))
    for knot, weight in ((interval, 1 - fraction), (interval + 1, fraction)):
        basis += ((weight * weight - 1) * weight * width * width / 6)[:, None] * curvatures[knot]
        basis[np.arange(len(values)), knot] += weight
    return basis
