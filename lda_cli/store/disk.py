"""Making what is written last, on file systems that each lack something."""

import contextlib
import errno
import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import IO

UNSUPPORTED = (errno.EINVAL, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP)


@contextlib.contextmanager
def where_possible() -> Iterator[None]:
    """For steps that some file systems refuse. CIFS can neither sync a folder nor change a mode."""
    try:
        yield
    except OSError as error:
        if error.errno not in (*UNSUPPORTED, errno.EPERM):
            raise


@contextlib.contextmanager
def naming(path: Path) -> Iterator[None]:
    """A failed write does not say which file it was."""
    try:
        yield
    except OSError as error:
        error.filename = error.filename or str(path)
        raise


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        with naming(path), where_possible():
            os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextlib.contextmanager
def durable(path: Path) -> Iterator[IO[bytes]]:
    with naming(path), path.open("wb") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())


def copy_access(source: Path, target: Path) -> None:
    """Give `target` the owner, group, mode and access list of `source`, as far as this user may."""
    wanted = source.stat()
    own = target.stat()
    with where_possible():
        os.chown(target, -1, wanted.st_gid)
    with where_possible():
        shutil.copystat(source, target)
    with where_possible():
        os.utime(target, ns=(own.st_atime_ns, own.st_mtime_ns))  # copystat brought the old times too
    with where_possible():
        os.chown(target, wanted.st_uid, -1)
