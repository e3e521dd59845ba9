"""--label-column: the labels in each document's cell."""

import re
from collections import Counter
from typing import NamedTuple

import numpy as np

from lda_cli.runtime.arrays import Array
from lda_cli.settings.limits import MAX_GUIDED, MAX_NAME_CHARACTERS
from lda_cli.variables.table import Table, in_order, level_key, spellings

SEPARATOR = re.compile(r"[;|\r\n]")
QUOTED = re.compile(r""""((?:[^"\\]|\\.)*)"|'([^']*)'|([^,\s][^,]*)""")


class LabelSets(NamedTuple):
    names: list[str]
    sets: list[list[int]]  # each distinct cell's labels. A blank one has none.
    of_document: Array

    @property
    def are_labelled(self) -> Array:
        """A mask of the documents."""
        return np.array(list(map(bool, self.sets)))[self.of_document]


def _is_list(cell: str) -> bool:
    """As JSON or Python writes one."""
    return cell[:1] + cell[-1:] == "[]" or (cell[:1] + cell[-1:] in ("()", "{}") and cell[1] in "'\")")


def _split(cells: list[str]) -> list[list[str]]:
    """Commas separate only where nothing else does, and never two pieces that are always together."""
    by_commas = not any(SEPARATOR.search(cell) or _is_list(cell) for cell in cells)
    keys = set(map(level_key, cells))
    uses = Counter(piece.strip() for key in keys for piece in key.split(","))

    def pieces(cell: str) -> list[str]:
        if _is_list(cell):
            return ["".join(found) for found in QUOTED.findall(cell[1:-1])]
        if by_commas and any(uses[level_key(piece)] > 1 for piece in cell.split(",")):
            return cell.split(",")
        return SEPARATOR.split(cell)

    return [[piece for piece in pieces(cell) if piece.strip()] for cell in cells]


def label_sets(table: Table, name: str) -> LabelSets:
    column = table.column(name)
    values = table.values(column)
    cells = {cell: number for number, cell in enumerate(sorted(set(values)))}
    split = _split(list(cells))
    spelt = spellings(label for value in values for label in split[cells[value]])
    names = in_order(set(spelt.values()))
    if not names:
        raise table.error(f"the column '{column}' has no labels.")
    if len(names) > min(MAX_GUIDED, max(2, np.count_nonzero(table.lengths) / 2)):
        limit = f"above the limit of {MAX_GUIDED:,}" if len(names) > MAX_GUIDED else "one for nearly every document"
        raise table.error(f"the column '{column}' has {len(names):,} labels, {limit}.")
    for cell, labels in zip(cells, split, strict=True):
        if any(len(label) > MAX_NAME_CHARACTERS for label in labels):
            raise table.bad_value(column, cell, f"is too long for a label, whose limit is {MAX_NAME_CHARACTERS}.")
    number_of = {label: number for number, label in enumerate(names)}
    of_cell = [tuple(sorted({number_of[spelt[label]] for label in labels})) for labels in split]
    sets = {labels: number for number, labels in enumerate(sorted(set(of_cell)))}
    return LabelSets(names, list(map(list, sets)), np.array([sets[of_cell[cells[value]]] for value in values]))
