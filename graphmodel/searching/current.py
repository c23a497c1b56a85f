"""The index of a target's last commit. Each write keeps it current, within its transaction."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from graphmodel.engines.target import Location
from graphmodel.graphs.graph import holds_nothing, open_graph
from graphmodel.searching.tables import current_state
from graphmodel.store.store import Store

if TYPE_CHECKING:
    from graphmodel.searching.update import Progress

T = TypeVar("T")


def with_index(
    location: Location, work: Callable[[Store], T], progress: Progress | None = None
) -> T:
    """The index is behind only after a migration or an upgrade, or a replica's pull."""

    def if_current(store: Store) -> list[T]:
        if not store.column("SELECT 1 FROM model"):
            raise holds_nothing(location)
        return [work(store)] if current_state(store) else []

    def caught_up(store: Store) -> list[T]:
        from graphmodel.searching.update import catch_up

        catch_up(store, progress)
        return [work(store)]

    with open_graph(location) as graph:
        return (graph.read(if_current) or graph.keep(caught_up, or_copy=True))[0]
