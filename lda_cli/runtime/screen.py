"""Users' text must not move the cursor, recolour the terminal or set its title."""

import io
import re
from typing import IO, Any

CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
CONTROL_BYTES = re.compile(rb"[\x00-\x08\x0b-\x1f\x7f]|\xc2[\x80-\x9f]")  # in UTF-8, less tabs and line ends


def printable(text: str) -> str:
    """For one line of a message or one cell of a table."""
    return CONTROL.sub(" ", text)


class _Screen(io.RawIOBase):
    def __init__(self, terminal: IO[bytes]) -> None:
        self._terminal = terminal

    def writable(self) -> bool:
        return True

    def isatty(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._terminal.fileno()

    def write(self, data: Any) -> int:
        self._terminal.write(CONTROL_BYTES.sub(b" ", bytes(data)))
        self._terminal.flush()
        return memoryview(data).nbytes


def guarded(stream: IO[bytes]) -> IO[bytes]:
    """A stream that keeps control codes from a terminal. A file or a pipe still gets the exact text."""
    return io.BufferedWriter(_Screen(stream)) if stream.isatty() else stream
