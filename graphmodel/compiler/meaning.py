"""What records mean to a reader: a model's own entries, laid over those of meaning.yaml.

The two are joined when a graph is read, not when a model is compiled. So a plan holds only what
its model says, and a graph that an earlier release wrote gains what meaning.yaml gains.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import cycle
from typing import Any, TypeVar

from msgspec import convert
from msgspec.structs import asdict, replace

from graphmodel.compiler import ir, roles

Json = Mapping[str, Any]
V = TypeVar("V", bound=ir.Value)

SPARE_COLOURS = ("teal", "olive", "grey")  # for the types that name none, in turn
_STATUSES = ("open_statuses", "closed_statuses")


class RecordType(ir.RecordMeaning, frozen=True):
    """With its defaults filled in. Without `open`, a record has no status until it is closed."""

    title: str = ""
    noun: str = ""
    colour: str = ""
    strict: bool = False
    newest_only: bool = False
    warns: bool = False
    brief_closed: bool = True
    brief_dropped: bool = True


@dataclass(frozen=True)
class Meaning:
    """`types` has the built-in record types first, whether or not the model makes them."""

    types: Mapping[str, RecordType]
    questions: tuple[ir.Question, ...]
    briefing: tuple[ir.BriefingSection, ...]


def meaning_of(model: ir.Model | None, built_in: Json) -> Meaning:
    """`built_in` is the data of meaning.yaml. Without a model, it is all that there is."""
    model = model or ir.Model((), (), ())
    made = [rule.record_type for rule in model.record_rules]
    entries = [
        replace(entry, closed_by=_closers_in(model, entry, built_in["renamed"]))
        for entry in lower_records(built_in)
    ]
    given: dict[str, dict[str, Any]] = {}
    for entry in (*entries, *map(ir.RecordMeaning, made), *model.records):
        values = asdict(entry)
        stated = {key: value for key, value in values.items() if value not in (None, ())}
        given.setdefault(entry.record_type, {}).update(stated)
    colours = cycle(SPARE_COLOURS)
    types = {}
    for name, stated in given.items():
        noun = name.replace("_", " ").lower()
        if not stated.keys() & {"open", "closed_by"}:  # nothing in this model closes it
            stated.pop("closed", None)
        colour = stated.get("colour") or next(colours)
        defaults: dict[str, Any] = {"title": noun.capitalize(), "noun": noun, "colour": colour}
        types[name] = RecordType(**defaults | stated)
    # A model's section takes the place of the built-in one for the same record type or roles.
    has_sections = bool(model.rules and model.document.sections)
    sections: dict[object, ir.BriefingSection] = {}
    for section in (*lower_briefing(built_in), *model.briefing):
        if section.query or section.record_type in made or (section.roles and has_sections):
            key = section.record_type or frozenset(section.roles) or (section.id,)
            notes = section.notes or sections.get(key, section).notes
            sections[key] = replace(section, notes=notes)
    questions = {each.name: each for each in (*lower_questions(built_in), *model.questions)}
    return Meaning(types, tuple(questions.values()), tuple(sections.values()))


def _closers_in(model: ir.Model, entry: ir.RecordMeaning, renamed: Json) -> tuple[ir.Closer, ...]:
    """The built-in closing relationships that the model makes, under the names that it gives them.

    Those of `ai` rules count only for a type that has an `open` state to judge.
    """
    made = roles.record_rule(model, entry.record_type)
    found: list[ir.Closer] = []
    for closer in entry.closed_by:
        for named in model.named_relationships:
            ends = named.targets if closer.direction == "incoming" else named.sources
            if named.id == closer.relationship and made and made.node.type in ends:
                found.append(closer)
        if not entry.open:
            continue
        signs = renamed[closer.relationship]
        rules = [
            rule
            for rule in model.ai_rules
            if rule.edge.type == closer.relationship or rule.id == signs["rule"]
        ] or [
            rule
            for rule in model.ai_rules
            if signs["instruction"] in " ".join(rule.instruction.split())
        ]
        other: Any = "outgoing" if closer.direction == "incoming" else "incoming"
        for edge in (rule.edge for rule in rules):
            found.append(ir.Closer(edge.type, edge.ends(closer.direction, other)[0]))
    return tuple(dict.fromkeys(found))


# These lower a checked model's data, and also meaning.yaml, in which every value is still text.


def lower_records(data: Json) -> tuple[ir.RecordMeaning, ...]:
    return tuple(_record(type, entry) for type, entry in data.get("records", {}).items())


def lower_questions(data: Json) -> tuple[ir.Question, ...]:
    return tuple(
        _entry(ir.Question, {"name": name, "parameter": entry.get("field"), **entry})
        for name, entry in data.get("questions", {}).items()
    )


def lower_briefing(data: Json) -> tuple[ir.BriefingSection, ...]:
    unsaid = {"record_type": None, "query": None, "share": 1}
    entries = data.get("briefing", {}).items()
    return tuple(_entry(ir.BriefingSection, {"id": id, **unsaid, **it}) for id, it in entries)


def _record(type: str, entry: Json) -> ir.RecordMeaning:
    closers = [ir.Closer(*closer) for closer in sorted(entry.get("closed_by", {}).items())]
    statuses = {key: [_line(it).lower() for it in entry.get(key, ())] for key in _STATUSES}
    return _entry(
        ir.RecordMeaning, {**entry, **statuses, "record_type": type, "closed_by": closers}
    )


def _entry(kind: type[V], entry: Json) -> V:
    values = {key: _line(it) if isinstance(it, str) else it for key, it in entry.items()}
    return convert(values, kind, strict=False)


def _line(text: str) -> str:
    return " ".join(text.split())
