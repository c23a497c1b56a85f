"""Typed reads of one namespace of a Cypher graph, inside one transaction."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from graphmodel.compiler.statements import Statement, common_statements
from graphmodel.engines.engine import Row, Transaction
from graphmodel.engines.target import Location
from graphmodel.extraction.facts import Props
from graphmodel.store.entry import EdgeKey
from graphmodel.store.settle import GraphEdge, GraphNode

ROWS_PER_CALL = 10_000


def settings_of(control: Props) -> dict[str, Any]:
    with suppress(ValueError, TypeError):  # edited by hand; a write can give them again
        return dict(json.loads(control.get("_settings", "{}")))
    return {}


class CypherGraph:
    def __init__(self, transaction: Transaction, location: Location) -> None:
        self.transaction, self.location = transaction, location
        self._statements = {each.name: each for each in common_statements(location.engine)}

    def run(self, name: str, **parameters: Any) -> Sequence[Row]:
        return self.execute(self._statements[name], **parameters)

    def execute(self, statement: Statement, **parameters: Any) -> Sequence[Row]:
        parameters["namespace"] = self.location.namespace
        rows = self.transaction.read(statement.cypher, parameters)
        return rows[0][0] if statement.nested else rows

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
