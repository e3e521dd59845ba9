"""The processes that hold a corpus between them. This one is a cluster of one; mpi.py has the other kind."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Concatenate

from lda_cli.runtime.arrays import Array
from lda_cli.runtime.spool import Arrays
from lda_cli.runtime.threads import Team


class Workers[Worker]:
    """An object in each process. They last as long as this does."""

    def __init__(self, local: Worker) -> None:
        self.local = local  # the one in this process

    def each[**Arguments, Result](
        self,
        method: Callable[Concatenate[Worker, Arguments], Result],
        *arguments: Arguments.args,
        **keywords: Arguments.kwargs,
    ) -> list[Result]:
        """Call a method of every worker, and return the results in order."""
        return [method(self.local, *arguments, **keywords)]

    def stream[Result](self, method: Callable[[Worker], Iterable[Result]]) -> Iterator[Result]:
        """What a method yields, from one worker after another."""
        yield from method(self.local)

    def collect[Record: Arrays](
        self, method: Callable[[Worker], Iterable[Record]], make: type[Record]
    ) -> Iterable[Record]:
        """As `stream`, but it outlasts the workers and can be read again. So must what the method returns."""
        return method(self.local)

    def beside[Given, Result](self, make: Callable[[Worker, Given], Result], given: Given) -> Workers[Result]:
        """Another object in each process, built from the worker there."""
        return Workers(make(self.local, given))


class Cluster:
    """The training loop runs in the first process, and calls workers in all of them."""

    size = 1
    in_step = True  # False while other processes may be inside a call

    def __init__(self, team: Team) -> None:
        self.team = team  # this process's threads

    def start[Given, Worker](self, make: Callable[[Cluster, Given], Worker], given: Sequence[Given]) -> Workers[Worker]:
        """Each process builds a worker from its own item of `given`."""
        return Workers(make(self, given[0]))

    def exchange(self, moves: Array) -> Array:
        """For workers: hand over this process's moves, and get everyone else's."""
        return moves[:0]
