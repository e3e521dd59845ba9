"""The lock that keeps two runs from writing one output."""

import contextlib
import errno
import fcntl
import os
from collections.abc import Iterator
from pathlib import Path

lazy import filelock

from lda_cli.errors import BusyError, LdaError
from lda_cli.store.disk import UNSUPPORTED, naming

ATTEMPTS = 100  # the run before us may be removing the folder and its lock at this very moment


def _busy(output: Path, advice: str = "") -> BusyError:
    if {"PMI_RANK", "PMIX_RANK"} & os.environ.keys():
        advice = " Under mpiexec, add --mpi."
    return BusyError(f"another run is writing {output}.{advice}")


def _make_folder(work: Path, output: Path) -> None:
    if work.is_symlink() or work.is_file():
        raise LdaError(f"{work} is in the way: lda needs that name for a folder of its own. Remove it.")
    try:
        work.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        just_removed = isinstance(error, FileExistsError) and error.filename == str(work)
        if not just_removed:
            raise LdaError(f"{output}: cannot write here: {error.strerror}.") from None


@contextlib.contextmanager
def _marked(marker: Path, output: Path) -> Iterator[None]:
    """For file systems without locks: a file that names its process, and is taken over once that is dead."""
    lock = filelock.SoftFileLock(marker, blocking=False)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise _busy(output, f" If that run died on another machine, remove {marker}.") from None
    try:
        yield
    finally:
        lock.release()


def _take(stack: contextlib.ExitStack, path: Path, output: Path) -> bool:
    """False if the file was removed under us."""
    try:
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_NOFOLLOW, 0o666)
        stack.callback(os.close, descriptor)
        with naming(path):
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return os.path.samestat(os.fstat(descriptor), path.stat())
    except BlockingIOError:
        raise _busy(output) from None
    except FileNotFoundError:
        return False
    except OSError as error:
        if error.errno not in (*UNSUPPORTED, errno.ENOLCK):
            raise
    stack.enter_context(_marked(path.with_name("lock.owner"), output))
    return True


@contextlib.contextmanager
def locked(work: Path, output: Path) -> Iterator[None]:
    """Hold the lock in the folder `work`, which is made if need be and removed if it ends up empty."""
    path = work / "lock"
    with contextlib.ExitStack() as stack:
        for _ in range(ATTEMPTS):
            _make_folder(work, output)
            if _take(stack, path, output):
                break
            stack.close()
        else:
            raise _busy(output)
        try:
            yield
        finally:
            path.unlink(missing_ok=True)
            stack.close()  # NFS keeps an open file in the folder
            with contextlib.suppress(OSError):  # it stays if it holds a checkpoint
                work.rmdir()
