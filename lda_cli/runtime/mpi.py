"""A cluster over MPI. Rank 0 reads, decides and writes; the other ranks only answer its calls."""

import contextlib
import itertools
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Concatenate

import numpy as np

from lda_cli.errors import LdaError, import_extra
from lda_cli.runtime import machine, signals
from lda_cli.runtime.arrays import Array
from lda_cli.runtime.cluster import Cluster, Workers
from lda_cli.runtime.progress import log
from lda_cli.runtime.spool import Arrays, Spool
from lda_cli.runtime.threads import Team


class MpiCluster(Cluster):
    """Rank 0 broadcasts a function with its arguments, and every rank calls it on its own cluster."""

    def __init__(self, threads: int | None) -> None:
        try:
            self._mpi = import_extra("mpi4py.MPI", "mpi")
        except RuntimeError as error:
            advice = "Load your cluster's, or run: pip install mpich"
            raise LdaError(f"mpi4py found no MPI library. {advice} ({error})") from None
        # COMM_WORLD's own methods for objects fail past 2 GiB in all, unless the library implements MPI 4.
        self.world = import_extra("mpi4py.util.pkl5", "mpi").Intracomm(self._mpi.COMM_WORLD)
        self.size = self.world.size
        self.rank = self.world.rank
        self.objects: dict[int, Any] = {}  # workers and open streams, by handle
        self._handles = itertools.count()
        self._released: list[int] = []
        self._bytes_received = 0
        fair_share = self._fair_share_of_cpus()  # every rank takes part in this, whatever it was asked for
        super().__init__(Team(threads or fair_share))

    def _fair_share_of_cpus(self) -> int:
        """Ranks on one machine that may run on the same CPUs divide them."""
        cpus = machine.allowed_cpus()
        neighbours = self.world.Split_type(self._mpi.COMM_TYPE_SHARED).allgather(cpus)
        return max(1, machine.usable_cpus() // sum(bool(cpus & other) for other in neighbours))

    def serve(self) -> None:
        """Answer rank 0 until it is done."""
        self.in_step = False
        with signals.ignored():  # rank 0 gets them too, and needs us for its checkpoint
            while message := self.world.bcast(None):
                self._answer(*message)
        self.in_step = True

    def close(self, error: BaseException | None) -> None:
        if not self.in_step:  # the others may be waiting inside a call that will never end
            log.error(f"rank {self.rank} stopped: {str(error) or type(error).__name__}")
            self.world.Abort(getattr(error, "exit_code", 1))
        elif self.rank == 0:
            log.debug(f"Rank 0 received {self._bytes_received:,} bytes of moves.")
            self.world.bcast(None)

    def _answer[Result](
        self, released: list[int], function: Callable[..., Result], arguments: tuple[Any, ...]
    ) -> Result:
        for handle in released:
            del self.objects[handle]
        return function(self, *arguments)

    def call[Result](self, function: Callable[..., Result], *arguments: Any) -> Result:
        """Run function(cluster, *arguments) on every rank, and return rank 0's result."""
        self.in_step = False
        released = [self._released.pop() for _ in range(len(self._released))]
        self.world.bcast((released, function, arguments))
        result = self._answer(released, function, arguments)
        self.in_step = True
        return result

    def keep[Result](self, function: Callable[..., Result], *arguments: Any) -> MpiWorkers[Result]:
        """As `call`, but every rank holds on to its result."""
        handle = next(self._handles)
        self.call(_keep, handle, function, arguments)
        workers: MpiWorkers[Result] = MpiWorkers(self, handle)
        weakref.finalize(workers, self._released.append, handle)  # the next call passes this on
        return workers

    def start[Given, Worker](self, make: Callable[[Cluster, Given], Worker], given: Sequence[Given]) -> Workers[Worker]:
        self.to_scatter = given
        return self.keep(_make_from_own_item, make)

    def exchange(self, moves: Array) -> Array:
        counts = np.empty(self.size, np.int64)
        self.world.Allgather(np.array([len(moves)], np.int64), counts)
        gathered = np.empty(counts.sum(), np.uint64)
        self.world.Allgatherv(moves, (gathered, counts))
        start = counts[: self.rank].sum()
        self._bytes_received += gathered.nbytes - moves.nbytes
        return np.concatenate((gathered[:start], gathered[start + len(moves) :]))


class MpiWorkers[Worker](Workers[Worker]):
    def __init__(self, cluster: MpiCluster, handle: int) -> None:
        super().__init__(cluster.objects[handle])
        self._cluster = cluster
        self._handle = handle

    def each[**Arguments, Result](
        self,
        method: Callable[Concatenate[Worker, Arguments], Result],
        *arguments: Arguments.args,
        **keywords: Arguments.kwargs,
    ) -> list[Result]:
        return self._cluster.call(_gather, self._handle, method, arguments, keywords)

    def stream[Result](self, method: Callable[[Worker], Iterable[Result]]) -> Iterator[Result]:
        # One call an item, so that a reader who stops part-way leaves no rank waiting.
        streams = self._cluster.keep(_open_stream, self._handle, method)
        for rank in range(self._cluster.size):
            while (item := self._cluster.call(_next_from, streams._handle, rank)) is not None:
                yield item

    def collect[Record: Arrays](
        self, method: Callable[[Worker], Iterable[Record]], make: type[Record]
    ) -> Iterable[Record]:
        return Spool(make, self.stream(method))

    def beside[Given, Result](self, make: Callable[[Worker, Given], Result], given: Given) -> Workers[Result]:
        return self._cluster.keep(_apply, self._handle, make, (given,), {})


@contextlib.contextmanager
def joined(threads: int | None) -> Iterator[Cluster]:
    """The cluster, for rank 0. The other ranks serve it and then exit."""
    cluster = MpiCluster(threads)
    try:
        if cluster.rank:
            cluster.serve()
            raise SystemExit(0)
        if cluster.size == 1:
            log.warning(
                "--mpi found only this process. Start lda with mpiexec or srun, "
                "and check that the launcher belongs to the MPI library that mpi4py uses."
            )
        yield cluster
    except BaseException as error:
        cluster.close(error)
        raise
    cluster.close(None)


# What the ranks are asked to run.


def _keep(cluster: MpiCluster, handle: int, function: Callable[..., object], arguments: tuple[Any, ...]) -> None:
    cluster.objects[handle] = function(cluster, *arguments)


def _make_from_own_item[Worker](cluster: MpiCluster, make: Callable[..., Worker]) -> Worker:
    return make(cluster, cluster.world.scatter(cluster.to_scatter if cluster.rank == 0 else None))


def _apply(cluster: MpiCluster, handle: int, method: Callable[..., Any], arguments: Any, keywords: Any) -> Any:
    return method(cluster.objects[handle], *arguments, **keywords)


def _gather(cluster: MpiCluster, handle: int, method: Callable[..., Any], arguments: Any, keywords: Any) -> Any:
    return cluster.world.gather(_apply(cluster, handle, method, arguments, keywords))


def _open_stream[Result](cluster: MpiCluster, handle: int, method: Callable[..., Iterable[Result]]) -> Iterator[Result]:
    return iter(method(cluster.objects[handle]))


def _next_from(cluster: MpiCluster, handle: int, rank: int) -> Any:
    """The next item of one rank's stream, delivered to rank 0. None at its end."""
    if cluster.rank == rank:
        item = next(cluster.objects[handle], None)
        return item if rank == 0 else cluster.world.send(item, 0)
    return cluster.world.recv(source=rank) if cluster.rank == 0 else None
