"""What a write verb did or, in a dry run, would do."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from graphmodel.compiler import ir
from graphmodel.compiler.roles import NodeNames
from graphmodel.compiler.statements import LABEL
from graphmodel.diagnostics import Diagnostic
from graphmodel.engines.engine import visible
from graphmodel.executor.changes import ChangeSet, is_visible
from graphmodel.text.exits import shown


@dataclass(frozen=True)
class HandoffCounts:
    changed: int = 0
    unchanged: int = 0
    removed: int = 0


@dataclass(frozen=True)
class Counts:
    created: int = 0
    updated: int = 0
    deleted: int = 0


@dataclass(frozen=True)
class WriteResult:
    """Counts leave bookkeeping out. `changes` is filled in a dry run only."""

    target: str
    handoffs: HandoffCounts
    nodes: Counts
    relationships: Counts
    stale_handoffs: int = 0  # stored ones that were built with another model version
    dry_run: bool = False
    changes: tuple[Mapping[str, Any], ...] = ()
    warnings: tuple[Diagnostic, ...] = ()
    found: Mapping[str, int] = field(default_factory=dict)  # handoffs by collection, if listed
    model: str = ""  # `default`, `memory` or a file; empty for a plan
    errors: tuple[Diagnostic, ...] = ()  # the faults that `sync` set aside, and what they cost
    projects: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # their keys in `found`
    excluded: tuple[str, ...] = ()  # the patterns in force
    documents: HandoffCounts = HandoffCounts()  # the files of document sets

    def to_json(self) -> dict[str, Any]:
        return {
            "target": self.target,
            "handoffs": asdict(self.handoffs),
            "documents": asdict(self.documents),
            "nodes": asdict(self.nodes),
            "relationships": asdict(self.relationships),
            "model": self.model,
            "found": dict(self.found),
            "projects": {name: list(folders) for name, folders in self.projects.items()},
            "excluded": list(self.excluded),
            "stale_handoffs": self.stale_handoffs,
            "dry_run": self.dry_run,
            **({"changes": list(self.changes)} if self.dry_run else {}),
            "errors": [diagnostic.to_json() for diagnostic in self.errors],
            "warnings": [diagnostic.to_json() for diagnostic in self.warnings],
        }


def tally(changes: ChangeSet) -> Counter[str]:
    return Counter(
        changed=changes.changed_handoffs,
        removed=changes.removed_handoffs,
        documents_changed=changes.changed_documents,
        documents_removed=changes.removed_documents,
        nodes_created=sum(map(len, changes.created_nodes.values())),
        nodes_updated=sum(map(is_visible, changes.updated_nodes)),
        nodes_deleted=len(changes.deleted_nodes) + changes.unidentified,
        edges_created=len(changes.created_edges),
        edges_updated=sum(map(is_visible, changes.updated_edges)),
        edges_deleted=len(changes.deleted_edges),
    )


def listed(model: ir.Model, changes: ChangeSet) -> Iterator[dict[str, Any]]:
    """Each change in the snapshot's terms, with `change` and, for an update, `before`."""
    nodes: dict[str, Any] = {id: (node.labels, node.props) for id, node in changes.stored.items()}
    for type in model.nodes:
        created = changes.created_nodes.get(type.id, {})
        nodes |= {id: (type.labels, props) for id, props in created.items()}
    names = NodeNames(model).of({id: (it[0], shown(visible(it[1]))) for id, it in nodes.items()})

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
    for type in model.nodes:
        for id, props in changes.created_nodes.get(type.id, {}).items():
            yield node("create", id, (LABEL, *type.labels), props)
    for old in sorted(changes.deleted_edges, key=lambda e: str(e[:3])):
        yield edge("delete", old, old.props)
    for changed in filter(is_visible, changes.updated_edges):
        yield edge("update", changed.before, changed.changes) | before(changed)
    for key, props in changes.created_edges.items():
        yield edge("create", key, props)
