"""Loading a model. The large tables are read when they are wanted, and all is checked before a kernel sees it."""

import contextlib
import csv
import functools
import io
import json
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from lda_cli.corpus.chunks import Labels
from lda_cli.corpus.recipe import Recipe
from lda_cli.errors import InputError
from lda_cli.models.fitted import Fitted, History, TrainingDocuments
from lda_cli.models.names import Names, Signature
from lda_cli.models.priors import DocumentPrior, WordPrior
from lda_cli.models.state import State, checked_assignments, checked_rows, only
from lda_cli.models.topics import Topics
from lda_cli.models.training import Traced
from lda_cli.runtime.arrays import Array, Assignments, Block
from lda_cli.settings import MODELS
from lda_cli.settings.limits import MAX_LINE_CHARACTERS
from lda_cli.store import format_1
from lda_cli.store.archive import ARCHIVE_ERRORS, read_archive
from lda_cli.store.folder import CONTENT_KEYS, FIRST_SEEN, REGRESSION, TOKENS, Folder
lazy from lda_cli.models.regression import Regression
lazy from lda_cli.store.names_file import NamesFile

FAULTS = (*ARCHIVE_ERRORS, AttributeError, MemoryError, csv.Error)


@contextlib.contextmanager
def _state(folder: Folder, name: str) -> Iterator[State]:
    with folder.open(name, FAULTS) as file:
        state = read_archive(file)
        yield format_1.model_state(name, state) if folder.manifest.format == 1 else state


@contextlib.contextmanager
def _table(folder: Folder, name: str) -> Iterator[dict[str, list[str]]]:
    """The columns of one of the folder's tables."""
    csv.field_size_limit(MAX_LINE_CHARACTERS)
    with folder.open(name, FAULTS) as file, io.TextIOWrapper(file, "utf-8", newline="") as text:
        rows = csv.reader(text, delimiter="\t")
        columns: dict[str, list[str]] = {column: [] for column in next(rows, [])}
        for row in rows:
            for values, cell in zip(columns.values(), row, strict=True):
                values.append(cell)
        yield columns


class _Streamed[Part]:
    """Reads a state file afresh each time that it is iterated."""

    def __init__(self, folder: Folder, name: str, parts: Callable[[State], Iterable[Part]]) -> None:
        self._folder = folder
        self._name = name
        self._parts = parts

    def __iter__(self) -> Iterator[Part]:
        with _state(self._folder, self._name) as state:
            yield from self._parts(state)


def read_assignments(folder: Folder) -> Iterable[Assignments] | None:
    manifest = folder.manifest
    if TOKENS not in folder:
        return None
    return _Streamed(
        folder, TOKENS, lambda state: checked_assignments(state["assignments"], manifest.tokens, manifest.topics)
    )


class _StoredDocuments(TrainingDocuments):
    def __init__(self, folder: Folder) -> None:
        manifest = folder.manifest
        self._folder = folder
        self.unstored_metadata = {}
        self.assignments = read_assignments(folder)
        self.rows = _Streamed(
            folder,
            "state.documents.npz",
            lambda state: checked_rows(state["rows"], manifest.documents, manifest.topics),
        )

    @functools.cached_property
    def _listed(self) -> tuple[Labels, Array]:
        with _table(self._folder, "documents.tsv") as columns:
            ids = columns.pop("doc")
            lengths = np.array(columns.pop("tokens"), np.int64).reshape(self._folder.manifest.documents)
            return Labels(ids, columns), lengths

    @functools.cached_property
    def labels(self) -> Labels:  # type: ignore[override]
        return self._listed[0]

    @functools.cached_property
    def lengths(self) -> Array:  # type: ignore[override]
        return self._listed[1]

    @functools.cached_property
    def _key_arrays(self) -> dict[str, Array]:
        if CONTENT_KEYS not in self._folder:
            return {}
        document_count = self._folder.manifest.documents
        with _state(self._folder, CONTENT_KEYS) as state:
            arrays = {name: array.reshape(document_count) for name, array in only(state, "keys").items()}
            originals = arrays.get("originals", np.zeros(1, np.int64))
            if arrays["keys"].dtype != np.uint64 or originals.dtype != np.int64:
                raise ValueError("keys must be uint64, and originals int64")
            if not 0 <= originals.min() <= originals.max() < document_count:
                raise ValueError(f"originals must be from 0 to {document_count - 1}")
            return arrays

    @property
    def content_keys(self) -> Array | None:  # type: ignore[override]
        return self._key_arrays.get("keys")

    @property
    def originals(self) -> Array | None:  # type: ignore[override]
        return self._key_arrays.get("originals")

    def stored_text(self) -> Iterable[Block] | None:
        manifest = self._folder.manifest
        if manifest.format > 1 or TOKENS not in self._folder:
            return None
        return _Streamed(self._folder, TOKENS, lambda state: format_1.stored_text(state, manifest.words))


def _check(topics: Topics, n_topics: int) -> None:
    n_words = len(topics.vocabulary)
    by_topic = topics.alpha.values, topics.shares, topics.pseudocounts
    counts = topics.counts
    if counts.shape != (n_words, n_topics) or counts.dtype.str != "<f4" or not counts.min() >= 0:
        raise ValueError("the counts do not fit the model")
    if topics.beta.values.shape not in ((1,), (n_words,)) or any(array.shape != (n_topics,) for array in by_topic):
        raise ValueError("the priors do not fit the model")
    for array in (topics.beta.values, *by_topic):
        if array.dtype != float or not 0 <= array.min() <= array.max() < 1e13:
            raise ValueError("a prior is out of range")
    if "beta" in MODELS[topics.model] and not (topics.alpha.values.all() and topics.beta.values.all()):
        raise ValueError("a prior is zero")
    if topics.samples < 1 or not (np.isfinite(topics.sizes) & (topics.sizes > 0)).all():
        raise ValueError("a topic has no weight")


def read_topics(folder: Folder) -> tuple[Topics, Recipe]:
    """All that applying the model needs."""
    manifest = folder.manifest
    with folder.open("state.text.json", FAULTS) as file:
        text = json.load(file)
        vocabulary = text["vocabulary"]
        recipe = Recipe(**{"rules": 1} | text["cleaning"])  # format 1 knew no others
        if not "".join(vocabulary) or not len(vocabulary) == len(set(vocabulary)) == manifest.words:
            raise ValueError("the vocabulary does not fit")
    with _state(folder, "state.topics.npz") as state:
        arrays = only(state, "topics")
        topics = Topics(
            model=manifest.model,
            vocabulary=vocabulary,
            counts=arrays["counts"],
            samples=int(arrays["samples"]),
            alpha=DocumentPrior(arrays["alpha"], manifest.topics),
            beta=WordPrior(arrays["beta"], manifest.words),
            shares=arrays["shares"],
            pseudocounts=arrays["pseudocounts"],
        )
        _check(topics, manifest.topics)
    if REGRESSION in manifest.files:
        with folder.open(REGRESSION, FAULTS) as file:
            topics.regression = Regression.from_json(json.load(file), manifest.topics)
    return topics, recipe


def read_first_seen(folder: Folder) -> dict[tuple[int, str], Signature]:
    if FIRST_SEEN not in folder.manifest.files:
        return {}
    with folder.open(FIRST_SEEN, FAULTS) as file:
        return {(topic, name): dict(words) for topic, name, words in json.load(file)}


def _read_names(folder: Folder) -> Names:
    if folder.names is None:
        return Names()
    try:
        return Names(NamesFile.read(folder.names, folder.manifest.topics).names, read_first_seen(folder))
    except InputError as fault:
        return Names(fault=fault)


def _stability_in(columns: dict[str, list[str]], n_topics: int) -> Array | None:
    cells = columns.get("stability", [])
    return np.array([cell or "nan" for cell in cells], float).reshape(n_topics) if any(cells) else None


def read_stability(folder: Folder) -> Array | None:
    with _table(folder, "topics.tsv") as columns:
        return _stability_in(columns, folder.manifest.topics)


def _read_history(folder: Folder) -> History:
    with _table(folder, "trace.tsv") as columns:
        rows = zip(*(columns[name] for name in Traced._fields), strict=True)
        trace = [Traced(int(iteration), *map(float, rest)) for iteration, *rest in rows]
    with _table(folder, "topics.tsv") as columns:
        coherence = np.array(columns["coherence"], float).reshape(folder.manifest.topics)
        stability = _stability_in(columns, folder.manifest.topics)
    return History(_StoredDocuments(folder), trace, coherence, stability)


def read_model(folder: Folder) -> Fitted:
    folder.check_sizes()
    record = folder.manifest
    topics, recipe = read_topics(folder)
    history = None if record.generated else _read_history(folder)
    if history and record.format == 1:
        record = format_1.with_verdict(record, history.trace)
    return Fitted(record, topics, recipe, history, folder.path, _read_names(folder))
