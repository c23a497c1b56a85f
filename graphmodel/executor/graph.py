"""Typed reads and checked writes of one namespace of a Cypher graph, inside one transaction."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from graphmodel.compiler.statements import Statement, common_statements
from graphmodel.diagnostics import Code, error
from graphmodel.engines.engine import Created, Row, Transaction
from graphmodel.engines.target import Location
from graphmodel.extraction.facts import Props
from graphmodel.store.entry import EdgeKey
from graphmodel.store.settle import GraphEdge, GraphNode

ROWS_PER_CALL = 10_000

Progress = Callable[[int, int], None]  # rows written, rows in all


def settings_of(control: Props) -> dict[str, Any]:
    with suppress(ValueError, TypeError):  # edited by hand; a write can give them again
        return dict(json.loads(control.get("_settings", "{}")))
    return {}


class CypherGraph:
    def __init__(self, transaction: Transaction, location: Location) -> None:
        self.transaction, self.location = transaction, location
        self.named = {each.name: each for each in common_statements(location.engine)}
        self.sent: list[tuple[Statement, int, Created | None, Callable[[], Created]]] = []
        self.progress: Progress | None = None

    def run(self, name: str, **parameters: Any) -> Sequence[Row]:
        return self.execute(self.named[name], **parameters)

    def execute(self, statement: Statement, **parameters: Any) -> Sequence[Row]:
        parameters["namespace"] = self.location.namespace
        rows = self.transaction.read(statement.cypher, parameters)
        return rows[0][0] if statement.nested else rows

    def send(
        self, statement: Statement, count: int = 0, creates: Created | None = None, **given: Any
    ) -> None:
        """A server starts on it at once. Nothing may be read until it is confirmed."""
        given["namespace"] = self.location.namespace
        outcome = self.transaction.write(statement.cypher, given)
        self.sent.append((statement, count, creates, outcome))

    def confirm(self) -> None:
        """Wait until all is written."""
        done, total = 0, sum(count for _, count, _, _ in self.sent)
        for statement, count, creates, outcome in self.sent:
            # A MATCH that misses an end writes nothing and raises nothing.
            if creates not in (outcome(), None):
                message = f"{statement.name} wrote too little, so nothing was committed"
                hint = "something else is changing the namespace; run the command again"
                raise error(Code.DATABASE, message, None, hint)
            if self.progress and count:
                self.progress(done := done + count, total)

    def each(self, name: str, rows: Iterable[Any]) -> Iterator[Row]:
        listed = [] if self.empty else list(rows)
        for start in range(0, len(listed), ROWS_PER_CALL):
            yield from self.run(name, rows=listed[start : start + ROWS_PER_CALL])

    @cached_property
    def control(self) -> Props:
        return dict(next((row[0] for row in self.run("read_control")), {}))

    @cached_property
    def empty(self) -> bool:
        """As the transaction found it. It proves every node absent without a look-up."""
        return not self.run("read_any_node")

    def nodes(self, ids: Iterable[str]) -> dict[str, GraphNode]:
        return {row[0]: self._node(row) for row in self.each("read_nodes", ids)}

    def edges(self, keys: Iterable[EdgeKey]) -> list[GraphEdge]:
        return [self._edge(row) for row in self.each("read_edges", map(list, keys))]

    def outgoing(self, ids: Iterable[str]) -> list[GraphEdge]:
        return [self._edge(row) for row in self.each("read_outgoing", ids)]

    def incoming(self, ids: Iterable[str]) -> list[GraphEdge]:
        return [self._edge(row) for row in self.each("read_incoming", ids)]

    def all_nodes(self) -> list[GraphNode]:
        return [self._node(row) for row in self.run("all_nodes")]

    def all_edges(self) -> list[GraphEdge]:
        return [self._edge(row) for row in self.run("all_edges")]

    def written(self, properties: dict[str, Any]) -> dict[str, Any]:
        return self.transaction.written(properties)

    def _node(self, row: Row) -> GraphNode:
        id, labels, props = row
        props = self.written(props)
        props.pop("id", None)
        del props["namespace"]
        return GraphNode(id, labels, props)

    def _edge(self, row: Row) -> GraphEdge:
        type, source, target, props, *ours = row
        props = self.written(props)
        props.pop("namespace", None)
        return GraphEdge(type, source, target, props, *ours)
