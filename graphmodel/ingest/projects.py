"""The stored handoffs by project, for the verbs that read no input: `status` and `forget`."""

from __future__ import annotations

import os
from collections.abc import Mapping

from graphmodel.compiler.dialects import DIALECTS
from graphmodel.compiler.statements import LABEL
from graphmodel.engines.connect import open_engine
from graphmodel.engines.target import Embedded, Location
from graphmodel.executor.store import Store, StoredHandoff


def require_graph(location: Location) -> None:
    """A writer makes an embedded file that is not there, and a dry run takes it for empty."""
    if isinstance(location, Embedded) and not os.path.isfile(location.path):
        with open_engine(location) as engine:
            engine.read(lambda _: None)


def by_project(store: Store) -> Mapping[str, list[StoredHandoff]]:
    """By canonical id: a handoff's own, else its collection's, else the technical id."""
    ours = DIALECTS[store.location.engine].in_namespace.format("n")
    cypher = (
        f"MATCH (n:{LABEL}) WHERE n.project_id IS NOT NULL AND {ours} RETURN n.id, n.project_id"
    )
    handoffs = store.handoffs()
    rows = store.transaction.read(cypher, {"namespace": store.location.namespace})
    named = {id: str(name) for id, name in rows}
    projects: dict[str, list[StoredHandoff]] = {}
    for handoff in handoffs:
        name = named.get(handoff.id) or named.get(handoff.collection_id, handoff.collection_id)
        projects.setdefault(name, []).append(handoff)
    return dict(sorted(projects.items()))
