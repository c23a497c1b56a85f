"""Which rule or property of a model plays a part.

Every name is the model's to choose, so each is found by what a rule puts in it: the text of a
record is whichever property is set to `record.text`.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from graphmodel.compiler import ir
from graphmodel.compiler.statements import LABEL

NAME_WIDTH = 60
_KEEPS_ITS_VALUE = ("coalesce", "trim", "lower", "upper")  # of its first argument

_Props = Mapping[str, Any]
_Node = tuple[Collection[str], _Props]  # labels and properties


def record_rule(model: ir.Model, record_type: str) -> ir.RecordRule | None:
    return next((rule for rule in model.record_rules if rule.record_type == record_type), None)


def metadata_rule(model: ir.Model, field: str) -> ir.MetadataRule | None:
    rules = (rule for rule in model.rules if isinstance(rule, ir.MetadataRule))
    return next((rule for rule in rules if rule.field == field and not rule.from_rule), None)


def predecessor_rule(model: ir.Model) -> ir.HandoffRefRule | None:
    """The rule for the metadata field in which a handoff names the one before it."""
    rules = (rule for rule in model.rules if isinstance(rule, ir.HandoffRefRule))
    return next((rule for rule in rules if rule.field == "continues"), None)


def property_storing(made: ir.Make, name: str) -> str | None:
    """The property that a rule sets to the expression `name`, or failing that to a form of it."""
    exact = (a for a in made.props if isinstance(a.value, ir.Name) and a.value.name == name)
    last = name.rpartition(".")[2]
    same_name = (a for a in made.props if a.name == last and a.value.type.base == "string")
    tidied = (a for a in made.props if _tidies(a.value, name))
    return next((a.name for found in (exact, same_name, tidied) for a in found), None)


def _tidies(expr: ir.Expr, name: str) -> bool:
    while isinstance(expr, ir.Call) and expr.function in _KEEPS_ITS_VALUE:
        expr = expr.args[0]
    return isinstance(expr, ir.Name) and expr.name == name


def naming_key(model: ir.Model, type: str) -> tuple[str, ...]:
    """The key of a node type, without the properties that only keep projects apart."""
    key = model.node(type).key
    scoping = {
        assignment.name
        for made in _makes(model, type)
        for assignment in made.props
        if (names := ir.names_in(assignment.value))
        and names <= {"project.id", "project.project_id", "metadata.project_id"}
    }
    return tuple(name for name in key if name not in scoping) or key


class NodeNames:
    """A short name for a node: its most telling label, then its key, its text or its path."""

    def __init__(self, model: ir.Model) -> None:
        self._types_with = Counter(label for node in model.nodes for label in node.labels)
        self._keys = {frozenset(node.labels): naming_key(model, node.id) for node in model.nodes}
        roles = [(rule.node, "record.text") for rule in model.record_rules]
        for name in ("handoff.path", "handoff.title", "handoff.stem"):
            roles += [(made, name) for made in model.document.files]
        if model.document.sections:
            roles.append((model.document.sections.node, "section.text"))
        # Not by type: a stored node may be of a type that the model no longer has.
        self._texts = list(dict.fromkeys(filter(None, (property_storing(*r) for r in roles))))

    def of(self, nodes: Mapping[str, _Node]) -> dict[str, str]:
        """By id. Nodes that would look alike also get a property that tells them apart."""
        alike: defaultdict[str, dict[str, _Props]] = defaultdict(dict)
        for id, (labels, props) in nodes.items():
            alike[self._name(labels, props, id)][id] = props
        return {id: name + end for name, group in alike.items() for id, end in _told_apart(group)}

    def _name(self, labels: Collection[str], props: _Props, id: str) -> str:
        own = frozenset(labels) - {LABEL}
        label = min(own, key=lambda each: (self._types_with[each], each), default=LABEL)
        values = [props[name] for name in self._keys.get(own, ()) if name in props]
        if not values:
            others = sorted(name for name in props if not name.startswith("_"))
            values = [next((props[n] for n in (*self._texts, *others) if n in props), id)]
        text = " ".join(" ".join(map(str, values)).split())
        return f"{label} {text if len(text) <= NAME_WIDTH else text[: NAME_WIDTH - 1] + '…'}"


def _told_apart(group: Mapping[str, _Props]) -> Iterable[tuple[str, str]]:
    """For each id, what follows the name that they share."""
    if len(group) == 1:
        return [(id, "") for id in group]
    for name in sorted({name for props in group.values() for name in props if name[:1] != "_"}):
        texts = {id: " ".join(str(props.get(name, "null")).split()) for id, props in group.items()}
        if len({*texts.values()}) == len(group) and max(map(len, texts.values())) <= NAME_WIDTH:
            return [(id, f" {{{name}: {text}}}") for id, text in texts.items()]
    return [(id, f" {{id: {id}}}") for id in group]


def _makes(model: ir.Model, type: str) -> list[ir.Make]:
    return [made for rule in model.rules for made in ir.nodes_of(rule) if made.type == type]
