"""A rule's `examples` and `expect`. They are taken out of it, so the compiler never sees them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from graphmodel.diagnostics import Code, suggest
from graphmodel.validator.declarations import Declarations
from graphmodel.validator.shape import Json
from graphmodel.validator.source import KeyPath

OF_THE_EDGE = "edge."  # in `gives`, in front of a property of the edge
NAME = "ref"  # in `gives`, the name that a link looks for

Wanted = Mapping[str, str | list[str]]  # as written


@dataclass(frozen=True)
class Example:
    rule: str
    path: KeyPath
    text: str
    is_markdown: bool
    file: str | None
    gives: tuple[Wanted, ...]


@dataclass(frozen=True)
class Expectation:
    rule: str
    path: KeyPath
    name: str
    limit: int


def take_examples(model: Declarations) -> Iterator[Example]:
    for id, rule in model.rules.items():
        for i, written in enumerate(rule.pop("examples", ())):
            path = ("rules", id, "examples", i)
            if ("text" in written) == ("markdown" in written):
                hint = "`text` is what the rule reads, and `markdown` a whole document"
                message = "an example has either `text` or `markdown`"
                model.source.report(Code.BAD_VALUE, message, path, hint)
                continue
            if "text" in written and _needs_its_parent(rule):
                message = f"rule {id} needs the nodes of {rule['from_rule']}, which `text` lacks"
                hint = "give a whole document as `markdown`"
                model.source.report(Code.BAD_VALUE, message, (*path, "text"), hint, key=True)
            _check_gives(model, rule, written, path)
            text, file = written.get("text", written.get("markdown")), written.get("file")
            yield Example(id, path, text, "markdown" in written, file, tuple(written["gives"]))


def take_expectations(model: Declarations) -> Iterator[Expectation]:
    for id, rule in model.rules.items():
        limits = rule.pop("expect", {})
        for name, limit in limits.items():
            path = ("rules", id, "expect", name)
            if name == "max_unresolved" and not _is_a_link(rule):
                hint = "it goes with `to`, or with a `handoff_ref` rule"
                model.source.report(Code.BAD_VALUE, "this rule makes no link", path, hint, key=True)
            if limit > limits.get(most := name.replace("min_", "max_"), limit):
                message = f"`{name}` is above `{most}`"
                model.source.report(Code.BAD_VALUE, message, path, "nothing can meet both")
            yield Expectation(id, path, name, limit)


def _needs_its_parent(rule: Json) -> bool:
    rest = [rule.get(key) for key in ("when", "props", "edge_props")]
    return "from_rule" in rule and (rule["kind"] == "metadata" or "from." in repr(rest))


def _is_a_link(rule: Json) -> bool:
    return "to" in rule or rule["kind"] == "handoff_ref"


def _check_gives(model: Declarations, rule: Json, example: Json, path: KeyPath) -> None:
    """A misspelt name would otherwise pass, if it is said to be null."""
    if model.source.is_inherited(path):  # an extension may remove what it names, and stay valid
        return
    parts = [rule]
    if rule["kind"] == "document":
        parts = [rule.get("handoff", {}), rule.get("section", {}), *rule.get("sets", {}).values()]
    elif rule["kind"] == "ai":
        parts = [r for r in model.rules.values() if r.get("node") in rule["sources"]]
    known = {name for part in parts for name in part.get("props", ())}
    known.update(OF_THE_EDGE + name for part in parts for name in part.get("edge_props", ()))
    if rule["kind"] in ("record", "ai") and isinstance(model.data.get("record_props"), dict):
        known.update(model.data["record_props"])
    if _is_a_link(rule):
        known.add(NAME)
    for i, wanted in enumerate(example["gives"]):
        for name in (name for name in wanted if name not in known):
            message, place = f"rule {path[1]} gives no `{name}`", (*path, "gives", i, name)
            model.source.report(
                Code.UNDECLARED_NAME, message, place, suggest(name, known), key=True
            )
