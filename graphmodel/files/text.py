"""Bytes as people save them, to clean text: LF line ends, NFC accents, no byte order mark."""

from __future__ import annotations

import os
import re
import stat
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager

from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, Span, error, warning
from graphmodel.files import disk

MAX_BYTES = 16 * 2**20
# Non-blocking, so that a named pipe is refused and not waited for. Windows would translate text.
_READING = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
# What Unicode is saved as, and the code pages of Windows in the West and in East Asia. With more
# single-byte ones on offer, a short text with few accents is misread.
_UNICODE = (
    *("ascii", "utf-8", "utf-8-sig"),
    *("utf-16", "utf-16-le", "utf-16-be"),
    *("utf-32", "utf-32-le", "utf-32-be"),
)
_CODE_PAGES = {
    "cp1252": "Windows-1252",
    "gb18030": "GBK",
    "big5hkscs": "Big5",
    "cp932": "Shift JIS",
    "cp949": "Windows-949",
}


def unreadable(path: str | os.PathLike[str], cause: OSError) -> GraphModelError:
    missing = isinstance(cause, FileNotFoundError | NotADirectoryError)
    return error(
        Code.UNREADABLE,
        "no such file or folder" if missing else f"cannot be read: {cause.strerror}",
        Span(os.fspath(path)),
        "check the path" if missing else "check that it is a file you may read",
    )


@contextmanager
def reading(path: str | os.PathLike[str]) -> Iterator[None]:
    try:
        yield
    except OSError as cause:
        raise unreadable(path, cause) from None


def read_bytes(path: str | os.PathLike[str], limit: int = MAX_BYTES) -> bytes:
    try:
        descriptor = os.open(path, _READING)
        try:
            status = disk.saw(path, os.fstat(descriptor))
            if not stat.S_ISREG(status.st_mode):
                span = Span(os.fspath(path))
                raise error(Code.UNREADABLE, "this is not a regular file", span, "name a file")
            if status.st_size > limit:
                message = f"the file has {status.st_size:,} bytes; the limit is {limit:,}"
                raise error(Code.LIMIT, message, Span(os.fspath(path)), "split it or move it away")
            data = os.read(descriptor, status.st_size + 1)
            if len(data) == status.st_size:
                return data
            with open(descriptor, "rb", buffering=0, closefd=False) as file:
                return data + file.readall()  # a short read, or the size was not the whole truth
        finally:
            os.close(descriptor)
    except OSError as cause:
        raise unreadable(path, disk.failed(path, cause)) from None


def decode(data: bytes, file: str, warnings: list[Diagnostic]) -> str:
    """The text of `data`. That it was read in a code page is added to `warnings`."""
    import chardet

    offered = (*_UNICODE, *_CODE_PAGES)
    found = chardet.detect(
        data, max_bytes=len(data) + 1, include_encodings=offered, compat_names=False
    )
    # It names none for what looks binary, as a pasted log with many terminal escapes does.
    encoding = found["encoding"] or "utf-8"
    name = _CODE_PAGES.get(encoding, encoding.removesuffix("-sig").upper())
    hint = "save the file as UTF-8"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as cause:
        span = Span(file, cause.object[: cause.start].count(b"\n") + 1)
        raise error(Code.ENCODING, f"this is not valid {name}", span, hint) from None
    if encoding in _CODE_PAGES and not data.isascii():
        line = next(n for n, each in enumerate(data.split(b"\n"), 1) if not each.isascii())
        message = f"this is not UTF-8, so it was read as {name}"
        warnings.append(warning(Code.ENCODING, message, Span(file, line), hint))
    if "\0" in text:
        span = Span(file, text.count("\n", 0, text.index("\0")) + 1)
        raise error(Code.ENCODING, "this is not text: it holds a NUL", span, "save it as UTF-8")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", text)


def read_text(
    path: str | os.PathLike[str], warnings: list[Diagnostic], limit: int = MAX_BYTES
) -> str:
    return decode(read_bytes(path, limit), os.fspath(path), warnings)


def misnamed(path: str) -> Diagnostic:
    """The error for a path that is not storable."""
    span = Span(escaped_path(path))
    return Diagnostic(Code.ENCODING, "this path is not valid UTF-8", span, "rename it")


def escaped_path(path: str) -> str:
    """With `\\xe9` for each byte that is not UTF-8, so that it can be shown and stored."""
    return path if is_storable(path) else os.fsencode(path).decode(errors="backslashreplace")


def unescaped_path(shown: str) -> str:
    """The path that `escaped_path` shows in this way."""
    path = re.sub(r"\\x([89a-f][0-9a-f])", lambda byte: chr(0xDC00 + int(byte[1], 16)), shown)
    return path if os.path.lexists(path) else shown


def is_storable(text: str) -> bool:
    """False for lone surrogates, which escapes and odd file names give and no engine takes."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return False
    return True
