"""Reads a user's file in any common encoding, and tells when it has changed."""

import codecs
import os
import re
import stat
import time
from dataclasses import dataclass
from pathlib import Path

from oracles.core import languages
from oracles.core.change import Source, Unread
from oracles.core.errors import OraclesError

SIZE_LIMIT = 2_000_000
TOO_LARGE = f"it is over the limit of {SIZE_LIMIT // 1_000_000} MB"

# UTF-32 first: its little-endian BOM starts with that of UTF-16.
_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF8, "utf-8"),
)
CLOCK_SECONDS = 2
"""The coarsest timestamp resolution that we expect of a file system."""
_SNIFF_SIZE = 8000
"""How far into a file git looks for a NUL."""
_CONTROL = re.compile(r"[\x01-\x08\x0e-\x1a\x1c-\x1f\x7f]")
_MAX_STRAY_SHARE = 0.05
"""Of compressed data, one byte in ten is a control character."""


class UnreadableError(OraclesError):
    """Its message gives only the reason, and is shown after a path."""

    def for_path(self, path: str) -> Unread:
        return Unread(path, str(self), binary=isinstance(self, BinaryError))


class BinaryError(UnreadableError):
    pass


@dataclass(frozen=True)
class Content:
    """A file's bytes and text, with what is needed to write another text in the same format."""

    data: bytes
    text: str
    """With LF line ends and no BOM."""
    encoding: str
    bom: bytes
    newline: str

    def encode(self, text: str) -> bytes:
        return self.bom + text.replace("\n", self.newline).encode(self.encoding)

    def encode_or_widen(self, text: str) -> bytes:
        """Encode a note, falling back to UTF-8 if the file's own encoding cannot hold it."""
        if "\r" in self.text and "\n" not in self.text:
            text = text.replace("\n", "\r")
        try:
            return self.encode(text)
        except UnicodeEncodeError:
            return text.encode(errors="replace")


def normalise(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


def decode(data: bytes, path: str = "", limit: int = SIZE_LIMIT) -> Content:
    if len(data) > limit:
        raise UnreadableError(TOO_LARGE)
    bom, encoding = _detect_encoding(data)
    try:
        text = data[len(bom) :].decode(encoding)
    except UnicodeDecodeError:
        # Any bytes are Latin-1, and the ASCII that oracles look at comes through it intact.
        encoding, text = "latin-1", data[len(bom) :].decode("latin-1")
    if is_binary(text[:_SNIFF_SIZE], path):
        raise BinaryError("it is binary")
    return Content(data, normalise(text), encoding, bom, "\r\n" if "\r\n" in text else "\n")


def is_binary(text: str, path: str) -> bool:
    """Tell binary data from text with a stray NUL, which git would take for binary too."""
    if "\0" not in text:
        return False
    controls = len(_CONTROL.findall(text))
    if languages.is_source(path):
        return controls > _MAX_STRAY_SHARE * len(text)
    return controls > 0 or text.count("\0") > _MAX_STRAY_SHARE * len(text)


def _detect_encoding(data: bytes) -> tuple[bytes, str]:
    for bom, encoding in _BOMS:
        if data.startswith(bom):
            return bom, encoding
    # UTF-16 without a BOM shows as a NUL in nearly every second byte, and none in between.
    even, odd = data[:_SNIFF_SIZE:2], data[1:_SNIFF_SIZE:2]
    for high, low, encoding in ((odd, even, "utf-16-le"), (even, odd, "utf-16-be")):
        if high.count(0) > 0.8 * len(high) and 0 not in low:
            return b"", encoding
    return b"", "utf-8"


def read(path: Path) -> Content | None:
    """Read and decode a file. Return `None` if it does not exist."""
    data = head(path, SIZE_LIMIT + 1)
    return None if data is None else decode(data, path.name)


def head(path: Path, most: int) -> bytes | None:
    try:
        # Without O_NONBLOCK, opening a FIFO waits for a writer.
        with open(path, "rb", opener=lambda name, how: os.open(name, how | os.O_NONBLOCK)) as file:
            status = os.fstat(file.fileno())
            if not stat.S_ISREG(status.st_mode):
                raise UnreadableError("it is not a regular file")
            # Asking for `most` bytes at once would allocate them all, however small the file.
            data = file.read(min(most, status.st_size + 1))
            return data + file.read(most - len(data)) if len(data) > status.st_size else data
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise UnreadableError(f"it cannot be read ({error.strerror})") from error


def head_text(path: Path, most: int) -> str:
    """Return the text of a file's first bytes, whatever its size."""
    return start_of(head(path, most) or b"")


def start_of(data: bytes) -> str:
    """Decode the first bytes of a file, which may end within a character."""
    bom, encoding = _detect_encoding(data)
    return normalise(data[len(bom) :].decode(encoding, "replace"))


def source(root: Path, path: str) -> Source | None:
    content = read(root / path)
    return Source(path, content.text) if content else None


def read_or_none(path: Path) -> Content | None:
    """Read a file, treating an unreadable one as missing."""
    try:
        return read(path)
    except UnreadableError:
        return None


def text_or_empty(path: Path) -> str:
    content = read_or_none(path)
    return content.text if content else ""


def size(path: Path) -> int:
    try:
        return path.stat().st_size
    except OSError:
        return 0


def stamp(path: Path, *, settled: bool = False) -> str:
    """Return a string that changes whenever the file does, or an empty one if there is no file.

    With `settled`, it is also empty for a file so recent that a file system with coarse timestamps
    could hide a second change.
    """
    try:
        return stamp_of(os.lstat(path), settled=settled)
    except OSError:
        return ""


def stamp_of(status: os.stat_result, *, settled: bool = False) -> str:
    if settled and time.time() - status.st_ctime < CLOCK_SECONDS:
        return ""
    return f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
