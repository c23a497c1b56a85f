"""Translated expressions, and the operations in which kglite is looser than Neo4j.

It compares a date with a text or a datetime, and reads the text `["x"]` as a list that equals `x`.
It also invents properties, so the projection keeps ours of those names under others. Every map in a
query follows suit, and so a look-up need not know whether it reads a node, an edge or a map.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal, NamedTuple

from graphmodel.compiler.dialects import DIALECTS, RENAMED
from graphmodel.compiler.translation.tokens import Token

Kind = Literal["node", "edge", "number", "bool", "text", "list", "duration", "unknown"]

_DIALECT = DIALECTS["embedded"]
_TAKEN = str(sorted(_DIALECT.taken))
_NEVER_CONFUSED = {"node", "edge", "number", "bool"}
_SHORT = 60  # an operand of up to this length is repeated, which lets kglite plan with it


class TypedCypher(NamedTuple):
    cypher: str  # needs no brackets around it
    kind: Kind = "unknown"


class Use(NamedTuple):
    """What a query says of some values, and where. `querynames` checks it against a model."""

    kind: Literal["pattern", "hop", "label test", "alias", "property", "comparison", "parameter"]
    written: list[Token]
    values: tuple[TypedCypher, ...]


NULL = TypedCypher("null")


def quote(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def key(name: str) -> str:
    return quote(_DIALECT.stored(name))


def using(body: Callable[..., str], *operands: TypedCypher, kind: Kind = "unknown") -> TypedCypher:
    """`body` may repeat its arguments: a long or random one is worked out once."""
    names, bindings = [], []
    for i, operand in enumerate(operands):
        is_plain = len(operand.cypher) <= _SHORT and "rand" not in operand.cypher
        names.append(operand.cypher if is_plain else f"operand{i}")
        if not is_plain:
            bindings.append(f"operand{i} IN [{operand.cypher}]")
    cypher = f"({body(*names)})"
    for binding in reversed(bindings):
        cypher = f"[{binding} | {cypher}][0]"
    return TypedCypher(cypher, kind)


def by_element(element: TypedCypher, usually: str, of_edge: str) -> str:
    if element.kind != "unknown":
        return of_edge if element.kind == "edge" else usually
    is_edge = f"valueType({element.cypher}) STARTS WITH 'RELATIONSHIP'"
    return f"(CASE WHEN {is_edge} THEN {of_edge} ELSE {usually} END)"


def look_up(owner: TypedCypher, name: str) -> TypedCypher:
    if name == "id":  # no model may set it on an edge, and kglite invents it
        return TypedCypher(by_element(owner, f"{owner.cypher}.id", "null"))
    return TypedCypher(f"{owner.cypher}.{key(name)}")


def item(owner: TypedCypher, index: TypedCypher) -> TypedCypher:
    if index.kind != "number":
        index = using(
            lambda it: f"CASE WHEN {it} IN {_TAKEN} THEN '{RENAMED}' + {it} ELSE {it} END", index
        )
    return TypedCypher(f"{owner.cypher}[{index.cypher}]")


KEYS = (
    f"[key IN keys({{0}}) WHERE NOT key IN {_TAKEN} | "
    f"CASE WHEN key STARTS WITH '{RENAMED}' THEN substring(key, {len(RENAMED)}) ELSE key END]"
)


def as_list(value: TypedCypher) -> TypedCypher:
    """Where a list is wanted, Neo4j takes a text as a list of one."""
    if value.kind == "list":
        return value
    return using(
        lambda it: f"CASE WHEN {it} STARTS WITH '' THEN [{it}] ELSE {it} END", value, kind="list"
    )


def compare(left: TypedCypher, operator: str, right: TypedCypher) -> TypedCypher:
    kinds = {left.kind, right.kind}
    if operator == "<>":
        return TypedCypher(f"(NOT {compare(left, '=', right).cypher})", "bool")
    if kinds & _NEVER_CONFUSED:
        return TypedCypher(f"({left.cypher} {operator} {right.cypher})", "bool")
    if operator == "=":
        return using(_equal, left, right, kind="bool")
    return using(
        lambda a, b: f"CASE WHEN {_comparable(a, b)} THEN {a} {operator} {b} END",
        left,
        right,
        kind="bool",
    )


def member(value: TypedCypher, items: TypedCypher) -> TypedCypher:
    if value.kind in _NEVER_CONFUSED:
        return TypedCypher(f"({value.cypher} IN {items.cypher})", "bool")
    return using(
        lambda it, all: f"{it} IN {all} AND any(other IN {all} WHERE {_equal(it, 'other')})",
        value,
        as_list(items),
        kind="bool",
    )


def _equal(a: str, b: str) -> str:
    """kglite's own test comes first, so that it can use an index. Zones must be equal too."""
    return (
        f"{a} = {b} AND CASE WHEN {a} IS NULL OR {b} IS NULL THEN null "
        f"WHEN {a} STARTS WITH '' AND {b} STARTS WITH '' THEN size({a}) = size({b}) "
        f"WHEN valueType({a}) STARTS WITH 'ZONED' THEN {b} IS :: ZONED DATETIME "
        f"AND toString({a}) = toString({b}) "
        f"ELSE {_comparable(a, b)} END"
    )


def _comparable(a: str, b: str) -> str:
    a, b = f"valueType({a})", f"valueType({b})"
    return f"({a} = {b} OR NOT ({a} + {b}) CONTAINS 'DATE')"
