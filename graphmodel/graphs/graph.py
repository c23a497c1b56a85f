"""What every verb needs of a target, whichever engine it has."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, Span, error
from graphmodel.engines.target import Embedded, Location
from graphmodel.store.store import Store

if TYPE_CHECKING:
    from graphmodel.compiler.plan import Plan
    from graphmodel.engines.deadline import Deadline
    from graphmodel.engines.engine import Engine
    from graphmodel.executor.drift import Mode
    from graphmodel.executor.graph import Progress
    from graphmodel.store.changes import ChangeSet
    from graphmodel.store.delta import Delta
    from graphmodel.store.models import Models

T = TypeVar("T")


class Publish(Protocol):
    def __call__(
        self, plan: Plan, delta: Delta, mode: Mode, progress: Progress | None, /
    ) -> Iterable[ChangeSet]:
        """Carry a delta to the Cypher graph. Gives what that changes there, in parts."""


class Graph(Protocol):
    def read(self, work: Callable[[Store], T], deadline: Deadline | None = None) -> T:
        """Run `work` on the last commit, which may be of an empty store. It waits for no writer."""

    def write(self, work: Callable[[Store, Publish], T], *, dry_run: bool = False) -> T:
        """Run `work` under the lock, and commit all of it or nothing. It may be run again."""

    def keep(self, work: Callable[[Store], T], *, or_copy: bool = False) -> T:
        """Run `work`, which adds only what can be made again, such as an index.

        If a writer is at work or the store is read-only, it raises or runs on a copy.
        """

    def settings(self) -> Mapping[str, Any]:
        """Those of the last commit, without a pull."""

    def cypher(self) -> Engine:
        """The Cypher graph as of the last commit."""

    def after_write(self, before: Models) -> list[Diagnostic]:
        """Make what lies outside the transaction follow it."""

    def distrust(self) -> None:
        """For a rebuild: from here on, bookkeeping that cannot be read counts as absent."""

    def close(self) -> None: ...


@contextmanager
def open_graph(location: Location, *, must_exist: bool = True) -> Iterator[Graph]:
    graph: Graph
    if isinstance(location, Embedded):
        from graphmodel.graphs.embedded import EmbeddedGraph

        graph = EmbeddedGraph(location, must_exist)
    else:
        try:
            from graphmodel.graphs.server import ServerGraph
        except ImportError as cause:
            raise not_installed(location, cause) from None
        graph = ServerGraph(location)
    with closing(graph):
        yield graph


def not_installed(location: Location, cause: ImportError) -> GraphModelError:
    message = f"the {location.engine} engine's package does not load: {cause}"
    hint = "install graphmodel again, with its dependencies"
    return error(Code.UNREACHABLE, message, None, hint)


def holds_nothing(location: Location) -> GraphModelError:
    message = f"the namespace {location.namespace} holds no handoffs"
    return error(Code.NO_GRAPH, message, Span(str(location)), "run `graphmodel sync`")
