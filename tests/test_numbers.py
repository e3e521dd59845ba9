"""The hand-written arithmetic, against the libraries'."""

import ast
import inspect

import numpy as np
import pytest
from helpers import ROOT
from hypothesis import example, given
from hypothesis import strategies as st
from scipy.special import digamma

from lda_cli._native import scalar, vector
from lda_cli.models.priors import Dirichlet, Histogram
from lda_cli.models.sampling import is_sample, with_schedule
from lda_cli.settings import Settings
from lda_cli.store.probabilities import format_rows


@given(st.lists(st.floats(1e-30, 1) | st.integers(0, 30).map(lambda n: 10.0**-n), min_size=1))
@example([0.0, 1.0, 0.5, 0.99999994, 0.99999996, 0.099999996, 0.00009999999, 0.000099999996, 2.0**-20])
def test_probabilities_print_to_seven_digits(values):
    label, *cells = bytes(format_rows(["é"], np.array([values]))).decode().split("\t")
    assert label == "é"
    assert np.allclose(list(map(float, cells)), values, rtol=5.1e-7, atol=0)


@given(st.floats(1e-9, 1e6), st.integers(1, 10**10))
def test_a_step_of_the_fixed_point(prior, count):
    cells, totals = (Histogram(*np.array([[0], [n], [2]])) for n in (count, 3 * count))
    gains = [2 * (digamma(n * (prior + count)) - digamma(n * prior)) for n in (1, 3)]
    (value,) = scalar.fixed_point(np.array([prior]), 3, cells, totals, 1, 0.1, 0, np.inf)
    assert value == pytest.approx(prior * gains[0] / (3 * gains[1] + 0.1), rel=1e-7)


@given(st.lists(st.lists(st.integers(0, 5), min_size=2, max_size=2), min_size=1, max_size=40), st.integers(1, 40))
def test_the_largest_scores_come_in_order_with_ties_to_the_earlier_row(table, n):
    scores = np.array(table, float)
    largest = scalar.Largest(2, min(n, len(scores)))
    for part in np.array_split(scores, 3):
        largest.add(part)
    assert np.array_equal(largest.ranked()[1], np.argsort(-scores.T, kind="stable")[:, :n])


@pytest.mark.parametrize(("module", "stub"), [(scalar, "scalar.pyi"), (vector, "portable.pyi")])
def test_the_stubs_match_the_kernels(module, stub):
    def arguments(owner, nodes):
        for node in nodes:
            if isinstance(node, ast.ClassDef):
                yield from arguments(getattr(owner, node.name), node.body)
            elif isinstance(node, ast.FunctionDef) and not node.name.startswith("_") and not node.decorator_list:
                yield [arg.arg for arg in node.args.args], list(inspect.signature(getattr(owner, node.name)).parameters)

    nodes = ast.parse((ROOT / "lda_cli/_native" / stub).read_text()).body
    public = {name for name in vars(module) if name[0] != "_" and name != "np"}
    assert public == {node.name for node in nodes if isinstance(node, ast.ClassDef | ast.FunctionDef)}
    assert all(stated == real for stated, real in arguments(module, nodes))


@given(st.floats(1e-9, 10), st.floats(1e-9, 10), st.floats(0, 1))
def test_geometric_interpolation(start, end, fraction):
    assert scalar.between(start, end, fraction) == pytest.approx(start * (end / start) ** fraction, rel=1e-12)


def test_a_prior_is_learned_from_its_own_draws():
    rng, truth = np.random.default_rng(0), [0.05, 0.4, 2.0]
    counts = rng.multinomial(50, rng.dirichlet(truth, 5000))
    prior = Dirichlet([1, 1, 1], 3, learned=True)
    prior.learn(
        Histogram.merge([Histogram.each(np.tile([0, 1, 2], 5000), counts.ravel())]), Histogram.of(counts.sum(1)), 500
    )
    assert np.allclose(prior.values, truth, rtol=0.1)


@given(st.none() | st.integers(0, 50), st.none() | st.integers(1, 50), st.none() | st.integers(100, 200))
def test_a_schedule_takes_exactly_its_samples_after_burn_in(burn_in, samples, iterations):
    plan = with_schedule(Settings(iterations=iterations, burn_in=burn_in, samples=samples), 40, 0.5)
    taken = [iteration for iteration in range(1, plan.iterations + 1) if is_sample(plan, iteration)]
    assert len(taken) == plan.samples == (samples or plan.samples)
    assert taken[0] > plan.burn_in == (plan.burn_in if burn_in is None else burn_in)
    assert taken[-1] == plan.iterations == (iterations or plan.iterations)
