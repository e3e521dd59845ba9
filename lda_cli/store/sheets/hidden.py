"""A workbook's hidden columns, for an output that cannot hide them."""

from collections.abc import Iterable, Iterator
from typing import Any

from lda_cli.corpus.chunks import NoRows
from lda_cli.runtime.progress import format_list, log, plural
from lda_cli.store.sheets.sheet import Page

LISTED_COLUMNS = 10


def _drop_columns(page: Page, names: list[str]) -> Any:
    """Return the page's rows without these columns."""
    if not isinstance(page.rows, list):  # from Parquet, joined to a workbook by --metadata
        return page.rows.drop_columns(names)
    if not page.rows:
        return NoRows([name for name in page.names() if name not in names])
    return [{name: cell for name, cell in row.items() if name not in page.hidden_columns} for row in page.rows]


def omit_hidden_columns(pages: Iterable[Page]) -> Iterator[Page]:
    """Yield the pages without their hidden columns, and then warn of those. Hidden rows are documents, so they stay."""
    columns: dict[str, None] = {}
    for page in pages:
        names = [name for name in page.names() if name in page.hidden_columns] if page.hidden_columns else []
        columns |= dict.fromkeys(names)
        yield Page(_drop_columns(page, names) if names else page.rows, page.added)
    warn_of_omitted_columns(list(columns), "Write .xlsx to keep them hidden, or pass --include-hidden.")


def warn_of_omitted_columns(names: list[str], advice: str) -> None:
    """Log a warning that lists some hidden columns, if there are any."""
    if names:
        listed = format_list(names, LISTED_COLUMNS, repr)
        log.warning(f"Left out {plural(len(names), 'hidden column')} of the workbook ({listed}). {advice}")
