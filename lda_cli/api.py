"""Training from Python. `lda train` goes through here too."""

import contextlib
from collections.abc import Iterator
from typing import Any

from lda_cli.corpus.formats import Documents
from lda_cli.model import Model
from lda_cli.run.fitting import fit
from lda_cli.run.job import Job
from lda_cli.run.request import Request
from lda_cli.runtime.cluster import Cluster
from lda_cli.runtime.threads import Team
from lda_cli.settings import Running
lazy from lda_cli.runtime.mpi import joined


def train(corpus: Documents, topics: int | None = None, **options: Any) -> Model:
    """Fit a topic model.

    `corpus` is a path, a list of `Path`s, a DataFrame, records, texts, lists of tokens, bags of (id, count),
    or a matrix of counts. The last two take their words from `vocabulary`. `options` are the long options of
    `lda train`, such as `stem="en", phrases=True`. None omits one, and "none" switches it off.

    Nothing is written unless `output` names a folder. The run then also locks it and keeps checkpoints.
    With `mpi`, this returns on rank 0; the other ranks serve it and then exit.
    """
    running = Running.of({name: options.get(name) for name in ("threads", "mpi")})
    with _cluster(running) as cluster:
        request = Request.of(corpus, {**options, "topics": topics})
        if request.running.output is None:
            return fit(request, cluster)
        return Job(request, request.running.output, cluster).run()


@contextlib.contextmanager
def _cluster(running: Running) -> Iterator[Cluster]:
    if not running.mpi:
        yield Cluster(Team(running.threads))
        return
    with joined(running.threads) as cluster:
        yield cluster
