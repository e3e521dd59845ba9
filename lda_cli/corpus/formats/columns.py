"""What all tables share: finding the text and id columns, and turning rows into documents."""

import itertools
import re
from collections.abc import Container, Iterable, Iterator, Sequence

from lda_cli.corpus.chunks import IdColumn, Labels, NoRows, Text, TextRow
from lda_cli.corpus.formats.token_lists import all_unlisted
from lda_cli.corpus.source import CHUNK_CHARACTERS, Place
from lda_cli.errors import InputError
from lda_cli.runtime.progress import format_list, log, plural
from lda_cli.settings import Reading
from lda_cli.settings.limits import MAX_COLUMNS

LISTED_COLUMNS = 300
NUMBER_OR_SENTENCE = re.compile(r"[-\d.]+|(\S+\s+){3}.*")  # which a heading seldom is


def find_column(names: Sequence[str], *wanted: str | None) -> str | None:
    """The first wanted name that is there, in the same letter case or else in another."""
    for name in filter(None, wanted):
        if name in names:
            return name
        for found in names:
            if found.strip().casefold() == name.strip().casefold():
                return found
    return None


def text_names(reading: Reading, usual: Reading) -> tuple[str | None, ...]:
    return (reading.text_column,) if reading.text_column else (usual.text_column, "text")


def missing_column(
    source: Place, option: str, wanted: str, names: Sequence[str], line: int | None, header_advice: str = ""
) -> InputError:
    found = format_list(names, LISTED_COLUMNS, lambda name: repr(name[:40]))
    advice = f"Choose one with {option}.{header_advice}"
    if names and any(map(NUMBER_OR_SENTENCE.fullmatch, names)):
        advice += " If there is no header, add one; for lines of id, label and text, pass --input-format mallet."
    return source.error(f"no column '{wanted}'. The columns are: {found}. {advice}", line)


def _check_column_count(source: Place, column_count: int, line: int | None) -> None:
    if column_count > MAX_COLUMNS:
        raise source.error(f"{column_count:,} columns are more than the limit of {MAX_COLUMNS:,}.", line)


def choose_columns(
    source: Place, names: Sequence[str], reading: Reading, usual: Reading, line: int | None, header_advice: str = ""
) -> tuple[str, str | None]:
    """The names of the text column and, if there is one, the id column."""
    _check_column_count(source, len(names), line)
    identifier = (
        find_column(names, reading.id_column) if reading.id_column else find_column(names, usual.id_column, "id")
    )
    if reading.id_column and identifier is None:
        raise missing_column(source, "--id-column", reading.id_column, names, line)
    text = find_column(names, *text_names(reading, usual))
    if text is None:
        expected = reading.text_column or usual.text_column or "text"
        raise missing_column(source, "--text-column", expected, names, line, header_advice)
    return text, identifier


def name_columns(source: Place, header: Sequence[str], reading: Reading, usual: Reading, line: int | None) -> list[str]:
    """Return a distinct name for each heading. A blank one is numbered, and a repeated one gains `_`.

    Raises InputError if the text or id column is repeated, since either could be meant.
    """
    _check_column_count(source, len(header), line)
    headings = [cell.strip() for cell in header]
    identifier = find_column(headings, reading.id_column or usual.id_column, "id")
    key_columns = find_column(headings, *text_names(reading, usual)), identifier
    taken = set(headings)
    names: dict[str, None] = {}
    renamed = []
    latest_names: dict[str, str] = {}  # of each heading, so that many repeats do not retry every shorter name
    for number, heading in enumerate(headings, 1):
        name = heading
        if heading in names and heading in key_columns:
            raise source.error(f"two columns are named '{heading}'. Rename one.", line)
        if not heading or heading in names:
            stem = heading or f"column_{number}"
            name = latest_names[stem] = make_unique_name(latest_names.get(stem, stem), taken)
            taken.add(name)
            renamed += [name] if heading else []
        names[name] = None
    if renamed:
        log.warning(source.error(f"renamed {plural(len(renamed), 'repeated heading')}, such as '{renamed[0]}'.", line))
    return list(names)


def make_unique_name(name: str, taken: Container[str]) -> str:
    """Return `name` with as many `_` added as keep it out of `taken`."""
    while name in taken:
        name += "_"
    return name


def documents_from(
    rows: Iterable[tuple[int, dict[str, str]]],
    text: str,
    identifier: str | None,
    place: Place,
    header: Sequence[str] = (),
) -> Iterator[Text]:
    """`rows` holds each document's line and its cells by column."""
    rows = iter(rows)

    def chunk() -> Text:
        held = []
        lines = []
        texts = []
        size = 0
        for line, row in rows:
            held.append(row)
            lines.append(line)
            texts.append(cell := row.get(text, ""))
            size += len(cell) + 20
            if size > CHUNK_CHARACTERS:
                break
        names = dict.fromkeys(itertools.chain.from_iterable(held))
        metadata = {name: [row.get(name, "") for row in held] for name in names if name not in (text, identifier)}
        ids = None if identifier is None else [row.get(identifier, "") for row in held]
        id_column = None if identifier is None else IdColumn(identifier, lines)
        documents = Text.of(all_unlisted(texts), Labels(ids, metadata), id_column)
        if place.keeps_rows:
            return documents._replace(
                rows=[row.original if isinstance(row, TextRow) else row for row in held],
                hidden_rows=frozenset(i for i, row in enumerate(held) if isinstance(row, TextRow) and row.is_hidden),
            )
        return documents

    is_empty = True
    while (documents := chunk()).lines:
        is_empty = False
        yield documents
    if is_empty and place.keeps_rows:
        yield documents._replace(rows=NoRows(list(header)))


class Gaps:
    """Counts the rows that are skipped between a table's documents. Whoever gets its rows back should know of them."""

    def __init__(self, place: Place) -> None:
        self._place = place
        self._lines: list[int] = []

    def note(self, line: int) -> None:
        if self._place.keeps_rows:
            self._lines.append(line)

    def report(self, last_line: int) -> None:
        if between := [line for line in self._lines if line < last_line]:
            cause = f"left out this and any other row that is empty or repeats the header: {len(between):,} in all."
            log.warning(self._place.error(cause, between[0]))
