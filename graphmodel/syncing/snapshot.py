"""`snapshot`, and its portable form, in which nothing tells where the project was checked out.

Ids follow from a folder's path and a project may be named after its folder. So a portable
snapshot names each node by its place in the project, and numbers the projects.
"""

from __future__ import annotations

import json
import os
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from graphmodel.compiler import ir
from graphmodel.compiler.combined import combined
from graphmodel.compiler.statements import LABEL
from graphmodel.engines.engine import Transaction, visible
from graphmodel.engines.target import Target, resolve
from graphmodel.executor.graph import CypherGraph
from graphmodel.extraction.facts import Props
from graphmodel.files import slashed
from graphmodel.graphs.graph import open_graph
from graphmodel.sources import register
from graphmodel.sources.address import Address
from graphmodel.sources.register import innermost
from graphmodel.store.entry import FileEntry
from graphmodel.store.settle import GraphEdge, GraphNode
from graphmodel.store.store import Store
from graphmodel.store.tables import entry_of
from graphmodel.syncing.baseline import by_project
from graphmodel.syncing.secrets import masked_visible

_ID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
# What an expression can read that differs between clones.
_LOCAL = frozenset(
    {"project.id", "project.project_id", "metadata.project_id", "handoff.source_collection"}
    | {"handoff.id", "record.id", "record.lineage"}
)
# `str` is for the times and points that someone may have put on a node by hand.
_encode = json.JSONEncoder(ensure_ascii=False, default=str).encode


def snapshot(*, target: Target | None = None, portable: bool = False, mask: bool = True) -> str:
    """The namespace as sorted JSON Lines, without bookkeeping: the same from either engine.

    With `portable` it is also the same for two clones of a repository.
    """
    location = resolve(target)

    def lines(store: Store, nodes: list[GraphNode], edges: list[GraphEdge]) -> list[str]:
        if mask:
            marks = store.marks()
            nodes = [node._replace(props=masked_visible(node.props, marks)) for node in nodes]
            edges = [edge._replace(props=masked_visible(edge.props, marks)) for edge in edges]
        if portable and not store.empty:
            nodes, edges = _Renaming(store, nodes).of(edges)
        return lines_of(nodes, edges, location.namespace)

    def read(transaction: Transaction) -> tuple[list[GraphNode], list[GraphEdge]]:
        cypher = CypherGraph(transaction, location)
        return cypher.all_nodes(), cypher.all_edges()

    with open_graph(location) as graph:
        graph.distrust()  # a damaged graph is the one that people most need to look at
        nodes, edges = graph.cypher().read(read)
        return "".join(f"{line}\n" for line in graph.read(lambda it: lines(it, nodes, edges)))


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


def place_of(address: Address, settings: Mapping[str, Any]) -> str:
    """A collection's path from the top of its checkout; outside git, its name."""
    if address.set:
        return address.set
    top = innermost(address.folder, register.by_top(register.load(settings)))
    return slashed.relpath(address.folder, top or os.path.dirname(address.folder))


class _Renaming:
    def __init__(self, store: Store, nodes: list[GraphNode]) -> None:
        model = combined([store.model(it) for it in sorted({it for _, it in store.versions()})])
        self._all, self._nodes = nodes, {node.id: node for node in nodes}
        self._types = {frozenset((LABEL, *type.labels)): type for type in model.nodes}
        self._local = _local_properties(model)
        self._names: dict[str, str] = {}  # of ids
        self._taken: Counter[str] = Counter()
        self._numbers: dict[str, str] = {}  # of projects
        self._project: dict[str, str] = {}  # by node, the name of a project that asserts it
        projects = by_project(store)
        addresses = {h.address for handoffs in projects.values() for h in handoffs}
        places = {address: place_of(address, store.settings) for address in addresses}
        files = {
            project: sorted(
                (
                    self._file(entry, places[h.address])
                    for h in handoffs
                    if (entry := entry_of(store, h.id))
                ),
                key=lambda file: file[0],
            )
            for project, handoffs in projects.items()
        }
        in_order = sorted(files, key=lambda project: [file[0] for file in files[project]])
        for number, project in enumerate(in_order, 1):
            self._numbers[project] = f"project-{number}"
            for (place, *_), entry in files[project]:
                self._name_file(project, place, entry)

    def of(self, edges: list[GraphEdge]) -> tuple[list[GraphNode], list[GraphEdge]]:
        def named(id: str) -> str:
            return self._names.get(id, id)

        return (
            [n._replace(id=named(n.id), props=self._node_props(n)) for n in self._all],
            [
                GraphEdge(type, named(start), named(end), self._props(type, props, start))
                for type, start, end, props, _ in edges
            ],
        )

    def _file(self, entry: FileEntry, place: str) -> tuple[tuple[str, ...], FileEntry]:
        """With what sorts a file alike in every clone."""
        owned = (self._nodes.get(id) for id, _, rank, _ in entry.rows.nodes if rank is None)
        content = [
            [item for item in visible(node.props).items() if item[0] not in self._local_to(node)]
            for node in filter(None, owned)
        ]
        return (place, entry.file.path, str(content)), entry

    def _name_file(self, project: str, place: str, entry: FileEntry) -> None:
        folder = f"{self._numbers[project]}/{place}"
        self._name(entry.file.collection_id, folder)
        self._name(entry.file.id, file := f"{folder}:{entry.file.path}")
        for node in filter(None, (self._nodes.get(id) for id, *_ in entry.rows.nodes)):
            self._project.setdefault(node.id, project)
            type = self._types.get(frozenset(node.labels))
            if type and type.key:
                key = self._node_props(node)
                self._name(node.id, f"{type.id}:{':'.join(str(key.get(n)) for n in type.key)}")
            else:
                self._name(node.id, f"{file}#{type.id if type else 'node'}")
            self._node_props(node)  # names the ids that are no node's, in the same order anywhere

    def _name(self, id: str, name: str) -> str:
        if id not in self._names:
            self._taken[name] += 1
            self._names[id] = name if self._taken[name] == 1 else f"{name}~{self._taken[name]}"
        return self._names[id]

    def _local_to(self, node: GraphNode) -> Collection[str]:
        type = self._types.get(frozenset(node.labels))
        return self._local.get(type.id, ()) if type else ()

    def _node_props(self, node: GraphNode) -> Props:
        type = self._types.get(frozenset(node.labels))
        return self._props(type.id if type else "", node.props, node.id)

    def _props(self, type: str, props: Props, owner: str) -> Props:
        def renamed(value: Any) -> Any:
            if isinstance(value, list):
                return list(map(renamed, value))
            if not isinstance(value, str):
                return value
            if (project := self._project.get(owner)) and not re.fullmatch(_ID, value):
                word = rf"(?i)(?<![^\W_]){re.escape(project)}(?![^\W_])"
                value = re.sub(word, self._numbers[project], value, count=1)
            return re.sub(_ID, lambda id: self._name(id[0], f"{self._names.get(owner)}/id"), value)

        local = self._local.get(type, ())
        return {name: renamed(v) if name in local else v for name, v in sorted(props.items())}


def _local_properties(model: ir.Model) -> dict[str, set[str]]:
    """By node type or relationship, the properties that are made from something in `_LOCAL`."""
    local: dict[str, set[str]] = {}
    for rule in model.rules:
        # A rule comes after the one whose nodes it reads.
        inherited = {f"from.{name}" for names in local.values() for name in names}
        for made in (*ir.nodes_of(rule), *ir.edges_of(rule)):
            local.setdefault(made.type, set()).update(
                each.name for each in made.props if ir.names_in(each.value) & (_LOCAL | inherited)
            )
    return local
