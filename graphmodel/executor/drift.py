"""A delta against a server's real graph.

What the written files assert is compared with the graph itself, so whatever was deleted or edited
by hand comes back. Other people's relationships stop a deletion, and their properties stay on an
enriched node.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Literal

from graphmodel.compiler import ir
from graphmodel.compiler.statements import LABEL
from graphmodel.diagnostics import Code, GraphModelError, error
from graphmodel.executor.graph import CypherGraph
from graphmodel.extraction.facts import Props
from graphmodel.store import settle
from graphmodel.store.changes import ChangeSet, compare
from graphmodel.store.delta import Delta, whole_graph
from graphmodel.store.put import conflict
from graphmodel.store.settle import GraphEdge, GraphNode
from graphmodel.store.store import AMONG, listed

Mode = Literal["update", "reconcile", "rebuild"]
Bookkeeping = Callable[[str], Props]  # of a node; only a file's own has any


def compare_with_graph(
    delta: Delta, graph: CypherGraph, mode: Mode, bookkeeping: Bookkeeping
) -> ChangeSet:
    if mode == "update" and not graph.empty:
        return _compare_region(delta, graph, bookkeeping)
    everything = graph.all_nodes()
    stored = {node.id: node for node in everything if node.id is not None}
    nodes, edges = whole_graph(delta.store)
    nodes = {id: it._replace(props=it.props | bookkeeping(id)) for id, it in nodes.items()}
    if mode != "rebuild":
        _respect_stored(delta, nodes, stored)
    changes = compare(stored, nodes, graph.all_edges(), edges)
    if mode == "rebuild":
        changes.unidentified = len(everything) - len(stored)
        for id, type, _ in graph.run("boundary"):
            raise _crossing(f"the namespace would be replaced, but {id} has", type)
    else:
        gone = [node.id for node in changes.deleted_nodes]
        _check_boundary(changes.deleted_nodes, [*graph.outgoing(gone), *graph.incoming(gone)])
    return changes


def _compare_region(delta: Delta, graph: CypherGraph, bookkeeping: Bookkeeping) -> ChangeSet:
    """The region is all that the written files assert, and whatever else the delta touches."""
    store, files = delta.store, (listed({*delta.files.values(), *delta.rewritten}),)
    asserted = list(store.db.execute(f"SELECT id, rank FROM node WHERE file {AMONG}", files))
    keys = {*store.db.execute(f"SELECT type, source, target FROM edge WHERE file {AMONG}", files)}
    keys.update(delta.edge_keys())
    ids = {*(id for id, _ in asserted), *delta.node_ids()}
    # An end that was deleted by hand must come back before its edge can.
    ends = {end for key in keys for end in key[1:]} - ids
    stored = graph.nodes(sorted(ids | ends))
    ids |= ends - stored.keys()
    stored = {id: node for id, node in stored.items() if id in ids}
    nodes = settle.nodes(store.db, ids)
    nodes = {id: it._replace(props=it.props | bookkeeping(id)) for id, it in nodes.items()}
    _respect_stored(delta, nodes, stored)

    gone = stored.keys() - nodes.keys()
    sources = gone | {id for id, rank in asserted if rank is None}
    others = {key for key in keys if key[1] not in sources and key[2] not in gone}
    around = graph.outgoing(sources & stored.keys())
    around += (edge for edge in graph.incoming(gone) if edge.source not in sources or not edge.ours)
    _check_boundary([stored[id] for id in gone], around)
    old = [*(edge for edge in around if edge.ours), *graph.edges(others)]
    wanted = settle.edges_from(store.db, sources) | settle.edges(store.db, others)
    return compare(stored, nodes, old, wanted)


def _respect_stored(
    delta: Delta, nodes: dict[str, GraphNode], stored: Mapping[str, GraphNode]
) -> None:
    """Refuse to take over another kind of node, and keep what users put on an enriched one."""
    if not (both := nodes.keys() & stored.keys()):
        return
    before = delta.nodes_before(both)
    types = (node for model in delta.store.models.all for node in model.model.nodes)
    enriched = {frozenset(_labels(type)) for type in types if type.write == "enrich"}
    for id in both:
        node, found = nodes[id], stored[id]
        if id not in before and set(found.labels) != set(node.labels):
            raise conflict(id, None, _kind(found))
        if id in before and frozenset(node.labels) in enriched:
            ours = before[id].props
            users = {k: v for k, v in found.props.items() if k not in ours and k[:1] != "_"}
            nodes[id] = node._replace(props=users | node.props)


def _check_boundary(deleted: Iterable[GraphNode], edges: Iterable[GraphEdge]) -> None:
    nodes = {node.id: node for node in deleted}
    for edge in edges:
        if not edge.ours and (node := nodes.get(edge.source) or nodes.get(edge.target)):
            raise _crossing(f"{node.id} ({_kind(node)}) would be deleted, but has", edge.type)


def _labels(type: ir.NodeType) -> tuple[str, ...]:
    return LABEL, *type.labels


def _kind(node: GraphNode) -> str:
    return "a node labelled " + ":".join(sorted(set(node.labels) - {LABEL}) or [LABEL])


def _crossing(what: str, type: str) -> GraphModelError:
    message = f"{what} a {type} relationship that is not the namespace's; nothing was committed"
    hint = "list them with `graphmodel query boundary`, then remove or move them yourself"
    return error(Code.BOUNDARY, message, None, hint)
