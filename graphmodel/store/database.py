"""The store's file. A reader waits for no writer: it sees the last commit, by SQLite's WAL mode.

A new store is built under another name and renamed, so a first write that fails leaves no file.
Only SQLite may open the file: closing any other descriptor of it drops this process's locks.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote

import apsw

from graphmodel.diagnostics import Code, GraphModelError, Span, error
from graphmodel.files import atomic
from graphmodel.files.disk import stamp
from graphmodel.files.text import is_storable
from graphmodel.store import pages

T = TypeVar("T")

FORMAT_VERSION = 1

_APPLICATION = 0x67724D64
_WAIT_MILLISECONDS = 10_000  # the longest that a writer waits for readers
_FOR_WRITING = f"""
PRAGMA secure_delete = ON;
PRAGMA cache_size = -65536;
PRAGMA max_page_count = {pages.MOST};
PRAGMA wal_autocheckpoint = 0 -- whose failure would seem to be the commit's
"""
_TABLES = f"""
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE state (name TEXT PRIMARY KEY, json TEXT NOT NULL);

-- `collections` lists those that have the model. It is null for the last, which all others have.
CREATE TABLE model (version TEXT NOT NULL, source TEXT NOT NULL, ir TEXT, collections TEXT);

-- `digest` is that of the file's ledger on a server, and `sequence` the commit that last wrote it.
-- A file's own node has the file's id, unless it is known by a key: then its id is `own`.
CREATE TABLE file (
    number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, collection_id TEXT NOT NULL,
    folder TEXT NOT NULL, set_name TEXT, path TEXT NOT NULL, name TEXT NOT NULL, commit_id TEXT,
    branch TEXT, project TEXT, fingerprint TEXT NOT NULL,
    model_version TEXT NOT NULL, history INTEGER NOT NULL, scope TEXT NOT NULL, rank TEXT NOT NULL,
    header_fields TEXT NOT NULL, about TEXT NOT NULL, digest TEXT, sequence INTEGER, own TEXT
);
CREATE INDEX file_by_own ON file (own) WHERE own IS NOT NULL;
CREATE INDEX file_by_sequence ON file (sequence);
CREATE INDEX file_of_collection ON file (collection_id, folder, set_name, project, model_version);

-- A row for each file that asserts a node or an edge. Only one that others may assert has a `rank`.
-- A file's nodes are in the order of `place` or, until it is first edited, of `number`.
-- The stubs for its names that find nothing are in no ledger. Their `file` is its number, negated.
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
CREATE INDEX edge_of_file ON edge (file, type, layer);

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

-- The last ranking of a folder's AI requests. It holds no text, and can be made again.
CREATE TABLE ranking (folder TEXT PRIMARY KEY, data BLOB NOT NULL);

-- A text's vector under a sentence model, and the results that were kept since the last commit.
CREATE TABLE vector (key TEXT, model TEXT, data BLOB NOT NULL, UNIQUE (key, model));
CREATE TABLE kept (subject TEXT PRIMARY KEY, record TEXT NOT NULL);
"""


class DamagedFileError(GraphModelError):
    """The file is no store that this release can read."""


class UnusableFileError(GraphModelError):
    """The file is busy or read-only, or its disk is full or failing."""


def exists(path: str) -> bool:
    try:
        os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        return False
    except OSError:
        pass  # opening it says why
    return True


def header(path: str) -> bytes:
    """The first bytes of a file of any kind."""
    with _translated(path):
        file = apsw.VFSFile("", path, [apsw.SQLITE_OPEN_READONLY | apsw.SQLITE_OPEN_MAIN_DB, 0])
        try:
            return file.xRead(pages.HEADER, 0)
        finally:
            file.xClose()


def in_memory() -> apsw.Connection:
    db = _without_a_file()
    db.execute(_TABLES)
    return db


def _without_a_file() -> apsw.Connection:
    db = apsw.Connection(":memory:")
    db.pragma("temp_store", "memory")  # it stands in for a file where the disk is full
    return db


def copy_of(db: apsw.Connection) -> apsw.Connection:
    """In memory, for a write that is not to last."""
    copy = _without_a_file()
    with copy.backup("main", db, "main") as backup:
        backup.step()
    return copy


def read(path: str, work: Callable[[apsw.Connection], T]) -> T:
    """Run `work` on the last commit, perhaps again. Without a file, the store is empty."""
    if not exists(path):
        return work(in_memory())
    with _translated(path), ExitStack() as opened:
        _check(path)
        db = None
        if os.access(path, os.W_OK):
            with suppress(apsw.CantOpenError, apsw.ReadOnlyError, apsw.IOError, apsw.FullError):
                db = opened.enter_context(_connected(path, "mode=rw", "BEGIN"))
        return work(db) if db else _read_unlocked(path, work)


def _read_unlocked(path: str, work: Callable[[apsw.Connection], T]) -> T:
    """On a read-only or full volume no writer can be told of a reader. So it checks afterwards."""

    def state() -> tuple[object, bytes]:
        with suppress(FileNotFoundError), open(f"{path}-wal", "rb") as log:
            return stamp(path), log.read(32)  # which differs whenever the log starts again
        return stamp(path), b""

    # In this locking mode, the log's index is in memory and not in a shared file.
    begin = "PRAGMA locking_mode = EXCLUSIVE; BEGIN"
    while True:
        before = state()
        try:
            with _connected(path, f"mode=ro&immutable={int(not before[1])}", begin) as db:
                result = work(db)
            if state() == before:
                return result
        except Exception:
            if state() == before:
                raise


@contextmanager
def locked(path: str, *, wait: bool = True) -> Iterator[None]:
    """Every writer holds this, in every release."""
    with ExitStack() as held:
        try:
            atomic.make_private_folder(Path(path).parent)
            held.enter_context(atomic.locked(Path(f"{path}.lock"), wait=wait))
        except OSError as cause:
            raise _unwritable(path, cause) from None
        except GraphModelError as cause:
            raise UnusableFileError(cause.diagnostics) from None
        yield


@contextmanager
def changing(path: str, *, wait: bool = True) -> Iterator[apsw.Connection]:
    """One transaction, under `locked`. What it deletes is then in none of the store's files.

    A reader that outlasts the `wait` still needs that text, and the last one to close erases it.
    """
    if not exists(path):
        with creating(path) as db:
            yield db
        return
    with _translated(path):
        _check(path)
        _check_writable(path)  # SQLite would leave a read-only log, in the way for good
        with _connected(path, "mode=rw", f"{_FOR_WRITING}; BEGIN IMMEDIATE") as db:
            yield db
            db.execute("COMMIT")
            db.set_busy_timeout(_WAIT_MILLISECONDS if wait else 0)
            with suppress(apsw.Error):  # the commit stands
                db.wal_checkpoint(mode=apsw.SQLITE_CHECKPOINT_TRUNCATE)


@contextmanager
def creating(path: str) -> Iterator[apsw.Connection]:
    """A new store, under `locked`. It replaces what is at `path`, unless it is left empty."""
    new = Path(f"{path}-building")
    try:
        with _translated(path):
            _check_writable(path)
            with _file_operations(path):
                new.unlink(missing_ok=True)
                new.touch(0o600)
            with closing(apsw.Connection(str(new), vfs=pages.VFS)) as db:
                db.pragma("page_size", pages.SIZE)
                db.reserve_bytes("main", pages.RESERVED)
                db.execute("PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF").fetchall()
                db.execute(f"{_FOR_WRITING}; BEGIN; {_TABLES}").fetchall()
                yield db
                if not db.execute("SELECT 1 FROM state").fetchall():
                    return
                db.execute("COMMIT; PRAGMA journal_mode = WAL").fetchall()
        with _file_operations(path):
            with new.open("r+b") as file:
                with suppress(FileNotFoundError):
                    new.chmod(os.stat(path).st_mode)
                os.fsync(file.fileno())
            _remove_log(path)
            atomic.replace(new, Path(path))
    finally:
        with suppress(OSError):
            new.unlink()
    try:
        atomic.sync_folder(new.parent)
    except OSError as cause:
        message = f"the new graph is in place, but may not survive a crash: {cause.strerror}"
        hint = "check the disk, then run the command again; that is safe"
        raise error(Code.OUTCOME_UNKNOWN, message, Span(path), hint) from None


def remove(path: str) -> None:
    """Under `locked`. The log goes last, since without it the file may be half written."""
    with _file_operations(path):
        Path(path).unlink(missing_ok=True)
        _remove_log(path)


def _remove_log(path: str) -> None:
    for suffix in ("-wal", "-shm"):
        Path(path + suffix).unlink(missing_ok=True)


def _check(path: str) -> None:
    """Before SQLite opens it as a database, which may write to it."""
    start = header(path)
    version, application = (int.from_bytes(start[at : at + 4], "big") for at in (60, 68))
    if application != _APPLICATION:
        raise _damaged(path, "it is not one of graphmodel's" if start else "it is empty")
    if version > FORMAT_VERSION:
        message = f"this graph was written by a newer release (store format {version})"
        hint = "upgrade graphmodel, or name another `--db`; the file was left as it is"
        raise DamagedFileError(error(Code.DAMAGED_GRAPH, message, Span(path), hint).diagnostics)
    if start[20] != pages.RESERVED:
        raise _damaged(path, "its header is damaged")
    # A full disk can stop a page half way, but the log then has all of it.
    if not exists(f"{path}-wal") and (found := stamp(path)) and found[1] % pages.SIZE:
        raise _damaged(path, "its end is missing")


def _check_writable(path: str) -> None:
    if exists(path) and not os.access(path, os.W_OK):
        raise _unwritable(path, OSError("it is read-only"))


@contextmanager
def _connected(path: str, options: str, begin: str) -> Iterator[apsw.Connection]:
    flags = apsw.SQLITE_OPEN_READWRITE | apsw.SQLITE_OPEN_URI
    db = apsw.Connection(f"file:{quote(path, safe='')}?{options}", flags, pages.VFS)
    try:
        db.set_busy_timeout(_WAIT_MILLISECONDS)
        try:
            db.execute(f"{begin}; SELECT 1 FROM state LIMIT 1").fetchall()
        except apsw.SQLError as cause:
            raise _damaged(path, cause) from None
        yield db
    finally:
        with suppress(apsw.Error):  # the last to close moves the log into the file, if it fits
            db.close()


def _damaged(path: str, cause: object) -> DamagedFileError:
    message = f"this file does not open as a graph, and was left as it is: {cause}"
    hint = "if it is your graph, move it away and run `graphmodel sync`: the Markdown has it all"
    return DamagedFileError(error(Code.DAMAGED_GRAPH, message, Span(path), hint).diagnostics)


def _unwritable(path: str, cause: OSError) -> UnusableFileError:
    return UnusableFileError(atomic.unwritable(path, cause).diagnostics)


@contextmanager
def _file_operations(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as cause:
        raise _unwritable(path, cause) from None


@contextmanager
def _translated(path: str) -> Iterator[None]:
    if not is_storable(path):
        fault = error(Code.BAD_TARGET, "this path is not UTF-8", Span(path), "name another `--db`")
        raise UnusableFileError(fault.diagnostics)
    try:
        yield
    except (apsw.CorruptError, apsw.NotADBError) as cause:
        raise _damaged(path, cause) from None
    except apsw.CantOpenError:
        hint = "check the path and its permissions"
        fault = error(Code.BAD_TARGET, "this graph cannot be read", Span(path), hint)
        raise UnusableFileError(fault.diagnostics) from None
    except (apsw.FullError, apsw.IOError, apsw.ReadOnlyError, apsw.BusyError) as cause:
        raise _unwritable(path, OSError(str(cause))) from None
