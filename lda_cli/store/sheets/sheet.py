"""What the writers share: the rows, and finding their columns."""

import itertools
import pickle
import tempfile
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import IO, Any, NamedTuple

from lda_cli.corpus import tables
from lda_cli.corpus.chunks import respell_subset, respellings
from lda_cli.corpus.formats.arrow_values import convert_rows
from lda_cli.runtime.progress import log


class Page(NamedTuple):
    rows: Any  # a dict for each, or a table of pyarrow's
    added: dict[str, list[Any]]
    hidden_columns: frozenset[str] = frozenset()
    hidden_rows: frozenset[int] = frozenset()  # indexes in `rows`

    def dicts(self) -> list[dict[str, Any]]:
        return self.rows if isinstance(self.rows, list) else convert_rows(self.rows, keep_nanoseconds=True)

    def names(self) -> list[str]:
        if hasattr(self.rows, "column_names"):
            return self.rows.column_names
        return list(dict.fromkeys(itertools.chain.from_iterable(self.rows)))

    def respelt(self, known: Collection[str]) -> Page:
        names = self.names()
        spelt = respellings(names, known)
        if spelt == names:
            return self
        if isinstance(self.rows, list):
            new_names = dict(zip(names, spelt, strict=True))
            rows = [{new_names[name]: cell for name, cell in row.items()} for row in self.rows]
        else:
            rows = self.rows.rename_columns(spelt)
        return self._replace(rows=rows, hidden_columns=respell_subset(self.hidden_columns, names, spelt))

    def columns(self, names: list[str]) -> list[list[Any]]:
        rows = self.dicts()
        return [*(list(map(dict.get, rows, itertools.repeat(name))) for name in names), *self.added.values()]


class Sheet:
    """`added` holds the type of each new column. A column of the user's that has the same name gains a `_`."""

    can_hide_cells = False

    def __init__(self, target: Path, added: dict[str, type]) -> None:
        self._target = target
        self._added = added
        self._renamed: set[str] = set()

    def _header(self, names: list[str]) -> list[str]:
        ours = {name.casefold() for name in self._added}
        clashing = [name for name in names if name.casefold() in ours]
        taken = [*self._added, *names]
        new_names = dict(zip(clashing, tables.distinct(clashing, taken), strict=True))
        for name in sorted(new_names.keys() - self._renamed):
            log.warning(f"The corpus already has a column '{name}', which becomes '{new_names[name]}'.")
        self._renamed |= new_names.keys()
        return [*(new_names.get(name, name) for name in names), *self._added]

    def write(self, file: IO[bytes], pages: Iterator[Page], fixed_columns: bool) -> None:
        """Without `fixed_columns`, the pages wait in a temporary file until all the columns are known."""
        if fixed_columns:
            first = list(itertools.islice(pages, 1))
            for page in first:
                self._survey(page)
            return self._write(file, first[0].names() if first else [], itertools.chain(first, pages))
        with tempfile.TemporaryFile() as spool:
            found: dict[str, None] = {}
            n_pages = 0
            for page in pages:
                page = page.respelt(found)
                found |= dict.fromkeys(page.names())
                self._survey(page)
                pickle.dump(page, spool)
                n_pages += 1

            def read_pages() -> Iterator[Page]:
                spool.seek(0)
                yield from (pickle.load(spool) for _ in range(n_pages))

            self._verify_column_types(read_pages())
            self._write(file, list(found), read_pages())

    def _survey(self, page: Page) -> None:
        """A look at a page before any is written."""

    def _verify_column_types(self, pages: Iterable[Page]) -> None:
        """A second pass before any page is written, if the columns are not fixed."""

    def _write(self, file: IO[bytes], names: list[str], pages: Iterable[Page]) -> None:
        raise NotImplementedError
