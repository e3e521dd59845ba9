"""The covariates of new documents, for a model that was trained with some."""

import itertools
from collections.abc import Iterator

import numpy as np

from lda_cli.corpus.new_text import NewText
from lda_cli.corpus.recipe import Cleaned
from lda_cli.runtime.progress import log, plural
from lda_cli.variables.design import Design
from lda_cli.variables.table import Table
from lda_cli.variables.variable import UNKNOWN


def with_covariates(text: NewText, design: Design, date_order: str | None) -> Iterator[Cleaned]:
    """A missing value or an unseen level has no effect on alpha. At the end, this says how many there were."""
    unknown = np.zeros(len(design.variables), np.int64)
    unseen: dict[int, str] = {}
    for part in text:
        table = Table(part.labels, part.block.lengths, text.name, skipped=part.first)
        encoded = design.encode(table, date_order)
        lacking = (encoded == UNKNOWN) & (table.lengths > 0)[:, None]
        unknown += lacking.sum(0)
        for number, variable in enumerate(design.variables):
            if number not in unseen and lacking[:, number].any() and (column := table.find(variable.column)):
                cells = itertools.compress(table.values(column), lacking[:, number])
                if cell := next(filter(None, cells), None):
                    unseen[number] = f", such as '{cell[:40]}'"
        yield part._replace(covariates=encoded)
    for number, variable in enumerate(design.variables):
        if unknown[number]:
            lacked = f"no '{variable.column}', or one that the model has not seen{unseen.get(number, '')}"
            log.warning(f"{text.name}: {plural(unknown[number], 'document')} had {lacked}. It has no effect there.")
