"""Each document's id is its own, through all the files of a corpus."""

from lda_cli.corpus.chunks import Chunk, IdColumn, Labels, Text
from lda_cli.corpus.source import Place
from lda_cli.runtime.progress import log

NO_IDS = "none"  # as --id-column
ADVICE = f"--id-column {NO_IDS} numbers the documents."


class Ids:
    """Pass every chunk through `checked`.

    A column that only happens to be called id may not hold ids. Unless it was `chosen`, it then becomes metadata,
    and the documents are numbered. A `streamed` corpus cannot take back the ids that it has given out.
    """

    def __init__(self, numbered: bool, chosen: bool, streamed: bool) -> None:
        self._numbered = numbered
        self._chosen = chosen
        self._streamed = streamed
        self._seen: dict[str, int] = {}  # each id's line, and above that its file's number
        self._files: list[Place] = []
        self._unseen: list[tuple[int, range]] = []  # numbered documents, which matter only if others have ids
        self._documents = 0

    def _fault(self, ids: list[str], column: IdColumn) -> tuple[str, int] | None:
        """The cause and the line, if these are not ids. A clash between files is always an error."""
        for file, numbers in self._unseen:
            self._seen.update(dict.fromkeys(map(str, numbers), file << 40))
        self._unseen.clear()
        here = len(self._files) - 1
        # The usual case, in bulk. The loop below finds what is wrong.
        places = dict(zip(ids, map((here << 40).__add__, column.lines) if here else column.lines, strict=True))
        if len(places) == len(ids) and all(map(str.strip, ids)) and self._seen.keys().isdisjoint(places):
            self._seen.update(places)
            return None
        for identifier, line in zip(ids, column.lines, strict=True):
            if not identifier.strip():
                return "the id is empty", line
            if (earlier := self._seen.get(identifier)) is None:
                self._seen[identifier] = here << 40 | line
                continue
            file, earlier_line = divmod(earlier, 1 << 40)
            if file != here:
                cause = f"the id '{identifier}' is also that of a document in {self._files[file].name}. {ADVICE}"
                raise self._files[here].error(cause, line or None)
            return f"the id '{identifier}' is repeated from {self._files[here].unit} {earlier_line}", line
        return None

    def checked(self, chunk: Chunk, place: Place) -> Chunk:
        if place not in self._files[-1:]:
            self._files.append(place)
        before = self._documents
        self._documents += chunk.n_documents
        ids = chunk.labels.ids
        if ids is None or not isinstance(chunk, Text) or chunk.id_column is None:
            if self._seen and not self._numbered:
                numbers = chunk.labels.names(0, chunk.n_documents, before)
                self._fault(numbers, IdColumn("", [0] * len(numbers)))
            elif not self._numbered:
                self._unseen.append((len(self._files) - 1, range(before + 1, self._documents + 1)))
            return chunk
        name = chunk.id_column.name
        if not self._numbered and (fault := self._fault(ids, chunk.id_column)):
            cause, line = fault
            if self._chosen:
                raise place.error(f"{cause}.", line)
            if self._streamed and before:
                raise place.error(f"{cause}. {ADVICE}", line)
            log.warning(place.error(f"{cause}, so the documents are numbered, and '{name}' is metadata.", line))
            self._numbered = True
        if self._numbered:
            metadata = {name: ids, **chunk.labels.metadata}
            return chunk._replace(labels=Labels(None, metadata, name, chunk.labels.hidden_columns))
        return chunk
