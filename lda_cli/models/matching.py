"""Pairing topics quickly. Importing scipy for the best pairing would double a small run's time."""

import numpy as np

from lda_cli.runtime.arrays import Array


def match_greedily(similarity: Array) -> Array:
    """A different column for each row of a square table, taking the most similar pairs first."""
    partner = np.empty(len(similarity), np.int64)
    rows = columns = np.arange(len(similarity))
    while len(rows):
        left = similarity[np.ix_(rows, columns)]
        best = left.argmax(1)
        mutual = left.argmax(0)[best] == np.arange(len(rows))
        partner[rows[mutual]] = columns[best[mutual]]
        rows = rows[~mutual]
        columns = np.delete(columns, best[mutual])
    return partner
