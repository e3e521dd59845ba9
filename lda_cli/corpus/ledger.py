"""Checksums of inputs: of what is on disk now, and of the bytes that a run really read."""

import contextlib
import hashlib
import io
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any, NamedTuple

from lda_cli.errors import InputError

CLUTTER = ("thumbs.db", "desktop.ini", "__macosx")


def is_hidden(name: str) -> bool:
    """Whether a folder's reader passes over this file or subfolder."""
    return name.startswith((".", "~$")) or name.endswith("~") or name.lower() in CLUTTER


def files_in(folder: Path) -> list[Path]:
    """A folder's documents, in order. Links are followed."""

    def walk(here: Path, above: list[os.stat_result]) -> Iterator[Path]:
        if any(os.path.samestat(here.stat(), other) for other in above):
            raise InputError(here, "this link leads back to a folder above it.")
        for entry in list(os.scandir(here)):
            path = here / entry.name
            if is_hidden(entry.name):
                continue
            if entry.is_symlink() and not path.exists():
                raise InputError(path, f"a broken link, to {path.readlink()}. Mend it or remove it.")
            if entry.is_dir():
                yield from walk(path, [*above, here.stat()])
            elif entry.is_file():
                yield path

    return sorted(walk(folder, []))


def is_stream(path: Path) -> bool:
    """Whether it can be read only once."""
    return str(path) in ("-", "/dev/stdin") or not (path.is_file() or path.is_dir())


def _of_folder(folder: Path, files: list[Path], of_file: Callable[[Path], str | None]) -> str:
    listing = [(str(file.relative_to(folder)), of_file(file)) for file in files]
    return hashlib.sha256(ascii(listing).encode()).hexdigest()


def checksum(path: Path) -> str | None:
    """SHA-256 of a file, or of a folder's names and files. None for a stream."""
    if is_stream(path):
        return None
    if path.is_dir():
        return _of_folder(path, files_in(path), checksum)
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def combined(checksums: list[str | None]) -> str | None:
    """One checksum for a corpus of one or more files and folders. None if any is unknown."""
    if not checksums or None in checksums:
        return None
    return checksums[0] if len(checksums) == 1 else hashlib.sha256(ascii(checksums).encode()).hexdigest()


def _stamp(path: Path) -> tuple[int, ...] | None:
    """Changes whenever the file does. None for a stream, or a file that has gone."""
    if is_stream(path):
        return None
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _changed(path: Path) -> InputError:
    return InputError(path, "it changed while it was being read. Run again once it is fully written.")


class _Hashing(io.RawIOBase):
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.name = getattr(file, "name", "")  # its suffix says how it is compressed
        self.hash = hashlib.sha256()
        self._ended = False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = b"" if self._ended else self._file.read(len(buffer))
        self._ended = len(data) < len(buffer)  # a terminal would wait for a second Ctrl-D
        self.hash.update(data)
        buffer[: len(data)] = data
        return len(data)


class _Entry(NamedTuple):
    sha256: str | None
    stamp: tuple[int, ...] | None  # from before the first byte was read


class Ledger:
    """What one run has read."""

    def __init__(self) -> None:
        self._files: dict[Path, _Entry] = {}
        self._folders: dict[Path, list[Path]] = {}
        self._expected: dict[Path, str | None] = {}

    def look_ahead(self, path: Path) -> str | None:
        """The checksum of something that is yet to be read, and must then be the same."""
        self._expected[path] = checksum(path)
        return self._expected[path]

    @contextlib.contextmanager
    def reading(self, path: Path, file: IO[bytes]) -> Iterator[IO[bytes]]:
        """The same file, entered here if the block runs to its end."""
        stamp = _stamp(path)
        hashing = _Hashing(file)
        yield io.BufferedReader(hashing, 1 << 16)
        hashing.readall()  # a decompressor may leave some padding unread
        self._files[path] = _Entry(hashing.hash.hexdigest(), stamp)

    def enter_file(self, path: Path) -> None:
        """For a file that is about to be read out of order."""
        stamp = _stamp(path)
        self._files[path] = _Entry(checksum(path), stamp)

    def enter_folder(self, folder: Path, files: list[Path]) -> None:
        self._folders[folder] = files

    def checksum(self, path: Path) -> str | None:
        """As `checksum`, of what was read."""
        if path in self._folders:
            return _of_folder(path, self._folders[path], self._of_file_in_folder)
        if path not in self._files:
            raise _changed(path)  # it has gone, or another file has taken its place
        return self._files[path].sha256

    def _of_file_in_folder(self, path: Path) -> str | None:
        if path not in self._files:  # the reader passed over it
            self.enter_file(path)
        return self._files[path].sha256

    def _differences(self) -> Iterator[Path]:
        for path, entry in self._files.items():
            touched = entry.stamp is not None and _stamp(path) != entry.stamp
            if touched and checksum(path) != entry.sha256:
                yield path
        yield from (folder for folder, files in self._folders.items() if files_in(folder) != files)
        yield from (path for path, sha256 in self._expected.items() if sha256 not in (None, self.checksum(path)))

    def confirm(self) -> None:
        """Raise unless everything is still as it was read."""
        for path in self._differences():
            raise _changed(path)
