"""Which column of the averages each of the chain's topics belongs in.

Topic numbers mean nothing to the model, and small topics do trade them between one sample and the next. Added
up by number, they would blur into each other. So each sample is first matched to the sum of those before it.
"""

import numpy as np

from lda_cli._native import scalar
from lda_cli.models.cells import Cells, dense_table
from lda_cli.models.matching import match_greedily
from lda_cli.models.priors import DocumentPrior
from lda_cli.models.state import Record
from lda_cli.runtime.arrays import Array
from lda_cli.runtime.threads import Team

STEADY = 0.8  # a topic with this cosine to its own column has not traded places
MOST_MATCHED = 1024  # the work goes with the square of this


class Columns:
    def __init__(self, alpha: DocumentPrior, exact: bool, team: Team, n_guided: int = 0) -> None:
        """Topics are not followed if the user told them apart by their priors, or asked for the textbook chain."""
        n_topics = alpha.size
        self._follows = (alpha.learned or not np.ptp(alpha.values)) and not exact
        self.of_topic = np.arange(n_topics)
        self.squares = np.zeros(n_topics)  # the squared length of each column of the sums
        self._team = team
        self._n_guided = n_guided  # these have names, which go with their numbers

    def changed(self) -> Array | None:
        """`of_topic`, as topics are stored; or None if every topic still has its own."""
        return self.of_topic.astype(np.uint16) if (np.diff(self.of_topic) < 0).any() else None

    def _products(self, cells: Array, sums: Array) -> Array:
        """Of each topic with its column."""
        words, topics, counts = cells
        return np.bincount(topics, sums[words, self.of_topic[topics]] * counts.astype(float), len(self.of_topic))

    def state(self) -> Record:
        return {"columns": self.of_topic, "squares": self.squares}

    def check(self) -> None:
        """After its state has been loaded."""
        if not np.array_equal(np.sort(self.of_topic), np.arange(len(self.of_topic))):
            raise ValueError("the topics' columns are out of range")

    def add(self, cells: Array, sums: Array) -> None:
        """Add a sample's words, topics and counts to the sums, each topic in the column that it best matches."""
        if self._follows:
            self._follow(cells, sums)
        if (columns := self.changed()) is not None:
            cells[1] = columns[cells[1]]
        scalar.add_cells(sums, cells)

    def _follow(self, cells: Array, sums: Array) -> None:
        squares = np.bincount(cells[1], np.square(cells[2], dtype=float), len(self.of_topic))
        products = self._products(cells, sums)
        loose = np.flatnonzero(products * products <= STEADY * STEADY * squares * self.squares[self.of_topic])
        loose = loose[loose >= self._n_guided]
        if len(loose) > 1 and self.squares.any():
            self._rematch(np.sort(loose[np.argsort(-squares[loose], kind="stable")[:MOST_MATCHED]]), cells, sums)
            products = self._products(cells, sums)
        self.squares[self.of_topic] += 2 * products + squares

    def _rematch(self, loose: Array, cells: Array, sums: Array) -> None:
        words, topics, counts = cells[:, np.isin(cells[1], loose)]
        used, rows = np.unique(words, return_inverse=True)
        sample = Cells.gather(np.searchsorted(loose, topics), rows.astype(np.int32), counts, len(loose))
        columns = self.of_topic[loose]
        table = dense_table(len(used), len(loose), sums[np.ix_(used, columns)])
        products = sample.unit_rows().times(table, self._team)[:, : len(loose)]
        cosines = products / np.sqrt(np.maximum(self.squares[columns], 1))
        ties_stay = 1e-9 * np.eye(len(loose))
        self.of_topic[loose] = columns[match_greedily(cosines + ties_stay)]
