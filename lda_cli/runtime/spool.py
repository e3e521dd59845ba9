"""A place to keep more arrays than memory should hold."""

import os
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator
from typing import IO, Any, NamedTuple

import numpy as np

from lda_cli.runtime.arrays import Array

type Arrays = tuple[Array, ...]
SPOOL_BYTES = 1 << 22


class _Place(NamedTuple):
    start: int
    length: int
    dtype: np.dtype[Any]


class Spool[Record: Arrays]:
    """A sequence of records of flat arrays, which moves to a nameless temporary file once it is large.

    Any number of threads or forked processes may read it at once. It pickles as its records.
    """

    def __init__(self, make: Callable[..., Record], records: Iterable[Record] = ()) -> None:
        self._make = make
        self._held: list[Record] = []
        self._bytes = 0
        self._file: IO[bytes] | None = None
        self._places: list[list[_Place]] = []
        self.extend(records)

    def append(self, record: Record) -> None:
        self._bytes += sum(array.nbytes for array in record)
        if self._bytes <= SPOOL_BYTES:
            self._held.append(self._make(*(array.copy() for array in record)))
            return
        if self._file is None:
            self._file = tempfile.TemporaryFile()  # noqa: SIM115
            weakref.finalize(self, self._file.close)
        for waiting in (*self._held, record):
            self._places.append([self._write(self._file, array) for array in waiting])
        self._held = []
        self._file.flush()

    @staticmethod
    def _write(file: IO[bytes], array: Array) -> _Place:
        place = _Place(file.tell(), len(array), array.dtype)
        file.write(np.ascontiguousarray(array).data)
        return place

    def _read(self, place: _Place) -> Array:
        assert self._file is not None
        array = np.empty(place.length, place.dtype)
        unread = array.view(np.uint8).data
        while len(unread):
            start = place.start + array.nbytes - len(unread)
            unread = unread[os.preadv(self._file.fileno(), [unread], start) :]
        return array

    def __iter__(self) -> Iterator[Record]:
        yield from self._held
        for places in self._places:
            yield self._make(*map(self._read, places))

    def __reduce__(self) -> tuple[Any, ...]:
        return Spool, (self._make,), None, iter(self)

    def extend(self, records: Iterable[Record]) -> None:
        for record in records:
            self.append(record)
