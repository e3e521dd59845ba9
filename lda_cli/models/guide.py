"""What seed words, labels and covariates tell a run, and the priors that follow. docs/models.md has the model."""

import hashlib
import math
from dataclasses import asdict, dataclass, replace

import numpy as np

from lda_cli.corpus.corpus import Corpus
from lda_cli.errors import UsageError
from lda_cli.models.priors import DocumentPrior, Priors
from lda_cli.models.regression import Exposures, VaryingPrior
from lda_cli.models.seed_boost import beyond_chance, seed_boost
from lda_cli.runtime.arrays import Array
from lda_cli.runtime.progress import log, plural
from lda_cli.runtime.threads import Team
from lda_cli.settings import Settings
from lda_cli.settings.limits import MAX_WORD_COUNT
from lda_cli.variables.design import Design, kinds_of
from lda_cli.variables.label_sets import LabelSets, label_sets
from lda_cli.variables.table import Table, level_key
from lda_cli.variables.variable import UNKNOWN

GUIDED_FOR_EACH_FREE = 4  # free topics absorb common words, but many take over the guided ones' subjects
LEAST_SWEEPS = 70
BYTES_FOR_EACH_ALPHA = 64  # in the several tables that the regression works on
BYTES_FOR_EACH_ANCHOR = 48


@dataclass
class Guide:
    corpus: Corpus
    names: list[str]  # of the first topics: the seeded ones, and then those of any other labels
    labels: LabelSets | None  # whose numbers are those of the topics
    design: Design | None
    kinds: Array  # each document's row of `distinct`
    distinct: Array  # (kinds, variables + 1): the covariates, and then the set of labels

    @staticmethod
    def of(corpus: Corpus, settings: Settings) -> Guide:
        table = Table(corpus.labels, corpus.lengths, corpus.name)
        names = list(corpus.seeded)
        labels = design = None
        columns = [np.zeros(corpus.n_documents)]
        if settings.label_column:
            labels = label_sets(table, settings.label_column)
            seeded = set(map(level_key, names))
            names += [name for name in labels.names if level_key(name) not in seeded]
            topic_of = {level_key(name): topic for topic, name in enumerate(names)}
            topics = [topic_of[level_key(name)] for name in labels.names]
            labels = labels._replace(sets=[[topics[label] for label in found] for found in labels.sets])
            columns = [labels.of_document]
        if settings.covariates:
            design = Design.of(table, settings.covariates, settings.date_order)
            columns = [*design.encode(table).T, *columns]
        distinct, kinds = kinds_of(np.column_stack(columns))
        guide = Guide(corpus, names, labels, design, kinds, distinct)
        guide._describe()
        return guide

    def _describe(self) -> None:
        filled = self.corpus.lengths > 0
        if self.labels:
            counted = (
                f"{np.count_nonzero(self.labels.are_labelled):,} of {plural(np.count_nonzero(filled), 'document')}"
            )
            log.info(f"--label-column: {plural(len(self.labels.names), 'label')}, on {counted}.")
        if self.design:
            log.info(f"--covariates: {', '.join(map(str, self.design.variables))}.")
        for variable, numbers in zip(self.design.variables if self.design else (), self.distinct.T, strict=False):
            if blank := np.count_nonzero((numbers == UNKNOWN)[self.kinds] & filled):
                log.warning(f"{plural(blank, 'document')} with no '{variable.column}' got no effect from it.")

    @property
    def digest(self) -> str:
        """Of all that it takes from the metadata."""
        described = self.names, self.labels and self.labels.sets, self.design and asdict(self.design)
        return hashlib.sha256(ascii(described).encode() + self.kinds.tobytes() + self.distinct.tobytes()).hexdigest()

    def with_topics(self, settings: Settings) -> Settings:
        """With K, if it was left open."""
        n_guided = len(self.names)
        if settings.topics is None:
            return replace(settings, topics=n_guided + -(-n_guided // GUIDED_FOR_EACH_FREE))
        if settings.topics < n_guided:
            raise UsageError(f"-k counts all topics, so it must be at least the {n_guided:,} with seeds or labels.")
        return settings

    def shortened(self, asked: Settings, usual: Settings) -> Settings:
        """What was asked for, with less than the usual plan: guided topics start near where they end."""
        free_share = 1 - len(self.names) / usual.n_topics
        if asked.starts is None and usual.starts and usual.starts > 1:
            asked = replace(asked, starts=2 * max(1, round(free_share * math.sqrt(free_share) * usual.starts / 2)))
        if usual.iterations and asked.iterations is asked.burn_in is asked.samples is None:
            sweeps = max(LEAST_SWEEPS, 10 * round(free_share * usual.iterations / 10))
            asked = replace(asked, iterations=min(sweeps, usual.iterations))
        return asked

    def memory(self, n_topics: int) -> float:
        anchors = BYTES_FOR_EACH_ANCHOR * self.corpus.n_words * len(self.names)
        return anchors + BYTES_FOR_EACH_ALPHA * len(self.distinct) * n_topics

    def _exposures(self, alpha: DocumentPrior) -> Exposures:
        unlabelled = np.ones(alpha.size)
        if self.labels is None:
            return Exposures(unlabelled, unlabelled)
        carried = np.zeros((len(self.labels.sets), alpha.size))
        for row, topics in enumerate(self.labels.sets):
            carried[row, topics] = 1
        blank = ~carried.any(1)
        carried[:, ~carried.any(0)] = 1
        if alpha.learned:  # it is then that of a document with the label, which the others have only so often
            documents = np.bincount(self.labels.of_document, minlength=len(carried)) * ~blank
            unlabelled = (documents[:, None] * carried).sum(0) / documents.sum()
        carried[blank] = unlabelled
        return Exposures(carried[self.distinct[:, -1].astype(int)], unlabelled)

    def _alpha(self, usual: DocumentPrior) -> DocumentPrior:
        if self.labels is None and self.design is None:
            return usual
        design = self.design or Design([], [])
        covariates = self.distinct[:, :-1]
        return VaryingPrior(usual, self.kinds, self.corpus.lengths, design, covariates, self._exposures(usual))

    def _labelled_counts(self, labels: LabelSets) -> Array:
        """Each labelled document's tokens, divided among its labels, as if the whole corpus were labelled."""
        corpus = self.corpus
        sizes = np.array(list(map(len, labels.sets)))
        starts = np.cumsum(sizes) - sizes
        topics = np.concatenate(labels.sets).astype(np.int64)
        counts = np.zeros((corpus.n_words, len(self.names)))
        for first, _, block in corpus.placed_blocks():
            sets = labels.of_document[first + block.owners()]
            for place in range(sizes.max()):
                has = sizes[sets] > place
                cells = block.words[has] * np.int64(len(self.names)) + topics[starts[sets[has]] + place]
                # Whole sixtieths, since sums of fractions would depend on the order of the words.
                np.add.at(counts.reshape(-1), cells, np.ceil(60 / sizes[sets[has]]))
        return counts * (corpus.n_tokens / counts.sum())

    def shape(self, usual: Priors, seed: int, team: Team) -> Priors:
        corpus = self.corpus
        if not self.names:
            return usual._replace(alpha=self._alpha(usual.alpha))
        boost = np.zeros((corpus.n_words, len(self.names)))
        if corpus.seeded:
            number_of = {word: number for number, word in enumerate(corpus.vocabulary)}
            seeds = [np.array([number_of[word] for word in words]) for words in corpus.seeded.values()]
            boost[:, : len(seeds)] = seed_boost(corpus, seeds, usual.alpha.size - len(seeds), seed, team)
        anchors = np.maximum(boost, beyond_chance(self._labelled_counts(self.labels), corpus)) if self.labels else boost
        # Free topics would take over some of the labels' subjects. A beta that the user gave is left as it is.
        if usual.beta.learned and usual.alpha.size > len(self.names):
            boost = anchors
        if boost.any():
            room = (MAX_WORD_COUNT - corpus.word_counts[:, None]) // len(self.names)
            usual.beta.boost = np.minimum(np.rint(boost), room).astype(np.int32)
        return Priors(self._alpha(usual.alpha), usual.beta, anchors)
