"""Where an index lies, its tables, and whether it can be trusted.

SQLite notices only some damage. So each change ends by setting the file's time to a moment in the
past that the index also records: its seal. Any other write, or a killed one, breaks the seal.
"""

from __future__ import annotations

import json
import os
import sqlite3
import time
import unicodedata
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cache
from typing import Any

import graphmodel
from graphmodel.engines.location import Location, cache_file

PASSAGE = "passage"  # the type of a row that is no record; in `texts` its type is null

# A text is stored once, however many notes or revisions hold it. No answer may depend on an `id`
# here, since those follow the order of writing.
_TABLES = """
CREATE TABLE state (json TEXT NOT NULL);
CREATE TABLE notes (
    id INTEGER PRIMARY KEY, handoff TEXT NOT NULL UNIQUE, digest TEXT,
    origin INTEGER, file TEXT, date TEXT, rank INTEGER, is_current INTEGER, is_replaced INTEGER,
    packed TEXT
);
CREATE TABLE texts (
    id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, type TEXT, heading TEXT, text TEXT,
    masked TEXT, body_terms TEXT, heading_terms TEXT, secret_terms TEXT
);
CREATE TABLE places (
    text INTEGER NOT NULL, note INTEGER NOT NULL, passage INTEGER, line INTEGER, role TEXT,
    part_date TEXT, part_rank INTEGER, in_newest_part INTEGER,
    record TEXT, lineage TEXT, dropped_in TEXT, dropped_on TEXT, is_checked INTEGER,
    status TEXT, short_id TEXT
);
CREATE INDEX places_of_text ON places (text);
CREATE INDEX places_of_note ON places (note);
CREATE TABLE closers (
    type TEXT, lineage TEXT, confidence REAL,
    by_lineage TEXT, by_text TEXT, by_source TEXT, by_rank INTEGER, by_part_rank INTEGER,
    PRIMARY KEY (type, lineage)
);
CREATE VIRTUAL TABLE terms USING fts5 (
    body_terms, heading_terms, secret_terms,
    content = texts, content_rowid = id, tokenize = "ascii tokenchars '.'"
);
"""
_WAIT_SECONDS = 60
_MADE_BY = (
    *(f"searching/{name}.py" for name in ("file", "terms", "update")),
    *(f"answers/{name}.py" for name in ("newest", "passages", "standing", "timeline")),
    *("text/words.py", "text/credentials.py", "text/recogniser.py"),
    *("models/credentials.yaml", "../models/credentials.yaml"),
    *("models/meaning.yaml", "../models/meaning.yaml"),  # in a wheel, and in a checkout
)

State = dict[str, Any]  # what `update` says of the whole graph


def path_of(location: Location) -> str:
    return cache_file(location, "search")


@contextmanager
def reading(path: str) -> Iterator[tuple[sqlite3.Connection, State]]:
    """One commit of an index that can be trusted. Raises `OSError` or `sqlite3.Error`."""
    with closing(_connect(_uri(path, "ro"))) as db:
        db.execute("BEGIN")
        state = state_of(db)
        if state.get("code") != _code() or state.get("seal") != os.stat(path).st_mtime_ns:
            raise sqlite3.DatabaseError("the index was changed, or made by other code")
        yield db, state


@contextmanager
def changing(path: str) -> Iterator[tuple[sqlite3.Connection, State]]:
    """One transaction, under `locked`. An index that cannot be trusted is replaced by an empty one.

    The state is saved as the caller leaves it.
    """
    try:
        with reading(path) as (_, state):
            pass
    except (OSError, sqlite3.Error):
        remove(path)
        os.close(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600))
        state = {}
    with closing(_connect(_uri(path, "rw"))) as db:
        db.execute("PRAGMA secure_delete = ON")
        db.execute("PRAGMA cache_size = -65536")
        db.executescript(f"BEGIN IMMEDIATE; {'' if state else _TABLES}")
        yield db, state
        seal = (int(time.time()) // 2 - 1) * 2 * 10**9  # some file systems keep even seconds only
        db.execute("DELETE FROM state")
        saved = json.dumps(state | {"code": _code(), "seal": seal})
        db.execute("INSERT INTO state VALUES (?)", (saved,))
        db.execute("COMMIT")
    os.utime(path, ns=(seal, seal))


def in_memory() -> sqlite3.Connection:
    db = _connect(":memory:")
    db.executescript(f"BEGIN; {_TABLES}")
    return db


@contextmanager
def locked(path: str) -> Iterator[None]:
    """Held to change, replace or remove the index. Readers take no lock. Raises `OSError`."""
    import errno
    from pathlib import Path

    from graphmodel.files import atomic

    atomic.make_private_folder(Path(path).parent)
    with ExitStack() as held:
        try:
            held.enter_context(atomic.locked(Path(f"{path}.lock")))
        except graphmodel.GraphModelError as cause:
            raise PermissionError(errno.EACCES, cause.diagnostics[0].message) from None
        yield


def remove(path: str) -> None:
    for name in (path, f"{path}-journal"):
        with suppress(FileNotFoundError):
            os.unlink(name)


def state_of(db: sqlite3.Connection) -> State:
    try:
        return dict(json.loads(db.execute("SELECT json FROM state").fetchone()[0]))
    except (TypeError, ValueError):
        return {}


def _connect(uri: str) -> sqlite3.Connection:
    return sqlite3.connect(uri, timeout=_WAIT_SECONDS, isolation_level=None, uri=True)


def _uri(path: str, mode: str) -> str:
    """As `Path.as_uri`, whose imports take longer than a search."""
    data = os.fsencode(path.replace(os.sep, "/"))
    quoted = "".join(chr(b) if 32 < b < 127 and b not in b"%?#" else f"%{b:02X}" for b in data)
    return f"file://{'/' * (quoted[0] != '/')}{quoted}?mode={mode}"


@cache
def _code() -> str:
    """The version of the format: all that decides what an index holds, other than the graph."""
    from graphmodel.text import stems

    checksum, package = 0, os.path.dirname(graphmodel.__file__)
    for name in _MADE_BY:
        with suppress(FileNotFoundError), open(f"{package}/{name}", "rb") as source:
            checksum = zlib.crc32(source.read(), checksum)
    return f"{graphmodel.__version__} {checksum} {stems.VERSION} {unicodedata.unidata_version}"
