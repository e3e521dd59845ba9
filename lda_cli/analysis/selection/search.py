"""Which candidates to try: those that the user listed, or a range that suits the corpus."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from lda_cli.analysis.selection.contest import Contest, Result
from lda_cli.analysis.selection.recommendation import recommend
from lda_cli.errors import UsageError
from lda_cli.models import learner_for
from lda_cli.settings import MODEL_OPTIONS, MODELS, Settings
from lda_cli.settings.kinds import flag

LADDER = (2, 3, 5, 10, 15, 20, 30, 50, 100, 200)
ROOT_SHARE = 0.5  # the ladder ends by this times the square root of the tokens
LEAST_END = 5
ALWAYS_UP_TO = 20  # too few topics can be unsteady too, so the first rungs are no reason to stop
PATIENCE = 2  # rungs that are climbed past the recommended one
EXACT_UP_TO = 30  # above this, a topic more or less matters too little to search between the rungs
FINEST_STEP = 0.1  # of K


def candidates(base: Settings, models: tuple[str, ...], topic_counts: tuple[int, ...]) -> list[Settings]:
    """Each model takes the options that mean something to it. One that means nothing to any is an error.

    Without `topic_counts`, a model's number of topics is left open, unless a list of alphas sets it.
    """
    for name in MODEL_OPTIONS:
        given = bool(topic_counts) if name == "topics" else base.given(name)
        if given and not any(name in MODELS[model] for model in models):
            raise UsageError(f"{flag(name)} means nothing for --model {','.join(models)}.")
    if not topic_counts and isinstance(base.alpha, tuple):
        topic_counts = (len(base.alpha),)
    found = []
    for model in (model for model in MODELS if model in models):
        unused: dict[str, Any] = {
            name: Settings.defaults()[name] for name in MODEL_OPTIONS if name not in MODELS[model]
        }
        for topics in sorted(set(topic_counts)) if topic_counts and "topics" in MODELS[model] else [None]:
            found.append(replace(base, **{"model": model, "topics": topics, **unused}))
            learner_for(model).check(smallest(found[-1]))
    return found


def _is_open(settings: Settings) -> bool:
    return settings.topics is None and "topics" in MODELS[settings.model]


def smallest(settings: Settings) -> Settings:
    """The first that will be tried for a candidate."""
    return replace(settings, topics=LADDER[0]) if _is_open(settings) else settings


def _next_to_try(results: list[Result], ladder: list[int], baseline: Result) -> int | None:
    """Climb the ladder until it stops paying, then look on each side of the recommended rung."""
    tried = sorted(result.topics for result in results)
    chosen = recommend(results, baseline).choice.topics if results else 0
    below = [topics for topics in tried if topics < chosen]
    above = [topics for topics in tried if topics > chosen]
    rungs = [topics for topics in ladder if topics > max(tried, default=0)]
    if rungs and (len(above) < PATIENCE or rungs[0] <= ALWAYS_UP_TO):
        return rungs[0]
    for neighbour in below[-1:] + above[:1]:
        if chosen <= EXACT_UP_TO and abs(neighbour - chosen) > max(1, FINEST_STEP * chosen):
            return (neighbour + chosen) // 2
    return None


def _search(contest: Contest, settings: Settings, baseline: Result) -> Iterator[Result]:
    n_tokens = contest.training.n_tokens
    end = min(n_tokens, max(LEAST_END, ROOT_SHARE * math.sqrt(n_tokens)))
    ladder = [topics for topics in LADDER if topics < int(end)]
    if end < EXACT_UP_TO or int(end) in LADDER:
        ladder.append(int(end))
    results: list[Result] = []
    while topics := _next_to_try(results, ladder, baseline):
        results.append(contest.assess(replace(settings, topics=topics)))
        yield results[-1]


def try_each(contest: Contest, listed: list[Settings], baseline: Result) -> Iterator[Result]:
    """Each result as soon as it is known."""
    for settings in listed:
        contest.check(smallest(settings))  # refuse before the first long run
    for settings in listed:
        yield from _search(contest, settings, baseline) if _is_open(settings) else [contest.assess(settings)]
