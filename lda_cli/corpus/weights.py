"""The file that --beta may name: a word and its weight on each line."""

import re
import unicodedata
from collections.abc import Collection
from pathlib import Path

from lda_cli.corpus.formats.vocabulary import HEADINGS
from lda_cli.corpus.ledger import Ledger
from lda_cli.corpus.source import Source
from lda_cli.errors import UsageError
from lda_cli.runtime.progress import log, plural
from lda_cli.settings.limits import PRIOR_RANGE

HEADING_LINES = 3
WEIGHT_LINE = re.compile(
    r"""\s* "? (?P<word> \S+? ) (?<![;,]\d) "?   # `miss;0,5` is not the word `miss;0`
        [\s,;]+
        "? (?P<weight> [-+]? (?: (?:\d+\.?\d*|\.\d+) (?:e[-+]?\d+)? | nan | inf ) ) "?
        [\s,;]*""",
    re.IGNORECASE | re.VERBOSE,
)


def _could_be_heading(line: str, vocabulary: Collection[str]) -> bool:
    """As against a word of the corpus whose weight is missing or mistyped."""
    first = re.split(r"[\s,;]", line.strip())[0].strip('"')
    has_decimal = re.search(r"\d[,.]\d", line)
    return not has_decimal and (first in HEADINGS or first not in vocabulary)


def read_weights(path: Path, vocabulary: Collection[str] = (), ledger: Ledger | None = None) -> dict[str, float]:
    if not path.is_file():
        raise UsageError(f"--beta '{path}' is not auto, a number or a word-and-weight file.")
    weights: dict[str, float] = {}
    low, high = PRIOR_RANGE
    for number, line in Source(path, ledger=ledger).lines():
        if not (found := WEIGHT_LINE.fullmatch(line)):
            at_top = not weights and number <= HEADING_LINES
            if line.startswith("#") or not line.strip(" \t,;") or (at_top and _could_be_heading(line, vocabulary)):
                continue
            raise UsageError(f"{path}, line {number}: expected a word and a weight such as 0.5.")
        word = unicodedata.normalize("NFC", found["word"])
        weight = float(found["weight"])
        if not low <= weight <= high:
            raise UsageError(f"{path}, line {number}: a weight must be from {low:g} to {high:g}.")
        if weights.setdefault(word, weight) != weight:
            raise UsageError(f"{path}, line {number}: '{word}' already has another weight.")
    return weights


def weights_for(path: Path, vocabulary: list[str], ledger: Ledger) -> dict[str, float]:
    """The file's weights, checked against the words of the corpus."""
    weights = read_weights(path, vocabulary, ledger)
    listed = sum(word in weights for word in vocabulary)
    if not listed:
        raise UsageError(f"{path}: none of its words is in the corpus.")
    if listed < len(weights):
        log.warning(f"{path}: the corpus lacks {plural(len(weights) - listed, 'listed word')}.")
    return weights
