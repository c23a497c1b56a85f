"""Wanted nodes and edges against stored ones, noted in a change set."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Set

from graphmodel.compiler.statements import LABEL
from graphmodel.executor.changes import ChangeSet, EdgeUpdate, NodeUpdate, Request, is_visible
from graphmodel.executor.ledger import EdgeKey, Ledger, owners_in
from graphmodel.executor.store import Store, StoredEdge
from graphmodel.executor.wanted import WantedNode
from graphmodel.extraction.facts import Props
from graphmodel.sources.places import set_at


def compare_nodes(changes: ChangeSet, wanted: Mapping[str, WantedNode], at_stake: Set[str]) -> None:
    """The stored nodes `at_stake` are deleted unless they are wanted."""
    for id, (type, props) in wanted.items():
        stored = changes.stored.get(id)
        if stored is None:
            assert type  # a node without a type has stored claims, so it is stored
            changes.created_nodes.setdefault(type.id, {})[id] = props
            continue
        labels = [LABEL, *type.labels] if type else stored.labels
        differing = _between(stored.props, props)
        if differing or set(labels) != set(stored.labels):
            changes.updated_nodes.append(NodeUpdate(stored, labels, differing))
    gone = sorted(at_stake - wanted.keys(), key=str)
    changes.deleted_nodes = [changes.stored[id] for id in gone]


def compare_edges(
    changes: ChangeSet,
    wanted: Mapping[EdgeKey, Props],
    at_stake: Iterable[StoredEdge],
    left_alone: Iterable[StoredEdge] = (),
) -> None:
    """The stored edges `at_stake` are deleted unless they are wanted."""
    missing = dict(wanted)
    found: dict[EdgeKey, list[StoredEdge]] = {}
    for edge in at_stake:
        found.setdefault(edge[:3], []).append(edge)
    for edge in left_alone:
        if edge[:3] not in found:
            missing.pop(edge[:3], None)
    for key, stored in found.items():
        # One statement deletes all edges of a key, so a doubled edge is made afresh.
        if key not in missing or len(stored) > 1:
            changes.deleted_edges += stored
        elif differing := _between(stored[0].props, missing.pop(key)):
            changes.updated_edges.append(EdgeUpdate(stored[0], differing))
    changes.created_edges = missing


def compare_amendments(changes: ChangeSet, store: Store, request: Request) -> None:
    """Add the amended nodes that differ, and count their handoffs as changed."""
    handoffs = [nodes for amendment in request.amendments for nodes in amendment.changes.values()]
    stored = store.nodes(id for nodes in handoffs for id in nodes)
    for nodes in handoffs:
        updates = []
        for node in (stored[id] for id in nodes if id in stored):
            props = nodes[node.id]
            if differing := {k: value for k, value in props.items() if node.props.get(k) != value}:
                updates.append(NodeUpdate(node, node.labels, differing))
        changes.updated_nodes += updates
        changes.changed_handoffs += any(map(is_visible, updates))
    changes.stored = {**changes.stored, **stored}


def count_files(
    changes: ChangeSet, request: Request, before: Mapping[str, Ledger], after: Mapping[str, Ledger]
) -> None:
    """Of the stored files, `before` needs only those that are supplied."""
    deleted = [node for node in changes.deleted_nodes if "_ledger" in node.props]
    changes.removed_documents = sum(bool(set_at(str(n.props.get("_folder")))) for n in deleted)
    changes.removed_handoffs = len(deleted) - changes.removed_documents
    changed = _changed(changes, request, before, after, has_removals=bool(deleted))
    documents = {each.facts.handoff_id for each in request.supplied if set_at(each.folder)}
    changes.changed_documents = len(changed & documents)
    changes.changed_handoffs = len(changed - documents)


def _changed(
    changes: ChangeSet,
    request: Request,
    before: Mapping[str, Ledger],
    after: Mapping[str, Ledger],
    *,
    has_removals: bool,
) -> set[str]:
    """The supplied files that differ, in their source or in what a user sees of them."""
    changed = {id for id in after if id not in changes.stored}
    for each in request.supplied:
        if (id := each.facts.handoff_id) in before:
            old = str(changes.stored[id].props.get("_fingerprint", "")).partition(":")[0]
            new = each.fingerprint.partition(":")[0]
            if old and new and old != new:
                changed.add(id)
    if len(changed) == len(after):
        return changed
    owners = owners_in(before) | owners_in(after)
    shared = {id for ledger in (*before.values(), *after.values()) for id in ledger.shared_nodes}
    touched = {node.id for node in changes.deleted_nodes}.union(*changes.created_nodes.values())
    touched.update(update.before.id for update in changes.updated_nodes if is_visible(update))
    updated = [update.before for update in changes.updated_edges if is_visible(update)]
    stored_edges = (edge[:3] for edge in changes.deleted_edges + updated)
    for _, source, target in (*changes.created_edges, *stored_edges):
        touched.update((source, target) if source in shared and target in owners else (source,))
    changed.update(owners[id] for id in touched if id in owners)
    # One handoff can change what others share, so that counts only where none did.
    if changed or has_removals:
        return changed & after.keys()
    return {id for id, ledger in after.items() if not touched.isdisjoint(ledger.shared_nodes)}


def _between(before: Props, after: Props) -> Props:
    """The properties to set, with None for each to remove. 1, 1.0 and true are three values."""
    changes: Props = {name: None for name in before if name not in after}
    for name, value in after.items():
        old = before.get(name)
        if old != value or type(old) is not type(value):
            changes[name] = value
    return changes
