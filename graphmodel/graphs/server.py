"""A target whose truth is Neo4j. Its store is a replica in the user's cache folder.

A write locks, pulls what others wrote, settles, applies, and commits the server and then the
replica. So after a crash the replica is only behind, and the next run pulls.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from typing import Any

import apsw

from graphmodel.compiler.plan import Plan
from graphmodel.diagnostics import Code, Diagnostic, GraphModelError
from graphmodel.engines.aliases import Aliases
from graphmodel.engines.deadline import Deadline
from graphmodel.engines.engine import Engine, Transaction
from graphmodel.engines.location import Server, replica_file
from graphmodel.engines.server import ServerEngine
from graphmodel.executor.apply import Progress, apply
from graphmodel.executor.drift import Mode, compare_with_graph
from graphmodel.executor.graph import CypherGraph, settings_of
from graphmodel.executor.indexes import update_indexes
from graphmodel.extraction.facts import Props
from graphmodel.graphs import ledgers
from graphmodel.graphs.graph import Publish, T
from graphmodel.migrations import files as older
from graphmodel.store import database
from graphmodel.store.changes import ChangeSet
from graphmodel.store.delta import Delta
from graphmodel.store.store import Remembered, Store
from graphmodel.store.tables import entry_of


class ServerGraph:
    def __init__(self, location: Server) -> None:
        self.location, self._engine = location, ServerEngine(location)
        self._file = replica_file(location)
        self._copy: apsw.Connection | None = None  # in place of a file that could not be written
        self._distrusting = False

    def read(self, work: Callable[[Store], T], deadline: Deadline | None = None) -> T:
        commit = self._engine.last_commit()
        with self._reading() as db:
            if (store := Store(db, self.location)).state.get("commit") == commit:
                return work(store)
        with self._writing(wait=False) as db:
            self._engine.read(partial(self._pull, db, commit), deadline=deadline)
        with self._reading() as db:
            return work(Store(db, self.location))

    def write(self, work: Callable[[Store, Publish], T], *, dry_run: bool = False) -> T:
        def attempt(db: apsw.Connection, transaction: Transaction) -> T:
            graph = CypherGraph(transaction, self.location)
            if not dry_run:
                graph.run("lock")
            with ExitStack() as savepoint:
                savepoint.enter_context(db)  # which undoes an attempt that meets a deadlock
                self._pull(db, self._engine.last_commit(), transaction)
                return work(Store(db, self.location), partial(self._publish, graph, dry_run))

        if dry_run:
            with self._reading() as db:
                copy = database.copy_of(db)
            with closing(copy):
                return self._engine.read(partial(attempt, copy))
        with self._writing(wait=True) as db:
            result = self._engine.write(partial(attempt, db))
            if commit := self._engine.committed:
                Store(db, self.location).assign("commit", commit)
        return result

    def keep(self, work: Callable[[Store], T], *, or_copy: bool = False) -> T:
        with self._writing(wait=False) as db:
            return work(Store(db, self.location))

    def settings(self) -> Mapping[str, Any]:
        return settings_of(self._engine.read(lambda it: CypherGraph(it, self.location).control))

    def cypher(self) -> Engine:
        return self._engine

    def after_write(self, plan: Plan, before: Remembered | None) -> list[Diagnostic]:
        older.remove_side_files(self.location)
        return update_indexes(self._engine, plan, before)

    def distrust(self) -> None:
        self._distrusting = True

    def close(self) -> None:
        self._engine.close()
        if self._copy:
            self._copy.close()

    def _pull(self, db: apsw.Connection, commit: str, transaction: Transaction) -> None:
        """A commit is named before it is read, so the replica can only seem older than it is."""
        if (store := Store(db, self.location)).state.get("commit") != commit:
            graph = CypherGraph(transaction, self.location)
            if not store.state:
                older.adopt_vectors(store)
            ledgers.pull(graph, store, distrusting=self._distrusting)
            store.assign("commit", None if self._distrusting else commit)

    def _publish(
        self,
        graph: CypherGraph,
        dry_run: bool,
        plan: Plan,
        delta: Delta,
        mode: Mode,
        progress: Progress | None,
    ) -> Iterable[ChangeSet]:
        store, aliases = delta.store, Aliases() if self.location.remote else None
        files = dict(store.db.execute("SELECT id, digest FROM file"))
        # Those in an earlier release's form are written again.
        delta.rewritten.update(store.column("SELECT number FROM file WHERE digest IS NULL"))

        def bookkeeping(id: str) -> Props:
            if id not in files or not (entry := entry_of(store, id)):
                return {}
            props = ledgers.bookkeeping(entry, aliases)
            files[id] = props["_digest"]
            return props

        changes = compare_with_graph(delta, graph, mode, bookkeeping)
        if not dry_run:
            apply(plan, graph, changes, progress)
            ledgers.note_digests(store, files)
            if store.remembered and (graph.transaction.changed or not graph.empty):
                control = ledgers.control_of(store, aliases)
                shown = aliases.reveal(control) if aliases else control
                if not shown.items() <= graph.control.items():
                    graph.run("remember", state=control)
                    graph.transaction.changed = True
        return [changes]

    @contextmanager
    def _reading(self) -> Iterator[apsw.Connection]:
        """A replica that is missing or damaged is an empty one."""
        with ExitStack() as stack:
            db = self._copy
            if not db and self._file and os.path.exists(self._file):
                with suppress(GraphModelError):
                    db = stack.enter_context(database.reading(self._file))
            try:
                yield db or stack.enter_context(closing(database.in_memory()))
            except apsw.CorruptError:
                self._discard()
                raise

    @contextmanager
    def _writing(self, *, wait: bool) -> Iterator[apsw.Connection]:
        """The file or, where that is busy or cannot be written, a copy in memory."""
        with ExitStack() as stack:
            db = None
            if self._file and not self._copy:
                with suppress(GraphModelError):
                    stack.enter_context(database.locked(self._file, wait=wait))
                    db = stack.enter_context(self._file_transaction(self._file))
            if not db:
                if not self._copy:
                    with self._reading() as stored:
                        self._copy = database.copy_of(stored)
                db = stack.enter_context(self._copy)
            try:
                yield db
            except apsw.CorruptError:
                self._discard()
                raise

    @contextmanager
    def _file_transaction(self, file: str) -> Iterator[apsw.Connection]:
        with ExitStack() as stack:
            db = None
            if os.path.exists(file):
                try:
                    db = stack.enter_context(database.changing(file))
                except GraphModelError as cause:
                    if cause.diagnostics[0].code is not Code.DAMAGED_GRAPH:
                        raise
            yield db or stack.enter_context(database.creating(file))

    def _discard(self) -> None:
        """So that the next run starts a new one."""
        if self._file:
            with suppress(OSError):
                database.remove(self._file)
