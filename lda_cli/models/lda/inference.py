"""Documents against topics that are held fixed."""

import numpy as np

from lda_cli._native import vector
from lda_cli.models.priors import DocumentPrior
from lda_cli.models.topics import Topics
from lda_cli.runtime.arrays import Array, Block, slabs
lazy from lda_cli.models.lda.chain import Assign

CVB0_STEPS = 10
CVB0_WEIGHT = 10.0  # as many Gibbs sweeps as its estimate counts for
SWEEPS = 5


def infer(topics: Topics, block: Block, seed: int, iterations: int | None = None) -> Array:
    kernel = vector.FoldIn(topics.kernel_phi, topics.alpha.values, seed)
    counts, _ = kernel.fit(*block, CVB0_STEPS, iterations or SWEEPS, CVB0_WEIGHT)
    weights = counts + topics.alpha.values
    return weights / weights.sum(1, keepdims=True)


def left_to_right(topics: Topics, block: Block, seed: int, particles: int, resample: bool) -> float:
    kernel = vector.FoldIn(topics.kernel_phi, topics.alpha.values, seed)
    return float(np.log(kernel.left_to_right(*block, particles, resample)).sum())


def assigner(phi: Array, alpha: DocumentPrior, key: int, steps: int = CVB0_STEPS) -> Assign:
    """Starts a chain at some topics, by drawing each token's from its document's mix under them."""

    def assign(first_document: int, _: int, block: Block) -> Array:
        topics = []
        for rows in slabs(block.n_documents, alpha.size):
            kernel = vector.FoldIn(
                phi, alpha.of_documents(first_document + rows.start, first_document + rows.stop), key
            )
            topics.append(kernel.fit(*block.part(rows.start, rows.stop), steps, sweeps=0, cvb0_weight=1)[1])
        return np.concatenate(topics)

    return assign
