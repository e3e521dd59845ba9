"""Everything that a training run was asked to do, what it read, and fingerprints of both."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from lda_cli.corpus import formats
from lda_cli.corpus.corpus import Corpus
from lda_cli.corpus.formats import Documents
from lda_cli.corpus.ledger import Ledger, combined, is_stream
from lda_cli.corpus.loading import Inherited, load
from lda_cli.corpus.new_text import note_empty
from lda_cli.corpus.prose import warn_of_function_words
from lda_cli.corpus.seed_lists import read_seed_lists
from lda_cli.corpus.stop_lists import is_language, names_language
from lda_cli.corpus.stopwords import stop_files
from lda_cli.errors import UsageError
from lda_cli.models import learner_for
from lda_cli.runtime.progress import plural
from lda_cli.settings import GUIDES, Cleaning, Reading, Running, Settings, refuse_unknown, select_non_default_options
from lda_cli.settings.kinds import OFF, StopLists, is_off
lazy from lda_cli.corpus.weights import read_weights, weights_for
lazy from lda_cli.models.guide import Guide
lazy from lda_cli.variables.stored_columns import select_unstored_columns

type _Guide = Guide  # for a field, whose type would otherwise be imported at once

# A fingerprint leaves out any option that is at its default, so that a new option changes none. It has
# always held these, and saved models hold fingerprints, so this stays as it is.
ALWAYS_FINGERPRINTED = {
    "model": "lda",
    "seed": 0,
    "trace_every": 10,
    "tables": "tsv",
    "encoding": "utf-8",
    "stopwords": [],
}


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()


class Checksums(NamedTuple):
    """Of a run's inputs. None stands for one that is unknown."""

    corpus: str | None
    side_files: list[str | None]


class Inputs(NamedTuple):
    corpus: Corpus
    cleaning: Cleaning  # as it was asked for, or as it was chosen
    prose: bool  # whether it was chosen
    weights: Mapping[str, float]  # from a beta file
    checksums: Checksums
    guide: _Guide | None
    unstored_columns: list[str]  # of the metadata

    @property
    def guided(self) -> list[str]:
        """The names of the topics that have seeds or labels."""
        return self.guide.names if self.guide else []

    @property
    def contents(self) -> str:
        """Stands in for the corpus's checksum when it came through a pipe, or from memory."""
        labels = self.corpus.labels
        return digest(self.corpus.digest, {"ids": labels.ids, "metadata": labels.metadata})


@dataclass(frozen=True)
class Request:
    corpus: Documents
    reading: Reading = field(default_factory=Reading)
    cleaning: Cleaning = field(default_factory=Cleaning)
    settings: Settings = field(default_factory=Settings)
    running: Running = field(default_factory=Running)
    inherited: Inherited = field(default_factory=Inherited)
    requested: Mapping[str, Any] = field(default_factory=dict)  # the options that the user gave, now or to the parent
    omitted: Mapping[str, Any] = field(default_factory=dict)  # those of `requested` that come from the parent

    @staticmethod
    def of(corpus: Documents, options: Mapping[str, Any]) -> Request:
        """From long option names. An option that is None counts as omitted."""
        refuse_unknown(options, Reading, Cleaning, Settings, Running)
        groups = reading, cleaning, settings = Reading.of(options), Cleaning.of(options), Settings.of(options)
        requested = {
            name: OFF if group.is_switched_off(name, options[name]) else value
            for group in groups
            for name, value in vars(group).items()
            if options.get(name) is not None
        }
        if "stopwords" in requested:  # an empty list only says that there are no files
            has_off = any(map(is_off, StopLists.list_items(options["stopwords"])))
            requested["stopwords"] = (OFF,) * has_off + cleaning.stopwords
        if "drop_words" in requested:
            requested["drop_words"] = _escape_off(cleaning.drop_words)
        return Request(corpus, reading, cleaning, settings, Running.of(options), requested=requested)

    @property
    def unset_prose_options(self) -> set[str]:
        """The cleaning options that the user has not set, and that have another default for prose."""
        unset = {"tokenize", "min_df"} - self.requested.keys()
        return unset if names_language(self.requested.get("stopwords", ())) else unset | {"stopwords"}

    @property
    def paths(self) -> list[Path]:
        return formats.paths_of(self.corpus)

    def check(self, processes: int, warm: bool) -> None:
        """Refuse what cannot work, before the corpus is read."""
        kind = learner_for(self.settings.model)
        kind.check(self.settings, warm)
        if processes > 1 and not kind.distributes:
            raise UsageError(f"--mpi means nothing for --model {self.settings.model}.")
        if self.settings.beta_file:
            read_weights(self.settings.beta_file)
        read_seed_lists(self.settings)

    def side_files(self) -> list[Path]:
        """The files besides the corpus that shape the result."""
        vocabularies = formats.vocabulary_files(self.corpus, self.reading)
        lists = stop_files(self.cleaning.stopwords) if self.inherited.stop_list is None else []
        named = *vocabularies, self.settings.beta_file, *lists, self.reading.metadata, self.settings.seed_file
        return [path for path in named if path and path.exists()]

    def files(self) -> list[Path]:
        return [*self.paths, *self.side_files()]

    def _checksums(self, of_corpus: str | None, of_side_files: list[str | None]) -> Checksums:
        inherited = [] if self.inherited.stop_list is None else [digest(self.inherited.stop_list)]
        return Checksums(of_corpus, [*of_side_files, *inherited])

    def look_ahead(self, ledger: Ledger) -> Checksums:
        """Of what `read` is going to find, without parsing it."""
        of_corpus = combined(list(map(ledger.look_ahead, self.paths)))
        return self._checksums(of_corpus, list(map(ledger.look_ahead, self.side_files())))

    def read(self, ledger: Ledger | None = None) -> Inputs:
        ledger = ledger or Ledger()
        side_files = self.side_files()
        seed_lists = read_seed_lists(self.settings, ledger)
        corpus, cleaning, prose = load(
            self.corpus, self.reading, self.cleaning, ledger, self.inherited, seed_lists, self.unset_prose_options
        )
        if self.requested.get("tokenize") is not False and OFF not in self.requested.get("stopwords", ()):
            warn_of_function_words(corpus)
        beta_file = self.settings.beta_file
        weights = weights_for(beta_file, corpus.vocabulary, ledger) if beta_file else {}
        ledger.confirm()
        if corpus.n_empty:
            note = (
                f"{plural(corpus.n_empty, 'empty document')} of {corpus.n_documents:,}: theta is the prior mean there."
            )
            note_empty(note, corpus.n_empty / corpus.n_documents, corpus.recipe)
        of_corpus = combined([None if is_stream(path) else ledger.checksum(path) for path in self.paths])
        checksums = self._checksums(of_corpus, list(map(ledger.checksum, side_files)))
        guide = self._guide(corpus)
        unstored = []
        if corpus.labels.metadata or self.settings.keep_columns:
            unstored = select_unstored_columns(corpus, self.settings, guide.design if guide else None)
        return Inputs(corpus, cleaning, prose, weights, checksums, guide, unstored)

    def _guide(self, corpus: Corpus) -> Guide | None:
        if not any(map(self.settings.given, GUIDES)):
            return None
        return Guide.of(corpus, self.settings)

    def options(self, settings: Settings) -> dict[str, Any]:
        """As a config file holds them, with absolute paths."""
        options = {**vars(settings), **vars(self.reading), **vars(self.cleaning)}
        return _serialize_options(options | {"tokenize": bool(self.cleaning.tokenize)})

    def serialize_requested(self) -> dict[str, Any]:
        """Return the options that a later run must inherit, as model.json holds them.

        OFF and --no-tokenize are kept only where they differ from an omitted option, which is on prose.
        """
        options = _serialize_options(self.requested)
        enabled = {name: value for name, value in options.items() if not Cleaning.is_switched_off(name, value)}
        for_prose = {name: options[name] for name in ("tokenize", "stopwords", "min_df") if name in options}
        return select_non_default_options(enabled) | for_prose

    def fingerprint(self, settings: Settings, checksums: Checksums) -> str:
        """Of the options, and of the side files' contents wherever those are kept."""
        options = self.options(settings)
        options["stopwords"] = list(filter(is_language, self.cleaning.stopwords))
        options.pop("vocabulary", None)
        options.pop("metadata", None)
        if settings.beta_file:
            del options["beta"]
        if settings.seed_words:  # pairs, since their order matters and `digest` sorts a mapping
            options["seed_words"] = "file" if settings.seed_file else settings.seed_words
        return digest(ALWAYS_FINGERPRINTED | select_non_default_options(options), checksums.side_files)


def _escape_off(drop_words: tuple[str, ...]) -> tuple[str, ...]:
    """Return the words in a form that parses to them again. A comma tells the word "none" from OFF."""
    return tuple(f"{word}," for word in drop_words) if is_off(drop_words) else drop_words


def _serialize_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """Return options as JSON and YAML can hold them, with absolute paths. A vocabulary in memory is left out."""

    def serialize_value(name: str, value: Any) -> Any:
        if name == "stopwords":
            return [item if names_language([item]) else str(Path(item).resolve()) for item in value]
        if name == "drop_words":
            return list(_escape_off(value))
        if name == "seed_words" and isinstance(value, tuple):
            return {topic: list(words) for topic, words in value}
        if isinstance(value, Path):
            return str(value.resolve())
        return list(value) if isinstance(value, tuple) else value

    return {
        name: serialize_value(name, value)
        for name, value in options.items()
        if value is not None and not (name == "vocabulary" and isinstance(value, tuple))
    }
