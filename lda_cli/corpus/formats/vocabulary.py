"""The words behind the ids of a bag-of-words format. One line too many would shift every one of them."""

import re
from pathlib import Path

from lda_cli.corpus.source import COMPRESSED, Source, plain_name
from lda_cli.errors import InputError, UsageError
from lda_cli.settings import Reading

# What scripts, pandas and R put above a column of words.
HEADINGS = (
    "0", "x", "v1", "word", "words", "term", "terms", "token", "tokens", "vocab", "vocabulary", "feature", "features",
    "lemma", "name",
)  # fmt: skip
BESIDE_A_NUMBER = re.compile(r"^\d+(\s+|[,;]\w)|(\s|\w[,;])\d+$")


def _own_names(corpus: Path) -> list[str]:
    """Where gensim and `lda prepare` put the vocabulary that they write with a corpus."""
    return [f"{corpus.name}.vocab", f"{plain_name(corpus).name}.vocab"]


def find_vocabulary(corpus: Path, reading: Reading) -> Path | None:
    if isinstance(reading.vocabulary, tuple):
        raise UsageError(f"The vocabulary of {corpus} must be a file too, with one word a line.")
    if reading.vocabulary or str(corpus) == "-":
        return reading.vocabulary
    plain = plain_name(corpus)
    names = [*_own_names(corpus), f"{plain.stem}.vocab", f"{plain.stem}.tokens"]
    names += ["vocab." + plain.name.removeprefix("docword."), f"{plain.stem}.vocab.txt", "vocab.txt"]
    beside = (corpus.parent / (name + suffix) for name in names for suffix in ("", *COMPRESSED))
    return next((path for path in beside if path.is_file()), None)


def _read_words(source: Source) -> list[str]:
    lines = [line.strip() for _, line in source.lines()]
    while lines and not lines[-1]:
        lines.pop()
    if not lines:
        raise source.error("the vocabulary is empty.")
    below_any_heading = lines[1:] or lines
    if all(BESIDE_A_NUMBER.search(line.replace('"', "")) for line in below_any_heading):
        raise source.error("expected one word a line, with no ids or counts beside it.", len(lines))
    if all(re.fullmatch(r'"[^"]*\w[^"]*"', line) for line in lines):
        lines = [line[1:-1] for line in lines]
    if "" in lines:
        raise source.error("a blank line, which would shift the ids of the words below it.", lines.index("") + 1)
    return lines


class Vocabulary:
    """Words in the order of their ids. A word with spaces stays one word."""

    def __init__(self, name: str, words: list[str] | tuple[str, ...], written_with_corpus: bool = False) -> None:
        self.name = name
        self.words = ["_".join(word.split()) for word in words]
        self._written_with_corpus = written_with_corpus

    @staticmethod
    def read(source: Source, corpus: Path | None = None) -> Vocabulary:
        own = corpus is not None and source.path.name in _own_names(corpus)
        return Vocabulary(source.name, _read_words(source), own)

    def require_fit(self, shape: tuple[int, int], corpus: str) -> None:
        """For a matrix, which says how many words it has."""
        n_documents, n_words = shape
        surplus = len(self.words) - n_words
        if not surplus:
            return
        cause = f"it has {len(self.words):,} words, but {corpus} has {n_words:,} columns."
        if len(self.words) == n_documents:
            cause += " It fits the rows, and those must be the documents: transpose the matrix."
        if surplus > 0:
            cause += f" Remove any heading (the first word is '{self.words[0]}'), or else the unused words at the end."
        raise InputError(self.name, cause)

    def require_no_heading(self, n_used: int, first_id_given: bool) -> None:
        """For formats that give no size. Their vocabulary may end in unused words, but one too many is suspect."""
        surplus = len(self.words) - n_used
        first = self.words[0]
        vouched_for = self._written_with_corpus or first_id_given
        if first.lower() in HEADINGS and (surplus == 1 or (surplus > 1 and not vouched_for)):
            advice = "Remove it, or if it is a word, the unused words at the end."
            raise InputError(self.name, f"'{first}' seems to be a heading, which shifts every word. {advice}", 1)
        if surplus == 1 and not vouched_for:
            advice = f"If '{first}' is a heading, remove it. If it is a word, give its id with --first-id."
            raise InputError(self.name, f"it has one line more than the corpus has ids. {advice}", 1)
