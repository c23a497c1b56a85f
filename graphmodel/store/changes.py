"""Two states of the same nodes and edges, to the difference between them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from graphmodel.extraction.facts import Props
from graphmodel.store.entry import EdgeKey
from graphmodel.store.settle import GraphEdge, GraphNode


class NodeUpdate(NamedTuple):
    before: GraphNode
    labels: Sequence[str]  # all of them, afterwards
    changes: Props  # None removes a property


class EdgeUpdate(NamedTuple):
    before: GraphEdge
    changes: Props


@dataclass
class ChangeSet:
    created_nodes: list[GraphNode] = field(default_factory=list)
    created_edges: dict[EdgeKey, Props] = field(default_factory=dict)
    updated_nodes: list[NodeUpdate] = field(default_factory=list)
    updated_edges: list[EdgeUpdate] = field(default_factory=list)
    deleted_nodes: list[GraphNode] = field(default_factory=list)
    deleted_edges: list[GraphEdge] = field(default_factory=list)
    unidentified: int = 0  # nodes without an id, which only a rebuild deletes


def compare(
    old_nodes: Mapping[str, GraphNode],
    nodes: Mapping[str, GraphNode],
    old_edges: Iterable[GraphEdge],
    edges: Mapping[EdgeKey, Props],
) -> ChangeSet:
    changes = ChangeSet(created_edges=dict(edges))
    for node in nodes.values():
        if not (old := old_nodes.get(node.id)):
            changes.created_nodes.append(node)
        elif (differing := _between(old.props, node.props)) or {*old.labels} != {*node.labels}:
            changes.updated_nodes.append(NodeUpdate(old, node.labels, differing))
    changes.deleted_nodes = [old_nodes[id] for id in sorted(old_nodes.keys() - nodes, key=str)]
    by_key: dict[EdgeKey, list[GraphEdge]] = {}
    for edge in old_edges:
        by_key.setdefault(edge[:3], []).append(edge)
    for key, stored in by_key.items():
        # One statement deletes all edges of a key, so a doubled edge is made afresh.
        if key not in edges or len(stored) > 1:
            changes.deleted_edges += stored
        elif differing := _between(stored[0].props, changes.created_edges.pop(key)):
            changes.updated_edges.append(EdgeUpdate(stored[0], differing))
    return changes


def is_visible(update: NodeUpdate | EdgeUpdate) -> bool:
    """False where only bookkeeping changes."""
    relabelled = isinstance(update, NodeUpdate) and set(update.labels) != set(update.before.labels)
    return relabelled or any(name[:1] != "_" for name in update.changes)


def _between(before: Props, after: Props) -> Props:
    """The properties to set, with None for each to remove. 1, 1.0 and true are three values."""
    changes: Props = {name: None for name in before if name not in after}
    for name, value in after.items():
        old = before.get(name)
        if old != value or type(old) is not type(value):
            changes[name] = value
    return changes
