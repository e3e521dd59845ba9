"""Choosing the documents that show what a topic is about: distinct ones, with much of it and enough words."""

import itertools
import re
from collections.abc import Callable, Iterable

import numpy as np

from lda_cli.analysis.documents import heaviest
from lda_cli.models.fitted import Fitted
from lda_cli.models.names import Subjects

FEW_TOPICS = 50
CANDIDATES = 3  # for each example, at first
MORE_CANDIDATES = 20_000  # in all, for the topics whose first were mostly copies
ENOUGH_TOKENS = 25  # a document of this length, or the median if that is less, counts for half of its share
WEAKEST = 0.25  # of the evidence of a topic's best document
COPIED = 0.6  # of the shorter text's pairs of neighbouring words
COMPARED = 2000  # characters
WORD = re.compile(r"[\u3040-\u9fff]|\w+")  # Chinese and Japanese go by the character

ReadTexts = Callable[[Iterable[int]], dict[int, str]]


def n_examples(subjects: Subjects) -> int:
    """With many topics there are fewer, so that each can be longer."""
    return 8 if len(subjects.members) <= FEW_TOPICS else 5


def _candidates(model: Fitted, subjects: Subjects, n: int) -> list[list[int]]:
    """For each subject, up to n documents, from the best. A few words that happen to fit are no evidence."""
    lengths = model.documents.lengths
    weights = lengths / (lengths + min(ENOUGH_TOKENS, np.median(lengths[lengths > 0])))
    ranked = zip(*heaviest(model, subjects, weights, n), strict=True)
    return [rows[evidence > WEAKEST * evidence[0]].tolist() for evidence, rows in ranked]


def _distinct(rows: list[int], texts: dict[int, str], n: int) -> list[int]:
    """Without copies, or texts that mostly quote an earlier one."""
    chosen: dict[int, set[tuple[str, str]]] = {}
    for row in rows:
        pairs = set(itertools.pairwise(["", *WORD.findall(texts.get(row, "")[:COMPARED].casefold())]))
        if not any(len(pairs & other) > COPIED * min(len(pairs), len(other)) for other in chosen.values()):
            chosen[row] = pairs
        if len(chosen) == n:
            break
    return list(chosen)


def choose_examples(model: Fitted, subjects: Subjects, read: ReadTexts) -> tuple[list[list[int]], dict[int, str]]:
    """Each subject's documents, and whatever text there is for those."""
    wanted = n_examples(subjects)
    tried = CANDIDATES * wanted
    candidates = _candidates(model, subjects, tried)
    texts = read(itertools.chain(*candidates))
    chosen = [_distinct(rows, texts, wanted) for rows in candidates]
    lacking = [place for place, rows in enumerate(candidates) if len(rows) == tried and len(chosen[place]) < wanted]
    if lacking and (more := MORE_CANDIDATES // max(4, len(lacking))) > tried:
        candidates = _candidates(model, subjects.having([subjects.numbers[place] for place in lacking]), more)
        texts |= read(itertools.chain(*candidates))
        for place, rows in zip(lacking, candidates, strict=True):
            chosen[place] = _distinct(rows, texts, wanted)
    return chosen, {row: texts[row] for row in itertools.chain(*chosen) if row in texts}
