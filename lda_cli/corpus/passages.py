"""--chunk: long documents as passages of near-equal length. A passage's *source* is the document that it came from."""

import itertools
from collections.abc import Iterator

import numpy as np

from lda_cli.corpus import tables
from lda_cli.corpus.chunks import Labels
from lda_cli.corpus.pieces import UNKNOWN
from lda_cli.runtime.arrays import SLAB_CELLS, Array, Block, offsets_of, spans

SOURCE = "source"


def is_counted(block: Block) -> Array:
    """A mask of the tokens that make up a passage's length. It is the same whatever the vocabulary."""
    return block.words >= UNKNOWN


def cut(block: Block, size: int) -> tuple[Block, Array]:
    """The passages, and how many each source has. Even an empty one has one."""
    counted = is_counted(block)
    words = block.keep(counted)
    n_passages = np.maximum(1, (2 * words.lengths + size) // (2 * size))
    source = np.repeat(np.arange(block.n_documents), n_passages)
    place = np.arange(len(source)) - offsets_of(n_passages)[source]
    starts = block.offsets[source]
    later = place > 0
    first_words = words.offsets[source] + place * words.lengths[source] // n_passages[source]
    starts[later] = np.flatnonzero(counted)[first_words[later]]
    return Block(block.words, np.append(starts, len(block.words))), n_passages


def uncut(block: Block, n_passages: Array) -> Block:
    """The sources again."""
    return Block(block.words, block.offsets[offsets_of(n_passages)])


def source_slabs(n_passages: Array, n_topics: int) -> Iterator[tuple[slice, slice]]:
    """Runs of whole sources whose passages' theta fits in a slab, each with those passages."""
    starts = offsets_of(n_passages)
    for first, last in spans(starts, max(1, SLAB_CELLS // n_topics)):
        yield slice(first, last), slice(starts[first], starts[last])


def labels_of(sources: Labels, n_passages: Array, skipped: int = 0) -> Labels:
    """`skipped` sources came before these."""
    counts = n_passages.tolist()
    names = sources.names(0, len(counts), skipped)
    ids = [f"{name}#{place}" for name, n in zip(names, counts, strict=True) for place in range(1, n + 1)]
    columns = [*tables.distinct(sources.metadata, [SOURCE]), SOURCE]
    repeated = (
        [*itertools.repeat(value, n) for value, n in zip(values, counts, strict=True)]
        for values in (*sources.metadata.values(), names)
    )
    return Labels(ids, dict(zip(columns, repeated, strict=True)), sources.failed_ids, sources.hidden_columns)


def sources_of(passages: Labels) -> tuple[Labels, Array]:
    """Undoes `labels_of`."""
    n_passages = np.array([len(list(run)) for _, run in itertools.groupby(passages.metadata[SOURCE])])
    firsts = offsets_of(n_passages)[:-1].tolist()
    metadata = {column: [values[first] for first in firsts] for column, values in passages.metadata.items()}
    return Labels(metadata[SOURCE], metadata), n_passages


def sum_by_source(values: Array, n_passages: Array) -> Array:
    return np.add.reduceat(values, offsets_of(n_passages)[:-1])


def roll_up(theta: Array, lengths: Array, n_passages: Array) -> Array:
    """Each source's mix: the mean over its tokens. An empty source keeps the mix of its empty passages."""
    weights = np.where(np.repeat(sum_by_source(lengths, n_passages), n_passages), lengths, 1)[:, None]
    return sum_by_source(theta * weights, n_passages) / sum_by_source(weights, n_passages)
