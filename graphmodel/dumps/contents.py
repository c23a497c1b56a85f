"""A namespace in sorted order, with bookkeeping that says nothing of the machine that made it."""

from __future__ import annotations

from typing import NamedTuple

from graphmodel.compiler import ir
from graphmodel.extraction.facts import Props
from graphmodel.graphs.ledgers import bookkeeping, control_of
from graphmodel.store.delta import whole_graph
from graphmodel.store.entry import FileEntry
from graphmodel.store.settle import GraphEdge, GraphNode
from graphmodel.store.store import Store
from graphmodel.store.tables import entry_of
from graphmodel.syncing import notices
from graphmodel.syncing.baseline import by_project
from graphmodel.syncing.secrets import concealed_entry, masked_visible
from graphmodel.syncing.snapshot import place_of
from graphmodel.validator.source import BUILT_IN

# `sync` takes over a stored collection whose folder is gone when it finds one with the same id.
NOWHERE = "/dumped"


class DumpContents(NamedTuple):
    """Properties are as a database holds them: with `namespace` and, for a node, `id`."""

    model: ir.Model
    namespace: str
    control: Props
    nodes: list[GraphNode]
    edges: list[GraphEdge]


def read_contents(store: Store, mask: bool) -> DumpContents:
    assert store.remembered
    ours = {"namespace": store.location.namespace}
    nodes, edges = whole_graph(store)
    marks = store.marks()
    if mask:
        nodes = {id: it._replace(props=masked_visible(it.props, marks)) for id, it in nodes.items()}
        edges = {key: masked_visible(props, marks) for key, props in edges.items()}
    for project, handoffs in by_project(store).items():
        top = f"{NOWHERE}/{project}"
        for entry in filter(None, (entry_of(store, handoff.id) for handoff in handoffs)):
            place = place_of(entry.file.address, store.settings)
            folder = top if entry.file.set_name else f"{top}/{place}"
            entry = _detached(concealed_entry(entry, marks) if mask else entry, folder)
            nodes[entry.node].props.update(bookkeeping(entry))
    source = store.remembered.source
    control = control_of(store) | {
        "_source": source if source in BUILT_IN else "",
        "_settings": "{}",
    }
    return DumpContents(
        store.remembered.model,
        store.location.namespace,
        control | ours,
        [
            GraphNode(id, sorted(labels), _sorted(props | ours | {"id": id}))
            for id, labels, props in sorted(nodes.values(), key=lambda node: node.id)
        ],
        [GraphEdge(*key, _sorted(edges[key] | ours)) for key in sorted(edges)],
    )


def _detached(entry: FileEntry, folder: str) -> FileEntry:
    """Stored warnings name their files by absolute path; the next sync gives them again."""
    about = {key: value for key, value in entry.file.about.items() if key != notices.KEY}
    file = entry.file._replace(folder=folder.removesuffix("/."), fingerprint="", about=about)
    return entry._replace(file=file)


def _sorted(props: Props) -> Props:
    return dict(sorted(props.items()))
