"""Writing the files of a model folder. docs/files.md describes them."""

import contextlib
import hashlib
import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import IO

import numpy as np
lazy import yaml

from lda_cli.corpus import tables
from lda_cli.corpus.recipe import Recipe
from lda_cli.corpus.stop_lists import names_language
from lda_cli.models.fitted import Fitted
from lda_cli.models.manifest import FORMAT, FileRecord, Manifest
from lda_cli.models.state import State, records
from lda_cli.models.topics import Topics
from lda_cli.runtime import machine, progress
from lda_cli.runtime.threads import Team
from lda_cli.settings.kinds import OFF
from lda_cli.store import names, probabilities, summaries
from lda_cli.store.archive import write_archive
from lda_cli.store.disk import durable
from lda_cli.store.files import Pieces
from lda_cli.store.folder import CONFIG, CONTENT_KEYS, FIRST_SEEN, MANIFEST, REGRESSION, TABLE_FILES, TOKENS, seal
from lda_cli.store.workspace import Workspace

REPLACED_PARENT = (
    "# This run replaced the model that it started from. To repeat it, point init_from at a copy of that one.\n"
)


def require_disk(folder: Path, layout: str, *, documents: int, tokens: int, words: int, topics: int) -> None:
    """The estimate is rough, and never more than the tables really take."""
    theta = {"tsv": 9 * topics, "npy": 4 * topics, "sparse": 12}[layout] * documents
    phi = (8 if layout == "npy" else 16) * words * topics
    machine.require_disk(folder, theta + phi + 2 * tokens, "--tables sparse and --tables npy are smaller.")


class Checksummed:
    """A new file that is hashed as it is written."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._hash = hashlib.sha256()
        self._size = 0

    def write(self, data: bytes | memoryview) -> int:
        self._hash.update(data)
        written = self._file.write(data)
        self._size += written
        return written

    def flush(self) -> None:
        self._file.flush()

    def record(self) -> FileRecord:
        return FileRecord(self._size, self._hash.hexdigest())


class FolderWriter:
    """`layout` is one of settings.TABLES."""

    def __init__(self, folder: Path, layout: str, team: Team) -> None:
        self._folder = folder
        self._layout = layout
        self._team = team
        self._files: dict[str, FileRecord] = {}

    @contextlib.contextmanager
    def open(self, name: str) -> Iterator[Checksummed]:
        with durable(self._folder / name) as raw:
            file = Checksummed(raw)
            yield file
        self._files[name] = file.record()

    def write(self, name: str, pieces: Pieces) -> None:
        with self.open(name) as file, progress.bar(f"Writing {name}", "B") as advance:
            for piece in pieces:
                advance(file.write(piece))

    def archive(self, name: str, state: State) -> None:
        with self.open(name) as file:
            write_archive(file, state, f"Writing {name}")

    def topics(self, topics: Topics, recipe: Recipe) -> None:
        """phi, and the state that applying the model needs."""
        parts = probabilities.phi_parts(topics)
        if self._layout == "npy":
            self.write("phi.npy", probabilities.as_npy((topics.n_words, topics.n_topics), parts, self._team))
            self.write("words.tsv", [tables.lines([["word", *topics.vocabulary]]).encode()])
        else:
            self.write("phi.tsv", probabilities.as_text("word", topics.n_topics, parts, self._team))
        arrays = {
            "counts": topics.counts,
            "samples": np.array(topics.samples),
            "alpha": topics.alpha.values,
            "beta": topics.beta.values,
            "shares": topics.shares,
            "pseudocounts": topics.pseudocounts,
        }
        self.archive("state.topics.npz", {"topics": [arrays]})
        text = {"vocabulary": topics.vocabulary, "cleaning": vars(recipe)}
        self.write("state.text.json", [json.dumps(text, ensure_ascii=False).encode()])
        if topics.regression:
            self.write(REGRESSION, [json.dumps(topics.regression.as_json()).encode()])

    def theta(self, parts: Iterable[probabilities.Part], n_documents: int, n_topics: int) -> None:
        pieces = {
            "tsv": probabilities.as_text("doc", n_topics, parts, self._team),
            "npy": probabilities.as_npy((n_documents, n_topics), parts, self._team),
            "sparse": probabilities.as_sparse_tsv(parts, self._team),
        }
        self.write(TABLE_FILES[self._layout][0], pieces[self._layout])

    def manifest(self, record: Manifest) -> Manifest:
        """Written last, so that it is the newest file. Returns the record as it was written."""
        record = replace(record, format=FORMAT, files=self._files)
        record = replace(record, checksum=seal(record.as_json()))
        with durable(self._folder / MANIFEST) as file:
            file.write(json.dumps(record.as_json(), indent=1).encode() + b"\n")
        return record


def _config(record: Manifest, output: Path) -> Pieces:
    """The options that repeat the run."""
    options = dict(record.settings)
    if options.get("tokenize"):  # on prose, these would otherwise get defaults that the run did not have
        options.setdefault("min_df", OFF)
        if not names_language(options["stopwords"]):
            options["stopwords"] = [OFF, *options["stopwords"]]
    if record.corpus and record.corpus.path:
        paths = [record.corpus.path, *record.corpus.more_paths]
        options = {"corpus": paths if len(paths) > 1 else paths[0], **options}
    if record.parent:
        options["init_from"] = record.parent.path
    if record.parent and record.parent.path == str(output):
        yield REPLACED_PARENT.encode()
    yield yaml.safe_dump(options, sort_keys=False, allow_unicode=True).encode()


def publish(model: Fitted, workspace: Workspace, team: Team) -> None:
    """Make a trained model the output of a workspace that is held. It then knows its path and its files."""
    documents = model.documents
    with workspace.publishing() as folder:
        writer = FolderWriter(folder, model.record.settings["tables"], team)
        writer.topics(model.topics, model.recipe)
        writer.theta(probabilities.theta_parts(model), model.record.documents, model.n_topics)
        writer.archive("state.documents.npz", {"rows": records(documents.rows)})
        if documents.assignments is not None:
            writer.archive(TOKENS, {"assignments": records(documents.assignments)})
        if documents.content_keys is not None:
            originals = {} if documents.originals is None else {"originals": documents.originals}
            writer.archive(CONTENT_KEYS, {"keys": [{"keys": documents.content_keys, **originals}]})
        for name in summaries.SUMMARIES:
            writer.write(f"{name}.tsv", summaries.as_text(model, name, "\t", summaries.STORED))
        writer.write(CONFIG, _config(model.record, workspace.output))
        warning = names.write_names(model, workspace.output, folder)  # late, since people edit them during a run
        if first_seen := names.first_seen_as_json(model):
            writer.write(FIRST_SEEN, [first_seen])
        record = writer.manifest(model.record)
    if warning:
        progress.log.warning(warning)
    model.record = record
    model.path = workspace.name
