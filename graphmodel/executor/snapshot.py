"""A namespace as sorted JSON Lines without bookkeeping: the same bytes from either engine."""

from __future__ import annotations

import json
from typing import Any

from graphmodel.executor.engine import visible
from graphmodel.executor.store import Store

# `str` is for the dates and points that someone may have put on a node by hand.
_encode = json.JSONEncoder(ensure_ascii=False, default=str).encode


def snapshot_lines(store: Store) -> list[str]:
    """Nodes by id, then edges by type and ends."""
    namespace = {"namespace": store.location.namespace}
    nodes: list[dict[str, Any]] = [
        {"node": id, "labels": sorted(labels), "props": visible({**props, **namespace, "id": id})}
        for id, labels, props in store.all_nodes()
    ]
    edges: list[dict[str, Any]] = [
        {"edge": type, "from": source, "to": target, "props": visible(props | namespace)}
        for type, source, target, props, _ in store.all_edges()
    ]
    return [*sorted(map(_encode, nodes)), *sorted(map(_encode, edges))]
