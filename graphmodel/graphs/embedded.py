"""A target whose truth is the store: `--db FILE`, or a store in memory."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import TYPE_CHECKING, Any

import apsw

from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, Span, error
from graphmodel.engines.location import Embedded
from graphmodel.graphs import projection
from graphmodel.graphs.graph import Publish, T
from graphmodel.migrations import files as older
from graphmodel.store import database
from graphmodel.store.store import Store

if TYPE_CHECKING:
    from graphmodel.compiler.plan import Plan
    from graphmodel.engines.deadline import Deadline
    from graphmodel.engines.engine import Engine
    from graphmodel.store.changes import ChangeSet
    from graphmodel.store.delta import Delta
    from graphmodel.store.store import Remembered


class EmbeddedGraph:
    def __init__(self, location: Embedded, must_exist: bool) -> None:
        self.location, self._file, self._held = location, location.file, location.held
        if not self._held and os.path.exists(self._file) and not os.path.isfile(self._file):
            raise error(Code.BAD_TARGET, "this is not a file", Span(self._file), "name a file")
        if must_exist and not self._exists():
            if self._held:
                hint = (
                    "sync with the same `Target`; each has a graph of its own, which ends with it"
                )
                raise error(Code.NO_GRAPH, "this graph in memory is empty", None, hint)
            hint = "run `graphmodel sync`"
            raise error(Code.NO_GRAPH, "there is no graph here", Span(self._file), hint)
        self._migrated: apsw.Connection | None = None  # of a file that could not be replaced

    def read(self, work: Callable[[Store], T], deadline: Deadline | None = None) -> T:
        with self._reading() as db:
            return work(self._store(db))

    def write(self, work: Callable[[Store, Publish], T], *, dry_run: bool = False) -> T:
        with self._scratch() if dry_run else self._writing() as db:
            return work(self._store(db), _publish)

    def keep(self, work: Callable[[Store], T], *, or_copy: bool = False) -> T:
        with ExitStack() as stack:
            try:
                db = stack.enter_context(self._writing(wait=False))
            except GraphModelError:
                if not or_copy:
                    raise
                db = stack.enter_context(self._scratch())
            return work(self._store(db))

    def settings(self) -> Mapping[str, Any]:
        return self.read(lambda store: store.settings)

    def cypher(self) -> Engine:
        return projection.current(self.location, self.read)

    def after_write(self, plan: Plan, before: Remembered | None) -> list[Diagnostic]:
        older.remove_side_files(self.location)  # in case a migration was killed
        projection.drop_erased(self.location, self.read)
        return []

    def distrust(self) -> None:
        """Do nothing: a store has no bookkeeping that a person can edit."""

    def close(self) -> None:
        if self._migrated:
            self._migrated.close()

    def _exists(self) -> bool:
        if self._held:
            return self._held.db is not None
        try:
            os.stat(self._file)
        except (FileNotFoundError, NotADirectoryError):
            return False
        except OSError:
            pass  # opening it says why
        return True

    def _store(self, db: apsw.Connection) -> Store:
        store = Store(db, self.location)
        if (stored := store.state.get("namespace")) not in (None, self.location.namespace):
            message = f"this file holds the namespace {stored}, and a file holds only one"
            hint = "give that `--namespace`, or another `--db`"
            raise error(Code.BAD_TARGET, message, Span(self._file), hint)
        return store

    @contextmanager
    def _reading(self) -> Iterator[apsw.Connection]:
        if not self._exists():
            with closing(database.in_memory()) as db:
                yield db
        elif self._held:
            with self._held.lock:
                yield self._held.db
        else:
            if not self._migrated and older.is_kglite(self._file):
                self._migrate_to_read()
            with ExitStack() as stack:
                yield self._migrated or stack.enter_context(database.reading(self._file))

    @contextmanager
    def _scratch(self) -> Iterator[apsw.Connection]:
        with self._reading() as db:
            copy = database.copy_of(db)
        with closing(copy):
            yield copy

    @contextmanager
    def _writing(self, *, wait: bool = True) -> Iterator[apsw.Connection]:
        if held := self._held:
            with held.lock, (db := held.db or database.in_memory()):
                yield db
            held.db = db if Store(db, self.location).sequence else None
            return
        with database.locked(self._file, wait=wait):
            self._migrate()
            with (database.changing if self._exists() else database.creating)(self._file) as db:
                yield db
            self._migrated = None

    def _migrate_to_read(self) -> None:
        with suppress(GraphModelError), database.locked(self._file, wait=False):
            if os.access(self._file, os.W_OK):
                return self._migrate()
        if older.is_kglite(self._file):
            self._migrated = database.in_memory()
            older.migrate(Store(self._migrated, self.location))
        return None

    def _migrate(self) -> None:
        """Under the lock. The old file is whole until the new one is renamed over it."""
        if older.is_kglite(self._file):
            with database.creating(self._file) as db:
                older.migrate(Store(db, self.location))
            older.remove_side_files(self.location)


def _publish(plan: Plan, delta: Delta, *_: Any) -> Iterable[ChangeSet]:
    """The projection follows from the log, when someone asks for it."""
    return delta.changes()
