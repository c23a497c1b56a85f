"""The peers and the floor. Each runs in a process of its own, a peer in its own environment:

    python loaders.py NAME ROWS.json URI

It prints the seconds that the write took. Imports, reading the rows, shaping them for the loader
and creating its indexes are not timed. ROWS.json holds `nodes` (labels and rows, parents first)
and `edges` (type, the index in `nodes` of each end, the names of its `props`, and pairs of ids,
each followed by its values).
"""

from __future__ import annotations

import gc
import json
import os
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import field, make_dataclass
from datetime import date
from functools import partial
from typing import Any

import neo4j

Rows = dict[str, Any]
Write = Callable[[], object]
CHUNK = 10_000
CONTAINING = ("HAS_RECORD", "HAS_SECTION")  # in this corpus, each target has one such edge


def floor_statements(rows: Rows) -> Iterator[tuple[str, list[Any]]]:
    """The fastest plain Cypher that we found: positional rows, and parts created together with
    their edge. Rows that share a node share its look-up.
    """

    def match(variable: str, id: str) -> str:
        return f"MATCH ({variable}:HandoffMemory {{namespace: $ns, id: {id}}})"

    def by_last(
        variable: str, then: str, table: list[Any], nest: bool
    ) -> Iterator[tuple[str, list[Any]]]:
        for part in _chunks(table):
            if not nest:
                yield (
                    f"UNWIND $rows AS row {match(variable, f'row[{len(part[0]) - 1}]')} {then}",
                    part,
                )
                continue
            nests: dict[str, list[Any]] = {}
            for row in part:
                nests.setdefault(row[-1], []).append(row[:-1])
            head = f"UNWIND $rows AS nest {match(variable, 'nest[0]')} UNWIND nest[1] AS row"
            yield f"{head} {then}", [list(each) for each in nests.items()]

    parents = {e["to"]: e for e in rows["edges"] if e["type"] in CONTAINING}
    for index, group in enumerate(rows["nodes"]):
        names = sorted({name for row in group["rows"] for name in row} - {"namespace"})
        values = ", ".join(f"{name}: row[{i}]" for i, name in enumerate(names))
        node = f"(:{':'.join(group['labels'])} {{namespace: $ns, {values}}})"
        table = [[row.get(name) for name in names] for row in group["rows"]]
        if index in parents:
            edges = parents[index]
            rest = {child: [*values, parent] for parent, child, *values in edges["pairs"]}
            table = [[*line, *rest[line[names.index("id")]]] for line in table]
            values = "".join(f", {n}: row[{i}]" for i, n in enumerate(edges["props"], len(names)))
            edge = f"[:{edges['type']} {{namespace: $ns{values}}}]"
            yield from by_last("p", f"CREATE (p)-{edge}->{node}", table, nest=True)
        else:
            yield from ((f"UNWIND $rows AS row CREATE {node}", part) for part in _chunks(table))
    by_type: dict[str, list[Any]] = {}
    for group in rows["edges"]:
        if group["type"] not in CONTAINING:
            by_type.setdefault(group["type"], []).extend(group["pairs"])
    for type, pairs in by_type.items():
        then = f"{match('a', 'row[0]')} CREATE (a)-[:{type} {{namespace: $ns}}]->(b)"
        yield from by_last("b", then, pairs, 2 * len({b for _, b in pairs}) < len(pairs))


def _chunks(table: list[Any]) -> Iterator[list[Any]]:
    return (table[start : start + CHUNK] for start in range(0, len(table), CHUNK))


def floor(rows: Rows, driver: Any) -> Write:
    statements = list(floor_statements(rows))

    def write() -> None:
        with driver.session(database="neo4j") as session, session.begin_transaction() as tx:
            for cypher, table in statements:
                tx.run(cypher, rows=table, ns=rows["namespace"]).consume()

    return write


def graphio(rows: Rows, driver: Any, method: str) -> Write:
    from graphio import NodeSet, RelationshipSet

    sets, labels = [], _peer_labels(rows, "graphio")
    for (own, *others), group in zip(labels, rows["nodes"], strict=True):
        sets.append(nodes := NodeSet([own], merge_keys=["id"], additional_labels=others))
        nodes.add_nodes(group["rows"])
    for group in rows["edges"]:
        ends = labels[group["from"]][:1], labels[group["to"]][:1]
        sets.append(edges := RelationshipSet(group["type"], *ends, ["id"], ["id"]))
        for source, target, *values in group["pairs"]:
            props = dict(zip(group["props"], values, strict=True), namespace=rows["namespace"])
            edges.add_relationship({"id": source}, {"id": target}, props)
    for each in sets:
        each.create_index(driver)
    driver.execute_query("CALL db.awaitIndexes()")
    return lambda: [getattr(each, method)(driver) for each in sets]


def cartography(rows: Rows, driver: Any) -> Write:
    from cartography.client.core.tx import ensure_indexes, load
    from cartography.models.core import nodes as n
    from cartography.models.core import relationships as r
    from cartography.models.core.common import PropertyRef

    def instance(base: type, **values: Any) -> Any:
        fields = [
            (name, Any, field(default_factory=partial(lambda v: v, v)))
            for name, v in values.items()
        ]
        for name in values:  # the bases declare them as abstract properties
            base = type(base.__name__, (base,), {name: None})
        return make_dataclass(base.__name__, fields, bases=(base,), frozen=True, kw_only=True)()

    labels, stamp = _peer_labels(rows, "cartography"), PropertyRef("tag", set_in_kwargs=True)
    namespace = PropertyRef("ns", set_in_kwargs=True)
    loads = []
    for index, group in enumerate(rows["nodes"]):
        names = {name: PropertyRef(name) for row in group["rows"] for name in row}
        by_id, links = {row["id"]: row for row in group["rows"]}, []
        # An edge is written with whichever of its ends is loaded later.
        for number, edges in enumerate(
            e for e in rows["edges"] if max(e["from"], e["to"]) == index
        ):
            outward = edges["from"] == index
            for source, target, *values in edges["pairs"]:
                own, other = (source, target) if outward else (target, source)
                by_id[own].setdefault(f"link{number}", []).append(other)
                by_id[own].update(zip(edges["props"], values, strict=True))
            edge_props = instance(
                r.CartographyRelProperties,
                lastupdated=stamp,
                namespace=namespace,
                **{name: PropertyRef(name) for name in edges["props"]},
            )
            links.append(
                instance(
                    r.CartographyRelSchema,
                    target_node_label=labels[edges["to" if outward else "from"]][0],
                    target_node_matcher=r.make_target_node_matcher(
                        {"id": PropertyRef(f"link{number}", one_to_many=True)}
                    ),
                    direction=r.LinkDirection.OUTWARD if outward else r.LinkDirection.INWARD,
                    rel_label=edges["type"],
                    properties=edge_props,
                )
            )
        schema = instance(
            n.CartographyNodeSchema,
            label=labels[index][0],
            properties=instance(n.CartographyNodeProperties, lastupdated=stamp, **names),
            other_relationships=r.OtherRelationships(links) if links else None,
            extra_node_labels=n.ExtraNodeLabels(
                [n.ExtraNodeLabel(x, x) for x in labels[index][1:]]
            ),
        )
        loads.append((schema, group["rows"]))
    session = driver.session(database="neo4j")
    for schema, _ in loads:
        ensure_indexes(session, schema)
    session.run("CALL db.awaitIndexes()").consume()
    tag = time.time_ns()
    return lambda: [
        load(session, schema, table, tag=tag, ns=rows["namespace"]) for schema, table in loads
    ]


def _peer_labels(rows: Rows, peer: str) -> list[list[str]]:
    """Most specific first. The suffix lets all graphs share a server without sharing an index."""
    return [[f"{label}_{peer}" for label in reversed(group["labels"])] for group in rows["nodes"]]


LOADERS: dict[str, Callable[[Rows, Any], Write]] = {
    "floor": floor,
    "graphio create": partial(graphio, method="create"),
    "graphio merge": partial(graphio, method="merge"),
    "cartography": cartography,
}


def _with_day(row: dict[str, Any]) -> dict[str, Any]:
    return row | {"day": date.fromisoformat(row["day"])} if "day" in row else row


def main(name: str, file: str, uri: str) -> None:
    auth = "neo4j", os.environ["NEO4J_PASSWORD"]
    driver = neo4j.GraphDatabase.driver(uri, auth=auth, notifications_min_severity="OFF")
    driver.verify_connectivity()
    with open(file, encoding="utf-8") as source:
        write = LOADERS[name](json.load(source, object_hook=_with_day), driver)
    gc.disable()  # as graphmodel does while it writes
    started = time.perf_counter()
    write()
    print(time.perf_counter() - started)


if __name__ == "__main__":
    main(*sys.argv[1:])
