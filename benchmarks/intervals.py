"""How often the 95% intervals of `lda trends` hold the true mean share.

Groups are drawn from a trained model's documents: from all of them, and from each value of a column in turn,
which gives groups that really differ. The truth is the mean of the documents drawn from.
"""

import argparse

import numpy as np
from common import row

import lda_cli
from lda_cli.analysis.intervals import share_intervals

SIZES = (5, 10, 30, 100)
GROUPS, REPEATS = 30, 60


def coverage(populations, size, rng):
    """For each topic."""
    hits = []
    for _ in range(REPEATS):
        chosen = [populations[group % len(populations)] for group in range(GROUPS)]
        drawn = np.array([theta[rng.integers(len(theta), size=size)] for theta in chosen])
        truth = np.array([theta.mean(0) for theta in chosen])
        low, high = share_intervals(np.full(GROUPS, size), drawn.sum(1), np.square(drawn).sum(1))
        hits.append((low <= truth) & (truth <= high))
    return np.mean(hits, (0, 1))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("column")
    options = parser.parse_args()
    model = lda_cli.load(options.model)
    documents = model.to_frame("documents")
    theta, values = model.theta[documents.tokens > 0], documents[options.column][documents.tokens > 0].to_numpy()
    rng = np.random.default_rng(0)
    row("groups", *(f"of {size}: mean (least and most of a topic)" for size in SIZES))
    for name, populations in (("random", [theta]), (options.column, [theta[values == v] for v in np.unique(values)])):
        found = (coverage(populations, size, rng) for size in SIZES)
        row(name, *(f"{topics.mean():.1%} ({topics.min():.0%}, {topics.max():.0%})" for topics in found))


if __name__ == "__main__":
    main()
