"""A namespace as sorted JSON Lines without bookkeeping: the same bytes from either engine."""

from __future__ import annotations

import json
from typing import Any

from graphmodel.engines.connect import open_engine
from graphmodel.engines.engine import visible
from graphmodel.engines.target import Target, resolve
from graphmodel.executor.store import Store

# `str` is for the times and points that someone may have put on a node by hand.
_encode = json.JSONEncoder(ensure_ascii=False, default=str).encode


def snapshot(*, target: Target | None = None) -> str:
    """The namespace as sorted JSON Lines, without bookkeeping: the same from either engine."""
    location = resolve(target)
    with open_engine(location) as engine:
        lines = engine.read(lambda transaction: snapshot_lines(Store(transaction, location)))
    return "".join(f"{line}\n" for line in lines)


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
