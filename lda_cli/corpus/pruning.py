"""Which words to keep."""

from collections.abc import Iterable

import numpy as np

from lda_cli._native import scalar
from lda_cli.corpus.draft import Draft
from lda_cli.corpus.evenness import are_even
from lda_cli.corpus.pieces import RESERVED, STOPPED
from lda_cli.corpus.recipe import Recipe
from lda_cli.errors import UsageError
from lda_cli.runtime.arrays import Array, Block
from lda_cli.runtime.progress import log, plural
from lda_cli.settings import Cleaning

NAMED_WORDS = 8
CLEAR_CASE = 2


def _with_words(blocks: Iterable[Block]) -> int:
    """Shares are of the documents that have words."""
    return sum(int(np.count_nonzero(block.keep(block.words >= RESERVED).lengths)) for block in blocks)


def _source_frequencies(draft: Draft) -> Array:
    if not draft.n_passages:
        return draft.frequencies
    tally = np.zeros((len(draft.counts), 3), np.int64)
    first = 0
    for block in draft.sources():
        scalar.tally(*block, first, tally)
        first += block.n_documents
    return tally[:, 1]


def prune(
    draft: Draft, cleaning: Cleaning, declared: Array, recipe: Recipe, even: list[str] | None, seeds: list[int]
) -> Array:
    """The numbers of the words to keep, in their final order. `even` is a parent's choice for --drop-even."""
    used = draft.counts > 0
    used[:RESERVED] = False
    used[declared] = True
    kept = draft.by_frequency(np.flatnonzero(used))
    words = draft.words
    may_go = np.ones(len(words), bool)
    may_go[seeds] = False

    def spelt(mask: Array) -> list[str]:
        return [words[number] for number in kept[mask & may_go[kept]].tolist()]

    def drop(option: str, dropped: Array, examples: str = "") -> Array:
        dropped = dropped & may_go[kept]
        tokens = draft.counts[kept[dropped]].sum()
        log.info(f"{option}: removed {plural(int(dropped.sum()), 'word')} and {plural(tokens, 'token')}{examples}.")
        return kept[~dropped]

    if (least := cleaning.min_df) is not None:
        # A name that fills the passages of one novel is still in only one.
        least = least * _with_words(draft.sources()) - 1e-9 if least < 1 else least
        if cleaning.chunk and least > draft.n_sources:
            raise UsageError(f"With --chunk, --min-df counts sources, and the corpus has only {draft.n_sources:,}.")
        kept = drop("--min-df", _source_frequencies(draft)[kept] < least)
    if (most := cleaning.max_df) is not None:
        common = draft.frequencies[kept] > (most * _with_words(draft.blocks) + 1e-9 if most <= 1 else most)
        recipe.too_common = spelt(common)
        kept = drop("--max-df", common)
    if cleaning.drop_even:
        # A word at the margin must not come and go between retrains, so a parent's list gains only clear cases.
        spread = are_even(draft.blocks, draft.counts, kept, 1 if even is None else CLEAR_CASE)
        inherited = (word for word in even or () if may_go[draft.numbers.get(word, 0)])
        recipe.even = list(dict.fromkeys([*inherited, *spelt(spread)]))
        spread |= np.isin(kept, [draft.numbers.get(word, 0) for word in recipe.even])
        examples = f", such as {' '.join(spelt(spread)[:NAMED_WORDS])}" if spelt(spread) else ""
        kept = drop("--drop-even", spread, examples)
    if cleaning.max_words is not None:
        kept = drop("--max-words", np.arange(len(kept)) >= cleaning.max_words)
    dropped = [draft.numbers.get(word, STOPPED) for word in (*recipe.too_common, *recipe.even)]
    used[dropped] = False
    recipe.rare_share = round(1 - int(draft.counts[kept].sum()) / max(int(draft.counts[used].sum()), 1), 4)
    return kept
