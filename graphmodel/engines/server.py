"""Neo4j, through explicit transactions: the driver's own retries take a minute to give up."""

from __future__ import annotations

import logging
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from itertools import islice
from typing import Any

import neo4j
from neo4j import exceptions
from neo4j.graph import Node, Path, Relationship
from neo4j.time import Date, DateTime

from graphmodel.compiler.statements import NOTHING, SCHEMA_NAMES, Statement, common_statements
from graphmodel.compiler.translation.tokens import refused
from graphmodel.diagnostics import Code, error
from graphmodel.engines import failures, freequery
from graphmodel.engines.deadline import Deadline
from graphmodel.engines.engine import Created, Row, T, Table, Transaction, visible
from graphmodel.engines.target import Server
from graphmodel.files.text import is_storable

ATTEMPTS = 5
# Another writer caused these, so they pass at once. Others, such as full memory, would not.
_COLLISIONS = ("DeadlockDetected", "ConstraintsChanged", "Outdated")
ROWS_PER_FETCH = 10_000
SCHEMA_SECONDS = 20  # to wait for a constraint that another writer is making

# Without a handler, the driver's log would reach stderr beside our own message.
logging.getLogger("neo4j").addHandler(logging.NullHandler())


class ServerEngine:
    def __init__(self, location: Server) -> None:
        if not location.password or not is_storable(location.password):
            hint = "export it, or use the embedded engine: `graphmodel sync`, or `--db FILE`"
            raise error(Code.NO_PASSWORD, f"NEO4J_PASSWORD is not set for {location}", None, hint)
        self.location = location
        self.committed: str | None = None  # `last_commit` as the last `write` left it, if it wrote
        self._has_schema = False
        # Each transaction waits for the last, whichever member of a cluster it goes to.
        self._bookmarks = neo4j.GraphDatabase.bookmark_manager()
        self._may_lag = location.uri.startswith("neo4j")  # only routing reaches a follower
        with self._translated():
            self.driver = neo4j.GraphDatabase.driver(
                location.uri,
                auth=(location.user, location.password),
                connection_timeout=10 if location.remote else 1,
                connection_acquisition_timeout=20 if location.remote else 5,
                telemetry_disabled=True,
                notifications_min_severity="OFF",
            )

    def read(
        self,
        work: Callable[[Transaction], T],
        *,
        deadline: Deadline | None = None,
    ) -> T:
        timeout = deadline.left() if deadline else None
        with self._translated(), self._transaction(neo4j.READ_ACCESS, timeout) as transaction:
            try:
                return work(_Neo4jTransaction(transaction))
            except exceptions.Neo4jError:
                if deadline:
                    deadline.left()  # the server has several codes for a read that it stopped
                raise

    def write(self, work: Callable[[Transaction], T]) -> T:
        """Run `work` and commit all that it wrote, or nothing. It may be run again."""
        self.committed = None
        with self._translated():
            for attempt in range(1, ATTEMPTS):
                try:
                    return self._write(work)
                except exceptions.TransientError as cause:
                    if not cause.code.endswith(_COLLISIONS):
                        raise
                    time.sleep(0.05 * attempt)
            return self._write(work)

    def last_commit(self) -> str:
        """The database's bookmark, so a commit outside the namespace changes it too."""
        with self._translated():
            return self._newest(neo4j.READ_ACCESS)

    def change_indexes(self, create: Sequence[Statement], drop: Sequence[Statement]) -> None:
        """Make those that are missing and drop those that exist, each in its own transaction."""
        present = {row[0] for row in self.read(lambda it: it.read(SCHEMA_NAMES, {}))}
        with self._translated():
            for statement in create:
                if statement.name not in present:
                    self._change_schema(statement.cypher)
            for statement in drop:
                if statement.name in present:
                    self._change_schema(statement.cypher)

    def query(
        self, cypher: str, parameters: Mapping[str, Any], timeout: float, most: int | None = None
    ) -> Table:
        freequery.check(cypher, parameters)
        reading = self._transaction(neo4j.READ_ACCESS, timeout, most or ROWS_PER_FETCH)
        with self._translated(), reading as transaction:
            try:
                # Our check only reads text, so also ask the server whether the query writes.
                explained = transaction.run(f"EXPLAIN {cypher}", dict(parameters)).consume()
                if explained.query_type != "r":
                    raise refused("write")
                _check_operators(explained.plan or {})
                result = transaction.run(freequery.with_limit(cypher, most), dict(parameters))
                rows = ([_plain(v) for v in row] for row in islice(result, most))
                return Table(list(result.keys()), freequery.gathered(rows))
            except exceptions.Neo4jError as cause:
                raise failures.of_free_query(cause, self.location, timeout) from None

    def close(self) -> None:
        self.driver.close()

    def _newest(self, mode: str) -> str:
        with self._session(mode) as session:
            _begin(session).close()  # which tells a server from whatever else is on the port
            session.run(NOTHING).consume()
            return _bookmark(session)

    def _catch_up(self) -> None:
        """Take the leader's bookmark, so that a read sees what an earlier process wrote."""
        self._may_lag = False
        # A cluster without a leader can still be read.
        with suppress(exceptions.SessionExpired, exceptions.WriteServiceUnavailable):
            self._newest(neo4j.WRITE_ACCESS)

    def _write(self, work: Callable[[Transaction], T]) -> T:
        self._ensure_schema()
        with self._session(neo4j.WRITE_ACCESS) as session:
            transaction = _begin(session)
            with closing(_Neo4jTransaction(transaction)) as wrapped:
                result = work(wrapped)
            if wrapped.changed:
                try:
                    transaction.commit()
                except (exceptions.DriverError, exceptions.DatabaseError, OSError) as cause:
                    message = (
                        f"{type(cause).__name__}: the commit to {self.location} was not "
                        "confirmed, so its outcome is unknown"
                    )
                    hint = "the graph is whole, old or new; run the command again, which is safe"
                    if isinstance(cause, exceptions.DatabaseError):
                        hint = f"see the server's log and its free disk space; {hint}"
                    raise error(Code.OUTCOME_UNKNOWN, message, None, hint) from None
                self.committed = _bookmark(session)
            return result

    def _ensure_schema(self) -> None:
        """Create constraints and indexes first: they cannot share a transaction with data."""
        if self._has_schema:
            return
        with self._transaction(neo4j.WRITE_ACCESS) as transaction:
            indexes = dict(transaction.run(SCHEMA_NAMES).values())
        for statement in common_statements("neo4j"):
            # A constraint's index is listed while it is being built, before it locks anything.
            present = indexes.values() if statement.is_constraint else indexes
            if statement.stage == "schema" and statement.name not in present:
                self._change_schema(statement.cypher)
        self._has_schema = True

    def _change_schema(self, cypher: str) -> None:
        """Run a schema statement. Even `IF NOT EXISTS` fails while another writer runs it."""
        deadline = time.monotonic() + SCHEMA_SECONDS
        with self._session(neo4j.WRITE_ACCESS) as session:
            while True:
                try:
                    session.run(cypher).consume()
                    return
                except exceptions.ClientError as cause:
                    if "AlreadyExists" not in cause.code:
                        raise
                    if time.monotonic() > deadline:
                        message = f"an index on {self.location} is in the way: {cause.message}"
                        hint = "run it again; if the index stays, `DROP INDEX` it"
                        raise error(Code.DATABASE, message, None, hint) from None
                time.sleep(0.05)

    @contextmanager
    def _transaction(
        self, mode: str, timeout: float | None = None, fetch: int | None = None
    ) -> Iterator[neo4j.Transaction]:
        with self._session(mode, fetch) as session:
            yield _begin(session, timeout)

    @contextmanager
    def _session(self, mode: str, fetch: int | None = None) -> Iterator[neo4j.Session]:
        if self._may_lag and mode == neo4j.READ_ACCESS:
            self._catch_up()
        session = self.driver.session(
            database=self.location.database,
            default_access_mode=mode,
            fetch_size=fetch or -1,
            bookmark_manager=self._bookmarks,
        )
        try:
            yield session
        except KeyboardInterrupt:
            # A rollback would wait for the running statement, or follow half a message.
            self.driver.close()
            raise
        finally:
            # Closing rolls back. A failure here must not hide the one that led here.
            with suppress(exceptions.DriverError, exceptions.Neo4jError, OSError):
                session.close()

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except (exceptions.Neo4jError, exceptions.DriverError) as cause:
            raise failures.failure(cause, self.location) from None


def _begin(session: neo4j.Session, timeout: float | None = None) -> neo4j.Transaction:
    try:
        return session.begin_transaction(timeout=timeout)
    except ValueError as cause:  # the driver raises this for a reply that is not Bolt
        raise exceptions.ServiceUnavailable(str(cause)) from None


def _bookmark(session: neo4j.Session) -> str:
    """A server that gives none has no commit that can be known again."""
    return " ".join(sorted(session.last_bookmarks().raw_values)) or str(time.time_ns())


class _Neo4jTransaction:
    def __init__(self, transaction: neo4j.Transaction) -> None:
        self.transaction = transaction
        self.changed = False  # or else it is rolled back
        self._sender = ThreadPoolExecutor(1)

    def read(self, cypher: str, parameters: Mapping[str, Any]) -> Sequence[Row]:
        return list(self.transaction.run(cypher, dict(parameters)))

    def write(self, cypher: str, parameters: Mapping[str, Any]) -> Callable[[], Created]:
        def run() -> Created:
            counters = self.transaction.run(cypher, dict(parameters)).consume().counters
            return counters.nodes_created, counters.relationships_created

        self.changed = True
        return self._sender.submit(run).result

    def close(self) -> None:
        self._sender.shutdown(cancel_futures=True)

    def written(self, properties: dict[str, Any]) -> dict[str, Any]:
        for name, value in properties.items():
            if type(value) in (Date, DateTime):
                properties[name] = _native(value)
        return properties


def _native(value: Date | DateTime) -> Any:
    """Python's own type, as kglite gives, unless that would lose nanoseconds."""
    return value if isinstance(value, DateTime) and value.nanosecond % 1000 else value.to_native()


def _check_operators(plan: Mapping[str, Any]) -> None:
    operator = plan.get("operatorType", "")
    if operator.startswith("LoadCSV"):
        raise refused("read a file or a URL")
    if operator.startswith("Terminate"):
        raise refused("end other transactions")
    if operator.startswith("ProcedureCall"):
        freequery.check_procedure(plan["args"]["Details"].partition("(")[0])
    for child in plan.get("children", ()):
        _check_operators(child)


def _plain(value: Any) -> Any:
    match value:
        case Node():
            props = _plain(visible(dict(value)))
            return {"node": props.get("id"), "labels": sorted(value.labels), "props": props}
        case Relationship():
            return {"edge": value.type, "props": _plain(visible(dict(value)))}
        case Path():
            return {"nodes": _plain([*value.nodes]), "edges": _plain([*value.relationships])}
        case Date() | DateTime():
            value = _native(value)
        case {"namespace": _}:  # the result of properties()
            value = visible(value)
    return freequery.as_json(value, _plain)
