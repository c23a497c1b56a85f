"""What the graph should hold for some ids: the one place where files' facts are merged.

A node has the labels of every file that asserts it, and each property of the highest in rank
that gives it, or of its own document. An edge is settled by rank, within its highest layer.
"""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

import apsw

from graphmodel.compiler.statements import LABEL
from graphmodel.extraction.facts import Props
from graphmodel.store.entry import EdgeKey, loads

# The layers of an edge: a rule gave both its ends, a link found one by id, or by name.
GIVEN, LINKED, NAMED = range(3)


class GraphNode(NamedTuple):
    id: str
    labels: Sequence[str]
    props: Props  # without `id` and `namespace`


class GraphEdge(NamedTuple):
    type: str
    source: str
    target: str
    props: Props  # without `namespace`
    ours: bool = True


def nodes(db: apsw.Connection, ids: Collection[str], table: str = "node") -> dict[str, GraphNode]:
    """Those of `ids` that some file asserts."""
    rows = db.execute(
        f"SELECT id, labels, props FROM {table} WHERE id IN (SELECT value FROM json_each(?)) "
        "GROUP BY id, labels, props ORDER BY max(rank IS NULL), max(rank)",
        (json.dumps(list(ids)),),
    )
    settled: dict[str, GraphNode] = {}
    for id, labels, text in rows:
        node = GraphNode(id, [LABEL, *labels.split(":")], loads(text))
        if lower := settled.get(id):
            node = GraphNode(
                id, [*dict.fromkeys([*lower.labels, *node.labels])], lower.props | node.props
            )
        settled[id] = node
    return settled


def edges(
    db: apsw.Connection, keys: Collection[EdgeKey], table: str = "edge"
) -> dict[EdgeKey, Props]:
    """Those of `keys` that some file asserts."""
    among = (
        "(source, type, target) IN (SELECT value ->> 1, value ->> 0, value ->> 2 FROM json_each(?))"
    )
    return _edges(db, table, among, keys)


def edges_from(db: apsw.Connection, sources: Collection[str]) -> dict[EdgeKey, Props]:
    return _edges(db, "edge", "source IN (SELECT value FROM json_each(?))", sources)


def _edges(
    db: apsw.Connection, table: str, test: str, values: Iterable[Any]
) -> dict[EdgeKey, Props]:
    rows = db.execute(
        f"SELECT type, source, target, layer, props FROM {table} WHERE {test} "
        "GROUP BY source, type, target, layer, props ORDER BY layer, max(rank)",
        (json.dumps(list(values)),),
    )
    layers: dict[EdgeKey, int] = {}
    settled: dict[EdgeKey, Props] = {}
    for type, source, target, layer, text in rows:
        key, props = (type, source, target), {} if text == "{}" else loads(text)
        settled[key] = settled[key] | props if layers.get(key) == layer else props
        layers[key] = layer
    return settled
