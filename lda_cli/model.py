"""The model that Python users hold, and the commands use."""

import os
from collections.abc import Iterable, Sequence
from typing import Any
lazy import html

import numpy as np

from lda_cli.errors import UsageError, import_extra
from lda_cli.models.fitted import Fitted
from lda_cli.models.rolled_up import viewed
from lda_cli.runtime.arrays import Array
from lda_cli.settings import Applying, Assigning, Cleaning, Grouping, Inferring, Reading, Scoring, kinds, refuse_unknown
from lda_cli.store.folder import Folder
lazy from lda_cli.analysis.alignment import compare
lazy from lda_cli.analysis.assignment import Assigner
lazy from lda_cli.analysis.effects import effects
lazy from lda_cli.analysis.evaluation import evaluate
lazy from lda_cli.analysis.inference import fold_in
lazy from lda_cli.analysis.ranking import RANKINGS
lazy from lda_cli.analysis.trends import trends
lazy from lda_cli.corpus import tables
lazy from lda_cli.corpus.formats import Documents
lazy from lda_cli.corpus.new_text import NewText
lazy from lda_cli.runtime.threads import Team
lazy from lda_cli.store.reading import read_model
lazy from lda_cli.store.summaries import SUMMARIES, TABLES
lazy from lda_cli.store.workspace import Workspace
lazy from lda_cli.store.writing import publish

SHOWN_TOPICS = 50
TOP = kinds.Whole(1)

Chosen = int | str | Iterable[int | str]  # topics, by number or name


def _several(topics: Chosen) -> Iterable[int | str]:
    chosen = kinds.plain(topics)
    return chosen if isinstance(chosen, Iterable) and not isinstance(chosen, str) else [chosen]


class Model(Fitted):
    """A topic model. Words are the rows of `phi`, and the training documents the rows of `theta`."""

    up_to_date = False  # True when `train` with `update` found nothing to do

    @staticmethod
    def open(folder: Folder) -> Model:
        return Model(**vars(read_model(folder)))

    @property
    def vocabulary(self) -> list[str]:
        """From the most frequent word."""
        return self.topics.vocabulary.copy()

    @property
    def phi(self) -> Array:
        """(words, topics). Each column sums to 1."""
        return self.topics.phi()

    @property
    def theta(self) -> Array:
        """(documents, topics). Each row sums to 1."""
        return np.concatenate([theta for _, theta in self.theta_slabs()])

    @property
    def alpha(self) -> Array:
        return self.topics.alpha.values.copy()

    @property
    def manifest(self) -> dict[str, Any]:
        """What model.json holds."""
        return self.record.as_json()

    def top_words(self, top: int = 10, *, rank: str = "distinctive") -> list[list[str]]:
        """Return each topic's `top` words, ranked as by `lda topics --rank`. An unused topic has none."""
        find_words = RANKINGS[kinds.Choice(tuple(RANKINGS)).checked("rank", rank)]
        return self.topics.spell(find_words(self.topics, TOP.checked("top", kinds.plain(top))))

    def _new_text(self, documents: Documents, options: dict[str, Any]) -> NewText:
        return self.read(documents, Reading.of(options), Cleaning.of(options))

    def infer(self, documents: Documents, **options: Any) -> Array:
        """theta for new documents: a row for each, in order. If they are cut into chunks, a row for each of those.

        `documents` is anything that `train` takes, and `options` are those of `lda infer`.
        """
        refuse_unknown(options, Inferring, Applying, Reading, Cleaning)
        applying = Applying.of(options)
        text = self._new_text(documents, options)
        parts = list(fold_in(self.topics, text, Inferring.of(options), applying, lambda _, theta: theta))
        text.judge(applying.max_unknown)
        return np.concatenate([np.zeros((0, self.n_topics)), *parts])

    def assign(self, documents: Documents, **options: Any) -> list[dict[str, Any]]:
        """The columns that `lda assign` adds, for each document in order, with its options. A blank is None."""
        refuse_unknown(options, Assigning, Inferring, Applying, Reading, Cleaning)
        inferring = Inferring(options.get("iterations"))
        assigner = Assigner(self, Assigning.of(options))
        parts = assigner.assign(documents, Reading.of(options), Cleaning.of(options), inferring, Applying.of(options))
        rows = (*zip(*part.columns.values(), strict=True) for part in parts)
        columns = list(assigner.types)
        return [dict(zip(columns, row, strict=True)) for row in rows]

    def evaluate(self, documents: Documents, **options: Any) -> dict[str, Any]:
        """Perplexity, coherence and the rest of what `lda evaluate --format json` prints, with its options."""
        refuse_unknown(options, Scoring, Applying, Reading, Cleaning)
        return evaluate(self, self._new_text(documents, options), Scoring.of(options), Applying.of(options))

    def trends(
        self,
        by: str | Sequence[str],
        *,
        topics: Chosen = (),
        cluster: str | None = None,
        date_order: str | None = None,
        roll_up: bool = False,
        corpus: Documents = None,
        metadata: str | os.PathLike[str] | None = None,
    ) -> list[dict[str, Any]]:
        """The rows of `lda trends`: each topic's mean share in each group of a metadata column, with its interval.

        `corpus` and `metadata` are copies of the training run's, for a column that the model does not store.
        """
        model = self.with_corpus_copy(corpus, Reading.of({"metadata": metadata}))
        grouping = Grouping.of({"by": by, "cluster": cluster, "date_order": date_order})
        return trends(viewed(model, roll_up), grouping, self.subjects(_several(topics))).rows()

    def effects(
        self, on: str | Sequence[str], documents: Documents = None, *, topics: Chosen = (), **options: Any
    ) -> list[dict[str, Any]]:
        """The rows of `lda effects`, with its options: how topic shares differ with metadata.

        Without `documents`, it is about the training corpus.
        """
        refuse_unknown(options.keys() - {"cluster"}, Applying, Reading, Cleaning)
        grouping = Grouping.of(options | {"on": on})
        wanted = self.subjects(_several(topics)).numbers
        found = effects(self, documents, grouping, Reading.of(options), Cleaning.of(options), Applying.of(options))
        return [row for row in found.rows if row["topic"] in wanted]

    def compare(self, new: Model, *, top: int = 10) -> list[dict[str, Any]]:
        """The rows of `lda compare`: this model's topics, each with its match in another."""
        if not isinstance(new, Model):
            raise UsageError(f"compare takes a model, not a {type(new).__name__}. lda_cli.load opens a folder.")
        rows = compare(self.topics, new.topics, TOP.checked("top", kinds.plain(top)))
        names = {"old": dict(enumerate(self.names)), "new": dict(enumerate(new.names))}
        return [row | {f"{side}_name": names[side].get(row[side]) for side in names} for row in rows]

    def to_frame(self, table: str = "topics") -> Any:
        """theta, phi, topics, documents or trace as a pandas DataFrame, indexed by the first column of its file."""
        kinds.Choice(TABLES).checked("table", table)
        pandas = import_extra("pandas", "pandas")
        if table in SUMMARIES:
            columns = SUMMARIES[table](self)
            return pandas.DataFrame(columns).set_index(next(iter(columns)))
        if table == "theta":
            values = self.theta
            index = pandas.Index(self.documents.labels.names(0, len(values)), name="doc")
        else:
            values = self.phi
            index = pandas.Index(self.vocabulary, name="word")
        return pandas.DataFrame(values, index, tables.topic_columns(self.n_topics), copy=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the folder that `lda train` would. An earlier model there is replaced in one step."""
        workspace = Workspace(kinds.File().checked("path", path))
        with workspace.held(self.sources()):
            publish(self, workspace, Team())

    def __repr__(self) -> str:
        where = f" at {self.path}" if self.path else ""
        return f"<{self.record.model} model of {self.n_topics} topics{where}>"

    def _repr_html_(self) -> str:
        """What a notebook shows."""
        shares = self.topics.shares
        words = [html.escape(" ".join(listed) or "(unused)") for listed in self.top_words()]
        names = list(map(html.escape, self.names))
        left = 'style="text-align: left"'
        rows = (
            f"<tr><th>{topic}</th><td {left}>{names[topic]}</td>"
            f"<td>{shares[topic]:.1%}</td><td {left}>{words[topic]}</td></tr>"
            for topic in self.topics.largest(SHOWN_TOPICS)
        )
        caption = f"{self.record.model} model of {self.n_topics:,} topics"
        if self.n_topics > SHOWN_TOPICS:
            caption += f", of which these are the {SHOWN_TOPICS} largest"
        header = f"<tr><th>topic</th><th {left}>name</th><th>share</th><th {left}>words</th></tr>"
        # The classes keep MathJax from taking the text between two dollar signs for a formula.
        table = f"<caption>{caption}</caption><thead>{header}</thead><tbody>{''.join(rows)}</tbody>"
        return f'<table class="tex2jax_ignore mathjax_ignore">{table}</table>'


def load(path: str | os.PathLike[str]) -> Model:
    """Open a model folder. The model stays whole even if the folder is then retrained."""
    return Model.open(Folder(kinds.File().checked("path", path)))
