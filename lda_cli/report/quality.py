"""How far each topic can be trusted: its figures, and the flags that follow from them."""

import math
from typing import Any

import numpy as np

from lda_cli.analysis.documents import heaviest
from lda_cli.models.fitted import Fitted
from lda_cli.models.names import Subjects
from lda_cli.models.rolled_up import viewed
from lda_cli.models.similarity import STEADY
from lda_cli.models.topics import Topics
from lda_cli.runtime.arrays import Array

TWIN_COSINE = 0.7
COHERENCE_GAP = 0.1  # below the median
COUNTED_HOLDERS = 1000
FEW_HOLDERS = 10  # documents. In a small corpus, a tenth of those that a topic has on average.

FLAGS = {
    "unused": "No text belongs to it.",
    "nearly unused": "Almost no text belongs to it, so its words mean little.",
    "few documents": "Half of it comes from a few texts, so it may describe those and not the corpus. Copies, lists "
    "and encoded data make such topics, and can score well on coherence and stability.",
    "unstable": "Another run would probably divide this part of the corpus in another way.",
    "incoherent": "Its top words are seldom found in the same document, so it may join unrelated themes.",
    "twin": "It leans on the same frequent words as another topic. Read both, and give them one name if they mean "
    "the same.",
}


def _holders(sources: Fitted, subjects: Subjects, topics: Topics) -> Array:
    """How few documents hold half of each subject's tokens, or one more than were counted."""
    lengths = sources.documents.lengths
    held = heaviest(sources, subjects, lengths, COUNTED_HOLDERS)[0].cumsum(1)
    tokens = topics.sizes - topics.beta.total
    return np.minimum(1 + (held < tokens[:, None] / 2).sum(1), len(lengths))


class Quality:
    """`topics` are the subjects'. One that merges several topics has their mean figures, weighted by size."""

    def __init__(self, model: Fitted, subjects: Subjects, topics: Topics) -> None:
        weights = model.topics.shares + 1e-12
        total = subjects.merge(weights)
        stability = np.array(model.listed_stability(), float)
        self._topics = topics
        self._stability = subjects.merge(weights * stability) / total
        self._coherence = subjects.merge(weights * model.history.coherence) / total
        self._low_coherence = min(0, np.median(self._coherence) - COHERENCE_GAP)
        sources = viewed(model, model.is_in_passages)  # chunks count by their source
        self._holders = _holders(sources, subjects, topics)
        n_documents = np.count_nonzero(sources.documents.lengths)
        self._few = np.clip(n_documents / model.n_topics / 10, 1, FEW_HOLDERS) if n_documents >= FEW_HOLDERS else 0

    def _flags(self, topic: int, closest: float) -> list[str]:
        if self._topics.unused[topic]:
            return ["unused"]
        if self._topics.nearly_empty[topic]:
            return ["nearly unused"]
        stability = round(self._stability[topic], 2)  # as it is shown. NaN is neither steady nor unstable.
        applies = {
            "few documents": self._holders[topic] <= self._few,
            "unstable": stability < STEADY,
            # Short texts give even a real theme low coherence, but then every seed finds it.
            "incoherent": self._coherence[topic] < self._low_coherence and not stability >= STEADY,
            "twin": closest >= TWIN_COSINE,
        }
        return [flag for flag in applies if applies[flag]]

    def of(self, topic: int, nearest: list[tuple[int, float]]) -> dict[str, Any]:
        stability = self._stability[topic]
        holders = int(self._holders[topic])
        return {
            "stability": None if math.isnan(stability) else round(stability, 4),
            "coherence": round(self._coherence[topic], 4),
            "holders": holders if holders <= COUNTED_HOLDERS else None,
            "flags": self._flags(topic, nearest[0][1] if nearest else 0),
        }
