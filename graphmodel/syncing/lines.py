"""A namespace as sorted JSON Lines without bookkeeping: the same bytes from either engine."""

from __future__ import annotations

import json
from collections.abc import Iterable

from graphmodel.engines.engine import visible
from graphmodel.store.settle import GraphEdge, GraphNode

# `str` is for the times and points that someone may have put on a node by hand.
_encode = json.JSONEncoder(ensure_ascii=False, default=str).encode


def lines_of(nodes: Iterable[GraphNode], edges: Iterable[GraphEdge], namespace: str) -> list[str]:
    """Nodes by id, then edges by type and ends."""
    ours = {"namespace": namespace}
    of_nodes = (
        {"node": id, "labels": sorted(labels), "props": visible({**props, **ours, "id": id})}
        for id, labels, props in nodes
    )
    of_edges = (
        {"edge": type, "from": source, "to": target, "props": visible(props | ours)}
        for type, source, target, props, _ in edges
    )
    return [*sorted(map(_encode, of_nodes)), *sorted(map(_encode, of_edges))]
