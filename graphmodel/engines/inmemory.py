"""The embedded engine without a file: the last commit is bytes that its `Target` holds."""

from __future__ import annotations

from collections.abc import Callable
from threading import Lock

import kglite

from graphmodel.diagnostics import Code, error
from graphmodel.engines.embedded import EmbeddedEngine, _Transaction
from graphmodel.engines.engine import Commit, T, Transaction
from graphmodel.engines.target import Embedded

_WRITING = Lock()


class InMemoryEngine(EmbeddedEngine):
    def __init__(self, location: Embedded) -> None:
        assert location.held
        kglite.set_query_warning_policy("silent")
        self._location, self.path, self._held = location, location.path, location.held
        self.last_commit = location.last_commit
        self.commits = []

    def write(self, work: Callable[[Transaction], T]) -> T:
        with _WRITING, self._translated():
            graph = self._current(must_exist=False)
            graph.read_only(False)
            transaction = _Transaction(graph)
            result = work(transaction)
            if transaction.changed:
                before = self.last_commit()
                self._held.data = graph.to_bytes()
                self._held.commits += 1
                self.commits.append(Commit(before, self.last_commit()))
            return result

    def _current(self, must_exist: bool) -> kglite.KnowledgeGraph:
        if must_exist and not self._held.data:
            hint = "sync with the same `Target`; each has a graph of its own, which ends with it"
            raise error(Code.NO_GRAPH, "this graph in memory is empty", None, hint)
        graph = kglite.from_bytes(self._held.data) if self._held.data else kglite.KnowledgeGraph()
        graph.read_only(True)
        return graph
