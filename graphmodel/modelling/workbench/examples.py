"""One example against its rule."""

from __future__ import annotations

import dataclasses
import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, datetime
from typing import Any

from msgspec.structs import replace

from graphmodel.compiler import ir
from graphmodel.compiler.explain import find_rule
from graphmodel.compiler.roles import naming_key, property_storing
from graphmodel.extraction import values
from graphmodel.extraction.facts import Props
from graphmodel.handoffs.handoff import Handoff, Record
from graphmodel.handoffs.inline import read_inline
from graphmodel.modelling.reader import conventions_of, set_finder
from graphmodel.modelling.workbench.attempts import Attempt, Attempts
from graphmodel.modelling.workbench.corpus import Corpus, Sample, Tracer
from graphmodel.modelling.workbench.outcomes import Outcome
from graphmodel.modelling.workbench.refusals import furthest, refusal
from graphmodel.modelling.workbench.trace import merged, of_attempt
from graphmodel.validator.examples import NAME, OF_THE_EDGE, Example, Wanted

PROJECT = "example"

_PLAIN = re.compile(r"[\w./][\w./ @+-]*(?<! )")  # text that needs no quotes in YAML


def difference(model: ir.Model, example: Example) -> list[str]:
    """Nothing if the example holds. Else `-` for each missing node, `+` for each other, and why."""
    rule = find_rule(model, example.rule)
    model, rule = (model, rule) if example.is_markdown else _reading(model, rule, example.text)
    refusals = []
    for handoff in _handoffs(model, rule, example):
        tracer = Tracer(model)
        document = Sample(handoff, tracer.extract(handoff, ()), tracer.trails[handoff.id])
        corpus = Corpus(model, [document])
        if attempts := Attempts(corpus, rule).of(document):
            found = (outcome for each in attempts for outcome in of_attempt(corpus, rule, each))
            reasons = [
                each for each in merged(found) if each.stage not in ("made", "link", "answers")
            ]
            return _compare(model, rule, example.gives, _made(corpus, attempts), reasons)
        if example.gives:
            is_one_line = not example.is_markdown and "\n" not in example.text.rstrip("\n")
            line = 1 if is_one_line and isinstance(rule, ir.PatternRule) else None
            refusals.append(refusal(model, rule, document, line))
    return _compare(model, rule, example.gives, [], [furthest(refusals)] if refusals else [])


def _reading(model: ir.Model, rule: ir.Rule, text: str) -> tuple[ir.Model, ir.Rule]:
    """The model in which `text` reaches the rule, whatever comes before the rule."""
    if isinstance(rule, ir.PatternRule):
        rule = replace(rule, sections=(), text=rule.text and ir.Const(text, ir.Type("string")))
        if rule.from_rule:
            rule = replace(rule, from_rule=None, document=True, set_documents=model.document_types)
    others = (replace(r, when=None) if isinstance(r, ir.RecordRule) else r for r in model.rules)
    return replace(model, rules=tuple(rule if r.id == rule.id else r for r in others)), rule


def _handoffs(model: ir.Model, rule: ir.Rule, example: Example) -> Iterator[Handoff]:
    """The example as its `file`, or else as a handoff and then as a file of each set."""
    places: list[tuple[str, str | None]] = [("HANDOFF.md", None)] if model.document.handoff else []
    places += (("example.md", each.id) for each in model.documents)
    if example.file:
        path = example.file.replace("\\", "/").lstrip("/")
        places = [(path, set_finder(model, conventions_of(model)).owner(os.devnull, path))]
    text, records = example.text, tuple(_records(model, rule, example.text))
    if not example.is_markdown and isinstance(rule, ir.MetadataRule | ir.HandoffRefRule):
        text = f"---\n{rule.field}: {json.dumps(text, ensure_ascii=False)}\n---\n"
    for path, set in places:
        handoff = read_inline(text, path, PROJECT, set, conventions_of(model, set))
        is_whole = example.is_markdown or isinstance(rule, ir.DocumentRule)
        yield handoff if is_whole else dataclasses.replace(handoff, records=records)


def _records(model: ir.Model, rule: ir.Rule, text: str) -> Iterator[Record]:
    """The text as a record of the first type that the rule reads, if it reads any."""
    sources = rule.sources if isinstance(rule, ir.PatternRule | ir.AiRule) else ()
    for each in model.record_rules:
        if each.id == rule.id or each.node.type in sources[:1]:
            yield Record(PROJECT, each.record_type, text.strip(), "", 1, 1 + text.count("\n"))


def _made(corpus: Corpus, attempts: Sequence[Attempt]) -> list[Props]:
    """Each node and each link, once, with the properties of its first edge."""
    made: dict[str, Props] = {}
    for attempt in attempts:
        edge = {OF_THE_EDGE + name: value for name, value in attempt.edge_props.items()}
        found = {name: {NAME: name} for name in attempt.names}
        if attempt.node:
            found[attempt.node] = corpus.items[attempt.node].props
        for id, props in found.items():
            made[id] = props | edge | made.get(id, {})
    return list(made.values())


def _compare(
    model: ir.Model,
    rule: ir.Rule,
    wanted: Sequence[Wanted],
    made: Sequence[Props],
    reasons: Sequence[Outcome],
) -> list[str]:
    pairs: dict[int, int] = {}  # for a node, the entry of `gives` that it meets

    def pair(entry: int, tried: set[int]) -> bool:
        """An entry with few properties fits several nodes, and may have to leave one to another."""
        for i, props in enumerate(made):
            if i not in tried and all(_is(props.get(n), text) for n, text in wanted[entry].items()):
                tried.add(i)
                if i not in pairs or pair(pairs[i], tried):
                    pairs[i] = entry
                    return True
        return False

    missing = [entry for i, entry in enumerate(wanted) if not pair(i, set())]
    named = dict.fromkeys(name for entry in wanted for name in entry)
    lines = [f"- {_flow(entry)}" for entry in missing]
    for props in (props for i, props in enumerate(made) if i not in pairs):
        names = named or [name for name in _telling(model, rule) if name in props] or props
        lines.append(f"+ {_flow({name: props.get(name) for name in names})}")
    for reason in reasons if missing else ():
        lines += reason.told()
    return lines


def _telling(model: ir.Model, rule: ir.Rule) -> Iterator[str]:
    """The properties by which to show a node, where the example names none."""
    for make in (*ir.nodes_of(rule), *(each.node for each in model.record_rules)):
        yield from naming_key(model, make.type)
        yield from filter(None, [property_storing(make, "record.text")])


def _is(value: Any, text: str | list[str]) -> bool:
    """A model's text has no type until it meets a value."""
    if isinstance(value, list) or isinstance(text, list):
        return bool(value == text)
    if value is None:
        return text in ("null", "~", "")
    if isinstance(value, date):
        read = values.to_datetime if isinstance(value, datetime) else values.to_date
        return read(text) == value
    if isinstance(value, float):
        return values.to_float(text) == value
    return values.to_string(value) == (text.lower() if isinstance(value, bool) else text)


def _flow(value: Any) -> str:
    """As it could be pasted into `gives`."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{name}: {_flow(each)}" for name, each in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_flow, value))}]"
    text = "null" if value is None else values.to_string(value)
    return text if _PLAIN.fullmatch(text) else json.dumps(text, ensure_ascii=False)
