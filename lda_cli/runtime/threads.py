"""Threads for kernels, which run without the GIL."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

from lda_cli.runtime import machine
from lda_cli.settings import Running


class Team:
    def __init__(self, threads: int | None = None) -> None:
        wanted = Running(threads=threads).threads
        cpus = machine.usable_cpus()
        self.size = min(wanted or cpus, cpus)  # more threads could only take turns
        self._pool = ThreadPoolExecutor(self.size)

    def together[Result](self, work: Callable[[int], Result], threads: int) -> list[Result]:
        """Run work(0) to work(threads - 1) at once, the first on this thread."""
        others = [self._pool.submit(work, thread) for thread in range(1, threads)]
        return [work(0), *(other.result() for other in others)]

    def map[Item, Result](self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Results in order. Only a few items are read ahead, and none until a result is wanted."""
        yield from map(work, items) if self.size == 1 else self._pool.map(work, items, buffersize=self.size)
