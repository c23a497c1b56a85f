"""Which kglite wrote a file that does not open. Its error has one code for that and for damage."""

from __future__ import annotations

import re
from pathlib import Path

_MAGIC, _NEWEST_CONTAINER = b"RGF", 9  # the next byte; that of the pinned release
_WRITER = re.compile(rb'"library_version":"(\d+\.\d+\.\d+)')  # in the JSON that follows


def newer_writer(path: Path, ours: str) -> str | None:
    try:
        with path.open("rb") as file:
            head = file.read(2**20)
    except OSError:
        return None
    if not head.startswith(_MAGIC):
        return None
    if (found := _WRITER.search(head)) and _numbers(found[1].decode()) > _numbers(ours):
        return f"kglite {found[1].decode()}"
    return "a newer kglite" if head[3:4] > bytes([_NEWEST_CONTAINER]) else None


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]
