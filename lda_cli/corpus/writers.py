"""A corpus as text, in each format that can be read back. A writer yields the file's bytes in pieces."""

import itertools
import json
from collections.abc import Callable, Iterator

import numpy as np

from lda_cli._native import scalar
from lda_cli.corpus import tables
from lda_cli.corpus.corpus import Corpus
from lda_cli.errors import InputError
from lda_cli.runtime.arrays import Block, offsets_of

Writer = Callable[[Corpus], Iterator[bytes]]

KEEP_IDS = ("csv", "tsv", "jsonl", "mallet")


def speller(vocabulary: list[str]) -> Callable[[Block], bytes]:
    """A function from a block to its documents, a line each."""
    encoded = [word.encode() for word in vocabulary]
    starts = offsets_of(list(map(len, encoded)))
    spellings = b"".join(encoded)
    return lambda block: scalar.join_words(*block, starts, spellings)


def _columns(corpus: Corpus) -> Iterator[list[list[str]]]:
    """For each block: its ids, its metadata columns and its texts."""
    spell = speller(corpus.vocabulary)
    for first, _, block in corpus.placed_blocks():
        last = first + block.n_documents
        metadata = [values[first:last] for values in corpus.labels.metadata.values()]
        yield [corpus.labels.names(first, last), *metadata, spell(block).decode().split("\n")[:-1]]


def _header(corpus: Corpus) -> list[str]:
    return ["id", *tables.distinct(corpus.labels.metadata, ("id", "text")), "text"]


def write_lines(corpus: Corpus) -> Iterator[bytes]:
    return map(speller(corpus.vocabulary), corpus.blocks)


def write_gibbslda(corpus: Corpus) -> Iterator[bytes]:
    yield b"%d\n" % corpus.n_documents
    yield from write_lines(corpus)


def _delimited(corpus: Corpus, separator: str) -> Iterator[bytes]:
    def cells(column: list[str]) -> list[str]:
        return tables.for_separator(column, separator)

    yield tables.line(cells(_header(corpus)), separator).encode()
    for columns in _columns(corpus):
        *labels, texts = (tables.quote_all(cells(column), separator) for column in columns)
        texts = ['"NA"' if text == "NA" else text for text in texts]  # bare, it would be read back as missing
        yield tables.joined([*labels, texts], separator).encode()


def write_tsv(corpus: Corpus) -> Iterator[bytes]:
    return _delimited(corpus, "\t")


def write_csv(corpus: Corpus) -> Iterator[bytes]:
    return _delimited(corpus, ",")


def write_jsonl(corpus: Corpus) -> Iterator[bytes]:
    header = _header(corpus)
    for columns in _columns(corpus):
        records = (dict(zip(header, row, strict=True)) for row in zip(*columns, strict=True))
        yield "".join([json.dumps(record, ensure_ascii=False) + "\n" for record in records]).encode()


def _labels(corpus: Corpus) -> list[str]:
    return corpus.labels.metadata.get("label") or corpus.labels.metadata.get("folder") or [""] * corpus.n_documents


def write_mallet(corpus: Corpus) -> Iterator[bytes]:
    labels = iter(_labels(corpus))
    ids = corpus.labels.ids or []
    if len({"_".join(name.split()) for name in ids}) < len(ids):
        raise InputError(corpus.name, "MALLET's ids cannot hold spaces, and without them two ids are the same.")
    for ids, *_, texts in _columns(corpus):
        # MALLET splits the first two fields at any space.
        fields = (("_".join(name.split()), "_".join(next(labels).split()) or "none") for name in ids)
        yield "".join(
            [f"{name}\t{label}\t{text}\n" for (name, label), text in zip(fields, texts, strict=True)]
        ).encode()


def _pair_lines(corpus: Corpus, base: int) -> Iterator[list[list[str]]]:
    for block in corpus.blocks:
        offsets, words, counts = block.bags()
        pairs = list(map("{}:{}".format, (words + base).tolist(), counts.tolist(), strict=True))
        yield [pairs[start:end] for start, end in itertools.pairwise(offsets.tolist())]


def write_ldac(corpus: Corpus) -> Iterator[bytes]:
    for documents in _pair_lines(corpus, 0):
        yield "".join([" ".join([str(len(pairs)), *pairs]) + "\n" for pairs in documents]).encode()


def write_svmlight(corpus: Corpus) -> Iterator[bytes]:
    labels = (label if label.lstrip("+-").replace(".", "", 1).isdecimal() else "0" for label in _labels(corpus))
    if not corpus.word_counts[-1]:  # otherwise the last word's id shows it
        yield b"# Column indices are one-based\n"
    for documents in _pair_lines(corpus, 1):
        yield "".join([" ".join([next(labels), *pairs]) + "\n" for pairs in documents]).encode()


def _triples(corpus: Corpus, header: str) -> Iterator[bytes]:
    cells = sum(len(block.bags()[1]) for block in corpus.blocks)
    yield header.format(corpus.n_documents, corpus.n_words, cells).encode()
    for first, _, block in corpus.placed_blocks():
        offsets, words, counts = block.bags()
        documents = np.repeat(np.arange(block.n_documents) + first + 1, np.diff(offsets))
        columns = documents.tolist(), (words + 1).tolist(), counts.tolist()
        yield "".join(map("{} {} {}\n".format, *columns, strict=True)).encode()


def write_uci(corpus: Corpus) -> Iterator[bytes]:
    return _triples(corpus, "{}\n{}\n{}\n")


def write_mm(corpus: Corpus) -> Iterator[bytes]:
    return _triples(corpus, "%%MatrixMarket matrix coordinate real general\n{} {} {}\n")  # gensim reads only `real`


WRITERS: dict[str, Writer] = {
    "lines": write_lines,
    "gibbslda": write_gibbslda,
    "mallet": write_mallet,
    "csv": write_csv,
    "tsv": write_tsv,
    "jsonl": write_jsonl,
    "ldac": write_ldac,
    "svmlight": write_svmlight,
    "uci": write_uci,
    "mm": write_mm,
}
