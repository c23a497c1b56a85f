"""A model, or one of its rules, in words or as a Mermaid diagram."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from textwrap import indent
from typing import Any

from msgspec.structs import fields

from graphmodel.compiler import ir, statements
from graphmodel.compiler.meaning import Meaning, RecordType
from graphmodel.compiler.plan import Plan
from graphmodel.compiler.roles import metadata_rule
from graphmodel.diagnostics import Code, error, suggest

_PRECEDENCE = {"or": 1, "and": 2, "not": 3} | dict.fromkeys(
    ("==", "!=", "<", "<=", ">", ">=", "in"), 4
)
_ARITHMETIC = {"+": 5, "-": 5, "*": 6, "/": 6}
# The fields of a rule that have words of their own.
_TOLD = ("record_type", "field", "sources", "document", "set_documents", "node", "edge", "to")


def find_rule(model: ir.Model, id: str) -> ir.Rule:
    rules = {rule.id: rule for rule in model.rules}
    if id not in rules:
        raise error(Code.UNDECLARED_NAME, f"the model has no rule `{id}`", None, suggest(id, rules))
    return rules[id]


def explain_model(plan: Plan, meaning: Meaning) -> str:
    model = plan.model
    made = [rule.record_type for rule in model.record_rules]
    sections: dict[str, Sequence[Sequence[str]]] = {
        "Documents": [(each.id, settings(each)) for each in model.documents],
        "Nodes": [(n.id, describe_node(n), *_typed(n.properties)) for n in model.nodes],
        "Relationships": [
            (r.id, describe_relationship(r), *_typed(r.properties)) for r in model.relationships
        ],
        "Rules": [(r.id, f"{r.kind}: {_reads(r)} => {_makes(r)}") for r in model.rules],
        "Headings": [(h.record_type, settings(h)) for h in model.headings],
        "Metadata": [(f.name, describe_field(f)) for f in model.fields],
        "Warnings": model.warnings,
        "Records": [(type, _describe_record(meaning.types[type])) for type in made],
        "Questions": [
            (q.name, q.description)
            for q in meaning.questions
            if q.record_type in (*made, None) and (not q.field or metadata_rule(model, q.field))
        ],
        "Briefing": [
            (s.title, f"{s.record_type or s.query or ', '.join(s.roles)}; share {s.share}")
            for s in meaning.briefing
            if model.document.handoff or not s.roles
        ],
        "Queries": [(query.name, query.description) for query in model.queries],
    }
    parts = [f"Model {plan.model_version}\n{model.description}".strip()]
    parts += [f"{title}\n{_table(rows)}" for title, rows in sections.items() if rows]
    return "\n\n".join(parts) + "\n"


def explain_rule(plan: Plan, id: str) -> str:
    model, rule = plan.model, find_rule(plan.model, id)
    lines = [f"Rule {rule.id} ({rule.kind})", *filter(None, [rule.description])]
    lines += ["", "Reads", f"  {_reads(rule)}", *(f"  {detail}" for detail in _details(rule))]
    lines += ["", "Makes"]
    for make in ir.nodes_of(rule):
        node = model.node(make.type)
        lines += [f"  node {node.id} {describe_node(node)}", *_props(make)]
    for (starts, ends), make in zip(ends_of(model, rule), ir.edges_of(rule), strict=True):
        lines += [f"  edge ({'|'.join(starts)})-[:{make.type}]->({'|'.join(ends)})", *_props(make)]
        if isinstance(rule, ir.AiRule):
            lines += [f"    {each}" for each in _typed(ir.PROVENANCE)]
    owns, deletes = _ownership(rule)
    names = set(_statement_names(rule))
    for make in (it for it in ir.nodes_of(rule) if it.type in model.external_nodes):
        owns = f"The document owns the edge, and never the node (missing: {make.missing})."
        deletes = "The edge when the value goes. The embedded graph has neither edge nor node."
        names = {statements.merge_external_name(rule.id), "delete_external"}
    lines += ["", "Owns", f"  {owns}", "", "Deletes", f"  {deletes}"]
    lines += ["", f"Cypher ({plan.engine})"]
    for statement in sorted(plan.statements, key=lambda s: not s.name.startswith("create")):
        if statement.name in names:
            lines += [f"  // {statement.name}"]
            lines += [f"  // ${name}: {type}" for name, type in statement.parameters]
            lines += [indent(statement.cypher, "  "), ""]
    return "\n".join(lines)


def mermaid(model: ir.Model, rule: str | None = None) -> str:
    """Shared nodes are rounded, containment is thick and derived edges are dotted."""
    rules = [find_rule(model, rule)] if rule else model.rules
    edges = {
        (start, make.type, end): isinstance(each, ir.AiRule)
        for each in rules
        for (starts, ends), make in zip(ends_of(model, each), ir.edges_of(each), strict=True)
        for start in starts
        for end in ends
    }
    used = {node for start, _, end in edges for node in (start, end)}
    lines = ["flowchart LR"]
    for node in (node for node in model.nodes if node.id in used):
        rows = "<br/>".join([node.id, f":{':'.join(node.labels)}", *_typed(node.properties)])
        text = f'"{rows}"'
        lines.append(f"  n_{node.id}([{text}])" if node.shared else f"  n_{node.id}[{text}]")
    for (start, type, end), derived in edges.items():
        arrow = "-.->" if derived else "==>" if model.relationship(type).containment else "-->"
        rows = "<br/>".join([type, *_typed(model.relationship(type).properties)])
        lines.append(f'  n_{start} {arrow}|"{rows}"| n_{end}')
    return "\n".join(lines) + "\n"


def ends_of(model: ir.Model, rule: ir.Rule) -> list[tuple[Sequence[str], Sequence[str]]]:
    """The node types at which each edge of a rule starts and ends."""
    joined = zip(ir.edges_of(rule), _joined(model, rule), strict=True)
    return [edge.ends(*ends) for edge, ends in joined]


def _joined(model: ir.Model, rule: ir.Rule) -> list[tuple[Sequence[str], Sequence[str]]]:
    made = [make.type for make in ir.nodes_of(rule)]
    match rule:
        case ir.DocumentRule():
            project = [rule.project.type]
            ends: list[tuple[Sequence[str], Sequence[str]]] = []
            if rule.session:
                ends += (
                    (project, [rule.session.type]),
                    ([rule.session.type], model.document_types[:1]),
                )
            ends += [(project, [each.node.type]) for each in rule.sets if each.edge]
            if rule.sections:
                ends.append((model.documents_with(rule.sections.edge), [rule.sections.node.type]))
            return ends
        case ir.MetadataRule() | ir.PatternRule() if rule.from_rule:
            return [([ir.nodes_of(find_rule(model, rule.from_rule))[0].type], made)]
        case ir.RecordRule() | ir.MetadataRule():
            return [(model.documents_with(rule.edge), made)]
        case ir.HandoffRefRule():
            starts = model.documents_with(ir.edge_of(rule))
            return [(starts, rule.to.targets if rule.to else starts)]
        case ir.PatternRule():
            read = [*model.documents_read_by(rule), *rule.sources]
            return [(read, rule.to.targets if rule.to else made)]
        case ir.AiRule():
            return [(rule.sources, rule.targets)]


def show(expr: ir.Expr, outer: int = 0) -> str:
    """An expression as a model would write it."""
    match expr:
        case ir.Const(value=str(text)):
            return "'" + text.replace("'", "''") + "'"
        case ir.Const():
            return "null" if expr.value is None else str(expr.value).lower()
        case ir.Name():
            return expr.name.replace("handoff.", "document.")
        case ir.Call(function=name, args=(left, right)) if name in _ARITHMETIC:
            level = _ARITHMETIC[name]
            text = f"{show(left, level)} {name} {show(right, level + 1)}"
            return f"({text})" if level < outer else text
        case ir.Call(function=name) if name in _PRECEDENCE:
            args = [show(arg, _PRECEDENCE[name] + (name not in ("and", "or"))) for arg in expr.args]
            text = f"not {args[0]}" if name == "not" else f" {name} ".join(args)
            return f"({text})" if _PRECEDENCE[name] < outer else text
        case ir.Call():
            text = ", ".join(map(show, expr.args))
            return f"[{text}]" if expr.function == "list" else f"{expr.function}({text})"


def shown(value: Any) -> str:
    """Any value of the IR."""
    if isinstance(value, ir.Expr):
        return show(value)
    if isinstance(value, tuple):
        return f"[{', '.join(map(shown, value))}]"
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)


def stated(entry: ir.Value) -> Iterator[tuple[str, Any]]:
    """The fields that are not at their default, so that a new key shows with no further code."""
    for field in fields(entry):
        if (value := getattr(entry, field.name)) != field.default and field.name != "description":
            yield field.name, value


def _each_setting(entry: ir.Value, *told: str) -> Iterator[str]:
    """Under the model's keys, without the entry's name and the fields that are already `told`."""
    for name, value in list(stated(entry))[1:]:
        if value and name not in told:
            yield ir.key_of(name) if value is True else f"{ir.key_of(name)} {shown(value)}"


def settings(entry: ir.Value, *told: str) -> str:
    return ", ".join(_each_setting(entry, *told))


def describe_field(field: ir.Field) -> str:
    type = "list of strings" if field.is_list else field.type
    values = [f"one_of {shown(tuple(dict(field.one_of)))}"] * bool(field.one_of)
    return ", ".join([type, *values, *_each_setting(field, "type", "is_list", "one_of")])


def describe_node(node: ir.NodeType) -> str:
    return f":{':'.join(node.labels)}, {settings(node, 'labels', 'properties')}"


def describe_relationship(r: ir.Relationship) -> str:
    limits = _each_setting(r, "sources", "targets", "shared", "properties")
    return ", ".join([f"{'|'.join(r.sources)} -> {'|'.join(r.targets)}", *limits])


def _describe_record(type: RecordType) -> str:
    words = [type.colour]
    if type.closed_by:
        edges = " or ".join(f"{c.direction} {c.relationship}" for c in type.closed_by)
        words.append(f"{f'{type.open} until ' if type.open else ''}{type.closed} by an {edges}")
    elif type.open:
        words.append("never checked, for want of a `closed_by`")
    if type.status_from:
        words.append(f"or as its own `{type.status_from}` says")
    traits = {
        "newest only": type.newest_only,
        "grouped strictly": type.strict,
        "not briefed once closed": type.closed and not type.brief_closed,
        "not briefed once dropped": not type.brief_dropped,
    }
    return ", ".join([*words, *(trait for trait, holds in traits.items() if holds)])


def _reads(rule: ir.Rule) -> str:
    match rule:
        case ir.DocumentRule():
            return ", ".join(
                ["each handoff"] * bool(rule.handoff)
                + [f"each file of {each.set}" for each in rule.sets]
            )
        case ir.RecordRule():
            return f"each {rule.record_type} record"
        case ir.MetadataRule() | ir.HandoffRefRule():
            return f"metadata.{rule.field}"
        case ir.PatternRule() if rule.from_rule and rule.text:
            return show(rule.text)
        case ir.PatternRule():
            sections = f"sections {', '.join(rule.sections)}" if rule.sections else ""
            read = [sections or "the document"] if rule.document else []
            read += [f"{sections} of {type}" if sections else type for type in rule.set_documents]
            text = show(rule.text) if rule.text else "the text"
            return f"{text} of {', '.join([*read, *rule.sources])}"
        case ir.AiRule():
            return f"cached answers for each {'|'.join(rule.sources)}"


def _details(rule: ir.Rule) -> Iterator[str]:
    if not isinstance(rule, ir.DocumentRule):
        yield from _each_setting(rule, *_TOLD)
    elif rule.sections:
        yield f"each section {settings(rule.sections, 'edge')}".strip()
    if ir.has_lookup(rule) and (to := rule.to):
        how = "at the path or known as" if getattr(rule, "over", None) else "known as"
        yield f"finds the {'|'.join(to.targets)} {how} {show(to.name)}, {settings(to, 'name')}"


def _makes(rule: ir.Rule) -> str:
    return ", ".join(dict.fromkeys(it.type for it in (*ir.nodes_of(rule), *ir.edges_of(rule))))


def _typed(properties: Sequence[ir.Property]) -> list[str]:
    return [f"{each.name}: {each.type}" for each in properties]


def _props(make: ir.Make) -> list[str]:
    return [f"    {a.name}: {a.value.type} = {show(a.value)}" for a in make.props]


def _ownership(rule: ir.Rule) -> tuple[str, str]:
    match rule:
        case ir.DocumentRule():
            return (
                "Each file owns its nodes and edges, but shares the project, and equal sections "
                "with its revisions.",
                "What a file owns when it is removed, and a shared node with its last file.",
            )
        case ir.RecordRule():
            return (
                "The file owns the node and the edge.",
                "The node and its edges when the record leaves the file or its text changes.",
            )
        case ir.MetadataRule() | ir.PatternRule() if rule.node:
            shared = "the node and the edge" if rule.from_rule else "the node, and each its edge"
            return (
                f"The files that give the value own {shared}.",
                "Each of them when none of its owners gives the value any more.",
            )
        case ir.AiRule():
            return (
                "The source record's handoff owns the edge; a sidecar import leaves it alone.",
                "The edge when the cache no longer gives it or either record is removed.",
            )
    return (
        "The file that names the other end owns the edge.",
        "The edge when the name goes, or no longer finds exactly one node.",
    )


def _statement_names(rule: ir.Rule) -> Iterator[str]:
    for make in ir.nodes_of(rule):
        yield from (statements.create_node_name(make.type), "update_nodes", "delete_nodes")
    for make in ir.edges_of(rule):
        yield from (statements.create_edge_name(make.type), "delete_edges")
        if make.props or isinstance(rule, ir.AiRule):
            yield "update_edges"
    if isinstance(rule, ir.RecordRule):
        yield statements.create_contained_name(rule.edge.type, rule.node.type)


def _table(rows: Sequence[Sequence[str]]) -> str:
    """Each row is a name, its description and any details, which go on the lines below."""
    width, lines = max(len(row[0]) for row in rows), []
    for name, description, *details in rows:
        lines.append(f"  {name:<{width}}  {description}".rstrip())
        lines += (f"  {'':{width}}    {detail}" for detail in details if detail)
    return "\n".join(lines)
