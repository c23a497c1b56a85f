"""Stored state against facts. It reads what the named handoffs assert or asserted, and no more.

Wanted things are compared with the graph itself, never with a digest of it, so whatever was
deleted or edited by hand comes back. The ledgers only say where to look for what must go.
"""

from __future__ import annotations

from collections.abc import Iterable

from graphmodel.compiler import ir
from graphmodel.compiler.plan import Plan
from graphmodel.compiler.statements import LABEL
from graphmodel.diagnostics import Code, Span, warning
from graphmodel.executor import checks
from graphmodel.executor.changes import (
    ChangeSet,
    EdgeUpdate,
    NodeUpdate,
    Request,
    Supplied,
    changes_between,
    is_visible,
)
from graphmodel.executor.ledger import Claims, EdgeKey, Ledger, claimant, rank
from graphmodel.executor.links import Links
from graphmodel.executor.store import Store, StoredEdge, StoredNode
from graphmodel.facts.facts import Props


def difference(plan: Plan, store: Store, request: Request) -> ChangeSet:
    return _Difference(plan, store, request).compute()


class _Difference:
    def __init__(self, plan: Plan, store: Store, request: Request) -> None:
        self.plan, self.store, self.request = plan, store, request
        self.types = {node.id: node for node in plan.model.nodes}
        self.supplied = {s.facts.handoff_id: s for s in request.supplied}
        self.changes = ChangeSet()
        self.stored: dict[str, StoredNode] = {}
        self.before: dict[str, Ledger] = {}  # of the handoffs that are supplied or removed
        self.after: dict[str, Ledger] = {}
        self.others: dict[str, Ledger] = {}  # of all other handoffs; read by `reconcile` only
        self.owner: dict[str, str] = {}  # of each node that those handoffs own, before or after
        self.shared: set[str] = set()  # the shared nodes whose claims are settled again
        self.changed: set[str | None] = set()  # handoffs
        self.touched: set[str] = set()  # shared nodes that differ, or whose shared edges do

    def compute(self) -> ChangeSet:
        self._read_ledgers()
        self._read_nodes()
        owned_edges = self._read_edges()
        if self.request.mode != "rebuild":
            checks.check_identities(self.plan, self.request, self.stored, self.before, owned_edges)
        wanted = self._owned_nodes() | self._shared_nodes()
        self._delete_nodes(wanted, owned_edges)
        asserted = self._edges(wanted, owned_edges)
        # An edge that is already stored was checked, unless that was against another model.
        versions = {self.stored[id].props.get("_model") for id in self.before}
        unchecked = asserted if versions - {self.plan.model_version} else self.changes.created_edges
        checks.check_constraints(self.plan, self.store, self.request, self.changes, unchecked)
        if self.request.mode == "rebuild":
            self._note_lost_derived()
        self.changes.changed_handoffs = self._count_changed()
        self.changes.stored = self.stored
        return self.changes

    def _note_lost_derived(self) -> None:
        unsaid = {id for id, each in self.supplied.items() if each.facts.derived is None}
        edges = (e for e in self.changes.deleted_edges if self.owner.get(e.source) in unsaid)
        if lost := sum(self._is_derived(edge.type, edge.props) for edge in edges):
            message = f"sidecars carry no derived edges, so this rebuild drops {lost} of them"
            hint = "`graphmodel sync`, or `extract` and `import --facts`, brings them back"
            self.changes.warnings.append(warning(Code.LESS_THAN_STORED, message, None, hint))

    def _count_changed(self) -> int:
        """One handoff can change what others share, so that counts only where none did."""
        if self.changed - {None} or self.changes.removed_handoffs:
            return len(self.changed & self.supplied.keys())
        return sum(not self.touched.isdisjoint(it.shared_nodes) for it in self.after.values())

    def _read_ledgers(self) -> None:
        named = {*self.supplied, *self.request.removed}
        if self.request.mode == "update":
            self.stored = self.store.nodes(named)
        else:
            nodes = self.store.all_nodes()
            self.stored = {node.id: node for node in nodes if node.id is not None}
            if self.request.mode == "rebuild":
                checks.check_whole_boundary(self.store)
                self.changes.unidentified = len(nodes) - len(self.stored)
        handoffs = {id: node for id, node in self.stored.items() if "_ledger" in node.props}
        gone = handoffs.keys() - self.supplied.keys()
        if self.request.mode != "rebuild":
            gone &= named
            for id, node in handoffs.items():
                ledgers = self.before if id in named else self.others
                ledgers[id] = Ledger.load(id, node.props["_ledger"])
        self.changes.removed_handoffs = len(gone)
        self.leaving = {claimant(id) for id in named}
        self.staying = {claimant(id) for id in self.others}
        self.after = {id: self._ledger(supplied) for id, supplied in self.supplied.items()}

    def _ledger(self, supplied: Supplied) -> Ledger:
        facts, before = supplied.facts, self.before.get(supplied.facts.handoff_id)
        if not before:
            return Ledger.of(facts, facts.derived or ())
        if not supplied.fingerprint and (lost := set(before.header_fields) - set(facts.fields)):
            message = f"this drops {', '.join(sorted(lost))}, read from the handoff's header lines"
            hint = (
                "export or extract with `--headers` to keep them; `graphmodel sync` restores them"
            )
            self.changes.warnings.append(
                warning(Code.LESS_THAN_STORED, message, Span(facts.file), hint)
            )
        if facts.derived is not None:
            return Ledger.of(facts, facts.derived)
        owned = {node.id for node in facts.nodes}
        kept = (
            k for k in before.derived if k.source in owned and self._is_derived(k.type, k.props)
        )
        return Ledger.of(facts, kept)

    def _is_derived(self, type: str, props: Props) -> bool:
        """By a rule that the model still has."""
        made_by = props.get(ir.DERIVED_MARK), type
        return any(made_by == (rule.id, rule.edge.type) for rule in self.plan.model.ai_rules)

    def _read_nodes(self) -> None:
        for ledgers in (self.before, self.after):
            for id, ledger in ledgers.items():
                self.owner |= dict.fromkeys(ledger.nodes, id)
                self.shared.update(ledger.shared_nodes)
        if self.request.mode == "update":
            if not self.store.empty:
                self.stored |= self.store.nodes({*self.owner, *self.shared} - self.stored.keys())
            return
        theirs = {id for ledger in self.others.values() for id in ledger.nodes}
        rest = self.stored.keys() - theirs - self.owner.keys()
        # Whatever no handoff owns is treated as shared, and so goes unless one claims it.
        self.shared |= rest

    def _read_edges(self) -> list[StoredEdge]:
        """Every edge at a node that the named handoffs own."""
        if self.request.mode == "rebuild":
            return self.store.all_edges()
        held = self.owner.keys() & self.stored.keys()
        edges = self.store.outgoing(held)
        return edges + [
            edge for edge in self.store.incoming(held) if edge.source not in held or not edge.ours
        ]

    def _owned_nodes(self) -> set[str]:
        wanted = set()
        for id, (facts, folder, fingerprint, history) in self.supplied.items():
            ledger = self.after[id]
            wanted.update(ledger.nodes)
            bookkeeping = {
                "_collection": facts.collection_id,
                "_fingerprint": fingerprint,
                "_folder": folder,
                "_history": history,
                "_ledger": ledger.dump(),
                "_model": self.plan.model_version,
                "_targets": sorted(
                    {t for k in (*ledger.links, *ledger.derived) for t in k.targets}
                ),
            }
            if id in self.before and _source_changed(self.stored[id], fingerprint):
                self.changed.add(id)
            for node in facts.nodes:
                props = node.props | bookkeeping if node.id == id else node.props
                if facts.derived is None and self.request.mode != "rebuild":
                    props = props | self._verdicts(node.id)
                if self._node(node.id, self.types[node.type], props):
                    self.changed.add(id)
        return wanted

    def _verdicts(self, id: str) -> Props:
        """What `ai` rules noted on a stored node. It is left alone when their edges are."""
        stored = self.stored.get(id)
        noted = stored.props.get(ir.CHECKED_BY.name) if stored else None
        if not isinstance(noted, list):
            return {}
        rules = sorted(rule.id for rule in self.plan.model.ai_rules if rule.id in noted)
        return {ir.CHECKED_BY.name: rules} if rules else {}

    def _shared_nodes(self) -> set[str]:
        claims = {id: self._claims(id, self.stored.get(id)) for id in self.shared}
        types: dict[str, ir.NodeType] = {}
        for id, supplied in self.supplied.items():
            who, order = claimant(id), rank(supplied.facts)
            for node in supplied.facts.shared_nodes:
                type = types[node.id] = self.types[node.type]
                contested = len(node.props) > len(type.key)
                claims[node.id].by[who] = order if contested else "", node.props
        wanted = {id for ledger in self.others.values() for id in ledger.shared_nodes}
        for id in sorted(claims, key=str):
            if claims[id].by:
                wanted.add(id)
                if self._node(id, types.get(id), claims[id].settle()):
                    self.touched.add(id)
        return wanted

    def _claims(self, id: str, stored: StoredNode | StoredEdge | None) -> Claims:
        """The stored claims that still stand."""
        if stored is None or self.request.mode == "rebuild":
            return Claims()
        claims = Claims.load(id, stored.props.get("_claims"))
        if self.request.mode == "reconcile":
            claims.keep(self.staying.__contains__)
        else:
            claims.keep(lambda who: who not in self.leaving)
        return claims

    def _node(self, id: str, type: ir.NodeType | None, props: Props) -> bool:
        """Note what makes the node so; true if a user would see a difference.

        `type` is None for a shared node that only handoffs outside the request still assert.
        """
        stored = self.stored.get(id)
        if type.write == "enrich" if type else stored and "_written" in stored.props:
            props = props | {"_written": sorted(name for name in props if name[0] != "_")}
        if stored is None:
            assert type  # stored claims imply a stored node
            self.changes.created_nodes.setdefault(type.id, {})[id] = props
            return True
        changes = changes_between(stored.props, props)
        ours = stored.props.get("_written")
        if "_written" in props and isinstance(ours, list) and self.request.mode != "rebuild":
            changes = {
                n: v for n, v in changes.items() if v is not None or n in ours or n[:1] == "_"
            }
        labels = [LABEL, *type.labels] if type else stored.labels
        if not changes and set(labels) == set(stored.labels):
            return False
        self.changes.updated_nodes.append(update := NodeUpdate(stored, labels, changes))
        return is_visible(update)

    def _delete_nodes(self, wanted: set[str], edges: list[StoredEdge]) -> None:
        gone = sorted(({*self.owner, *self.shared} & self.stored.keys()) - wanted, key=str)
        self.changes.deleted_nodes = [self.stored[id] for id in gone]
        self.changed.update(self.owner.get(id) for id in gone)
        if self.request.mode != "rebuild":
            shared = {id for id in gone if id not in self.owner}
            edges += (
                e for e in self.store.outgoing(shared) if not e.ours or e.target not in self.owner
            )
            known = self.owner.keys() | shared
            edges += (e for e in self.store.incoming(shared) if not e.ours or e.source not in known)
            checks.check_boundary(self.changes.deleted_nodes, edges)

    def _edges(self, nodes: set[str], edges: list[StoredEdge]) -> dict[EdgeKey, Props]:
        gone = {node.id for node in self.changes.deleted_nodes}
        wanted = {e[:3]: e.props for s in self.request.supplied for e in s.facts.edges}
        links = Links(self.plan, self.store, self.request, self.changes, nodes, gone, self.stored)
        wanted |= links.of_supplied(self.after)
        compared = [edge for edge in edges if edge.ours and self._is_compared(edge, gone)]
        if self.request.mode != "rebuild":
            collections = {s.facts.collection_id for s in self.request.supplied}
            collections.update(self.stored[id].props.get("_collection", "") for id in self.before)
            theirs, stored = links.of_others(collections, self.before.keys() | self.after.keys())
            wanted |= theirs
            compared += stored
        shared, stored = self._shared_edges(gone)
        wanted |= shared
        self._compare_edges(dict(wanted), compared + stored, edges)
        return wanted

    def _is_compared(self, edge: StoredEdge, gone: set[str]) -> bool:
        """Whether a stored edge must go unless the request wants it."""
        if self.request.mode == "rebuild" or edge.source in gone or edge.target in gone:
            return True
        if edge.source not in self.owner:
            return edge.source in self.shared
        unsaid = self.supplied[self.owner[edge.source]].facts.derived is None
        return not (unsaid and self._is_derived(edge.type, edge.props))

    def _shared_edges(self, gone: set[str]) -> tuple[dict[EdgeKey, Props], list[StoredEdge]]:
        """The edges between shared nodes that are wanted, and those that are stored."""
        keys = {k for it in (*self.before.values(), *self.after.values()) for k in it.shared_edges}
        stored = []
        if self.request.mode == "update":
            found = self.store.outgoing({source for _, source, _ in keys} - gone)
            stored = [e for e in found if e.ours and e[:3] in keys and e.target not in gone]
        elif self.request.mode == "reconcile":
            left = self.shared - gone
            stored = [e for e in self.store.outgoing(left) if e.ours and e.target in left]
        claims = {edge[:3]: self._claims(f"a {edge.type} edge", edge) for edge in stored}
        for id, supplied in self.supplied.items():
            for edge in supplied.facts.shared_edges:
                claim = rank(supplied.facts) if edge.props else "", edge.props
                claims.setdefault(edge[:3], Claims()).by[claimant(id)] = claim
        return {key: claim.settle() for key, claim in claims.items() if claim.by}, stored

    def _compare_edges(
        self, wanted: dict[EdgeKey, Props], compared: Iterable[StoredEdge], read: list[StoredEdge]
    ) -> None:
        found: dict[EdgeKey, list[StoredEdge]] = {}
        for edge in compared:
            found.setdefault(edge[:3], []).append(edge)
        for edge in read:  # a derived edge that is left alone must not be made again
            if edge.ours and edge[:3] not in found:
                wanted.pop(edge[:3], None)
        differing = []
        for key, stored in found.items():
            # One statement deletes all edges of a key, so a doubled edge is made afresh.
            if key not in wanted or len(stored) > 1:
                self.changes.deleted_edges += stored
                differing.append(key)
            elif changes := changes_between(stored[0].props, wanted.pop(key)):
                self.changes.updated_edges.append(update := EdgeUpdate(stored[0], changes))
                differing += [key] * is_visible(update)
        self.changes.created_edges = wanted
        if len(self.changed) < len(self.supplied) + len(self.before):
            for _, source, target in (*differing, *wanted):
                self.changed.add(self.owner.get(target if source in self.shared else source))
                if source in self.shared:
                    self.touched.add(source)


def _source_changed(stored: StoredNode, fingerprint: str) -> bool:
    old, new = (
        str(f).partition(":")[0] for f in (stored.props.get("_fingerprint", ""), fingerprint)
    )
    return bool(old and new) and old != new
