"""A delta against a server's real graph.

What the written files assert is compared with the graph itself, so whatever was deleted or edited
by hand comes back. Other people's relationships stop a deletion, and their properties and labels
stay on an enriched node. Nobody means to delete a stub, so one with such a relationship stays.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Literal

from graphmodel.compiler import ir, roles
from graphmodel.compiler.statements import LABEL
from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, Span, warning
from graphmodel.executor.graph import CypherGraph
from graphmodel.extraction.facts import Props
from graphmodel.store import settle
from graphmodel.store.changes import ChangeSet, NodeUpdate, compare
from graphmodel.store.delta import Delta, whole_graph
from graphmodel.store.entry import loads
from graphmodel.store.models import Models
from graphmodel.store.put import conflict
from graphmodel.store.settle import GraphEdge, GraphNode
from graphmodel.store.store import AMONG, Store, listed

Mode = Literal["update", "reconcile", "rebuild"]
Bookkeeping = Callable[[Collection[str]], dict[str, Props]]  # of those nodes that are files' own


def compare_with_graph(
    delta: Delta, graph: CypherGraph, mode: Mode, bookkeeping: Bookkeeping
) -> Iterable[ChangeSet]:
    """The graph is not read once this has returned."""
    if graph.empty and mode != "rebuild":
        return _first_load(delta.store, bookkeeping)
    if mode == "update":
        return [_compare_region(delta, graph, bookkeeping)]
    everything = graph.all_nodes()
    stored = {node.id: node for node in everything if node.id is not None}
    nodes, edges = whole_graph(delta.store)
    _add(bookkeeping(nodes), nodes)
    if mode != "rebuild":
        _respect_stored(delta, nodes, stored)
    changes = compare(stored, nodes, graph.all_edges(), edges)
    if mode == "rebuild":
        changes.unidentified = len(everything) - len(stored)
        for id, type, labels in graph.run("boundary"):
            raise GraphModelError([_crossing(f"a rebuild replaces {id}", type, labels, None)])
    else:
        gone = [node.id for node in changes.deleted_nodes]
        around = [*graph.outgoing(gone), *graph.incoming(gone)]
        _respect_boundary(delta, graph, changes, around)
    return [changes]


def _first_load(store: Store, bookkeeping: Bookkeeping) -> Iterator[ChangeSet]:
    """The server writes each part while the next is made. A record comes with the edge to it."""
    nodes = settle.nodes_where(store.db)
    files = {id: nodes.pop(id) for id in store.digests() if id in nodes}
    shared = store.column("SELECT id FROM node WHERE rank NOT NULL")
    yield ChangeSet([*files.values(), *(nodes.pop(id) for id in shared if id in nodes)])
    yield ChangeSet([*nodes.values()], settle.edges_where(store.db))
    updates = [NodeUpdate(files[id], files[id].labels, it) for id, it in bookkeeping(files).items()]
    yield ChangeSet(updated_nodes=updates)


def _compare_region(delta: Delta, graph: CypherGraph, bookkeeping: Bookkeeping) -> ChangeSet:
    """The region is all that the written files assert, and whatever else the delta touches."""
    store, db = delta.store, delta.store.db
    # Besides new files, those in an earlier release's form have none, and are written again.
    unsent = store.column("SELECT number FROM file WHERE digest IS NULL")
    files = listed({*delta.files.values(), *unsent})
    asserted = list(db.execute(f"SELECT id, rank FROM node WHERE file {AMONG}", (files,)))
    keys = {*db.execute(f"SELECT type, source, target FROM edge WHERE file {AMONG}", (files,))}
    keys.update(delta.edge_keys())
    due = {*store.column(f"SELECT id FROM node WHERE file {AMONG}", listed(unsent))}
    due.update(delta.node_ids())
    ids = due.union(id for id, _ in asserted)
    ends = {end for key in keys for end in key[1:]} - ids
    gone = due.difference(store.column(f"SELECT id FROM node WHERE id {AMONG}", listed(due)))
    sources = gone | {id for id, rank in asserted if rank is None}
    others = {key for key in keys if key[1] not in sources and key[2] not in gone}

    def read() -> tuple[dict[str, GraphNode], list[GraphEdge], list[GraphEdge]]:
        incoming = (it for it in graph.incoming(gone) if it.source not in sources or not it.ours)
        return graph.nodes(ids | ends), [*graph.outgoing(sources), *incoming], graph.edges(others)

    with ThreadPoolExecutor(1) as meanwhile:
        reading = meanwhile.submit(read)
        nodes, ledgers = settle.nodes_where(store.db, f"file {AMONG}", files), bookkeeping(ids)
        wanted = settle.edges_from(store.db, sources) | settle.edges(store.db, others)
        stored, around, between = reading.result()

    # To settle a shared node is to read a row of each file that asserts it. There is no need
    # where the write has left it alone and the graph has just what the written files give.
    drift = compare(stored, nodes, (), {})
    due.update(ledgers, (it.id for it in drift.created_nodes))
    due.update(update.before.id for update in drift.updated_nodes)
    due |= ends - stored.keys()  # one that was deleted by hand must come back before its edge can
    stored, nodes = {id: stored[id] for id in due & stored.keys()}, settle.nodes(store.db, due)
    _add(ledgers, nodes)
    _respect_stored(delta, nodes, stored)
    changes = compare(stored, nodes, [*(edge for edge in around if edge.ours), *between], wanted)
    _respect_boundary(delta, graph, changes, around)
    return changes


def _add(ledgers: Mapping[str, Props], nodes: Mapping[str, GraphNode]) -> None:
    for id in ledgers.keys() & nodes.keys():
        nodes[id].props.update(ledgers[id])


def _respect_stored(
    delta: Delta, nodes: dict[str, GraphNode], stored: Mapping[str, GraphNode]
) -> None:
    """Refuse to take over another kind of node, and keep what users put on an enriched one."""
    # Only these can be either. Settling a shared node reads a row of each file that asserts it.
    both = [
        id
        for id, found in stored.items()
        if (node := nodes.get(id))
        and ({*found.labels} != {*node.labels} or found.props.keys() - node.props.keys())
    ]
    before = delta.nodes_before(both)
    enriched = enriched_labels(delta.store.models)
    for id in both:
        node, found = nodes[id], stored[id]
        if id not in before and set(found.labels) != set(node.labels):
            raise conflict(id, None, _kind(found.labels))
        if id in before and frozenset(node.labels) in enriched:
            ours = before[id].props
            users = {k: v for k, v in found.props.items() if k not in ours and k[:1] != "_"}
            labels = [it for it in found.labels if it not in (*before[id].labels, *node.labels)]
            nodes[id] = GraphNode(id, [*node.labels, *labels], users | node.props)


def _respect_boundary(
    delta: Delta, graph: CypherGraph, changes: ChangeSet, edges: Iterable[GraphEdge]
) -> None:
    """Names each file that has ceased to give a node to which someone has attached an edge."""
    if all(edge.ours for edge in edges):
        return
    nodes, faults = {node.id: node for node in changes.deleted_nodes}, []
    kept = set()
    for id, type, labels in sorted(tuple(row) for row in graph.run("boundary") if row[0] in nodes):
        if (props := nodes[id].props).get("stub") is True and "_digest" not in props:
            kept.add(id)
            message = f"the stub `{props.get('name')}` stays, for someone's {type} relationship"
            hint = "move that relationship to the real page, and delete the stub"
            delta.warnings.append(warning(Code.BOUNDARY, message, None, hint))
            continue
        what = f"this change would delete {_kind(nodes[id].labels)}"
        files = delta.store.column("SELECT DISTINCT abs(file) FROM node_gone WHERE id = ?", id)
        spans = [Span(delta.file(file).location, _line(delta, nodes[id])) for file in files]
        faults += [_crossing(what, type, labels, span) for span in spans]
        faults += [] if spans else [_crossing(f"{what} ({id})", type, labels, None)]
    if faults:
        raise GraphModelError(dict.fromkeys(faults))
    changes.deleted_nodes = [node for node in changes.deleted_nodes if node.id not in kept]


def _line(delta: Delta, node: GraphNode) -> int | None:
    """At which a record or a section stood, if the model stores that on it or on its edge."""
    edges = delta.store.column("SELECT props FROM edge_gone WHERE target = ?", node.id)
    names = {
        roles.property_storing(make, f"{part}.line_start")
        for each in delta.store.models.all
        for rule in each.model.rules
        for make in (*ir.nodes_of(rule), *ir.edges_of(rule))
        for part in ("record", "section")
    }
    holders = [node.props, *map(loads, edges)]
    return next((it[name] for it in holders for name in it if name in names), None)


def enriched_labels(models: Models) -> set[frozenset[str]]:
    types = (node for each in models.all for node in each.model.nodes)
    return {frozenset((LABEL, *type.labels)) for type in types if type.write == "enrich"}


def _kind(labels: Collection[str]) -> str:
    own = sorted(set(labels) - {LABEL} or labels)
    return f"a node labelled {':'.join(own)}" if own else "a node without labels"


def _crossing(what: str, type: str, labels: Collection[str], span: Span | None) -> Diagnostic:
    message = f"{what}, but someone's {type} relationship joins it to {_kind(labels)}"
    hint = "remove or move that relationship; `graphmodel query boundary` lists them all"
    return Diagnostic(Code.BOUNDARY, message, span, hint)
