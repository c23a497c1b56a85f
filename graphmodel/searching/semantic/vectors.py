"""The file that keeps a graph's vectors. They are slow to make, so it outlives the index.

A vector is filed under its model's digest and its text's key, and so can be missing but not stale.
"""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from graphmodel.diagnostics import GraphModelError
from graphmodel.engines.location import Location, cache_file
from graphmodel.searching.current import with_index

VERSION = 1
_TABLES = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS chosen (id INTEGER PRIMARY KEY CHECK (id = 1), model TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS vectors (
    model TEXT, key TEXT, vector BLOB NOT NULL, checksum INTEGER NOT NULL, UNIQUE (model, key)
);
PRAGMA user_version = {VERSION};
COMMIT;
"""
_WAIT_SECONDS = 60


def path_of(location: Location) -> str | None:
    """None if the graph has no vectors."""
    with suppress(RuntimeError):
        if os.path.exists(path := cache_file(location, "vectors")):
            return path
    return None


@contextmanager
def opened(location: Location) -> Iterator[sqlite3.Connection]:
    """Made anew if it is damaged or of another version, and in memory if it cannot be made."""
    try:
        path = cache_file(location, "vectors")
        try:
            db = _connect(path)
        except sqlite3.OperationalError:
            raise
        except sqlite3.DatabaseError:
            remove(location)
            db = _connect(path)
    except (OSError, RuntimeError, sqlite3.Error):
        db = sqlite3.connect(":memory:")
        db.executescript(_TABLES)
    with closing(db):
        yield db


def chosen_model(location: Location) -> str | None:
    """The one that `--semantic` last used."""
    if not path_of(location):
        return None
    with opened(location) as db:
        return next((str(name) for (name,) in db.execute("SELECT model FROM chosen")), None)


def keep_only(db: sqlite3.Connection, index: sqlite3.Connection) -> None:
    """A vector tells much of its text, so it goes when the text has left the index."""
    held = {key for (key,) in index.execute("SELECT key FROM texts")}
    gone = [row[:1] for row in db.execute("SELECT rowid, key FROM vectors") if row[1] not in held]
    with db:
        db.executemany("DELETE FROM vectors WHERE rowid = ?", gone)


def forget(location: Location) -> None:
    """After `forget`: keep those of the other projects, or if that fails, none."""
    if not path_of(location):
        return
    try:
        with opened(location) as db:
            with_index(location, lambda index, _: keep_only(db, index))
    except (GraphModelError, sqlite3.Error):
        remove(location)


def remove(location: Location) -> None:
    if path := path_of(location):
        for name in (path, f"{path}-journal"):
            with suppress(FileNotFoundError):
                os.unlink(name)


def _connect(path: str) -> sqlite3.Connection:
    if not os.path.exists(path):
        os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
        os.close(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600))
    db = sqlite3.connect(path, timeout=_WAIT_SECONDS)
    try:
        db.execute("PRAGMA secure_delete = ON")
        if not (version := db.execute("PRAGMA user_version").fetchone()[0]):
            db.executescript(_TABLES)
        elif version != VERSION or db.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            raise sqlite3.DatabaseError("the vectors are damaged, or of another release")
    except sqlite3.Error:
        db.close()
        raise
    return db
