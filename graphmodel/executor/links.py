"""Edges between handoffs. A link is kept in its handoff's ledger whether or not its target is
there, so its edge comes and goes with the target, in whatever order the two are imported.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence, Set

from graphmodel.compiler import ir
from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, Span, warning
from graphmodel.executor.changes import Request
from graphmodel.executor.ledger import EdgeKey, Ledger
from graphmodel.executor.region import Region
from graphmodel.executor.store import Store, StoredEdge
from graphmodel.extraction.facts import Link, Props
from graphmodel.handoffs.references import file_name


def of_ledgers(ledgers: Iterable[Ledger]) -> list[Link]:
    return [link for ledger in ledgers for link in (*ledger.links, *ledger.derived)]


def of_other_handoffs(
    model: ir.Model, store: Store, request: Request, region: Region, moved: Set[str]
) -> list[Link]:
    """The links of handoffs outside the request that must be resolved again, because the nodes
    `moved` come or go.
    """
    collections = {each.facts.collection_id for each in request.supplied}
    collections.update(region.nodes[id].props.get("_collection", "") for id in region.before)
    referrers = set(store.referrers(collections, moved)) - request.named
    nodes = store.nodes(sorted(referrers)).values()
    links = of_ledgers(Ledger.load(node.id, node.props.get("_ledger")) for node in nodes)
    # A link of a type that the model has dropped waits for its own handoff to be supplied.
    types = {relationship.id for relationship in model.relationships}
    links = [link for link in links if link.type in types]
    sources = {link.source for link in links if not moved.isdisjoint(link.targets)}
    return [link for link in links if link.source in sources]


def stored_ends(store: Store, links: Iterable[Link], known: Set[str]) -> set[str]:
    """The ends of `links` that are in the graph and not yet `known`."""
    ends = {id for link in links for id in (link.source, *link.targets)}
    return set(store.nodes(ends - known))


def stored_edges(store: Store, links: Sequence[Link], gone: Set[str]) -> list[StoredEdge]:
    """The edges that `links` have made, unless their target is `gone`."""
    keys = {(k.type, k.source, target) for k in links for target in k.targets if target not in gone}
    edges = store.outgoing({link.source for link in links})
    return [edge for edge in edges if edge.ours and edge[:3] in keys]


def resolve(links: Iterable[Link], present: Set[str]) -> dict[EdgeKey, Props]:
    """Each link's edge ends at the first of its targets that is `present`."""
    edges: dict[EdgeKey, Props] = {}
    for link in links:
        target = next((id for id in link.targets if id in present), None)
        if target and link.source in present:
            key = link.type, link.source, target
            edges[key] = link.props | edges.get(key, {})
    return edges


def check_targets(request: Request, present: Set[str]) -> list[Diagnostic]:
    """A warning for each supplied link without a target. A strict request raises instead."""
    missing = [
        missing_target(link, each.facts.file, request.strict)
        for each in request.supplied
        for link in each.facts.links
        if not any(id in present or id in request.part_of for id in link.targets)
        and file_name(link.reference) not in request.archived.get(each.folder, ())
    ]
    if errors := [diagnostic for diagnostic in missing if diagnostic.severity == "error"]:
        raise GraphModelError(errors)
    return missing


def missing_target(link: Link, file: str, strict: bool) -> Diagnostic:
    span = Span(file, link.lines[0] if link.lines else None)
    message = f"{link.type} names `{link.reference}`, which is no other handoff of this collection"
    if strict and link.targets:
        hint = "supply that handoff too, or import it first; nothing was committed"
        return Diagnostic(Code.STORED_CONFLICT, f"{message} or of the graph", span, hint)
    return warning(Code.MISSING_PREDECESSOR, message, span, "the edge appears when it does")
