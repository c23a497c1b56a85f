"""Every statement that the executor runs. Values are parameters; only identifiers are spliced."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from graphmodel.compiler import ir
from graphmodel.compiler.dialects import DIALECTS, Dialect, Engine

LABEL = "HandoffMemory"
# What an engine asks before it has a plan.
NAMESPACES = f"MATCH (c:{LABEL}Control) RETURN c.namespace AS namespace"
CREATE_CONTROL = f"CREATE (:{LABEL}Control {{id: null, namespace: $namespace}})"
NOTHING = "RETURN 1"
SCHEMA_NAMES = "SHOW INDEXES YIELD name, owningConstraint RETURN name, owningConstraint"

Stage = Literal["schema", "lock", "read", "delete", "node", "edge", "rebuild"]

IDS = "list of string"
_ENDS = {"type": "string", "from": "string", "to": "string"}
_STRING = ir.Type("string")
# A feed has these types as text: JSON lacks two, and JavaScript sends any number as a float.
CASTS = {"int": "toInteger", "float": "toFloat", "date": "date", "datetime": "datetime"}
# Whether `r` is an edge of ours to an external node.
IS_EXTERNAL = "coalesce(r._external AND r.namespace = $namespace, false)"

# On a server, a file's own node has these: see graphs/ledgers.py.
_OF_FILE = tuple(ir.Property(name, _STRING) for name in ("_collection", "_digest", "_facts"))


@dataclass(frozen=True)
class Statement:
    """`parameters` maps each name to its type. `$rows` is a list of lists.

    A row of a statement that creates holds its ids first and then the values of `columns`.
    If it is `nested`, `$rows` lists each second id once, with the rest of the rows that have it;
    a `nested` read returns all its rows as one list.
    """

    name: str
    stage: Stage
    cypher: str
    parameters: tuple[tuple[str, str], ...] = ()
    columns: tuple[str, ...] = ()
    nested: bool = False

    @property
    def is_constraint(self) -> bool:
        return self.cypher.startswith("CREATE CONSTRAINT")


def create_node_name(type: str) -> str:
    return f"create_nodes:{type}"


def create_contained_name(relationship: str, type: str) -> str:
    return f"create_contained:{relationship}:{type}"


def create_edge_name(relationship: str) -> str:
    return f"create_edges:{relationship}"


def match_external_name(type: str) -> str:
    return f"match_external:{type}"


def merge_external_name(rule: str) -> str:
    return f"merge_external:{rule}"


def rows(**types: str) -> str:
    """The type of a list of lists whose places have these names."""
    return f"list of [{', '.join(f'{name}: {type}' for name, type in types.items())}]"


def quote(identifier: str) -> str:
    """Backticks, because `Order` or `limit` is a fine name and a keyword."""
    if not re.fullmatch(r"_?[A-Za-z][A-Za-z0-9_]*", identifier):
        raise ValueError(f"{identifier!r} is not an identifier")
    return f"`{identifier}`"


def node_columns(model: ir.Model, node: ir.NodeType, engine: Engine) -> tuple[ir.Property, ...]:
    has_ledger = DIALECTS[engine].is_truth and node.id in model.document_types
    return (*node.properties, *(_OF_FILE if has_ledger else ()))


def common_statements(engine: Engine) -> tuple[Statement, ...]:
    """Those that name no type, so they serve any model, and a graph built with an earlier one."""
    dialect = DIALECTS[engine]
    schema = (Statement(name, "schema", cypher) for name, cypher in dialect.schema)
    return *schema, *_reads(dialect), *_changes(dialect), *_whole_namespace(dialect)


def model_statements(model: ir.Model, engine: Engine) -> Iterator[Statement]:
    """In write order: nodes, records together with their containment edge, then other edges."""
    dialect = DIALECTS[engine]
    for node in (node for node in model.nodes if node.identity != "external"):
        columns = node_columns(model, node, engine)
        yield _create_nodes(dialect, create_node_name(node.id), node.labels, columns)
    contained = (
        (rule.edge.type, rule.node.type)
        for rule in model.record_rules
        if model.relationship(rule.edge.type).containment and not rule.edge.props
    )
    for edge, type in dict.fromkeys(contained):
        node = model.node(type)
        columns, nested = node_columns(model, node, engine), dialect.nests
        cypher = (
            f"{_second_id(dialect, 'parent', nested)}\n"
            f"CREATE (parent)-[:{quote(edge)} {{namespace: $namespace}}]->"
            f"{_new_node(dialect, node.labels, columns, 2 - nested)}"
        )
        name = create_contained_name(edge, type)
        yield _creation(name, "node", cypher, ("id", "parent"), columns, nested)
    for relationship in model.relationships:
        nested = dialect.nests and all(model.node(end).shared for end in relationship.targets)
        yield _create_edges(dialect, relationship.id, relationship.properties, nested)
    if dialect.is_truth:
        yield from _external(model, dialect)


def _external(model: ir.Model, dialect: Dialect) -> Iterator[Statement]:
    """Edges to other people's nodes, which only a server has. They are matched, never written."""
    foreign = f"NOT coalesce(x:{LABEL} AND x.namespace = $namespace, false)"
    for node in model.external_nodes.values():
        x, key = f"(x:{':'.join(map(quote, node.labels))})", [f"x.{quote(n)}" for n in node.key]
        match = f"MATCH {x} WHERE {key[0]} IN $rows AND {foreign}"
        columns = f"elementId(x), [{', '.join(key)}]"
        yield _read(dialect, match_external_name(node.id), match, columns, rows="list")
        types = {each.name: each.type for each in node.properties}
        given = (_cast(f"row[1][{i}]", types[name]) for i, name in enumerate(node.key))
        same = " AND ".join(f"{name} = {value}" for name, value in zip(key, given, strict=True))
        for rule in model.rules:
            if any(make.type == node.id for make in ir.nodes_of(rule)):
                [edge] = ir.edges_of(rule)
                start, end = edge.ends("n", "x")
                r = f"r:{quote(edge.type)} {{namespace: $namespace, _external: true}}"
                values = "".join(
                    f", r.{name} = {_cast(f'r.{name}', each.type)}"
                    for each in model.relationship(edge.type).properties
                    if each.type.base in CASTS and (name := quote(each.name))
                )
                cypher = (
                    f"UNWIND $rows AS row\nMATCH {by_id(dialect, 'n', 'row[0]')}\n"
                    f"MATCH {x} WHERE {same} AND {foreign}\n"
                    f"MERGE ({start})-[{r}]->({end}) SET r += row[2]{values}"
                )
                shape = rows(id="string", key="list", properties="map")
                yield make_statement(merge_external_name(rule.id), "edge", cypher, rows=shape)


def _cast(value: str, type: ir.Type) -> str:
    return f"{CASTS[type.base]}({value})" if type.base in CASTS else value


def create_nodes(engine: Engine, labels: Iterable[str], names: Iterable[str]) -> Statement:
    """For nodes that are of no type of the plan at hand, since another model made them."""
    labels = sorted(labels)
    name = create_node_name(":".join(labels))
    return _create_nodes(DIALECTS[engine], name, labels, _untyped(names))


def create_edges(engine: Engine, type: str, names: Iterable[str]) -> Statement:
    """The same for edges."""
    return _create_edges(DIALECTS[engine], type, _untyped(names), nested=False)


def _untyped(names: Iterable[str]) -> list[ir.Property]:
    return [ir.Property(name, _STRING) for name in sorted(names)]


def _create_nodes(
    dialect: Dialect, name: str, labels: Sequence[str], columns: Sequence[ir.Property]
) -> Statement:
    cypher = f"UNWIND $rows AS row\nCREATE {_new_node(dialect, labels, columns, 1)}"
    return _creation(name, "node", cypher, ("id",), columns)


def _create_edges(
    dialect: Dialect, type: str, columns: Sequence[ir.Property], nested: bool
) -> Statement:
    values = ", ".join(_values(dialect, columns, 2 - nested))
    cypher = (
        f"{_second_id(dialect, 'b', nested)}\n"
        f"MATCH {by_id(dialect, 'a', 'row[0]')}\n"
        f"CREATE (a)-[:{quote(type)} {{{values}}}]->(b)"
    )
    return _creation(create_edge_name(type), "edge", cypher, ("from", "to"), columns, nested)


def make_statement(name: str, stage: Stage, cypher: str, **parameters: str) -> Statement:
    if "$namespace" in cypher:
        parameters["namespace"] = "string"
    return Statement(name, stage, cypher, tuple(sorted(parameters.items())))


def _read(dialect: Dialect, name: str, match: str, columns: str, **parameters: str) -> Statement:
    returned = f"collect([{columns}])" if dialect.nests else columns
    statement = make_statement(name, "read", f"{match}\nRETURN {returned}", **parameters)
    return replace(statement, nested=dialect.nests)


def _creation(
    name: str,
    stage: Stage,
    cypher: str,
    ids: Sequence[str],
    columns: Sequence[ir.Property],
    nested: bool = False,
) -> Statement:
    row = [*(f"{id}: string" for id in ids), *(f"{it.name}: {it.type}" for it in columns)]
    if nested:
        row = [row.pop(1), f"list of [{', '.join(row)}]"]
    parameters = ("namespace", "string"), ("rows", f"list of [{', '.join(row)}]")
    return Statement(name, stage, cypher, parameters, tuple(c.name for c in columns), nested)


def _second_id(dialect: Dialect, variable: str, nested: bool) -> str:
    """Binds each `row`, and `variable` to the node of its second id."""
    if nested:
        match = by_id(dialect, variable, "nest[0]")
        return f"UNWIND $rows AS nest\nMATCH {match}\nUNWIND nest[1] AS row"
    return f"UNWIND $rows AS row\nMATCH {by_id(dialect, variable, 'row[1]')}"


def by_id(dialect: Dialect, variable: str, id: str) -> str:
    return f"({variable}:{LABEL} {{{dialect.identity.format(id)}}})"


def by_key(dialect: Dialect) -> str:
    """Binds `r` to the edges of each row's type and ends."""
    return (
        f"UNWIND $rows AS row\nMATCH {by_id(dialect, 'a', 'row[1]')}\n"
        f"MATCH {by_id(dialect, 'b', 'row[2]')}\n"
        "MATCH (a)-[r]->(b) WHERE type(r) = row[0] AND r.namespace = $namespace"
    )


def _values(dialect: Dialect, columns: Sequence[ir.Property], first: int) -> list[str]:
    names = (quote(dialect.stored(column.name)) for column in columns)
    values = (f"{name}: row[{i}]" for i, name in enumerate(names, first))
    return ["namespace: $namespace", *values]


def _new_node(
    dialect: Dialect, labels: Sequence[str], columns: Sequence[ir.Property], first: int
) -> str:
    values = ["id: row[0]", *_values(dialect, columns, first)]
    return f"(:{LABEL}:{':'.join(map(quote, labels))} {{{', '.join(values)}}})"


def is_ours(dialect: Dialect, other: str) -> str:
    """Whether `r` is ours, given that one end is. Ownership is by namespace, never by type."""
    return (
        f"coalesce(r.namespace = $namespace AND {other}:{LABEL} "
        f"AND {dialect.in_namespace.format(other)}, false)"
    )


def _reads(dialect: Dialect) -> Iterator[Statement]:
    control = f"(c:{LABEL}Control {{namespace: $namespace}})"
    ours = dialect.in_namespace.format("n")
    handoffs = f"MATCH (n:{LABEL}) WHERE n._collection IS NOT NULL AND {ours}"
    each = f"UNWIND $rows AS id\nMATCH {by_id(dialect, 'n', 'id')} WHERE {ours}"
    # Reads are read-committed, so the write that takes the lock comes before any of them.
    yield make_statement("lock", "lock", f"MERGE {control} SET c._locked = true REMOVE c._locked")
    yield make_statement("remember", "lock", f"MATCH {control} SET c += $state", state="map")
    yield make_statement(
        "read_control",
        "read",
        f"MATCH (c:{LABEL}Control) WHERE c.namespace = $namespace RETURN properties(c)",
    )
    yield make_statement(
        "read_any_node",
        "read",
        f"MATCH (n:{LABEL}) WHERE n.id IS NOT NULL AND {ours} RETURN n.id LIMIT 1",
    )
    # A digest does not count where the node also has the property named `$unless`.
    digest = "CASE WHEN n[$unless] IS NULL THEN n._digest END"
    yield _read(dialect, "read_digests", handoffs, f"n.id, {digest}", unless="string")
    yield _read(dialect, "read_ledgers", each, "n.id, n._facts", rows=IDS)
    columns = "type(r), a.id, b.id, properties(r)"
    yield _read(dialect, "read_edges", by_key(dialect), columns, rows=rows(**_ENDS))
    edge = f"properties(r), {is_ours(dialect, 'o')}"
    but = f" WHERE NOT {IS_EXTERNAL}" * dialect.is_truth
    for name, match, columns in (
        ("read_nodes", each, "n.id, labels(n), properties(n)"),
        ("read_outgoing", f"{each}\nMATCH (n)-[r]->(o){but}", f"type(r), n.id, o.id, {edge}"),
        ("read_incoming", f"{each}\nMATCH (n)<-[r]-(o){but}", f"type(r), o.id, n.id, {edge}"),
    ):
        yield _read(dialect, name, match, columns, rows=IDS)


def _changes(dialect: Dialect) -> Iterator[Statement]:
    node = f"UNWIND $rows AS row\nMATCH {by_id(dialect, 'n', 'row[0]')}\n"
    edge = f"{by_key(dialect)}\n"
    yield make_statement("delete_edges", "delete", f"{edge}DELETE r", rows=rows(**_ENDS))
    # Not DETACH: a relationship that someone attaches meanwhile must stop the delete.
    yield make_statement("delete_nodes", "delete", f"{node}DELETE n", rows=rows(id="string"))
    yield make_statement(
        "update_nodes", "node", f"{node}SET n += row[1]", rows=rows(id="string", changes="map")
    )
    for name, verb in (("add_label", "SET"), ("remove_label", "REMOVE")):
        cypher = f"{node}{verb} n:{dialect.label_parameter}"
        yield make_statement(name, "node", cypher, rows=rows(id="string"), label="string")
    yield make_statement(
        "update_edges", "edge", f"{edge}SET r += row[3]", rows=rows(**_ENDS, changes="map")
    )


def _whole_namespace(dialect: Dialect) -> Iterator[Statement]:
    nodes = f"MATCH (n:{LABEL}) WHERE {dialect.in_namespace.format('n')}"
    ours = is_ours(dialect, "o")
    yield make_statement("all_nodes", "rebuild", f"{nodes}\nRETURN n.id, labels(n), properties(n)")
    yield make_statement(
        "all_edges",
        "rebuild",
        f"{nodes}\nMATCH (n)-[r]->(o) WHERE {ours}\nRETURN type(r), n.id, o.id, properties(r)",
    )
    but = f" AND NOT {IS_EXTERNAL}" * dialect.is_truth
    yield make_statement(
        "boundary",
        "rebuild",
        f"{nodes}\nMATCH (n)-[r]-(o) WHERE NOT {ours}{but}\nRETURN n.id, type(r), labels(o)",
    )
    if dialect.is_truth:
        match = f"{nodes}\nMATCH (n)-[r]-(x) WHERE {IS_EXTERNAL}"
        columns = "type(r), n.id, endNode(r) = n, elementId(x), elementId(r), properties(r)"
        yield make_statement("all_external", "rebuild", f"{match}\nRETURN {columns}")
        delete = "UNWIND $rows AS id\nMATCH ()-[r]->() WHERE elementId(r) = id\nDELETE r"
        yield make_statement("delete_external", "delete", delete, rows=IDS)
    yield make_statement(
        "delete_unidentified", "rebuild", f"{nodes} AND n.id IS NULL\nDETACH DELETE n"
    )
