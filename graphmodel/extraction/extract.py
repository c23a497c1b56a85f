"""The deterministic rules, prepared once for a model and then run on each handoff."""

from __future__ import annotations

from itertools import pairwise

from graphmodel.compiler import ir
from graphmodel.diagnostics import Code, Span, error
from graphmodel.extraction import names
from graphmodel.extraction.draft import Draft, Step, attacher, keyed_maker
from graphmodel.extraction.evaluate import condition, properties
from graphmodel.extraction.facts import Facts, Link, Node
from graphmodel.extraction.keys import keying
from graphmodel.extraction.patterns import keyed_pattern
from graphmodel.extraction.sections import section_step
from graphmodel.extraction.trail import Trail
from graphmodel.handoffs.handoff import Handoff
from graphmodel.handoffs.references import candidate_paths
from graphmodel.sources import ids


class Extractor:
    def __init__(self, model: ir.Model) -> None:
        self.model = model
        types = ((each, model.node(each.node.type)) for each in model.document.sets)
        self._keying = {each.set: keying(type, each.node) for each, type in types if type.key}
        self._steps = [self._document(model.document), self._records(model.record_rules)]
        if model.cited_types or model.linked_types or any(node.known_as for node in model.nodes):
            self._steps.append(names.known_as(model))
        if model.document.sections:
            self._steps.append(section_step(model, model.document.sections))
        for rule in model.rules:
            match rule:
                case ir.MetadataRule():
                    self._steps.append(self._metadata(rule))
                case ir.HandoffRefRule(to=None):
                    self._steps.append(self._handoff_ref(rule))
                case ir.PatternRule(node=ir.Make() as node):
                    self._steps.append(keyed_pattern(model, rule, node))
                case ir.HandoffRefRule(to=ir.Lookup() as to):
                    self._steps.append(names.field_references(model, rule, to))
                case ir.PatternRule(to=ir.Lookup() as to):
                    self._steps.append(names.pattern_references(model, rule, to))
                case ir.DocumentRule() | ir.RecordRule() | ir.AiRule():
                    pass  # the first two always run first; `facts.ai` needs a whole collection

    def extract(
        self, handoff: Handoff, derived: tuple[Link, ...] | None = None, trail: Trail | None = None
    ) -> Facts:
        if not (handoff.set or self.model.document.handoff):
            message = "this file is in none of the model's document sets"
            hint = "add it to an `include` under `documents:`, or use a model of handoffs"
            raise error(Code.BAD_USAGE, message, Span(handoff.file), hint)
        file_id, keyed = handoff.id, None
        if handoff.set in self._keying:
            handoff, keyed = self._keying[handoff.set](handoff)
        draft = Draft(handoff, self.model.document_node(handoff.set).type, trail)
        draft.is_keyed = handoff.id != file_id
        for step in self._steps:
            step(draft)
        date = handoff.metadata.get("date")
        return Facts(
            handoff_id=file_id,
            collection_id=handoff.collection_id,
            key=handoff.key,
            date=date if isinstance(date, str) else None,
            file=handoff.file,
            nodes=tuple(draft.nodes),
            shared_nodes=tuple(draft.shared_nodes.values()),
            edges=tuple(draft.edges.values()),
            shared_edges=tuple(draft.shared_edges.values()),
            links=tuple(draft.links),
            derived=derived,
            fields=tuple(sorted(handoff.metadata)),
            header_fields=tuple(sorted(handoff.header_fields)),
            warnings=tuple(draft.warnings),
            project_id=handoff.project_id,
            names=tuple(draft.names),
            references=tuple(draft.references.values()),
            keyed=keyed,
        )

    def _document(self, rule: ir.DocumentRule) -> Step:
        project = properties(rule.project)
        of_sets = {each.set: (each, properties(each.node)) for each in rule.sets}
        series = [(made.type, properties(made)) for made in (rule.handoff, rule.session) if made]
        edges = [made for made in (rule.session_edge, rule.handoff_edge) if made]

        def step(draft: Draft) -> None:
            h = draft.handoff
            # Handoffs give each collection a project node. Without them, all sets share one.
            id = h.collection_id
            if h.project_id and not series:
                id = ids.stable_id("project", h.project_id)
            shared = Node(id, rule.project.type, project(draft), rule.id)
            draft.shared_nodes[shared.id] = shared
            if h.set in of_sets:
                made, props = of_sets[h.set]
                draft.nodes.append(Node(h.id, made.node.type, props(draft), rule.id))
                if made.edge:
                    draft.join(made.edge, shared.id, h.id, {}, rule.id)
                return
            for id, (type, props) in zip((h.id, h.session_id), series, strict=True):
                draft.nodes.append(Node(id, type, props(draft), rule.id))
            for edge, ends in zip(edges, pairwise((shared.id, h.session_id, h.id)), strict=True):
                draft.join(edge, *ends, {}, rule.id)

        return step

    def _records(self, rules: tuple[ir.RecordRule, ...]) -> Step:
        by_type = {
            r.record_type: (r, condition(r.when), properties(r.node), properties(r.edge))
            for r in rules
        }
        documents = {rule.record_type: self.model.documents_with(rule.edge) for rule in rules}

        def step(draft: Draft) -> None:
            for record in draft.handoff.records:
                if draft.type not in documents.get(record.type, ()):
                    continue
                rule, when, node_props, edge_props = by_type[record.type]
                draft.record = record
                type, lines = rule.node.type, (record.line_start, record.line_end)
                if draft.keeps(rule.id, when(draft), lines):
                    draft.records.append((type, record))
                    draft.nodes.append(Node(record.id, type, node_props(draft), rule.id, lines))
                    props = edge_props(draft)
                    draft.join(rule.edge, draft.handoff.id, record.id, props, rule.id, lines)

        return step

    def _metadata(self, rule: ir.MetadataRule) -> Step:
        when, make = condition(rule.when), keyed_maker(self.model, rule.node, rule.edge)
        documents = self.model.documents_with(rule.edge)
        attach = attacher(self.model, rule, rule.node)

        def step(draft: Draft) -> None:
            starts = [draft.handoff.id] if draft.type in documents else []
            if rule.from_rule:
                starts = [parent.id for parent in draft.made_by(rule.from_rule)]
            values, lines = draft.values(rule.field)
            for draft.value in values if starts else ():
                if draft.keeps(rule.id, when(draft), lines, starts):
                    made = make(draft)
                    for start in starts:
                        attach(draft, start, made, lines)

        return step

    def _handoff_ref(self, rule: ir.HandoffRefRule) -> Step:
        when, edge_props = condition(rule.when), properties(rule.edge)
        documents = self.model.documents_with(rule.edge)

        def step(draft: Draft) -> None:
            if draft.type not in documents:
                return
            h = draft.handoff
            values, lines = draft.values(rule.field)
            for draft.value in values:
                if draft.keeps(rule.id, when(draft), lines):
                    paths = candidate_paths(h, draft.value)
                    targets = tuple(ids.handoff_id(h.collection_id, path) for path in paths)
                    props = edge_props(draft)
                    link = Link(rule.edge.type, h.id, targets, props, rule.id, lines, draft.value)
                    draft.links.append(link._replace(incoming=rule.edge.incoming))

        return step
