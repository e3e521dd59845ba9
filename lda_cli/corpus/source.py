"""A file, compressed or not, as lines of text."""

import contextlib
import functools
import io
import itertools
import lzma
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from lda_cli.errors import InputError
from lda_cli.settings.limits import MAX_LINE_CHARACTERS
lazy from lda_cli.corpus.decompression import open_decompressed
lazy from lda_cli.corpus.ledger import Ledger, files_in

CHUNK_CHARACTERS = 1 << 19
COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
TAR_MARK_AT = 257
# How some binary files start, with what to say of each.
BINARY = {
    b"PK\3\4": "a zip file, such as a workbook or a Word file. Save it as text or CSV, or pass --input-format xlsx.",
    b"\xd0\xcf": "an old or locked Excel or Word file. Save it as .xlsx, CSV or text.",
    b"%PDF": "a PDF. Save its text first, for example with pdftotext.",
    b"PAR1": "a Parquet file. Pass --input-format parquet.",
    b"\xac\xed": "this is MALLET's binary format. Give the text that it was imported from.",
}


def plain_name(path: Path) -> Path:
    """The name without its compression suffix."""
    return path.with_suffix("") if path.suffix.lower() in COMPRESSED else path


def _is_damage(error: Exception) -> bool:
    """Whether a decompressor raised this. Each library has its own class, and some are optional."""
    if isinstance(error, OSError):
        return error.errno is None
    named = type(error).__name__ in ("ZstdError", "IsalError", "error")
    return named or isinstance(error, EOFError | zlib.error | lzma.LZMAError)


class Place:
    """Where documents come from, for messages."""

    keeps_rows = False  # whether readers should also give the rows just as the file has them

    def __init__(self, name: str, unit: str) -> None:
        self.name = name
        self.unit = unit

    def error(self, cause: str, line: int | None = None) -> InputError:
        return InputError(self.name, cause, line, self.unit)


class Source(Place):
    """`encoding` is None for a file that --encoding does not apply to, which is UTF-8.

    `content` is the file's bytes, if they have already been read.
    """

    def __init__(
        self, path: str | Path, encoding: str | None = None, ledger: Ledger | None = None, content: bytes | None = None
    ) -> None:
        self.path = Path(path)
        self._content = content
        self.is_stdin = str(path) == "-"
        super().__init__("stdin" if self.is_stdin else str(path), "line")
        self.encoding = encoding or "utf-8"
        self.ledger = ledger
        self._advice = "Save it as UTF-8."
        if encoding:
            self._advice = "Name its encoding with --encoding (such as cp1252 or utf-16)."
        if self.is_stdin and sys.stdin is None:
            raise self.error("it is closed. Name a file, or pipe one in.")
        if not self.is_stdin and content is None and not self.path.exists():
            raise self.error("no such file.")

    def another(self, path: Path) -> Source:
        """A file that is read along with this one."""
        return Source(path, self.encoding, self.ledger)

    @functools.cached_property
    def files(self) -> list[Path]:
        """Of a folder."""
        files = files_in(self.path)
        if self.ledger:
            self.ledger.enter_folder(self.path, files)
        return files

    @contextlib.contextmanager
    def _open(self) -> Iterator[IO[str]]:
        if self.path.is_dir():
            raise self.error("this is a folder, where a file was expected.")
        with contextlib.ExitStack() as stack:
            if self._content is not None:
                raw: IO[bytes] = io.BytesIO(self._content)
            else:
                raw = sys.stdin.buffer if self.is_stdin else stack.enter_context(self.path.open("rb"))
            if self.ledger:
                raw = stack.enter_context(self.ledger.reading(self.path, raw))
            try:
                binary = stack.enter_context(open_decompressed(raw, self.path))
                # Undecodable bytes pass as surrogates, so that `chunks` can say which line holds them.
                yield stack.enter_context(io.TextIOWrapper(binary, self.encoding, "surrogateescape", newline="\n"))
            except UnicodeError as error:
                raise self.error(f"not {self.encoding} text ({error}). {self._advice}") from None
            except Exception as error:
                if _is_damage(error):
                    raise self.error(f"the compressed data is damaged or cut short ({error}).") from None
                raise

    def chunks(self, headed: bool = False) -> Iterator[tuple[int, str]]:
        """Runs of whole lines, each with the number of its first line.

        Lines end at LF or CRLF, and a lone CR is a space. It ends lines only in a file with no LF,
        or in a `headed` table whose first line ends with one.
        """
        line = 1
        with self._open() as file:
            while text := file.read(CHUNK_CHARACTERS):
                rest = "" if text.endswith("\n") else file.readline(MAX_LINE_CHARACTERS)
                if len(rest) == MAX_LINE_CHARACTERS:
                    raise self.error(f"longer than the limit of {len(rest):,} characters.", line + text.count("\n"))
                text = (text + rest).replace("\ufeff", "")  # joined files have a byte-order mark at each joint
                if line == 1:
                    first_line, line_feed, _ = text.partition("\n")
                    lone_cr = "\n" if not line_feed or (headed and "\r" in first_line.rstrip("\r")) else " "
                if "\r" in text:
                    text = text.replace("\r\n", "\n").replace("\r", lone_cr)
                text += "" if text.endswith("\n") else "\n"
                self._check(text, line)
                yield line, text
                line += text.count("\n")

    def _check(self, text: str, line: int) -> None:
        at = text.find("\0")
        try:
            text.encode()
        except UnicodeEncodeError as error:
            at = error.start if at < 0 else min(at, error.start)
        for start, cause in BINARY.items():
            if at >= 0 and line == 1 and text.startswith(start.decode(errors="surrogateescape")):
                raise self.error(cause)
        if at >= 0 and line == 1 and text.startswith("ustar", TAR_MARK_AT):
            raise self.error("a tar archive. Unpack it, and name its folder.")
        if at >= 0:
            cause = f"byte 0x{ord(text[at]) & 0xFF:02x} is not {self.encoding} text. {self._advice}"
            raise self.error(cause, line + text.count("\n", 0, at))

    def lines(self, headed: bool = False) -> Iterator[tuple[int, str]]:
        """Each line with its number, and without its line end."""
        numbered = (enumerate(text[:-1].split("\n"), first) for first, text in self.chunks(headed))
        return itertools.chain.from_iterable(numbered)

    def text(self) -> str:
        return "".join(text for _, text in self.chunks())
