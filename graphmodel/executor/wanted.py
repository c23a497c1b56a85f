"""The nodes and edges that a request wants, with their bookkeeping. Nothing here reads a graph."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from graphmodel.compiler import ir
from graphmodel.compiler.plan import Plan
from graphmodel.executor.changes import Request
from graphmodel.executor.ledger import ABOUT, AS_STORED, Claims, EdgeKey, Ledger, claimant, rank
from graphmodel.executor.store import StoredNode
from graphmodel.extraction.facts import Props
from graphmodel.files.jsontext import compact


class WantedNode(NamedTuple):
    type: ir.NodeType | None  # None for a shared node that only other handoffs still assert
    props: Props


def is_derived(model: ir.Model, type: str, props: Props) -> bool:
    """Whether an edge comes from an `ai` rule that the model still has."""
    made_by = props.get(ir.DERIVED_MARK), type
    return any(made_by == (rule.id, rule.edge.type) for rule in model.ai_rules)


def ledgers_after(
    model: ir.Model, request: Request, before: Mapping[str, Ledger]
) -> dict[str, Ledger]:
    """Facts that say nothing of derived edges keep those whose source record is still there."""
    ledgers = {}
    for facts in (each.facts for each in request.supplied):
        derived = facts.derived
        if derived is None and (old := before.get(facts.handoff_id)):
            owned = {node.id for node in facts.nodes}
            derived = tuple(
                link
                for link in old.derived
                if link.source in owned and is_derived(model, link.type, link.props)
            )
        ledgers[facts.handoff_id] = Ledger.of(facts, derived or ())
    return ledgers


def owned_nodes(
    plan: Plan, request: Request, ledgers: Mapping[str, Ledger]
) -> dict[str, WantedNode]:
    types = {type.id: type for type in plan.model.nodes}
    limited = {r.id for r in plan.model.relationships if r.acyclic or r.max_out}
    nodes = {}
    for each in request.supplied:
        facts, ledger = each.facts, ledgers[each.facts.handoff_id]
        bookkeeping = {
            "_collection": facts.collection_id,
            "_fingerprint": each.fingerprint,
            "_folder": each.folder,
            "_history": each.history,
            "_ledger": ledger.dump(),
            "_model": facts.model_version or plan.model_version,
            "_targets": sorted({id for k in (*ledger.links, *ledger.derived) for id in k.targets}),
        }
        if facts.names or facts.references:
            bookkeeping |= request.namings[facts.handoff_id].dump(ledger, limited)
        if each.about:
            bookkeeping[ABOUT] = compact(each.about)
        for node in facts.nodes:
            type = types[node.type]
            props = node.props | bookkeeping if node.id == facts.handoff_id else node.props
            nodes[node.id] = WantedNode(type, _listed(props) if type.write == "enrich" else props)
    return nodes


def shared_nodes(
    model: ir.Model, request: Request, claims: dict[str, Claims], stored: Mapping[str, StoredNode]
) -> dict[str, WantedNode]:
    """Those that have a claim, once the supplied handoffs' are added to the standing `claims`."""
    declared = {type.id: type for type in model.nodes}
    section_type = model.document.sections and model.document.sections.node.type
    types, sections = {}, {}
    for facts in (each.facts for each in request.supplied):
        who, order = claimant(facts.handoff_id), rank(facts)
        for node in facts.shared_nodes:
            type = types[node.id] = declared[node.type]
            if node.id not in claims:
                claims[node.id] = Claims()
            if node.type == section_type:
                claims[node.id].by[who], sections[node.id] = (AS_STORED, {}), node.props
            else:
                contested = len(node.props) > len(type.key)
                claims[node.id].by[who] = order if contested else "", node.props
    nodes = {}
    for id in sorted(claims, key=str):
        if not claims[id].by:
            continue
        if id not in types and claims[id].hold_no_properties:
            nodes[id] = WantedNode(None, stored[id].props | claims[id].settle())
        else:
            props = sections.get(id, {}) | claims[id].settle()
            enriched = (
                types[id].write == "enrich" if id in types else "_written" in stored[id].props
            )
            nodes[id] = WantedNode(types.get(id), _listed(props) if enriched else props)
    return nodes


def keep_unsupplied_properties(
    model: ir.Model,
    request: Request,
    nodes: dict[str, WantedNode],
    stored: Mapping[str, StoredNode],
) -> None:
    """Add to `nodes` the stored properties that the request has no say in.

    Those are what a user put on an enriched node, and `checked_by` where a handoff comes from a
    sidecar, which leaves the `ai` rules' edges alone too.
    """
    for id in nodes.keys() & stored.keys():
        type, props = nodes[id]
        written = stored[id].props.get("_written")
        if "_written" in props and isinstance(written, list):
            old = stored[id].props
            users = {name: old[name] for name in old if name not in written and name[:1] != "_"}
            nodes[id] = WantedNode(type, users | props)
    silent = (each.facts for each in request.supplied if each.facts.derived is None)
    for id in (node.id for facts in silent for node in facts.nodes if node.id in stored):
        checked = stored[id].props.get(ir.CHECKED_BY.name)
        if isinstance(checked, list) and (rules := {r.id for r in model.ai_rules} & set(checked)):
            type, props = nodes[id]
            nodes[id] = WantedNode(type, props | {ir.CHECKED_BY.name: sorted(rules)})


def owned_edges(request: Request) -> dict[EdgeKey, Props]:
    return {edge[:3]: edge.props for each in request.supplied for edge in each.facts.edges}


def shared_edges(request: Request, claims: dict[EdgeKey, Claims]) -> dict[EdgeKey, Props]:
    """Those that have a claim, once the supplied handoffs' are added to the standing `claims`."""
    for facts in (each.facts for each in request.supplied):
        for edge in facts.shared_edges:
            claim = rank(facts) if edge.props else "", edge.props
            claims.setdefault(edge[:3], Claims()).by[claimant(facts.handoff_id)] = claim
    return {key: each.settle() for key, each in claims.items() if each.by}


def _listed(props: Props) -> Props:
    """With `_written`: the properties of an enriched node that are the model's to remove."""
    return props | {"_written": sorted(name for name in props if name[0] != "_")}
