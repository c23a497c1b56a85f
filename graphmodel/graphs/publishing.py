"""A write's delta to a server, which runs the statements while this process does other work."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from itertools import tee

from graphmodel.compiler.plan import Plan
from graphmodel.engines.aliases import Aliases
from graphmodel.executor.apply import Progress, confirm, send
from graphmodel.executor.drift import Mode, compare_with_graph
from graphmodel.executor.external import ExternalEdges
from graphmodel.executor.graph import CypherGraph
from graphmodel.graphs import ledgers
from graphmodel.sources import register
from graphmodel.store.changes import ChangeSet
from graphmodel.store.delta import Delta
from graphmodel.store.models import Models


def publish(
    graph: CypherGraph,
    unfinished: list[Callable[[], None]] | None,  # None in a dry run
    before: Models,
    plan: Plan,
    delta: Delta,
    mode: Mode,
    progress: Progress | None,
) -> Iterable[ChangeSet]:
    store = delta.store
    tops = register.by_top(register.load(store.settings))
    aliases = Aliases(tops, dry_run=unfinished is None)
    # Those in an earlier release's form are written again.
    delta.rewritten.update(store.column("SELECT number FROM file WHERE digest IS NULL"))

    def finish() -> None:
        confirm(*sent, progress=progress)
        external.create()
        if store.remembered and (graph.transaction.changed or not graph.empty):
            control = ledgers.control_of(store, aliases)
            if not control.items() <= graph.control.items():
                unset = {name: None for name in graph.control if name[0] == "_"}
                graph.run("remember", state=unset | control)
                graph.transaction.changed = True

    parts = compare_with_graph(delta, graph, mode, partial(ledgers.of_nodes, store, aliases))
    external = ExternalEdges(delta, graph, before)
    if unfinished is not None:
        external.delete()
        parts, sending = tee(parts)
        sent = [send(plan, graph, changes) for changes in sending]
        unfinished.append(finish)
    return [*parts, external.changes]
