"""Text tables that hold users' words and ids exactly."""

import re
from collections.abc import Iterable, Sequence

NEEDS_QUOTES = {"\t": re.compile(r'["\t\r\n]'), ",": re.compile(r'[",;\t\r\n]')}
FORMULA = re.compile(r"'*(\s*[=+\-@＝＋－＠]|[\t\r])")  # apostrophes count, so that `restore` can undo `defuse`


def quote(cell: str, separator: str = "\t") -> str:
    is_plain = cell == cell.strip() and not NEEDS_QUOTES[separator].search(cell)
    return cell if is_plain else '"' + cell.replace('"', '""') + '"'


def defuse(cell: str) -> str:
    """Text that a spreadsheet will not run as a formula."""
    return "'" + cell if FORMULA.match(cell) else cell


def for_separator(texts: list[str], separator: str) -> list[str]:
    """CSV is for spreadsheets, so its text is defused. TSV holds text exactly."""
    return list(map(defuse, texts)) if separator == "," else texts


def restore(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and FORMULA.match(cell) else cell


def quote_all(cells: list[str], separator: str = "\t") -> list[str]:
    plain = "".join(cells).isalnum()  # most columns are, and this is far quicker than a search of each cell
    return cells if plain else [quote(cell, separator) for cell in cells]


def line(cells: Iterable[object], separator: str = "\t") -> str:
    return separator.join(quote(str(cell), separator) for cell in cells) + "\n"


def joined(quoted_columns: Iterable[list[str]], separator: str) -> str:
    return "".join([separator.join(row) + "\n" for row in zip(*quoted_columns, strict=True)])


def lines(columns: Sequence[list[str]], separator: str = "\t") -> str:
    return joined((quote_all(column, separator) for column in columns), separator)


def topic_columns(n_topics: int) -> list[str]:
    return [f"topic_{topic}" for topic in range(n_topics)]


def distinct(names: Iterable[str], taken: Iterable[str]) -> list[str]:
    """Users' column names, with `_` added to any that clash with ours."""
    ours = {name.casefold() for name in taken}
    result: dict[str, None] = {}
    for name in names:
        while name.casefold() in ours or name in result:
            name += "_"
        result[name] = None
    return list(result)
