"""Facts files that an earlier version of a bundled model made, or an earlier compiler.

A bundled model keeps every rule, type and property that it has had. So its earlier facts are
checked against today's model, less the node properties that have become required since. They
are imported as they are, and count as stale until they are extracted again.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Set
from typing import Any, NamedTuple

from msgspec.structs import asdict, replace

from graphmodel.compiler import ir, irjson


class Released(NamedTuple):
    model: str
    lacks: Set[tuple[str, str]] = frozenset()  # node type and property


# By `model_version`. A change to a bundled model adds the version that was last released.
RELEASED = {
    "4921557b362173b2": Released("memory", {("file", "project_id")}),  # 0.1.0
    "d8a5f8ab0586894a": Released("memory"),  # 0.2.0
}


def models_by_version(
    model: ir.Model, stated: Iterable[str], bundled: Callable[[str], ir.Model]
) -> dict[str, ir.Model]:
    """`model` first, then what it was at each of the `stated` versions that it once had.

    `bundled` gives today's model of a name.
    """
    current = irjson.model_version(model)
    models = {current: model}
    for version in (RELEASED.keys() - {current}).intersection(stated):
        name, lacks = RELEASED[version]
        if irjson.model_version(bundled(name)) == current:
            models[version] = _without(model, lacks)
    if others := set(stated) - models.keys():
        earlier = _with_dates_as_text(model)
        models |= dict.fromkeys(others & {irjson.model_version(earlier)}, earlier)
    return models


def _with_dates_as_text(model: ir.Model) -> ir.Model:
    """A user's model as 0.2.0 compiled it, when a field of `type: date` gave text."""
    retyped: set[tuple[str, str]] = set()  # node type or relationship, and property

    def as_text(part: Any) -> Any:
        return replace(part, type=ir.Type("string", part.type.nullable))

    def gave_text(expr: ir.Expr) -> bool:
        if isinstance(expr, ir.Call):
            return expr.function in ("if", "coalesce") and any(map(gave_text, expr.args))
        return isinstance(expr, ir.Name) and expr.type.base == "date"

    def earlier(part: Any) -> Any:
        if isinstance(part, tuple):
            return tuple(map(earlier, part))
        if not isinstance(part, ir.Value):
            return part
        if isinstance(part, ir.Make):
            retyped.update((part.type, it.name) for it in part.props if gave_text(it.value))
        made = replace(part, **{name: earlier(it) for name, it in asdict(part).items()})
        return as_text(made) if isinstance(part, ir.Name | ir.Call) and gave_text(part) else made

    def declared(type: Any) -> Any:
        own = (as_text(it) if (type.id, it.name) in retyped else it for it in type.properties)
        return replace(type, properties=tuple(own))

    old: ir.Model = earlier(model)
    nodes, relationships = (tuple(map(declared, it)) for it in (old.nodes, old.relationships))
    return replace(old, nodes=nodes, relationships=relationships)


def _without(model: ir.Model, lacks: Set[tuple[str, str]]) -> ir.Model:
    """The model with these properties in no key, and set by no rule."""

    def node(type: ir.NodeType) -> ir.NodeType:
        return replace(type, key=tuple(name for name in type.key if (type.id, name) not in lacks))

    def rule(it: ir.Rule) -> ir.Rule:
        if not (isinstance(it, ir.RecordRule | ir.MetadataRule | ir.PatternRule) and it.node):
            return it
        props = tuple(each for each in it.node.props if (it.node.type, each.name) not in lacks)
        return replace(it, node=replace(it.node, props=props))

    return replace(model, nodes=tuple(map(node, model.nodes)), rules=tuple(map(rule, model.rules)))
