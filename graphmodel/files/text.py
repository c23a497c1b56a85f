"""Bytes as people save them, to clean text: LF line ends, NFC accents, no byte order mark."""

from __future__ import annotations

import json
import os
import re
import stat
import unicodedata

from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, Span, error, warning

MAX_BYTES = 16 * 2**20
# Non-blocking, so that a named pipe is refused and not waited for. Windows would translate text.
_READING = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)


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
        descriptor = os.open(path, _READING)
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
    """The text of `data`. That it was read as Windows-1252 is added to `warnings`."""
    from charset_normalizer import from_bytes

    # Offered every form of Unicode, or left to judge by how the text looks, the library reads
    # `€` as `â‚¬` and a short Windows-1252 file as Chinese. So it gets the one form that the
    # first bytes allow, and a sample too small to judge. Latin-1 fits any bytes.
    unicode = json.detect_encoding(data)
    allowed = [unicode.removesuffix("-sig"), "latin_1"]
    match = from_bytes(
        data, steps=1, chunk_size=1, threshold=100, cp_isolation=allowed, preemptive_behaviour=False
    )[0]
    legacy = match.encoding == "latin_1"
    text = _as_windows_1252(data, unicode, file, warnings) if legacy else str(match)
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


def _as_windows_1252(data: bytes, unicode: str, file: str, warnings: list[Diagnostic]) -> str:
    """Warns, or refuses bytes that are damaged Unicode and so no code page."""
    sound = data.decode(unicode, "replace")
    span = Span(file, sound.partition("\ufffd")[0].count("\n") + 1)
    if unicode != "utf-8" or not data.decode("utf-8", "ignore").isascii():
        message = f"this is not valid {unicode.removesuffix('-sig').upper()}"
        raise error(Code.ENCODING, message, span, "save the file as UTF-8")
    message = "this is not UTF-8, so it was read as Windows-1252"
    warnings.append(warning(Code.ENCODING, message, span, "save the file as UTF-8"))
    return data.decode("cp1252", "replace")
