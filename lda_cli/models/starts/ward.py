"""Ward's (1963) hierarchical clustering. scipy's takes no weights."""

import numpy as np

from lda_cli.runtime.arrays import Array


def _merges(cost: Array, weights: Array) -> list[tuple[float, int, int]]:
    """Every merge, as its cost, the point that stands for the result, and the one that it absorbs.

    A chain of nearest neighbours ends in two that are each other's. Merging them brings no cluster nearer to
    another, so the rest of the chain still holds, and the whole takes quadratic time (Murtagh, 1983).
    """
    merges: list[tuple[float, int, int]] = []
    chain = [0]
    while len(merges) < len(weights) - 1:
        b = chain[-1]
        nearest = int(cost[b].argmin())
        if len(chain) == 1 or cost[b, nearest] < cost[b, chain[-2]]:
            chain.append(nearest)
            continue
        a = chain[-2]
        chain = chain[:-2] or [a]
        merges.append((float(cost[a, b]), a, b))
        # Lance and Williams's update.
        joined = (weights[a] + weights) * cost[a] + (weights[b] + weights) * cost[b] - weights * cost[a, b]
        weights[a] += weights[b]
        cost[a] = cost[:, a] = joined / (weights[a] + weights)
        cost[b] = cost[:, b] = np.inf
    return merges


def ward(cosines: Array, weights: Array, n_clusters: int) -> Array:
    """Each point's cluster, for points on the unit sphere. `cosines` is symmetric, and is overwritten."""
    weights = weights.astype(cosines.dtype)
    cost = np.subtract(1, cosines, out=cosines)
    cost /= np.add.outer(1 / weights, 1 / weights)
    np.fill_diagonal(cost, np.inf)
    root = np.arange(len(weights))
    for _, a, b in sorted(_merges(cost, weights), key=lambda merge: merge[0])[: len(weights) - n_clusters]:
        root[b] = a
    while (root != root[root]).any():
        root = root[root]
    return np.unique(root, return_inverse=True)[1]
