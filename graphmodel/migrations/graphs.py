"""Graph formats 1 and 2, whose bookkeeping was JSON on the nodes and edges, to entries.

Revisions that git has lost and imported sidecars exist only in a graph, so this reads the graph
and never the files. Dumps and importers that follow an earlier plan still write these formats.

    _ledger            on a file's node: its path, the ids of its own and of its shared nodes, its
                       edges between shared nodes, its links, its derived links, its header fields
    _names, _naming    the keys of its names; its rank, where each name stands, and its references
    _references        the keys that those watch
    _claims            on a shared node or edge: who gives it which properties, with what rank
    _stated            on an edge: which files state it by name, and what it is without them
    _written           on an enriched node: the properties that are the model's
"""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date
from functools import cache, partial
from typing import Any, NamedTuple

from graphmodel.compiler import ir, roles
from graphmodel.compiler.statements import LABEL
from graphmodel.executor.graph import CypherGraph
from graphmodel.extraction.citations import SHORT_IDS, short_id
from graphmodel.extraction.facts import Link, Props, rank
from graphmodel.git.history import is_commit
from graphmodel.sources.address import Address, FileKey
from graphmodel.sources.places import is_markdown
from graphmodel.store.entry import (
    EdgeKey,
    EdgeRow,
    File,
    FileEntry,
    NodeRow,
    Rows,
    dump_links,
    dumps,
    joined,
    loads,
    project_in,
)
from graphmodel.store.settle import GraphEdge, GraphNode
from graphmodel.store.store import Store
from graphmodel.text.credentials import SECRETS
from graphmodel.text.exits import masked

FILES_PER_READ = 500

_UNREADABLE = ValueError, TypeError, AttributeError, LookupError
_VERSIONED = re.compile(r"(.*\.(?:md|markdown))@([^/]+)", re.IGNORECASE)
_AS_STORED = "="  # in place of a rank: the claim is to the properties that are stored


class _Ledger(NamedTuple):
    path: str
    nodes: list[str]
    shared_nodes: list[str]
    shared_edges: list[EdgeKey]
    links: list[Link]
    derived: list[Link]
    header_fields: list[str]


def digests(graph: CypherGraph) -> dict[str, str | None]:
    """Of every file's ledger, by id. None for a file that was last written in these formats."""
    return {row[0]: row[1] for row in graph.run("read_digests", unless="_ledger")}


def entries(
    graph: CypherGraph, store: Store, ids: Collection[str], *, masks: bool
) -> Iterator[tuple[str, FileEntry | None]]:
    """Of the files `ids`, with None for one that cannot be read.

    With `masks` they hold no credential, nor a digest of one.
    """
    files = graph.nodes(sorted(ids))
    ledgers: dict[str, _Ledger] = {}
    abouts: dict[str, dict[str, Any]] = {}
    for id, node in files.items():
        try:
            ledgers[id], abouts[id] = _ledger(node), _about(node)
        except _UNREADABLE:
            yield id, None
    hide: Callable[[Any], Any] = _as_it_is
    if masks:
        marks = {mark for about in abouts.values() for mark in about.pop(SECRETS, ())}
        hide = partial(masked, marks=frozenset(marks))
    ordered = list(ledgers)
    for start in range(0, len(ordered), FILES_PER_READ):
        some = ordered[start : start + FILES_PER_READ]
        part = _StoredFiles(graph, store, {id: ledgers[id] for id in some}, hide)
        for id in some:
            about, entry = abouts[id] | _revision(files[id], ledgers, abouts[id]), None
            with suppress(*_UNREADABLE):
                entry = part.entry(files[id], hide(about))
            yield id, entry


class _StoredFiles:
    """Some files, with all that the graph has of them."""

    def __init__(
        self,
        graph: CypherGraph,
        store: Store,
        ledgers: Mapping[str, _Ledger],
        hide: Callable[[Any], Any],
    ) -> None:
        self._store, self._ledgers, self._hide = store, ledgers, hide
        owners = {node: id for id, ledger in ledgers.items() for node in ledger.nodes}
        shared = {node for ledger in ledgers.values() for node in ledger.shared_nodes}
        self._nodes = graph.nodes([*owners, *shared])
        self._edges: dict[str, list[GraphEdge]] = defaultdict(list)  # with an owned end, by file
        for edge in graph.outgoing(owners):
            self._edges[owners[edge.source]].append(edge)
        for edge in graph.incoming(owners):
            if edge.source in shared:
                self._edges[owners[edge.target]].append(edge)
        between = {key for ledger in ledgers.values() for key in ledger.shared_edges}
        self._between = {edge[:3]: edge for edge in graph.edges(between)}
        self._claims = cache(_claims)

    def entry(self, own: GraphNode, about: Mapping[str, Any]) -> FileEntry:
        id, stored, ledger = own.id, own.props, self._ledgers[own.id]
        model = self._store.model(stored["_model"])
        order, places, references = loads(stored.get("_naming", '["",[],[]]'))
        day = stored.get(roles.property_storing(model.document_node(None), "metadata.date") or "")
        order = order or rank(
            day if isinstance(day, str) else None, ledger.path, stored["_collection"]
        )
        # A model that was not kept may have given any labels.
        is_kept = any(it.version == stored["_model"] for it in self._store.models.all)
        nodes = list(self._node_rows(id, order, model.nodes if is_kept else ()))
        if short_ids := self._short_ids(model, ledger):
            about = {**about, SHORT_IDS: short_ids}
        names = zip(stored.get("_names") or (), places, strict=True)
        edges, derived = self._edge_rows(id, order)
        rows = Rows(
            nodes,
            edges,
            [(_key(key), ledger.nodes[place], line) for key, (place, line) in names],
            dump_links(self._hide(ledger.links), self._hide(derived)),
            dumps(self._hide(references)),
            sorted(map(_key, stored.get("_references") or ())),
        )
        collection = self._nodes.get(stored["_collection"])
        project = project_in(model, [stored, collection.props if collection else {}])
        address = _address(stored["_folder"])
        file = File(
            id,
            stored["_collection"],
            address.folder,
            ledger.path,
            project,
            stored.get("_fingerprint", ""),
            stored["_model"],
            bool(stored.get("_history")),
            address.set,
            *_file_key(ledger.path),
            stored.get("_scope") or project or stored["_collection"],
            order,
            ledger.header_fields,
            about,
        )
        return FileEntry(file, rows)

    def _node_rows(self, id: str, order: str, types: Sequence[ir.NodeType]) -> Iterator[NodeRow]:
        ledger = self._ledgers[id]
        for node in filter(None, map(self._nodes.get, ledger.nodes)):
            yield node.id, _labels(node, types), None, self._text(node.props)
        for node in filter(None, map(self._nodes.get, ledger.shared_nodes)):
            yield node.id, _labels(node, types), order, self._claimed(id, node.props)

    def _short_ids(self, model: ir.Model, ledger: _Ledger) -> dict[str, str]:
        """Those of the records whose text is now masked, and so no longer gives them."""
        names = {roles.property_storing(rule.node, "record.text") for rule in model.record_rules}
        return {
            node.id: short_id(text)
            for node in filter(None, map(self._nodes.get, ledger.nodes))
            for name, text in node.props.items()
            if name in names and isinstance(text, str) and self._hide(text) != text
        }

    def _edge_rows(self, id: str, order: str) -> tuple[list[EdgeRow], list[Link]]:
        """Without those that links make, which the store resolves again."""
        ledger = self._ledgers[id]
        rows: list[EdgeRow] = []
        derived = list(ledger.derived)
        linked = {(k.type, k.source, end) for k in (*ledger.links, *derived) for end in k.targets}
        for type, source, target, props, ours in self._edges[id]:
            beneath = loads(props["_stated"])[1] if "_stated" in props else props
            if not ours or beneath is None or (type, source, target) in linked:
                continue
            if rule := beneath.get(ir.DERIVED_MARK):  # an importer made it
                derived.append(Link(type, source, (target,), _ours(beneath), rule))
            else:
                rows.append((type, source, target, None, self._text(beneath)))
        for edge in filter(None, map(self._between.get, ledger.shared_edges)):
            rows.append((*edge[:3], order, self._claimed(id, edge.props)))
        return rows, derived

    def _claimed(self, id: str, stored: Props) -> str:
        claim = self._claims(stored.get("_claims", "[]")).get(id[:18])
        return self._text(stored if claim is None else claim)

    def _text(self, props: Props) -> str:
        return dumps(self._hide(_ours(props)))


def _address(folder: str) -> Address:
    """A document set was stored under its printed name."""
    root, found, set = folder.rpartition("/documents:")
    return Address(root or "/", set) if found and set.isidentifier() else Address(folder)


def _file_key(path: str) -> FileKey:
    """A revision or a branch's version was stored under its printed name."""
    if is_markdown(path) or not (match := _VERSIONED.fullmatch(path)):
        return FileKey(path)
    name, version = match.groups()
    return FileKey(name, commit=version) if is_commit(version) else FileKey(name, branch=version)


def _claims(text: str) -> dict[str, Props]:
    """By the start of a file's id, the properties that it gives, unless they are as stored."""
    return {who: it for it, by in loads(text) for who, order in by.items() if order != _AS_STORED}


def _ours(props: Props) -> Props:
    """Without bookkeeping, and without what a person put there that no model could."""
    written = props.get("_written", props)
    kinds = str, int, float, list, date
    return {
        k: v for k, v in props.items() if k[:1] != "_" and k in written and isinstance(v, kinds)
    }


def _revision(
    own: GraphNode, ledgers: Mapping[str, _Ledger], about: Mapping[str, Any]
) -> dict[str, Any]:
    """0.1.0 stored the revision before only as a link."""
    ledger = ledgers[own.id]
    if "revision" in about or not own.props.get("_history") or "@" not in ledger.path:
        return {}
    earlier = (ledgers[id].path for link in ledger.links for id in link.targets if id in ledgers)
    return {"revision": [None, next(earlier, None)]}


def _ledger(node: GraphNode) -> _Ledger:
    path, nodes, shared, edges, links, derived, fields = loads(node.props["_ledger"])
    made = ([Link(*link) for link in each] for each in (links, derived))
    return _Ledger._make([path, nodes.split(), shared.split(), [*map(tuple, edges)], *made, fields])


def _about(node: GraphNode) -> dict[str, Any]:
    return dict(json.loads(node.props.get("_about", "{}")))


def _labels(node: GraphNode, types: Sequence[ir.NodeType]) -> str:
    """Without any that a person added, since the store knows a type by its exact labels."""
    found = set(node.labels) - {LABEL}
    fitting = (type.labels for type in types if found.issuperset(type.labels))
    return joined(max(fitting, key=len, default=tuple(found)))


def _key(digest: str) -> int:
    return int.from_bytes(bytes.fromhex(digest), "big", signed=True)


def _as_it_is(value: Any) -> Any:
    return value
