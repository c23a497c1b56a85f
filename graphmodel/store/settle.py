"""What the graph should hold for some ids: the one place where files' facts are merged.

A node has the labels of every file that asserts it, and each property of the highest in rank
that gives it, or of its own document. An edge is settled by rank, within its highest layer.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

import apsw

from graphmodel.compiler.statements import LABEL
from graphmodel.extraction.facts import Props
from graphmodel.store.entry import EdgeKey, loads
from graphmodel.store.store import AMONG, listed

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
    return nodes_where(db, f"id {AMONG}", listed(ids), table=table)


def nodes_where(
    db: apsw.Connection, test: str = "1", *parameters: Any, table: str = "node"
) -> dict[str, GraphNode]:
    """What the rows that pass a test give. Reading them all costs a third of looking each up."""
    rows = db.execute(
        f"SELECT id, labels, props FROM {table} WHERE {test} "
        "GROUP BY +id, labels, props ORDER BY max(rank IS NULL), max(rank)",
        parameters,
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
    return edges_where(db, among, listed(keys), table=table)


def edges_from(db: apsw.Connection, sources: Collection[str]) -> dict[EdgeKey, Props]:
    return edges_where(db, f"source {AMONG}", listed(sources))


def edges_where(
    db: apsw.Connection, test: str = "1", *parameters: Any, table: str = "edge"
) -> dict[EdgeKey, Props]:
    rows = db.execute(
        f"SELECT type, source, target, layer, props FROM {table} WHERE {test} "
        "ORDER BY layer, rank, props",
        parameters,
    )
    settled: dict[EdgeKey, Props] = {}
    for _, of_layer in groupby(rows, itemgetter(3)):
        merged: dict[EdgeKey, Props] = {}
        for type, source, target, _, text in of_layer:
            props = merged.setdefault((type, source, target), {})
            if text != "{}":
                props |= loads(text)
        settled |= merged
    return settled
