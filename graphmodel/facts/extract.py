"""The deterministic rules, prepared once for a model and then run on each handoff."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from graphmodel.compiler import ir
from graphmodel.diagnostics import Code, Diagnostic, Span, warning
from graphmodel.facts.evaluate import Bindings, condition, properties
from graphmodel.facts.facts import Edge, Facts, Lines, Link, Node, Props
from graphmodel.facts.matching import Matcher, group_text
from graphmodel.handoffs import ids
from graphmodel.handoffs.handoff import Handoff, Record
from graphmodel.handoffs.markdown.headings import heading_matches
from graphmodel.handoffs.references import candidate_paths

# Of one rule in one text. A pasted log may pass either; the rest of it is then not searched.
MAX_MATCHES = 200_000
MAX_NODES = 10_000


class _Draft(Bindings):
    """The facts of one handoff so far. Where two places give one property, the first wins."""

    __slots__ = (
        "edges",
        "links",
        "made",
        "nodes",
        "records",
        "shared_edges",
        "shared_nodes",
        "warnings",
    )

    def __init__(self, handoff: Handoff) -> None:
        super().__init__(handoff)
        self.nodes: list[Node] = []
        self.shared_nodes: dict[str, Node] = {}
        self.edges: dict[tuple[str, str, str], Edge] = {}
        self.shared_edges: dict[tuple[str, str, str], Edge] = {}
        self.links: list[Link] = []
        self.records: list[tuple[str, Record]] = []  # those that became nodes, with their type
        self.made: dict[str, list[str]] = {}  # node ids by metadata rule, for `from_rule`
        self.warnings: list[Diagnostic] = []

    def values(self, field: str) -> tuple[list[Any], Lines]:
        value, line = self.handoff.metadata.get(field), self.handoff.metadata_lines.get(field)
        values = [] if value is None else value if isinstance(value, list) else [value]
        return values, (line, line) if line else ()


_Step = Callable[[_Draft], None]
_Made = tuple[str, Props, Props]  # a keyed node's id and properties, and those of the edge to it


class Extractor:
    def __init__(self, model: ir.Model) -> None:
        self.model = model
        self._steps = [self._document(model.document), self._records(model.record_rules)]
        for rule in model.rules:
            match rule:
                case ir.MetadataRule():
                    self._steps.append(self._metadata(rule))
                case ir.HandoffRefRule():
                    self._steps.append(self._handoff_ref(rule))
                case ir.PatternRule():
                    self._steps.append(self._pattern(rule))
                case ir.DocumentRule() | ir.RecordRule() | ir.AiRule():
                    pass  # the first two always run first; `facts.ai` needs a whole collection

    def extract(self, handoff: Handoff, derived: tuple[Link, ...] | None = None) -> Facts:
        draft = _Draft(handoff)
        for step in self._steps:
            step(draft)
        date = handoff.metadata.get("date")
        return Facts(
            handoff_id=handoff.id,
            collection_id=handoff.collection_id,
            path=handoff.path,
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
        )

    def _document(self, rule: ir.DocumentRule) -> _Step:
        project, session, document = map(properties, (rule.project, rule.session, rule.handoff))

        def step(draft: _Draft) -> None:
            h = draft.handoff
            draft.nodes += (
                Node(h.id, rule.handoff.type, document(draft), rule.id),
                Node(h.session_id, rule.session.type, session(draft), rule.id),
            )
            shared = Node(h.collection_id, rule.project.type, project(draft), rule.id)
            draft.shared_nodes[shared.id] = shared
            for key in (
                (rule.session_edge.type, h.collection_id, h.session_id),
                (rule.handoff_edge.type, h.session_id, h.id),
            ):
                draft.edges[key] = Edge(*key, {}, rule.id)

        return step

    def _records(self, rules: tuple[ir.RecordRule, ...]) -> _Step:
        by_type = {
            r.record_type: (r, condition(r.when), properties(r.node), properties(r.edge))
            for r in rules
        }

        def step(draft: _Draft) -> None:
            for record in draft.handoff.records:
                if record.type not in by_type:
                    continue
                rule, when, node_props, edge_props = by_type[record.type]
                draft.record = record
                if when(draft):
                    type, lines = rule.node.type, (record.line_start, record.line_end)
                    draft.records.append((type, record))
                    draft.nodes.append(Node(record.id, type, node_props(draft), rule.id, lines))
                    key = rule.edge.type, draft.handoff.id, record.id
                    draft.edges[key] = Edge(*key, edge_props(draft), rule.id, lines)

        return step

    def _metadata(self, rule: ir.MetadataRule) -> _Step:
        when, make = condition(rule.when), self._made(rule)

        def step(draft: _Draft) -> None:
            made = draft.made[rule.id] = []
            starts = draft.made[rule.from_rule] if rule.from_rule else [draft.handoff.id]
            edges = draft.shared_edges if rule.from_rule else draft.edges
            values, lines = draft.values(rule.field)
            for draft.value in values if starts else ():
                if when(draft):
                    id, props, edge_props = make(draft)
                    made.append(id)
                    _add(draft.shared_nodes, id, Node(id, rule.node.type, props, rule.id, lines))
                    for start in starts:
                        edge = Edge(rule.edge.type, start, id, edge_props, rule.id, lines)
                        _add(edges, edge[:3], edge)

        return step

    def _handoff_ref(self, rule: ir.HandoffRefRule) -> _Step:
        when, edge_props = condition(rule.when), properties(rule.edge)

        def step(draft: _Draft) -> None:
            h = draft.handoff
            values, lines = draft.values(rule.field)
            for draft.value in values:
                if when(draft):
                    paths = candidate_paths(h, draft.value)
                    targets = tuple(ids.handoff_id(h.collection_id, path) for path in paths)
                    props = edge_props(draft)
                    link = Link(rule.edge.type, h.id, targets, props, rule.id, lines, draft.value)
                    draft.links.append(link)

        return step

    def _pattern(self, rule: ir.PatternRule) -> _Step:
        matcher, when, make = Matcher(rule.regex), condition(rule.when), self._made(rule)
        # A project mentions the same things again and again. Where a rule reads nothing but the
        # match and the project, an equal match gives an equal result.
        expressions = [rule.when, *(a.value for a in (*rule.node.props, *rule.edge.props))]
        names = {name.partition(".")[0] for e in expressions if e for name in ir.names_in(e)}
        repeatable = names <= {"value", "match", "project"}
        projects: dict[object, dict[object, tuple[int, _Made] | None]] = {}

        def evaluate(draft: _Draft, data: bytes, start: int) -> tuple[int, _Made] | None:
            """What a match makes, and how many lines into the match its value stands."""
            draft.match = match = matcher.with_groups(data, start)
            draft.value = group_text(match, rule.group)
            if not (draft.value and when(draft)):
                return None
            return data.count(b"\n", start, matcher.start_of(match, rule.group)), make(draft)

        def scan(draft: _Draft, source: str, text: str, line: int, last: int | None) -> None:
            """A record's matches cite the record (`last` is set); a document's, their own line."""
            data, seen, handoff = text.encode(), 0, draft.handoff
            spans, first = matcher.spans(data, MAX_MATCHES + 1), line
            most_edges = len(draft.edges) + MAX_NODES
            project = handoff.collection_id, handoff.project_id
            results = projects.setdefault(project, {}) if spans and repeatable else {}
            for count, (start, end) in enumerate(spans):
                if count == MAX_MATCHES or len(draft.edges) == most_edges:
                    at = first if last else first + data.count(b"\n", 0, start)
                    draft.warnings.append(_too_many(rule, Span(handoff.file, at)))
                    break
                # RE2 looks one byte past each end of a match at most, for `\b`, `^` and `$`.
                key = data[max(start - 1, 0) : start], data[start:end], data[end : end + 1]
                if key not in results:
                    results[key] = evaluate(draft, data, start)
                if result := results[key]:
                    below, (id, props, edge_props) = result
                    if last is None:
                        line, seen = line + data.count(b"\n", seen, start), start
                    lines = (line, last) if last else (line + below, line + below)
                    _add(draft.shared_nodes, id, Node(id, rule.node.type, props, rule.id, lines))
                    edge = Edge(rule.edge.type, source, id, edge_props, rule.id, lines)
                    _add(draft.edges, edge[:3], edge)

        def step(draft: _Draft) -> None:
            records = [record for type, record in draft.records if type in rule.sources]
            if matcher.may_match_any([record.text for record in records]):
                for record in records:
                    draft.record = record
                    scan(draft, record.id, record.text, record.line_start, record.line_end)
            if rule.document:
                for line, text in _parts(draft.handoff, rule.sections):
                    scan(draft, draft.handoff.id, text, line, None)

        return step

    def _made(self, rule: ir.MetadataRule | ir.PatternRule) -> Callable[[_Draft], _Made]:
        node = self.model.node(rule.node.type)
        node_props, edge_props = properties(rule.node), properties(rule.edge)
        return lambda draft: (keyed_id(node, props := node_props(draft)), props, edge_props(draft))


def _too_many(rule: ir.PatternRule, span: Span) -> Diagnostic:
    message = (
        f"rule {rule.id} stops here: in one text it takes {MAX_NODES:,} different values "
        f"and {MAX_MATCHES:,} matches at most"
    )
    return warning(Code.LIMIT, message, span, "if this is a log, move it to a file of its own")


def keyed_id(node: ir.NodeType, props: Props) -> str:
    """From the type and its key alone, so that it is equal on every machine."""
    parts = []
    for name in node.key:
        value = props[name]
        items = value if isinstance(value, list) else [value]
        parts += [name, type(value).__name__, "".join(f"{len(str(i))}:{i}" for i in items)]
    return ids.stable_id("key", node.id, *parts)


def _add(found: dict[Any, Any], key: object, new: Node | Edge) -> None:
    old = found.setdefault(key, new)
    if old is not new:
        known = new.lines == old.lines[-2:] or len(old.lines) >= 200
        lines = old.lines if known else old.lines + new.lines
        props = old.props if new.props is old.props else new.props | old.props
        found[key] = old._make((*old[:-3], props, old.rule, lines))


def _parts(handoff: Handoff, headings: tuple[str, ...]) -> Iterator[tuple[int, str]]:
    """The first line and the text of each part of the document that a rule reads."""
    if handoff.text is None:
        return
    if not headings:
        yield 1, handoff.text
        return
    lines, done = handoff.text.split("\n"), 0
    for section in handoff.sections:
        if section.line_start > done and any(heading_matches(section.heading, h) for h in headings):
            done = section.line_end
            yield section.line_start, "\n".join(lines[section.line_start - 1 : done])
