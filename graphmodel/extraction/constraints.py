"""`max_out` and `acyclic`, over any set of edges of one relationship."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import NamedTuple

from graphmodel.compiler import ir
from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, Span, error
from graphmodel.extraction.facts import Facts

Pair = tuple[str, str]


class Violation(NamedTuple):
    problem: str
    edges: list[Pair]


def find_violation(relationship: ir.Relationship, edges: Iterable[Pair]) -> Violation | None:
    targets = _targets(edges)
    return _too_many(relationship, targets) or _cycle(relationship, targets)


def _targets(edges: Iterable[Pair]) -> dict[str, list[str]]:
    targets: dict[str, list[str]] = {}
    for source, target in sorted(set(edges)):
        targets.setdefault(source, []).append(target)
    return targets


def _too_many(relationship: ir.Relationship, targets: Mapping[str, list[str]]) -> Violation | None:
    limit = relationship.max_out
    for source, ends in targets.items():
        if limit and len(ends) > limit:
            problem = f"one node would have {len(ends)} {relationship.id} edges; max_out is {limit}"
            return Violation(problem, [(source, end) for end in ends])
    return None


def _cycle(relationship: ir.Relationship, targets: Mapping[str, list[str]]) -> Violation | None:
    if relationship.acyclic:
        try:
            TopologicalSorter(targets).prepare()
        except CycleError as cycle:
            edges = list(pairwise(cycle.args[1][::-1]))
            problem = f"{relationship.id} is acyclic, but {len(edges)} edge(s) would form a cycle"
            return Violation(problem, edges)
    return None


def origins(type: str, all_facts: Iterable[Facts]) -> Mapping[Pair, Span]:
    """Where each edge of a type that the handoffs assert, or may assert, is written."""
    found: dict[Pair, Span] = {}
    for facts in all_facts:
        edges = (*facts.edges, *facts.shared_edges)
        places = [(e.source, e.target, e.lines) for e in edges if e.type == type]
        places += [(*k.ends(t), k.lines) for k in facts.links if k.type == type for t in k.targets]
        for source, target, lines in places:
            found[source, target] = Span(facts.file, lines[0] if lines else None)
    return found


def check_among(model: ir.Model, all_facts: Sequence[Facts]) -> None:
    """Raise if these handoffs break a constraint among themselves, whatever a graph holds."""
    hint = "give it one, or leave the file out with the set's `exclude`"
    if lacking := [
        Diagnostic(Code.DOCUMENT_KEY, message, Span(facts.file, key.line), hint)
        for facts in all_facts
        if (key := facts.keyed) and not key.is_given
        for message in [f"this document has no {key.text}, by which it is known"]
    ]:
        raise GraphModelError(lacking)
    limited = {r.id: r for r in model.relationships if r.acyclic or r.max_out}
    handoffs = {facts.handoff_id for facts in all_facts}
    edges: dict[str, list[Pair]] = {type: [] for type in limited}
    for facts in all_facts:
        for edge in (*facts.edges, *facts.shared_edges):
            if edge.type in limited:
                edges[edge.type].append((edge.source, edge.target))
        for link in facts.links:
            if link.type in limited:
                edges[link.type] += [link.ends(t) for t in link.targets if t in handoffs][:1]
    for type, pairs in edges.items():
        if violation := find_violation(limited[type], pairs):
            written = origins(type, all_facts)
            places = list(dict.fromkeys(written[pair] for pair in violation.edges))
            raise error(Code.CONSTRAINT, violation.problem, places[0], fix_hint(places[1:]))


def fix_hint(others: Sequence[Span], also: str = "") -> str:
    places = "".join(f" or {place}" for place in others[:4])
    return f"correct the value here{places}{also}, or loosen the relationship in the model"


def left_out(
    relationship: ir.Relationship, fixed: Set[Pair], stated: Sequence[Pair]
) -> dict[Pair, str]:
    """Add `stated` to `fixed` in order. Gives each that would break a limit, with the reason."""
    together = _targets([*fixed, *stated])
    may_cycle = _cycle(relationship, together) is not None  # else no edge needs a search
    if not (may_cycle or _too_many(relationship, together)):
        return {}
    targets: defaultdict[str, set[str]] = defaultdict(set)
    for source, target in fixed:
        targets[source].add(target)
    problems = {}
    for source, target in stated:
        if target in targets[source]:
            continue
        if relationship.max_out and len(targets[source]) >= relationship.max_out:
            problems[source, target] = f"would pass its `max_out` of {relationship.max_out}"
        elif may_cycle and _reaches(targets, target, source):
            problems[source, target] = "would close a cycle"
        else:
            targets[source].add(target)
    return problems


def _reaches(targets: Mapping[str, Set[str]], start: str, goal: str) -> bool:
    seen, pending = {start}, [start]
    while pending and goal not in seen:
        new = targets.get(pending.pop(), frozenset()) - seen
        seen |= new
        pending += new
    return goal in seen
