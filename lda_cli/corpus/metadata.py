"""--metadata: a table of more columns, with a row for each document."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from lda_cli.corpus import formats, tables
from lda_cli.corpus.chunks import Chunk, Labels, Text, respell_subset
from lda_cli.corpus.formats import Documents
from lda_cli.corpus.formats.names import format_of
from lda_cli.corpus.ledger import Ledger
from lda_cli.corpus.source import plain_name
from lda_cli.errors import InputError
from lda_cli.runtime.progress import log, plural
from lda_cli.settings import Reading

SHORT_NAMES: tuple[Callable[[Path], str], ...] = (
    lambda path: str(plain_name(path).with_suffix("")),
    lambda path: path.name,
    lambda path: plain_name(path).stem,
)


class Metadata:
    def __init__(self, documents: Documents, reading: Reading, ledger: Ledger | None = None) -> None:
        """--id-column and --sheet are about the corpus, this table or both, as far as they fit."""
        assert reading.metadata is not None
        self._path = reading.metadata
        self._table = Labels([])
        sheet_is_taken = any(format_of(path) == "xlsx" for path in formats.paths_of(documents))
        sheet = reading.sheet if format_of(self._path) == "xlsx" and not sheet_is_taken else None
        as_table = Reading(encoding=reading.encoding, sheet=sheet)
        named = reading.id_column
        column = named if named and formats.has_column(self._path, replace(as_table, id_column=named), named) else "id"
        as_table = replace(as_table, id_column=column, text_column=column)  # a reader wants text, and the ids will do
        for chunk in formats.read(self._path, as_table, ledger=ledger):
            self._table.extend(chunk.labels, len(self._table.ids or ()), chunk.n_documents)
        self._rows = {identifier.strip(): row for row, identifier in enumerate(self._table.ids or ())}

    def _matches(self, names: list[str], are_files: bool) -> list[int | None]:
        """A table may list files without their suffix or their folders, as long as that tells them apart."""
        best = [self._rows.get(name.strip()) for name in names]
        for spell in SHORT_NAMES if are_files and None in best else ():
            rows = [self._rows.get(spell(Path(name))) for name in names]
            found = [row for row in rows if row is not None]
            if len(found) == len(set(found)) and rows.count(None) < best.count(None):
                best = rows
        return best

    def _attach(self, labels: Labels, names: list[str]) -> set[int]:
        """Returns the rows that it used."""
        if labels.ids is None and labels.metadata:  # its rows' numbers might match by chance
            raise InputError(self._path, "the corpus has no column of ids to join this by. Name one with --id-column.")
        matches = self._matches(names, are_files="folder" in labels.metadata)
        rows = [row for row in matches if row is not None]
        if missing := [name for name, row in zip(names, matches, strict=True) if row is None]:
            cause = f"no row for {len(missing):,} of the {plural(len(names), 'document')}, such as '{missing[0]}'."
            spare = self._spare(set(rows))
            unmatched = f" Among its ids that match no document is '{spare[0]}'." if spare else ""
            raise InputError(self._path, cause + unmatched)
        self._add_columns(labels, matches)
        return set(rows)

    def _add_columns(self, labels: Labels, rows: list[int | None]) -> None:
        columns = tables.distinct(self._table.metadata, labels.metadata)
        for column, values in zip(columns, self._table.metadata.values(), strict=True):
            labels.metadata[column] = ["" if row is None else values[row] for row in rows]
        labels.hidden_columns |= respell_subset(self._table.hidden_columns, self._table.metadata, columns)

    def _spare(self, used: set[int]) -> list[str]:
        return [identifier for identifier, row in self._rows.items() if row not in used]

    def join(self, labels: Labels, n_documents: int) -> None:
        if spare := self._spare(self._attach(labels, labels.names(0, n_documents))):
            log.warning(f"{self._path}: no document for {plural(len(spare), 'row')}, such as '{spare[0]}'.")

    def join_matching_rows(self, chunk: Chunk, skipped: int) -> None:
        """Add the columns to a chunk that follows `skipped` documents, with blanks for a document that has no row."""
        labels = chunk.labels
        names = labels.names(0, chunk.n_documents, skipped)
        self._add_columns(labels, self._matches(names, are_files="folder" in labels.metadata))

    def joined(self, chunks: Iterable[Chunk]) -> Iterator[Chunk]:
        """For new documents, which come a few at a time, and may be only some of the table's."""
        before = 0
        for chunk in chunks:
            own = set(chunk.labels.metadata)
            self._attach(chunk.labels, chunk.labels.names(0, chunk.n_documents, before))
            before += chunk.n_documents
            added = {column: values for column, values in chunk.labels.metadata.items() if column not in own}
            yield chunk.with_columns(added) if added and isinstance(chunk, Text) else chunk
