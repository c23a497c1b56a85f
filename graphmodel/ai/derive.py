"""Cached answers to edges, and to the rules that have judged each record."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import NamedTuple

from graphmodel.ai.cache import CachedAnswer
from graphmodel.ai.request_ids.occurrences import Copy, Occurrence
from graphmodel.ai.request_ids.requests import AiRequest, RuleRequests
from graphmodel.compiler import ir
from graphmodel.diagnostics import Code, Diagnostic, Span, warning
from graphmodel.extraction.constraints import Pair, left_out
from graphmodel.extraction.facts import Facts, Link

_LOOK_BACK = ("earlier", "same_or_earlier")
_position = attrgetter("position")


@dataclass
class Derivation:
    links: dict[str, list[Link]] = field(default_factory=dict)  # by the id of the source's handoff
    checked_by: dict[str, list[str]] = field(default_factory=dict)  # by record id
    unanswered: int = 0  # open requests, counting only rules that have some answer

    def keep_between(self, records: Set[str]) -> None:
        for links in self.links.values():
            links[:] = [it for it in links if it.source in records and it.targets[0] in records]

    def added_to(self, facts: Facts) -> Facts:
        nodes = tuple(
            node._replace(props=node.props | {ir.CHECKED_BY.name: self.checked_by[node.id]})
            if node.id in self.checked_by
            else node
            for node in facts.nodes
        )
        return replace(facts, nodes=nodes, derived=tuple(self.links.get(facts.handoff_id, ())))


class _Claim(NamedTuple):
    """One edge that an answer asks for."""

    source: Copy
    target: Copy
    confidence: float
    rule: ir.AiRule
    answer: CachedAnswer

    @property
    def pair(self) -> Pair:
        return self.rule.edge.ends(self.source.record.id, self.target.record.id)


def derive(
    model: ir.Model,
    surveys: Sequence[RuleRequests],
    answers: Mapping[str, CachedAnswer],
    warnings: list[Diagnostic],
) -> Derivation:
    """Derive a collection's edges."""
    answering = {answer.rule for answer in answers.values()}
    derived = Derivation()
    claims: dict[str, list[_Claim]] = defaultdict(list)
    for rule, requests, targets in (it for it in surveys if it.rule.id in answering):
        derived.unanswered += sum(1 for it in requests if it.candidates and it.id not in answers)
        claims[rule.edge.type] += _claims(rule, requests, targets, answers)
        for occurrence in _judged(rule, requests, targets, answers):
            for copy in occurrence.copies:
                derived.checked_by.setdefault(copy.record.id, []).append(rule.id)
    for names in derived.checked_by.values():
        names.sort()
    for type, wanted in claims.items():
        for claim in _within_constraints(model.relationship(type), wanted, warnings):
            derived.links.setdefault(claim.source.note.id, []).append(_link(claim))
    return derived


def _judged(
    rule: ir.AiRule,
    requests: Sequence[AiRequest],
    targets: Sequence[Occurrence],
    answers: Mapping[str, CachedAnswer],
) -> list[Occurrence]:
    if rule.candidates not in _LOOK_BACK:
        return [it.source for it in requests if it.id in answers or not it.candidates]
    # Only the newest open source matters. Keep two, because one may be the target itself.
    waiting = [it.source for it in requests if it.candidates and it.id not in answers][-2:]
    judged = list(targets)
    for source in reversed(waiting):
        last = _last_eligible(rule, source)
        judged = [it for it in judged if it is source or it.position > last]
    return judged


def _last_eligible(rule: ir.AiRule, source: Occurrence) -> int:
    """The position of the newest handoff in which a backward-looking rule finds targets."""
    return source.position - 1 if rule.candidates == "earlier" else source.position


def _claims(
    rule: ir.AiRule,
    requests: Sequence[AiRequest],
    targets: Sequence[Occurrence],
    answers: Mapping[str, CachedAnswer],
) -> Iterator[_Claim]:
    """Turn answers into edges. An answer names a wording, which many handoffs may repeat.

    Every copy of the record that the rule judges gets an edge, so that none seems in force or
    unresolved. The other end is one record, so that edges do not grow as copies times copies.
    """
    places: dict[str, list[Occurrence]] = defaultdict(list)
    for target in targets:
        places[target.wording].append(target)
    linked: dict[tuple[str, str], int] = {}  # how many copies already have an edge
    for request in requests:
        # One more candidate reopens a request, which must not undo what was found for its source.
        answer = answers.get(request.id) or answers.get(request.source_id)
        if not (answer and answer.targets):
            continue
        source, confidences = request.source, dict(answer.targets)
        for wording in request.candidates:
            if (confidence := confidences.get(wording, -1.0)) < rule.min_confidence:
                continue
            found = places[wording]
            if rule.candidates in _LOOK_BACK:
                end = bisect_right(found, _last_eligible(rule, source), key=_position)
                fresh = found[linked.get((source.wording, wording), 0) : end]
                linked[source.wording, wording] = end - 1 if found[end - 1] is source else end
                ends = [copy for it in reversed(fresh) if it is not source for copy in it.copies]
                pairs = [(source.copies[0], copy) for copy in ends]
            else:
                nearest = _nearest(rule, source, found).copies[0]
                pairs = [(copy, nearest) for copy in source.copies]
            yield from (_Claim(*pair, confidence, rule, answer) for pair in pairs)


def _nearest(rule: ir.AiRule, source: Occurrence, places: Sequence[Occurrence]) -> Occurrence:
    first_eligible = source.position + 1 if rule.candidates == "later" else source.position
    at = bisect_left(places, first_eligible, key=_position)
    start = max(0, at - 1) if rule.candidates == "any" else at
    around = places[start : at + 2]
    others = (it for it in around if it is not source)
    return min(others, key=lambda it: abs(it.position - source.position))


def _within_constraints(
    relationship: ir.Relationship, claims: Sequence[_Claim], warnings: list[Diagnostic]
) -> Iterator[_Claim]:
    """Accept edges from the most confident down, and warn of those that break a constraint.

    `claims` come by rule, then oldest source first, and the stable sort leaves ties that way.
    """
    claims = sorted(claims, key=lambda claim: -claim.confidence)
    problems = left_out(relationship, set(), [claim.pair for claim in claims])
    made, accepted, reported = set(), set(), set()
    for claim in claims:
        source, text = claim.source.record.id, claim.target.record.wording
        if claim.pair in problems:
            # Do not warn if the source already has an edge to another copy of this text.
            key = (claim.answer.request_id, text)
            if (source, text) not in accepted and key not in reported:
                reported.add(key)
                warnings.append(_set_aside(claim, problems[claim.pair]))
        elif claim.pair not in made:  # two rules may ask for one edge
            made.add(claim.pair)
            accepted.add((source, text))
            yield claim


def _set_aside(claim: _Claim, problem: str) -> Diagnostic:
    source, target = claim.source, claim.target
    return warning(
        Code.ANSWER_SET_ASIDE,
        f"{claim.rule.edge.type} to {target.note.path}:{target.record.line_start} (confidence "
        f"{claim.confidence:g}) {problem}, so it was set aside",
        Span(source.note.file, source.record.line_start),
        f"the more confident edges stay; `ai-apply` another answer to {claim.answer.request_id} "
        "to change that",
    )


def _link(claim: _Claim) -> Link:
    rule, source = claim.rule, claim.source.record
    provenance = {
        "confidence": claim.confidence,
        "derived_by_model": claim.answer.model,
        ir.DERIVED_MARK: rule.id,
        "derived_by_version": rule.version,
        "derived_request": claim.answer.request_id,
    }
    lines = source.line_start, source.line_end
    link = Link(rule.edge.type, source.id, (claim.target.record.id,), provenance, rule.id, lines)
    return link._replace(incoming=rule.edge.incoming)
