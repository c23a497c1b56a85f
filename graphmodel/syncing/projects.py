"""The stored handoffs by project, for the verbs that read no input: `status` and `forget`."""

from __future__ import annotations

from collections.abc import Mapping

from graphmodel.files.slashed import folded
from graphmodel.sources.address import Address
from graphmodel.store.reads import Reads
from graphmodel.store.store import Store, StoredHandoff


def by_project(store: Store) -> Mapping[str, list[StoredHandoff]]:
    """By canonical id: a handoff's own, else its collection's, else the technical id."""
    handoffs = store.handoffs()
    named = {id: name for id, _, name in sorted(Reads(store).holdings(), key=str) if name}
    spellings = {folded(name): name for name in sorted(it.project or "" for it in handoffs)}
    projects: dict[str, list[StoredHandoff]] = {}
    for handoff in handoffs:
        name = handoff.project or named.get(handoff.collection_id, handoff.collection_id)
        projects.setdefault(spellings.setdefault(folded(name), name), []).append(handoff)
    return dict(sorted(projects.items()))


def names_by_address(store: Store) -> dict[Address, set[str]]:
    names: dict[Address, set[str]] = {}
    for _, address, name in Reads(store).holdings():
        names.setdefault(address, set()).update([name] if name else [])
    return names
