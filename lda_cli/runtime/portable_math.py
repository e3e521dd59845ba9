"""Arithmetic for whatever feeds the chain. numpy's `log` can differ in the last bit from one CPU to another."""

import numpy as np

from lda_cli._native import scalar
from lda_cli.runtime.arrays import Array


def compute_logs(values: Array) -> Array:
    """Return the natural logarithms of positive `values`, as float64 of the same shape, by the kernels' `log`."""
    return scalar.logarithms(np.array(values, float, order="C").reshape(1, np.size(values))).reshape(np.shape(values))
