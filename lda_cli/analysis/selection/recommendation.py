"""Which candidate a person would want to read, and why each other one is out. `reason.py` puts that into words.

More topics nearly always predict a little better, long after they have stopped meaning anything. So prediction
only chooses among candidates whose topics are steady and coherent, and only by gains that are beyond its noise.
"""

import math
from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

from lda_cli.analysis.selection.contest import Result
from lda_cli.models.similarity import STEADY

TOPIC_TOKENS = 100  # with fewer, a topic's top words are those of a document or two
TOKENS_BY_TOPICS = 4  # but a handful of topics can be read anyway: each needs only this many times K
STABILITY_MARGIN = 0.05  # where no candidate is STEADY, those this close to the steadiest pass
COHERENCE_MARGIN = 0.05  # in NPMI
FAR_LESS_COHERENT = 0.1
TIE = 0.01  # perplexities within this share count as equal
TIE_ERRORS = 2  # and so do those within this many standard errors


class Cause(Enum):
    """Why a candidate is out."""

    NO_BETTER_THAN_UNIGRAM = auto()
    TOO_FEW_TOKENS = auto()
    INCOHERENT = auto()
    UNSTABLE = auto()
    LESS_COHERENT_THAN_SMALLER = auto()
    HIGHER_PERPLEXITY = auto()  # than the choice
    FAR_LESS_COHERENT = auto()  # than the best predictor
    BEATEN_BY_ANOTHER = auto()  # beyond the noise, although its perplexity is no higher than the choice's
    NEGLIGIBLE_GAIN = auto()  # on the choice, which has fewer topics


class Recommendation(NamedTuple):
    choice: Result
    best_predictor: Result  # of the candidates that pass every screen
    excluded: list[tuple[Result, Cause]]  # every other candidate, in the order given
    baseline: Result  # the best unigram

    @property
    def results(self) -> list[Result]:
        return [self.choice, *(result for result, _ in self.excluded)]

    @property
    def beats_unigram(self) -> bool:
        """Whether any candidate predicts clearly better than the unigram."""
        return _is_beaten(self.baseline, self.results)


def predicts_better(result: Result, other: Result) -> bool:
    """Return whether the perplexity of `result` is below that of `other` by more than TIE and TIE_ERRORS allow."""
    margin = max(math.log1p(TIE), TIE_ERRORS * result.gap_error(other))
    return math.log(other.perplexity / result.perplexity) > margin


def _is_beaten(result: Result, rivals: list[Result]) -> bool:
    return any(predicts_better(rival, result) for rival in rivals)


def _has_too_few_tokens(result: Result, rivals: list[Result]) -> bool:
    enough = min(TOPIC_TOKENS, TOKENS_BY_TOPICS * result.topics, max(rival.topic_tokens for rival in rivals))
    return result.topic_tokens < enough


def _is_incoherent(result: Result, rivals: list[Result]) -> bool:
    return result.coherence < min(0, max(rival.coherence for rival in rivals) - COHERENCE_MARGIN)


def _is_unstable(result: Result, rivals: list[Result]) -> bool:
    enough = min(STEADY, max(rival.stability or 0 for rival in rivals) - STABILITY_MARGIN)
    return result.stability is not None and result.stability < enough


def _is_less_coherent_than_smaller(result: Result, rivals: list[Result]) -> bool:
    return any(
        result.coherence < rival.coherence - COHERENCE_MARGIN for rival in rivals if rival.topics < result.topics
    )


def _screen_candidates(results: list[Result], baseline: Result) -> dict[str, Cause]:
    """Why candidates would be hard to read or to trust, by name. At least one candidate is always left."""

    def is_no_better_than_unigram(result: Result, rivals: list[Result]) -> bool:
        if len(rivals) < len(results) and not _is_beaten(baseline, rivals):
            return True  # a candidate with one topic is left, and is the answer
        return result.perplexity >= baseline.perplexity and _is_beaten(result, rivals)

    screens: dict[Cause, Callable[[Result, list[Result]], bool]] = {
        Cause.NO_BETTER_THAN_UNIGRAM: is_no_better_than_unigram,
        Cause.TOO_FEW_TOKENS: _has_too_few_tokens,
        Cause.INCOHERENT: _is_incoherent,
        Cause.UNSTABLE: _is_unstable,
        Cause.LESS_COHERENT_THAN_SMALLER: _is_less_coherent_than_smaller,
    }
    causes: dict[str, Cause] = {}
    for cause, fails in screens.items():
        # One topic is the baseline, and is not judged.
        rivals = [result for result in results if result.topics > 1 and result.name not in causes]
        causes |= {result.name: cause for result in rivals if fails(result, rivals)}
    return causes


def _is_far_less_coherent(result: Result, best: Result) -> bool:
    """Such a candidate never ties, since a few held-out documents show little."""
    return result.coherence < best.coherence - FAR_LESS_COHERENT


def _find_cause(result: Result, choice: Result, best: Result, readable: list[Result]) -> Cause:
    """Why a candidate that passed every screen is not the choice."""
    if result.perplexity > choice.perplexity:
        return Cause.HIGHER_PERPLEXITY
    if _is_far_less_coherent(result, best):
        return Cause.FAR_LESS_COHERENT
    return Cause.BEATEN_BY_ANOTHER if _is_beaten(result, readable) else Cause.NEGLIGIBLE_GAIN


def recommend(results: list[Result], baseline: Result) -> Recommendation:
    """Choose the smallest readable candidate that predicts as well as any readable one. `baseline` is the unigram."""
    causes = _screen_candidates(results, baseline)
    readable = [result for result in results if result.name not in causes]
    best = min(readable, key=lambda result: (result.perplexity, result.topics))
    ties = [result for result in readable if not (_is_beaten(result, readable) or _is_far_less_coherent(result, best))]
    choice = min(ties, key=lambda result: (result.topics, result.perplexity))
    others = (result for result in results if result is not choice)
    excluded = [(result, causes.get(result.name) or _find_cause(result, choice, best, readable)) for result in others]
    return Recommendation(choice, best, excluded, baseline)
