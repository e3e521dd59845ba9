"""Replacing one or more files, all or none."""

import contextlib
import fcntl
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Self

from lda_cli.runtime import signals
from lda_cli.store.disk import copy_access, sync

DESCRIPTOR_DIRECTORY = Path("/proc/self/fd")


def _remove_abandoned_files(path: Path) -> None:
    """Remove the temporary versions of `path` that dead processes left."""
    for other in path.parent.iterdir():
        if found := re.fullmatch(rf"\.{re.escape(path.name)}\.([0-9]{{1,7}})\.(partial|backup)", other.name):
            try:
                os.kill(int(found[1]), 0)
            except ProcessLookupError:
                other.unlink(missing_ok=True)
            except PermissionError:
                pass


def _open_anonymous_file(directory: Path) -> int | None:
    """Return the descriptor of a file with no name, which can be linked later. None where that is unsupported."""
    if hasattr(os, "O_TMPFILE") and DESCRIPTOR_DIRECTORY.is_dir():
        with contextlib.suppress(OSError):
            return os.open(directory, os.O_TMPFILE | os.O_WRONLY, 0o666)
    return None


class _StagedFile:
    """The next version of `target`. It has no name while it is written, so that SIGKILL leaves no data behind."""

    def __init__(self, target: Path, cleanup: contextlib.ExitStack) -> None:
        self._target = target
        self.path = target.resolve()
        self.partial = self.path.with_name(f".{self.path.name}.{os.getpid()}.partial")
        self.backup = self.partial.with_suffix(".backup")
        self.path.parent.mkdir(parents=True, exist_ok=True)
        _remove_abandoned_files(self.path)
        self.partial.unlink(missing_ok=True)  # a dead process may have had this process id
        cleanup.callback(self.partial.unlink, missing_ok=True)
        descriptor = _open_anonymous_file(self.path.parent)
        self._location = self.partial if descriptor is None else DESCRIPTOR_DIRECTORY / str(descriptor)
        with self.attribute_errors():
            if descriptor is None:
                descriptor = os.open(self.partial, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666)
            cleanup.callback(os.close, descriptor)
            self.descriptor = descriptor
            if self.path.exists():
                copy_access(self.path, self._location)

    @contextlib.contextmanager
    def attribute_errors(self) -> Iterator[None]:
        """Make an OSError about the temporary file name the target instead."""
        try:
            yield
        except OSError as error:
            if not error.filename or str(error.filename) in (str(self.partial), str(self._location)):
                error.filename = str(self._target)
            raise

    def link_partial(self) -> None:
        """Give the file its temporary name, if it has none."""
        if self._location != self.partial:
            with self.attribute_errors():
                os.link(self._location, self.partial, follow_symlinks=True)


class Transaction(contextlib.ExitStack):
    """Staged files replace their targets when the block succeeds.

    A failure leaves every old file. SIGKILL during the final renames may leave some targets missing, but never an old
    one beside a new one.
    """

    def __enter__(self) -> Self:
        self._files: list[_StagedFile] = []
        self._cleanup = self.enter_context(contextlib.ExitStack())
        self.push(lambda error_type, *_: None if error_type or not self._files else self._commit_files())
        return self

    @contextlib.contextmanager
    def stage_file(self, target: Path) -> Iterator[IO[bytes]]:
        """Yield an empty file that will replace `target`, with the same owner and permissions."""
        staged = _StagedFile(target, self._cleanup)
        with staged.attribute_errors():
            with os.fdopen(staged.descriptor, "wb", closefd=False) as file:
                yield file
            os.fsync(staged.descriptor)
        self._files.append(staged)

    def _commit_files(self) -> None:
        if len(self._files) == 1:
            (staged,) = self._files
            staged.link_partial()
            with staged.attribute_errors():
                staged.partial.replace(staged.path)
        else:
            self._lock_directory(self._files[0].path.parent)
            with signals.deferred():
                self._replace_all()
        for directory in {staged.path.parent for staged in self._files}:
            sync(directory)

    def _lock_directory(self, directory: Path) -> None:
        """Keep concurrent commits from interleaving their renames, on file systems that have locks."""
        descriptor = os.open(directory, os.O_RDONLY)
        self._cleanup.callback(os.close, descriptor)
        with contextlib.suppress(OSError):
            fcntl.flock(descriptor, fcntl.LOCK_EX)

    def _replace_all(self) -> None:
        for staged in self._files:
            staged.link_partial()
        with contextlib.ExitStack() as rollback:
            for staged in self._files:
                if staged.path.exists():
                    staged.path.replace(staged.backup)
                    rollback.callback(staged.backup.replace, staged.path)
            for staged in self._files:
                with staged.attribute_errors():
                    staged.partial.replace(staged.path)
                rollback.callback(staged.path.unlink)
            rollback.pop_all()
        for staged in self._files:
            with contextlib.suppress(OSError):  # the commit is complete, and the next run removes what is left
                staged.backup.unlink()
