"""The stored handoffs by project, for the verbs that read no input: `status` and `forget`."""

from __future__ import annotations

import os
from collections.abc import Mapping

from graphmodel.compiler.reads import Reads
from graphmodel.engines.connect import open_engine
from graphmodel.engines.target import Embedded, Location
from graphmodel.executor.store import Store, StoredHandoff
from graphmodel.files.slashed import folded


def require_graph(location: Location) -> None:
    """A writer makes an embedded file that is not there, and a dry run takes it for empty."""
    if isinstance(location, Embedded) and not os.path.isfile(location.path):
        with open_engine(location) as engine:
            engine.read(lambda _: None)


def by_project(store: Store) -> Mapping[str, list[StoredHandoff]]:
    """By canonical id: a handoff's own, else its collection's, else the technical id."""
    handoffs = store.handoffs()
    named: dict[str, str] = {}
    if store.remembered:
        for statement in Reads(store.remembered.model, store.location.engine).project_names():
            named |= {id: str(name) for id, name in store.run(statement)}
    spellings = {folded(name): name for name in sorted(named.values())}
    projects: dict[str, list[StoredHandoff]] = {}
    for handoff in handoffs:
        name = named.get(handoff.id) or named.get(handoff.collection_id, handoff.collection_id)
        projects.setdefault(spellings.setdefault(folded(name), name), []).append(handoff)
    return dict(sorted(projects.items()))


def names_by_folder(store: Store) -> dict[str, set[str]]:
    names: dict[str, set[str]] = {}
    if store.remembered:
        for statement in Reads(store.remembered.model, store.location.engine).holdings():
            for _, folder, name in store.run(statement):
                names.setdefault(folder, set()).update([str(name)] if name else [])
    return names
