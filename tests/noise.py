"""A corpus without topics."""

import numpy as np


def generate_noise(n_documents, length=60, n_words=600, seed=0):
    """Return lines whose words are all drawn from one Zipf distribution."""
    weights = 1 / np.arange(1, n_words + 1)
    documents = np.random.default_rng(seed).choice(n_words, (n_documents, length), p=weights / weights.sum())
    return "".join(" ".join(f"w{word}" for word in words) + "\n" for words in documents)
