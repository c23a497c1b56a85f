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

from graphmodel.compiler.dialects import DIALECTS, RENAMED
from graphmodel.compiler.plan import GENERATOR
from graphmodel.compiler.statements import CREATE_CONTROL, LABEL
from graphmodel.compiler.translation.clauses import Translation, translate
from graphmodel.compiler.translation.tokens import Untranslatable
from graphmodel.diagnostics import Code, GraphModelError, Span, error
from graphmodel.engines import freequery
from graphmodel.engines.deadline import Deadline
from graphmodel.engines.engine import Created, Row, T, Table, Transaction

LIGHT_WORK = 20_000  # rows that a join may build in this process
_DIALECT = DIALECTS["embedded"]


class _Heavy(Exception):
    """A query has passed its budget of work."""


class EmbeddedEngine:
    def __init__(self, graph: kglite.KnowledgeGraph) -> None:
        kglite.set_query_warning_policy("silent")
        self._graph = graph
        self._graph.read_only(True)

    @staticmethod
    def empty(namespace: str) -> EmbeddedEngine:
        """It has a control node, as a server does, so that `MATCH (n)` finds the same."""
        graph = kglite.KnowledgeGraph()
        graph.set_schema_version(GENERATOR)
        graph.cypher(CREATE_CONTROL, params={"namespace": namespace})
        return EmbeddedEngine(graph)

    @property
    def is_of_this_release(self) -> bool:
        """Whether the statements that made it are today's."""
        return self._graph.schema_version == GENERATOR

    @staticmethod
    def load(path: Path) -> EmbeddedEngine:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", kglite.MappedFallbackWarning)
                return EmbeddedEngine(kglite.load(str(path), verify="eager", write_budget=None))
        except (kglite.KgError, OSError, ValueError) as cause:
            message = f"this file does not open as a graph, and was left as it is: {cause}"
            hint = "if it is your graph, move it away and run `graphmodel sync`"
            raise error(Code.DAMAGED_GRAPH, message, Span(str(path)), hint) from None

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

    def declare(self, node_properties: Iterable[str]) -> None:
        """Those that nodes may get, while it is `changing`."""
        schema = {"primary_key": "id", "optional": sorted(map(_DIALECT.stored, node_properties))}
        self._graph.define_schema({"nodes": {LABEL: schema}})

    def query(
        self, cypher: str, parameters: Mapping[str, Any], timeout: float, most: int | None = None
    ) -> Table:
        freequery.check(cypher, parameters)
        try:
            query = translate(cypher)
        except Untranslatable as cause:
            raise _not_run(cypher, cause) from None
        values = {name: _stored(value) for name, value in parameters.items()}
        answer = partial(_answer, query, values, timeout, most)
        try:
            return answer(self._graph, LIGHT_WORK if query.may_join else None)
        except _Heavy:
            from graphmodel.engines import confined

            return confined.run(partial(_answer_apart, self._graph.to_bytes(), answer))


@contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except kglite.KgError as cause:
        message = f"the embedded engine failed, and nothing was changed: {cause}"
        hint = "delete the folder `FILE.cypher` beside the graph, which is made again"
        raise error(Code.DATABASE, message, None, hint) from None


def _not_run(cypher: str, cause: Untranslatable) -> GraphModelError:
    before = cypher[: cause.start].split("\n")
    reason = f"{cause.reason} (line {len(before)}, column {len(before[-1]) + 1})"
    return _neo4j_only(reason, cause.way_round) if cause.way_round else freequery.invalid(reason)


def _neo4j_only(reason: str, way_round: str) -> GraphModelError:
    message = f"the embedded engine cannot run this query: {reason}"
    return error(Code.BAD_QUERY, message, None, f"{way_round}; or ask a Neo4j, with `--uri`")


def _reason(cause: kglite.KgError) -> str:
    """Without the place, which is in the translation."""
    text = re.sub(r"regex parse error:\n.*error: ", "", str(cause), flags=re.DOTALL)
    return re.sub(r"^[^:]*: | at position \d+| — .*", "", text.partition("\n")[0])


def _answer(
    query: Translation,
    parameters: dict[str, Any],
    timeout: float,
    most: int | None,
    graph: kglite.KnowledgeGraph,
    work: int | None = None,
) -> Table:
    try:
        result = graph.cypher(
            freequery.with_limit(query.cypher, most),
            params=parameters,
            timeout_ms=_milliseconds(timeout),
            row_limit=most,
            max_work_units=work,
            # That pass loses values or rows of any other query.
            disabled_passes=None if query.is_plain else ["fuse_order_by_top_k"],
        )
    except kglite.CypherTimeoutError:
        raise freequery.timed_out(timeout) from None
    except kglite.KgError as cause:
        if work and "max_work_units" in str(cause):
            raise _Heavy from None
        raise _neo4j_only(_reason(cause), "correct or reword that part") from None
    assert isinstance(result, kglite.ResultView)
    rows = ([_plain(row[column]) for column in query.columns.values()] for row in result)
    return Table(list(query.columns), freequery.gathered(rows))


def _answer_apart(data: bytes, answer: Callable[..., Table], count: Callable[[], None]) -> Table:
    graph = EmbeddedEngine(kglite.from_bytes(data))._graph
    count()  # the memory that it takes from here on
    return answer(graph)


def planning_fault(query: Translation) -> str | None:
    parameters = dict.fromkeys(freequery.parameters_of(query.cypher))
    try:
        EmbeddedEngine.empty("")._graph.cypher(f"EXPLAIN {query.cypher}", params=parameters)
    except kglite.KgError as cause:
        return _reason(cause)
    return None


class _KgliteTransaction:
    def __init__(self, graph: kglite.KnowledgeGraph, deadline: Deadline | None = None) -> None:
        self.graph, self.deadline = graph, deadline

    def read(self, cypher: str, parameters: Mapping[str, Any]) -> Sequence[Row]:
        result = self._run(cypher, parameters)
        return list(zip(*map(result.column, result.columns), strict=True)) if result else []

    def write(self, cypher: str, parameters: Mapping[str, Any]) -> Callable[[], Created]:
        counts = self._run(cypher, parameters).stats or {}
        return lambda: (counts.get("nodes_created", 0), counts.get("relationships_created", 0))

    def written(self, properties: dict[str, Any]) -> dict[str, Any]:
        return _written(properties)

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


def _stored(value: Any) -> Any:
    """A parameter, with the keys that its maps have in a translated query."""
    if isinstance(value, Mapping):
        return {_DIALECT.stored(name): _stored(item) for name, item in value.items()}
    return list(map(_stored, value)) if isinstance(value, list | tuple) else value


def _written(properties: dict[str, Any]) -> dict[str, Any]:
    """Under their own names, and without those that kglite invents."""
    return {
        name.removeprefix(RENAMED): value
        for name, value in properties.items()
        if name not in _DIALECT.taken
    }


def _plain(value: Any) -> Any:
    match value:
        case {"id": int(), "labels": list(labels), "properties": dict(properties)}:
            props = _plain({name: it for name, it in properties.items() if it is not None})
            return {"node": props.get("id"), "labels": sorted(labels), "props": props}
        case {"start": int(), "end": int(), "type": str(type), "properties": dict(properties)}:
            return {"edge": type, "props": _plain(properties)}
        case {"nodes": list(nodes), "relationships": list(edges)} if len(value) == 2:
            return {"nodes": _plain(nodes), "edges": _plain(edges)}
        case dict():
            value = _written(value)
    return freequery.as_json(value, _plain)
