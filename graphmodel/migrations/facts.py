"""Facts files that an earlier version of a bundled model made.

A bundled model keeps every rule, type and property that it has had. So its earlier facts are
checked against today's model, less the node properties that have become required since. They
are imported as they are, and count as stale until they are extracted again.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Set
from typing import NamedTuple

from msgspec.structs import replace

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
    return models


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
