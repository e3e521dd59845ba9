"""Finding the header among a table's top rows, whether it is text or a workbook."""

import re
from typing import NamedTuple

from lda_cli.corpus.formats.columns import NUMBER_OR_SENTENCE, find_column
from lda_cli.corpus.source import Place
from lda_cli.runtime.progress import log, plural

TITLE_LINES = 30  # how far down the header may be
BARE_NAME = re.compile(r"[^\W\d][\w.-]*")
# Orange's three-row header has a type and then flags for each column. A type may also list a factor's levels.
ORANGE_TYPE = re.compile(r"continuous|numeric|discrete|categorical|string|text|time|[cndst]")
ORANGE_LEVELS = re.compile(r"\S+( \S+)+")
ORANGE_FLAGS = re.compile(r"((class|meta|ignore|weight|[cmiw]|[^\s=]+=(\\ |\S)*+)( +|$))+")

Wanted = tuple[str | None, ...]  # names that the text column may have


class Candidate(NamedTuple):
    """One of the top rows. In text, it is split at one of the separators."""

    place: int
    separator: str
    cells: list[str]
    is_spaced: bool = False  # a space follows every separator, as in a sentence
    line_count: int = 1  # more if a quoted cell has line breaks


def _count_filled(cells: list[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def _is_prose(row: Candidate) -> bool:
    """Return whether the separators may be punctuation, as in `Survey export, March`."""
    return row.is_spaced and not all(BARE_NAME.fullmatch(cell.strip()) for cell in row.cells)


def _is_title(above: Candidate, row: Candidate, wanted: Wanted) -> bool:
    """Return whether `above` is too sparse to be the header, or a data row, of a table that has `row`."""
    if _is_prose(above) and not row.is_spaced:
        return True
    has_unnamed_index = not above.cells[0].strip() and bool(row.cells[0].strip())  # as pandas and R write
    filled_count = _count_filled(above.cells) + has_unnamed_index
    if filled_count == 1:
        return True
    shortfall = _count_filled(row.cells) - filled_count
    if any(NUMBER_OR_SENTENCE.fullmatch(cell.strip()) for cell in row.cells if not find_column([cell], *wanted)):
        return shortfall > 1 and is_blank(above.cells[len(row.cells) - 1 :])  # `row` resembles data
    return shortfall > 0


def _are_titles_of_one_column(rows_above: list[Candidate]) -> bool:
    """Every row of one column is full, so only a gap, a `#` or a lone phrase marks a title."""
    lines = ["".join(row.cells).strip() for row in rows_above]
    uncommented = [line for line in lines if not line.startswith("#")]
    if not uncommented or not uncommented[-1]:
        return True
    return len(filled := list(filter(None, uncommented))) == 1 and not BARE_NAME.fullmatch(filled[0])


def _has_columns_below(header: Candidate, rows: list[Candidate]) -> bool:
    """Return whether at least half of the rows below `header` have several cells."""
    below = [row for row in rows[header.place + 1 :] if not is_blank(row.cells)]
    return 2 * sum(len(row.cells) > 1 for row in below) >= len(below) if below else not header.is_spaced


def _can_be_header(header: Candidate, splits: dict[str, list[Candidate]], wanted: Wanted) -> bool:
    """Return whether only titles are above `header`. `splits` has the top rows for each separator."""
    rows = splits[header.separator]
    if all(is_blank(row.cells) for row in rows[: header.place]):
        return True
    has_one_column = _count_filled(header.cells) == 1
    if has_one_column and not _are_titles_of_one_column(rows[: header.place]):
        return False
    if header.separator and not has_one_column and not _has_columns_below(header, rows):
        return False
    for separator, split in splits.items():
        row = split[header.place]
        for above in split[: header.place]:
            is_comparable = separator == header.separator or has_one_column or len(above.cells) == len(row.cells)
            if is_comparable and not is_blank(above.cells) and not _is_title(above, row, wanted):
                return False
    return True


def find_header(candidates: list[Candidate], wanted: Wanted) -> tuple[Candidate, str]:
    """Return the first row that names the text column and has only titles above it.

    If there is none, return the likeliest header for the error to list. The second value is advice for that error.
    """
    splits: dict[str, list[Candidate]] = {}
    for row in candidates:
        splits.setdefault(row.separator, []).append(row)
    inside_cells = {*range(row.place + 1, row.place + row.line_count) for row in candidates}
    matches = [row for row in candidates if row.place not in inside_cells and find_column(row.cells, *wanted)]
    headers = [row for row in matches if _can_be_header(row, splits, wanted)]
    if headers and (_count_filled(headers[0].cells) == 1 or _is_prose(headers[0])):  # a title may hold the name too
        wide = (row for row in headers[1:] if _count_filled(row.cells) > 1 and not row.is_spaced)
        return next((row for row in wide if _has_columns_below(row, splits[row.separator])), headers[0]), ""
    if headers:
        return headers[0], ""
    end = matches[0].place if matches else TITLE_LINES
    filled = [row for row in candidates if any(row.cells) and row.place < end and row.place not in inside_cells]
    untitled = [row for row in filled if len(row.cells) > 1 and row.cells[1]]
    advice = ""
    if matches:
        advice = f" Row {matches[0].place + 1} has that name below a full row. If it is the header, delete those above."
    return (untitled or filled or candidates)[0], advice


def report_titles(place: Place, rows_above: int) -> None:
    """Log how many rows above the header are skipped, if any."""
    if rows_above:
        log.info(f"{place.name}: skipped {plural(rows_above, place.unit)} above the header.")


def _is_orange_header(types: list[str], flags: list[str], text_type: str) -> bool:
    keyword_count = sum(bool(ORANGE_TYPE.fullmatch(cell)) for cell in types) + _count_filled(flags)
    return (
        keyword_count > 1
        and (not text_type or bool(ORANGE_TYPE.fullmatch(text_type)))  # a sentence would pass for a list of levels
        and all(ORANGE_TYPE.fullmatch(cell) or ORANGE_LEVELS.fullmatch(cell) for cell in filter(None, types))
        and all(map(ORANGE_FLAGS.fullmatch, filter(None, flags)))
        and any(types)
    )


def _count_headings(header: list[str], top: list[list[str]], text: str) -> int:
    for count, cells in enumerate(top[:2], 1):
        if cells and all(cell.startswith('{"ImportId"') for cell in cells):
            return count
    below = top[0] if top else []
    if len(top) > 1:
        types, flags = ([cell.strip() for cell in row] for row in top[:2])
        if _is_orange_header(types, flags, dict(zip(header, types, strict=False)).get(text, "")):
            return 2
    # Qualtrics spells out its own columns, beside the questions. SurveyMonkey gives the kinds of answer.
    qualtrics = {("StartDate", "Start Date"), ("ResponseId", "Response ID")} & set(zip(header, below, strict=False))
    surveymonkey = below[:1] == [""] and "Open-Ended Response" in below
    return 1 if qualtrics or surveymonkey else 0


def further_headings(place: Place, header: list[str], top: list[list[str]], text: str) -> int:
    """How many of the rows below the header are more headings. `text` is the name of the text column."""
    if count := _count_headings(header, top, text):
        log.info(f"{place.name}: skipped {plural(count, 'more row')} of headings.")
    return count


def is_blank(cells: list[str]) -> bool:
    return not any(map(str.strip, cells))
