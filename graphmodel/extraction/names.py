"""`known_as` and `to`: the names that a handoff gives its nodes, and those that it refers to."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, partial

from graphmodel.compiler import ir
from graphmodel.extraction import citations, paths
from graphmodel.extraction.draft import Draft, Step
from graphmodel.extraction.evaluate import Bindings, Evaluator, condition, evaluator, properties
from graphmodel.extraction.facts import NodeName, Props, Reference, as_list, name_key
from graphmodel.extraction.patterns import Scanner


def known_as(model: ir.Model) -> Step:
    expressions = {node.id: list(map(evaluator, node.known_as)) for node in model.nodes}
    cited, linked = model.cited_types, model.linked_types
    whole = [it for it in model.headings if it.unit == "document"]

    def names(draft: Draft, id: str, type: str, line: int | None) -> Iterator[NodeName]:
        return (NodeName(id, type, text, line) for text in texts_of(draft, expressions[type]))

    def step(draft: Draft) -> None:
        draft.names += names(draft, draft.handoff.id, draft.type, None)
        # A record that is a whole file is found by its path too.
        of_files = [
            it.record_type for it in whole if draft.handoff.set in (it.sets or [draft.handoff.set])
        ]
        wholes = [(type, it.id) for type, it in draft.records if it.type in of_files]
        for type, id in [(draft.type, draft.handoff.id), *wholes]:
            if type in linked:
                draft.names += (NodeName(id, type, it) for it in paths.names_of(draft.handoff))
        for type, record in draft.records:
            if expressions[type]:
                draft.record = record
                draft.names += names(draft, record.id, type, record.line_start)
        if records := [(type, record) for type, record in draft.records if type in cited]:
            draft.names += citations.names_of(draft.handoff, draft.type, records)

    return step


def field_references(model: ir.Model, rule: ir.HandoffRefRule, to: ir.Lookup) -> Step:
    when, name, edge_props = condition(rule.when), evaluator(to.name), properties(rule.edge)
    documents, reference = model.documents_with(ir.edge_of(rule)), _referring(rule, to)

    def step(draft: Draft) -> None:
        if draft.type not in documents:
            return
        values, lines = draft.values(rule.field)
        for draft.value in values:
            for text in texts_of(draft, [name]) if draft.keeps(rule.id, when(draft), lines) else ():
                new = reference(draft.handoff.id, text, props=edge_props(draft), lines=lines[:2])
                draft.refer(new, name_key(text))

    return step


def pattern_references(model: ir.Model, rule: ir.PatternRule, to: ir.Lookup) -> Step:
    name, edge_props, is_links = evaluator(to.name), properties(rule.edge), rule.over == "links"

    def make(draft: Draft) -> tuple[tuple[str, ...], Props]:
        texts = _texts(draft, [name])
        if is_links:
            texts = [text for text in texts if not paths.is_url(draft.link, text.strip())]
        return (_each_once(texts), edge_props(draft)) if texts else ((), {})

    scanner, reference = Scanner(model, rule, make), _referring(rule, to)

    def step(draft: Draft) -> None:
        folder = paths.folder_of(draft.handoff) if rule.over else None
        # A text usually holds the name of its own node, and that is no link.
        own = cache(
            lambda: {(n.node, name_key(n.text)) for n in draft.names if n.type in to.targets}
        )
        for origin, (texts, props), lines in scanner.results(draft):
            for text in texts:
                key = name_key(text)
                if not is_links and (origin, key) in own():
                    continue
                new = reference(origin, text, props=props, lines=lines[:2], folder=folder)
                if is_links and not paths.is_page(draft.link, text, folder or ""):
                    new = new._replace(missing="ignore")
                draft.refer(new, key)

    return step


def _referring(rule: ir.HandoffRefRule | ir.PatternRule, to: ir.Lookup) -> partial[Reference]:
    """What all references of a rule share."""
    return partial(
        Reference,
        rule.edge.type,
        to=to.targets,
        rule=rule.id,
        missing=to.missing,
        incoming=ir.edge_of(rule).incoming,
        cites=to.citations,
    )


def texts_of(bindings: Bindings, expressions: list[Evaluator]) -> tuple[str, ...]:
    """The names that these give, each once."""
    return _each_once(_texts(bindings, expressions))


def _texts(bindings: Bindings, expressions: list[Evaluator]) -> list[str]:
    return [str(value) for each in expressions for value in as_list(each(bindings))]


def _each_once(texts: list[str]) -> tuple[str, ...]:
    by_key: dict[str, str] = {}
    for text in texts:
        if key := name_key(text):
            by_key.setdefault(key, text.strip())
    return tuple(by_key.values())
