"""A run's state between iterations, saved with its plan and with everything that determines the run."""

import contextlib
import json
import os
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from lda_cli.models.manifest import FORMAT
from lda_cli.models.state import State, only
from lda_cli.models.training import Training, plan_for
from lda_cli.run.fitting import Fitting
from lda_cli.run.request import digest
from lda_cli.runtime.progress import log
from lda_cli.settings import Settings
from lda_cli.store import format_1
from lda_cli.store.archive import ARCHIVE_ERRORS, read_archive, write_archive
from lda_cli.store.disk import where_possible
from lda_cli.store.files import replacing


class _Header(NamedTuple):
    format: int
    stamps: list[str]  # of the run as it was asked for, and as it was planned
    plan: dict[str, Any]  # what planning filled in. A later release keeps to it, whatever its own defaults.


def _read_header(state: State) -> dict[str, Any]:
    return json.loads(only(state, "header")["json"].tobytes())


def read_checkpoint_format(path: Path) -> int | None:
    """Return the format number of a checkpoint, or None if it is missing or damaged."""
    with contextlib.suppress(*ARCHIVE_ERRORS, OSError), path.open("rb") as file:
        state = read_archive(file)
        return _read_header(state)["format"] if "header" in state else 1
    return None


class Checkpoint:
    def __init__(self, path: Path, fitting: Fitting) -> None:
        self._path = path
        self._fitting = fitting
        self._asked = fitting.request.settings

    def _stamp(self, settings: Settings) -> str:
        fitting = self._fitting
        fingerprint = fitting.fingerprint(replace(settings, tables="tsv", keep_columns=None))  # only for output
        parent = fitting.origin and fitting.origin.record.checksum
        metadata = [fitting.inputs.guide.digest] if fitting.inputs.guide else []
        return digest(fitting.inputs.corpus.digest, fingerprint, parent, *metadata)

    def save(self, training: Training) -> None:
        planned = training.settings
        plan = {name: value for name, value in vars(planned).items() if getattr(self._asked, name) is None}
        header = _Header(FORMAT, [self._stamp(self._asked), self._stamp(planned)], plan)
        text = np.frombuffer(json.dumps(header._asdict()).encode(), np.uint8)
        with replacing(self._path) as file:
            with where_possible():  # it lies outside the output, whose permissions do not cover it
                os.fchmod(file.fileno(), 0o600)
            write_archive(file, {"header": [{"json": text}], **training.state()}, "Checkpoint")

    def _match(self, state: State) -> tuple[Settings, State] | None:
        """The plan and the state to go on with, if they are of this very run."""
        corpus = self._fitting.inputs.corpus
        warm = self._fitting.origin is not None
        if "header" not in state:
            planned = format_1.plan(self._asked, corpus.n_tokens, warm)
            matches = format_1.checkpoint_stamp(state) == self._stamp(planned)
            return (format_1.single_chain(planned), format_1.checkpoint_state(state, planned)) if matches else None
        header = _read_header(state)
        if header["format"] > FORMAT:
            return None
        _, stamps, plan = _Header(**header)
        if self._stamp(self._asked) in stamps:
            left_open = {name: value for name, value in plan.items() if getattr(self._asked, name) is None}
            return replace(self._asked, **left_open), state
        planned = plan_for(self._asked, corpus, warm, self._fitting.inputs.guide)
        return (planned, state) if self._stamp(planned) in stamps else None

    def fits(self) -> bool:
        with contextlib.suppress(*ARCHIVE_ERRORS, OSError), self._path.open("rb") as file:
            return self._match(read_archive(file)) is not None
        return False

    def resume(self) -> Training | None:
        """None unless there is a sound checkpoint for this very run."""
        if not self._path.exists():
            return None
        try:
            with self._path.open("rb") as file:
                if (found := self._match(read_archive(file))) is None:
                    log.info("The checkpoint is for another corpus or other settings, so this run starts afresh.")
                    return None
                settings, state = found
                training = self._fitting.training(settings, warm=self._fitting.origin is not None)
                training.restore(state)
        except (*ARCHIVE_ERRORS, OSError) as error:
            # Starting again gives the same model, only later.
            log.warning(f"{self._path} is damaged ({error}), so this run starts afresh.")
            return None
        log.info(f"Continuing from the checkpoint {training.position}.")
        return training
