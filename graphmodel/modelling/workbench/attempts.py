"""What became of each record, section, value and match that a rule came upon."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from graphmodel.compiler import ir
from graphmodel.diagnostics import Diagnostic, Span
from graphmodel.extraction.draft import keyed_id
from graphmodel.extraction.evaluate import Bindings, condition, evaluator, properties
from graphmodel.extraction.facts import Lines, Props, name_key
from graphmodel.extraction.matching import group_text
from graphmodel.extraction.names import texts_of
from graphmodel.extraction.trail import Hit
from graphmodel.extraction.values import to_string
from graphmodel.modelling.workbench.corpus import Corpus, Key, Sample


@dataclass
class Attempt:
    rule: str
    lines: Lines
    span: Span
    text: str  # the whole match, value, record or section
    value: str  # what coverage counts: a rule's `value`, or the heading above a record
    bindings: Bindings
    # What stopped it: an empty `group`, `when`, or a `ref` that names nothing or its own node.
    stop: Literal["group", "when", "ref"] | None = None
    node: str | None = None
    edge_props: Props = field(default_factory=dict)
    gives: dict[Key, Props] = field(default_factory=dict)  # before other places have their say
    names: dict[str, Diagnostic | None] = field(default_factory=dict)  # and why one has no edge


class Loss(NamedTuple):
    """A property to which another place gives another value, and wins."""

    key: Key
    name: str
    own: Any
    kept: Any


def losses(corpus: Corpus, attempt: Attempt) -> Iterator[Loss]:
    for key, props in attempt.gives.items():
        kept = corpus.items[key].props
        yield from (
            Loss(key, n, own, kept.get(n)) for n, own in props.items() if own != kept.get(n)
        )


def nulls(rule: ir.Rule, attempt: Attempt) -> Iterator[ir.Assignment]:
    """The properties that a function left null although it was given all its values."""
    if attempt.stop or isinstance(rule, ir.AiRule):
        return
    node = attempt.gives.get(attempt.node or "", {})
    if not isinstance(rule, ir.DocumentRule):
        parts = [*((make, node) for make in ir.nodes_of(rule)), (rule.edge, attempt.edge_props)]
    elif attempt.lines and rule.sections:
        parts = [(rule.sections.node, node)]
    else:
        own = (each.node for each in rule.sets if each.set == attempt.bindings.handoff.set)
        parts = [(next(own, rule.files[0]), node)]
    for make, given in parts:
        for each in make.props:
            if each.name not in given and _is_given_all(each.value, attempt.bindings):
                yield each


def _is_given_all(expr: ir.Expr, bindings: Bindings) -> bool:
    """False too where the model itself may choose null."""
    if isinstance(expr, ir.Call):
        return all(_is_given_all(arg, bindings) for arg in expr.args)
    return evaluator(expr)(bindings) is not None


class Attempts:
    """Those of one rule. The expressions are evaluated again, for each hit by itself."""

    def __init__(self, corpus: Corpus, rule: ir.Rule) -> None:
        self._corpus, self._rule = corpus, rule
        if not isinstance(rule, ir.DocumentRule):
            self._nodes = [
                (corpus.model.node(make.type), properties(make)) for make in ir.nodes_of(rule)
            ]
            self._edge_props = properties(rule.edge)
        self._ref = [evaluator(rule.to.name)] if ir.has_lookup(rule) and rule.to else []

    def of(self, document: Sample) -> list[Attempt]:
        rule = self._rule
        if isinstance(rule, ir.AiRule):
            return list(self._asked(rule, document))
        hits = [hit for hit in document.trail.hits if hit.rule == rule.id]
        if isinstance(rule, ir.DocumentRule):
            return list(self._parts(rule, document, hits))
        return [self._attempt(rule, document, hit) for hit in hits]

    def _attempt(
        self,
        rule: ir.RecordRule | ir.MetadataRule | ir.HandoffRefRule | ir.PatternRule,
        document: Sample,
        hit: Hit,
    ) -> Attempt:
        bindings = hit.bindings
        if isinstance(rule, ir.RecordRule):
            text, value = bindings.record.text, bindings.record.section
        else:
            text = value = "" if bindings.value is None else to_string(bindings.value)
        if isinstance(rule, ir.PatternRule):
            text = (
                bindings.link.written
                if rule.over == "links"
                else group_text(bindings.match, 0) or ""
            )
        attempt = Attempt(rule.id, hit.lines, document.span(hit.lines), text, value, bindings)
        if not hit.kept:
            is_empty = isinstance(rule, ir.PatternRule) and not (value or rule.over == "links")
            attempt.stop = "group" if is_empty else "when"
            return attempt
        attempt.edge_props = self._edge_props(bindings)
        for type, node_props in self._nodes:
            props = node_props(bindings)
            attempt.node = id = keyed_id(type, props) if type.key else bindings.record.id
            attempt.gives[id] = props
            for at in hit.starts:
                start, end = rule.edge.ends(at, id)
                attempt.gives[rule.edge.type, start, end] = attempt.edge_props
        if not attempt.node:
            self._link(attempt, hit.starts[0])
        return attempt

    def _link(self, attempt: Attempt, origin: str) -> None:
        for name in texts_of(attempt.bindings, self._ref) if self._ref else [attempt.value]:
            outcome = self._corpus.links.get((attempt.rule, origin, name_key(name)))
            if isinstance(outcome, Diagnostic):
                attempt.names[name] = outcome
            elif outcome:
                attempt.names[name], attempt.gives[outcome] = None, attempt.edge_props
        attempt.stop = None if attempt.names else "ref"

    def _parts(self, rule: ir.DocumentRule, document: Sample, hits: list[Hit]) -> Iterator[Attempt]:
        """The document itself, and then its sections."""
        handoff, facts = document.handoff, document.facts
        (own, kind, *_), bindings = facts.nodes[0], Bindings(handoff)
        whole = Attempt(rule.id, (), document.span(()), handoff.path, kind, bindings, node=own)
        for node in (*facts.shared_nodes, *facts.nodes):
            if node.rule == rule.id and not node.lines:
                whole.gives[node.id] = node.props
        edges = [edge for edge in facts.edges if edge.rule == rule.id]
        whole.gives |= {edge[:3]: edge.props for edge in edges if not edge.lines}
        yield whole
        by_lines = {edge.lines: edge for edge in edges}
        for hit in hits:
            span, text = document.span(hit.lines), hit.bindings.section.text
            attempt = Attempt(rule.id, hit.lines, span, text, "", hit.bindings, "when")
            if hit.kept:
                edge = by_lines[hit.lines]
                id = edge.target if edge.source == own else edge.source
                made = self._corpus.items[id]
                attempt.stop, attempt.node, attempt.value = None, id, made.type
                attempt.edge_props = edge.props
                attempt.gives = {id: made.props, edge[:3]: edge.props}
            yield attempt

    def _asked(self, rule: ir.AiRule, document: Sample) -> Iterator[Attempt]:
        """The records that the rule asks about, with the edges that cached answers give them."""
        when, items = condition(rule.when), self._corpus.items
        sources = {
            each.id for each in self._corpus.model.record_rules if each.node.type in rule.sources
        }
        derived = [link for link in document.facts.derived or () if link.rule == rule.id]
        for hit in (hit for hit in document.trail.hits if hit.kept and hit.rule in sources):
            record, span = hit.bindings.record, document.span(hit.lines)
            attempt = Attempt(rule.id, hit.lines, span, record.text, record.section, hit.bindings)
            attempt.stop, attempt.node = (None, record.id) if when(hit.bindings) else ("when", None)
            for link in (link for link in derived if link.source == record.id):
                keys = ((link.type, *link.ends(target)) for target in link.targets)
                attempt.gives |= {key: items[key].props for key in keys if key in items}
            yield attempt
