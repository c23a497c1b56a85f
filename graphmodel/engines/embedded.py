"""The embedded engine: kglite, one file a namespace.

kglite's write-ahead log leaves readers either stale or blocked, so none is used. A writer takes
our lock, loads the file, changes the graph in memory and renames a new file into place. The
rename is the commit; readers only load.
"""

from __future__ import annotations

import os
import re
import shutil
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import kglite

from graphmodel.compiler.querynames import without_running
from graphmodel.compiler.statements import LABEL, NAMESPACES, Statement
from graphmodel.diagnostics import Code, GraphModelError, Span, error
from graphmodel.engines import freequery
from graphmodel.engines.deadline import Deadline
from graphmodel.engines.engine import Commit, Row, T, Table, Transaction, visible
from graphmodel.engines.header import newer_writer
from graphmodel.engines.target import Embedded
from graphmodel.files import atomic
from graphmodel.files.stamps import stamp

LIGHT_WORK = 50_000  # rows that a query with a row limit may build in this process


class _Heavy(Exception):
    """A query has passed its budget of work."""


class EmbeddedEngine:
    def __init__(self, location: Embedded) -> None:
        if os.path.exists(location.path) and not os.path.isfile(location.path):
            raise error(Code.BAD_TARGET, "this is not a file", Span(str(location)), "name a file")
        kglite.set_query_warning_policy("silent")
        self._location, self.path = location, location.path
        self.namespace = location.namespace
        self.last_commit = location.last_commit
        self.commits: list[Commit] = []
        self._loaded: tuple[object, kglite.KnowledgeGraph] | None = None

    def read(
        self,
        work: Callable[[Transaction], T],
        *,
        must_exist: bool = True,
        deadline: Deadline | None = None,
    ) -> T:
        with self._translated():
            return work(_Transaction(self._current(must_exist), deadline))

    def write(self, work: Callable[[Transaction], T]) -> T:
        try:
            atomic.make_private_folder(self.path.parent)
        except OSError as cause:
            raise atomic.unwritable(self.path, cause) from None
        with atomic.locked(self.path.with_name(f"{self.path.name}.lock")), self._translated():
            # A graph that was loaded for a read is used again if it is still the last commit.
            graph, self._loaded = self._current(must_exist=False), None
            graph.read_only(False)
            transaction = _Transaction(graph)
            result = work(transaction)
            if transaction.changed:
                before = self.last_commit()
                self._commit(graph)
                self.commits.append(Commit(before, self.last_commit()))
            # Sync even without changes: the last writer may have died right after its rename.
            self._make_durable()
            graph.read_only(True)
            self._loaded = stamp(self.path), graph
            return result

    def change_indexes(self, create: Sequence[Statement], drop: Sequence[Statement]) -> None:
        """Do nothing: kglite cannot index a model's labels."""

    def query(
        self, cypher: str, parameters: Mapping[str, Any], timeout: float, most: int | None = None
    ) -> Table:
        freequery.check(cypher, parameters)
        graph = self._current(must_exist=True)
        if most is None:
            return _answer(graph, cypher, parameters, timeout)
        try:
            return _answer(graph, cypher, parameters, timeout, most, LIGHT_WORK)
        except _Heavy:
            from graphmodel.engines import confined

            return confined.run(
                partial(
                    _answer_apart,
                    type(self),
                    self._location,
                    cypher,
                    dict(parameters),
                    timeout,
                    most,
                )
            )

    def close(self) -> None:
        self._loaded = None

    def _current(self, must_exist: bool) -> kglite.KnowledgeGraph:
        """The last commit, loaded again only when the file has been replaced."""
        now = stamp(self.path)
        if not (now and self._loaded and self._loaded[0] == now):
            self._loaded = now, self._load(must_exist)
            self._loaded[1].read_only(True)
        return self._loaded[1]

    def _load(self, must_exist: bool) -> kglite.KnowledgeGraph:
        span = Span(str(self.path))
        try:
            self.path.open("rb").close()
        except (FileNotFoundError, NotADirectoryError):
            if not must_exist:
                return kglite.KnowledgeGraph()
            hint = "run `graphmodel sync`"
            raise error(Code.NO_GRAPH, "there is no graph here", span, hint) from None
        except OSError as cause:  # the file exists, and may be undamaged
            message = f"this graph cannot be read: {cause.strerror}"
            raise error(
                Code.BAD_TARGET, message, span, "check the path and its permissions"
            ) from None
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", kglite.MappedFallbackWarning)
                graph = kglite.load(str(self.path), verify="eager", write_budget=None)
        except (kglite.KgError, OSError, ValueError) as cause:
            raise self._damaged(cause) from None
        stored = [row["namespace"] for row in graph.cypher(NAMESPACES).to_list()]  # type: ignore[union-attr]
        if stored and self.namespace not in stored:
            message = f"this file holds the namespace {stored[0]}, and a file holds only one"
            raise error(
                Code.BAD_TARGET, message, span, "give that `--namespace`, or another `--db`"
            )
        return graph

    def _damaged(self, cause: Exception) -> GraphModelError:
        if newer := newer_writer(self.path, kglite.__version__):
            message = f"this graph was written by {newer}, and this is kglite {kglite.__version__}"
            hint = "upgrade graphmodel, or name another `--db`; the file was left as it is"
            return error(Code.DAMAGED_GRAPH, message, Span(str(self.path)), hint)
        message = f"this file does not open as a graph, and was left as it is: {cause}"
        hint = (
            "if it is your graph, move it away and run `graphmodel sync`: the Markdown has it all"
        )
        return error(Code.DAMAGED_GRAPH, message, Span(str(self.path)), hint)

    def _commit(self, graph: kglite.KnowledgeGraph) -> None:
        """kglite saves through files of its own naming, so it gets a private folder.

        The folder's name is fixed, so that a killed writer's leftovers go.
        """
        folder = self.path.with_name(f"{self.path.name}.saving")
        saved = folder / self.path.name
        shutil.rmtree(folder, ignore_errors=True)
        try:
            folder.mkdir(mode=0o700)
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", kglite.MappedFallbackWarning)
                graph.save(str(saved), fsync=False)
            with saved.open("r+b") as file:
                saved.chmod(self.path.stat().st_mode if self.path.exists() else 0o600)
                os.fsync(file.fileno())
            atomic.replace(saved, self.path)
        except kglite.FileIoError as cause:
            raise atomic.unwritable(self.path, OSError(str(cause))) from None
        except OSError as cause:
            raise atomic.unwritable(self.path, cause) from None
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def _make_durable(self) -> None:
        try:
            atomic.sync_folder(self.path.parent)
        except OSError as cause:
            message = f"the new graph is in place, but may not survive a crash: {cause.strerror}"
            hint = "check the disk, then run the command again; that is safe"
            raise error(Code.OUTCOME_UNKNOWN, message, Span(str(self.path)), hint) from None

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except kglite.FileFormatError as cause:
            raise self._damaged(cause) from None
        except kglite.KgError as cause:
            message = f"the embedded engine failed, and nothing was committed: {cause}"
            hint = "move the file away and run `graphmodel sync` to build it again"
            raise error(Code.DATABASE, message, Span(str(self.path)), hint) from None


def _answer(
    graph: kglite.KnowledgeGraph,
    cypher: str,
    parameters: Mapping[str, Any],
    timeout: float,
    most: int | None = None,
    work: int | None = None,
) -> Table:
    run = partial(
        graph.cypher,
        params=dict(parameters),
        timeout_ms=_milliseconds(timeout),
        row_limit=most,
        max_work_units=work,
    )
    try:
        try:
            result = run(freequery.with_limit(cypher, most))
        except kglite.CypherSyntaxError:
            result = run(cypher)  # so that the error quotes what the user wrote
        if not isinstance(result, kglite.ResultView):
            raise freequery.invalid("choose the output with `--format`, not in the query")
        rows = [[_plain(row[column]) for column in result.columns] for row in result.to_list()]
        return Table(result.columns, rows)
    except kglite.CypherTimeoutError:
        raise freequery.timed_out(timeout) from None
    except kglite.ReadOnlyError:
        raise freequery.refused("write") from None
    except kglite.KgError as cause:
        if work and "max_work_units" in str(cause):
            raise _Heavy from None
        raise freequery.invalid(str(cause)) from None


def _answer_apart(
    engine: type[EmbeddedEngine],
    location: Embedded,
    cypher: str,
    parameters: Mapping[str, Any],
    timeout: float,
    most: int,
    count_memory: Callable[[], None],
) -> Table:
    graph = engine(location)._current(must_exist=True)
    count_memory()
    return _answer(graph, cypher, parameters, timeout, most)


def parse_fault(cypher: str) -> tuple[str, int | None] | None:
    """Why the engine cannot plan a query, and at which character. It refuses one that writes."""
    kglite.set_query_warning_policy("silent")
    graph = kglite.KnowledgeGraph()
    graph.read_only(True)
    try:
        graph.cypher(without_running(cypher), params=dict.fromkeys(freequery.parameters_of(cypher)))
    except kglite.ReadOnlyError:
        raise freequery.refused("write") from None
    except kglite.KgError as cause:
        reason = re.sub(r"^[^:]*: | at position \d+| — .*", "", str(cause).partition("\n")[0])
        line, column = getattr(cause, "line", None), getattr(cause, "col", None)
        if not (line and column):
            return reason, None
        return reason, sum(len(each) + 1 for each in cypher.split("\n")[: line - 2]) + column - 1
    return None


class _Transaction:
    def __init__(self, graph: kglite.KnowledgeGraph, deadline: Deadline | None = None) -> None:
        self.graph, self.deadline = graph, deadline
        self.changed = False

    def read(self, cypher: str, parameters: Mapping[str, Any]) -> Sequence[Row]:
        result = self._run(cypher, parameters)
        return list(zip(*map(result.column, result.columns), strict=True)) if result else []

    def write(self, batches: Iterable[tuple[str, Mapping[str, Any]]]) -> Iterator[tuple[int, int]]:
        for cypher, parameters in batches:
            counts = self._run(cypher, parameters).stats or {}
            yield counts.get("nodes_created", 0), counts.get("relationships_created", 0)

    def declare(self, node_properties: Sequence[str]) -> None:
        schema = {"primary_key": "id", "optional": list(node_properties)}
        self.graph.define_schema({"nodes": {LABEL: schema}})

    def written(self, properties: dict[str, Any], *, edge: bool = False) -> dict[str, Any]:
        return _written(properties, edge)

    def _run(self, cypher: str, parameters: Mapping[str, Any]) -> Any:
        if not self.deadline:
            return self.graph.cypher(cypher, params=dict(parameters), timeout_ms=0)
        limit = _milliseconds(self.deadline.left())
        try:
            return self.graph.cypher(cypher, params=dict(parameters), timeout_ms=limit)
        except kglite.CypherTimeoutError:
            raise freequery.timed_out(self.deadline.seconds) from None


def _milliseconds(seconds: float) -> int:
    return max(1, int(seconds * 1000))  # 0 would mean no limit


def _written(properties: dict[str, Any], edge: bool) -> dict[str, Any]:
    if edge or properties.get("type") in (LABEL, f"{LABEL}Control"):
        properties.pop("type", None)
    if not edge:
        properties.pop("title", None)
        if properties.get("name") == f"{LABEL}_{properties.get('id')}":
            del properties["name"]
    return properties


def _plain(value: Any) -> Any:
    match value:
        case {"id": int(), "labels": list(labels), "properties": dict(properties)}:
            props = _plain(visible(_written(properties, edge=False)))
            return {"node": props.get("id"), "labels": sorted(labels), "props": props}
        case {"start": int(), "end": int(), "type": str(type), "properties": dict(properties)}:
            return {"edge": type, "props": _plain(visible(_written(properties, edge=True)))}
        case {"nodes": list(nodes), "relationships": list(edges)} if len(value) == 2:
            return {"nodes": _plain(nodes), "edges": _plain(edges)}
        case {"namespace": str(), "type": str()}:  # the result of properties()
            value = visible(_written(value, edge="id" not in value and "title" not in value))
    return freequery.as_json(value, _plain)
