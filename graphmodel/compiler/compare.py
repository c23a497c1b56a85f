"""What a change of model adds to a graph, rewrites in it and removes from it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from graphmodel.compiler import ir, irjson
from graphmodel.compiler.explain import (
    describe_headings,
    describe_lookup,
    describe_node,
    describe_relationship,
    describe_set,
    show,
)

_Changes = Callable[[Any, Any], Iterator[str]]


def compare_models(old: ir.Model, new: ir.Model) -> str:
    before, after = irjson.model_version(old), irjson.model_version(new)
    if before == after and [n.index for n in old.nodes] == [n.index for n in new.nodes]:
        return f"Model {after} is unchanged: it gives the same graph.\n"
    found: dict[str, list[str]] = {"Adds": [], "Rewrites": [], "Removes": []}
    kinds: Sequence[tuple[str, str, str, Callable[[Any], str], _Changes]] = (
        ("documents", "documents", "id", describe_set, _field_changes),
        ("node", "nodes", "id", _node, _node_changes),
        ("relationship", "relationships", "id", describe_relationship, _field_changes),
        ("rule", "rules", "id", lambda rule: str(rule.kind), _field_changes),
        ("headings", "headings", "record_type", describe_headings, _field_changes),
        ("metadata", "fields", "name", _field, _field_changes),
    )
    for what, section, key, describe, changes in kinds:
        olds, news = (_by_key(getattr(model, section), key) for model in (old, new))
        for id, entry in news.items():
            if id not in olds:
                found["Adds"].append(f"+ {what} {id}: {describe(entry)}")
            else:
                found["Rewrites"] += (f"~ {what} {id}: {c}" for c in changes(olds[id], entry))
        found["Removes"] += (
            f"- {what} {i}: {describe(e)}" for i, e in olds.items() if i not in news
        )
    if not any(found.values()):
        found["Rewrites"].append("~ the order of entries, which is the order of writes")
    parts = [f"Model {before} -> {after}"]
    parts += ["\n  ".join([title, *lines]) for title, lines in found.items() if lines]
    if before == after:
        parts += ["The graph stays the same. Its indexes change with the next write."]
    else:
        parts += ["Each handoff is brought up to date when it is next synced or imported."]
    return "\n\n".join(parts) + "\n"


def _by_key(entries: Sequence[Any], key: str) -> dict[str, Any]:
    """A record type may have several entries of headings, so a repeated key is numbered."""
    found: dict[str, Any] = {}
    seen: Counter[str] = Counter()
    for entry in entries:
        name = getattr(entry, key)
        seen[name] += 1
        found[name if seen[name] == 1 else f"{name} ({seen[name]})"] = entry
    return found


def _field(field: ir.Field) -> str:
    return "list of strings" if field.is_list else field.type


def _node(node: ir.NodeType) -> str:
    return f":{':'.join(node.labels)}, {describe_node(node)}"


def _node_changes(old: ir.NodeType, new: ir.NodeType) -> Iterator[str]:
    yield from _field_changes(old, new)
    if old.key != new.key:
        yield "every node of this type gets a new id, so it is replaced with its edges"


def _field_changes(old: Any, new: Any) -> Iterator[str]:
    if type(old) is not type(new):
        yield f"kind {old.kind} -> {new.kind}"
        return
    for name in (name for name in new.__struct_fields__ if name != "description"):
        a, b = getattr(old, name), getattr(new, name)
        if isinstance(a, ir.Sections) and isinstance(b, ir.Sections):
            yield from (f"section {change}" for change in _field_changes(a, b))
        elif isinstance(new, ir.DocumentRule) and name == "sets":
            yield from _set_changes(_by_key(a, "set"), _by_key(b, "set"))
        elif isinstance(a, ir.Make) and isinstance(b, ir.Make):
            if a.type != b.type:
                yield f"{name} {a.type} -> {b.type}"
            yield from _named(
                f"{name} property", *({p.name: show(p.value) for p in m.props} for m in (a, b))
            )
        elif name == "properties":
            yield from _named("property", *({p.name: str(p.type) for p in ps} for ps in (a, b)))
        elif _text(a) != _text(b):
            yield f"{name} {_text(a)} -> {_text(b)}"


def _set_changes(old: dict[str, Any], new: dict[str, Any]) -> Iterator[str]:
    for id in sorted(old.keys() | new.keys()):
        if id in old and id in new:
            yield from (f"set {id} {change}" for change in _field_changes(old[id], new[id]))
        else:
            yield f"adds set {id} ({new[id].node.type})" if id in new else f"removes set {id}"


def _named(what: str, old: dict[str, str], new: dict[str, str]) -> Iterator[str]:
    for name in sorted(old.keys() | new.keys()):
        if name not in old:
            yield f"adds {what} {name} ({new[name]})"
        elif name not in new:
            yield f"removes {what} {name}"
        elif old[name] != new[name]:
            yield f"{what} {name}: {old[name]} -> {new[name]}"


def _text(value: Any) -> str:
    if isinstance(value, ir.Const | ir.Name | ir.Call):
        return show(value)
    if isinstance(value, ir.Make):
        return value.type
    if isinstance(value, ir.Sections):
        return f"{value.node.type}, {value.edge.type}"
    if isinstance(value, ir.Lookup):
        return describe_lookup(value)
    if isinstance(value, tuple):
        return f"[{', '.join(map(_text, value))}]"
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)
