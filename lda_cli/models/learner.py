"""The protocol that every model follows."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, ClassVar, NamedTuple

import numpy as np

from lda_cli.corpus.corpus import Corpus
from lda_cli.errors import InputError, UsageError
from lda_cli.models.priors import Priors
from lda_cli.models.starts import Agreed
from lda_cli.models.starts.running import ShortChain
from lda_cli.models.state import State
from lda_cli.models.topics import Topics
from lda_cli.runtime.arrays import Array, Assignments, Block, Rows
from lda_cli.settings import MODEL_OPTIONS, MODELS, Settings
from lda_cli.settings.kinds import flag
lazy from lda_cli.runtime.cluster import Cluster


class Score(NamedTuple):
    log_likelihood: float
    alpha_sum: float
    beta: float


class Parent(NamedTuple):
    """Where a warm start begins. None of it is in the result, except through the chain."""

    topics: Topics  # over the new corpus's vocabulary
    assignments: Iterable[Assignments] | None = None  # if the corpus is the same


class Estimates(NamedTuple):
    """The tables may be read any number of times."""

    topics: Topics
    rows: Iterable[Rows]  # from which `topics.theta` makes the documents' mixes
    assignments: Iterable[Assignments] | None = None


class Learner(ABC):
    """Fits one model to one corpus. Call `start`, `start_at` or `restore`, then `step` for each iteration."""

    distributes: ClassVar[bool] = False  # over MPI
    infers_iteratively: ClassVar[bool] = False
    short_chain: ClassVar[type[ShortChain]]  # this and `start_at` are for models that take --starts

    def __init__(self, corpus: Corpus, settings: Settings, priors: Priors, cluster: Cluster) -> None:
        """`settings` are planned. Priors that are learned change in place."""
        self.corpus = corpus
        self.settings = settings
        self.n_topics = settings.n_topics
        self.alpha = priors.alpha
        self.beta = priors.beta
        self.anchors = priors.anchors
        self.team = cluster.team

    @staticmethod
    def check(settings: Settings, warm: bool = False) -> None:
        """Refuse options that cannot work, before any corpus is read."""
        meaningful = MODELS[settings.model]
        for name in MODEL_OPTIONS:
            one_topic = name == "topics" and settings.topics == 1
            if settings.given(name) and name not in meaningful and not one_topic:
                raise UsageError(f"{flag(name)} means nothing for --model {settings.model}.")
        if "topics" in meaningful and settings.topics is None and not warm and not settings.names_topics:
            raise UsageError("Choose the number of topics with -k, for example -k 50.")
        if settings.covariates and settings.alpha not in (None, "auto"):
            raise UsageError("--covariates learns alpha, so leave out --alpha.")
        if settings.date_order and not settings.covariates:
            raise UsageError("--date-order is for the dates in --covariates.")
        if settings.iterations is not None and settings.iterations < (settings.burn_in or 0) + (settings.samples or 0):
            given = f"--burn-in {settings.burn_in or 0} plus --samples {settings.samples or 0}"
            raise UsageError(f"--iterations {settings.iterations} must cover {given} (a config may set these).")
        if settings.iterations and settings.burn_in == settings.iterations:
            raise UsageError("--burn-in must leave at least one iteration to sample.")

    @classmethod
    def plan(cls, settings: Settings, corpus: Corpus, warm: bool) -> Settings:
        """The settings with every default filled in. Planning them again changes nothing."""
        cls.check(settings)
        if (settings.topics or 1) > corpus.n_tokens:
            raise InputError(corpus.name, f"{settings.topics:,} topics are more than its {corpus.n_tokens:,} tokens.")
        priors: dict[str, Any] = {
            name: getattr(settings, name) or "auto" for name in ("alpha", "beta") if name in MODELS[settings.model]
        }
        return cls.schedule(replace(settings, **priors), corpus, warm)

    @staticmethod
    @abstractmethod
    def schedule(settings: Settings, corpus: Corpus, warm: bool) -> Settings: ...

    @staticmethod
    @abstractmethod
    def priors(settings: Settings, corpus: Corpus, weights: Mapping[str, float]) -> Priors:
        """As the user fixed them, or where learning them begins."""

    @staticmethod
    @abstractmethod
    def memory(settings: Settings, corpus: Corpus, processes: int) -> float:
        """Bytes that one process will need."""

    @abstractmethod
    def start(self, parent: Parent | None) -> None: ...

    def start_at(self, agreed: Agreed) -> None:
        raise NotImplementedError

    @abstractmethod
    def step(self, iteration: int) -> bool:
        """Run an iteration, counted from 1. True means that more would change nothing."""

    @abstractmethod
    def score(self) -> Score: ...

    @abstractmethod
    def state(self) -> State: ...

    @abstractmethod
    def restore(self, state: State) -> None:
        """If the state does not fit, this raises, and the learner is of no further use."""

    @abstractmethod
    def result(self) -> Estimates: ...

    @staticmethod
    @abstractmethod
    def infer(topics: Topics, block: Block, seed: int, iterations: int | None = None) -> Array:
        """theta for new documents, each sorted by word. A row depends on its own document alone."""

    @staticmethod
    @abstractmethod
    def left_to_right(topics: Topics, block: Block, seed: int, particles: int, resample: bool) -> float:
        """The log probability of whole documents."""

    @staticmethod
    @abstractmethod
    def draw_theta(topics: Topics, n: int, rng: np.random.Generator) -> Array:
        """The generative process, as far as n new documents' topic mixes."""
