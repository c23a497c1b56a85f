"""What a change of model adds to a graph, rewrites in it and removes from it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from graphmodel.compiler import ir, irjson
from graphmodel.compiler.explain import (
    describe_field,
    describe_node,
    describe_relationship,
    settings,
    shown,
    stated,
)


def compare_models(old: ir.Model, new: ir.Model) -> str:
    before, after = irjson.model_version(old), irjson.model_version(new)
    if before == after and [n.index for n in old.nodes] == [n.index for n in new.nodes]:
        return f"Model {after} is unchanged: it gives the same graph.\n"
    found: dict[str, list[str]] = {"Adds": [], "Rewrites": [], "Removes": []}
    kinds: Sequence[tuple[str, str, str, Callable[[Any], str]]] = (
        ("documents", "documents", "id", settings),
        ("node", "nodes", "id", describe_node),
        ("relationship", "relationships", "id", describe_relationship),
        ("rule", "rules", "id", lambda rule: str(rule.kind)),
        ("headings", "headings", "record_type", settings),
        ("metadata", "fields", "name", describe_field),
    )
    for what, section, key, describe in kinds:
        olds, news = (_by_key(getattr(model, section), key) for model in (old, new))
        for id, entry in news.items():
            if id not in olds:
                found["Adds"].append(f"+ {what} {id}: {describe(entry)}")
            else:
                found["Rewrites"] += (f"~ {what} {id}: {c}" for c in _changes(olds[id], entry))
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
        parts += ["Each file is brought up to date when it is next synced or imported."]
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


def _changes(old: Any, new: Any) -> Iterator[str]:
    if type(old) is not type(new):
        yield f"kind {old.kind} -> {new.kind}"
        return
    before, after = dict(_parts("", old)), dict(_parts("", new))
    for name in before | after:
        if name not in before:
            yield f"adds {name} ({after[name]})"
        elif name not in after:
            yield f"removes {name}"
        elif before[name] != after[name]:
            yield f"{name} {before[name]} -> {after[name]}"
    if isinstance(new, ir.NodeType) and old.key != new.key:
        yield "every node of this type gets a new id, so it is replaced with its edges"


def _parts(name: str, value: Any) -> Iterator[tuple[str, str]]:
    """Each value of an entry that is not its field's default, by the words that lead to it."""
    if not isinstance(value, ir.Value) or isinstance(value, ir.Expr):
        yield name.strip(), shown(value)
        return
    for field, part in stated(value):
        if field in ("props", "properties"):
            for each in part:
                text = shown(each.value if isinstance(each, ir.Assignment) else each.type)
                yield f"{name} property {each.name}".strip(), text
        elif isinstance(value, ir.DocumentRule) and field == "sets":
            yield from (found for each in part for found in _parts(f"set {each.set}", each))
        elif field != "set":
            is_its_type = isinstance(value, ir.Make) and field == "type"
            yield from _parts(name if is_its_type else f"{name} {field}", part)
