"""Which documents `trends` and `effects` count as one, because they are copies or belong to one cluster."""

import numpy as np

from lda_cli.analysis.groups import cluster_column
from lda_cli.corpus.content_keys import compute_content_keys
from lda_cli.corpus.copies import find_originals, roll_up_originals
from lda_cli.corpus.corpus import Tokens
from lda_cli.errors import InputError, UsageError
from lda_cli.models.fitted import Fitted
from lda_cli.models.rolled_up import RolledUp
from lda_cli.runtime.arrays import Array
from lda_cli.runtime.progress import log
from lda_cli.settings import Grouping
from lda_cli.variables.table import Table
lazy from lda_cli.corpus import formats


def assumes_independence(table: Table, grouping: Grouping) -> bool:
    """Return whether --cluster none was given, under which every document counts, even a copy."""
    return bool(grouping.cluster) and cluster_column(table, grouping.cluster, in_passages=False) is None


def load_training_originals(model: Fitted) -> Array:
    """Return `find_originals` (documents) of the training corpus.

    If the model does not store them, the corpus is read again. Without that too, no document is taken for a copy.
    """
    if isinstance(model, RolledUp):
        return roll_up_originals(load_training_originals(model.passage_model), model.n_passages)
    documents = model.documents
    if documents.originals is not None:
        return documents.originals
    try:
        blocks = model.training_text(formats.paths_of(model.corpus_copy.documents), model.corpus_copy.reading)
    except InputError, UsageError:
        log.info(f"{model.name} does not record which documents are copies, and its corpus is unavailable: all count.")
        return np.arange(len(documents.lengths))
    return find_originals(Tokens(model.topics.word_counts(), documents.lengths, blocks), compute_content_keys(blocks))


def renumber_labels(labels: Array) -> Array:
    """Return integer labels as numbers from 0 without gaps, in the same order."""
    return np.unique(labels, return_inverse=True)[1]
