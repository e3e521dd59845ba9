"""Whether a run was long enough, in plain words. The run is scored for this apart from its trace."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from lda_cli.runtime.portable_math import compute_logs

LEVEL_GAIN = 0.02  # in log-likelihood a token: the most that a level run is predicted to gain by its horizon
# The horizon is a third more iterations, and at least this one. A third more of a short run gains little even while it
# climbs steeply.
MIN_HORIZON = 120
# A trend needs the later score to be the higher in this share of all pairs. A small corpus's scores scatter widely, and
# a count is not misled by the jump at each update of the priors, as a standard error is.
MIN_RISING_SHARE = 0.75
# A cold run that is shorter than any default one can pause between two updates of its priors. The lack of a trend then
# proves nothing, so its scores must also lie within LEVEL_GAIN of each other.
MIN_COLD_ITERATIONS = 70
LEVELLED_OFF = "The likelihood had levelled off."
EXACT = "The fit is exact."


class Verdict(NamedTuple):
    converged: bool
    text: str


def is_watched(iteration: int, iterations: int) -> bool:
    """The last iteration, and up to 100 more in the second half. Every tenth is cheap, as priors are learned then."""
    spacing = 10 * max(1, iterations // 1000) if iterations >= 120 else min(5, 1 + iterations // 24)
    return iteration == iterations or (2 * iteration > iterations and iteration % spacing == 0)


def judge(per_token: Mapping[int, float], last: int, is_cold: bool = False) -> Verdict:
    """Return the verdict on a run of `last` iterations, from the log-likelihood a token at some of the later ones.

    The likelihood climbs about linearly in the logarithm of the iteration. The slope is the median over all pairs of
    scores (Theil and Sen's), and is extrapolated to the horizon.
    """
    advice = f"Run it for longer, for example with -n {max(2 * last, 200)}."
    scores = sorted((iteration, value) for iteration, value in per_token.items() if iteration)
    inconclusive = Verdict(False, f"The run was too short to tell whether the likelihood was still changing. {advice}")
    if len(scores) < 2:
        return inconclusive
    iterations, values = np.array(scores).T
    earlier, later = np.triu_indices(len(scores), 1)
    slopes = (values[later] - values[earlier]) / compute_logs(iterations[later] / iterations[earlier])
    horizon = max(MIN_HORIZON, 4 * last / 3)
    gain_so_far, gain_to_come = np.median(slopes) * compute_logs(np.array([2, horizon / last]))
    if gain_to_come > LEVEL_GAIN and np.mean(slopes > 0) >= MIN_RISING_SHARE:
        rise = f"by {gain_so_far:.2g} a token over the second half"
        return Verdict(False, f"The likelihood was still rising, {rise}. {advice}")
    is_too_short = is_cold and last < MIN_COLD_ITERATIONS and np.ptp(values) > LEVEL_GAIN
    return inconclusive if is_too_short else Verdict(True, LEVELLED_OFF)
