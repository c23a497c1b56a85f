"""Edges between handoffs. A link is kept in its handoff's ledger whether or not its target is
there, so its edge comes and goes with the target, in whatever order the two are imported.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping

from graphmodel.compiler.plan import Plan
from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, Span, warning
from graphmodel.executor.changes import ChangeSet, Request
from graphmodel.executor.ledger import EdgeKey, Ledger
from graphmodel.executor.store import Store, StoredEdge, StoredNode
from graphmodel.facts.facts import Link, Props


class Links:
    def __init__(
        self,
        plan: Plan,
        store: Store,
        request: Request,
        changes: ChangeSet,
        wanted: set[str],
        gone: set[str],
        stored: Mapping[str, StoredNode],
    ) -> None:
        self.store, self.request, self.changes = store, request, changes
        self.types = {relationship.id for relationship in plan.model.relationships}
        self.gone = gone
        self.absent = set(gone)
        self.present = wanted | (stored.keys() - gone)

    def of_supplied(self, ledgers: Mapping[str, Ledger]) -> dict[EdgeKey, Props]:
        edges = self._resolve([k for it in ledgers.values() for k in (*it.links, *it.derived)])
        self._report_missing()
        return edges

    def _report_missing(self) -> None:
        missing = [
            self._missing(link, supplied.facts.file)
            for supplied in self.request.supplied
            for link in supplied.facts.links
            if not any(t in self.present or t in self.request.part_of for t in link.targets)
        ]
        if errors := [diagnostic for diagnostic in missing if diagnostic.severity == "error"]:
            raise GraphModelError(errors)
        self.changes.warnings += missing

    def of_others(
        self, collections: Collection[str], named: Collection[str]
    ) -> tuple[dict[EdgeKey, Props], list[StoredEdge]]:
        """Resolve again the links of stored handoffs whose targets come or go.

        Gives the edges that those links want, and the stored ones that are theirs to lose.
        """
        if self.store.empty:
            return {}, []
        moved = self.gone.union(*self.changes.created_nodes.values())
        referrers = (id for id in self.store.referrers(collections, moved) if id not in named)
        ledgers = (
            Ledger.load(id, n.props.get("_ledger")) for id, n in self.store.nodes(referrers).items()
        )
        # A link of a type that the model has dropped waits for its own handoff to be supplied.
        links = [k for it in ledgers for k in (*it.links, *it.derived) if k.type in self.types]
        sources = {link.source for link in links if moved.intersection(link.targets)}
        links = [link for link in links if link.source in sources]
        wanted = self._resolve(links)
        theirs = {
            (link.type, link.source, t)
            for link in links
            for t in link.targets
            if t not in self.gone
        }
        return wanted, [e for e in self.store.outgoing(sources) if e.ours and e[:3] in theirs]

    def _look_up(self, links: list[Link]) -> None:
        if self.request.mode == "update":  # the other modes have read every node
            ends = {id for link in links for id in (link.source, *link.targets)}
            unknown = ends - self.present - self.absent
            self.present.update(self.store.nodes(unknown))
            self.absent |= unknown - self.present

    def _resolve(self, links: list[Link]) -> dict[EdgeKey, Props]:
        self._look_up(links)
        edges: dict[EdgeKey, Props] = {}
        for link in links:
            target = next((id for id in link.targets if id in self.present), None)
            if target and link.source in self.present:
                key = link.type, link.source, target
                edges[key] = link.props | edges.get(key, {})
        return edges

    def _missing(self, link: Link, file: str) -> Diagnostic:
        span = Span(file, link.lines[0] if link.lines else None)
        message = (
            f"{link.type} names `{link.reference}`, which is no other handoff of this collection"
        )
        if self.request.strict and link.targets:
            hint = "supply that handoff too, or import it first; nothing was committed"
            return Diagnostic(Code.STORED_CONFLICT, f"{message} or of the graph", span, hint)
        return warning(Code.MISSING_PREDECESSOR, message, span, "the edge appears when it does")
