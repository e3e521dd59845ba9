"""The training loop."""

import itertools
import time
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from lda_cli.models.state import State, only
from lda_cli.settings import Settings
lazy from lda_cli.corpus.corpus import Corpus
lazy from lda_cli.models import convergence, learner_for
lazy from lda_cli.models.guide import Guide
lazy from lda_cli.models.learner import Estimates, Parent
lazy from lda_cli.models.starts import Starts
lazy from lda_cli.runtime import machine
lazy from lda_cli.runtime.cluster import Cluster

WORKING_MEMORY = 60e6  # blocks, slabs and spools


class Traced(NamedTuple):
    iteration: int
    seconds: float
    log_likelihood: float
    per_token: float
    alpha_sum: float
    beta: float


def plan_for(settings: Settings, corpus: Corpus, warm: bool, guide: Guide | None) -> Settings:
    kind = learner_for(settings.model)
    usual = kind.plan(settings, corpus, warm)
    return kind.plan(guide.shortened(settings, usual), corpus, warm) if guide and guide.names else usual


class Training:
    """Call `start` or `restore`, then `run_starts`, then `run`. `weights` holds the contents of any beta file."""

    def __init__(
        self,
        corpus: Corpus,
        settings: Settings,
        cluster: Cluster,
        weights: Mapping[str, float] | None = None,
        warm: bool = False,
        guide: Guide | None = None,
    ) -> None:
        kind = learner_for(settings.model)
        self.settings = plan_for(settings, corpus, warm, guide)
        job = f"Fitting {self.settings.n_topics:,} topics to {corpus.n_tokens:,} tokens of {corpus.n_words:,} words"
        self.starts = Starts(corpus, self.settings, cluster)
        needed = kind.memory(self.settings, corpus, cluster.size) + WORKING_MEMORY
        needed += guide.memory(self.settings.n_topics) if guide else 0
        machine.require_memory(needed, job, "Lower -k, or prune the vocabulary with --min-df or --max-words.")
        if self.starts.total:
            job = f"Joining {self.starts.total:,} starts of {self.settings.n_topics:,} topics"
            machine.require_memory(self.starts.memory() + WORKING_MEMORY, job, "Lower --starts or -k.")
        priors = kind.priors(self.settings, corpus, weights or {})
        if guide:
            priors = guide.shape(priors, self.settings.seed, cluster.team)
        self.learner = kind(corpus, self.settings, priors, cluster)
        self.iterations = 1 if self.settings.iterations is None else self.settings.iterations
        self.iteration = 0
        self.seconds = 0.0
        self.stopped = False  # by the learner, since more iterations would change nothing
        self.trace: list[Traced] = []
        self._watched: dict[int, float] = {}  # the log-likelihood a token, for the verdict
        self._n_tokens = corpus.n_tokens
        self._is_warm = warm
        self._begun = False  # whether the learner has a state yet

    def start(self, parent: Parent | None = None) -> None:
        if parent or not self.starts.total:
            self.learner.start(parent)
            self._begun = True
        if parent:
            self.trace.append(self._score())

    def run_starts(self) -> Iterator[int]:
        """Now and then, yield how many more short chains have ended. At each yield, `state` is a checkpoint."""
        learner = self.learner
        if self.starts.total:
            yield from self.starts.run(learner.short_chain, learner.alpha, learner.anchors)
            machine.release_memory()
            if not self._begun:
                learner.start_at(self.starts.agreed(learner.alpha, learner.anchors))
                self._begun = True
            self.starts.keep_only_heads()
            machine.release_memory()
        if not self.iterations and not self.trace:
            self.trace.append(self._score())

    def _score(self) -> Traced:
        joint, alpha_sum, beta = self.learner.score()
        return Traced(self.iteration, self.seconds, joint, joint / self._n_tokens, alpha_sum, beta)

    @property
    def finished(self) -> bool:
        return self.stopped or self.iteration >= self.iterations

    @property
    def position(self) -> str:
        """How far it has got, in words."""
        if self.starts.total and not self.iteration:
            return f"after {self.starts.done:,} of {self.starts.total:,} starts"
        return f"at iteration {self.iteration:,}"

    def run(self) -> Iterator[Traced]:
        """Yield the trace's latest row after each iteration. At each yield, `state` is a checkpoint."""
        began = time.perf_counter() - self.seconds
        while not self.finished:
            self.stopped = self.learner.step(self.iteration + 1)
            self.iteration += 1
            self.seconds = time.perf_counter() - began
            traced = self.iteration == 1 or self.iteration % self.settings.trace_every == 0 or self.finished
            if traced:
                self.trace.append(self._score())
            if convergence.is_watched(self.iteration, self.iterations):
                self._watched[self.iteration] = (self.trace[-1] if traced else self._score()).per_token
            yield self.trace[-1]

    def finish(self) -> None:
        for _ in itertools.chain(self.run_starts(), self.run()):
            pass

    def fit(self) -> Estimates:
        """Train with no parent, from start to end."""
        self.start()
        self.finish()
        return self.learner.result()

    def verdict(self) -> convergence.Verdict:
        if self.stopped:
            closed_form = self.settings.iterations is None
            return convergence.Verdict(True, convergence.EXACT if closed_form else convergence.LEVELLED_OFF)
        return convergence.judge(self._watched, self.iteration, is_cold=not self._is_warm)

    def state(self) -> State:
        loop = {
            "iteration": np.array(self.iteration),
            "seconds": np.array(self.seconds),
            "stopped": np.array(self.stopped),
            "trace": np.array(self.trace, float),
            "watched": np.array(list(self._watched.items()), float),
        }
        starts = {"starts": self.starts.state()}
        return {"loop": [loop], **starts, **self.learner.state()} if self._begun else starts

    def restore(self, state: State) -> None:
        self.starts.restore(state.get("starts", ()))
        if self.starts.total and "loop" not in state:
            return
        self.learner.restore(state)
        self._begun = True
        loop = only(state, "loop")
        self.iteration = int(loop["iteration"])
        self.seconds = float(loop["seconds"])
        self.stopped = bool(loop["stopped"])
        self.trace = [Traced(int(iteration), *rest) for iteration, *rest in loop["trace"].tolist()]
        self._watched = {int(iteration): value for iteration, value in loop["watched"].tolist()}
