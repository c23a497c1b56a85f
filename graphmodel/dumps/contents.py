"""A namespace in sorted order, with bookkeeping that says nothing of the machine that made it."""

from __future__ import annotations

import json
from typing import NamedTuple

from graphmodel.compiler import ir
from graphmodel.executor.ledger import ABOUT
from graphmodel.executor.store import Store, StoredEdge, StoredNode
from graphmodel.extraction.facts import Props
from graphmodel.files.jsontext import compact
from graphmodel.sources.places import set_at, set_folder
from graphmodel.syncing import notices
from graphmodel.syncing.projects import by_project
from graphmodel.syncing.secrets import masked_props
from graphmodel.syncing.snapshot import place_of
from graphmodel.validator.source import BUILT_IN

# `sync` takes over a stored collection whose folder is gone when it finds one with the same id.
NOWHERE = "/dumped"
_OF_THE_MODEL = ("_epoch", "_format", "_ir", "_model")


class Contents(NamedTuple):
    """Properties are as a database holds them: with `namespace` and, for a node, `id`."""

    model: ir.Model
    namespace: str
    control: Props
    nodes: list[StoredNode]
    edges: list[StoredEdge]


def read_contents(store: Store, mask: bool) -> Contents:
    assert store.remembered
    ours = {"namespace": store.location.namespace}
    nodes, edges = {node.id: node for node in store.all_nodes()}, store.all_edges()
    if mask:
        marks = store.marks()
        nodes = {id: it._replace(props=masked_props(it.props, marks)) for id, it in nodes.items()}
        edges = [edge._replace(props=masked_props(edge.props, marks)) for edge in edges]
    for project, handoffs in by_project(store).items():
        top = f"{NOWHERE}/{project}"
        for handoff in handoffs:
            place = place_of(handoff.folder, store.settings)
            folder = set_folder(top, place) if set_at(handoff.folder) else f"{top}/{place}"
            _detach(nodes[handoff.id].props, folder.removesuffix("/."))
    stored, source = store.run("read_control")[0][0], store.remembered.source
    control = {name: stored[name] for name in _OF_THE_MODEL}
    return Contents(
        store.remembered.model,
        store.location.namespace,
        control | ours | {"_source": source if source in BUILT_IN else ""},
        [
            StoredNode(id, sorted(labels), _sorted(props | ours | {"id": id}))
            for id, labels, props in sorted(nodes.values(), key=lambda node: node.id)
        ],
        [
            edge._replace(props=_sorted(edge.props | ours))
            for edge in sorted(edges, key=lambda edge: edge[:3])
        ],
    )


def _detach(props: Props, folder: str) -> None:
    """Stored warnings name their files by absolute path; the next sync gives them again."""
    props.update(_folder=folder, _fingerprint="")
    about = json.loads(props.pop(ABOUT, "{}"))
    about.pop(notices.KEY, None)
    if about:
        props[ABOUT] = compact(about)


def _sorted(props: Props) -> Props:
    return dict(sorted(props.items()))
