"""Decompression that reads every stream of a file, or fails."""

import bz2
import io
import lzma
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any, NamedTuple

lazy from xopen import xopen

READ_BYTES = 1 << 16


class _Codec(NamedTuple):
    suffix: str
    magic: bytes
    create_decompressor: Callable[[], bz2.BZ2Decompressor | lzma.LZMADecompressor]
    padding_multiple: int  # a run of null bytes after a stream must be a multiple of this


# `bz2.open` and `lzma.open` report end of file at padding, and at a later stream whose first block is corrupt.
# The gzip and zstd readers that xopen selects raise an error instead.
CODECS = (_Codec(".bz2", b"BZh", bz2.BZ2Decompressor, 1), _Codec(".xz", b"\xfd7zXZ\0", lzma.LZMADecompressor, 4))


class _MultiStreamReader(io.RawIOBase):
    def __init__(self, file: IO[bytes], codec: _Codec) -> None:
        self._file = file
        self._codec = codec
        self._decompressor = codec.create_decompressor()

    def readable(self) -> bool:
        return True

    def _skip_padding(self) -> bytes:
        """Return the first bytes of the next stream, or none at the end of the file."""
        padding_bytes = 0
        data = self._decompressor.unused_data or self._file.read(READ_BYTES)
        while data and not data.lstrip(b"\0"):
            padding_bytes += len(data)
            data = self._file.read(READ_BYTES)
        stream_start = data.lstrip(b"\0")
        padding_bytes += len(data) - len(stream_start)
        if padding_bytes % self._codec.padding_multiple:
            raise OSError(f"{padding_bytes:,} bytes of padding are not a multiple of {self._codec.padding_multiple}")
        return stream_start

    def readinto(self, buffer: Any) -> int:
        data = b""
        while not data:
            compressed = b""
            if self._decompressor.eof:
                if not (compressed := self._skip_padding()):
                    return 0
                self._decompressor = self._codec.create_decompressor()
            elif self._decompressor.needs_input and not (compressed := self._file.read(READ_BYTES)):
                raise EOFError("the file ends inside a stream")
            data = self._decompressor.decompress(compressed, len(buffer))
        buffer[: len(data)] = data
        return len(data)


def open_decompressed(file: IO[bytes], path: Path) -> IO[bytes]:
    """Return a reader of the decompressed bytes of `file`, by its first bytes or the suffix of `path`.

    A file that is not compressed is returned as it is.
    """
    if hasattr(file, "peek"):
        start = file.peek(8)
    else:
        start = file.read(8)
        file.seek(-len(start), io.SEEK_CUR)
    for codec in CODECS:
        if start.startswith(codec.magic) or path.suffix == codec.suffix:
            return io.BufferedReader(_MultiStreamReader(file, codec), READ_BYTES)
    return xopen(file, "rb", threads=0)
