"""What every reader yields: some documents, as text or as numbered terms, with their labels."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from lda_cli.runtime.arrays import Block

LINE_BREAK = "\r"  # stands for one inside a document. It is a space to everything but the mending of broken words.


def respellings(columns: Collection[str], known: Collection[str]) -> list[str]:
    """The columns, spelt as they are already known. Another file may have them in another letter case."""
    absent = {column.casefold(): column for column in known if column not in columns}
    return [column if column in known else absent.pop(column.casefold(), column) for column in columns]


def respell_subset(subset: frozenset[str], columns: Iterable[str], new_names: Iterable[str]) -> frozenset[str]:
    """Return the new name of each of `columns` that is in `subset`."""
    return frozenset(new for old, new in zip(columns, new_names, strict=True) if old in subset)


@dataclass
class Labels:
    """Documents' ids and metadata. Without `ids`, a document is known by its number from 1."""

    ids: list[str] | None = None
    metadata: dict[str, list[str]] = field(default_factory=dict)
    failed_ids: str | None = None  # the column of metadata that was to give the ids, but cannot
    hidden_columns: frozenset[str] = frozenset()  # that a workbook hides, which may include the text and the ids

    def names(self, first: int, last: int, skipped: int = 0) -> list[str]:
        """The ids of documents `first` to `last` here, when `skipped` documents came before these."""
        if self.ids is not None:
            return self.ids[first:last]
        return list(map(str, range(skipped + first + 1, skipped + last + 1)))

    def extend(self, more: Labels, held: int, added: int) -> None:
        if more.failed_ids and self.ids is not None:
            self.metadata = {more.failed_ids: self.ids, **self.metadata}
            self.ids = None
        self.failed_ids = self.failed_ids or more.failed_ids
        if more.ids is not None and self.ids is None:
            self.ids = self.names(0, held)
        if self.ids is not None:
            self.ids += more.names(0, added, held)
        respelt = dict(zip(respellings(more.metadata, self.metadata), more.metadata.values(), strict=True))
        self.hidden_columns |= respell_subset(more.hidden_columns, more.metadata, respelt)
        for column in respelt:
            if column not in self.metadata:
                self.metadata[column] = [""] * held
        for column, values in self.metadata.items():
            values += respelt.get(column) or [""] * added


class TextRow(dict[str, str]):
    """A row of a table as text, which also has its cells as the file had them."""

    def __init__(self, text: dict[str, str], original: dict[str, Any], is_hidden: bool = False) -> None:
        super().__init__(text)
        self.original = original
        self.is_hidden = is_hidden


class NoRows(list[dict[str, Any]]):
    """The rows of a table that is only a header."""

    def __init__(self, column_names: list[str]) -> None:
        self.column_names = column_names


class Formatted(NamedTuple):
    """A workbook's number or date."""

    value: Any
    number_format: str
    shown: str


class IdColumn(NamedTuple):
    name: str
    lines: list[int]  # where each id stands


class Text(NamedTuple):
    """Some documents, a line each."""

    lines: str
    labels: Labels
    id_column: IdColumn | None = None
    is_tokens: bool = False  # most came as lists, so they are certainly not prose
    rows: Any = None  # of a table, if they were asked for: a dict of cells for each, or a table of pyarrow's
    hidden_rows: frozenset[int] = frozenset()  # the indexes in `rows` of those that a workbook hides

    @staticmethod
    def of(documents: list[str], labels: Labels, id_column: IdColumn | None = None) -> Text:
        lines = "\n".join([document.replace("\n", LINE_BREAK) for document in [*documents, ""]])
        return Text(lines, labels, id_column, 2 * list(map(type, documents)).count(Joined) > len(documents))

    @property
    def n_documents(self) -> int:
        return self.lines.count("\n")

    def with_columns(self, columns: dict[str, list[Any]]) -> Text:
        """Any `rows` gain those that they lack."""
        rows = self.rows
        if rows is None or not self.lines:
            return self
        if isinstance(rows, list):
            added = (dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True))
            return self._replace(rows=[row | more | row for row, more in zip(rows, added, strict=True)])
        for column in (column for column in columns if column not in rows.column_names):
            rows = rows.append_column(column, [columns[column]])
        return self._replace(rows=rows)


class Bags(NamedTuple):
    """Some documents whose tokens are numbers in a list of terms."""

    block: Block
    terms: list[str]
    labels: Labels
    terms_are_ids: bool = False  # for want of a vocabulary

    @property
    def n_documents(self) -> int:
        return self.block.n_documents


Chunk = Text | Bags


class Joined(str):
    """Text that was a list of tokens."""


def join_tokens(tokens: list[str]) -> str:
    """Text that splits into these tokens again. A token with spaces stays one."""
    run_together = "".join(tokens)
    if run_together.split() == [run_together]:  # no spaces at all, which is usual and far quicker
        return Joined(" ".join(tokens))
    return Joined(" ".join(["_".join(token.split()) for token in tokens]))
