"""From a corpus to a model in memory. Nothing here writes a file, takes a lock or sees a signal."""

from dataclasses import replace

import numpy as np

from lda_cli.analysis import presence
from lda_cli.analysis.alignment import drift
from lda_cli.analysis.coherence import TOP_WORDS, coherence
from lda_cli.model import Model
from lda_cli.models.fitted import History, TrainingDocuments
from lda_cli.models.learner import Parent
from lda_cli.models.manifest import CorpusRecord, Manifest
from lda_cli.models.topics import Topics
from lda_cli.models.training import Training
from lda_cli.run import gate
from lda_cli.run.request import Inputs, Request
from lda_cli.run.resolution import resolve_options
from lda_cli.run.warm_start import Origin, named_origin, with_topic_count
from lda_cli.runtime.arrays import Array
from lda_cli.runtime.cluster import Cluster
from lda_cli.runtime.progress import log
from lda_cli.settings import Settings
from lda_cli.store.names import inherit_names
lazy from lda_cli.corpus.copies import find_originals


class Fitting:
    """The steps of `fit`, for callers that stop between iterations."""

    def __init__(self, request: Request, inputs: Inputs, origin: Origin | None, cluster: Cluster) -> None:
        if origin:
            origin.require_suits(inputs.guided)
        settings = inputs.guide.with_topics(request.settings) if inputs.guide else request.settings
        self.request = replace(request, cleaning=inputs.cleaning, settings=settings)
        self.inputs = inputs
        self.origin = origin
        self._cluster = cluster

    def training(self, settings: Settings, warm: bool) -> Training:
        """Yet to be started or restored."""
        return Training(self.inputs.corpus, settings, self._cluster, self.inputs.weights, warm, self.inputs.guide)

    def start(self) -> Training:
        parent = self._parent()
        training = self.training(self.request.settings, warm=parent is not None)
        training.start(parent)
        return training

    def _parent(self) -> Parent | None:
        if self.origin is None:
            return None
        corpus = self.inputs.corpus
        parent = self.origin.parent_for(corpus, self.request)
        if parent.assignments is None and presence.are_absent(parent.topics, corpus):
            log.warning(f"{corpus.name}: no sign of the topics of {self.origin.path}, so this run starts afresh.")
            return None
        return parent

    def fingerprint(self, settings: Settings) -> str:
        return self.request.fingerprint(settings, self.inputs.checksums)

    def _corpus_record(self) -> CorpusRecord:
        paths = self.request.paths
        digest = self.inputs.corpus.digest
        if sha256 := self.inputs.checksums.corpus:
            first, *more = (str(path.resolve()) for path in paths)
            return CorpusRecord(first, sha256, digest, more_paths=more)
        return CorpusRecord("-" if paths else None, None, digest, self.inputs.contents)

    def _stability(self, training: Training, topics: Topics, drifts: list[float]) -> Array | None:
        """A warm start's few chains miss small topics by chance, so one that has stayed put keeps its parent's."""
        measured = training.starts.stability(topics)
        if measured is None or self.origin is None or self.origin.stability is None:
            return measured
        inherited = np.where(topics.unused, 0, self.origin.stability * (1 - np.array(drifts)))
        return np.fmax(measured, inherited.round(4))

    def model(self, training: Training) -> Model:
        """Of a training that has finished."""
        corpus = self.inputs.corpus
        topics, rows, assignments = training.learner.result()
        verdict = training.verdict()
        asked = replace(self.request.settings, topics=topics.n_topics)
        record = Manifest.of(
            topics,
            documents=corpus.n_documents,
            tokens=corpus.n_tokens,
            iterations=training.iteration,
            converged=verdict.converged,
            verdict=verdict.text,
            has_adjusted_stability=True,
            corpus=self._corpus_record(),
            settings=self.request.options(training.settings),
            requested=self.request.serialize_requested(),
            prose=self.inputs.prose,
            has_ids=corpus.has_ids,
            numbered=corpus.labels.failed_ids is not None,
            columns=[column for column in corpus.labels.metadata if column not in corpus.labels.hidden_columns],
            unstored_columns=self.inputs.unstored_columns,
            segmenter=corpus.recipe.segmenter,
            guided=self.inputs.guided,
            seeded=corpus.seeded,
            fingerprints=[self.fingerprint(asked), self.fingerprint(training.settings)],
            parent=self.origin.record if self.origin else None,
            drift=drift(self.origin.topics, topics).tolist() if self.origin else [],
        )
        metadata = corpus.labels.metadata
        stored = {column: cells for column, cells in metadata.items() if column not in record.unstored_columns}
        labels = replace(corpus.labels, metadata=stored)
        keys = corpus.content_keys
        originals = find_originals(corpus, keys) if metadata else None  # only `trends` needs them stored
        documents = TrainingDocuments(labels, corpus.lengths, rows, assignments, keys, originals, corpus.blocks)
        documents.unstored_metadata = {column: metadata[column] for column in record.unstored_columns}
        npmi = coherence(topics.top(TOP_WORDS), corpus.n_words, corpus.blocks, self._cluster.team).npmi
        history = History(documents, training.trace, npmi, self._stability(training, topics, record.drift))
        return Model(record, topics, corpus.recipe, history)


def fit(request: Request, cluster: Cluster) -> Model:
    request.check(cluster.size, warm=request.running.init_from is not None)
    origin = named_origin(request)
    request = with_topic_count(resolve_options(request, origin.options if origin else None), origin)
    fitting = Fitting(request, request.read(), origin, cluster)
    training = fitting.start()
    training.finish()
    model = fitting.model(training)
    if origin and request.running.max_drift is not None:
        gate.hold_numbers(origin, model, request.running.max_drift)
    inherit_names(model)
    return model
