"""What happens at which sweep: cooling beta, learning the priors, and taking samples. docs/models.md says why."""

from dataclasses import replace

import numpy as np

from lda_cli._native import scalar
from lda_cli.corpus.corpus import Tokens
from lda_cli.models.lda.short_chain import ShortLda
from lda_cli.models.sampling import is_sample, with_schedule
from lda_cli.models.starts.plan import default_starts
from lda_cli.models.starts.sample import chain_shares
from lda_cli.settings import Settings
lazy from lda_cli.models.lda.chain import Chain
lazy from lda_cli.models.lda.layout import DENSE_TOPICS

# A single chain.
SWEEPS = (600, 2000)
SWEEP_BUDGET = 4e8  # tokens sampled, which is what a small corpus may spend on extra sweeps
BURN_IN_SHARE = 0.5

# Short chains and a final one, which together take no longer than that.
FINAL_SHARE = 0.25
BOOK_LENGTH = 4000
BOOK_FINAL_SHARE = 0.45  # documents longer than that are slow to settle
JOINING_SHARE = 0.15  # for the consensus and the stability
JOINING_TOKENS = 10_000  # and on a small corpus, each pooled topic costs as much again as sampling these
LEAST_SWEEP_TOKENS = 20_000  # below this a run is over in a moment, whatever it does
FINAL_BUDGET = 3.2e8  # tokens sampled: a large corpus tells more in a sweep
LEAST_FINAL_SWEEPS = 70
FINAL_BURN_IN_SHARE = 0.15
SPARSE_COST = 1.25  # a hot chain's sparse rows are longer
MOST_STARTS = 36
FULL_STARTS_SWEEPS = 150  # a run that is asked to be shorter than this, and than usual, has fewer starts

WARM_SWEEPS = 120  # at most: with more, the small topics of a small corpus wander off
WARM_SWEEPS_SHARE = 0.5  # of a final chain's

START_ALPHA = 0.3
HOT_BETA = 0.3
SPARSE_HOT_BETA = 0.02  # more would scatter a large corpus's words, and fill their sparse rows
HOT_BETA_SHARE = 0.12  # of a topic's tokens, at most; more would empty the small topics
COOLING_FACTOR = 10
COOLING_SHARE = 0.5  # of burn-in
LEARN_EVERY = 10


def _single_sweeps(n_tokens: int) -> int:
    return 100 * round(float(np.clip(SWEEP_BUDGET / max(n_tokens, 1), *SWEEPS)) / 100)


def _final_sweeps(corpus: Tokens) -> int:
    single = _single_sweeps(corpus.n_tokens)
    if corpus.mean_length > BOOK_LENGTH:
        return round(BOOK_FINAL_SHARE * single)
    return 10 * round(min(FINAL_SHARE * single, max(LEAST_FINAL_SWEEPS, FINAL_BUDGET / corpus.n_tokens)) / 10)


def _usual_starts(settings: Settings, corpus: Tokens, warm: bool) -> int:
    final = _final_sweeps(corpus)
    spare = (1 - JOINING_SHARE) * _single_sweeps(corpus.n_tokens) - final
    cost = ShortLda.SWEEPS * chain_shares(corpus, settings.n_topics).overall
    if settings.n_topics > DENSE_TOPICS:
        cost *= SPARSE_COST
    cost += JOINING_TOKENS * settings.n_topics / max(corpus.n_tokens, LEAST_SWEEP_TOKENS)
    return default_starts(settings, min(MOST_STARTS, spare / cost), min(final, FULL_STARTS_SWEEPS), warm)


def planned(settings: Settings, corpus: Tokens, warm: bool) -> Settings:
    settings = replace(settings, starts=settings.starts or _usual_starts(settings, corpus, warm))
    if warm:
        return with_schedule(
            settings, min(WARM_SWEEPS, round(WARM_SWEEPS_SHARE * _final_sweeps(corpus))), BURN_IN_SHARE
        )
    if settings.starts == 1:
        return with_schedule(settings, _single_sweeps(corpus.n_tokens), BURN_IN_SHARE)
    return with_schedule(settings, _final_sweeps(corpus), FINAL_BURN_IN_SHARE)


class Schedule:
    def __init__(self, settings: Settings, chain: Chain) -> None:
        self._settings = settings
        self.cooling_sweeps = np.zeros((), np.int64)  # an array, as it is saved
        topic_tokens = chain.corpus.n_tokens / chain.n_topics
        most = SPARSE_HOT_BETA if chain.layout.sparse else HOT_BETA
        self._hot_beta = min(most, HOT_BETA_SHARE * topic_tokens / chain.corpus.n_words)

    def begin_hot(self) -> None:
        """A high beta lets words move freely between topics, so a random start settles in a better mode."""
        self.cooling_sweeps[...] = int((self._settings.burn_in or 0) * COOLING_SHARE)

    def beta_at(self, sweep: int) -> float | None:
        """None once the cooling is over."""
        cooling_sweeps = int(self.cooling_sweeps)
        if sweep > cooling_sweeps:
            return None
        return scalar.between(self._hot_beta, self._hot_beta / COOLING_FACTOR, sweep / cooling_sweeps)

    def learns_after(self, sweep: int) -> bool:
        due = sweep % LEARN_EVERY == 0 or sweep == self._settings.iterations
        return due and sweep >= int(self.cooling_sweeps)

    def samples_after(self, sweep: int) -> bool:
        return is_sample(self._settings, sweep)
