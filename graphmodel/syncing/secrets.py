"""Credentials on the way into a graph, and out of it in bulk.

An embedded graph holds records as written, with the marks by which readers mask them. A server is
sent them masked: each by its own note, and by the long random values of the whole namespace.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Set
from dataclasses import replace
from typing import Any

from graphmodel.extraction.citations import SHORT_IDS
from graphmodel.extraction.facts import Facts, Props
from graphmodel.extraction.secrets import holds_credentials, marks_in_facts
from graphmodel.store.entry import Amendment, FileEntry, Request, dumps, loads, pack
from graphmodel.store.store import Store
from graphmodel.text.credentials import SECRETS, shareable
from graphmodel.text.exits import masked


def about(facts: Facts, note: str | None) -> dict[str, Any]:
    """For `Supplied.about`. A record keeps its short id, which follows from its text as written."""
    marks = frozenset(marks_in_facts(facts, note))
    if not (marks or holds_credentials(facts)):
        return {}
    ids = {name.node: name.text[4:] for name in facts.names if name.text.startswith("@id ")}
    short_ids = {
        n.id: ids[n.id] for n in facts.nodes if n.id in ids and masked(n.props, marks) != n.props
    }
    return {key: it for key, it in ((SECRETS, sorted(marks)), (SHORT_IDS, short_ids)) if it}


def masked_visible(props: Props, marks: Set[str]) -> Props:
    return props | masked({name: v for name, v in props.items() if name[0] != "_"}, marks)


def concealed(facts: Facts, about: Mapping[str, Any]) -> tuple[Facts, dict[str, Any]]:
    """As a server gets them."""
    marks = frozenset(about.get(SECRETS, ()))
    if marks or holds_credentials(facts):
        parts = "nodes", "shared_nodes", "edges", "shared_edges", "links", "names", "references"
        facts = replace(facts, **masked({name: getattr(facts, name) for name in parts}, marks))
    return facts, _concealed_about(dict(about), marks)


def concealed_entry(entry: FileEntry, marks: Set[str]) -> FileEntry:
    """The same for one that is stored, by the marks of all files."""

    def text(json: str) -> str:
        return json if (new := masked(old := loads(json), marks)) is old else dumps(new)

    file, rows = entry
    return FileEntry(
        file._replace(about=_concealed_about(dict(file.about), marks)),
        rows._replace(
            nodes=[(id, labels, rank, text(props)) for id, labels, rank, props in rows.nodes],
            edges=[(*row[:4], text(row[4])) for row in rows.edges],
            links=text(rows.links),
            references=text(rows.references),
        ),
    )


def without_copies(store: Store, request: Request) -> Request:
    """`request`, which also masks a credential where it recurs in another file than its own."""
    abouts = {} if request.mode == "rebuild" else store.abouts(SECRETS)
    stored = _shareable(abouts.values())
    others = (about for id, about in abouts.items() if id not in request.named)
    if not (marks := _shareable([*others, *(each.file.about for each in request.supplied)])):
        return request
    supplied = [
        each._replace(packed=pack(concealed_entry(each.entry, marks).rows))
        for each in request.supplied
    ]
    nodes: dict[str, dict[str, Props]] = {}
    if marks - stored and request.mode != "rebuild":
        rows = "SELECT file.id, node.id, props FROM node JOIN file ON file.number = node.file"
        for file, node, text in store.db.execute(rows):
            if file not in request.named and (new := masked(old := loads(text), marks)) is not old:
                nodes.setdefault(file, {})[node] = {k: v for k, v in new.items() if v != old[k]}
    amendments = [*request.amendments, *([Amendment(nodes, {}, None)] if nodes else [])]
    return replace(request, supplied=supplied, amendments=amendments)


def _shareable(abouts: Iterable[Mapping[str, Any]]) -> frozenset[str]:
    return frozenset(shareable(mark for about in abouts for mark in about.get(SECRETS, ())))


def _concealed_about(about: dict[str, Any], marks: Set[str]) -> dict[str, Any]:
    kept = shareable(about.pop(SECRETS, ()))
    return (masked(about, marks) if marks else about) | ({SECRETS: kept} if kept else {})
