"""Messages and progress bars on stderr."""

import contextlib
import logging
import sys
from collections.abc import Iterator

lazy from tqdm import tqdm

from lda_cli.runtime import progress
from lda_cli.runtime.screen import printable


class Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = f"{record.levelname.capitalize()}: " if record.levelno >= logging.WARNING else ""
        with contextlib.suppress(OSError):  # a closed stderr must not stop a run
            print(
                ("\r\x1b[K" if sys.stderr.isatty() else "") + prefix + printable(record.getMessage()), file=sys.stderr
            )


@contextlib.contextmanager
def _bar(label: str, unit: str, total: int | None = None, done: int = 0) -> Iterator[progress.Advance]:
    scaled = total is None or total > 99_999
    with tqdm(desc=label, unit=unit, total=total, initial=done, unit_scale=scaled, leave=False, delay=0.2) as bar:
        yield bar.update


def set_up(quiet: bool, verbose: bool) -> None:
    progress.log.handlers = [Messages()]
    progress.log.propagate = False
    progress.log.setLevel(logging.WARNING if quiet else logging.DEBUG if verbose else logging.INFO)
    progress.bar = _bar if sys.stderr.isatty() and not quiet else progress.no_bar


def is_quiet() -> bool:
    return not progress.log.isEnabledFor(logging.INFO)
