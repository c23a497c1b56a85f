"""What the executor and the read verbs need of an engine."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol, TypeVar

from graphmodel.engines.deadline import Deadline
from graphmodel.files.jsontext import plain

T = TypeVar("T")
Row = Sequence[Any]
Created = tuple[int, int]  # how many nodes and relationships


class Table(NamedTuple):
    """A query's answer as JSON values, alike on both engines and without bookkeeping.

    A node is `{"node": id, "labels": [...], "props": {...}}`, a relationship is
    `{"edge": type, "props": {...}}`, and a path is `{"nodes": [...], "edges": [...]}`.
    """

    columns: list[str]
    rows: list[list[Any]]


class Transaction(Protocol):
    """Runs trusted statements: the plan's, or graphmodel's own reads."""

    def read(self, cypher: str, parameters: Mapping[str, Any]) -> Sequence[Row]: ...

    def write(self, cypher: str, parameters: Mapping[str, Any]) -> Callable[[], Created]:
        """Run a statement after the earlier ones. What this gives waits for it."""

    def written(self, properties: dict[str, Any]) -> dict[str, Any]:
        """The properties as they were sent: none added, dates as Python's. May change them."""


class Engine(Protocol):
    """What both engines answer."""

    def read(self, work: Callable[[Transaction], T], *, deadline: Deadline | None = None) -> T:
        """Run `work` on the committed graph, without a lock."""

    def query(
        self, cypher: str, parameters: Mapping[str, Any], timeout: float, most: int | None = None
    ) -> Table:
        """Run Cypher that a user wrote, refusing anything but a read of the graph.

        With `most`, it gives only that many rows, and builds as few others as it can.
        """


def visible(properties: Mapping[str, Any]) -> dict[str, Any]:
    """Return the properties without the bookkeeping ones, and with dates as ISO text."""
    return {name: plain(value) for name, value in sorted(properties.items()) if name[:1] != "_"}
