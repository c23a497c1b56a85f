"""The texts' vectors. One is filed under its model's digest and its text's key, and so can be
missing but not stale. It goes with its text, of which it tells much.
"""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress

from graphmodel.diagnostics import GraphModelError
from graphmodel.engines.target import Location
from graphmodel.graphs.graph import open_graph
from graphmodel.store.store import Store

CHOSEN = "semantic model"


def chosen_model(location: Location) -> str | None:
    """The one that `--semantic` last used. None if the graph has no vectors."""
    with open_graph(location) as graph:
        name: str | None = graph.read(lambda store: store.state.get(CHOSEN))
        return name


def keep(location: Location, name: str | None, digest: str, vectors: Mapping[str, bytes]) -> None:
    """With a `name`, that model becomes the chosen one. A store that is busy keeps nothing."""

    def write(store: Store) -> None:
        if name:
            store.assign(CHOSEN, name)
        store.db.executemany(
            "REPLACE INTO vector SELECT key, ?, ? FROM texts WHERE key = ?",
            [(digest, data, key) for key, data in vectors.items()],
        )

    with suppress(GraphModelError), open_graph(location) as graph:
        graph.keep(write)
