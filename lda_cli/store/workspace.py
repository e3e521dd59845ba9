"""One run's hold on an output folder: what it may replace, and publishing a new version in one step."""

import contextlib
import ctypes
import errno
import os
import shutil
import stat
import sys
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from lda_cli.errors import LdaError, UsageError
from lda_cli.runtime import signals
from lda_cli.store.disk import UNSUPPORTED, copy_access, sync, where_possible
from lda_cli.store.files import would_change
from lda_cli.store.folder import MANIFEST, NAMES, SET_ASIDE, our_files, work_folder
from lda_cli.store.lock import locked

EDITED = {NAMES, SET_ASIDE}  # a run may rewrite these, once it has read them
AT_FDCWD = -100
RENAME_EXCHANGE = 2  # and RENAME_SWAP on macOS


def exchange(first: Path, second: Path) -> bool:
    """Swap two folders in one step. False where the system or the file system cannot."""
    libc = ctypes.CDLL(None, use_errno=True)
    if sys.platform == "darwin":
        failed = libc.renamex_np(os.fsencode(first), os.fsencode(second), RENAME_EXCHANGE)
    elif hasattr(libc, "renameat2"):
        failed = libc.renameat2(AT_FDCWD, os.fsencode(first), AT_FDCWD, os.fsencode(second), RENAME_EXCHANGE)
    else:
        return False
    if failed and (code := ctypes.get_errno()) not in (*UNSUPPORTED, errno.EXDEV):
        raise OSError(code, os.strerror(code), str(second))
    return not failed


def _link_or_copy(source: str | Path, target: str | Path) -> None:
    try:
        os.link(source, target, follow_symlinks=False)  # a link, so that a log being appended to stays the same file
    except OSError:
        shutil.copy2(source, target, follow_symlinks=False)
        if not Path(target).is_symlink():
            sync(Path(target))


def _users_files(folder: Path, ours: Collection[str]) -> list[Path]:
    # NFS keeps a deleted file under such a name while it is open.
    return [path for path in folder.iterdir() if path.name not in ours and not path.name.startswith(".nfs")]


def _is_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def _copy(paths: Iterable[Path], target: Path) -> None:
    for path in paths:
        if _is_folder(path):
            shutil.copytree(path, target / path.name, symlinks=True, copy_function=_link_or_copy)
        else:
            _link_or_copy(path, target / path.name)
    for folder, _, _ in os.walk(target):
        sync(Path(folder))


def _rescue(old: Path, current: Path, ours: Collection[str] = ()) -> None:
    """Move over whatever the user added to the old folder while it was being replaced."""
    if not current.is_dir():
        return
    for path in _users_files(old, ours):
        if not os.path.lexists(current / path.name):
            shutil.move(path, current / path.name)
        elif _is_folder(path):
            _rescue(path, current / path.name)


def _remove(folder: Path, ignore_errors: bool = False) -> None:
    for parent, children, _ in os.walk(folder):  # a user's read-only subfolder must not block every later run
        for child in (Path(parent, name) for name in children):
            if not child.is_symlink() and not os.access(child, os.W_OK | os.X_OK):
                child.chmod(0o700)
    if folder.exists():
        shutil.rmtree(folder, ignore_errors)


class Workspace:
    def __init__(self, output: Path) -> None:
        self.name = output
        self.output = output.resolve()
        if self.output.is_mount() or Path.cwd().is_relative_to(self.output):
            raise UsageError(f"{output} is in use as a mount point or the current folder. Name a folder inside it.")
        self.work = work_folder(self.output)
        self.checkpoint = self.work / "checkpoint.npz"
        self.published = False
        self._new = self.work / "new"
        self._old = self.work / "old"
        self._copying = self.work / "copying"  # becomes `old`, where the output cannot be moved there
        self._emptying = self.work / "emptying"  # marks that the output is then being removed
        self._swapping = self.work / "swapping"  # marks that `new` or `old` may have been the output

    @contextlib.contextmanager
    def held(self, inputs: Iterable[Path], *, generated: bool = False) -> Iterator[None]:
        """Lock the output, clear what a dead run left, and refuse an output that cannot be replaced."""
        with locked(self.work, self.name):
            try:
                self.tidy()
                self._check(inputs, generated)
                yield
            finally:
                self.tidy()

    def _check(self, inputs: Iterable[Path], generated: bool) -> None:
        if self.output.exists() and not self.output.is_dir():
            raise UsageError(f"{self.name} is a file. Name a folder for the model.")
        ours = our_files(self.output)
        if ours is None and self.output.exists() and any(self.output.iterdir()):
            raise UsageError(f"{self.name} is not empty and holds no model, so it is left alone. Name another folder.")
        if ours and generated != ("corpus.txt" in ours):
            held = "a trained model" if generated else "a generated corpus"
            raise UsageError(f"{self.name} holds {held}, so it is left alone. Name another folder.")
        if self.output.exists() and not os.access(self.output, os.W_OK | os.X_OK):
            raise LdaError(f"{self.name}: cannot write here: Permission denied.")
        for source in inputs:
            written = [MANIFEST] if source.is_dir() else ours or ()
            if any(would_change(source, self.output / name) for name in written):
                raise UsageError(f"Writing {self.name} would change the input {source}. Name another folder.")

    def refuse_to_overwrite(self, names: Iterable[str]) -> None:
        ours = our_files(self.output) or set()
        for name in names:
            if name not in ours and os.path.lexists(self.output / name):
                raise UsageError(f"{self.name / name} is not one of the model's files, but would be replaced. Move it.")

    def tidy(self) -> None:
        """Leave a whole model at the output, wherever a run stopped, and clear the rest away."""
        if self._emptying.exists():
            self._finish_emptying()
        if self._old.exists() and not self.output.exists():
            self._old.rename(self.output)
        for leftover in (self._new, self._old):
            if self._swapping.exists() and (ours := our_files(leftover)):
                _rescue(leftover, self.output, ours | EDITED)  # names are for that folder's topics alone
        for leftover in (self._new, self._old, self._copying):
            if leftover.exists():  # in one step, so that half of it is never taken for a model
                leftover.rename(self.work / f"discarded-{os.urandom(4).hex()}")
        for discarded in self.work.glob("discarded-*"):
            _remove(discarded, ignore_errors=True)  # on NFS a file stays while a reader has it open
        for leftover in (self._swapping, *self.work.glob(".*.partial")):
            leftover.unlink(missing_ok=True)

    def _set_aside(self) -> None:
        try:
            self.output.rename(self._old)
        except OSError as error:
            if error.errno != errno.EXDEV:
                raise
            # An overlay cannot move a folder out of its lower layer, so the folder is copied and removed.
            self._copying.mkdir()
            copy_access(self.output, self._copying)
            _copy(self.output.iterdir(), self._copying)
            self._copying.rename(self._old)
            self._emptying.touch()
            sync(self.work)
            self._finish_emptying()

    def _finish_emptying(self) -> None:
        if self.output.exists():
            (self.output / MANIFEST).unlink(missing_ok=True)  # from here on, readers turn to the copy
            _rescue(self.output, self._old)
            _remove(self.output)
        self._emptying.unlink()
        sync(self.work)

    def _keep_access(self) -> None:
        """Each new file is as open as the one that it replaces, or else as the most private of the old ones."""
        old = [path for name in (*(our_files(self.output) or ()), *EDITED) if (path := self.output / name).is_file()]
        most_private = min(old, key=lambda path: path.stat().st_mode & 0o077, default=None)
        for path in self._new.iterdir():
            if like := self.output / path.name if self.output / path.name in old else most_private:
                copy_access(like, path)
        copy_access(self.output, self._new)

    @contextlib.contextmanager
    def publishing(self) -> Iterator[Path]:
        """Yield an empty folder, which becomes the output if the block succeeds."""
        self._new.mkdir()
        if self.output.exists():
            copy_access(self.output, self._new)  # so that new files get its group and its default access list
            with where_possible():  # and nobody reads them until they have their own modes
                self._new.chmod(stat.S_IMODE(self._new.stat().st_mode) & ~0o077)
        yield self._new
        carried = []
        if self.output.exists():
            written = {path.name for path in self._new.iterdir()}
            self.refuse_to_overwrite(written - EDITED)
            self._keep_access()
            carried = _users_files(self.output, written | (our_files(self.output) or set()))
        _copy(carried, self._new)
        with signals.deferred():
            self._swapping.touch()
            if not self.output.exists():
                self._new.rename(self.output)
            elif not exchange(self._new, self.output):
                self._set_aside()
                self._new.rename(self.output)
            self.published = True
            sync(self.output.parent)
            self.checkpoint.unlink(missing_ok=True)
            self.tidy()
