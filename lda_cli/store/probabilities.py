"""theta and phi as files. Each function yields a file's bytes in pieces."""

import functools
import io
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from lda_cli._native import scalar
from lda_cli.corpus import tables
from lda_cli.models.fitted import Fitted
from lda_cli.models.topics import Topics
from lda_cli.runtime.arrays import Array, Rows, offsets_of, slabs
from lda_cli.runtime.threads import Team
from lda_cli.store.files import Pieces

SPARSE_FROM = 1e-3  # the sparse table leaves out smaller shares

# Some rows of a table and their names, computed only when called, so that threads can share the work.
Part = Callable[[], tuple[list[str], Array]]


def theta_parts(model: Fitted) -> Iterator[Part]:
    labels = model.documents.labels

    def part(documents: slice, rows: Rows) -> tuple[list[str], Array]:
        return labels.names(documents.start, documents.stop), model.topics.theta(rows)

    return (functools.partial(part, documents, rows) for documents, rows in model.row_slabs())


def phi_parts(topics: Topics, coarser: int = 1) -> Iterator[Part]:
    def part(words: slice) -> tuple[list[str], Array]:
        return topics.vocabulary[words], topics.phi(words)

    return (functools.partial(part, words) for words in slabs(topics.n_words, -(-topics.n_topics // coarser)))


def _packed(texts: list[str]) -> tuple[bytes, Array]:
    joined = "".join(texts)
    lengths = map(len, texts if joined.isascii() else map(str.encode, texts))
    return joined.encode(), offsets_of(np.fromiter(lengths, np.int64, len(texts)))


def _format_rows(heads: list[str], values: Array, separator: str, ends: list[str] | None = None) -> memoryview:
    tails = [end + "\n" for end in ends] if ends else ["\n"] * len(heads)
    return scalar.format_rows(_packed(heads), values, _packed(tails), ord(separator))


def format_rows(names: list[str], values: Array, separator: str = "\t", ends: list[str] | None = None) -> memoryview:
    """A line for each row: its name, its values, and any more text to end with."""
    return _format_rows(tables.quote_all(tables.for_separator(names, separator), separator), values, separator, ends)


def as_lines(values: Array, separator: str = "\t") -> list[str]:
    """Each row's values alone. The kernel spells them many times faster than `json` would, and as the tables do."""
    text = _format_rows([""] * len(values), np.ascontiguousarray(values, float), separator)
    return [line[1:] for line in str(text, "ascii").splitlines()]


def as_text(first_column: str, n_topics: int, parts: Iterable[Part], team: Team, separator: str = "\t") -> Pieces:
    yield tables.line([first_column, *tables.topic_columns(n_topics)], separator).encode()
    yield from team.map(lambda part: format_rows(*part(), separator), parts)


def as_sparse_tsv(parts: Iterable[Part], team: Team) -> Pieces:
    def text(part: Part) -> memoryview:
        names, values = part()
        quoted = tables.quote_all(names)
        # A document's largest topic is always listed, so that every document has a row.
        listed = values >= SPARSE_FROM
        listed[np.arange(len(values)), values.argmax(1)] = True
        rows, topics = np.nonzero(listed)
        heads = [f"{quoted[row]}\t{topic}" for row, topic in zip(rows.tolist(), topics.tolist(), strict=True)]
        return _format_rows(heads, values[rows, topics, None], "\t")

    yield b"doc\ttopic\tshare\n"
    yield from team.map(text, parts)


def npy_header(shape: tuple[int, int]) -> bytes:
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "<f4", "fortran_order": False, "shape": shape})
    return header.getvalue()


def as_npy(shape: tuple[int, int], parts: Iterable[Part], team: Team) -> Pieces:
    yield npy_header(shape)
    yield from team.map(lambda part: part()[1].astype("<f4").data, parts)
