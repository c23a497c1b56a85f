"""Links by name: a reference has its edge while exactly one node of the project holds the name.

A request resolves the references of its own handoffs, and those of the stored handoffs that
refer to a name that comes, goes or moves. Under `acyclic` or `max_out`, it also resolves the rest
of the project's limited links. The edges are laid over those of the other rules.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import replace
from typing import NamedTuple

from graphmodel.compiler import ir, reads, roles
from graphmodel.compiler.statements import STATED
from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, Span, warning
from graphmodel.executor.changes import ChangeSet, Request
from graphmodel.executor.citations import Found, cited
from graphmodel.executor.ledger import EdgeKey, claimant
from graphmodel.executor.naming import EVERY_PROJECT, Naming, Stated, limited_key
from graphmodel.executor.store import Store, StoredEdge, StoredNode
from graphmodel.extraction.constraints import Pair, left_out
from graphmodel.extraction.facts import Props, Reference
from graphmodel.text.credentials import mask


class Edges(NamedTuple):
    """The arguments of `compare_edges`."""

    wanted: dict[EdgeKey, Props]
    at_stake: list[StoredEdge]
    left_alone: list[StoredEdge]


class _Candidate(NamedTuple):
    """A reference that has found its node. A limit on the relationship may yet leave it out."""

    key: EdgeKey
    handoff: str
    reference: Reference


def resolve(
    model: ir.Model,
    store: Store | None,
    request: Request,
    changes: ChangeSet,
    nodes: Set[str],
    edges: Edges,
) -> None:
    """Add the links by name to `edges`, once `changes` has those to the wanted `nodes`.

    A rebuild, which trusts nothing stored, gives no `store`.
    """
    if model.named_relationships and request.named:
        found = _Resolver(model, store, request, changes, nodes, edges).run()
        foreseen = request.name_warnings
        changes.name_warnings += found if foreseen is None else foreseen
        changes.warnings += changes.name_warnings


def outcomes(
    model: ir.Model, request: Request, nodes: Set[str], edges: dict[EdgeKey, Props]
) -> list[tuple[str, Reference, EdgeKey | Diagnostic]]:
    """With no graph: each reference's handoff, and its edge or its fault. Adds to `edges`."""
    resolver = _Resolver(model, None, request, ChangeSet(), nodes, Edges(edges, [], []))
    resolver.run()
    return [*((id, reference, key) for key, id, reference in resolver.made), *resolver.faults]


def standing_faults(model: ir.Model, store: Store) -> list[Diagnostic]:
    """A warning for each stored link that has no edge. This reads every handoff with a link."""
    if store.empty or not model.named_relationships:
        return []
    rows = store.run(reads.handoffs_with_references(store.location.engine))
    nodes = store.nodes(row[0] for row in rows).values()
    resolver = _Resolver(model, store, Request(lenient=True), ChangeSet(), set(), Edges({}, [], []))
    return resolver.review({node.id: naming for node in nodes if (naming := Naming.load(node))})


class _Resolver:
    def __init__(
        self,
        model: ir.Model,
        store: Store | None,
        request: Request,
        changes: ChangeSet,
        nodes: Set[str],
        edges: Edges,
    ) -> None:
        self.model, self.request, self.edges = model, request, edges
        self.stored, self.wanted = changes.stored, nodes
        self.gone = {node.id for node in changes.deleted_nodes}
        self.store = None if store is None or store.empty else store
        self.types = {r.id: r for r in model.named_relationships}
        self.limited = {id for id, r in self.types.items() if r.acyclic or r.max_out}
        self.supplied = dict(request.namings)
        named = [self.stored[id] for id in request.named if self.store and id in self.stored]
        self.before = {node.id: naming for node in named if (naming := Naming.load(node))}
        self.moved = self._moved_keys()
        self.referrers = dict(self.supplied)  # the handoffs whose references are resolved
        self.reported = set(self.supplied)  # those of which every fault is told
        self.made: list[_Candidate] = []
        self.faults: list[tuple[str, Reference, Diagnostic]] = []  # each with its handoff

    def run(self) -> list[Diagnostic]:
        self.referrers |= self._stored_handoffs("_references", self.moved)
        self.referrers |= self._stored_handoffs("_references", self._limits_at_stake())
        candidates = list(self._candidates())
        stored = self._stored_edges(candidates)
        self.made = self._within_limits(candidates, stored)
        self._overlay(self.made, stored)
        if errors := [fault for *_, fault in self.faults if fault.severity == "error"]:
            raise GraphModelError(errors)
        return list(dict.fromkeys(fault for *_, fault in self.faults))

    def review(self, referrers: Mapping[str, Naming]) -> list[Diagnostic]:
        self.referrers, self.reported = dict(referrers), set(referrers)
        self._within_limits(list(self._candidates()), {})
        return list(dict.fromkeys(fault for *_, fault in self.faults))

    def _moved_keys(self) -> set[str]:
        """A node counts as new if its rank changes, or it was deleted by hand and is made again."""
        if not self.store:
            return set()
        old = {(h.key, h.node, each.rank) for each in self.before.values() for h in each.holders}
        new = {(h.key, h.node, each.rank) for each in self.supplied.values() for h in each.holders}
        kept = {held for held in old & new if held[1] in self.stored}
        return {key for key, _, _ in (old | new) - kept}

    def _stored_handoffs(self, index: str, keys: Set[str]) -> dict[str, Naming]:
        """Those outside the request whose `_names` or `_references` have one of `keys`."""
        if not (self.store and keys):
            return {}
        scopes = {each.scope for each in (*self.before.values(), *self.referrers.values())}
        everywhere = limited_key(EVERY_PROJECT) in keys
        statement = reads.handoffs_with_keys(self.store.location.engine, index, everywhere)
        rows = self.store.run(statement, scopes=sorted(scopes), keys=sorted(keys))
        ids = {row[0] for row in rows} - self.request.named
        known = {id: self.referrers[id] for id in ids if id in self.referrers}
        nodes = self.store.nodes(sorted(ids - known.keys())).values()
        return known | {node.id: naming for node in nodes if (naming := Naming.load(node))}

    def _limits_at_stake(self) -> set[str]:
        """Which edges a limit leaves out depends on all that are stated, so all are settled."""
        keys = set()
        for naming in (*self.before.values(), *self.referrers.values()):
            if any(reference.type in self.limited for reference in naming.references):
                keys.add(limited_key(naming.scope))
        # Edges of other rules count towards a limit too, and belong to no project.
        was = {e[:3] for e in self.edges.at_stake if e.type in self.limited and _is_fixed(e)}
        if was != {key for key in self.edges.wanted if key[0] in self.limited}:
            keys.add(limited_key(EVERY_PROJECT))
        return keys

    def _references(self) -> Iterator[tuple[str, Naming, Reference]]:
        """From the oldest handoff on. One of a dropped type waits for its handoff's next sync."""
        for id, naming in sorted(self.referrers.items(), key=lambda entry: entry[1].rank):
            yield from ((id, naming, r) for r in naming.references if r.type in self.types)

    def _candidates(self) -> Iterator[_Candidate]:
        references = [(id, naming, r, naming.keys(r)) for id, naming, r in self._references()]
        holders = self._holders({key for *_, keys in references for key in keys})
        ends = {r.origin for _, _, r, _ in references}.union(*holders.values())
        unknown = ends - self.wanted - self.stored.keys()
        others = self.store.nodes(unknown) if self.store else {}
        present = (ends - unknown - self.gone).union(others)
        texts = self._texts(ends, others) if any(r.cites for _, _, r, _ in references) else {}
        for id, naming, reference, keys in references:
            found = {n: at for key in keys for n, at in holders[key].items() if n in present}
            if reference.cites:
                found = {node: found[node] for node in cited(naming, reference, found, texts)}
            if len(found) == 1 and reference.origin in present:
                origin, (other,) = reference.origin, found
                source, target = (other, origin) if reference.incoming else (origin, other)
                yield _Candidate((reference.type, source, target), id, reference)
            elif len(found) > 1 and self._is_news(id, reference):
                self.faults.append((id, reference, _ambiguous(naming, reference, found.values())))
            elif not found and reference.missing != "ignore" and self._is_news(id, reference):
                refuse = reference.missing == "error" and not self.request.lenient
                fault = _dangling(naming, reference)
                self.faults.append(
                    (id, reference, replace(fault, severity="error") if refuse else fault)
                )

    def _texts(self, ids: Set[str], others: Mapping[str, StoredNode]) -> dict[str, str]:
        """Those of the records among `ids`, once the request is applied."""
        names = [roles.property_storing(r.node, "record.text") for r in self.model.record_rules]
        props = {id: node.props for id in ids if (node := others.get(id) or self.stored.get(id))}
        supplied = (node for each in self.request.supplied for node in each.facts.nodes)
        props.update((node.id, node.props) for node in supplied if node.id in ids)
        return {id: str(it[name]) for id, it in props.items() for name in names if name in it}

    def _holders(self, keys: Set[str]) -> dict[str, dict[str, Found]]:
        """For each key, the nodes that hold it and where they are written."""
        found: dict[str, dict[str, Found]] = {key: {} for key in keys}
        if not keys:
            return found
        for naming in (self._stored_handoffs("_names", keys) | self.supplied).values():
            for key, node, line in naming.holders:
                if key in found:
                    found[key].setdefault(node, Found(naming, key, line))
        return found

    def _is_news(self, handoff: str, reference: Reference) -> bool:
        """A stored reference is spoken of only when this request changes its fate."""
        keys = self.referrers[handoff].watched_keys(reference)
        return handoff in self.reported or not self.moved.isdisjoint(keys)

    def _stored_edges(self, candidates: Iterable[_Candidate]) -> dict[EdgeKey, list[StoredEdge]]:
        """Those that the resolved references have made, or are about to."""
        near = _by_key([*self.edges.at_stake, *self.edges.left_alone])
        if self.store:
            namings = *self.before.values(), *self.referrers.values()
            references = [reference for naming in namings for reference in naming.references]
            outgoing = self.store.outgoing({r.origin for r in references if not r.incoming})
            incoming = self.store.incoming({r.origin for r in references if r.incoming})
            near = _by_key(outgoing) | _by_key(incoming) | near
        keys = {candidate.key for candidate in candidates}
        return {
            key: edges
            for key, edges in near.items()
            if key[0] in self.types and (key in keys or STATED in edges[0].props)
        }

    def _within_limits(
        self, candidates: list[_Candidate], stored: Mapping[EdgeKey, object]
    ) -> list[_Candidate]:
        refused: dict[EdgeKey, str] = {}
        for type in sorted(self.limited):
            if pairs := [each.key[1:] for each in candidates if each.key[0] == type]:
                problems = left_out(self.types[type], self._fixed_edges(type), pairs)
                refused |= {(type, *pair): problem for pair, problem in problems.items()}
        for key, id, reference in candidates:
            if key in refused and (key in stored or self._is_news(id, reference)):
                self.faults.append(
                    (id, reference, _left_out(self.referrers[id], reference, refused[key]))
                )
        return [candidate for candidate in candidates if candidate.key not in refused]

    def _fixed_edges(self, type: str) -> set[Pair]:
        """The edges of this type that other rules make, once the request is applied."""
        fixed = {key[1:] for key in self.edges.wanted if key[0] == type}
        if self.store and roles.has_unnamed_edges(self.model, type):
            rows = self.store.run(reads.edges_with_statements(type))
            edges = (StoredEdge(type, a, b, {STATED: text} if text else {}) for a, b, text in rows)
            at_stake = {edge[:3] for edge in self.edges.at_stake}
            fixed.update(e[1:3] for e in edges if e[:3] not in at_stake and _is_fixed(e))
        return fixed

    def _overlay(
        self, candidates: Iterable[_Candidate], stored: Mapping[EdgeKey, list[StoredEdge]]
    ) -> None:
        wanted, at_stake = self.edges.wanted, {edge[:3] for edge in self.edges.at_stake}
        resolved = set(map(claimant, {*self.request.named, *self.referrers}))
        reasons: dict[EdgeKey, Stated] = {}
        for key, edges in stored.items():
            old = Stated.load(edges[0]) if self.store else Stated({}, None)
            standing = old.by if self.gone.isdisjoint(key[1:]) else {}
            reasons[key] = Stated(
                {who: claim for who, claim in standing.items() if who not in resolved},
                wanted.get(key) if key in at_stake else old.beneath,
            )
            if key not in at_stake:
                self.edges.at_stake.extend(edges)
        for key, id, reference in candidates:
            by = reasons.setdefault(key, Stated({}, wanted.get(key))).by
            _, earlier = by.get(claimant(id), ("", {}))
            by[claimant(id)] = self.referrers[id].rank, reference.props | earlier
        for key, reason in reasons.items():
            if (props := reason.settle()) is None:
                wanted.pop(key, None)
            else:
                wanted[key] = props


def _is_fixed(edge: StoredEdge) -> bool:
    return Stated.load(edge).beneath is not None


def _by_key(edges: Iterable[StoredEdge]) -> dict[EdgeKey, list[StoredEdge]]:
    found: dict[EdgeKey, list[StoredEdge]] = {}
    for edge in edges:
        if edge.ours:
            found.setdefault(edge[:3], []).append(edge)
    return found


def _fault(code: Code, naming: Naming, reference: Reference, what: str, hint: str) -> Diagnostic:
    span = Span(naming.file, reference.lines[0] if reference.lines else None)
    return warning(code, f"{reference.type} names `{mask(reference.name)}`, {what}", span, hint)


def _dangling(naming: Naming, reference: Reference) -> Diagnostic:
    what = f"but no {' or '.join(reference.to)} of this project has that name"
    hint = "correct the name, or sync the file that has it; the edge then appears"
    if reference.cites:
        hint = "copy its `short_id` from an answer, or quote its first words"
    return _fault(Code.DANGLING_LINK, naming, reference, what, hint)


def _ambiguous(naming: Naming, reference: Reference, found: Iterable[Found]) -> Diagnostic:
    holders = sorted(str(Span(each.naming.file, each.line)) for each in found)
    what = f"a name that {len(holders)} nodes share, so it makes no edge"
    shown = ", ".join(holders[:4]) + (", …" if len(holders) > 4 else "")
    hint = f"use a name that only one of these has: {shown}"
    return _fault(Code.AMBIGUOUS_NAME, naming, reference, what, hint)


def _left_out(naming: Naming, reference: Reference, problem: str) -> Diagnostic:
    hint = "correct this or another link, or loosen the relationship in the model"
    return _fault(
        Code.LINK_LEFT_OUT, naming, reference, f"which {problem}, so it makes no edge", hint
    )
