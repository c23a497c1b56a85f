"""Bytes as people save them, to clean text: LF line ends, NFC accents, no byte order mark."""

from __future__ import annotations

import codecs
import os
import stat
import unicodedata

from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, Span, error, warning

MAX_BYTES = 16 * 2**20

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)


def unreadable(path: str | os.PathLike[str], cause: OSError) -> GraphModelError:
    missing = isinstance(cause, FileNotFoundError | NotADirectoryError)
    return error(
        Code.UNREADABLE,
        "no such file or folder" if missing else f"cannot be read: {cause.strerror}",
        Span(os.fspath(path)),
        "check the path" if missing else "check that it is a file you may read",
    )


def read_bytes(path: str | os.PathLike[str], limit: int = MAX_BYTES) -> bytes:
    try:
        # Non-blocking, so that a named pipe is refused and not waited for.
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
        try:
            status = os.fstat(descriptor)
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
        raise unreadable(path, cause) from None


def decode(data: bytes, file: str, warnings: list[Diagnostic]) -> str:
    """The text of `data`. A fall-back to Windows-1252 is added to `warnings`."""
    encoding = _declared_encoding(data)
    try:
        text = data.decode(encoding or "utf-8")
    except UnicodeDecodeError as cause:
        span = Span(file, data.count(b"\n", 0, cause.start) + 1)
        # Sound multi-byte characters beside the bad byte mean damaged UTF-8, not a code page.
        if encoding or not data.decode("utf-8", "ignore").isascii():
            message = f"this is not valid {(encoding or 'utf-8').removesuffix('-sig').upper()}"
            raise error(Code.ENCODING, message, span, "save the file as UTF-8") from None
        text = data.decode("cp1252", "replace")
        message = "this is not UTF-8, so it was read as Windows-1252"
        warnings.append(warning(Code.ENCODING, message, span, "save the file as UTF-8"))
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


def is_storable(text: str) -> bool:
    """False for lone surrogates, which escapes and odd file names give and no engine takes."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return False
    return True


def _declared_encoding(data: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    if b"\0" in data[:2] and len(data) % 2 == 0 and data[:2] != b"\0\0":
        return "utf-16-be" if data[0] == 0 else "utf-16-le"
    return None
