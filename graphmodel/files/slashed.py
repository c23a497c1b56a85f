"""`os.path` with one spelling for each path, since paths are compared, stored and turned into ids.

Names are parted by `/`, which Windows accepts too. A real path has the case and the form of
accents that the disk has, also where the file system would accept others.
"""

from __future__ import annotations

import os
import unicodedata
from contextlib import suppress
from functools import lru_cache

from graphmodel.files.disk import StrPath, question


def of(path: StrPath) -> str:
    return os.fspath(path).replace(os.sep, "/")


def join(folder: StrPath, *names: StrPath) -> str:
    return of(os.path.join(folder, *names))


def normpath(path: StrPath) -> str:
    return of(os.path.normpath(path))


def relpath(path: StrPath, start: StrPath) -> str:
    try:
        return of(os.path.relpath(path, start))
    except ValueError:  # on another drive
        return of(path)


@question
def realpath(path: str) -> str:
    real = os.path.realpath(path)
    if os.name == "nt":  # which has asked the disk for its spelling
        return of(real)
    folder = ""
    for name in real.split("/")[1:]:
        folder += f"/{_as_listed(folder, name)}"
    return folder


def is_within(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies below it, by their spelling alone. `.` holds all."""
    return folder == "." or f"{path}/".startswith(f"{folder.rstrip('/')}/")


def _as_listed(folder: str, name: str) -> str:
    # Only a folder that has this name in a second spelling can be one that folds, and is listed.
    others = {name.swapcase(), *(unicodedata.normalize(form, name) for form in ("NFC", "NFD"))}
    if any(os.access(f"{folder}/{other}", os.F_OK) for other in others - {name}):
        with suppress(OSError):
            names, by_folded = _listing(f"{folder}/", os.stat(f"{folder}/").st_mtime_ns)
            if name not in names and os.access(f"{folder}/{name}", os.F_OK):
                return by_folded.get(folded(name), name)
    return name


@lru_cache(maxsize=256)
def _listing(folder: str, changed: int) -> tuple[frozenset[str], dict[str, str]]:
    names = os.listdir(folder)
    return frozenset(names), {folded(name): name for name in names}


def folded(name: str) -> str:
    """Equal for two spellings of one file's or project's name."""
    return unicodedata.normalize("NFC", name).casefold()
