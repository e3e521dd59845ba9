"""A recommendation in words: one line on the choice, and one for each cause that put other candidates out."""

import itertools
from collections.abc import Iterable, Iterator

from lda_cli.analysis.selection.contest import Result
from lda_cli.analysis.selection.recommendation import TIE, TIE_ERRORS, Cause, Recommendation, predicts_better
from lda_cli.models.similarity import STEADY


def _format_range(values: Iterable[float], form: str) -> str:
    ordered = sorted(values)
    return " to ".join(dict.fromkeys(f"{value:{form}}" for value in (ordered[0], ordered[-1])))


def _format_names(results: list[Result]) -> str:
    """Such as "unigram; lda with 2, 3 and 5 topics"."""
    names = []
    for model, group in itertools.groupby(results, lambda result: result.settings.model):
        *others, last = group
        sizes = ", ".join(str(result.topics) for result in others)
        names.append(f"{model} with {sizes} and {last.topics} topics" if others else last.name)
    return "; ".join(names)


def _describe_cause(cause: Cause, results: list[Result], recommendation: Recommendation) -> str:
    """Each figure in brackets is the range over `results`."""
    perplexity = f"(perplexity {_format_range((result.perplexity for result in results), '.1f')})"
    coherence = f"(coherence {_format_range((result.coherence for result in results), '.2f')})"
    stability = f"(stability {_format_range((result.stability or 0 for result in results), '.3f')})"
    tokens = f"(tokens per topic {_format_range((result.topic_tokens for result in results), '.0f')})"
    best = recommendation.best_predictor.name
    return {
        Cause.NO_BETTER_THAN_UNIGRAM: f"it does not beat the best unigram {perplexity}",
        Cause.TOO_FEW_TOKENS: f"the topics have too little text {tokens}",
        Cause.INCOHERENT: f"the topics' words seldom occur together {coherence}",
        Cause.UNSTABLE: f"the topics change with the seed {stability}",
        Cause.LESS_COHERENT_THAN_SMALLER: f"the topics are less coherent than fewer would be {coherence}",
        Cause.HIGHER_PERPLEXITY: f"it predicts worse than the recommended one {perplexity}",
        Cause.FAR_LESS_COHERENT: f"the topics are far less coherent than those of {best} {coherence}",
        Cause.BEATEN_BY_ANOTHER: f"another candidate predicts clearly better {perplexity}",
        Cause.NEGLIGIBLE_GAIN: f"the gain on the recommended one is under 1% or within the noise {perplexity}",
    }[cause]


def _describe_choice(recommendation: Recommendation) -> Iterator[str]:
    choice = recommendation.choice
    results = recommendation.results
    baseline = recommendation.baseline
    yield f"Recommended: {choice.name}."
    lower_count = sum(result.perplexity < choice.perplexity for result in results)
    rank = f", ranks {lower_count + 1} of {len(results)}" if lower_count else f", is the lowest of the {len(results)}"
    yield (
        f"Its held-out perplexity, {choice.perplexity:.1f}{rank}." if len(results) > 1 else "It is the only candidate."
    )
    if predicts_better(choice, baseline):
        yield f"It beats the best unigram's {baseline.perplexity:.1f}."
    elif recommendation.beats_unigram and choice.topics > 1:
        yield f"It does not clearly beat the best unigram's {baseline.perplexity:.1f}."
    sizes = {result.topics for result in results if result.settings.topics}
    if choice.stability is not None and choice.stability < STEADY:
        yield f"Its topics are not steady between seeds (stability {choice.stability:.3f})."
    elif len(sizes) > 1 and choice.topics == max(sizes) and recommendation.beats_unigram:
        yield "It is also the largest tried, so more topics may do better still."


def write_reason(recommendation: Recommendation) -> str:
    """Return the reason for a recommendation, as lines of text. It names every candidate once."""
    lines = []
    if not recommendation.beats_unigram and any(result.topics > 1 for result in recommendation.results):
        unigram = f"the unigram at its best smoothing (perplexity {recommendation.baseline.perplexity:.1f})"
        margin = f"by more than {TIE:.0%} and {TIE_ERRORS} standard errors"
        lines.append(f"No K beats {unigram} {margin}. The held-out documents give no clear evidence of any topics.")
    lines.append(" ".join(_describe_choice(recommendation)))
    for cause in Cause:
        if results := [result for result, own_cause in recommendation.excluded if own_cause is cause]:
            lines.append(f"Not {_format_names(results)}: {_describe_cause(cause, results, recommendation)}.")
    return "\n".join(lines)
