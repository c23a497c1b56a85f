"""The store's file. Readers take no lock: each sees the last commit, in SQLite's write-ahead log.

A new store is built under another name and renamed, so a first write that fails leaves no file.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import apsw

from graphmodel.diagnostics import Code, GraphModelError, Span, error
from graphmodel.files import atomic

FORMAT_VERSION = 1

_APPLICATION = 0x67724D64
_WAIT_MILLISECONDS = 60_000
_FOR_WRITING = "PRAGMA secure_delete = ON; PRAGMA cache_size = -65536"
_TABLES = f"""
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE state (name TEXT PRIMARY KEY, json TEXT NOT NULL);
CREATE TABLE model (version TEXT, source TEXT, ir TEXT NOT NULL, PRIMARY KEY (version, source));

-- `digest` is that of the file's ledger on a server, and `sequence` the commit that last wrote it.
CREATE TABLE file (
    number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, collection_id TEXT NOT NULL,
    folder TEXT NOT NULL, path TEXT NOT NULL, project TEXT, fingerprint TEXT NOT NULL,
    model_version TEXT NOT NULL, history INTEGER NOT NULL, scope TEXT NOT NULL, rank TEXT NOT NULL,
    header_fields TEXT NOT NULL, about TEXT NOT NULL, digest TEXT, sequence INTEGER
);
CREATE INDEX file_of_collection ON file (collection_id, folder, project, model_version);

-- A row for each file that asserts a node or an edge. Only one that others may assert has a `rank`.
-- A file's nodes are in the order of `place` or, until it is first edited, of `number`.
CREATE TABLE node (
    number INTEGER PRIMARY KEY AUTOINCREMENT, file INTEGER NOT NULL,
    id TEXT NOT NULL, labels TEXT NOT NULL, rank TEXT, place INTEGER, props TEXT NOT NULL
);
CREATE INDEX node_by_id ON node (id);
CREATE INDEX node_of_file ON node (file);
CREATE TABLE edge (
    number INTEGER PRIMARY KEY AUTOINCREMENT, file INTEGER NOT NULL, layer INTEGER NOT NULL,
    type TEXT NOT NULL, source TEXT NOT NULL, target TEXT NOT NULL, rank TEXT, props TEXT NOT NULL
);
CREATE INDEX edge_by_ends ON edge (source, type, target);
CREATE INDEX edge_of_file ON edge (file, layer);

-- What a file says of other files' nodes, and the ids and names that it therefore watches.
CREATE TABLE outgoing (file INTEGER PRIMARY KEY, links TEXT NOT NULL, refs TEXT NOT NULL);
CREATE TABLE watch (file INTEGER, key, PRIMARY KEY (file, key)) WITHOUT ROWID;
CREATE INDEX watch_by_key ON watch (key);
CREATE TABLE name (file INTEGER NOT NULL, key INTEGER NOT NULL, node TEXT NOT NULL, line INTEGER);
CREATE INDEX name_by_key ON name (key);
CREATE INDEX name_of_file ON name (file);

-- The nodes (without a `type`) and edges that the latest commits touched.
CREATE TABLE log (sequence INTEGER NOT NULL, type TEXT, source TEXT NOT NULL, target TEXT);

-- What was learned from files with certain stamps. It holds for this machine alone.
CREATE TABLE stamp (subject TEXT PRIMARY KEY, learned TEXT NOT NULL) WITHOUT ROWID;

-- A text's vector under a sentence model, and the briefings that were made since the last commit.
CREATE TABLE vector (key TEXT, model TEXT, data BLOB NOT NULL, UNIQUE (key, model));
CREATE TABLE briefing (name TEXT PRIMARY KEY, json TEXT NOT NULL);
"""


def in_memory() -> apsw.Connection:
    db = apsw.Connection(":memory:")
    db.execute(_TABLES)
    return db


@contextmanager
def reading(path: str) -> Iterator[apsw.Connection]:
    """One commit. Nothing that is written to it is kept."""
    with _translated(path), closing(_open(path)) as db:
        db.execute("BEGIN")
        yield db


def copy_of(db: apsw.Connection) -> apsw.Connection:
    """In memory, for a write that is not to last."""
    copy = apsw.Connection(":memory:")
    with copy.backup("main", db, "main") as backup:
        backup.step()
    return copy


@contextmanager
def locked(path: str, *, wait: bool = True) -> Iterator[None]:
    """Every writer holds this, in every release."""
    try:
        atomic.make_private_folder(Path(path).parent)
    except OSError as cause:
        raise atomic.unwritable(path, cause) from None
    with atomic.locked(Path(f"{path}.lock"), wait=wait):
        yield


@contextmanager
def changing(path: str) -> Iterator[apsw.Connection]:
    """One transaction, under `locked`. What it deletes is then in none of the store's files."""
    with _translated(path), closing(_open(path)) as db:
        db.execute(f"{_FOR_WRITING}; BEGIN IMMEDIATE").fetchall()
        if db.readonly("main"):
            raise apsw.ReadOnlyError("it is read-only")
        yield db
        db.execute("COMMIT")
        with suppress(apsw.Error):  # the commit stands, and the next writer tries again
            db.wal_checkpoint(mode=apsw.SQLITE_CHECKPOINT_TRUNCATE)


@contextmanager
def creating(path: str) -> Iterator[apsw.Connection]:
    """A new store, under `locked`. It replaces what is at `path`, unless it is left empty."""
    new = Path(f"{path}.new")
    try:
        new.unlink(missing_ok=True)
        new.touch(0o600)
        with _translated(path), closing(apsw.Connection(str(new))) as db:
            db.execute("PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF").fetchall()
            db.execute(f"{_FOR_WRITING}; BEGIN; {_TABLES}").fetchall()
            yield db
            if not db.execute("SELECT 1 FROM state").fetchall():
                return
            db.execute("COMMIT; PRAGMA journal_mode = WAL").fetchall()
        with new.open("r+b") as file:
            with suppress(FileNotFoundError):
                new.chmod(os.stat(path).st_mode)
            os.fsync(file.fileno())
        remove(path, keep_file=True)
        atomic.replace(new, Path(path))
    except OSError as cause:
        raise atomic.unwritable(path, cause) from None
    finally:
        with suppress(OSError):
            new.unlink()
    try:
        atomic.sync_folder(new.parent)
    except OSError as cause:
        message = f"the new graph is in place, but may not survive a crash: {cause.strerror}"
        hint = "check the disk, then run the command again; that is safe"
        raise error(Code.OUTCOME_UNKNOWN, message, Span(path), hint) from None


def remove(path: str, *, keep_file: bool = False) -> None:
    """Raises `OSError`."""
    for suffix in ("-wal", "-shm") if keep_file else ("-wal", "-shm", ""):
        Path(path + suffix).unlink(missing_ok=True)


def _open(path: str) -> apsw.Connection:
    try:
        return _checked(apsw.Connection(path, flags=apsw.SQLITE_OPEN_READWRITE), path)
    except (apsw.CantOpenError, apsw.ReadOnlyError):
        if os.path.exists(f"{path}-wal"):
            raise
    # The folder is read-only, and has no log: so no writer is at work, and the file is whole.
    flags = apsw.SQLITE_OPEN_READONLY | apsw.SQLITE_OPEN_URI
    return _checked(apsw.Connection(f"{Path(path).as_uri()}?immutable=1", flags=flags), path)


def _checked(db: apsw.Connection, path: str) -> apsw.Connection:
    try:
        db.set_busy_timeout(_WAIT_MILLISECONDS)
        if db.pragma("application_id") != _APPLICATION:
            raise damaged(path, "it is not one of graphmodel's")
        if (version := db.pragma("user_version")) > FORMAT_VERSION:
            message = f"this graph was written by a newer release (store format {version})"
            hint = "upgrade graphmodel, or name another `--db`; the file was left as it is"
            raise error(Code.DAMAGED_GRAPH, message, Span(path), hint)
    except BaseException:
        db.close()
        raise
    return db


def damaged(path: str, cause: object) -> GraphModelError:
    message = f"this file does not open as a graph, and was left as it is: {cause}"
    hint = "if it is your graph, move it away and run `graphmodel sync`: the Markdown has it all"
    return error(Code.DAMAGED_GRAPH, message, Span(path), hint)


@contextmanager
def _translated(path: str) -> Iterator[None]:
    try:
        yield
    except (apsw.CorruptError, apsw.NotADBError) as cause:
        raise damaged(path, cause) from None
    except apsw.CantOpenError:
        hint = "check the path and its permissions"
        raise error(Code.BAD_TARGET, "this graph cannot be read", Span(path), hint) from None
    except (apsw.FullError, apsw.IOError, apsw.ReadOnlyError, apsw.BusyError) as cause:
        raise atomic.unwritable(path, OSError(str(cause))) from None
