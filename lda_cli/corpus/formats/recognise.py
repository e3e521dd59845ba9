"""Telling from its first lines that a file is plainly in some other format than one document a line."""

import re

LINES = 200
PAIRS = r"(?:\s+(?:qid:)?\d+:[-+.\deE]+)*\s*"
WHOLE_NUMBER = r"\s*\d+\s*"


def _all_match(pattern: str, lines: list[str]) -> bool:
    return bool(lines) and all(re.fullmatch(pattern, line) for line in lines)


def _is_uci(lines: list[str]) -> bool:
    return _all_match(WHOLE_NUMBER, lines[:3]) and _all_match(r"\s*\d+\s+\d+\s+[.\d]+\s*", lines[3:])


def _pairs_format(lines: list[str]) -> str | None:
    """LDA-C starts each line with its number of pairs, and SVMlight with a label."""
    data = [line.partition("#")[0] for line in lines if not line.startswith("#")]
    if not any(":" in line for line in data) or not _all_match(r"\s*[-+.,\d]*" + PAIRS, data):
        return None
    counts_its_pairs = all(line.split()[:1] == [str(line.count(":"))] for line in data)
    return "ldac" if counts_its_pairs else "svmlight"


def _top(start: str) -> list[str]:
    return [line for line in start.split("\n", LINES)[:-1] if line.strip()]


def is_json(start: str) -> bool:
    opens_an_object = re.match(r'\s*(\[\s*)?\{\s*"[^"]*"\s*:', start)
    return bool(opens_an_object) or _all_match(r'\s*\[?\{\s*".*\}[],]?\s*', _top(start))


def _is_table(lines: list[str], separator: str) -> bool:
    """A header of short names, one of them `text`."""
    header = [cell.strip('" ').lower() for cell in lines[0].split(separator)]
    if len(header) < 2 or "text" not in header or any(len(cell.split()) > 3 for cell in header):
        return False
    if not all(separator in line for line in lines[1:2]):
        return False
    # Tabs may also just separate tokens.
    return separator != "\t" or "id" in header or any(" " in line for line in lines[1:])


def _is_mallet(lines: list[str]) -> bool:
    has_spaces = any(" " in line.strip() for line in lines)
    return len(lines) > 1 and has_spaces and _all_match(r"[^\s]+\t[^\s]*\t[^\t]*", lines)


def recognise(start: str, counted: bool = False) -> str | None:
    """With `counted`, a lone number on top is enough for GibbsLDA++."""
    lines = _top(start)
    if not lines:
        return None
    if lines[0].lower().startswith("%%matrixmarket"):
        return "mm"
    if _is_uci(lines):
        return "uci"
    if name := _pairs_format(lines):
        return name
    if is_json(start):
        return "jsonl"
    if _is_table(lines, "\t"):
        return "tsv"
    if any(_is_table(lines, separator) for separator in ",;|"):
        return "csv"
    if _is_mallet(lines):
        return "mallet"
    return "gibbslda" if counted and _all_match(WHOLE_NUMBER, lines[:1]) else None
