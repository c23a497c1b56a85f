"""Credentials on the way into a graph, and out of it in bulk.

An embedded graph holds records as written, with the marks by which readers mask them. A server is
sent them masked, each by its own note alone: what is stored must not depend on the rest.
"""

from __future__ import annotations

import json
from collections.abc import Set
from contextlib import suppress
from dataclasses import replace
from typing import Any

from graphmodel.executor import tagged
from graphmodel.executor.changes import ChangeSet, EdgeUpdate, NodeUpdate, Request, Supplied
from graphmodel.executor.ledger import ABOUT
from graphmodel.executor.store import Store
from graphmodel.extraction.citations import SHORT_IDS
from graphmodel.extraction.facts import Facts, Props
from graphmodel.extraction.secrets import holds_credentials, marks_in_facts
from graphmodel.files.jsontext import compact
from graphmodel.text.credentials import SECRETS, shareable
from graphmodel.text.exits import masked

SWEPT = "masked"  # the setting which says that nothing is left of a release that did not mask

_QUOTING = ("_claims", "_ledger", "_naming", "_stated")  # the bookkeeping that repeats properties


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


def for_server(request: Request) -> Request:
    return replace(request, supplied=list(map(_concealed, request.supplied)))


def masked_visible(props: Props, marks: Set[str]) -> Props:
    return props | masked({name: v for name, v in props.items() if name[0] != "_"}, marks)


def masked_props(props: Props, marks: Set[str]) -> Props:
    """Of a stored node or edge, bookkeeping included. What is damaged is the executor's to name."""
    result = masked_visible(props, marks)
    for name in props.keys() & _QUOTING:
        with suppress(ValueError, TypeError):
            if (new := masked(old := tagged.loads(props[name]), marks)) is not old:
                result[name] = tagged.dumps(new)
    with suppress(KeyError, ValueError, TypeError):
        result[ABOUT] = compact(_concealed_about(dict(json.loads(props[ABOUT])), marks))
    return result


def sweep(store: Store) -> ChangeSet:
    """Masks what an earlier release sent, also where no file is left to read again.

    Its digests go too, since nothing tells which are of weak passwords.
    """
    marks, changes = store.marks(), ChangeSet()

    def changed(props: Props) -> Props:
        new = masked_props(props, marks)
        with suppress(KeyError, ValueError, TypeError):
            about = json.loads(new[ABOUT])
            del about[SECRETS]
            new[ABOUT] = compact(about)
        return {
            name: value
            for name, value in new.items()
            if value is not props[name] and value != props[name]
        }

    for node in store.all_nodes():
        if props := changed(node.props):
            changes.updated_nodes.append(NodeUpdate(node, node.labels, props))
    for edge in store.all_edges():
        if props := changed(edge.props):
            changes.updated_edges.append(EdgeUpdate(edge, props))
    return changes


def _concealed(supplied: Supplied) -> Supplied:
    facts, marks = supplied.facts, frozenset(supplied.about.get(SECRETS, ()))
    if marks or holds_credentials(facts):
        parts = "nodes", "shared_nodes", "edges", "shared_edges", "links", "names", "references"
        facts = replace(facts, **masked({name: getattr(facts, name) for name in parts}, marks))
    return supplied._replace(facts=facts, about=_concealed_about(dict(supplied.about), marks))


def _concealed_about(about: dict[str, Any], marks: Set[str]) -> dict[str, Any]:
    kept = shareable(about.pop(SECRETS, ()))
    return (masked(about, marks) if marks else about) | ({SECRETS: kept} if kept else {})
