"""A target whose truth is the store: `--db FILE`, or a store in memory."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any

import apsw

from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, Span, error
from graphmodel.engines.target import Embedded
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
    from graphmodel.store.models import Models


class EmbeddedGraph:
    def __init__(self, location: Embedded, must_exist: bool) -> None:
        self.location, self._file, self._held = location, location.file, location.held
        if not self._held and os.path.exists(self._file) and not os.path.isfile(self._file):
            raise error(Code.BAD_TARGET, "this is not a file", Span(self._file), "name a file")
        if must_exist and not (self._held.db if self._held else database.exists(self._file)):
            if self._held:
                hint = (
                    "sync with the same `Target`; each has a graph of its own, which ends with it"
                )
                raise error(Code.NO_GRAPH, "this graph in memory is empty", None, hint)
            hint = "run `graphmodel sync`"
            raise error(Code.NO_GRAPH, "there is no graph here", Span(self._file), hint)
        self._migrated: apsw.Connection | None = None  # of a file that could not be replaced

    def read(self, work: Callable[[Store], T], deadline: Deadline | None = None) -> T:
        return self._read(lambda db: work(self._store(db)))

    def write(self, work: Callable[[Store, Publish], T], *, dry_run: bool = False) -> T:
        with closing(self._read(database.copy_of)) if dry_run else self._changing() as db:
            return work(self._store(db), _publish)

    def keep(self, work: Callable[[Store], T], *, or_copy: bool = False) -> T:
        try:
            with self._changing(wait=False) as db:
                return work(self._store(db))
        except database.UnusableFileError:
            if not or_copy:
                raise
        return self.write(lambda store, _: work(store), dry_run=True)

    def settings(self) -> Mapping[str, Any]:
        return self.read(lambda store: store.settings)

    def cypher(self) -> Engine:
        from graphmodel.graphs import projection

        self.read(lambda _: None)  # so that a file that is refused gets no folder
        return projection.current(self.location, self.read)

    def after_write(self, before: Models) -> list[Diagnostic]:
        from graphmodel.graphs import projection

        older.remove_side_files(self.location)  # in case a migration was killed
        projection.drop_erased(self.location, self.read)
        return []

    def distrust(self) -> None:
        """Do nothing: a store has no bookkeeping that a person can edit."""

    def close(self) -> None:
        if self._migrated:
            self._migrated.close()

    def _store(self, db: apsw.Connection) -> Store:
        store = Store(db, self.location)
        if (stored := store.state.get("namespace")) not in (None, self.location.namespace):
            message = f"this file holds the namespace {stored}, and a file holds only one"
            hint = "give that `--namespace`, or another `--db`"
            raise error(Code.BAD_TARGET, message, Span(self._file), hint)
        return store

    def _read(self, work: Callable[[apsw.Connection], T]) -> T:
        if held := self._held:
            with held.lock:
                return work(held.db or database.in_memory())
        if not self._migrated and older.is_kglite(self._file):
            try:
                with database.locked(self._file, wait=False):
                    self._migrate()
            except database.UnusableFileError:
                self._migrate_in_memory()
        return work(self._migrated) if self._migrated else database.read(self._file, work)

    @contextmanager
    def _changing(self, *, wait: bool = True) -> Iterator[apsw.Connection]:
        if held := self._held:
            with held.lock:
                with (db := held.db or database.in_memory()):
                    yield db
                held.db = db if Store(db, self.location).sequence else None
            return
        with database.locked(self._file, wait=wait):
            self._migrate()
            self._migrated = None
            with database.changing(self._file, wait=wait) as db:
                yield db

    def _migrate(self) -> None:
        """Under the lock. The old file is whole until the new one is renamed over it."""
        if older.is_kglite(self._file):
            with database.creating(self._file) as db:
                older.migrate(Store(db, self.location))
            older.remove_side_files(self.location)

    def _migrate_in_memory(self) -> None:
        db = database.in_memory()
        try:
            with db:
                older.migrate(Store(db, self.location))
            self._migrated = db
        except GraphModelError:
            if older.is_kglite(self._file):  # or else a writer has just replaced it
                raise


def _publish(plan: Plan, delta: Delta, *_: Any) -> Iterable[ChangeSet]:
    """The projection follows from the log, when someone asks for it."""
    return delta.changes()
