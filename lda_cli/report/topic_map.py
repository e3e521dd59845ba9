"""Placing topics on a plane so that similar ones lie near each other."""

import numpy as np

from lda_cli.runtime.arrays import Array


def place(similarity: Array) -> Array:
    """Topics x 2, by stress majorisation (Gansner, Koren and North, 2004).

    Most topics share almost no words, so their raw distances are all alike and say nothing.
    The target distance therefore grows with how far down each other's list of neighbours two topics are.
    """
    n_topics = len(similarity)
    if n_topics < 3:
        return np.eye(n_topics, 2)
    ranks = np.argsort(np.argsort(-similarity - 2 * np.eye(n_topics), kind="stable"))
    target = ((ranks * ranks.T) ** 0.25).astype(np.float32)
    squares = target**2
    centred = squares.mean(0) + squares.mean(1)[:, None] - squares.mean() - squares
    points: Array = np.random.default_rng(0).normal(size=(n_topics, 2)).astype(np.float32)
    for _ in range(20):  # the two leading eigenvectors, as in classical scaling
        points = np.linalg.qr(centred @ points + points)[0]
    points = points * target.mean() * np.sqrt(n_topics) / 2
    weight = (1 - np.eye(n_topics, dtype=np.float32)) / np.maximum(squares, 1)
    for _ in range(min(200, 1 + 20_000_000 // n_topics**2)):
        distance = np.hypot(*(axis[:, None] - axis for axis in points.T))
        push = weight * target / np.maximum(distance, 1e-3)
        wanted = ((weight - push) @ points + push.sum(1)[:, None] * points) / weight.sum(1)[:, None]
        points = 0.1 * points + 0.9 * wanted
    return points
