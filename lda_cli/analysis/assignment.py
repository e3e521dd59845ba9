"""A topic for each row of a corpus."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from lda_cli.analysis.inference import fold_in
from lda_cli.corpus import formats
from lda_cli.corpus.chunks import Chunk, Text
from lda_cli.corpus.formats import Documents
from lda_cli.corpus.formats.ids import NO_IDS
from lda_cli.corpus.recipe import Cleaned
from lda_cli.errors import UsageError
from lda_cli.models.fitted import Fitted
from lda_cli.models.names import DISCARDED
from lda_cli.runtime.arrays import Array
from lda_cli.runtime.progress import log, plural
from lda_cli.settings import Applying, Assigning, Cleaning, Inferring, Reading

SHARE_DECIMALS = 4
BLANK = -1
MOSTLY_DISCARDED = 0.8  # the rest of such a row is too little to go by


class Assigned(NamedTuple):
    """Some documents."""

    chunk: Chunk
    first: int  # how many came before
    columns: dict[str, list[Any]]  # their topics. None is a blank.

    @property
    def hidden_rows(self) -> frozenset[int]:
        """The indexes of the rows that a workbook hides."""
        return self.chunk.hidden_rows if isinstance(self.chunk, Text) else frozenset()

    def rows(self) -> Any:
        """As in `Text`. A corpus that is no table has ids, any labels, and any text."""
        chunk = self.chunk
        if isinstance(chunk, Text) and chunk.rows is not None:
            return chunk.rows
        columns = {"doc": chunk.labels.names(0, chunk.n_documents, self.first), **chunk.labels.metadata}
        if isinstance(chunk, Text):
            columns["text"] = chunk.lines.split("\n")[:-1]
        return [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]


class Assigner:
    def __init__(self, model: Fitted, assigning: Assigning) -> None:
        if assigning.seeded_only and not model.record.guided:
            raise UsageError(f"--seeded-only means nothing for {model.name}, which has no seeds or labels.")
        choices = np.flatnonzero(~model.topics.unused)
        if assigning.seeded_only:
            choices = np.arange(len(model.record.guided))
        self._model = model
        self._subjects = model.subjects(choices.tolist())
        self._discarded = np.array(model.given_names) == DISCARDED
        self._top = min(assigning.top, len(self._subjects.members))
        self._min_share = assigning.min_share
        self._blank = 0

    @property
    def types(self) -> dict[str, type]:
        """Of the columns that it adds."""
        ends = ["", *(f"_{rank}" for rank in range(2, self._top + 1))]
        kinds = {"topic": int, "topic_name": str, "topic_share": float}
        return {name + end: kind for end in ends for name, kind in kinds.items()}

    def _choose(self, part: Cleaned, theta: Array) -> Array:
        """(documents, ranks, 2): each subject and its share."""
        if part.n_passages is not None:
            part, theta = part.rolled_up(theta)
        shares = self._subjects.merge(theta)
        best = shares.argmax(1)[:, None] if self._top == 1 else np.argsort(-shares, 1, kind="stable")[:, : self._top]
        shares = np.take_along_axis(shares, best, 1).round(SHARE_DECIMALS)
        is_discarded = theta[:, self._discarded].sum(1, keepdims=True) > MOSTLY_DISCARDED
        shares[(part.block.lengths == 0)[:, None] | is_discarded | (shares == 0)] = BLANK
        return np.dstack([best, shares])

    def _columns(self, chosen: Array) -> dict[str, list[Any]]:
        subjects = self._subjects
        shares = chosen[..., 1]
        self._blank += int((shares[:, 0] < self._min_share).sum())
        places = np.where(shares < self._min_share, BLANK, chosen[..., 0].astype(int))
        numbers = np.array([*subjects.numbers, None], object)[places]
        names = np.array([*subjects.names, None], object)[places]
        cells = np.dstack([numbers, names, np.where(places == BLANK, None, shares)])  # type: ignore[call-overload]
        return dict(zip(self.types, cells.reshape(len(chosen), -1).T.tolist(), strict=True))

    def assign(
        self, documents: Documents, reading: Reading, cleaning: Cleaning, inferring: Inferring, applying: Applying
    ) -> Iterator[Assigned]:
        """In order, and in bounded memory."""
        model = self._model
        waiting: deque[Chunk] = deque()
        empty: deque[Chunk] = deque(maxlen=1)

        def chunks() -> Iterator[Chunk]:
            for chunk in model.chunks(documents, _without_ids(documents, reading), keep_rows=True):
                (waiting if chunk.n_documents else empty).append(chunk)
                yield chunk

        text = model.cleaned(chunks(), formats.name_of(documents), cleaning)
        first = 0
        held = []
        for chosen in fold_in(model.topics, text, inferring, applying, self._choose):
            held.append(chosen)
            if sum(map(len, held)) == waiting[0].n_documents:  # no part spans two chunks
                yield Assigned(waiting.popleft(), first, self._columns(np.concatenate(held)))
                first += sum(map(len, held))
                held = []
        if empty and not first:  # a table with no rows still has its columns
            yield Assigned(empty[0], 0, {column: [] for column in self.types})
        text.judge(applying.max_unknown, if_empty="got no topic")
        log.info(f"Gave a topic to {first - self._blank:,} of {plural(first, 'row')}.")


def _without_ids(documents: Documents, reading: Reading) -> Reading:
    """A table's rows come back whole, so it does not matter if their ids repeat."""
    if reading.id_column or reading.metadata or not formats.are_tables(documents, reading):
        return reading
    return replace(reading, id_column=NO_IDS)
