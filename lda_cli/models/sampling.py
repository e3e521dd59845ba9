"""What the two Gibbs samplers share: when to take samples, and adding them up."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from lda_cli._native import scalar
from lda_cli.runtime.arrays import Array, Rows
from lda_cli.runtime.spool import Spool
from lda_cli.runtime.threads import Team
from lda_cli.settings import Settings

MOST_SAMPLES = 30
FLOAT32_SAMPLES = 128  # each sample can cost a float32 sum one part in 2**24


def with_schedule(settings: Settings, iterations: int, burn_in_share: float) -> Settings:
    """Fill in iterations, burn-in and samples around whichever the user gave."""
    burn_in = settings.burn_in
    least_samples = settings.samples or 0
    if settings.iterations is not None:
        iterations = settings.iterations
    else:
        usual_burn_in = int(iterations * burn_in_share)
        after_burn_in = max(iterations - usual_burn_in, least_samples)
        iterations = (usual_burn_in if burn_in is None else burn_in) + after_burn_in
    if burn_in is None:
        burn_in = min(int(iterations * burn_in_share), iterations - least_samples)
    samples = settings.samples or min(MOST_SAMPLES, iterations - burn_in)
    return replace(settings, iterations=iterations, burn_in=burn_in, samples=samples or None)


def is_sample(settings: Settings, iteration: int) -> bool:
    """Samples are evenly spaced after burn-in, and end with the last iteration."""
    assert settings.iterations is not None and settings.burn_in is not None and settings.samples is not None
    after = iteration - settings.burn_in
    span = settings.iterations - settings.burn_in
    return after > 0 and after * settings.samples // span > (after - 1) * settings.samples // span


def sum_type(settings: Settings) -> type:
    """The narrowest type that adds up a run's samples to five digits or more."""
    return np.float32 if (settings.samples or 1) <= FLOAT32_SAMPLES else np.float64


class DocumentSums:
    """A running sum of document-by-topic tables, sparse and spooled, so that it need not fit in memory."""

    def __init__(self, ranges: list[tuple[int, int]], n_topics: int, dtype: type) -> None:
        self.ranges = ranges
        self._n_topics = n_topics
        self._dtype = dtype
        self.rows = Spool(Rows, (Rows.empty(last - first).astype(dtype) for first, last in ranges))

    def add(self, more: Iterable[tuple[Array, Array, Array | None]], team: Team) -> None:
        """`more` has sparse rows for each range. Without values, each entry counts 1."""

        def add(pair: tuple[Rows, tuple[Array, Array, Array | None]]) -> Rows:
            return Rows(*scalar.add_rows(*pair[0], *pair[1], self._n_topics))

        self.rows = Spool(Rows, team.map(add, zip(self.rows, more, strict=True)))

    def finished(self) -> Spool[Rows]:
        """The sums as a model keeps them, in float32."""
        return self.rows if self._dtype is np.float32 else Spool(Rows, (rows.astype(np.float32) for rows in self.rows))

    def begin_loading(self) -> None:
        self.ranges = []
        self.rows = Spool(Rows)

    def load(self, rows: Rows) -> None:
        """Take the next documents' sums from a checkpoint."""
        first = self.ranges[-1][1] if self.ranges else 0
        self.ranges.append((first, first + rows.n_documents))
        self.rows.append(rows.astype(self._dtype))
