"""The part of a stored graph that a request may change."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Set
from dataclasses import dataclass

from graphmodel.compiler import ir
from graphmodel.executor.changes import Request
from graphmodel.executor.ledger import Claims, EdgeKey, Ledger, claimant, owners_in
from graphmodel.executor.store import Store, StoredEdge, StoredNode
from graphmodel.executor.wanted import ledgers_after


@dataclass(frozen=True)
class Region:
    nodes: Mapping[str, StoredNode]  # all that were read
    before: Mapping[str, Ledger]  # of the stored handoffs that are supplied or removed
    after: Mapping[str, Ledger]  # of the supplied handoffs
    owners: Mapping[str, str]  # the handoff of each node that those own, before or after
    owned_edges: list[StoredEdge]  # every edge at one of those nodes
    shared: Set[str]  # the shared nodes whose claims are settled again
    shared_edges: Set[EdgeKey] | None  # the same for edges; None is all between those nodes
    stands: Callable[[str], bool]  # whether a claimant's stored claims still count
    asserted_elsewhere: Set[str] = frozenset()  # shared nodes that stay, claimed or not

    def node_ids(self) -> set[str]:
        """The stored nodes that go unless they are wanted."""
        return {*self.owners, *self.shared} & self.nodes.keys()

    def node_claims(self) -> dict[str, Claims]:
        stored = (self.nodes[id] for id in self.shared if id in self.nodes)
        return {node.id: self._claims(node.id, node) for node in stored}

    def edge_claims(self, edges: Iterable[StoredEdge]) -> dict[EdgeKey, Claims]:
        return {edge[:3]: self._claims(f"a {edge.type} edge", edge) for edge in edges}

    def edges_at_shared(self, store: Store, gone: Set[str]) -> list[StoredEdge]:
        """The edges at the shared nodes among `gone`, other than `owned_edges`."""
        ids = {id for id in gone if id not in self.owners}
        known = self.owners.keys() | ids
        return [
            *(e for e in store.outgoing(ids) if not e.ours or e.target not in self.owners),
            *(e for e in store.incoming(ids) if not e.ours or e.source not in known),
        ]

    def edges_between_shared(self, store: Store, gone: Set[str]) -> list[StoredEdge]:
        """The stored edges whose claims are settled again, unless an end is `gone`."""
        if (keys := self.shared_edges) is None:
            left = self.shared - gone
            return [e for e in store.outgoing(left) if e.ours and e.target in left]
        found = store.outgoing({source for _, source, _ in keys} - set(gone))
        return [e for e in found if e.ours and e[:3] in keys and e.target not in gone]

    def _claims(self, name: str, stored: StoredNode | StoredEdge) -> Claims:
        claims = Claims.load(name, stored.props.get("_claims"))
        claims.keep(self.stands)
        return claims


def named_region(model: ir.Model, store: Store, request: Request) -> Region:
    """What the supplied and removed handoffs assert or asserted. Nothing else is read."""
    named = request.named
    nodes = store.nodes(named)
    before = _ledgers(nodes)
    after = ledgers_after(model, request, before)
    ledgers = [*before.values(), *after.values()]
    owners, shared = owners_in(before) | owners_in(after), _shared_in(ledgers)
    if not store.empty:
        nodes |= store.nodes({*owners, *shared} - nodes.keys())
    leaving = set(map(claimant, named))
    return Region(
        nodes,
        before,
        after,
        owners,
        owned_edges=_edges_at(store, owners.keys() & nodes.keys()),
        shared=shared,
        shared_edges={key for ledger in ledgers for key in ledger.shared_edges},
        stands=lambda who: who not in leaving,
    )


def whole_region(model: ir.Model, store: Store, request: Request) -> Region:
    """The same, and every node that no handoff owns: it goes unless a handoff claims it."""
    named = request.named
    nodes = {node.id: node for node in store.all_nodes() if node.id is not None}
    ledgers = _ledgers(nodes)
    before = {id: ledger for id, ledger in ledgers.items() if id in named}
    others = {id: ledger for id, ledger in ledgers.items() if id not in named}
    after = ledgers_after(model, request, before)
    owners = owners_in(before) | owners_in(after)
    unowned = nodes.keys() - owners_in(others).keys() - owners.keys()
    staying = set(map(claimant, others))
    return Region(
        nodes,
        before,
        after,
        owners,
        owned_edges=_edges_at(store, owners.keys() & nodes.keys()),
        shared=unowned | _shared_in([*before.values(), *after.values()]),
        shared_edges=None,
        stands=lambda who: who in staying,
        asserted_elsewhere=_shared_in(others.values()),
    )


def _ledgers(nodes: Mapping[str, StoredNode]) -> dict[str, Ledger]:
    handoffs = (node for node in nodes.values() if "_ledger" in node.props)
    return {node.id: Ledger.load(node.id, node.props["_ledger"]) for node in handoffs}


def _shared_in(ledgers: Iterable[Ledger]) -> set[str]:
    return {id for ledger in ledgers for id in ledger.shared_nodes}


def _edges_at(store: Store, ids: Set[str]) -> list[StoredEdge]:
    incoming = (edge for edge in store.incoming(ids) if edge.source not in ids or not edge.ours)
    return [*store.outgoing(ids), *incoming]
