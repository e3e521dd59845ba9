"""The file that `lda infer` writes, in each format that its name can ask for."""

import itertools
import json
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import numpy as np

from lda_cli.corpus import tables
from lda_cli.corpus.recipe import Cleaned
from lda_cli.errors import UsageError
from lda_cli.runtime.arrays import Array
from lda_cli.store import parquet
from lda_cli.store.files import format_for
from lda_cli.store.probabilities import as_lines, format_rows, npy_header


class Writer:
    """`encode` makes a piece from some documents, on any thread, and `write` puts the pieces in a file."""

    def __init__(self, n_topics: int, with_counts: bool) -> None:
        self._n_topics = n_topics
        self._with_counts = with_counts
        self._header = ["doc", *tables.topic_columns(n_topics), *(["known", "unknown"] if with_counts else [])]

    def _counts(self, part: Cleaned) -> dict[str, Array]:
        return {"known": part.block.lengths, "unknown": part.unknown} if self._with_counts else {}

    def encode(self, part: Cleaned, theta: Array) -> Any:
        raise NotImplementedError

    def write(self, file: IO[bytes], pieces: Iterator[Any]) -> None:
        file.writelines(pieces)


class Tsv(Writer):
    separator = "\t"

    def encode(self, part: Cleaned, theta: Array) -> memoryview:
        counts = zip(*self._counts(part).values(), strict=True)
        ends = [f"{self.separator}{known}{self.separator}{unknown}" for known, unknown in counts]
        return format_rows(part.names(), theta, self.separator, ends)

    def write(self, file: IO[bytes], pieces: Iterator[Any]) -> None:
        file.write(tables.line(self._header, self.separator).encode())
        file.writelines(pieces)


class Csv(Tsv):
    separator = ","


class Jsonl(Writer):
    def _records(self, part: Cleaned, theta: Array) -> list[str]:
        keys = ", ".join(f'"{name}": %s' for name in self._header)
        rows = zip(part.names(), as_lines(theta), *self._counts(part).values(), strict=True)
        return [
            "{" + keys % (json.dumps(name, ensure_ascii=False), *line.split(), *counts) + "}"
            for name, line, *counts in rows
        ]

    def encode(self, part: Cleaned, theta: Array) -> bytes:
        return "".join(record + "\n" for record in self._records(part, theta)).encode()


class Json(Jsonl):
    def encode(self, part: Cleaned, theta: Array) -> bytes:
        return ((",\n" if part.first else "") + ",\n".join(self._records(part, theta))).encode()

    def write(self, file: IO[bytes], pieces: Iterator[Any]) -> None:
        file.writelines(itertools.chain([b"["], pieces, [b"]\n"]))


class Parquet(Writer):
    def encode(self, part: Cleaned, theta: Array) -> Any:
        return parquet.by_topic("doc", part.names(), theta, self._counts(part))

    def write(self, file: IO[bytes], pieces: Iterator[Any]) -> None:
        counts = dict.fromkeys(self._header[1 + self._n_topics :], np.zeros(0, np.int64))
        no_rows = parquet.by_topic("doc", [], np.zeros((0, self._n_topics)), counts)
        parquet.write(file, itertools.chain([no_rows], pieces))


class Npy(Writer):
    def encode(self, part: Cleaned, theta: Array) -> bytes:
        if self._with_counts:
            raise UsageError("A .npy file holds only the shares, so --counts needs another format.")
        return theta.astype("<f4").tobytes()

    def write(self, file: IO[bytes], pieces: Iterator[Any]) -> None:
        with tempfile.TemporaryFile() as rows:  # the header needs their number
            rows.writelines(pieces)
            file.write(npy_header((rows.tell() // (4 * self._n_topics), self._n_topics)))
            rows.seek(0)
            shutil.copyfileobj(rows, file)


WRITERS: dict[str, type[Writer]] = {
    "tsv": Tsv,
    "csv": Csv,
    "jsonl": Jsonl,
    "json": Json,
    "parquet": Parquet,
    "npy": Npy,
}


def writer_for(target: Path, chosen: str | None) -> type[Writer]:
    return WRITERS[chosen or format_for(target, WRITERS)]
