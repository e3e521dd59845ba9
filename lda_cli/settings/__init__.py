"""What a user can choose. Each option is declared here, once.

A field's name is its long option, its config key and its keyword in Python. The command line builds its
options from these declarations, and a group checks its values against them whoever gave them.
"""

import dataclasses
import functools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple, Self, dataclass_transform

from lda_cli.errors import UsageError, suggest
from lda_cli.settings import kinds
from lda_cli.settings.limits import (
    MAX_DOCUMENT_TOKENS,
    MAX_DOCUMENTS,
    MAX_RANKED,
    MAX_SEED,
    MAX_STARTS,
    MAX_THREADS,
    MAX_TOPICS,
)

GUIDES = ("seed_words", "label_column", "covariates")
# The models, simplest first, with the options that mean something to each. models/NAME has the class `Name`.
MODELS = {
    "unigram": ("beta",),
    "mixture": ("topics", "iterations", "burn_in", "samples", "alpha", "beta", "starts"),
    "plsa": ("topics", "iterations", "tolerance"),
    "lda": ("topics", "iterations", "burn_in", "samples", "alpha", "beta", "starts", "exact", *GUIDES),
}
MODEL_OPTIONS = tuple(dict.fromkeys(*names for names in MODELS.values()))
PLANNED_OPTIONS = ("iterations", "starts", "burn_in", "samples", "tolerance")  # their defaults depend on the corpus

TABLES = ("tsv", "npy", "sparse")
OUTPUT_FORMATS = ("lines", "csv", "tsv", "jsonl", "mallet", "gibbslda", "ldac", "uci", "mm", "svmlight")
INPUT_FORMATS = (*OUTPUT_FORMATS, "parquet", "xlsx", "folder")


class Declared(NamedTuple):
    kind: kinds.Kind
    help: str
    metavar: str | None
    short: str | None


def option(
    kind: kinds.Kind, help: str, *, default: Any = None, metavar: str | None = None, short: str | None = None
) -> Any:
    return dataclasses.field(default=default, metadata={"declared": Declared(kind, help, metavar, short)})


def _seed() -> Any:
    return option(kinds.Whole(0, MAX_SEED), "Seed for the random numbers.", default=0)


def _threads() -> Any:
    described = "Threads to use; never changes the result.  [default: all CPUs]"
    return option(kinds.Whole(1, MAX_THREADS), described, short="-j")


def _date_order() -> Any:
    return option(kinds.Choice(("dmy", "mdy", "ymd")), "How to read dates such as 01/02/2024.")


@dataclass_transform(frozen_default=True)
class Group:
    """Options that travel together. Each subclass is a frozen dataclass."""

    __dataclass_fields__: ClassVar[dict[str, Any]]
    is_inheritable: ClassVar[bool] = False  # whether --update takes omitted options from the model

    def __init_subclass__(cls) -> None:
        # The methods below are shared, since generating them for each group would slow every start-up.
        dataclass(frozen=True, eq=False, repr=False)(cls)

    def __eq__(self, other: object) -> bool:
        return type(self) is type(other) and vars(self) == vars(other)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({vars(self)})"

    def __post_init__(self) -> None:
        for name, declared in self.declared().items():
            if (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, declared.kind.checked(name, kinds.plain(value)))

    @classmethod
    @functools.cache
    def declared(cls) -> dict[str, Declared]:
        return {field.name: field.metadata["declared"] for field in dataclasses.fields(cls)}

    @classmethod
    @functools.cache
    def defaults(cls) -> dict[str, Any]:
        return {field.name: field.default for field in dataclasses.fields(cls)}

    @classmethod
    def is_switched_off(cls, name: str, value: object) -> bool:
        """Return whether `value` switches the option off. --id-column has its own meaning for OFF."""
        return cls.is_inheritable and name != "id_column" and kinds.is_off(value)

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> Self:
        """From those of `options` that are this group's. One that is None or switched off gets its default."""
        given = {name: options[name] for name in cls.declared() if options.get(name) is not None}
        return cls(**{name: value for name, value in given.items() if not cls.is_switched_off(name, value)})


def refuse_unknown(options: Iterable[str], *groups: type[Group]) -> None:
    known = [name for group in groups for name in group.declared()]
    for name in options:
        if name not in known:
            raise UsageError(f"Unknown option '{name}'.{suggest(name, known)}")


class Reading(Group):
    """How to find the documents in a file."""

    is_inheritable = True

    input_format: str | None = option(
        kinds.Choice(INPUT_FORMATS), f"One of {', '.join(INPUT_FORMATS)}.  [default: from the name]", metavar="FORMAT"
    )
    encoding: str = option(kinds.Encoding(), "Text encoding.", default="utf-8")
    vocabulary: Path | tuple[str, ...] | None = option(
        kinds.Vocabulary(), "Words, for formats that hold ids.", metavar="FILE"
    )
    first_id: int | None = option(
        kinds.Whole(0, 1), "The id of the vocabulary's first word, where SVMlight or LDA-C cannot tell.", metavar="0|1"
    )
    text_column: str | None = option(kinds.Column(), "A table's column of text.  [default: text]", metavar="NAME")
    id_column: str | None = option(
        kinds.Column(),
        "A table's column of ids. none numbers the rows.  [default: id, if there is one]",
        metavar="NAME",
    )
    sheet: str | None = option(kinds.Column(), "A workbook's sheet.  [default: the one with text]", metavar="NAME")
    metadata: Path | None = option(kinds.File(), "A table of more columns, joined by its ids.", metavar="FILE")


class Cleaning(Group):
    """How to turn documents into words."""

    is_inheritable = True

    tokenize: bool | None = option(kinds.Flag(), "Raw text: find its words, in any script.  [default: for prose]")
    stopwords: tuple[str, ...] = option(
        kinds.StopLists(),
        "Words to remove. A file adds to the language's list. May be repeated.  [default: the language of prose]",
        default=(),
        metavar="LANG|FILE|none",
    )
    drop_words: tuple[str, ...] = option(kinds.Words(), "More words to remove.", default=(), metavar="WORD,...")
    stem: str | None = option(kinds.Text(), "Merge words with the same stem.", metavar="LANG")
    phrases: bool = option(kinds.Flag(), "Join collocations, such as united_states.", default=False)
    min_df: float | None = option(
        kinds.Number(0, MAX_DOCUMENTS),
        "Drop words in fewer documents than this. Below 1, a share.  [default: up to 5 for prose]",
        metavar="N",
    )
    max_df: float | None = option(
        kinds.Number(1e-9, MAX_DOCUMENTS), "Drop words in more documents than this. Up to 1, a share.", metavar="N"
    )
    max_words: int | None = option(kinds.Whole(1), "Keep only this many of the commonest words.", metavar="N")
    drop_even: bool = option(kinds.Flag(), "Drop common words too evenly spread to mark a subject.", default=False)
    chunk: int | None = option(
        kinds.Whole(1, MAX_DOCUMENT_TOKENS), "Cut documents into passages of about this many tokens.", metavar="N"
    )


class Settings(Group):
    """What to fit. A model's `plan` fills in whatever is None and means something to it."""

    is_inheritable = True

    model: str = option(kinds.Choice(tuple(MODELS)), "Which model to fit.", default="lda")
    topics: int | None = option(
        kinds.Whole(1, MAX_TOPICS), "Number of topics. Seeds and labels give it a default.", short="-k"
    )
    iterations: int | None = option(
        kinds.Whole(0, 1e9), "Sweeps of the final chain.  [default: to suit the corpus]", short="-n"
    )
    starts: int | None = option(
        kinds.Whole(1, MAX_STARTS),
        "Short chains whose agreement starts the run. 1 is a single chain.  [default: to suit the corpus]",
        metavar="N",
    )
    burn_in: int | None = option(kinds.Whole(0, 1e9), "Sweeps before the first sample.")
    samples: int | None = option(kinds.Whole(1, 1e6), "States that theta and phi average. 1 is the last state alone.")
    alpha: Literal["auto"] | float | tuple[float, ...] | None = option(
        kinds.Alpha(),
        "Prior on each topic in a document. A number is held fixed.  [default: auto]",
        metavar="auto|X|X,X,...",
    )
    beta: Literal["auto"] | float | Path | None = option(
        kinds.Beta(),
        "Prior on each word in a topic. A number or a file of weights is held fixed.  [default: auto]",
        metavar="auto|X|FILE",
    )
    seed_words: Path | tuple[tuple[str, tuple[str, ...]], ...] | None = option(
        kinds.Seeds(), "YAML lines of 'name: [word, two words, prefix*]'. Each guides a topic.", metavar="FILE"
    )
    label_column: str | None = option(
        kinds.Column(), "A topic for each label here, which only its own documents may use.", metavar="COLUMN"
    )
    covariates: str | None = option(
        kinds.Terms(), "Metadata that a document's alpha depends on, such as party,year:smooth.", metavar="TERMS"
    )
    date_order: str | None = _date_order()
    tolerance: float | None = option(kinds.Number(0, 1), "PLSA stops at gains below this share.  [default: 1e-5]")
    exact: bool = option(kinds.Flag(), "One document a batch: the textbook sequential chain.", default=False)
    seed: int = _seed()
    trace_every: int = option(kinds.Whole(1), "Iterations between rows of trace.tsv.", default=10, metavar="N")
    tables: str = option(
        kinds.Choice(TABLES), "How to write theta and phi. npy and sparse suit large models.", default="tsv"
    )
    keep_columns: str | None = option(
        kinds.Terms(), "Metadata to store although it is free text or contact details.", metavar="COLUMN,...|all"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if isinstance(self.alpha, tuple) and self.topics is not None and len(self.alpha) != self.topics:
            raise UsageError(f"--alpha lists {len(self.alpha)} numbers, but there are {self.topics} topics.")

    @property
    def n_topics(self) -> int:
        assert self.topics is not None, "settings are planned before use"
        return self.topics

    @property
    def beta_file(self) -> Path | None:
        return self.beta if isinstance(self.beta, Path) else None

    @property
    def seed_file(self) -> Path | None:
        return self.seed_words if isinstance(self.seed_words, Path) else None

    @property
    def names_topics(self) -> bool:
        """Whether seeds or labels say what some of the topics are."""
        return self.seed_words is not None or self.label_column is not None

    def given(self, name: str) -> bool:
        value = getattr(self, name)
        return value is not None and value is not False


TRAINING_GROUPS: tuple[type[Group], ...] = (Settings, Reading, Cleaning)  # the options that determine a model


def select_non_default_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """Return those of a model's options, in the form that model.json holds, that differ from their defaults."""
    defaults = {**group.defaults() for group in TRAINING_GROUPS}
    return {
        name: value
        for name, value in options.items()
        if name in defaults and value not in (defaults[name], [], "auto") and value is not False
    }


class Running(Group):
    """Where a run starts and ends, and what it may use."""

    output: Path | None = option(kinds.File(), "Model folder.  [default: CORPUS-MODEL-kK]", metavar="DIR", short="-o")
    init_from: Path | None = option(kinds.File(), "Warm start from a model folder or a MALLET state file.")
    update: bool = option(
        kinds.Flag(),
        "Retrain DIR from its own topics, unless nothing has changed. Omitted options are taken from it; "
        "none switches one off.",
        default=False,
    )
    max_drift: float | None = option(
        kinds.Number(0, 1), "Keep the old model and exit 4 if a topic moved further.", metavar="X"
    )
    checkpoint_every: float = option(kinds.Number(0), "Time between checkpoints.", default=300, metavar="SECONDS")
    threads: int | None = _threads()
    mpi: bool = option(kinds.Flag(), "Share the work between the ranks of mpiexec.", default=False)


class Applying(Group):
    """For any use of a model on new documents."""

    max_unknown: float | None = option(kinds.Number(0, 1), "Exit 4 if more of the tokens are unknown.", metavar="SHARE")
    date_order: str | None = _date_order()
    seed: int = _seed()
    threads: int | None = _threads()


class Inferring(Group):
    iterations: int | None = option(
        kinds.Whole(1, 1e6), "More give LDA a less noisy estimate.  [default: 5; PLSA 30]", short="-n"
    )
    roll_up: bool = option(kinds.Flag(), "Join each source's chunks into one document again.", default=False)


class Assigning(Group):
    top: int = option(kinds.Whole(1, MAX_RANKED), "Topics for each row, best first.", default=1, metavar="N")
    min_share: float = option(kinds.Number(0, 1), "Leave a topic blank below this share.", default=0.0, metavar="X")
    seeded_only: bool = option(kinds.Flag(), "Choose among the seeded or labelled topics.", default=False)


class Scoring(Group):
    estimator: str = option(
        kinds.Choice(("completion", "left-to-right")), "How to estimate perplexity.", default="completion"
    )
    particles: int | None = option(kinds.Whole(1, 1e6), "For left-to-right.  [default: 10]")
    resample: bool = option(
        kinds.Flag(), "For left-to-right: less biased, but quadratic in a document's length.", default=False
    )
    top: int = option(kinds.Whole(2, 100), "Words that judge a topic.", default=10, metavar="N")
    window: int | None = option(
        kinds.Whole(2, MAX_DOCUMENT_TOKENS), "NPMI counts words this close.  [default: whole documents]", metavar="N"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.estimator == "completion" and (self.particles or self.resample):
            raise UsageError("--particles and --resample are for --estimator left-to-right.")


class Grouping(Group):
    by: tuple[str, ...] = option(
        kinds.Columns(),
        "Metadata to group by. HOW is decade, year, month, week, day, bins, or such as 8bins.",
        default=(),
        metavar="COLUMN[:HOW]",
    )
    on: str | None = option(kinds.Terms(), "Metadata to compare by, such as party,year:smooth.", metavar="TERMS")
    cluster: str | None = option(
        kinds.Column(),
        "Documents that share this are not independent. none counts even copies.  [default: a chunk's source]",
        metavar="COLUMN",
    )
    date_order: str | None = _date_order()
