"""Documents that a model was not trained on: cleaned as its corpus was, with the unknown words counted."""

from collections.abc import Iterable, Iterator

import numpy as np

from lda_cli.corpus.recipe import Cleaned, Recipe
from lda_cli.errors import GateError
from lda_cli.runtime import progress
from lda_cli.runtime.progress import log, plural

MANY_EMPTY = 0.1  # pruning empties a few of any short texts, which is no reason for cron to send mail
HIGH_UNKNOWN = 0.2  # of the tokens that the model would know in its own corpus


def note_empty(note: str, share: float, recipe: Recipe) -> None:
    (log.info if recipe.rare_share and share < MANY_EMPTY else log.warning)(note)


class NewText:
    """Iterate once. The counts are final after that."""

    def __init__(self, name: str, parts: Iterable[Cleaned], recipe: Recipe) -> None:
        self.name = name
        self._parts = parts
        self._recipe = recipe
        self.documents = 0
        self.empty = 0
        self.known = 0  # tokens
        self.unknown = 0

    def __iter__(self) -> Iterator[Cleaned]:
        for part in progress.track(self._parts, "Reading", " documents", None, lambda part: part.block.n_documents):
            self.documents += part.block.n_documents
            self.empty += int(np.count_nonzero(part.block.lengths == 0))
            self.known += len(part.block.words)
            self.unknown += int(part.unknown.sum())
            yield part

    def judge(self, max_unknown: float | None = None, if_empty: str = "got the prior mean") -> None:
        """Say how much of the text the model did not know, and raise if that is too much."""
        share = self.unknown / max(self.known + self.unknown, 1)
        counted = f"{self.name}: {plural(self.unknown, 'token')} ({share:.1%}) unknown to the model"
        if usual := self._recipe.rare_share:
            counted += f" (pruning took {usual:.1%} of its own corpus)"
        if max_unknown is not None and share > max_unknown:
            raise GateError(f"{counted}, more than --max-unknown {max_unknown:g}.")
        if share > usual + HIGH_UNKNOWN * (1 - usual):
            log.warning(f"{counted}.{'' if self._recipe.tokenize else ' If this is raw text, add --tokenize.'}")
        else:
            log.info(f"{counted}.")
        if self.empty:
            note = f"{plural(self.empty, 'document')} of {self.documents:,} had no known word, and {if_empty}."
            note_empty(note, self.empty / self.documents, self._recipe)
