"""A checked model to IR: defaults filled in, property types inferred, unordered things sorted."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, cast

from graphmodel.compiler import ir
from graphmodel.compiler.meaning import lower_briefing, lower_questions, lower_records
from graphmodel.validator.checked import CheckedModel
from graphmodel.validator.expressions import Term

Json = dict[str, Any]


def lower(checked: CheckedModel) -> ir.Model:
    data = checked.data
    document = next(rule for rule in data["rules"].values() if rule["kind"] == "document")
    rules = tuple(_rule(id, data["rules"][id], document) for id in _parents_first(data["rules"]))
    defaults = {"write": data.get("write", "replace")}
    return ir.Model(
        nodes=tuple(_node(id, defaults | node, rules) for id, node in data["nodes"].items()),
        relationships=tuple(_relationship(id, r, rules) for id, r in data["relationships"].items()),
        rules=rules,
        headings=tuple(
            entry
            for type, written in sorted(data.get("headings", {}).items())
            for entry in _headings(type, written)
        ),
        fields=tuple(
            ir.Field(
                name,
                f.get("type", "string"),
                f.get("list", False),
                _sorted(f.get("aliases", ())),
                _sorted(f.get("in", ())),
                path=f.get("path"),
                required=f.get("required", False),
                unique=f.get("unique", False),
                places=tuple(f.get("from", ())),
                one_of=_choices(f.get("one_of", ())),
            )
            for name, f in sorted(data.get("metadata", {}).items())
        ),
        queries=tuple(_query(name, query) for name, query in data.get("queries", {}).items()),
        briefing=lower_briefing(data),
        records=lower_records(data),
        questions=lower_questions(data),
        description=_description(data),
        documents=tuple(_document_set(*entry) for entry in data.get("documents", {}).items()),
        warnings=tuple(sorted(data.get("warnings", {}).items())),
    )


def _headings(type: str, written: Json | list[Any]) -> Iterable[ir.Headings]:
    items = written if isinstance(written, list) else [written]
    if plain := [item for item in items if isinstance(item, str)]:
        yield ir.Headings(type, _sorted(plain))
    for entry in (item for item in items if isinstance(item, dict)):
        names, keywords, sets = (_sorted(entry.get(key, ())) for key in ("names", "keywords", "in"))
        unit, done = entry.get("unit", "auto"), entry.get("done", "skip")
        yield ir.Headings(type, names, keywords, sets, unit, done)


def _choices(written: Json | list[str]) -> tuple[tuple[str, tuple[str, ...]], ...]:
    entries = written if isinstance(written, dict) else dict.fromkeys(written, ())
    return tuple((value, _sorted(spellings)) for value, spellings in entries.items())


def _document_set(id: str, entry: Json) -> ir.DocumentSet:
    include, exclude = _sorted(entry["include"]), _sorted(entry.get("exclude", ()))
    vocabulary = entry.get("vocabulary", "built_in")
    given = {key: entry[key] for key in ("data", "hidden", "folder_in") if key in entry}
    return ir.DocumentSet(
        id,
        include,
        exclude,
        vocabulary,
        _description(entry),
        **given,
        leftover=entry.get("leftover", False),
    )


def _parents_first(rules: Json) -> Iterable[str]:
    order: dict[str, None] = {}
    for id in rules:
        chain = [id]
        while parent := rules[chain[-1]].get("from_rule"):
            chain.append(parent)
        order |= dict.fromkeys(reversed(chain))
    return order


def _document_rule(id: str, rule: Json) -> ir.DocumentRule:
    parts = rule.get("session"), rule.get("handoff")
    session, handoff = (_make(part) if part else None for part in parts)
    session_edge, handoff_edge = (_edge(part) if part else None for part in parts)
    sections = None
    if part := rule.get("section"):
        sections = ir.Sections(_make(part), _edge(part), _optional(part, "when"))
    sets = tuple(
        ir.SetDocument(set, _make(part), _edge(part) if "edge" in part else None)
        for set, part in sorted(rule.get("sets", {}).items())
    )
    project, about = _make(rule["project"]), _description(rule)
    return ir.DocumentRule(
        id, project, session, handoff, session_edge, handoff_edge, about, sections, sets
    )


def _rule(id: str, rule: Json, document: Json) -> ir.Rule:
    if rule["kind"] == "document":
        return _document_rule(id, rule)
    about, when = _description(rule), _optional(rule, "when")
    edge = _edge(rule)
    match rule["kind"]:
        case "record":
            lasts = rule.get("outlives_rewrite", False)
            return ir.RecordRule(id, rule["record_type"], _make(rule), edge, when, about, lasts)
        case "metadata":
            parent = rule.get("from_rule")
            return ir.MetadataRule(id, rule["field"], parent, _make(rule), edge, when, about)
        case "handoff_ref":
            return ir.HandoffRefRule(id, rule["field"], edge, when, about, _lookup(rule))
        case "pattern":
            sources, handoff = set(rule.get("sources", ())), document.get("handoff", {}).get("node")
            of_sets = {part["node"] for part in document.get("sets", {}).values()} - {handoff}
            return ir.PatternRule(
                id,
                sources=_sorted(sources - {handoff} - of_sets),
                document=handoff in sources,
                sections=_sorted(rule.get("sections", ())),
                regex=rule.get("regex", ""),
                group=rule.get("group", 0),
                node=_make(rule) if "node" in rule else None,
                edge=edge,
                when=when,
                description=about,
                set_documents=_sorted(sources & of_sets),
                text=_optional(rule, "text"),
                skip=tuple(sorted(rule.get("skip", ()))),
                from_rule=rule.get("from_rule"),
                to=_lookup(rule),
                innermost=rule.get("innermost", False),
                over=rule.get("over"),
            )
    return ir.AiRule(
        id,
        version=rule.get("version", 1),
        instruction=rule["instruction"].strip(),
        sources=_sorted(rule["sources"]),
        targets=_sorted(rule["targets"]),
        candidates=rule["candidates"],
        max_candidates=rule.get("max_candidates", 12),
        min_confidence=rule.get("min_confidence", 0.5),
        edge=edge,
        when=when,
        description=about,
    )


def _lookup(rule: Json) -> ir.Lookup | None:
    if "to" not in rule:
        return None
    name = _optional(rule, "ref") or ir.Name("value", ir.Type("string"))
    missing, direction = rule.get("missing", "warn"), rule.get("direction", "outgoing")
    return ir.Lookup(_sorted(rule["to"]), name, missing, direction, rule.get("citations", False))


def _optional(rule: Json, key: str) -> ir.Expr | None:
    return _expression(rule[key]) if key in rule else None


def _make(rule: Json, type: str = "node", props: str = "props") -> ir.Make:
    terms = sorted(rule[props].items())
    return ir.Make(
        rule[type],
        tuple(ir.Assignment(name, _expression(t)) for name, t in terms if t.type.base != "null"),
        missing=rule.get("missing", "warn") if type == "node" else "warn",
    )


def _edge(rule: Json) -> ir.Make:
    incoming = rule.get("direction") == "incoming" and "to" not in rule
    return ir.Make(rule["edge"], _make(rule, "edge", "edge_props").props, incoming)


def _expression(term: Term) -> ir.Expr:
    type = ir.Type(cast(ir.Base, term.type.base), term.type.nullable)
    if term.op == "const":
        return ir.Const(term.value, type)
    if term.op == "name":
        return ir.Name(str(term.value), type)
    return ir.Call(cast(ir.Function, term.op), tuple(map(_expression, term.args)), type)


def _node(id: str, node: Json, rules: Sequence[ir.Rule]) -> ir.NodeType:
    document = next(rule for rule in rules if isinstance(rule, ir.DocumentRule))
    shared = [document.project, *([document.sections.node] if document.sections else [])]
    makes = (make for rule in rules for make in ir.nodes_of(rule) if make.type == id)
    judged = any(isinstance(r, ir.AiRule) and id in (*r.sources, *r.targets) for r in rules)
    lookups = (rule.to for rule in rules if ir.has_lookup(rule))
    has_stubs = any(to and to.missing == "stub" and id in to.targets for to in lookups)
    properties = _properties([*makes, *[_setting(id, ir.STUB)] * has_stubs])
    return ir.NodeType(
        id,
        labels=tuple(node["labels"]),
        identity=node["identity"],
        key=_sorted(node.get("key", ())),
        write=node["write"],
        shared=node["identity"] != "source" or any(make.type == id for make in shared),
        properties=properties + (ir.CHECKED_BY,) * judged,
        description=_description(node),
        index=tuple(p.name for p in properties if p.name in node.get("index", ())),
        unique=_expression(node["unique"]) if "unique" in node else None,
        known_as=tuple(map(_expression, node.get("known_as", ()))),
    )


def _relationship(id: str, entry: Json, rules: Sequence[ir.Rule]) -> ir.Relationship:
    makes = [(rule, make) for rule in rules for make in ir.edges_of(rule) if make.type == id]
    derived = any(isinstance(rule, ir.AiRule) for rule, _ in makes)
    properties = ir.PROVENANCE if derived else _properties([make for _, make in makes])
    if derived and any(ir.has_lookup(rule) for rule, _ in makes):
        properties = _properties([_setting(id, ir.PROVENANCE), *(make for _, make in makes)])
    return ir.Relationship(
        id,
        sources=_sorted(entry["from"]),
        targets=_sorted(entry["to"]),
        containment=entry.get("containment", False),
        max_out=entry.get("max_out"),
        acyclic=entry.get("acyclic", False),
        shared=any(
            isinstance(rule, ir.MetadataRule | ir.PatternRule) and rule.from_rule
            for rule, _ in makes
        ),
        properties=properties,
        description=_description(entry),
    )


def _setting(type: str, properties: Iterable[ir.Property]) -> ir.Make:
    return ir.Make(type, tuple(ir.Assignment(p.name, ir.Name(p.name, p.type)) for p in properties))


def _properties(makes: Sequence[ir.Make]) -> tuple[ir.Property, ...]:
    """A property is never null only if every rule sets it and none can set it to null."""
    types: dict[str, list[ir.Type]] = {}
    for make in makes:
        for assignment in make.props:
            types.setdefault(assignment.name, []).append(assignment.value.type)
    return tuple(
        ir.Property(name, ir.Type(ts[0].base, len(ts) < len(makes) or any(t.nullable for t in ts)))
        for name, ts in sorted(types.items())
    )


def _query(name: str, query: Json) -> ir.Query:
    params = tuple(
        ir.Parameter(id, parameter.get("type", "string"), parameter.get("default"))
        for id, parameter in sorted(query.get("params", {}).items())
    )
    return ir.Query(name, query["cypher"].strip(), params, _description(query))


def _description(entry: Json) -> str:
    return " ".join(entry.get("description", "").split())


def _sorted(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(set(names)))
