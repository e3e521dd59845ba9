"""The verdict on whether a run was long enough."""

import numpy as np
import pytest
from helpers import SAMPLES, subjects

import lda_cli
from lda_cli.models.convergence import is_watched, judge


def judge_curve(curve, last):
    return judge({sweep: curve(sweep) for sweep in range(1, last + 1) if is_watched(sweep, last)}, last)


@pytest.mark.parametrize("last", [20, 25, 30, 45, 60])
@pytest.mark.parametrize("prior_jump", [0, 0.05])
def test_a_short_run_that_climbs_steadily_is_still_rising(last, prior_jump):
    verdict = judge_curve(lambda sweep: 0.05 * np.log(sweep) + prior_jump * (sweep // 10), last)
    assert not verdict.converged and "still rising" in verdict.text


def test_a_spike_at_the_first_update_of_the_priors_does_not_hide_the_climb():
    assert not judge_curve(
        lambda sweep: 0.2 * np.log(sweep) + 0.3 * (sweep == 10) - 0.03 * (sweep in (12, 13)), 20
    ).converged


def test_the_verdict_gives_the_gain_over_the_second_half():
    assert "by 0.15 a token" in judge_curve(lambda sweep: 0.15 * np.log2(sweep), 40).text


@pytest.mark.parametrize("last", [70, 150, 600])
def test_a_negligible_steady_rise_is_level(last):
    assert judge_curve(lambda sweep: 0.02 * np.log(sweep), last).converged


@pytest.mark.parametrize("last", [20, 60, 500])
def test_scatter_without_a_trend_is_seldom_called_rising(last):
    rng = np.random.default_rng(0)
    assert sum(not judge_curve(lambda _: rng.normal(0, 0.05), last).converged for _ in range(200)) <= 14


def test_thirty_iterations_on_the_speeches_are_still_rising():
    model = lda_cli.train(SAMPLES / "sotu.tsv", 10, model="plsa", iterations=30)
    assert "still rising" in model.record.verdict


def test_a_default_run_on_a_tiny_corpus_is_level():
    assert lda_cli.train(subjects(30, range(3), length=8).splitlines(), 3, starts=2).record.converged


@pytest.mark.parametrize(
    ("scatter", "is_cold", "expected"), [(0.03, True, False), (0.005, True, True), (0.03, False, True)]
)
def test_a_short_cold_run_without_a_trend_is_level_only_if_it_is_flat(scatter, is_cold, expected):
    scores = {sweep: scatter * (sweep % 2) for sweep in range(11, 21)}
    assert judge(scores, 20, is_cold).converged == expected
