"""The rows that the contenders are given, and the check that each wrote the same graph."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Mapping
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any

import graphmodel
from bench.loaders import CONTAINING
from graphmodel.engines.target import resolve
from graphmodel.graphs.graph import open_graph
from graphmodel.store.delta import whole_graph

_BOOKKEEPING = ("firstseen", "lastupdated")  # cartography's; all others start with `_`


def _entries(db: Path) -> list[dict[str, Any]]:
    """As `snapshot` has them, which would first make the Cypher graph."""
    target = graphmodel.Target(db=db)
    with open_graph(resolve(target)) as graph:
        nodes, edges = graph.read(whole_graph)
    ours = {"namespace": target.namespace}
    return [
        {"node": id, "labels": sorted(labels), "props": {"id": id, **ours, **props}}
        for id, labels, props in nodes.values()
    ] + [
        {"edge": type, "from": source, "to": target, "props": ours | props}
        for (type, source, target), props in edges.items()
    ]


def write_rows(db: Path, file: Path) -> None:
    entries = _entries(db)
    types = sorted(graphmodel.compile_model("memory").model.nodes, key=_comes_late)
    index = {frozenset(("HandoffMemory", *type.labels)): i for i, type in enumerate(types)}
    group = {e["node"]: index[frozenset(e["labels"])] for e in entries if "node" in e}
    edges: dict[tuple[str, int, int, tuple[str, ...]], list[list[Any]]] = {}
    order: TopologicalSorter[str] = TopologicalSorter(dict.fromkeys(group, ()))
    for e in (entry for entry in entries if "edge" in entry):
        names = tuple(name for name in e["props"] if name != "namespace")
        edges.setdefault((e["edge"], group[e["from"]], group[e["to"]], names), []).append(
            [e["from"], e["to"], *map(e["props"].get, names)]
        )
        if group[e["from"]] == group[e["to"]]:
            order.add(e["from"], e["to"])
    # In the order of the handoffs, as an application has them: that is kinder to the page cache.
    props = {e["node"]: e["props"] for e in entries if "node" in e}
    place = {id: i for i, id in enumerate(order.static_order())}
    for (type, *_), pairs in edges.items():
        if type in CONTAINING:
            place |= {part: place[handoff] for handoff, part, *_ in pairs}
    nodes: list[dict[str, Any]] = [
        {"labels": ["HandoffMemory", *t.labels], "rows": []} for t in types
    ]
    for id in sorted(place, key=place.__getitem__):
        nodes[group[id]]["rows"].append(props[id])
    used = {old: new for new, old in enumerate(i for i, n in enumerate(nodes) if n["rows"])}
    rows = {
        "namespace": entries[0]["props"]["namespace"],
        "nodes": [nodes[i] for i in used],
        "edges": [
            {
                "type": type,
                "from": used[a],
                "to": used[b],
                "props": names,
                "pairs": sorted(pairs, key=lambda p: place[p[0]]),
            }
            for (type, a, b, names), pairs in edges.items()
        ],
    }
    file.write_text(json.dumps(rows, default=str))


@cache
def digest(db: Path) -> int:
    """That of any equal graph."""
    return _digest(
        (e["labels"] if "node" in e else [e["edge"], e["from"], e["to"]], e["props"])
        for e in _entries(db)
    )


def _comes_late(type: Any) -> tuple[bool, bool]:
    """Parents come first, and a section's parent is a handoff."""
    return "Section" in type.labels, not type.shared


def stored_digest(driver: Any, suffix: str) -> int:
    """Of the graph whose labels end in `suffix`, without anyone's bookkeeping."""
    label = f"HandoffMemory{suffix}"
    with driver.session(fetch_size=20_000) as session:
        nodes = session.run(f"MATCH (n:{label}) RETURN labels(n), properties(n)")
        digest = _digest((sorted(x.removesuffix(suffix) for x in labels), p) for labels, p in nodes)
        edges = session.run(
            f"MATCH (a:{label})-[r]->(b) RETURN [type(r), a.id, b.id], properties(r)"
        )
        return digest + _digest(edges)


def size(driver: Any, suffix: str) -> list[int]:
    label = f"HandoffMemory{suffix}"
    counted = (f"MATCH {it} RETURN count(*)" for it in (f"(:{label})", f"(:{label})-[]->()"))
    return [driver.execute_query(cypher).records[0][0] for cypher in counted]


def clear(driver: Any, suffix: str = "") -> None:
    with driver.session() as session:
        label = f"HandoffMemory{suffix}"
        for doomed in (f"(:{label})-[x]->()", f"(x:{label})", f"(x:HandoffMemoryControl{suffix})"):
            delete = "CALL (x) { DELETE x } IN TRANSACTIONS OF 20000 ROWS"
            session.run(f"MATCH {doomed} {delete}").consume()


def _digest(entries: Iterable[tuple[list[str], Mapping[str, Any]]]) -> int:
    """A sum of hashes, so that order does not matter and a doubled edge does."""
    total = 0
    for names, props in entries:
        kept = sorted(
            (k, str(v)) for k, v in props.items() if k[0] != "_" and k not in _BOOKKEEPING
        )
        total += int.from_bytes(hashlib.sha1(repr((names, kept)).encode()).digest(), "big")
    return total
