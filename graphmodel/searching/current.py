"""An index that matches the graph: for a reader, and after a write.

The index names the commit that it was made from. Engines give that name, and every writer changes
it, also one that knows of no index.
"""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import closing, suppress
from typing import TYPE_CHECKING, TypeVar

import graphmodel
from graphmodel.engines.location import Embedded, Location
from graphmodel.searching import file
from graphmodel.searching.file import State

if TYPE_CHECKING:
    from graphmodel.engines.engine import Commit, Engine
    from graphmodel.searching.update import Progress

T = TypeVar("T")
Work = Callable[[sqlite3.Connection, State], T]

_UNUSABLE = (OSError, RuntimeError, sqlite3.Error)  # RuntimeError: the user has no home


def if_current(location: Location, work: Work[T]) -> T | None:
    """Run `work` on the index, or give None if that would have to be made or repaired first."""
    with suppress(*_UNUSABLE):
        if isinstance(location, Embedded):
            return _if_current(location, location.last_commit(), work)
        from graphmodel.engines.connect import open_engine

        with open_engine(location) as engine:
            return _if_current(location, engine.last_commit(), work)
    return None


def with_index(location: Location, work: Work[T], progress: Progress | None = None) -> T:
    """Run `work` on the index, made or repaired first if need be. It may be run again."""
    if isinstance(location, Embedded):
        with suppress(*_UNUSABLE):
            return _if_current(location, location.last_commit(), work)
    from graphmodel.engines.connect import open_engine

    with open_engine(location) as engine:
        with suppress(*_UNUSABLE):
            return _if_current(location, engine.last_commit(), work)
        engine.read(lambda _: None)  # no file is made for a graph that does not open
        with suppress(*_UNUSABLE):
            return _repaired(engine, location, work, progress)
        with closing(file.in_memory()) as db:  # as on a read-only volume
            state: State = {}
            _update(db, state, engine, location, None, progress)
            return work(db, state)


def follow_write(
    engine: Engine,
    location: Location,
    commits: Sequence[Commit],
    touched: Collection[str] | None,
    progress: Progress | None = None,
) -> None:
    """Bring an existing index up to date with `commits`, which changed only `touched`.

    It never fails a write: the next reader repairs what is left.
    """
    with suppress(graphmodel.GraphModelError, *_UNUSABLE):
        if not commits or not os.path.exists(path := file.path_of(location)):
            return
        with file.locked(path):
            try:
                with file.changing(path) as (db, state):
                    now = engine.last_commit()
                    befores, afters = zip(*commits, strict=True)
                    is_all = (state.get("commit"), *afters) == (*befores, now)
                    if not _matches(state, location, now):
                        only = touched if is_all else None
                        _update(db, state, engine, location, only, progress, now)
            except (graphmodel.GraphModelError, sqlite3.Error):
                file.remove(path)  # it may hold what the write removed


def discard(location: Location) -> None:
    """Remove the index, with all that its unused pages and segments may still hold."""
    from graphmodel.files.atomic import unwritable

    with suppress(RuntimeError):
        if os.path.exists(path := file.path_of(location)):
            try:
                with file.locked(path):
                    file.remove(path)
            except OSError as cause:
                raise unwritable(path, cause) from None


def _if_current(location: Location, commit: str, work: Work[T]) -> T:
    with file.reading(file.path_of(location)) as (db, state):
        if not _matches(state, location, commit):
            raise sqlite3.DatabaseError("the index is behind the graph")
        return work(db, state)


def _repaired(engine: Engine, location: Location, work: Work[T], progress: Progress | None) -> T:
    path = file.path_of(location)
    with file.locked(path):
        with suppress(*_UNUSABLE):  # another process may have done it meanwhile
            return _if_current(location, engine.last_commit(), work)
        try:
            with file.changing(path) as (db, state):
                _update(db, state, engine, location, None, progress)
            with file.reading(path) as (db, state):
                return work(db, state)
        except (graphmodel.GraphModelError, sqlite3.Error) as cause:
            if isinstance(cause, sqlite3.Error) or not os.path.getsize(path):
                file.remove(path)
            raise


def _matches(state: State, location: Location, commit: str) -> bool:
    is_same = (state.get("namespace"), state.get("commit")) == (location.namespace, commit)
    return is_same and not (state["expires"] and state["expires"] < time.time())


def _update(
    db: sqlite3.Connection,
    state: State,
    engine: Engine,
    location: Location,
    touched: Collection[str] | None,
    progress: Progress | None,
    commit: str | None = None,
) -> None:
    from graphmodel.answers.memory import Memory
    from graphmodel.answers.selection import Selection
    from graphmodel.executor.collector import collector_paused
    from graphmodel.searching.update import update

    # Named before the read: if a write lands in between, the index only seems older than it is.
    state.update(namespace=location.namespace, commit=commit or engine.last_commit())
    with collector_paused():
        engine.read(
            lambda it: update(
                db, state, Memory(engine, it, location, Selection(), False), touched, progress
            )
        )
