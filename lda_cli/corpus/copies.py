"""Documents that are copies of one text, exactly or with some words changed, and so are not independent.

Equal bags of words are copies unless the text is so probable that chance explains its repeats better. Unequal bags are
copies if they are close, and closer than two samples from any one word distribution would be. MinHash proposes the
pairs to compare, at most SORT_COUNT for each document.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from lda_cli._native import scalar
from lda_cli.corpus.corpus import Tokens
from lda_cli.runtime.arrays import Array, Block, offsets_of, slabs, spans
from lda_cli.runtime.portable_math import compute_logs

# Bounds |a - b|^2 / (|a| + |b|) for count vectors a and b. That is 1 on average for independent samples from one
# distribution, and otherwise about the fraction of words that differ.
MAX_DISTANCE = 1 / 3
# Bounds the likelihood ratio of copying to independence from below, so at most 1 in this many independent pairs passes
# (Markov's inequality). It takes 10 shared words.
MIN_LIKELIHOOD_RATIO = 500
EDIT_RATE = 0.1  # in that ratio, the probability that copying does not preserve a word's count

SORT_COUNT = 6
HASHES_PER_SORT = 4  # of 16 bits each, which fill a uint64 sort key
# Of the 24 hashes. A pair at MAX_DISTANCE shares 12 on average, and unrelated long documents share about 4.
MIN_EQUAL_HASHES = 9
BATCH_CELLS = 1 << 16  # bounds the memory for comparing pairs


class _Bags(NamedTuple):
    """The word counts of some documents, as `Block.bags` returns them."""

    offsets: Array
    words: Array
    counts: Array

    @staticmethod
    def from_blocks(blocks: Iterable[Block]) -> _Bags:
        """Return the bags of all the blocks' documents, in 8 bytes for each distinct word of a document."""
        bags = map(Block.bags, blocks)
        parts = [(np.diff(offsets), words, counts.astype(np.int32)) for offsets, words, counts in bags]
        sizes, words, counts = map(np.concatenate, zip(*parts, strict=True))
        return _Bags(offsets_of(sizes), words, counts)

    def select_rows(self, rows: Array) -> _Bags:
        """Return the bags of `rows`, in that order, with int64 counts."""
        sizes = self.offsets[rows + 1] - self.offsets[rows]
        offsets = offsets_of(sizes)
        cells = np.arange(offsets[-1]) + np.repeat(self.offsets[rows] - offsets[:-1], sizes)
        return _Bags(offsets, self.words[cells], self.counts[cells].astype(np.int64))

    def get_owners(self) -> Array:
        return np.repeat(np.arange(len(self.offsets) - 1), np.diff(self.offsets))

    def sum_rows(self, values: Array) -> Array:
        return np.bincount(self.get_owners(), values, len(self.offsets) - 1)


def _tabulate_log_factorials(maximum: int) -> Array:
    return np.concatenate(([0], np.cumsum(compute_logs(np.arange(1, maximum + 1)))))


def _summarize_documents(tokens: Tokens, selected: Array) -> tuple[Array, Array]:
    """Return the selected documents' MinHash signatures, uint16 (documents, hashes), and their total word counts."""
    word_ids = np.arange(tokens.n_words + 1)
    hashes = [
        scalar.content_keys(word_ids[:-1].astype(np.int32), word_ids, seed).astype(np.uint32)
        for seed in range(SORT_COUNT * HASHES_PER_SORT)
    ]
    signatures = np.empty((np.count_nonzero(selected), len(hashes)), np.uint16)
    word_counts = np.zeros(tokens.n_words, np.int64)
    first = 0
    for block in tokens.chosen_blocks(selected):
        words = block.words.astype(np.intp)
        word_counts += np.bincount(words, minlength=tokens.n_words)
        rows = slice(first, first + block.n_documents)
        for column, word_hashes in enumerate(hashes):
            signatures[rows, column] = np.minimum.reduceat(word_hashes.take(words), block.offsets[:-1]) & 0xFFFF
        first = rows.stop
    return signatures, word_counts


def _propose_pairs(signatures: Array) -> Array:
    """Return (pairs, 2): rows with similar signatures that are adjacent when sorted by some of their hashes."""
    row_count = len(signatures)
    codes = [np.zeros(0, np.int64)]
    for sort_keys in signatures.view(np.uint64).T:
        order = np.argsort(sort_keys, kind="stable")
        for rows in slabs(row_count - 1, 1):
            neighbours = order[rows.start : rows.stop + 1]
            ordered = signatures.take(neighbours, 0)
            is_similar = np.count_nonzero(ordered[1:] == ordered[:-1], 1) >= MIN_EQUAL_HASHES
            left, right = neighbours[:-1][is_similar], neighbours[1:][is_similar]
            codes.append(np.minimum(left, right) * row_count + np.maximum(left, right))
    return np.column_stack(np.divmod(np.unique(np.concatenate(codes)), row_count))


def _verify_pairs(bags: _Bags, pairs: Array) -> Array:
    """Return a mask (pairs) of the pairs of rows of `bags` that are near copies.

    If two documents are independent samples from one distribution, each use of a word falls in either with probability
    1/2. Copying splits the uses evenly, which is the evidence for it.
    """
    totals = np.arange(2 * int(bags.counts.max()) + 1)
    log_factorials = _tabulate_log_factorials(len(totals) - 1)
    log_ways = log_factorials - log_factorials[totals // 2] - log_factorials[totals - totals // 2]
    log_even_chance = log_ways - (totals - totals % 2) * compute_logs(np.array([2]))
    even_score = compute_logs(EDIT_RATE + (1 - EDIT_RATE) / scalar.exponentials(log_even_chance[None])[0])
    uneven_score, min_score = compute_logs(np.array([EDIT_RATE, MIN_LIKELIHOOD_RATIO]))

    def score_split(left: Array, right: Array | int) -> Array:
        return np.where(abs(left - right) <= 1, even_score[left + right], uneven_score)

    def verify_batch(left: _Bags, right: _Bags) -> Array:
        # These are the totals if a pair shares no word. They are then corrected for the shared words.
        scores = sum(side.sum_rows(score_split(side.counts, 0)) for side in (left, right))
        distances = sum(side.sum_rows(np.square(side.counts)) for side in (left, right))
        left_keys, right_keys = (side.get_owners() << 32 | side.words for side in (left, right))
        right_cells = np.searchsorted(right_keys, left_keys).clip(max=len(right_keys) - 1)
        is_shared = right_keys[right_cells] == left_keys
        right_counts = right.counts[right_cells]
        gains = score_split(left.counts, right_counts) - score_split(left.counts, 0) - score_split(right_counts, 0)
        scores += left.sum_rows(gains * is_shared)
        distances -= 2 * left.sum_rows(left.counts * right_counts * is_shared)
        lengths = left.sum_rows(left.counts) + right.sum_rows(right.counts)
        return (distances <= MAX_DISTANCE * lengths) & (scores >= min_score)

    is_copy = np.zeros(len(pairs), bool)
    for first, last in spans(offsets_of(np.diff(bags.offsets)[pairs].sum(1)), BATCH_CELLS):
        is_copy[first:last] = verify_batch(*map(bags.select_rows, pairs[first:last].T))
    return is_copy


def _compute_log_probabilities(bags: _Bags, word_counts: Array) -> Array:
    """Return each bag's log probability under the unigram model, given its length."""
    lengths = bags.sum_rows(bags.counts).astype(np.int64)
    log_factorials = _tabulate_log_factorials(int(lengths.max(initial=0)))
    log_frequencies = compute_logs(word_counts.clip(min=1) / word_counts.sum())
    cells = bags.counts * log_frequencies[bags.words] - log_factorials[bags.counts]
    return log_factorials[lengths] + bags.sum_rows(cells)


def _find_copied(log_probabilities: Array, text_count: int) -> Array:
    """Return a mask of the repeated bags that copying explains better than chance, among `text_count` distinct bags.

    Chance repeats a bag text_count * probability times. The rate of copying is the fraction of bags that are repeated
    although chance would not repeat one such bag in the whole corpus.
    """
    log_text_count = compute_logs(np.array([text_count]))
    log_chance_rates = log_text_count + log_probabilities
    certain_count = int(np.count_nonzero(log_chance_rates < -log_text_count))
    return log_chance_rates < compute_logs(np.array([max(1, certain_count) / text_count]))


def _label_components(node_count: int, edges: Array) -> Array:
    """Return the lowest node of each node's connected component. `edges` is (edges, 2)."""
    labels = np.arange(node_count)
    while len(edges := edges[labels[edges[:, 0]] != labels[edges[:, 1]]]):
        ends = labels[edges]
        np.minimum.at(labels, ends.max(1), ends.min(1))
        while not np.array_equal(parents := labels[labels], labels):
            labels = parents
    return labels


def find_originals(tokens: Tokens, content_keys: Array) -> Array:
    """Return int64 (documents): the first document with the same text as each, which is itself if it is no copy.

    `content_keys` (documents) are from `compute_content_keys`. An empty document is never a copy.
    """
    documents = np.arange(tokens.n_documents)
    _, first_indices, key_indices = np.unique(content_keys, return_index=True, return_inverse=True)
    first_equal = np.where(tokens.lengths > 0, first_indices[key_indices], documents)
    is_distinct = (first_equal == documents) & (tokens.lengths > 0)
    signatures, word_counts = _summarize_documents(tokens, is_distinct)
    pairs = np.flatnonzero(is_distinct)[_propose_pairs(signatures)]
    repeats = np.flatnonzero(first_equal != documents)

    is_compared = np.zeros(len(documents), bool)
    is_compared[pairs] = is_compared[first_equal[repeats]] = True
    if not is_compared.any():
        return documents
    bags = _Bags.from_blocks(tokens.chosen_blocks(is_compared))
    bag_rows = np.cumsum(is_compared) - 1
    repeated = np.unique(first_equal[repeats])
    log_probabilities = _compute_log_probabilities(bags.select_rows(bag_rows[repeated]), word_counts)
    copies = repeats[np.isin(first_equal[repeats], repeated[_find_copied(log_probabilities, len(signatures))])]
    edges = np.concatenate(
        [np.column_stack([first_equal[copies], copies]), pairs[_verify_pairs(bags, bag_rows[pairs])]]
    )
    return _label_components(len(documents), edges)


def roll_up_originals(originals: Array, passage_counts: Array) -> Array:
    """Return `find_originals` for sources, from that of their passages and each source's number of passages.

    A source is a copy of an earlier one that holds the originals of more than half of its passages.
    """
    source_count = len(passage_counts)
    sources = np.repeat(np.arange(source_count), passage_counts)
    codes, counts = np.unique(sources * source_count + sources[originals], return_counts=True)
    edges = np.column_stack(np.divmod(codes, source_count))
    return _label_components(source_count, edges[2 * counts > passage_counts[edges[:, 0]]])
