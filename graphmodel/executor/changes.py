"""What the executor is asked to make true, and the difference that this makes to a graph."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

from graphmodel.diagnostics import Diagnostic
from graphmodel.executor.ledger import EdgeKey
from graphmodel.executor.naming import Naming
from graphmodel.executor.store import StoredEdge, StoredNode
from graphmodel.extraction.facts import Facts, Props


class Supplied(NamedTuple):
    facts: Facts
    folder: str  # real path of the collection that it was read from
    fingerprint: str = ""  # `<source digest>:<digest of all else>`; empty unless from Markdown
    history: bool = False
    about: Mapping[str, Any] = {}  # JSON values, stored as `_about`


class Amendment(NamedTuple):
    """New values for properties of stored nodes whose handoffs are not supplied."""

    changes: Mapping[str, Mapping[str, Props]]  # by handoff and node; None removes a property
    cause: str | None  # the supplied handoff that must be committed with it


@dataclass(frozen=True)
class Request:
    """`update` touches only what the named handoffs assert or asserted. `reconcile` also removes
    what no handoff asserts. `rebuild` trusts nothing stored: the namespace becomes `supplied`.
    """

    supplied: Sequence[Supplied] = ()
    removed: Collection[str] = ()
    mode: Literal["update", "reconcile", "rebuild"] = "update"
    # Sidecars and facts promise that a predecessor exists; Markdown often names a deleted one.
    strict: bool = False
    # For a batch, the handoffs of the whole request, which has been checked. A link to one of
    # them is not missing, and a constraint may be broken until the other batches follow.
    part_of: Collection[str] = ()
    amendments: Sequence[Amendment] = ()
    # By folder, file names that were archived. A link to one has no edge, but is not missing.
    archived: Mapping[str, Collection[str]] = field(default_factory=dict)
    # Whether a name with `missing: error` may go missing, as when its folder is forgotten.
    lenient: bool = False
    # For a batch, what to say of links by name: only the whole request shows which are missing.
    name_warnings: Sequence[Diagnostic] | None = None

    @cached_property
    def namings(self) -> Mapping[str, Naming]:
        """Of the supplied handoffs, by id."""
        return {each.facts.handoff_id: Naming.of(each.facts) for each in self.supplied}

    @cached_property
    def named(self) -> frozenset[str]:
        """The ids of the handoffs that are supplied or removed."""
        return frozenset({*(each.facts.handoff_id for each in self.supplied), *self.removed})

    @cached_property
    def touched(self) -> frozenset[str]:
        """The same, and those that are amended."""
        return self.named.union(*(amendment.changes for amendment in self.amendments))


class NodeUpdate(NamedTuple):
    before: StoredNode
    labels: Sequence[str]  # all of them, afterwards
    changes: Props  # None removes a property


class EdgeUpdate(NamedTuple):
    before: StoredEdge
    changes: Props


@dataclass
class ChangeSet:
    # By node type and id, and by relationship and ends.
    created_nodes: dict[str, dict[str, Props]] = field(default_factory=dict)
    created_edges: dict[EdgeKey, Props] = field(default_factory=dict)
    updated_nodes: list[NodeUpdate] = field(default_factory=list)
    updated_edges: list[EdgeUpdate] = field(default_factory=list)
    deleted_nodes: list[StoredNode] = field(default_factory=list)
    deleted_edges: list[StoredEdge] = field(default_factory=list)
    stored: Mapping[str, StoredNode] = field(default_factory=dict)  # all that was compared
    unidentified: int = 0  # nodes without an id, which only a rebuild deletes
    changed_handoffs: int = 0
    removed_handoffs: int = 0
    changed_documents: int = 0  # files of document sets, which are counted apart
    removed_documents: int = 0
    warnings: list[Diagnostic] = field(default_factory=list)
    name_warnings: list[Diagnostic] = field(default_factory=list)  # also in `warnings`


def is_visible(update: NodeUpdate | EdgeUpdate) -> bool:
    """False where only bookkeeping changes."""
    relabelled = isinstance(update, NodeUpdate) and set(update.labels) != set(update.before.labels)
    return relabelled or any(name[:1] != "_" for name in update.changes)
