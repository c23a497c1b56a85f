"""Reasons to refuse a change or to warn of it: identities, boundaries, constraints, losses."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from graphmodel.compiler import ir
from graphmodel.compiler.plan import Plan
from graphmodel.compiler.statements import LABEL, STATED, read_edges_name
from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, Span, error, warning
from graphmodel.executor.changes import ChangeSet, Request
from graphmodel.executor.ledger import EdgeKey, Ledger
from graphmodel.executor.store import Store, StoredEdge, StoredNode
from graphmodel.executor.wanted import is_derived
from graphmodel.extraction.constraints import find_violation, fix_hint, origins
from graphmodel.extraction.facts import Props


def check_identities(
    plan: Plan,
    request: Request,
    stored: Mapping[str, StoredNode],
    before: Mapping[str, Ledger],
    edges: Sequence[StoredEdge],
) -> None:
    """A stored node with a wanted id must be this handoff's, or left over from it."""
    if not stored:
        return
    known = {id for ledger in before.values() for id in ledger.nodes}
    labels = {node.id: {LABEL, *node.labels} for node in plan.model.nodes}
    contains = {r.id for r in plan.model.relationships if r.containment}
    relatives: dict[str, set[str]] = {}
    for edge in (edge for edge in edges if edge.ours and edge.type in contains):
        relatives.setdefault(edge.source, set()).add(edge.target)
        relatives.setdefault(edge.target, set()).add(edge.source)
    for facts in (supplied.facts for supplied in request.supplied):
        id, own = facts.handoff_id, {node.id for node in (*facts.nodes, *facts.shared_nodes)}
        if id in before:
            was = stored[id].props.get("_collection"), before[id].path
            if was != (facts.collection_id, facts.path):
                raise _conflict(id, facts.file, f"the handoff {was[1]} of project {was[0]}")
        for node in facts.nodes:
            if (found := stored.get(node.id)) and node.id not in known:
                if set(found.labels) != labels[node.type] or "_ledger" in found.props:
                    raise _conflict(node.id, facts.file, _kind(found))
                if node.id != id and relatives.get(node.id, own) - own:
                    raise _conflict(node.id, facts.file, "a part of another handoff")
        for node in facts.shared_nodes:
            found = stored.get(node.id)
            if found and "_claims" not in found.props and set(found.labels) != labels[node.type]:
                raise _conflict(node.id, facts.file, _kind(found))


def check_boundary(deleted: Sequence[StoredNode], edges: Iterable[StoredEdge]) -> None:
    nodes = {node.id: node for node in deleted}
    for edge in edges:
        if not edge.ours and (node := nodes.get(edge.source) or nodes.get(edge.target)):
            raise _crossing(f"{node.id} ({_kind(node)}) would be deleted, but has", edge.type)


def check_whole_boundary(store: Store) -> None:
    for id, type, _ in store.run("boundary"):
        raise _crossing(f"the namespace would be replaced, but {id} has", type)


def check_constraints(
    plan: Plan, store: Store, request: Request, changes: ChangeSet, edges: Mapping[EdgeKey, Props]
) -> None:
    """`max_out` and `acyclic` on the graph as it would be, as far as `edges` can break them."""
    limited = {r.id: r for r in plan.model.relationships if r.acyclic or r.max_out}
    added: dict[str, set[tuple[str, str]]] = {}
    for (type, source, target), props in edges.items():
        if type in limited and STATED not in props:  # links by name have been kept within them
            added.setdefault(type, set()).add((source, target))
    derived = {rule.edge.type for rule in plan.model.ai_rules}
    statements = {statement.name: statement for statement in plan.statements}
    for type, new in added.items():
        rows = () if store.empty else store.run(statements[read_edges_name(type)])
        pairs = new | (
            {(str(source), str(target)) for source, target in rows}
            - {(edge.source, edge.target) for edge in changes.deleted_edges if edge.type == type}
        )
        while violation := find_violation(limited[type], pairs):
            ours = [pair for pair in violation.edges if pair in new]
            if not ours:  # stored under a looser model: not this request's doing
                pairs.remove(violation.edges[0])
            elif type in derived:
                pairs.remove(pair := max(ours))
                if changes.created_edges.pop(key := (type, *pair), None) is None:
                    continue
                message = f"{violation.problem}, so a derived edge from {key[1]} was left out"
                hint = "extract and import the whole collection's facts together"
                changes.warnings.append(warning(Code.ANSWER_SET_ASIDE, message, None, hint))
            elif request.part_of:
                break
            else:
                written = origins(type, (supplied.facts for supplied in request.supplied))
                places = [written[pair] for pair in ours if pair in written]
                first = places[0] if places else None
                hint = fix_hint(places[1:], " or in a handoff that is already stored")
                code = Code.STORED_CONFLICT if request.strict else Code.CONSTRAINT
                raise error(code, f"with the stored graph, {violation.problem}", first, hint)


def lost_header_fields(request: Request, before: Mapping[str, Ledger]) -> list[Diagnostic]:
    """Warnings for the sidecars and facts that lack what `sync` read from header lines."""
    hint = "export or extract with `--headers` to keep them; `graphmodel sync` restores them"
    warnings = []
    for facts in (each.facts for each in request.supplied if not each.fingerprint):
        old = before.get(facts.handoff_id)
        if old and (lost := set(old.header_fields) - set(facts.fields)):
            message = f"this drops {', '.join(sorted(lost))}, read from the handoff's header lines"
            warnings.append(warning(Code.LESS_THAN_STORED, message, Span(facts.file), hint))
    return warnings


def lost_derived_edges(model: ir.Model, request: Request, changes: ChangeSet) -> list[Diagnostic]:
    """A warning if a rebuild from sidecars deletes what `ai` rules derived."""
    silent = (each.facts for each in request.supplied if each.facts.derived is None)
    sources = {node.id for facts in silent for node in facts.nodes}
    edges = (edge for edge in changes.deleted_edges if edge.source in sources)
    if not (lost := sum(is_derived(model, edge.type, edge.props) for edge in edges)):
        return []
    message = f"sidecars carry no derived edges, so this rebuild drops {lost} of them"
    hint = "`graphmodel sync`, or `extract` and `import --facts`, brings them back"
    return [warning(Code.LESS_THAN_STORED, message, None, hint)]


def _kind(node: StoredNode) -> str:
    return "a node labelled " + ":".join(sorted(set(node.labels) - {LABEL}) or [LABEL])


def _conflict(id: str, file: str, what: str) -> GraphModelError:
    message = f"the id {id} is already stored as {what}; nothing was committed"
    hint = "export the handoff again, or use `graphmodel rebuild` if the graph is wrong"
    return error(Code.STORED_CONFLICT, message, Span(file), hint)


def _crossing(what: str, type: str) -> GraphModelError:
    message = f"{what} a {type} relationship that is not the namespace's; nothing was committed"
    hint = "list them with `graphmodel query boundary`, then remove or move them yourself"
    return error(Code.BOUNDARY, message, None, hint)
