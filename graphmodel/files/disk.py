"""Every look at the user's files and repositories, as a question that can be asked again.

While `watching`, each question is noted with its answer. What the work gave then holds for as long
as all of them get the same answers, which is how a build system knows that it has nothing to do.
"""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from operator import attrgetter
from stat import S_ISDIR
from typing import Any, TypeVar

T = TypeVar("T")
StrPath = str | os.PathLike[str]

TICK_NANOSECONDS = 2 * 10**9  # the coarsest clock of a file system in use
QUESTIONS: dict[str, Callable[[str], object]] = {}

_stamp_of = attrgetter("st_ino", "st_size", "st_mtime_ns", "st_ctime_ns")


class Looks:
    def __init__(self) -> None:
        self.answers: dict[str, dict[str, object]] = {}  # by question, and then by its subject
        self.is_repeatable = True
        self.withheld: set[str] = set()  # the paths that no record may name


_looks: ContextVar[Looks | None] = ContextVar("looks", default=None)


@contextmanager
def watching() -> Iterator[Looks]:
    """An outer block is told nothing of the looks in this one."""
    token = _looks.set(looks := Looks())
    try:
        yield looks
    finally:
        _looks.reset(token)


def unrepeatable() -> None:
    """The work at hand depends on more than its looks."""
    if looks := _looks.get():
        looks.is_repeatable = False


def withhold(path: str) -> None:
    if looks := _looks.get():
        looks.withheld.add(path)


def question(ask: Callable[[str], T]) -> Callable[[StrPath], T]:
    """`ask` must change nothing, raise nothing, and give plain values."""
    QUESTIONS[name := ask.__name__] = ask

    @wraps(ask)
    def noted(subject: StrPath) -> T:
        return _note(name, subject, ask(os.fspath(subject)))

    return noted


def _note(name: str, subject: StrPath, answer: T) -> T:
    if looks := _looks.get():
        first = looks.answers.setdefault(name, {}).setdefault(os.fspath(subject), answer)
        looks.is_repeatable &= first == answer
    return answer


def stamp(path: StrPath) -> tuple[int, ...] | None:
    """Differs after any write or replacement. None for a file that cannot be seen."""
    try:
        return _stamp_of(os.stat(path))
    except OSError:
        return None


def settled(stamps: Mapping[str, tuple[int, ...] | None]) -> bool:
    """Notes files' stamps. False while one is so new that a second write could leave the same."""
    latest = time.time_ns() - TICK_NANOSECONDS
    are_settled = all(it and it[2] <= latest and it[3] <= latest for it in stamps.values())
    if (looks := _looks.get()) and looks.is_repeatable:
        noted = looks.answers.setdefault("stamp", {})
        firsts = [*map(noted.setdefault, stamps, stamps.values())]
        looks.is_repeatable = are_settled and firsts == [*stamps.values()]
    return are_settled


def saw(path: StrPath, status: os.stat_result) -> os.stat_result:
    """Before a file is read. Of a folder it notes no more than that it is one."""
    if S_ISDIR(status.st_mode):
        isdir(path)
    elif _looks.get():
        settled({os.fspath(path): _stamp_of(status)})
    return status


def failed(path: StrPath, cause: OSError) -> OSError:
    """That a file is missing can be asked again. Any other fault may pass by itself."""
    if exists(path) or not isinstance(cause, FileNotFoundError | NotADirectoryError):
        unrepeatable()
    return cause


def stat(path: StrPath) -> os.stat_result:
    try:
        return saw(path, os.stat(path))
    except OSError as cause:
        raise failed(path, cause) from None


def is_missing(path: StrPath) -> bool:
    """False for a path that cannot be seen, which does not show that it is gone."""
    try:
        stat(path)
    except OSError as cause:
        return isinstance(cause, FileNotFoundError | NotADirectoryError)
    return False


def scandir(folder: str) -> list[os.DirEntry[str]]:
    """By name. Where a link among them leads is a further question."""
    try:
        entries = _entries(folder)
    except OSError as cause:
        raise failed(folder, cause) from None
    if (looks := _looks.get()) and looks.is_repeatable:
        _note("listing", folder, _kinds(entries))
    return sorted(entries, key=lambda entry: entry.name)


def listdir(folder: str) -> list[str]:
    return [entry.name for entry in scandir(folder)]


def _entries(folder: str) -> list[os.DirEntry[str]]:
    # With a `/` at the folder's end, Windows adds no separator of its own to an entry's path.
    with os.scandir(f"{folder.rstrip('/')}/" if os.name == "nt" else folder) as entries:
        return list(entries)


def _kinds(entries: list[os.DirEntry[str]]) -> list[Any]:
    return [(it.name, it.is_symlink() or 2 * it.is_dir()) for it in entries]


def _listing(folder: str) -> list[Any] | None:
    """Not the folder's stamp: a graph may lie in it, and some file systems do not keep it."""
    try:
        return _kinds(_entries(folder))
    except OSError:
        return None


QUESTIONS.update(stamp=stamp, listing=_listing)
exists, lexists = question(os.path.exists), question(os.path.lexists)
isfile, isdir = question(os.path.isfile), question(os.path.isdir)
islink, abspath = question(os.path.islink), question(os.path.abspath)
getenv, strftime = question(os.getenv), question(time.strftime)
