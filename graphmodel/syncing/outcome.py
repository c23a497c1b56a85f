"""What one transaction changes, as counts and as a list."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from graphmodel.compiler.combined import combined
from graphmodel.compiler.roles import NodeNames
from graphmodel.diagnostics import Diagnostic
from graphmodel.engines.engine import visible
from graphmodel.store import settle
from graphmodel.store.changes import ChangeSet, is_visible
from graphmodel.store.delta import Delta
from graphmodel.store.entry import EdgeKey
from graphmodel.store.store import AMONG, listed
from graphmodel.text.exits import shown


@dataclass
class TransactionResult:
    """Of one transaction."""

    counts: Counter[str] = field(default_factory=Counter)
    warnings: list[Diagnostic] = field(default_factory=list)
    stale: int = 0
    changes: list[dict[str, Any]] = field(default_factory=list)


def outcome_of(delta: Delta, parts: Iterable[ChangeSet], *, listing: bool) -> TransactionResult:
    store, changed = delta.store, delta.changed_files()
    outcome = TransactionResult(warnings=delta.warnings, stale=store.count_stale())
    counts = outcome.counts
    if delta.is_first and not listing and store.location.engine == "embedded":
        counts["nodes_created"] = store.count_nodes()
        counts["edges_created"] = sum(store.relationship_counts().values())
        parts = ()
    for changes in parts:
        counts.update(_tally(changes))
        outcome.changes += _listed(delta, changes) if listing else ()
        if not changed.issuperset(delta.files):  # what was edited by hand has come back
            touched = _touched(changes)
            changed |= store.owners(touched) & delta.files.keys()
            if not (changed or delta.removed):  # or else one of those explains a shared node
                changed = store.owners(touched, or_sharers=True) & delta.files.keys()
    sets = store.column(f"SELECT set_name FROM file WHERE id {AMONG}", listed(changed))
    for verb, theirs in (("changed", sets), ("removed", [it.set_name for it in delta.removed])):
        counts.update(f"documents_{verb}" if name else verb for name in theirs)
    return outcome


def _tally(changes: ChangeSet) -> Counter[str]:
    return Counter(
        nodes_created=len(changes.created_nodes),
        nodes_updated=sum(map(is_visible, changes.updated_nodes)),
        nodes_deleted=len(changes.deleted_nodes) + changes.unidentified,
        edges_created=len(changes.created_edges),
        edges_updated=sum(map(is_visible, changes.updated_edges)),
        edges_deleted=len(changes.deleted_edges),
    )


def _touched(changes: ChangeSet) -> set[str]:
    """The nodes that change, and those at which an edge that changes starts."""
    ids = {node.id for node in changes.created_nodes}
    ids.update(update.before.id for update in changes.updated_nodes if is_visible(update))
    return ids.union(source for _, source, _ in _edge_keys(changes))


def _edge_keys(changes: ChangeSet) -> list[EdgeKey]:
    old = [*changes.deleted_edges, *(it.before for it in changes.updated_edges if is_visible(it))]
    return [*changes.created_edges, *(edge[:3] for edge in old)]


def _listed(delta: Delta, changes: ChangeSet) -> Iterator[dict[str, Any]]:
    """Each change in the snapshot's terms, with `change` and, for an update, `before`."""
    ends = {end for key in _edge_keys(changes) for end in key[1:]}
    nodes = delta.nodes_before(ends) | settle.nodes(delta.store.db, ends)
    updated = (update.before for update in changes.updated_nodes)
    nodes |= {it.id: it for it in (*changes.deleted_nodes, *updated, *changes.created_nodes)}
    model = combined([each.model for each in delta.store.models.all])
    names = NodeNames(model).of(
        {id: (it.labels, shown(visible(it.props))) for id, it in nodes.items()}
    )

    def node(change: str, id: str, labels: Any, props: Mapping[str, Any]) -> dict[str, Any]:
        entry = {"change": change, "node": id, "name": names[id], "labels": sorted(labels)}
        return entry | {"props": visible(props)}

    def edge(change: str, key: Any, props: Mapping[str, Any]) -> dict[str, Any]:
        type, source, target = key[:3]
        name = f"({names.get(source, source)})-[:{type}]->({names.get(target, target)})"
        entry = {"change": change, "edge": type, "from": source, "to": target, "name": name}
        return entry | {"props": visible(props)}

    def before(update: Any) -> dict[str, Any]:
        return {"before": visible({name: update.before.props.get(name) for name in update.changes})}

    for stored in changes.deleted_nodes:
        yield node("delete", *stored)
    for update in filter(is_visible, changes.updated_nodes):
        entry = node("update", update.before.id, update.labels, update.changes) | before(update)
        yield entry | {"labels_before": sorted(update.before.labels)}
    for created in sorted(changes.created_nodes, key=lambda it: names[it.id]):
        yield node("create", *created)
    for old in sorted(changes.deleted_edges, key=lambda e: str(e[:3])):
        yield edge("delete", old, old.props)
    for changed in filter(is_visible, changes.updated_edges):
        yield edge("update", changed.before, changed.changes) | before(changed)
    for key, props in sorted(changes.created_edges.items()):
        yield edge("create", key, props)
