"""A training run into a folder: lock, read, resume or start, checkpoint, gate, publish."""

import contextlib
import time
from collections.abc import Generator, Iterator
from dataclasses import replace
from pathlib import Path

from lda_cli.corpus.ledger import Ledger
from lda_cli.errors import GateError, InputError
from lda_cli.model import Model
from lda_cli.models.training import Training
from lda_cli.run import gate
from lda_cli.run.checkpoint import Checkpoint, read_checkpoint_format
from lda_cli.run.existing import Existing
from lda_cli.run.fitting import Fitting
from lda_cli.run.request import Inputs, Request
from lda_cli.run.resolution import explain_inherited_options, resolve_options
from lda_cli.run.warm_start import Origin, named_origin, with_topic_count
from lda_cli.runtime import progress, signals
from lda_cli.runtime.cluster import Cluster
from lda_cli.runtime.progress import log
from lda_cli.settings import GUIDES
from lda_cli.store.folder import MANIFEST, TABLE_FILES
from lda_cli.store.names import check_names, inherit_names
from lda_cli.store.workspace import Workspace
from lda_cli.store.writing import publish, require_disk
lazy from lda_cli.store import format_2


class Job:
    def __init__(self, request: Request, output: Path, cluster: Cluster) -> None:
        running = request.running
        if not (running.update and _holds_model(output)):  # otherwise its options are not complete yet
            request.check(cluster.size, warm=running.init_from is not None)
        self._request = request
        self._output = output
        self._cluster = cluster
        self._workspace = Workspace(output)
        self._existing: Existing | None = None

    @contextlib.contextmanager
    def held(self) -> Iterator[None]:
        with self._workspace.held(self._request.files()):
            self._workspace.refuse_to_overwrite(TABLE_FILES[self._request.settings.tables])
            check_names(self._output)
            yield

    def run(self) -> Model:
        request = self._request
        running = request.running
        with self.held():
            if (running.update or running.max_drift is not None) and _holds_model(self._output):
                self._existing = Existing(self._output)
            if running.update and self._existing:
                return self._update_model(self._existing)
            return self._train_from(named_origin(request))

    def _train_from(self, origin: Origin | None) -> Model:
        request = with_topic_count(resolve_options(self._request, origin.options if origin else None), origin)
        return self.train(request, self._read(request, origin, Ledger()), origin)

    def _update_model(self, existing: Existing) -> Model:
        resolved = resolve_options(self._request, existing.options, is_update=True)
        with explain_inherited_options(resolved.omitted, self._output):
            resolved.check(self._cluster.size, warm=True)
            origin = existing.origin_for(resolved) or named_origin(resolved)
            if existing.options is None:
                return self._train_from(origin)
            request = with_topic_count(resolved, origin)
            ledger = Ledger()
            if existing.is_current(request, request.look_ahead(ledger)):
                return existing.freshened()
            inputs = self._read(request, origin, ledger)
            if existing.is_current(request, inputs.checksums, inputs.contents):  # from a pipe or memory
                return existing.freshened()
            if origin and not origin.suits(inputs.guided) and origin is existing.origin:
                log.warning(f"{self._output} has other seeded or labelled topics, so this run starts afresh.")
                return self.train(resolved, inputs)
            return self.train(request, inputs, origin)

    def _read(self, request: Request, origin: Origin | None, ledger: Ledger) -> Inputs:
        """A checkpoint of an earlier format can continue only on the corpus as its own release cleaned it."""
        path = self._workspace.checkpoint
        inherited = request.inherited
        checkpoint_format = read_checkpoint_format(path)
        if checkpoint_format == 1 and not any(map(request.settings.given, GUIDES)):
            inherited = inherited._replace(rules=1, prose=bool(inherited.prose))
        elif checkpoint_format == 2:
            inherited = format_2.get_checkpoint_cleaning(inherited, request.cleaning, request.settings)
        if inherited != request.inherited:
            inputs = replace(request, inherited=inherited).read(ledger)
            if not inputs.checksums.corpus or Checkpoint(path, Fitting(request, inputs, origin, self._cluster)).fits():
                return inputs
        return request.read(ledger)

    def train(self, request: Request, inputs: Inputs, origin: Origin | None = None) -> Model:
        """The output must be `held`."""
        corpus = inputs.corpus
        sizes = {"documents": corpus.n_documents, "tokens": corpus.n_tokens, "words": corpus.n_words}
        fitting = Fitting(request, inputs, origin, self._cluster)
        baseline = self._baseline(fitting.request, origin)
        checkpoint = Checkpoint(self._workspace.checkpoint, fitting)
        training = checkpoint.resume() or fitting.start()
        require_disk(self._workspace.work, request.settings.tables, topics=training.settings.n_topics, **sizes)
        for opened in (origin, self._existing):
            if opened:
                opened.close()
        self._sample(training, checkpoint)
        try:
            model = fitting.model(training)
            if baseline and (limit := request.running.max_drift) is not None:
                gate.hold_numbers(baseline, model, limit, f" {self._output} is unchanged.")
            inherit_names(model, unless_from=self._workspace.output)
            publish(model, self._workspace, self._cluster.team)
        except GateError:
            self._workspace.checkpoint.unlink(missing_ok=True)
            raise
        except OSError, InputError, KeyboardInterrupt:
            if not self._workspace.published and self._cluster.in_step:  # the next run then only has to write
                self._workspace.tidy()
                with contextlib.suppress(OSError):
                    checkpoint.save(training)
            raise
        return model

    def _baseline(self, request: Request, origin: Origin | None) -> Origin | None:
        """What --max-drift measures from: the model to be replaced, or else the parent."""
        if request.running.max_drift is None:
            return None
        baseline = self._existing.baseline() if self._existing else origin
        if baseline and baseline.topics.n_topics != (request.settings.topics or 1):
            raise GateError(f"--max-drift cannot hold when the number of topics changes. {self._output} is unchanged.")
        return baseline

    def _sample(self, training: Training, checkpoint: Checkpoint) -> None:
        saved_at = time.monotonic()
        with signals.deferred():
            with contextlib.closing(_steps(training)) as steps:
                for _ in steps:
                    if signals.pending():
                        break
                    if time.monotonic() - saved_at >= self._request.running.checkpoint_every:
                        checkpoint.save(training)
                        saved_at = time.monotonic()
            if signals.pending():
                checkpoint.save(training)
                log.info(f"Saved a checkpoint {training.position}. The same command continues from it.")


def _steps(training: Training) -> Generator[None]:
    """Train, showing the progress. At each yield, a checkpoint can be saved."""
    starts = training.starts
    with progress.bar("Starting", " chains", starts.total, starts.done) as advance:
        for ended in training.run_starts():
            advance(ended)
            if ended:
                log.debug(f"Start {starts.done} of {starts.total}.")
            yield
    with progress.bar("Training", " iterations", training.iterations, training.iteration) as advance:
        for row in training.run():
            advance(1)
            if row.iteration == training.iteration:
                log.debug(f"Iteration {row.iteration}: log-likelihood {row.per_token:.4f} a token.")
            yield


def _holds_model(output: Path) -> bool:
    return (output / MANIFEST).exists()
