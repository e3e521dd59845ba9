"""Keys that identify a document by its bag of words, so that a model can recognise its training documents."""

from collections.abc import Iterable

import numpy as np

from lda_cli._native import scalar
from lda_cli.runtime.arrays import Array, Block

# Enough to tell millions of documents apart, and too few to single out a bag of more than about three words.
HASH_BITS = 40


def hash_documents(blocks: Iterable[Block], seed: int) -> Array:
    """Return a uint64 hash of each document's bag of words. There must be at least one block."""
    return np.concatenate([scalar.content_keys(*block, seed) for block in blocks])


def compute_content_keys(blocks: Iterable[Block]) -> Array:
    """Return a uint64 for each document: its token count, followed by HASH_BITS of a hash of its word ids.

    Documents with equal bags of words have equal keys, provided that they are numbered by one vocabulary.
    """
    keys = (
        block.lengths.astype(np.uint64) << HASH_BITS | scalar.content_keys(*block, 0) >> (64 - HASH_BITS)
        for block in blocks
    )
    return np.concatenate([np.zeros(0, np.uint64), *keys])
