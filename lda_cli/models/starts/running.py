"""Short chains, side by side on threads and processes. Each depends on its own seed alone."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import ClassVar, NamedTuple

import numpy as np

from lda_cli._native import scalar
from lda_cli.corpus.corpus import Tokens
from lda_cli.models.cells import Cells
from lda_cli.models.starts.sample import Reserve
from lda_cli.runtime.arrays import Array
from lda_cli.runtime.threads import Team
lazy from lda_cli.runtime.cluster import Cluster

LEG_TOKENS = 3e7  # sampled by a chain between two chances to stop
HELD_TOKENS = 24e6  # by the chains that one process runs at once


class Found(NamedTuple):
    """Where a short chain ended."""

    topics: Cells  # n_kw, with a row for each topic
    weights: Array  # (topics): how readily a document takes each up, which for LDA is alpha


class Course(NamedTuple):
    """What all the short chains of a run share."""

    kind: type[ShortChain]
    reserve: Reserve
    n_topics: int
    sweeps: int
    alpha: Array | None  # if the user fixed it
    boost: Array | None  # (words, guided topics): counts that hold those topics to their seeds or labels


class ShortChain(ABC):
    """A model's quick way from random topics to fair ones."""

    SWEEPS: ClassVar[int]

    @abstractmethod
    def __init__(self, sample: Tokens, course: Course, seed: int, team: Team) -> None: ...

    @abstractmethod
    def sweep(self, number: int) -> None:
        """`number` counts from 1."""

    @abstractmethod
    def found(self) -> Found: ...


def at_once(chain_tokens: float, threads: int) -> int:
    """How many chains a process runs side by side."""
    return int(np.clip(HELD_TOKENS / chain_tokens, 1, threads))


class _Process(NamedTuple):
    cluster: Cluster
    rank: int


class Runner:
    """One process's share of the short chains."""

    def __init__(self, process: _Process, course: Course) -> None:
        self._process = process.rank
        self._course = course
        self._team = process.cluster.team
        self._chains: dict[int, ShortChain] = {}

    def capacity(self) -> int:
        return at_once(self._course.reserve.chain_tokens, self._team.size)

    def run(self, seeds_by_process: list[list[int]], sweeps: range) -> dict[int, Found]:
        """A leg of each of our chains. After their last, returns what they found, by seed."""
        seeds = seeds_by_process[self._process]
        course = self._course

        def run_one(thread: int) -> Found | None:
            seed = seeds[thread]
            if sweeps.start == 1:
                sample = course.reserve.draw(scalar.key_for(seed, 1 << 62))
                self._chains[seed] = course.kind(sample, course, seed, Team(self._team.size // len(seeds)))
            for number in sweeps:
                self._chains[seed].sweep(number)
            return self._chains.pop(seed).found() if sweeps[-1] == course.sweeps else None

        results = self._team.together(run_one, len(seeds)) if seeds else []
        return {seed: found for seed, found in zip(seeds, results, strict=True) if found}


def run_short_chains(course: Course, seeds: list[int], cluster: Cluster) -> Iterator[list[Found]]:
    """After each leg, yield what any chains that ended have found. They come in the order of their seeds."""
    runners = cluster.start(_Process, range(cluster.size)).beside(Runner, course)  # `beside` broadcasts one copy
    capacities = runners.each(Runner.capacity)
    # Each process gets one chain before any gets a second.
    places = [process for turn in range(max(capacities)) for process, most in enumerate(capacities) if turn < most]
    sweeps = range(1, course.sweeps + 1)
    in_leg = max(1, int(LEG_TOKENS / course.reserve.chain_tokens))
    for first in range(0, len(seeds), len(places)):
        together = seeds[first : first + len(places)]
        by_process: list[list[int]] = [[] for _ in capacities]
        for process, seed in zip(places, together, strict=False):
            by_process[process].append(seed)
        for done in range(0, course.sweeps, in_leg):
            leg = sweeps[done : done + in_leg]
            ended = {**part for part in runners.each(Runner.run, by_process, leg)}
            yield [ended[seed] for seed in together if seed in ended]
