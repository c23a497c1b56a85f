"""Credentials on the way into a graph, and out of it in bulk.

An embedded graph holds records as written, with the marks by which readers mask them. A server is
sent them masked, each by its own note alone: what is stored must not depend on the rest.
"""

from __future__ import annotations

from collections.abc import Mapping, Set
from dataclasses import replace
from typing import Any

from graphmodel.extraction.citations import SHORT_IDS
from graphmodel.extraction.facts import Facts, Props
from graphmodel.extraction.secrets import holds_credentials, marks_in_facts
from graphmodel.store.entry import FileEntry, dumps, loads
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


def _concealed_about(about: dict[str, Any], marks: Set[str]) -> dict[str, Any]:
    kept = shareable(about.pop(SECRETS, ()))
    return (masked(about, marks) if marks else about) | ({SECRETS: kept} if kept else {})
