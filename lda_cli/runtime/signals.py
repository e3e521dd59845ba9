"""SIGINT, SIGTERM and (unless under nohup) SIGHUP, held back until the work in hand can be saved.

Only the command line installs handlers, with `handled`. Without it, the rest of this module does nothing.
"""

import contextlib
import signal
import threading
from collections.abc import Iterator

from lda_cli.errors import Interrupted

_caught: list[int] = []
_holds: list[None] = []


def _catch(number: int, _: object) -> None:
    _caught.append(number)
    if not _holds:
        raise Interrupted(number)


@contextlib.contextmanager
def handled() -> Iterator[None]:
    """Make a signal raise Interrupted."""
    numbers = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        numbers.append(signal.SIGHUP)
    if threading.current_thread() is not threading.main_thread():
        numbers = []
    previous = {number: signal.signal(number, _catch) for number in numbers}
    try:
        yield
    except Exception:
        _raise_if_pending()  # an import that a signal breaks off fails with some error of its own
        raise
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
        _caught.clear()


def pending() -> bool:
    return bool(_caught)


def _raise_if_pending() -> None:
    if _caught:
        raise Interrupted(_caught[0]) from None


@contextlib.contextmanager
def deferred() -> Iterator[None]:
    """Raise Interrupted only at the end of the block, which can ask what is `pending`."""
    _holds.append(None)
    try:
        yield
    finally:
        _holds.pop()
    _raise_if_pending()


@contextlib.contextmanager
def ignored() -> Iterator[None]:
    with deferred():
        yield
        _caught.clear()
