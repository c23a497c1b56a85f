"""A result that is kept in the store until the next commit, with all that it looked at."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

import apsw

from graphmodel import git  # noqa: F401  # whose questions a record may hold
from graphmodel.diagnostics import GraphModelError
from graphmodel.engines.target import Embedded, Location, replica_file
from graphmodel.files.stamps import recalled, recorded
from graphmodel.graphs.graph import open_graph
from graphmodel.store import database
from graphmodel.store.store import Store

T = TypeVar("T")


def kept(location: Location, subject: str, given: object, make: Callable[[], T]) -> T:
    """What `make` gave last time, if that holds still. See `stamps.recorded`.

    A server is asked for its commit only once all else is the same.
    """
    commit, last = _last(location, subject)
    given = given, str(location), location.namespace, commit, os.path.expanduser("~")
    if (found := recalled(given, last)) and _is_last(location, commit):
        value: T = found[0]
        return value

    def keep(store: Store) -> None:
        if _commit_of(store) == commit:
            store.db.execute("REPLACE INTO kept VALUES (?, ?)", (subject, record))

    value, record = recorded(given, make)
    # An empty record replaces the last too, which may name what has gone since.
    if record != last and commit and commit == _last(location, "")[0]:
        with suppress(GraphModelError), open_graph(location) as graph:
            graph.keep(keep)  # unless it is busy
    return value


def _is_last(location: Location, commit: str) -> bool:
    if isinstance(location, Embedded):
        return True
    with open_graph(location) as graph:
        return graph.read(_commit_of) == commit


def _commit_of(store: Store) -> str:
    """With a server's own, which also counts what the store does not hold, such as indexes."""
    return f"{store.commit} {store.state.get('commit')}"


def _last(location: Location, subject: str) -> tuple[str, str]:
    """The commit and the record that this machine has. Both are empty without a store."""

    def look_up(db: apsw.Connection) -> tuple[str, str]:
        records = (store := Store(db, location)).column(select, subject)
        return _commit_of(store), "".join(records)

    select = "SELECT record FROM kept WHERE subject = ?"
    if isinstance(location, Embedded):
        file = None if location.held else location.file
    else:
        file = replica_file(location)
    with suppress(GraphModelError):  # `make` meets the fault again, and reports it
        if file and os.path.isfile(file):
            return database.read(file, look_up)
    return "", ""
