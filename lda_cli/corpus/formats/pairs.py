"""Formats with a line of `id:count` pairs for each document: LDA-C and SVMlight."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lda_cli.corpus.chunks import Bags, Labels
from lda_cli.corpus.formats.bags import Expander
from lda_cli.corpus.source import Source
from lda_cli.runtime.arrays import Array, offsets_of
from lda_cli.settings import Reading

PAIRS = re.compile(r"(?:[^\s:]++:[^\s:]++\s*+)*+")


class Parsed(NamedTuple):
    lines: list[int]
    heads: list[str]  # what stands before the pairs
    cells: Array
    ids: Array
    counts: Array

    def line_of(self, cell: int) -> int:
        return self.lines[int(np.searchsorted(self.cells, cell, "right")) - 1]


def _parse(source: Source, comments: list[str]) -> Iterator[Parsed]:
    for first, text in source.chunks():
        lines = []
        heads = []
        rows = []
        comments += re.findall("^#.*", text[:1000], re.MULTILINE)
        for number, line in enumerate(text.split("\n"), first):
            if line := line.partition("#")[0].strip():
                head, pairs = _split_head(line)
                try:
                    if not PAIRS.fullmatch(pairs):
                        raise ValueError
                    rows.append(np.array(pairs.replace(":", " ").split(), float))
                except ValueError:
                    raise source.error(f"expected id:count pairs, but found '{line[:60]}'.", number) from None
                lines.append(number)
                heads.append(head)
        values = np.concatenate([[], *rows])
        yield Parsed(lines, heads, offsets_of([len(row) // 2 for row in rows]), values[0::2], values[1::2])


def _split_head(line: str) -> tuple[str, str]:
    head, *rest = line.split(None, 1)
    return ("", line) if ":" in head else (head, re.sub(r"^qid:\S+\s*", "", "".join(rest)))


def read_ldac(source: Source, reading: Reading, usual: Reading) -> Iterator[Bags]:
    expander = Expander.for_file(source, reading, base=reading.first_id or 0)
    yield expander.declared()
    for parsed in _parse(source, []):
        for line, head, pairs in zip(parsed.lines, parsed.heads, np.diff(parsed.cells), strict=True):
            if head != str(pairs):
                raise source.error(f"the line declares '{head[:20]}' pairs, but has {pairs}.", line)
        expander.check(parsed.ids, parsed.counts, parsed.line_of)
        yield from expander.expand(parsed.cells, parsed.ids, parsed.counts, Labels())
    expander.require_no_heading(reading)


def read_svmlight(source: Source, reading: Reading, usual: Reading) -> Iterator[Bags]:
    # Ids start at 1, but scikit-learn's start at 0, and only the whole file can tell.
    comments: list[str] = []
    chunks = list(_parse(source, comments))
    expander = Expander.for_file(source, reading, base=1)
    stated = re.search("Column indices are (zero|one)-based", "".join(comments))
    highest = max((parsed.ids.max(initial=0) for parsed in chunks), default=0)
    if reading.first_id is not None:
        expander.base = reading.first_id
    elif (stated and stated[1] == "zero") or any((parsed.ids == 0).any() for parsed in chunks):
        expander.base = 0
    elif not stated and 0 < highest < len(expander.words):
        raise source.error("its word ids could start at 0, as scikit-learn's do, or at 1. Say which with --first-id.")
    yield expander.declared()
    for parsed in chunks:
        expander.check(parsed.ids, parsed.counts, parsed.line_of)
        yield from expander.expand(parsed.cells, parsed.ids, parsed.counts, Labels(None, {"label": parsed.heads}))
    expander.require_no_heading(reading)
