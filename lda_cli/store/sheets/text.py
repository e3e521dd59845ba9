"""TSV, CSV and JSON Lines."""

import itertools
from collections.abc import Iterable, Iterator
from typing import IO, Any

from lda_cli.corpus import tables
from lda_cli.corpus.chunks import Formatted
from lda_cli.store.sheets.cells import FRAGILE_NUMERAL, NUMERAL, as_text, encode_json, plain
from lda_cli.store.sheets.sheet import Page, Sheet


class Tsv(Sheet):
    separator = "\t"

    def _texts(self, texts: list[str]) -> list[str]:
        return tables.quote_all(texts, self.separator)

    def _cells(self, values: list[Any]) -> list[str]:
        kinds = set(map(type, values))
        if kinds <= {int, float, type(None)}:
            return ["" if value is None or value != value else repr(value) for value in values]
        if kinds == {str}:
            return self._texts(values)
        return self._texts([value if type(value) is str else as_text(value) for value in values])

    def _write(self, file: IO[bytes], names: list[str], pages: Iterable[Page]) -> None:
        file.write(tables.joined(([name] for name in self._texts(self._header(names))), self.separator).encode())
        for page in pages:
            file.write(tables.joined(map(self._cells, page.columns(names)), self.separator).encode())


class Csv(Tsv):
    separator = ","

    @staticmethod
    def _cell(text: str) -> str:
        if not NUMERAL.fullmatch(text):
            return tables.quote(text if text[:1] == "'" else tables.defuse(text), ",")
        return f'"{text}"' if "," in text or FRAGILE_NUMERAL.fullmatch(text) else text

    def _texts(self, texts: list[str]) -> list[str]:
        if "".join(texts).isalpha():
            return texts
        cells = {text: self._cell(text) for text in set(texts)}
        return list(map(cells.__getitem__, texts))


class Jsonl(Sheet):
    def write(self, file: IO[bytes], pages: Iterator[Page], fixed_columns: bool) -> None:
        for page in pages:
            names = page.names()
            new_names = dict(zip(names, self._header(names), strict=False))
            rows = page.dicts()
            kinds = set(map(type, itertools.chain.from_iterable(map(dict.values, rows))))
            if self._renamed or Formatted in kinds:
                rows = [{new_names[name]: plain(value) for name, value in row.items()} for row in rows]
            added = (dict(zip(page.added, cells, strict=True)) for cells in zip(*page.added.values(), strict=True))
            lines = [encode_json(row | more) + "\n" for row, more in zip(rows, added, strict=True)]
            file.write("".join(lines).encode())
