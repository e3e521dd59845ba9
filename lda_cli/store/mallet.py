"""MALLET's `--output-state` file: a line for each token, with its topic."""

import unicodedata
from array import array
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from lda_cli.corpus.corpus import Corpus
from lda_cli.corpus.ledger import Ledger
from lda_cli.corpus.source import Source
from lda_cli.errors import InputError, UsageError
from lda_cli.models.fitted import Fitted
from lda_cli.models.priors import DocumentPrior, WordPrior
from lda_cli.models.topics import Topics
from lda_cli.runtime.arrays import Assignments, Block, offsets_of, take_from
from lda_cli.settings import Reading
from lda_cli.settings.limits import MAX_TOPICS, PRIOR_RANGE
from lda_cli.store.files import output
from lda_cli.store.folder import TOKENS

HEADER = "#doc source pos typeindex type topic"


def _lines(topics: Topics, blocks: Iterable[Block], assignments: Iterable[Assignments]) -> Iterator[bytes]:
    """MALLET checks each line against its own import, so words are numbered as it does: by first appearance."""
    alpha = "".join(f"{value} " for value in topics.alpha.values.tolist())
    yield f"{HEADER}\n#alpha : {alpha}\n#beta : {topics.beta.values.item()}\n".encode()
    take = take_from((part.topics for part in assignments), np.uint16)
    types: dict[int, str] = {}
    first = 0
    for block in blocks:
        assigned = np.empty(len(block.words), np.uint16)
        assigned[np.argsort(block.sort_keys(), kind="stable")] = take(len(block.words))
        words = block.words.tolist()
        for word in dict.fromkeys(words):
            types.setdefault(word, f"{len(types)} {topics.vocabulary[word]}")
        owners = block.owners()
        positions = np.arange(len(words)) - block.offsets[owners]
        columns = (first + owners).tolist(), positions.tolist(), map(types.get, words), assigned.tolist()
        yield "".join(map("{} NA {} {} {}\n".format, *columns, strict=True)).encode()
        first += block.n_documents


def export_state(model: Fitted, target: Path, inputs: list[Path], corpus: list[Path], reading: Reading) -> None:
    if model.record.model != "lda" or model.record.generated:
        raise UsageError(f"Only a trained LDA model gives each token a topic, and {model.name} is not one.")
    if model.documents.assignments is None:
        raise InputError(model.name, f"its {TOKENS}, which has each token's topic, has been removed.")
    if not model.topics.beta.symmetric:
        raise UsageError("MALLET has one beta for all words, and this model has one for each.")
    with output(target, inputs, "gz") as file:  # MALLET reads gzip, whatever the name
        file.writelines(_lines(model.topics, model.training_text(corpus, reading), model.documents.assignments))


def _read_priors(source: Source, lines: Iterator[tuple[int, str]]) -> tuple[list[float], float]:
    try:
        header, alpha, beta = (next(lines, (0, ""))[1].split() for _ in range(3))
        if (header, alpha[0], beta[0], len(beta)) != (HEADER.split(), "#alpha", "#beta", 3):
            raise ValueError
        priors = np.array([*alpha[2:], beta[2]], float)
    except ValueError, IndexError:
        raise source.error("neither a model folder nor a MALLET state file.", 1) from None
    if not (priors > 0).all() or priors.max() > PRIOR_RANGE[1] or not 1 <= len(priors) - 1 <= MAX_TOPICS:
        raise source.error("its priors are out of range.", 2)
    *alphas, last = np.maximum(priors, PRIOR_RANGE[0]).tolist()
    return alphas, last


class MalletState:
    def __init__(self, path: Path) -> None:
        ledger = Ledger()
        source = Source(path, ledger=ledger)
        lines = source.lines()
        alpha, beta = _read_priors(source, lines)
        n_topics = len(alpha)
        numbers: dict[str, int] = {}
        tokens = array("i")
        for number, line in (numbered for numbered in lines if numbered[1].strip()):
            try:
                document, *_, word, topic = fields = line.split()  # the source, in between, may hold spaces
                tokens.extend((int(document), numbers.setdefault(word, len(numbers)), int(topic)))
                if len(fields) < 6 or not 0 <= int(topic) < n_topics:
                    raise ValueError
            except ValueError, OverflowError:
                raise source.error(f"expected a token with a topic below {n_topics}.", number) from None
        if not tokens:
            raise source.error("the state has no tokens.")
        ledger.confirm()
        self.checksum = ledger.checksum(path)
        self._documents, self._words, self._assigned = np.asarray(tokens).reshape(-1, 3).T
        counts = np.zeros((len(numbers), n_topics), np.int32)
        np.add.at(counts, (self._words, self._assigned), 1)
        self.topics = Topics(
            model="lda",
            vocabulary=[unicodedata.normalize("NFC", word) for word in numbers],
            counts=counts.astype(np.float32),
            samples=1,
            alpha=DocumentPrior(alpha, n_topics),
            beta=WordPrior([beta], len(numbers)),
            shares=counts.sum(0) / len(self._words),
            pseudocounts=np.array(alpha),
        )

    def assignments_for(self, corpus: Corpus) -> list[Assignments] | None:
        """The very same topic for each token, if the state is of this corpus."""
        number_of = {word: number for number, word in enumerate(corpus.vocabulary)}
        words = np.array([number_of.get(word, 2**31 - 1) for word in self.topics.vocabulary], np.int32)[self._words]
        lengths = np.unique(self._documents, return_counts=True)[1]
        order = np.argsort(Block(words, offsets_of(lengths)).sort_keys(), kind="stable")
        same_lengths = np.array_equal(lengths, corpus.lengths[corpus.lengths > 0])
        if not same_lengths or not np.array_equal(words[order], corpus.sorted_whole().words):
            return None
        return [Assignments(self._assigned[order].astype(np.uint16))]
