"""A target whose truth is Neo4j. Its store is a replica in the user's cache folder.

A write locks, pulls what others wrote, settles, applies, and commits the server and then the
replica. So after a crash the replica is only behind, and the next run pulls. Most runs neither pull
nor write, and load none of what those need.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import apsw

from graphmodel.diagnostics import Diagnostic
from graphmodel.engines.aliases import known
from graphmodel.engines.deadline import Deadline
from graphmodel.engines.engine import Engine, Transaction
from graphmodel.engines.server import ServerEngine
from graphmodel.engines.target import Server, replica_file
from graphmodel.graphs.graph import Publish, T
from graphmodel.graphs.replica import Replica
from graphmodel.migrations import files as older
from graphmodel.store import database
from graphmodel.store.models import Models
from graphmodel.store.store import UNPULLED, Store


class ServerGraph:
    def __init__(self, location: Server) -> None:
        self.location, self._engine = location, ServerEngine(location)
        self._replica = Replica(replica_file(location))
        self._distrusting = False

    def read(self, work: Callable[[Store], T], deadline: Deadline | None = None) -> T:
        commit = self._named(self._engine.last_commit())

        def if_it_serves(as_of: str | None, db: apsw.Connection) -> list[T]:
            store = Store(db, self.location)
            return [work(store)] if self._serves(store, as_of) else []

        def pull(db: apsw.Connection) -> None:
            self._engine.read(partial(self._pull, db, commit), deadline=deadline)

        def attempt() -> T:
            found = self._replica.read(partial(if_it_serves, commit))
            while not found:  # another reader may pull a later commit, but for another project
                self._replica.keep(pull)
                found = self._replica.read(partial(if_it_serves, None))
            return found[0]

        return self._replica.mended(attempt)

    def write(self, work: Callable[[Store, Publish], T], *, dry_run: bool = False) -> T:
        from graphmodel.executor.graph import CypherGraph
        from graphmodel.graphs.publishing import publish

        def attempt(db: apsw.Connection, transaction: Transaction) -> T:
            db.execute("ROLLBACK TO unwritten")  # an attempt that met a deadlock
            graph = CypherGraph(transaction, self.location)
            if not dry_run:
                graph.run("lock")
            self._pull(db, self._named(self._engine.last_commit()), transaction)
            store = Store(db, self.location)
            result = work(store, partial(publish, graph, dry_run, store.models))
            db.cache_flush()  # while the server is still at work
            graph.confirm()
            return result

        def transact(db: apsw.Connection) -> T:
            db.execute("SAVEPOINT unwritten")
            if dry_run:
                return self._engine.read(partial(attempt, db))
            result = self._engine.write(partial(attempt, db))
            if commit := self._engine.committed:
                Store(db, self.location).assign("commit", self._named(commit))
            return result

        if dry_run:
            return self._replica.mended(lambda: transact(self._replica.read(database.copy_of)))
        return self._replica.mended(lambda: self._replica.write(transact))

    def keep(self, work: Callable[[Store], T], *, or_copy: bool = False) -> T:
        def pulled(db: apsw.Connection) -> T:
            self._engine.read(partial(self._pull, db, self._named(self._engine.last_commit())))
            return work(Store(db, self.location))

        return self._replica.mended(lambda: self._replica.keep(pulled, or_copy=or_copy))

    def settings(self) -> Mapping[str, Any]:
        from graphmodel.executor.graph import CypherGraph
        from graphmodel.graphs.ledgers import settings_in

        return settings_in(self._engine.read(lambda it: CypherGraph(it, self.location).control))

    def cypher(self) -> Engine:
        return self._engine

    def after_write(self, before: Models) -> list[Diagnostic]:
        from graphmodel.executor.indexes import update_indexes

        older.remove_side_files(self.location)
        return update_indexes(self._engine, before, self.read(lambda store: store.models))

    def distrust(self) -> None:
        self._distrusting = True

    def close(self) -> None:
        self._engine.close()

    def _named(self, bookmark: str) -> str:
        """What a pull gives also depends on this machine's aliases."""
        return f"{bookmark} {known()}"

    def _serves(self, store: Store, commit: str | None) -> bool:
        """Whether it has all that is wanted, as of `commit` or else of any."""
        if commit and store.state.get("commit") != commit:
            return False
        unpulled, wanted = {id for id, *_ in store.state.get(UNPULLED, ())}, self.location.wanted
        if unpulled and wanted:
            from graphmodel.store.reads import Reads

            return unpulled.isdisjoint(wanted(Reads(store).holdings(), store.settings))
        return not unpulled

    def _pull(self, db: apsw.Connection, commit: str, transaction: Transaction) -> None:
        """A commit is named before it is read, so the replica can only seem older than it is."""
        if not self._serves(store := Store(db, self.location), commit):
            from graphmodel.executor.graph import CypherGraph
            from graphmodel.graphs.ledgers import pull

            if not store.state:
                older.adopt_vectors(store)
            graph = CypherGraph(transaction, self.location)
            pull(graph, store, self.location.wanted, distrusting=self._distrusting)
            store.assign("commit", None if self._distrusting else commit)
