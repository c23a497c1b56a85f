"""Stored state against a request, in each of its three modes.

Wanted things are compared with the graph itself, never with a digest of it, so whatever was
deleted or edited by hand comes back. The ledgers only say where to look for what must go.
"""

from __future__ import annotations

from graphmodel.compiler.plan import Plan
from graphmodel.executor import checks, links, names, wanted
from graphmodel.executor.changes import ChangeSet, Request
from graphmodel.executor.differences import (
    compare_amendments,
    compare_edges,
    compare_nodes,
    count_files,
)
from graphmodel.executor.ledger import Ledger
from graphmodel.executor.region import Region, named_region, whole_region
from graphmodel.executor.store import Store, StoredEdge


def compare(plan: Plan, store: Store, request: Request) -> ChangeSet:
    match request.mode:
        case "update":
            return _amend(plan, store, request, named_region(plan.model, store, request))
        case "reconcile":
            return _amend(plan, store, request, whole_region(plan.model, store, request))
        case "rebuild":
            return _rebuild(plan, store, request)


def _rebuild(plan: Plan, store: Store, request: Request) -> ChangeSet:
    """The namespace becomes the supplied facts. No stored bookkeeping is read."""
    everything = store.all_nodes()
    stored = {node.id: node for node in everything if node.id is not None}
    checks.check_whole_boundary(store)
    ledgers = {
        each.facts.handoff_id: Ledger.of(each.facts, each.facts.derived or ())
        for each in request.supplied
    }
    changes = ChangeSet(stored=stored, unidentified=len(everything) - len(stored))

    nodes = wanted.owned_nodes(plan, request, ledgers)
    nodes |= wanted.shared_nodes(plan.model, request, {}, stored)
    compare_nodes(changes, nodes, stored.keys())

    edges = wanted.owned_edges(request)
    edges |= links.resolve(links.of_ledgers(ledgers.values()), nodes.keys())
    edges |= wanted.shared_edges(request, {})
    changes.warnings += links.check_targets(request, nodes.keys())
    all_edges = names.Edges(edges, store.all_edges(), [])
    names.resolve(plan.model, None, request, changes, nodes.keys(), all_edges)
    compare_edges(changes, *all_edges)

    checks.check_constraints(plan, store, request, changes, changes.created_edges)
    changes.warnings += checks.lost_derived_edges(plan.model, request, changes)
    count_files(changes, request, {}, ledgers)
    return changes


def _amend(plan: Plan, store: Store, request: Request, region: Region) -> ChangeSet:
    """The region comes to agree with the request. The rest of the graph stays as it is."""
    model, stored, before = plan.model, region.nodes, region.before
    checks.check_identities(plan, request, stored, before, region.owned_edges)
    changes = ChangeSet(stored=stored, warnings=checks.lost_header_fields(request, before))

    nodes = wanted.owned_nodes(plan, request, region.after)
    nodes |= wanted.shared_nodes(model, request, region.node_claims(), stored)
    wanted.keep_unsupplied_properties(model, request, nodes, stored)
    compare_nodes(changes, nodes, region.node_ids() - region.asserted_elsewhere)
    gone = {node.id for node in changes.deleted_nodes}
    around = region.owned_edges + region.edges_at_shared(store, gone)
    checks.check_boundary(changes.deleted_nodes, around)

    own_links = links.of_ledgers(region.after.values())
    moved = gone.union(*changes.created_nodes.values())
    other_links = links.of_other_handoffs(model, store, request, region, moved)
    known = nodes.keys() | stored.keys()
    present = (known | links.stored_ends(store, own_links + other_links, known)) - gone
    changes.warnings += links.check_targets(request, present)
    between_shared = region.edges_between_shared(store, gone)
    edges = wanted.owned_edges(request)
    edges |= links.resolve(own_links, present) | links.resolve(other_links, present)
    edges |= wanted.shared_edges(request, region.edge_claims(between_shared))
    at_stake, left_alone = _split(plan, request, region, around, gone)
    at_stake += links.stored_edges(store, other_links, gone) + between_shared
    all_edges = names.Edges(edges, at_stake, left_alone)
    names.resolve(model, store, request, changes, nodes.keys(), all_edges)
    compare_edges(changes, *all_edges)

    # An edge that is already stored was checked, unless that was against another model.
    versions = {stored[id].props.get("_model") for id in before}
    unchecked = edges if versions - {plan.model_version} else changes.created_edges
    checks.check_constraints(plan, store, request, changes, unchecked)
    count_files(changes, request, before, region.after)
    compare_amendments(changes, store, request)
    return changes


def _split(
    plan: Plan, request: Request, region: Region, edges: list[StoredEdge], gone: set[str]
) -> tuple[list[StoredEdge], list[StoredEdge]]:
    """The stored edges that go unless the request wants them, and those that it leaves alone."""
    # A sidecar says nothing of derived edges, so importing one keeps them.
    silent = {each.facts.handoff_id for each in request.supplied if each.facts.derived is None}

    def is_at_stake(edge: StoredEdge) -> bool:
        if edge.source in gone or edge.target in gone:
            return True
        if (owner := region.owners.get(edge.source)) is None:
            return edge.source in region.shared
        return not (owner in silent and wanted.is_derived(plan.model, edge.type, edge.props))

    at_stake: list[StoredEdge] = []
    left_alone: list[StoredEdge] = []
    for edge in edges:
        if edge.ours:
            (at_stake if is_at_stake(edge) else left_alone).append(edge)
    return at_stake, left_alone
