"""Run every check on a model, then those that need all of its rules at once."""

from __future__ import annotations

from dataclasses import dataclass

from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, suggest
from graphmodel.validator.declarations import Declarations, is_built_in_record_type
from graphmodel.validator.documents import spell_out_sets
from graphmodel.validator.examples import Example, Expectation, take_examples, take_expectations
from graphmodel.validator.meaning import MeaningChecker
from graphmodel.validator.rules import RuleChecker
from graphmodel.validator.shape import Json, check_shape
from graphmodel.validator.source import ModelSource


@dataclass(frozen=True)
class CheckedModel:
    """A valid model with `extends` resolved.

    `data` has the schema's shape, except that each expression is an `ir.Expr`, and that record
    rules hold the `record_props` too.
    """

    data: Json
    warnings: tuple[Diagnostic, ...]
    source: ModelSource
    examples: tuple[Example, ...]
    expectations: tuple[Expectation, ...]


def check_model(name: str, *, bundled_examples: bool = False) -> CheckedModel:
    """Check a bundled model or a model file. Raises one error that lists all its faults."""
    source = ModelSource(name)
    if not bundled_examples:
        source.drop_bundled_examples()
    model = Declarations(source, *check_shape(source))
    model.check()
    spell_out_sets(model)
    examples, expectations = tuple(take_examples(model)), tuple(take_expectations(model))
    rules = RuleChecker(model)
    rules.check()
    MeaningChecker(model).check()
    _check_duplicates(model)
    if model.all_sound and ("rules",) not in model.broken:
        _check_document(model)
        _check_unused(model)
        _check_indexes(model, rules)
    found = sorted(
        dict.fromkeys(source.diagnostics),
        key=lambda d: (d.span.file, d.span.line or 0, d.span.column or 0) if d.span else ("", 0, 0),
    )
    if any(diagnostic.severity == "error" for diagnostic in found):
        raise GraphModelError(found)
    return CheckedModel(model.data, tuple(found), source, examples, expectations)


def _check_document(model: Declarations) -> None:
    documents = [id for id, rule in model.rules.items() if rule["kind"] == "document"]
    if not documents:
        hint = "add `extends: base`, which has one"
        model.report(Code.DOCUMENT_RULE, "there is no `document` rule", ("rules",), hint)
    for id in documents[1:]:
        message = f"`{documents[0]}` is already the `document` rule"
        hint = f"put the change under the id `{documents[0]}`"
        model.report(Code.DOCUMENT_RULE, message, ("rules", id), hint)


def _check_duplicates(model: Declarations) -> None:
    seen: list[tuple[str, Json]] = []
    for id, rule in model.rules.items():
        for other, earlier in seen:
            if clash := _clash(rule, earlier):
                message = f"rules `{other}` and `{id}` {clash[0]}"
                model.report(Code.DUPLICATE_RULE, message, ("rules", id), clash[1])
                break
        seen.append((id, rule))


def _clash(a: Json, b: Json) -> tuple[str, str] | None:
    kinds = {a["kind"], b["kind"]}
    if kinds == {"record"} and a["record_type"] == b["record_type"]:
        return f"both make the node of a `{a['record_type']}` record", "a record is one node"
    by_name = "to" in a or "to" in b  # a stated edge stands in place of a derived one
    if "ai" in kinds and len(kinds) > 1 and not by_name and a.get("edge") == b.get("edge"):
        return f"make {a['edge']} by AI and without", "declare a relationship for the `ai` rule"
    if "document" not in kinds and _work(a) == _work(b):
        return "are the same", "remove one"
    return None


def _work(rule: Json) -> Json:
    return {
        key: sorted(value) if isinstance(value, list) else value
        for key, value in rule.items()
        if key != "description"
    }


def _check_unused(model: Declarations) -> None:
    parts = [
        part
        for rule in model.rules.values()
        for part in (
            rule,
            *(rule.get(role, {}) for role in ("project", "session", "handoff", "section")),
            *rule.get("sets", {}).values(),
        )
    ]
    hint = "add a rule that makes it, or remove it (an inherited one with `{}: null`)"
    for section, key, what in (
        ("nodes", "node", "node type"),
        ("relationships", "edge", "relationship"),
        ("headings", "record_type", "record type"),
    ):
        declared = model.names(section)
        made = {part[key] for part in parts if key in part}
        if made <= (model.record_types if section == "headings" else set(declared)):
            for id, _ in model.sound(section):
                if id not in made and not (section == "headings" and is_built_in_record_type(id)):
                    message = f"no rule makes the {what} `{id}`"
                    model.report(Code.UNUSED_TYPE, message, (section, id), hint.format(id))


def _check_indexes(model: Declarations, rules: RuleChecker) -> None:
    if any(diagnostic.severity == "error" for diagnostic in model.source.diagnostics):
        return  # a faulty rule may be the one that sets the property
    for id, node in model.nodes.items():
        known = [name for *owner, name in rules.property_types if owner == ["props", id]]
        for i, name in enumerate(node.get("index", ())):
            path = ("nodes", id, "index", i)
            # An inherited index goes with its property, so that removing one takes one line.
            if name not in known and not model.source.is_inherited(path):
                message = f"no rule sets `{name}` on `{id}`, so it cannot be indexed"
                hint = suggest(name, known) if known else "set it under a rule's `props`"
                model.report(Code.UNDECLARED_NAME, message, path, hint)
