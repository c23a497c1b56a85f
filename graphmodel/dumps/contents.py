"""A namespace, or a part of it, as it may leave: masked, sorted, with no path of this machine."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache, partial
from itertools import filterfalse
from typing import Any, NamedTuple

from graphmodel.compiler.statements import merge_external_name, model_statements
from graphmodel.executor.external import stated_by
from graphmodel.extraction.draft import external_key
from graphmodel.extraction.facts import Props
from graphmodel.files.jsontext import compact
from graphmodel.graphs.ledgers import bookkeeping, control_of
from graphmodel.modelling.keptout import ANCHORS, SETTING, remembered
from graphmodel.sources import register
from graphmodel.sources.exclusions import is_path
from graphmodel.store import settle
from graphmodel.store.delta import whole_graph
from graphmodel.store.entry import EdgeKey, FileEntry
from graphmodel.store.models import Models, Remembered
from graphmodel.store.settle import GraphEdge, GraphNode
from graphmodel.store.store import Store
from graphmodel.store.tables import entry_of
from graphmodel.syncing import notices
from graphmodel.syncing.baseline import by_project
from graphmodel.syncing.secrets import concealed_entry, masked_visible
from graphmodel.syncing.snapshot import place_of
from graphmodel.text.exits import masked
from graphmodel.validator.source import BUILT_IN

# `sync` takes over a stored collection whose folder is gone when it finds one with the same id.
NOWHERE = "/dumped"
_COMMIT = re.compile("[0-9a-f]{40,64}")

Part = tuple[Collection[str], Collection[EdgeKey]]


class ExternalEdge(NamedTuple):
    merge: str  # the Cypher that makes it, if the other node is there
    ours: str
    key: Props
    props: Props


class DumpContents(NamedTuple):
    models: Models
    namespace: str
    control: Props
    nodes: list[GraphNode]
    edges: list[GraphEdge]
    external: list[ExternalEdge]  # all of them, also in a part


def read_contents(store: Store, mask: bool, part: Part | None = None) -> DumpContents:
    assert store.remembered
    if part:
        nodes, edges = settle.nodes(store.db, part[0]), settle.edges(store.db, part[1])
    else:
        nodes, edges = whole_graph(store)
    marks, external = store.marks(), list(_external(store))
    node_of = {file: node for node, file in store.keyed().items()}
    if mask:
        edges = {key: props and masked_visible(props, marks) for key, props in edges.items()}
        external = [
            it._replace(key=masked(it.key, marks), props=masked(it.props, marks)) for it in external
        ]
    tops = {it: f"{NOWHERE}/{name}" for name, files in by_project(store).items() for it in files}
    place = cache(partial(place_of, settings=store.settings))
    holdings, unmasked = set(), set(nodes if mask else ())

    def conceal(ids: Iterable[str]) -> None:
        for id in unmasked.intersection(ids):
            nodes[id].props.update(masked_visible(nodes[id].props, marks))
            unmasked.remove(id)

    for file, top in tops.items():
        folder = top if file.set_name else f"{top}/{place(file.address)}".removesuffix("/.")
        holdings.add((file.collection_id, (folder, file.set_name), file.project))
        if node_of.get(file.id, file.id) in nodes and (entry := entry_of(store, file.id)):
            entry = _detached(concealed_entry(entry, marks) if mask else entry, folder)
            conceal(id for id, *_ in entry.rows.nodes)  # while the masker remembers their texts
            nodes[entry.node].props.update(bookkeeping(entry))
    conceal(nodes)
    remotes = _remotes(store.settings, {(file.folder, top) for file, top in tops.items()})
    control = control_of(store) | {
        "_source": _source(store.remembered),
        "_other_sources": compact(list(map(_source, store.models.others()))),
        "_settings": compact(_exclusions(store.settings) | remotes),
        "_holdings": compact(sorted(holdings, key=str)),
    }
    return DumpContents(
        store.models,
        store.location.namespace,
        control,
        [GraphNode(id, sorted(nodes[id].labels), _sorted(nodes[id].props)) for id in sorted(nodes)],
        [GraphEdge(*key, _sorted(edges[key])) for key in sorted(edges)],
        external,
    )


def _external(store: Store) -> Iterator[ExternalEdge]:
    for each in store.models.all:
        if types := each.model.external_nodes:
            named = {it.name: it.cypher for it in model_statements(each.model, "neo4j")}
            for _, it in stated_by(store, each.version):
                key = external_key(types[it.to[0]], it)
                yield ExternalEdge(named[merge_external_name(it.rule)], it.origin, key, it.props)


def _exclusions(settings: Mapping[str, Any]) -> dict[str, Any]:
    """So that the `sync` that takes over publishes no more than this graph has.

    A path becomes a place in the repository that has the same first commit.
    """
    anchors = [
        [f"{NOWHERE}/{place}", NOWHERE, place, commits]
        for pattern, _, place, signs in settings.get(ANCHORS, ())
        if is_path(pattern) and (commits := list(filter(_COMMIT.fullmatch, signs)))
    ]
    patterns = {*filterfalse(is_path, remembered(settings)), *(pattern for pattern, *_ in anchors)}
    return {name: sorted(it) for name, it in ((SETTING, patterns), (ANCHORS, anchors)) if it}


def _remotes(settings: Mapping[str, Any], tops: Collection[tuple[str, str]]) -> dict[str, Any]:
    """So that a reader's clone finds its project. `tops` has each folder with its top here."""
    clones, entries = register.by_top(register.load(settings)), {}
    for folder, top in sorted(tops):
        home = register.innermost(folder, clones)
        if home and (origin := clones[home].origin) and not os.path.isabs(origin):
            entries[top] = register.Registration(top, origin=origin)
    return register.as_settings(entries)


def _source(model: Remembered) -> str:
    return model.source if model.source in BUILT_IN else ""


def _detached(entry: FileEntry, folder: str) -> FileEntry:
    """Stored warnings name their files by absolute path; the next sync gives them again."""
    about = {key: value for key, value in entry.file.about.items() if key != notices.KEY}
    file = entry.file._replace(folder=folder, fingerprint="", about=about)
    return entry._replace(file=file)


def _sorted(props: Props) -> Props:
    return dict(sorted(props.items()))
