"""Every stream of a compressed file is read, or the file is refused."""

import bz2
import gzip
import lzma
from compression import zstd

import pytest
from helpers import lda, write

from lda_cli.corpus.source import Source
from lda_cli.errors import InputError

CODECS = {"gz": gzip, "bz2": bz2, "xz": lzma, "zst": zstd}
FIRST, SECOND = "fig kiwi\n" * 20, "bolt nut\n" * 20


def compress_streams(suffix):
    return [CODECS[suffix].compress(text.encode()) for text in (FIRST, SECOND)]


@pytest.mark.parametrize("suffix", CODECS)
def test_concatenated_streams_are_all_read(suffix):
    first, second = compress_streams(suffix)
    data = first + CODECS[suffix].compress(b"") + second
    assert Source(write(f"a.{suffix}", data)).text() == FIRST + SECOND
    assert lda("prepare", "-", "-o", "-", stdin=data).stdout == FIRST + SECOND


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz"])
@pytest.mark.parametrize("padding_bytes", [4, 200_000])
def test_streams_after_padding_are_read(suffix, padding_bytes):
    data = bytes(padding_bytes).join([*compress_streams(suffix), b""])
    assert Source(write("no-suffix", data)).text() == FIRST + SECOND


def test_xz_padding_must_be_a_multiple_of_four():
    path = write("a.xz", bytes(3).join(compress_streams("xz")))
    assert "3 bytes of padding" in lda("prepare", path, "-o", "-", code=3).stderr


@pytest.mark.parametrize("suffix", CODECS)
def test_a_later_stream_with_a_corrupt_header_is_an_error(suffix):
    first, second = compress_streams(suffix)
    for index in range(3):
        corrupt = bytearray(second)
        corrupt[index] ^= 0x40
        with pytest.raises(InputError, match="damaged or cut short"):
            Source(write(f"a.{suffix}", first + corrupt)).text()


@pytest.mark.parametrize("suffix", CODECS)
def test_a_later_stream_that_is_truncated_is_an_error(suffix):
    first, second = compress_streams(suffix)
    for length in range(1, len(second)):
        with pytest.raises(InputError, match="damaged or cut short"):
            Source(write(f"a.{suffix}", first + second[:length])).text()
