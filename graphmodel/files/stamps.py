"""Whether a file has changed, without reading it; and answers that hold until one has."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Callable, Iterable, Iterator, Set
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TypeVar

T = TypeVar("T")

TICK_NANOSECONDS = 2 * 10**9  # the coarsest clock of a file system in use

_known: ContextVar[dict[str, str] | None] = ContextVar("known", default=None)


def stamp(path: str | os.PathLike[str]) -> tuple[int, ...] | None:
    """Differs after any write or replacement. None for a file that cannot be seen."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


@contextmanager
def learning(known: dict[str, str]) -> Iterator[None]:
    """In this block, `learned` takes its answers from `known` and adds the new ones to it."""
    if known.get("package") != package_state():  # other code may give other answers
        known.clear()
        known["package"] = package_state()
    token = _known.set(known)
    try:
        yield
    finally:
        _known.reset(token)


def learned(subject: str, files: Iterable[str], given: object, find: Callable[[], T]) -> T:
    """What `find` gives, as JSON would hold it. It must depend on `files` and `given` alone."""
    known = _known.get()
    if known is None or (stamps := _settled_stamps(files)) is None:
        return find()
    state = _digest((given, stamps))
    if not known.get(subject, "").startswith(state):
        known[subject] = state + json.dumps(find())
    answer: T = json.loads(known[subject].removeprefix(state))
    return answer


def unlearn(known: dict[str, str], paths: Set[str]) -> None:
    """Drop the subjects that end with ` in PATH`, since even a file's name may tell something."""
    for subject in [it for it in known if it.partition(" in ")[2] in paths]:
        del known[subject]


def _settled_stamps(paths: Iterable[str]) -> list[tuple[int, ...]] | None:
    """None while a file is so new that a second write could leave it the same stamp."""
    latest, stamps = time.time_ns() - TICK_NANOSECONDS, []
    for path in paths:
        if not (it := stamp(path)) or it[2] > latest or it[3] > latest:
            return None
        stamps.append(it)
    return stamps


@cache
def package_state() -> str:
    """Differs once any code or bundled model does."""
    from graphmodel.files import bundled

    files: list[str] = []
    for top in bundled.PACKAGE, bundled.MODELS:
        for folder, folders, names in os.walk(top):
            folders[:] = set(folders) - {"__pycache__"}
            files += (os.path.join(folder, name) for name in names)
    return _digest(list(map(stamp, sorted(files))))


def _digest(value: object) -> str:
    from hashlib import sha256  # an edit's hook needs only `stamp`

    return sha256(ascii(value).encode()).hexdigest()[:32]
