"""names.tsv, which people edit."""

import re
from dataclasses import dataclass, field

from lda_cli.corpus import tables
from lda_cli.corpus.source import Source
from lda_cli.models.names import tidy
from lda_cli.settings.limits import MAX_NAME_CHARACTERS
lazy from lda_cli.corpus.formats.cells import Table
lazy from lda_cli.corpus.formats.columns import find_column
lazy from lda_cli.corpus.formats.headers import is_blank

TOPIC = re.compile(r"(?:topic[ _]?)?(\d{1,9})(?:\.0)?", re.IGNORECASE | re.ASCII)


@dataclass
class NamesFile:
    """It keeps any columns of notes that the user added."""

    names: dict[int, str] = field(default_factory=dict)
    more_columns: list[str] = field(default_factory=list)
    notes: dict[int, list[str]] = field(default_factory=dict)

    @staticmethod
    def read(source: Source, n_topics: int) -> NamesFile:
        if not source.text().strip():
            return NamesFile()
        header, *rows = Table(source, "\t,;|", ("name",))
        ours = [find_column(header.cells, column) for column in ("topic", "name")]
        if None in ours:
            raise source.error("expected a header of 'topic' and 'name', with a tab between them.", header.line)
        at_topic, at_name = (header.cells.index(column or "") for column in ours)
        others = [place for place, column in enumerate(header.cells) if column not in ours]
        file = NamesFile(more_columns=[header.cells[place] for place in others])
        for row in (row for row in rows if not is_blank(row.cells) and row.cells != header.cells):
            cells = row.cells if len(row.cells) > 1 else row.cells[0].split(None, 1)  # an editor may type spaces
            if not is_blank(cells[len(header.cells) :]):
                raise source.error(f"{len(cells)} cells, but the header has {len(header.cells)}.", row.line)
            cells = cells + [""] * len(header.cells)
            found = TOPIC.fullmatch(cells[at_topic].strip())
            if not found or (topic := int(found[1])) >= n_topics:
                raise source.error(f"'{cells[at_topic][:40]}' is not a topic from 0 to {n_topics - 1}.", row.line)
            name = tidy(cells[at_name])
            if len(name) > MAX_NAME_CHARACTERS:
                raise source.error(f"the name is longer than the limit of {MAX_NAME_CHARACTERS}.", row.line)
            if name and file.names.setdefault(topic, name) != name:
                raise source.error(f"topic {topic} is already named '{file.names[topic]}'.", row.line)
            if not is_blank(notes := [cells[place] for place in others]):
                file.notes[topic] = notes
        return file

    def as_bytes(self) -> bytes:
        blank = [""] * len(self.more_columns)
        topics = sorted(self.names.keys() | self.notes.keys())
        rows = ([str(topic), self.names.get(topic, ""), *self.notes.get(topic, blank)] for topic in topics)
        return "".join(map(tables.line, [["topic", "name", *self.more_columns], *rows])).encode()
