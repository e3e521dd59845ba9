"""Reading a model folder: one version of it, verified."""

import contextlib
import hashlib
import io
import json
import os
import stat
import weakref
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from lda_cli.errors import InputError
from lda_cli.models.manifest import FORMAT, Manifest
from lda_cli.settings import MODELS
from lda_cli.settings.limits import MAX_TOPICS
lazy from lda_cli.corpus.source import Source

MANIFEST = "model.json"
CONFIG = "config.yaml"  # never read back, and people edit it for their next run
TOKENS = "state.tokens.npz"  # may be deleted: only the MALLET export needs it
CONTENT_KEYS = "state.keys.npz"  # may be deleted: documents are then recognised by their ids and lengths
OPTIONAL_FILES = (TOKENS, CONTENT_KEYS)
# These two are the user's to edit, so the manifest does not list them.
NAMES = "names.tsv"
SET_ASIDE = "names.set-aside.tsv"
FIRST_SEEN = "state.names.json"
REGRESSION = "state.covariates.json"
TABLE_FILES = {
    "tsv": ("theta.tsv", "phi.tsv"),
    "npy": ("theta.npy", "phi.npy", "words.tsv"),
    "sparse": ("theta.sparse.tsv", "phi.tsv"),
}


class NewerFormat(InputError):
    """Written by a later release."""


def work_folder(output: Path) -> Path:
    """Beside the output: its lock, its checkpoint and the next version."""
    return output.with_name(f".{output.name}.work")


def our_files(folder: Path) -> set[str] | None:
    """The names in a folder that we wrote. None if it is not a model folder at all."""
    with contextlib.suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
        manifest = json.loads((folder / MANIFEST).read_bytes())
        # The damage may lie in the list itself. An edit elsewhere leaves it good.
        is_sound = manifest.get("checksum") == seal(manifest) or all((folder / n).exists() for n in manifest["files"])
        if manifest["program"].startswith("lda-cli") and is_sound:
            return {MANIFEST, *manifest["files"]}
    # With a damaged manifest, our state files still show whose folder it is.
    if (folder / "state.topics.npz").is_file():
        states = (path.name for path in folder.glob("state.*") if path.suffix in (".npz", ".json"))
        tables = (*names for names in TABLE_FILES.values())
        return {MANIFEST, "trace.tsv", "topics.tsv", "documents.tsv", CONFIG, *tables, *states}
    return None


def seal(manifest: dict[str, Any]) -> str:
    """The checksum that a manifest keeps of the rest of itself."""
    content = {key: value for key, value in manifest.items() if key != "checksum"}
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def _parse(name: Path, data: bytes) -> Manifest:
    try:
        content = json.loads(data)
        if content["format"] > FORMAT:
            raise NewerFormat(
                name, f"this is format {content['format']}, and this lda reads up to {FORMAT}. Upgrade lda."
            )
        if content["checksum"] != seal(content):
            raise InputError(name, "changed since it was written: its checksum does not match.")
        manifest = Manifest.from_json(content)
    except ValueError, KeyError, TypeError, AttributeError, RecursionError:
        raise InputError(name, "damaged, or not written by lda.") from None
    known = manifest.model in MODELS and 1 <= manifest.topics <= MAX_TOPICS
    if not known or any("/" in file for file in manifest.files):
        raise InputError(name, "damaged: it does not describe a model.")
    return manifest


class _Reader(io.RawIOBase):
    """Reads a descriptor from a position of its own, so that several can be open on one file."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = 0) -> int:
        origins = {os.SEEK_SET: 0, os.SEEK_CUR: self._position, os.SEEK_END: os.fstat(self._descriptor).st_size}
        self._position = max(0, origins[whence] + offset)
        return self._position

    def readinto(self, buffer: Any) -> int:
        self._position += (count := os.preadv(self._descriptor, [buffer], self._position))
        return count


class Folder:
    """Holds every file open from the start, so a retrain that replaces the folder changes nothing here."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path).parent if Path(path).name == MANIFEST and Path(path).is_file() else Path(path)
        self._descriptors: dict[str, int] = {}
        self._verified: set[str] = set()
        self._closer = contextlib.ExitStack()
        weakref.finalize(self, self._closer.close)
        while not self._open_all():
            self.close()

    def close(self) -> None:
        self._descriptors.clear()
        self._closer.close()

    def error(self, name: str, cause: str) -> InputError:
        return InputError(self.path / name, cause)

    def _current(self) -> Path:
        """Where the file system cannot swap folders, the old model is set aside for an instant."""
        resolved = self.path.resolve()
        if resolved.name and not (resolved / MANIFEST).exists() and (work_folder(resolved) / "old").exists():
            return work_folder(resolved) / "old"
        return self.path

    def _open(self, name: str | Path, folder: int | None = None) -> int | None:
        try:
            descriptor = os.open(name, os.O_RDONLY | os.O_NONBLOCK, dir_fd=folder)
        except FileNotFoundError, NotADirectoryError:
            return None
        self._closer.callback(os.close, descriptor)
        return descriptor if folder is None or stat.S_ISREG(os.fstat(descriptor).st_mode) else None

    def _was_replaced(self, folder: int | None) -> bool:
        try:
            now = self._current().stat()
        except FileNotFoundError, NotADirectoryError:
            return False
        return folder is None or not os.path.samestat(os.fstat(folder), now)

    def _open_all(self) -> bool:
        """False if the folder was replaced while we opened it."""
        folder = self._open(self._current())
        manifest = None if folder is None else self._open(MANIFEST, folder)
        if manifest is None:
            if self._was_replaced(folder):
                return False
            raise InputError(self.path, f"not a model folder: there is no {MANIFEST} in it.")
        self.manifest = _parse(self.path / MANIFEST, _Reader(manifest).readall())
        for name in self.manifest.files:
            if (descriptor := self._open(name, folder)) is not None:
                self._descriptors[name] = descriptor
            elif self._was_replaced(folder):
                return False
        names = self._open(NAMES, folder)
        self.names = None if names is None else Source(self.path / NAMES, content=_Reader(names).readall())
        return names is not None or not self._was_replaced(folder)

    def __contains__(self, name: str) -> bool:
        return name in self._descriptors

    def _check_size(self, name: str) -> None:
        if name not in self:
            raise self.error(name, "missing.")
        size = os.fstat(self._descriptors[name]).st_size
        if size != (written := self.manifest.files[name].bytes):
            raise self.error(name, f"cut short or edited: {size:,} bytes, where {written:,} were written.")

    def check_sizes(self) -> None:
        """Quick, whatever the size of the model."""
        for name in self.manifest.files:
            if name != CONFIG and (name not in OPTIONAL_FILES or name in self):
                self._check_size(name)

    def _verify(self, name: str) -> None:
        self._check_size(name)
        if name not in self._verified:
            with io.BufferedReader(_Reader(self._descriptors[name])) as file:
                if hashlib.file_digest(file, "sha256").hexdigest() != self.manifest.files[name].sha256:
                    raise self.error(name, "changed since it was written: its checksum does not match.")
            self._verified.add(name)

    def verify(self) -> None:
        """Raise unless every file is as it was written."""
        for name in self.manifest.files:
            if name != CONFIG:
                self._verify(name)

    @contextlib.contextmanager
    def open(self, name: str, faults: tuple[type[Exception], ...] = (ValueError,)) -> Iterator[IO[bytes]]:
        """A verified file. Any of `faults` raised while it is read is reported against it."""
        self._verify(name)
        try:
            with io.BufferedReader(_Reader(self._descriptors[name]), 1 << 16) as file:
                yield file
        except faults as error:
            raise self.error(name, f"damaged ({error}).") from None
