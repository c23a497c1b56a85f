"""Edges into another file, by id. A link is kept whether or not its target is there, so its edge
comes and goes with the target, in whatever order the two are written.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Set
from itertools import chain

from graphmodel.compiler import ir
from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, Span, error, warning
from graphmodel.extraction.constraints import Pair, find_violation, fix_hint, origins
from graphmodel.extraction.facts import Link, Props
from graphmodel.store.delta import Delta
from graphmodel.store.entry import NO_LINKS, EdgeKey, EdgeRow, Request, dumps, load_links
from graphmodel.store.models import Remembered
from graphmodel.store.settle import LINKED, NAMED
from graphmodel.store.store import AMONG, Store, listed
from graphmodel.store.tables import replace_rows


def resolve(delta: Delta, files: Collection[int]) -> None:
    """Make these files' edges those of their links."""
    store = delta.store
    select = f"SELECT file, links FROM outgoing WHERE file {AMONG} AND links <> ?"
    stored = store.db.execute(select, (listed(files), NO_LINKS))
    said = {file: [*chain(*load_links(text))] for file, text in stored}
    there = present(store, chain(*said.values()))
    rows: dict[int, list[EdgeRow]] = {file: [] for file in sorted(files)}
    for file, links in said.items():
        rows[file] = [(*key, None, dumps(it)) for key, it in edges_of(links, there).items()]
    replace_rows(store.db, "edge", rows, LINKED)


def present(store: Store, links: Iterable[Link]) -> dict[str, str]:
    """Those of their ends that the graph has, each with its node: a file's may have another id."""
    ends = {id for link in links for id in (link.source, *link.targets)}
    select = f"SELECT id, id FROM node WHERE id {AMONG} UNION ALL "
    select += f"SELECT id, own FROM file WHERE own IS NOT NULL AND id {AMONG}"
    return dict(store.db.execute(select, [listed(ends)] * 2) if ends else ())


def edges_of(links: Iterable[Link], present: Mapping[str, str]) -> dict[EdgeKey, Props]:
    """Each link's edge ends at the first of its targets that is `present`."""
    edges: dict[EdgeKey, Props] = {}
    for link in links:
        target = next((present[id] for id in link.targets if id in present), None)
        if target and link.source in present:
            key = link.type, *link.ends(target)
            edges[key] = link.props | edges.get(key, {})
    return edges


def check_targets(store: Store, request: Request) -> list[Diagnostic]:
    """A warning for each supplied link without a target. A strict request raises instead."""
    there = present(store, (link for each in request.supplied for link in each.facts.links))
    missing = [
        missing_target(link, each.facts.file, request.strict)
        for each in request.supplied
        for link in each.facts.links
        if there.keys().isdisjoint(link.targets)
        and (each.file.id, link.reference) not in request.archived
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


def limited_types(*models: Remembered) -> dict[str, ir.Relationship]:
    """The relationships under `acyclic` or `max_out`."""
    return {r.id: r for it in models for r in it.model.relationships if r.acyclic or r.max_out}


def reachable(store: Store, type: str, starts: Collection[str]) -> set[Pair]:
    """The edges of a type that can be walked from `starts`, other than those found by name."""
    step = f"edge ON source = reached.id AND type = :type AND layer < {NAMED}"
    rows = store.db.execute(
        "WITH RECURSIVE reached (id) AS (SELECT value FROM json_each(:starts) "
        f"UNION SELECT target FROM reached JOIN {step}) "
        f"SELECT source, target FROM reached JOIN {step}",
        {"starts": listed(starts), "type": type},
    )
    return set(rows)


def check_limits(delta: Delta, request: Request | None, remodelled: Collection[int]) -> None:
    """`max_out` and `acyclic`, as far as the new edges can break those of their projects' models.

    An edge that is already stored was checked, unless that was against another model.
    """
    store = delta.store
    if not (limited := limited_types(*store.models.in_use)):
        return
    test = f"type {AMONG} AND layer < {NAMED}"
    select = "SELECT collection_id, type, source, target FROM {} JOIN file f ON f.number = file"
    rows = store.db.execute(
        f"{select.format(delta.new_rows('edge'))} WHERE {test} "
        f"UNION {select.format('edge')} WHERE {test} AND file {AMONG}",
        (listed(limited), listed(limited), listed(remodelled)),
    )
    added: dict[tuple[Remembered, str], set[Pair]] = {}
    for collection, type, source, target in list(rows):
        added.setdefault((store.models.of(collection), type), set()).add((source, target))
    for (model, type), new in added.items():
        if relationship := limited_types(model).get(type):
            _check_limit(delta, request, model.model, relationship, new)


def _check_limit(
    delta: Delta,
    request: Request | None,
    model: ir.Model,
    relationship: ir.Relationship,
    new: Set[Pair],
) -> None:
    store, type = delta.store, relationship.id
    is_derived = any(rule.edge.type == type for rule in model.ai_rules)
    pairs = reachable(store, type, {source for source, _ in new})
    while violation := find_violation(relationship, pairs):
        ours = [pair for pair in violation.edges if pair in new]
        if not ours:  # stored under a looser model: not this request's doing
            pairs.remove(violation.edges[0])
        elif is_derived:
            pairs.remove(pair := max(ours))
            delete = f"DELETE FROM edge WHERE (source, target, type, layer) = (?, ?, ?, {LINKED})"
            store.db.execute(delete, (*pair, type))
            message = f"{violation.problem}, so a derived edge from {pair[0]} was left out"
            hint = "extract and import the whole collection's facts together"
            delta.warnings.append(warning(Code.ANSWER_SET_ASIDE, message, None, hint))
        elif not request or request.is_batch:
            return
        else:
            written: Mapping[Pair, Span] = origins(type, (each.facts for each in request.supplied))
            places = [written[pair] for pair in ours if pair in written]
            hint = fix_hint(places[1:], " or in a handoff that is already stored")
            code = Code.STORED_CONFLICT if request.strict else Code.CONSTRAINT
            message = f"with the stored graph, {violation.problem}"
            raise error(code, message, places[0] if places else None, hint)
