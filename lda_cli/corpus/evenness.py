"""--drop-even: finding common words whose company is that of the whole corpus.

A word's *lift* is how much likelier it is beside the other words of its documents than anywhere:

    lift(w)  =  sum over v of  p(v | w)^2 / p(v)

It is 1 for a word that goes with everything, and 3 for one that belongs to a third of the corpus. The two factors of
the square come from different documents, or chance alone would raise it.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from lda_cli.runtime.arrays import Array, Block

CANDIDATES = 500  # the commonest words
COMPANY = 1500  # likewise
SAMPLE_TOKENS = 1e6
PARTNERS = 6  # of each token, from its own document

LEAST_COUNT = 100  # a rarer word's lift is mostly noise
ORDINARY_RANK = 100  # commonness is measured against this word's
LEAST_USUAL_EXCESS = 0.15  # of the median lift over 1
# The commoner a word is, the more lift it needs to stay out of the top words of many topics.
CROWDING = 1.35
CROWDING_SLOPE = 2.2
# But with this lift it marks a subject, whatever the other words have.
MARKING = 1.2
MARKING_SLOPE = 0.1
MOST_MARKING = 1.8


def _sample(blocks: Iterable[Block], ranks: Array, every: int) -> Iterator[tuple[Block, Array]]:
    """Some documents, in an order of words that no format can change, and the half that each is in."""
    first = 0
    for block in blocks:
        block = block.renumber(ranks)
        places = first + np.cumsum(block.lengths > 0)
        first = int(places[-1])
        yield block.keep(np.repeat(places % every == 0, block.lengths)).shuffled(0), places // every % 2


def _lifts(blocks: Iterable[Block], counts: Array, kept: Array) -> Array:
    company = kept[:COMPANY]
    n_candidates = min(CANDIDATES, len(company))
    ranks = np.full(len(counts), -1, np.int32)
    ranks[company] = np.arange(len(company))
    cells = [np.zeros(0, np.int32)]
    for block, half in _sample(blocks, ranks, int(np.ceil(counts[company].sum() / SAMPLE_TOKENS))):
        tokens = np.flatnonzero(block.words < n_candidates)
        owners = block.owners()[tokens]
        starts = block.offsets[owners]
        lengths = block.lengths[owners]
        rows = (half[owners] * n_candidates + block.words[tokens]) * len(company)
        for step in range(1, PARTNERS + 1):
            partners = block.words[starts + (tokens - starts + step) % lengths]
            cells.append((rows + partners)[partners != block.words[tokens]].astype(np.int32))
    pairs = np.bincount(np.concatenate(cells), minlength=2 * n_candidates * len(company))
    first, second = pairs.reshape(2, n_candidates, len(company)).astype(float)
    shares = counts[company] / counts[company].sum()
    others = 1 - shares[:n_candidates]
    return others * (first * second / shares).sum(1) / np.maximum(first.sum(1) * second.sum(1), 1)


def are_even(blocks: Iterable[Block], counts: Array, kept: Array, margin: float) -> Array:
    """A mask over `kept`, which holds words' numbers from the most frequent. They must be `margin` times too common."""
    even = np.zeros(len(kept), bool)
    if not len(kept) or counts[kept[0]] < LEAST_COUNT:
        return even
    lifts = _lifts(blocks, counts, kept).round(9)  # a sum's last bit can differ from one CPU to another
    word_counts = counts[kept[: len(lifts)]]
    commonness = word_counts / max(1, counts[kept[min(ORDINARY_RANK, len(kept) // 4)]])
    # Long documents mix many subjects, which brings every lift nearer to 1.
    distinctness = np.maximum(lifts - 1, 0) / max(float(np.median(lifts)) - 1, LEAST_USUAL_EXCESS)
    crowds_topics = commonness > margin * (CROWDING + CROWDING_SLOPE * distinctness)
    marks_a_subject = lifts >= np.minimum(MARKING + MARKING_SLOPE * commonness, MOST_MARKING)
    even[: len(lifts)] = crowds_topics & ~marks_a_subject & (word_counts >= LEAST_COUNT)
    return even
