"""The model that is already in the output, as --update and --max-drift see it."""

import os
from dataclasses import replace
from pathlib import Path

from lda_cli.errors import InputError
from lda_cli.model import Model
from lda_cli.run.request import Checksums, Request
from lda_cli.run.resolution import EarlierModel
from lda_cli.run.warm_start import FolderOrigin, Origin
from lda_cli.runtime.progress import log
from lda_cli.settings import PLANNED_OPTIONS
from lda_cli.store.folder import MANIFEST, Folder, NewerFormat


class Existing:
    """A damaged model is never up to date. What is sound of it can still start the next."""

    def __init__(self, output: Path) -> None:
        self._output = output
        self._folder: Folder | None = None
        self.damage: InputError | None = None
        self.origin: FolderOrigin | None = None
        try:
            self._folder = Folder(output)
            self._folder.verify()
        except NewerFormat:
            raise
        except InputError as damage:
            self.damage = damage
        try:
            self.origin = FolderOrigin(self._folder, whole=self.damage is None) if self._folder else None
        except InputError as damage:
            self.damage = damage

    @property
    def options(self) -> EarlierModel | None:
        """What --update inherits. None if the manifest itself is damaged."""
        if self.origin:
            return self.origin.options
        return EarlierModel.from_manifest(self._output, self._folder.manifest, None) if self._folder else None

    def baseline(self) -> Origin:
        """For a run that cannot go on without these topics."""
        if self.origin is None:
            assert self.damage is not None
            raise self.damage
        return self.origin

    def origin_for(self, request: Request) -> Origin | None:
        """For --update, which says why if it cannot keep the topics."""
        settings = request.settings
        if not (settings.topics or settings.model == "unigram" or settings.names_topics or request.running.init_from):
            self.baseline()
        if self.origin is None:
            log.warning(f"{self.damage} This run cannot keep its topics.")
            return None
        if not self.origin.fits(settings):
            log.warning(f"{self._output} holds {self.origin}, so this run cannot keep its topics.")
            return None
        if self.damage:
            log.warning(f"{self.damage} This run replaces the model.")
        return self.origin

    def is_current(self, request: Request, checksums: Checksums, contents: str | None = None) -> bool:
        """Whether it came from these very inputs and options. `contents` stands in for a corpus with no checksum."""
        if self.damage or self._folder is None or None in checksums.side_files:
            return False
        record = self._folder.manifest
        settings = request.settings
        if settings.starts == 1 and "starts" not in record.settings:  # format 1 had only single chains
            settings = replace(settings, starts=None)
        # An omitted schedule matches whichever the model ran, since formats 1 and 2 do not say if that was given.
        omitted = set(PLANNED_OPTIONS) - request.requested.keys()
        schedule = {name: value for name, value in record.settings.items() if name in omitted}
        fingerprints = {request.fingerprint(each, checksums) for each in (settings, replace(settings, **schedule))}
        if record.corpus is None or fingerprints.isdisjoint(record.fingerprints):
            return False
        if checksums.corpus:
            return checksums.corpus == record.corpus.sha256
        return contents is not None and contents == record.corpus.contents

    def freshened(self) -> Model:
        assert self._folder is not None
        os.utime(self._output / MANIFEST)  # so that Make sees the target as fresh
        model = Model.open(self._folder)
        model.up_to_date = True
        return model

    def close(self) -> None:
        if self._folder:
            self._folder.close()
