"""How a model's usual number of starts gives way to what a run asks for."""

from lda_cli.settings import Settings

MOST_TOPICS = 2048  # above this the pool would take more memory than the model
LEAST_SWEEPS = 20  # a run that is shorter than this has one start
WARM_SHARE = 0.2  # a parent starts the chain, so short chains only measure the stability


def default_starts(settings: Settings, usual: float, usual_sweeps: int, warm: bool) -> int:
    """A run of `usual_sweeps` or more has the `usual` number. It is even, so that two threads end together."""
    sweeps = usual_sweeps if settings.iterations is None else settings.iterations
    if sweeps < LEAST_SWEEPS or not 1 < settings.n_topics <= MOST_TOPICS:
        return 1
    share = min(1, sweeps / usual_sweeps)
    starts = usual * (share * share) * (WARM_SHARE if warm else 1)
    return 2 * max(1, int(starts / 2))


def short_sweeps(settings: Settings, usual: int) -> int:
    return min(usual, max(LEAST_SWEEPS, settings.iterations or 0))
