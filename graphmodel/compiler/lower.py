"""A checked model to IR: defaults filled in, property types inferred, unordered things sorted."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, TypeVar, cast, get_args

from graphmodel.compiler import ir
from graphmodel.compiler.meaning import lower_briefing, lower_questions, lower_records

Json = dict[str, Any]
V = TypeVar("V", bound=ir.Value)

_RULES = {kind.__struct_config__.tag: kind for kind in get_args(ir.Rule)}
_ORDERED = ("labels", "known_as", "places", "stages")  # the order of other lists means nothing
# The defaults that the IR spells out, so that they count in a model's version.
_UNSAID: Json = {
    **dict.fromkeys(("when", "from_rule", "max_out", "default", "node", "edge"), None),
    **dict.fromkeys(("is_list", "containment", "acyclic"), False),
    **dict.fromkeys(("aliases", "headings", "key", "sections"), ()),
    "type": "string",
    "missing": "warn",
    "regex": "",
    "group": 0,
    "version": 1,
    "max_candidates": 12,
    "min_confidence": 0.5,
}


def lower(data: Json) -> ir.Model:
    """`data` is that of a `CheckedModel`."""
    document = next(rule for rule in data["rules"].values() if rule["kind"] == "document")
    rules = tuple(_rule(id, data["rules"][id], document) for id in _parents_first(data["rules"]))
    defaults = {"write": data.get("write", "replace")}
    return _built(
        ir.Model,
        data,
        nodes=tuple(_node(id, defaults | node, rules) for id, node in data["nodes"].items()),
        relationships=tuple(_relationship(id, r, rules) for id, r in data["relationships"].items()),
        rules=rules,
        headings=tuple(
            entry
            for type, written in sorted(data.get("headings", {}).items())
            for entry in _headings(type, written)
        ),
        fields=tuple(
            _built(ir.Field, field, name=name, one_of=_choices(field.get("one_of", ())))
            for name, field in sorted(data.get("metadata", {}).items())
        ),
        queries=tuple(_query(name, query) for name, query in data.get("queries", {}).items()),
        briefing=lower_briefing(data),
        records=lower_records(data),
        questions=lower_questions(data),
        documents=tuple(
            _built(ir.DocumentSet, entry, id=id) for id, entry in data.get("documents", {}).items()
        ),
        warnings=tuple(sorted(data.get("warnings", {}).items())),
    )


def _built(kind: type[V], entry: Json, /, **given: Any) -> V:
    """Each field that is not `given` comes from the entry's key for it, or is its default."""
    for name in (name for name in kind.__struct_fields__ if name not in given):
        if (key := ir.key_of(name)) in entry:
            given[name] = _value(name, entry[key])
        elif name in _UNSAID:
            given[name] = _UNSAID[name]
    return kind(**given)


def _value(name: str, value: Any) -> Any:
    if isinstance(value, list):
        return tuple(value) if name in _ORDERED else _sorted(value)
    if name == "description":
        return " ".join(value.split())
    return value.strip() if name in ("cypher", "instruction") else value


def _headings(type: str, written: Json | list[Any]) -> Iterable[ir.Headings]:
    items = written if isinstance(written, list) else [written]
    if plain := [item for item in items if isinstance(item, str)]:
        yield ir.Headings(type, _sorted(plain))
    yield from (_built(ir.Headings, it, record_type=type) for it in items if isinstance(it, dict))


def _choices(written: Json | list[str]) -> tuple[tuple[str, tuple[str, ...]], ...]:
    entries = written if isinstance(written, dict) else dict.fromkeys(written, ())
    return tuple((value, _sorted(spellings)) for value, spellings in sorted(entries.items()))


def _parents_first(rules: Json) -> Iterable[str]:
    order: dict[str, None] = {}
    for id in rules:
        chain = [id]
        while parent := rules[chain[-1]].get("from_rule"):
            chain.append(parent)
        order |= dict.fromkeys(reversed(chain))
    return order


def _rule(id: str, rule: Json, document: Json) -> ir.Rule:
    if rule["kind"] == "document":
        return _document_rule(id, rule)
    given: Json = {"id": id}
    if "to" in rule:
        name = rule.get("ref", ir.Name("value", ir.Type("string")))
        given["to"] = _built(ir.Lookup, rule, targets=_sorted(rule["to"]), name=name)
    if rule["kind"] == "pattern":
        sources, handoff = set(rule.get("sources", ())), document.get("handoff", {}).get("node")
        of_sets = {part["node"] for part in document.get("sets", {}).values()} - {handoff}
        given["sources"] = _sorted(sources - {handoff} - of_sets)
        given["document"] = handoff in sources
        given["set_documents"] = _sorted(sources & of_sets)
    return cast(ir.Rule, _built(_RULES[rule["kind"]], rule, **given, **_made(rule)))


def _document_rule(id: str, rule: Json) -> ir.DocumentRule:
    session, handoff, section = (
        _made(rule.get(it, {})) for it in ("session", "handoff", "section")
    )
    return _built(
        ir.DocumentRule,
        rule,
        id=id,
        project=_made(rule["project"])["node"],
        session=session.get("node"),
        handoff=handoff.get("node"),
        session_edge=session.get("edge"),
        handoff_edge=handoff.get("edge"),
        sections=_built(ir.Sections, rule["section"], **section) if section else None,
        sets=tuple(
            _built(ir.SetDocument, part, set=set, **_made(part))
            for set, part in sorted(rule.get("sets", {}).items())
        ),
    )


def _made(rule: Json) -> dict[str, ir.Make]:
    """Its `node` and its `edge`, where it has them."""
    made = {}
    if "node" in rule:
        missing = rule.get("missing", "warn")
        made["node"] = ir.Make(rule["node"], _assignments(rule["props"]), missing=missing)
    if "edge" in rule:
        incoming = rule.get("direction") == "incoming" and "to" not in rule
        made["edge"] = ir.Make(rule["edge"], _assignments(rule["edge_props"]), incoming)
    return made


def _assignments(props: dict[str, ir.Expr]) -> tuple[ir.Assignment, ...]:
    return tuple(ir.Assignment(*it) for it in sorted(props.items()) if it[1].type.base != "null")


def _node(id: str, node: Json, rules: Sequence[ir.Rule]) -> ir.NodeType:
    document = next(rule for rule in rules if isinstance(rule, ir.DocumentRule))
    shared = [document.project, *([document.sections.node] if document.sections else [])]
    makes = (make for rule in rules for make in ir.nodes_of(rule) if make.type == id)
    judged = any(isinstance(r, ir.AiRule) and id in (*r.sources, *r.targets) for r in rules)
    lookups = (rule.to for rule in rules if ir.has_lookup(rule))
    has_stubs = any(to and to.missing == "stub" and id in to.targets for to in lookups)
    properties = _properties([*makes, *[_setting(id, ir.STUB)] * has_stubs])
    return _built(
        ir.NodeType,
        node,
        id=id,
        shared=node["identity"] != "source" or any(make.type == id for make in shared),
        properties=properties + (ir.CHECKED_BY,) * judged,
        index=tuple(p.name for p in properties if p.name in node.get("index", ())),
    )


def _relationship(id: str, entry: Json, rules: Sequence[ir.Rule]) -> ir.Relationship:
    makes = [(rule, make) for rule in rules for make in ir.edges_of(rule) if make.type == id]
    derived = any(isinstance(rule, ir.AiRule) for rule, _ in makes)
    properties = ir.PROVENANCE if derived else _properties([make for _, make in makes])
    if derived and any(ir.has_lookup(rule) for rule, _ in makes):
        properties = _properties([_setting(id, ir.PROVENANCE), *(make for _, make in makes)])
    return _built(
        ir.Relationship,
        entry,
        id=id,
        sources=_sorted(entry["from"]),
        targets=_sorted(entry["to"]),
        shared=any(getattr(rule, "from_rule", None) for rule, _ in makes),
        properties=properties,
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
    written = sorted(query.get("params", {}).items())
    params = tuple(_built(ir.Parameter, parameter, name=id) for id, parameter in written)
    return _built(ir.Query, query, name=name, params=params)


def _sorted(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(set(names)))
