"""The record of how a model came about, which a folder keeps as model.json. Each field is declared here, once."""

import dataclasses
import types
import typing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lda_cli import __version__
from lda_cli.models.topics import Topics
lazy from lda_cli.corpus.formats.names import format_of

FORMAT = 3  # of the folder and of checkpoints


@dataclass
class CorpusRecord:
    path: str | None  # `-` for a stream, and None for documents in memory
    sha256: str | None  # of the file or folder as it was read
    digest: str  # of the vocabulary and the tokens
    contents: str | None = None  # of the digest and the labels, where there is no `sha256`
    more_paths: list[str] = field(default_factory=list)  # of a corpus in several files, which `sha256` covers too

    def has_same_format(self, paths: list[Path]) -> bool:
        """Return whether the name of another corpus implies the same format. `paths` is empty for one in memory."""
        return format_of(Path(self.path)) == format_of(paths[0]) if self.path and paths else not self.path and not paths


@dataclass
class ParentRecord:
    path: str
    checksum: str | None


@dataclass
class FileRecord:
    bytes: int
    sha256: str


@dataclass(kw_only=True)
class Manifest:
    format: int = FORMAT
    program: str = f"lda-cli {__version__}"
    model: str
    topics: int
    words: int
    documents: int
    tokens: int
    generated: bool = False  # drawn by `lda generate`, not trained
    iterations: int = 0
    converged: bool = False
    verdict: str = ""  # `converged`, in words
    has_adjusted_stability: bool = False  # whether it discounts word frequencies. Format 2 stored a plain cosine.
    corpus: CorpusRecord | None = None
    settings: dict[str, Any]  # as config.yaml has them
    requested: dict[str, Any] | None = None  # those that the user gave, which --update inherits. Since format 3.
    prose: bool = False  # whether some of the cleaning in `settings` was chosen for the user
    has_ids: bool = False  # whether the corpus gave the documents' ids. Since format 3.
    numbered: bool = False  # whether the corpus had a column of ids that was not used
    columns: list[str] = field(default_factory=list)  # of metadata, unless a workbook hid them. Since format 3.
    unstored_columns: list[str] = field(default_factory=list)  # of metadata, that documents.tsv leaves out
    segmenter: str | None = None  # what found Chinese words
    guided: list[str] = field(default_factory=list)  # the names that seeds and labels gave the first topics
    seeded: dict[str, list[str]] = field(default_factory=dict)  # the words that seeded each of those
    fingerprints: list[str] = field(default_factory=list)  # of the options as given, and as planned
    parent: ParentRecord | None = None
    drift: list[float] = field(default_factory=list)  # of each topic, from the parent's
    alpha: list[float]
    beta: float | list[float]
    files: dict[str, FileRecord] = field(default_factory=dict)  # this and the checksum come with saving
    checksum: str | None = None

    def as_json(self) -> dict[str, Any]:
        content = dataclasses.asdict(dataclasses.replace(self, alpha=[], beta=0))
        return content | {"alpha": self.alpha, "beta": self.beta}  # copying these item by item would be slow

    @staticmethod
    def of(topics: Topics, **details: Any) -> Manifest:
        beta = topics.beta.values
        return Manifest(
            model=topics.model,
            topics=topics.n_topics,
            words=topics.n_words,
            alpha=topics.alpha.values.tolist(),
            beta=beta.item() if topics.beta.symmetric else beta.tolist(),
            **details,
        )

    @staticmethod
    def from_json(content: object) -> Manifest:
        """Raises TypeError if a field is missing or has the wrong type."""
        return _typed(Manifest, content)


def _typed(kind: Any, value: Any) -> Any:
    """A value from JSON, as the type that is declared for it."""
    outer = typing.get_origin(kind)
    inner = typing.get_args(kind)
    if outer is types.UnionType:
        try:
            return _typed(inner[0], value)
        except TypeError:
            return _typed(inner[1], value)
    if dataclasses.is_dataclass(kind) and isinstance(kind, type) and isinstance(value, dict):
        known = (declared for declared in dataclasses.fields(kind) if declared.name in value)
        return kind(**{declared.name: _typed(declared.type, value[declared.name]) for declared in known})
    if outer is dict and isinstance(value, dict):
        return {key: _typed(inner[1], item) for key, item in value.items()}
    if outer is list and isinstance(value, list) and set(map(type, value)) <= set(inner):
        return value
    if kind is Any or type(value) is kind:
        return value
    raise TypeError(f"expected {kind}")
