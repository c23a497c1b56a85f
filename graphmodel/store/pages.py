"""Two things that SQLite does not do for the pages of a store's file.

Each has a checksum, so that no answer comes from damaged text. It is added on the way to the file
and taken off on the way back. A page without one passes: another program that opened the store has
moved it there from the write-ahead log, which has checksums of its own.

And its unused middle is cleared. Before SQLite 3.55, balancing a B-tree leaves copies of rows
there, which outlive even a secure deletion.
"""

from __future__ import annotations

from struct import unpack_from
from typing import Any
from zlib import crc32

import apsw

VFS = "graphmodel"
SIZE = 16384  # each page is a call into Python
RESERVED = 4  # bytes at a page's end
HEADER = 100  # bytes at the file's start, which a backup by SQLite changes
# Any other page starts with a page's number, which below this cannot be taken for a B-tree's kind.
MOST = 2**25 - 1

_NO_CHECKSUM = bytes(RESERVED)
_TREE_HEADERS = {2: 12, 5: 12, 10: 8, 13: 8}  # their lengths, by a page's first byte


class _CheckedFile(apsw.VFSFile):
    def xDeviceCharacteristics(self) -> int:
        """Or SQLite would read the parts of a long text without their pages' checksums."""
        return super().xDeviceCharacteristics() & ~apsw.SQLITE_IOCAP_SUBPAGE_READ

    def xRead(self, amount: int, offset: int) -> bytes:
        data = super().xRead(amount, offset)
        if amount != SIZE or not data:
            return data
        content = data[:-RESERVED]
        if len(data) < SIZE or data[-RESERVED:] not in (_checksum(content, offset), _NO_CHECKSUM):
            raise apsw.CorruptError(f"page {offset // SIZE + 1} is damaged")
        return content + _NO_CHECKSUM

    def xWrite(self, data: Any, offset: int) -> None:
        content = _cleared(bytes(data[:-RESERVED]))
        super().xWrite(content + _checksum(content, offset), offset)


class _UnlockedFile(_CheckedFile):
    """For a reader on a read-only volume, which cannot take the locks of WAL mode."""

    def xLock(self, level: int) -> None:
        """Do nothing."""


class _FileSystem(apsw.VFS):
    def xOpen(self, name: Any, flags: list[int]) -> apsw.VFSFile:
        if not flags[0] & apsw.SQLITE_OPEN_MAIN_DB:
            return apsw.VFSFile("", name, flags)
        is_reader = flags[0] & apsw.SQLITE_OPEN_READONLY
        return (_UnlockedFile if is_reader else _CheckedFile)("", name, flags)


def _cleared(page: bytes) -> bytes:
    """See "B-tree Pages" in https://sqlite.org/fileformat.html."""
    if page[0] not in _TREE_HEADERS:
        return page
    cells, content_start = unpack_from(">HH", page, 3)
    pointers_end = _TREE_HEADERS[page[0]] + 2 * cells
    return page[:pointers_end].ljust(content_start, b"\0") + page[content_start:]


def _checksum(content: bytes, offset: int) -> bytes:
    return crc32(content if offset else content[HEADER:], offset // SIZE).to_bytes(RESERVED, "big")


_REGISTERED = _FileSystem(VFS, "")
