"""Whether a corpus has a model's topics at all.

A chain that starts from some topics can keep them although the corpus no longer has them: if every document
holds the same mix, nothing pulls the words apart or together. So a warm start asks first.
"""

import numpy as np

from lda_cli._native import vector
from lda_cli.analysis.heldout import halves, padded_theta
from lda_cli.corpus.corpus import Corpus
from lda_cli.models.topics import Topics
from lda_cli.runtime.arrays import Block
from lda_cli.runtime.portable_math import compute_logs

SAMPLE_TOKENS = 100_000
SAMPLE_DOCUMENTS = (30, 1000)  # fewer prove nothing
LEAST_GAIN = 0.05  # in log-likelihood a token. On real text, two topics gain 0.1 to 0.3, and twenty over 0.5.


def _sample(corpus: Corpus) -> Block:
    """Evenly spaced documents, of those that can be halved."""
    eligible = np.flatnonzero(corpus.lengths > 1)
    wanted = np.clip(SAMPLE_TOKENS * corpus.n_documents // corpus.n_tokens, *SAMPLE_DOCUMENTS)
    chosen = np.zeros(corpus.n_documents, bool)
    chosen[eligible[:: max(1, len(eligible) // wanted)]] = True
    return Block.join(corpus.chosen_blocks(chosen))


def are_absent(topics: Topics, corpus: Corpus) -> bool:
    """True only if half a document clearly predicts its other half no better than it predicts another document.

    `topics` is over the corpus's vocabulary.
    """
    sample = _sample(corpus)
    if topics.n_topics == 1 or sample.n_documents < SAMPLE_DOCUMENTS[0]:
        return False
    seen, hidden = halves(sample, seed=0)
    own = padded_theta(topics, seen, seed=0)
    others = own[np.random.default_rng(0).permutation(len(own))]
    with_own, with_others = (vector.token_probabilities(*hidden, theta, topics.kernel_phi) for theta in (own, others))
    gains = np.bincount(hidden.owners(), compute_logs(with_own / with_others)) / hidden.lengths
    return bool(gains.mean() + 2 * gains.std() / np.sqrt(len(gains)) < LEAST_GAIN)
