"""A write's delta to a server, which runs the statements while this process does other work."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial

from graphmodel.compiler.plan import Plan
from graphmodel.engines.aliases import Aliases
from graphmodel.executor.apply import apply
from graphmodel.executor.drift import Mode, compare_with_graph
from graphmodel.executor.external import ExternalEdges
from graphmodel.executor.graph import CypherGraph, Progress
from graphmodel.graphs import ledgers
from graphmodel.sources import register
from graphmodel.store.changes import ChangeSet
from graphmodel.store.delta import Delta
from graphmodel.store.models import Models


def publish(
    graph: CypherGraph,
    dry_run: bool,
    before: Models,
    plan: Plan,
    delta: Delta,
    mode: Mode,
    progress: Progress | None,
) -> Iterable[ChangeSet]:
    """It is written once `graph` has confirmed it."""
    store, stored, graph.progress = delta.store, graph.control, progress
    aliases = Aliases(register.by_top(register.load(store.settings)), dry_run=dry_run)
    parts = compare_with_graph(delta, graph, mode, partial(ledgers.of_nodes, store, aliases))
    external = ExternalEdges(delta, graph, before)
    if dry_run:
        return [*parts, external.changes]
    external.delete()
    sent = []
    for changes in parts:
        apply(plan, graph, changes)
        sent.append(changes)
    external.create()
    if store.remembered and (graph.sent or not graph.empty):
        control = ledgers.control_of(store, aliases)
        if not control.items() <= stored.items():
            unset = {name: None for name in stored if name[0] == "_"}
            graph.send(graph.named["remember"], state=unset | control)
    return [*sent, external.changes]
