"""The embedded engine: a kglite graph in memory, which is loaded and saved whole."""

from __future__ import annotations

import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import kglite

from graphmodel.compiler.querynames import without_running
from graphmodel.compiler.statements import LABEL
from graphmodel.diagnostics import Code, GraphModelError, Span, error
from graphmodel.engines import freequery
from graphmodel.engines.deadline import Deadline
from graphmodel.engines.engine import Row, T, Table, Transaction, visible
from graphmodel.engines.header import newer_writer

LIGHT_WORK = 50_000  # rows that a query with a row limit may build in this process


class _Heavy(Exception):
    """A query has passed its budget of work."""


class EmbeddedEngine:
    def __init__(self, graph: kglite.KnowledgeGraph | None = None) -> None:
        kglite.set_query_warning_policy("silent")
        self._graph = kglite.KnowledgeGraph() if graph is None else graph
        self._graph.read_only(True)

    @staticmethod
    def load(path: Path) -> EmbeddedEngine:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", kglite.MappedFallbackWarning)
                return EmbeddedEngine(kglite.load(str(path), verify="eager", write_budget=None))
        except (kglite.KgError, OSError, ValueError) as cause:
            raise _damaged(path, cause) from None

    def save(self, path: Path) -> None:
        """kglite writes another file and renames it. Raises `OSError`."""
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", kglite.MappedFallbackWarning)
                self._graph.save(str(path), fsync=False)
        except kglite.FileIoError as cause:
            raise OSError(str(cause)) from None
        path.chmod(0o600)

    def read(self, work: Callable[[Transaction], T], *, deadline: Deadline | None = None) -> T:
        with _translated():
            return work(_KgliteTransaction(self._graph, deadline))

    @contextmanager
    def changing(self) -> Iterator[Transaction]:
        self._graph.read_only(False)
        with _translated():
            yield _KgliteTransaction(self._graph)
        self._graph.read_only(True)

    def query(
        self, cypher: str, parameters: Mapping[str, Any], timeout: float, most: int | None = None
    ) -> Table:
        freequery.check(cypher, parameters)
        if most is None:
            return _answer(self._graph, cypher, parameters, timeout)
        try:
            return _answer(self._graph, cypher, parameters, timeout, most, LIGHT_WORK)
        except _Heavy:
            from graphmodel.engines import confined

            data = self._graph.to_bytes()
            return confined.run(
                partial(_answer_apart, data, cypher, dict(parameters), timeout, most)
            )


def _damaged(path: Path, cause: Exception) -> GraphModelError:
    if newer := newer_writer(path, kglite.__version__):
        message = f"this graph was written by {newer}, and this is kglite {kglite.__version__}"
        hint = "upgrade graphmodel, or name another `--db`; the file was left as it is"
        return error(Code.DAMAGED_GRAPH, message, Span(str(path)), hint)
    message = f"this file does not open as a graph, and was left as it is: {cause}"
    hint = "if it is your graph, move it away and run `graphmodel sync`: the Markdown has it all"
    return error(Code.DAMAGED_GRAPH, message, Span(str(path)), hint)


@contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except kglite.KgError as cause:
        message = f"the embedded engine failed, and nothing was changed: {cause}"
        hint = "delete the folder `FILE.cypher` beside the graph, which is made again"
        raise error(Code.DATABASE, message, None, hint) from None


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
    data: bytes,
    cypher: str,
    parameters: Mapping[str, Any],
    timeout: float,
    most: int,
    count_memory: Callable[[], None],
) -> Table:
    graph = EmbeddedEngine(kglite.from_bytes(data))._graph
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


class _KgliteTransaction:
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
