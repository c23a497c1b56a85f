"""The statements with which any program imports facts files into Neo4j. Each is safe to run twice.

They add and update, and leave the least bookkeeping with which questions answer and `sync` can
take over: what each file asserts, and no fingerprint.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from graphmodel.compiler import ir, irjson
from graphmodel.compiler.shapes import Fields, ListOf, Map, Shape
from graphmodel.compiler.statements import LABEL, Stage, Statement, quote

# The order within one write. `rebuild` statements stand in for `read` when nothing is trusted.
STAGES: tuple[Stage, ...] = ("schema", "lock", "read", "rebuild", "delete", "node", "edge", "adopt")
ID_NAMESPACE = "6f1c2b0e-5d7a-4e38-a1b9-4c0d8e7f2a65"
_GRAPH_FORMAT = 2  # of the bookkeeping that the `adopt` statements write

# A facts file has dates as text, and some drivers send every number as a float.
_CASTS = {"date": "date", "datetime": "datetime", "int": "toInteger", "float": "toFloat"}
_ENDS: Fields = (("from", "string"), ("to", "string"))


class Step(NamedTuple):
    statement: Statement
    rows: dict[str, Any] | None = None  # which entries of the facts files make its `$rows`


def import_steps(model: ir.Model) -> Iterator[Step]:
    """In order. They follow the `schema` statements and `lock`."""
    for node in model.nodes:
        yield Step(_merge_nodes(node), {"list": "nodes", "type": node.id})
    for rule in model.rules:
        if isinstance(rule, ir.HandoffRefRule) and not rule.to:
            statement = _merge_references(rule.id, model.relationship(rule.edge.type))
            yield Step(statement, {"list": "references", "rule": rule.id})
    plain = ir.DocumentRule, ir.RecordRule, ir.MetadataRule, ir.PatternRule
    for key, kinds in (("edges", plain), ("derived", (ir.AiRule,))):
        rules = (rule for rule in model.rules if isinstance(rule, kinds))
        types = (
            edge.type for rule in rules if not ir.has_lookup(rule) for edge in ir.edges_of(rule)
        )
        for type in dict.fromkeys(types):
            statement = _merge_edges(f"merge_{key}:{type}", model.relationship(type), "from", "to")
            yield Step(statement, {"list": key, "type": type})
    for rule in filter(ir.has_lookup, model.rules):
        assert rule.to
        ends = ir.edge_of(rule).ends("from", "to")
        statement = _merge_edges(
            f"merge_links:{rule.id}", model.relationship(rule.edge.type), *ends
        )
        yield Step(statement, {"list": "links", "rule": rule.id, "to": list(rule.to.targets)})
    yield from _adoption(model)


def _node(variable: str, id: str) -> str:
    return f"({variable}:{LABEL} {{namespace: $namespace, id: {id}}})"


def _each_row(name: str, stage: Stage, fields: Fields, *lines: str) -> Statement:
    parameters = ("namespace", "string"), ("rows", ListOf(Map(fields)))
    return Statement(name, stage, "\n".join(["UNWIND $rows AS row", *lines]), parameters)


def _props(properties: Sequence[ir.Property]) -> tuple[str, Shape]:
    """All may be absent, since each rule sets only some."""
    return "props", Map(tuple((each.name, f"{each.type.base}?") for each in properties))


def _set(variable: str, properties: Sequence[ir.Property], *, keep: bool) -> list[str]:
    """With `keep`, a row that lacks a property leaves what an earlier row gave."""
    items = []
    for each in properties:
        target, value = f"{variable}.{quote(each.name)}", f"row.props.{quote(each.name)}"
        if cast := _CASTS.get(each.type.base):
            value = f"{cast}({value})"
        items.append(f"{target} = {f'coalesce({value}, {target})' if keep else value}")
    return ["SET " + ",\n  ".join(items)] if items else []


def _merge_nodes(node: ir.NodeType) -> Statement:
    lines = [f"MERGE {_node('n', 'row.id')}", f"SET n:{':'.join(map(quote, node.labels))}"]
    lines += _set("n", node.properties, keep=node.shared)
    if node.write == "enrich":
        names = sorted(each.name for each in node.properties)
        lines.append(f"SET n._written = [name IN {names} WHERE n[name] IS NOT NULL]")
    fields = ("id", "string"), _props(node.properties)
    return _each_row(f"merge_nodes:{node.id}", "node", fields, *lines)


def _merge(relationship: ir.Relationship) -> list[str]:
    merge = f"MERGE (a)-[r:{quote(relationship.id)} {{namespace: $namespace}}]->(b)"
    return [merge, *_set("r", relationship.properties, keep=True)]


def _merge_edges(name: str, relationship: ir.Relationship, start: str, end: str) -> Statement:
    ends = f"MATCH {_node('a', f'row.{start}')}", f"MATCH {_node('b', f'row.{end}')}"
    fields = *_ENDS, _props(relationship.properties)
    return _each_row(name, "edge", fields, *ends, *_merge(relationship))


def _merge_references(rule: str, relationship: ir.Relationship) -> Statement:
    return _each_row(
        f"merge_references:{rule}",
        "edge",
        (("from", "string"), ("targets", ListOf("string")), _props(relationship.properties)),
        f"MATCH {_node('a', 'row.from')}",
        "UNWIND range(0, size(row.targets) - 1) AS place",
        f"MATCH {_node('t', 'row.targets[place]')}",
        "WITH row, a, t ORDER BY place",
        "WITH row, a, head(collect(t)) AS b",
        *_merge(relationship),
    )


def _joined(items: str, text: str, between: str) -> str:
    return f"substring(reduce(s = '', e IN {items} | s + '{between}' + {text}), 1)"


def _adoption(model: ir.Model) -> Iterator[Step]:
    """The bookkeeping that migrations/graphs.py reads. A claim of rank `=` holds what is stored."""
    shared = [node.id for node in model.nodes if node.shared]
    file: Fields = (
        ("folder", "string"),
        ("project", Map((("id", "string"),))),
        ("handoff", Map((("id", "string"), ("source_file", "string"), ("header_fields", "list")))),
        ("nodes", ListOf(Map((("id", "string"), ("type", "string"))))),
        ("edges", ListOf(Map((("type", "string"), *_ENDS)))),
    )
    split = (
        f"WITH row, [e IN row.nodes WHERE e.type IN {shared} | e.id] AS shared\n"
        "WITH row, shared, [e IN row.edges WHERE e.from IN shared AND e.to IN shared] AS between"
    )
    parts = (
        r"""'["' + replace(replace(row.handoff.source_file, '\\', '\\\\'), '"', '\\"') + '","'""",
        _joined("[n IN row.nodes WHERE NOT n.id IN shared]", "e.id", " ") + """ + '","'""",
        _joined("shared", "e", " ") + """ + '",['""",
        _joined("between", """'["' + e.type + '","' + e.from + '","' + e.to + '"]'""", ","),
        "'],[],[],[' + " + _joined("row.handoff.header_fields", """'"' + e + '"'""", ","),
        "']]'",
    )
    version = irjson.model_version(model)
    ledger = (
        f"MATCH {_node('h', 'row.handoff.id')}",
        "SET h._collection = row.project.id, h._folder = row.folder, h._fingerprint = ''",
        f"SET h._history = false, h._targets = [], h._model = '{version}'",
        "SET h._ledger = " + "\n  + ".join(parts),
    )
    claims = (
        """WITH x, '"' + left(row.handoff.id, 18) + '":' AS who""",
        "WHERE NOT coalesce(x._claims, '') CONTAINS who",
        "WITH x, collect(DISTINCT who) AS new",
        "SET x._claims = '[[{},{' + " + _joined("new", """e + '"="'""", ",") + " + '}]'",
        "  + coalesce(',' + substring(x._claims, 1), ']')",
    )
    of_edges = (
        "UNWIND between AS edge",
        f"MATCH {_node('a', 'edge.from')}",
        f"MATCH {_node('b', 'edge.to')}",
        "WITH DISTINCT row, edge, a, b",  # or in a small graph the planner scans all edges
        "MATCH (a)-[x]->(b) WHERE type(x) = edge.type AND x.namespace = $namespace",
    )
    for name, lines in (
        ("adopt_files", ledger),
        ("adopt_nodes", ("UNWIND shared AS id", f"MATCH {_node('x', 'id')}", *claims)),
        ("adopt_edges", (*of_edges, *claims)),
    ):
        yield Step(_each_row(name, "adopt", file, split, *lines), {"list": "files"})
    cypher = (
        f"MATCH (c:{LABEL}Control {{namespace: $namespace}})\n"
        f"SET c._epoch = coalesce(c._epoch, 0) + CASE c._model WHEN '{version}' THEN 0 ELSE 1 END\n"
        f"SET c._format = {_GRAPH_FORMAT}, c._model = '{version}', c._ir = $ir\n"
        "SET c._source = ''"
    )
    yield Step(
        Statement("adopt_model", "adopt", cypher, (("ir", "string"), ("namespace", "string")))
    )
