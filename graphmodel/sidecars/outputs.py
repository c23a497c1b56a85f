"""Writing the files that are derived from handoffs, without ever touching a source."""

from __future__ import annotations

import errno
import os
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

from graphmodel.diagnostics import Code, GraphModelError, Span, error
from graphmodel.files import atomic
from graphmodel.files.text import read_bytes, reading


class OutputFile(NamedTuple):
    path: Path
    data: bytes
    mode: int  # of a new file


def mode_of(source: str | Path) -> int:
    """The mode for a derived file, which must be no more readable than its handoff."""
    with reading(source):
        return os.stat(source).st_mode & 0o666 | 0o600


def write_all(files: Iterable[OutputFile]) -> set[Path]:
    """Write the files whose bytes differ, and return which those were.

    None is renamed into place until all are on disk. A symbolic link is replaced and not
    followed, because it might lead to a source.
    """
    seen: set[Path] = set()
    staged: dict[Path, dict[Path, Path]] = {}
    with ExitStack() as stack:
        for path, data, mode in files:
            if path in seen:
                message = "two handoffs differ only in their extension and would share this"
                raise error(Code.INCONSISTENT_INPUT, message, Span(str(path)), "rename one")
            seen.add(path)
            with atomic.writing(path):
                if path.is_dir():
                    raise OSError(errno.EISDIR, os.strerror(errno.EISDIR))
                if not _holds(path, data):
                    temporary = stack.enter_context(atomic.staged(path, data, mode))
                    staged.setdefault(path.parent, {})[path] = temporary
        for folder, renames in staged.items():
            # `publish` compares and replaces under this lock.
            with atomic.writing(folder), atomic.locked(folder):
                for path, temporary in renames.items():
                    atomic.replace(temporary, path)
                atomic.sync_folder(folder)
    return {path for renames in staged.values() for path in renames}


def _holds(path: Path, data: bytes) -> bool:
    with suppress(GraphModelError):
        return read_bytes(path, len(data)) == data
    return False
