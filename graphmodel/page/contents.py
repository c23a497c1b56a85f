"""The graph as the JSON that the script reads. Things refer to each other by place in a list."""

from __future__ import annotations

from collections import Counter, defaultdict
from hashlib import sha256
from typing import Any, NamedTuple

from graphmodel.answers.memory import DerivedEdge, Memory, RecalledRecord, StatedEdge
from graphmodel.answers.repeats import lessons, lineages_of, standing_of
from graphmodel.answers.steps import current_steps
from graphmodel.answers.timeline import RecalledHandoff
from graphmodel.compiler import ir
from graphmodel.text.credentials import MASK

Json = dict[str, Any]


class Listed(NamedTuple):
    """What the page holds, oldest first, each with its place."""

    handoffs: dict[RecalledHandoff, int]
    records: dict[RecalledRecord, int]


def listed(memory: Memory) -> Listed:
    covered = [h for h in memory.handoffs.values() if memory.selection.covers(h.date)]
    handoffs = {handoff: place for place, handoff in enumerate(covered)}
    records = [r for t in memory.record_types for r in memory.records(t) if r.handoff in handoffs]
    records.sort(key=lambda record: (record.handoff.rank, record.line or 0))
    return Listed(handoffs, {record: place for place, record in enumerate(records)})


def contents(memory: Memory, held: Listed) -> Json:
    handoffs, ordered = held
    by_type = {
        type: [record for record in memory.records(type) if record in ordered]
        for type in memory.record_types
    }
    keys = _keys(held)
    places = {record.id: place for record, place in ordered.items()}

    things: dict[tuple[str, str], int] = {}
    linked: dict[str, list[int]] = defaultdict(list)
    shown = places.keys() | {handoff.id for handoff in handoffs}
    matched = memory.mentions(ir.PatternRule)
    in_text = {mention.label for mention in matched}
    # A pattern can take a piece of a credential for a commit or a file.
    masked = {record.id: record.text for record in ordered if MASK in record.text}
    hidden = {m[2:] for m in matched if m.source in masked and m.name not in masked[m.source]}
    for mention in (*memory.mentions(ir.MetadataRule), *matched):
        if mention.source in shown and mention[2:] not in hidden:
            linked[mention.source].append(things.setdefault(mention[2:], len(things)))

    passing = [type for type in by_type if memory.meaning.types[type].newest_only]
    doubts: dict[str, dict[str, None]] = defaultdict(dict)
    for steps in (steps for type in passing for steps in current_steps(memory, type)):
        doubts[steps.newest.handoff.id].update(dict.fromkeys(steps.doubts))

    records: dict[str, Json] = {}
    groups: list[Json] = []
    for kind, (type, found) in enumerate(by_type.items()):
        lineages = {record: its for its in lineages_of(found) for record in its}
        standings = {it: standing_of(memory, its) for it, its in lineages.items() if it is its[0]}
        for lesson in lessons(memory, found):
            for record in lesson.records:
                status, closed, by, *_ = standings[lineages[record][0]]
                dropped = (
                    record.dropped_in[:10] if record.dropped_on and record.dropped_in else None
                )
                records[record.id] = _present(
                    key=keys[record],
                    handoff=handoffs[record.handoff],
                    type=kind,
                    text=record.text,
                    line=record.line,
                    date=record.date if record.date != record.handoff.date else None,
                    current=(type in passing and memory.is_current(record)) or None,
                    section=record.section and memory.shown(record.section),
                    status=status,
                    closed=closed or None,
                    by=by and memory.shown(by.source),
                    short=record.short_id,
                    dropped=dropped or (record.dropped_in and "the working copy"),
                    lesson=len(groups),
                    things=linked.get(record.id),
                )
            newest = places[lesson.newest.id]
            groups.append(_present(newest=newest, count=lesson.count, first=lesson.first_date))

    edges: list[DerivedEdge | StatedEdge] = [*memory.derived, *memory.stated]
    lanes = {each.handoff: memory.shown(each.lane) for each in memory.current}
    return {
        "types": _types(memory),
        "newestOnly": [t.noun for t in memory.meaning.types.values() if t.newest_only],
        "closedWords": list(
            dict.fromkeys(t.closed for t in memory.meaning.types.values() if t.closed)
        ),
        "converses": [
            (closer.relationship, type.converse)
            for type in memory.meaning.types.values()
            for closer in type.closed_by
            if type.converse
        ]
        + [(it.amended_by, "Amended by") for it in memory.types.values() if it.amended_by],
        "handoffRule": memory.model.document.id,
        "handoffs": [
            _present(
                key=_key(h.id),
                file=memory.shown(h.file),
                version=h.key.version and memory.shown(h.key.version)[:7],
                date=h.date,
                project=memory.shown(h.project),
                continues=handoffs.get(h.continues) if h.continues else None,
                set=h.set,
                replaced=h in memory.replaced or None,
                newest=h in lanes or None,
                lane=lanes.get(h) or None,
                doubts=list(doubts.get(h.id, ())) or None,
                things=linked.get(h.id),
            )
            for h in handoffs
        ],
        "records": [records[record.id] for record in ordered],
        "lessons": groups,
        "things": [
            _present(label=label, name=name, whole=label not in in_text or None)
            for label, name in things
        ],
        "edges": [
            edge._asdict() | {"source": places[edge.source], "target": places[edge.target]}
            for edge in edges
            if edge.source in places and edge.target in places
        ],
    }


def _keys(held: Listed) -> dict[RecalledRecord, str]:
    """What a link calls a record. It outlasts other records and lines, and tells nothing masked."""
    seen: Counter[str] = Counter()
    keys = {}
    for record in held.records:
        name = f"{record.handoff.id} {record.type} {record.text}"
        keys[record] = _key(f"{seen[name]} {name}")
        seen[name] += 1
    return keys


def _key(name: str) -> str:
    return sha256(name.encode(errors="replace")).hexdigest()[:12]


def _types(memory: Memory) -> list[Json]:
    types = memory.meaning.types
    return [
        {
            "name": rule.record_type,
            "rule": rule.id,
            "title": types[rule.record_type].title,
            "colour": types[rule.record_type].colour,
            "open": types[rule.record_type].open,
            "newestOnly": types[rule.record_type].newest_only,
            "warns": types[rule.record_type].warns,
            "order": list(types).index(rule.record_type),
        }
        for rule in {it.record_type: it for it in memory.model.record_rules}.values()
    ]


def _present(**fields: Any) -> Json:
    return {name: value for name, value in fields.items() if value is not None}
