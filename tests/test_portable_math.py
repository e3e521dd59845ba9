"""What feeds the chain must not depend on numpy's or scipy's last bits."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.interpolate import CubicSpline

from lda_cli.run.request import Request
from lda_cli.runtime.portable_math import compute_logs
from lda_cli.variables.spline import compute_spline_basis


@pytest.mark.parametrize("shape", [(0,), (5,), (3, 4)])
def test_logs_agree_with_numpy_in_any_shape(shape):
    values = np.random.default_rng(0).lognormal(0, 10, shape).T
    np.testing.assert_allclose(compute_logs(values), np.log(values), rtol=0, atol=1e-13, strict=True)


def test_phrases_are_found_without_the_log_of_numpy(monkeypatch):
    monkeypatch.delattr(np, "log")
    texts = [f"a{number} ice hockey b{number}" for number in range(20)]
    assert "ice_hockey" in Request.of(texts, {"phrases": True}).read().corpus.vocabulary


@given(st.lists(st.integers(-500, 500), min_size=3, max_size=7, unique=True).map(sorted))
def test_the_spline_basis_agrees_with_scipy(knots):
    values = np.append(np.linspace(-600, 600, 50), knots)
    expected = CubicSpline(knots, np.eye(len(knots)), bc_type="natural")(values.clip(knots[0], knots[-1]))
    assert np.allclose(compute_spline_basis(knots, values), expected, rtol=0, atol=1e-9)
