"""Which metadata columns a model stores: numbers, dates and categories, but no free text or contact details.

A model is shared more freely than its corpus. A column that is wrongly left out can still be read from the corpus,
whereas one that is wrongly stored leaks, so every doubt is settled against storing.
"""

import contextlib
import itertools
import re
import string
from collections import Counter

import numpy as np

from lda_cli.corpus.corpus import Corpus
from lda_cli.corpus.passages import SOURCE, sum_by_source
from lda_cli.errors import LdaError
from lda_cli.runtime.arrays import offsets_of
from lda_cli.runtime.progress import format_list, log
from lda_cli.settings import Settings
from lda_cli.settings.limits import MAX_NAME_CHARACTERS
from lda_cli.variables.table import DECIMAL_COMMA, MISSING, NUMBER, THOUSANDS, Table
lazy from lda_cli.variables.dates import ORDERS, periods
lazy from lda_cli.variables.design import Design

ALL_COLUMNS = "all"  # as --keep-columns
MAX_LOGGED_COLUMNS = 30  # model.json lists all of them
MAX_SHAPES = 2000  # numbers and dates are written in fewer ways than this, digits aside
MAX_SHORT_CHARACTERS = 40  # a longer value could be a sentence
MAX_SHORT_WORDS = 3  # and so could one with more words
MIN_SENTENCE_DOCUMENTS = 3  # a sentence that this many different documents share is the name of a category
MAX_STRAY_WORDS = 2  # values of one word that any column may have once, such as "unknown"
MAX_YEAR = 2032  # Unix time for a later year starts with 2 or more, as ten-digit phone numbers do

DIGITS_TO_ZERO = str.maketrans(string.digits, "0" * len(string.digits))
EMAIL_ADDRESS = re.compile(r"\w@[\w-]+\.\w")
NUMBER_RANGE = r"[1-9]\d{3,} ?[-/] ?[1-9]\d*$"  # such as 2019-2020
PHONE_NUMBER = re.compile(rf"(?!{NUMBER_RANGE})\+?(?:[\s()./-]*\d){{7,}}(?:\s*(?:x|ext\.?)\s*\d+)?", re.IGNORECASE)
ACCOUNT_NUMBER = re.compile(r"\+?\d{9,}(\.0)?", re.ASCII)  # as a phone or a card is written without separators
PHONE_COLUMN = re.compile(r"phone|(?<![a-z])(tel|mobile|fax|contact)(?![a-z])", re.IGNORECASE)
ADDRESS_COLUMN = re.compile(r"address|street", re.IGNORECASE)


def _is_number(value: str) -> bool:
    digits = value.strip("$€£¥% ")
    is_numeral = any(pattern.fullmatch(digits) for pattern in (NUMBER, DECIMAL_COMMA, THOUSANDS))
    return is_numeral and not ACCOUNT_NUMBER.fullmatch(value)


def _is_date(value: str) -> bool:
    if not any(map(str.isdigit, value)) or (value.startswith("0") and value.isdigit()):
        return False
    for order in ORDERS:
        with contextlib.suppress(LdaError):
            year = periods([value], "year", order, LdaError).of_value[value]
            return not value.isdigit() or int(year) <= MAX_YEAR
    return False


def _select_text_levels(levels: list[str]) -> list[str]:
    """Return the levels that are neither numbers nor dates. Of those that differ only in digits, one is parsed."""
    shapes = [level.translate(DIGITS_TO_ZERO) for level in levels]
    examples = dict(zip(shapes, levels, strict=True))
    if len(examples) > MAX_SHAPES:
        return levels
    is_text = {shape: not _is_number(example) and not _is_date(example) for shape, example in examples.items()}
    return list(itertools.compress(levels, map(is_text.get, shapes)))


def _has_contact_details(column: str, levels: list[str], text_levels: list[str]) -> bool:
    """Return whether any level has an e-mail address, or most are phone numbers, account numbers or addresses."""
    if PHONE_COLUMN.search(column):
        contacts = [level for level in levels if PHONE_NUMBER.fullmatch(level)]
    elif ADDRESS_COLUMN.search(column):
        contacts = [level for level in text_levels if any(map(str.isdigit, level))]
    else:
        contacts = [level for level in text_levels if PHONE_NUMBER.fullmatch(level)]
    return 2 * len(contacts) > len(levels) or EMAIL_ADDRESS.search("\n".join(text_levels)) is not None


def _are_categories(text_levels: list[str], document_counts: Counter[str]) -> bool:
    """Return whether text values recur in different documents, as the levels of a factor do and free text does not."""
    unique_levels = [level for level in text_levels if document_counts[level] <= 1]
    has_only_strays = len(unique_levels) <= MAX_STRAY_WORDS and not any(" " in level for level in unique_levels)
    # The commonest level is left out, since free text often has a default such as "no".
    counts = [max(1, document_counts[level]) for level in text_levels]
    if not has_only_strays and 2 * len(unique_levels) > sum(counts) - max(counts):
        return False
    rare_levels = (level for level in text_levels if document_counts[level] < MIN_SENTENCE_DOCUMENTS)
    return all(len(level) <= MAX_SHORT_CHARACTERS and len(level.split()) <= MAX_SHORT_WORDS for level in rare_levels)


def _is_safe_to_store(column: str, cells: list[str], distinct_rows: list[int]) -> bool:
    """Return whether a column holds numbers, dates or categories. `distinct_rows` leaves out copies."""
    levels = [level for level in dict.fromkeys(map(str.strip, cells)) if level.lower() not in MISSING]
    if max(map(len, levels), default=0) > MAX_NAME_CHARACTERS:
        return False
    text_levels = _select_text_levels(levels)
    distinct_cells = map(str.strip, map(cells.__getitem__, distinct_rows))
    if text_levels and not _are_categories(text_levels, Counter(distinct_cells)):
        return False
    return not _has_contact_details(column, levels, text_levels)


def _find_kept_columns(table: Table, names: str) -> list[str]:
    """Return the columns that a value of --keep-columns names. A column whose own name has the comma wins."""
    if column := table.find(names):
        return [column]
    if names.lower() == ALL_COLUMNS:
        return list(table.labels.metadata)
    return [table.column(name) for name in names.split(",") if name.strip()]


def _find_distinct_rows(corpus: Corpus) -> list[int]:
    """Return the first row of each distinct source document, so that copies and passages count once."""
    if corpus.n_passages is None:
        return np.unique(corpus.content_keys, return_index=True)[1].tolist()
    sources = np.unique(sum_by_source(corpus.content_keys, corpus.n_passages), return_index=True)[1]
    return offsets_of(corpus.n_passages)[sources].tolist()


def select_unstored_columns(corpus: Corpus, settings: Settings, design: Design | None) -> list[str]:
    """Return the metadata columns that the model leaves out, and log both those and the stored ones.

    The labels, the covariates of `design`, a passage's source and the columns of --keep-columns are always stored.
    """
    table = Table(corpus.labels, corpus.lengths, corpus.name)
    required = _find_kept_columns(table, settings.keep_columns) if settings.keep_columns else []
    required += [table.column(settings.label_column)] if settings.label_column else []
    required += [variable.column for variable in design.variables] if design else []
    required += [SOURCE] if corpus.recipe.chunk else []
    metadata = corpus.labels.metadata
    excluded = {corpus.labels.failed_ids, *corpus.labels.hidden_columns}
    distinct_rows = _find_distinct_rows(corpus)
    is_stored = {
        name: name in required or (name not in excluded and _is_safe_to_store(name, cells, distinct_rows))
        for name, cells in metadata.items()
    }
    if stored := [name for name in metadata if is_stored[name]]:
        log.info(f"Columns stored in the model: {format_list(stored, MAX_LOGGED_COLUMNS)}.")
    if unstored := [name for name in metadata if not is_stored[name]]:
        names = format_list(unstored, MAX_LOGGED_COLUMNS)
        log.info(
            f"Columns not stored (free text, identifiers, contact details or hidden): {names}. "
            "Commands read these from the corpus, unless --keep-columns stores them."
        )
    return unstored
