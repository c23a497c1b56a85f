"""The files and records with their standing, as JSON. They refer to each other by place."""

from __future__ import annotations

from collections import defaultdict
from typing import Any, NamedTuple

from graphmodel.answers.memory import Memory, RecalledRecord, RecalledSection
from graphmodel.answers.repeats import lessons, lineages_of, standing_of
from graphmodel.answers.revisions import Revisions
from graphmodel.answers.timeline import RecalledHandoff
from graphmodel.briefing.contents import PartContents
from graphmodel.briefing.excerpts import HEADER
from graphmodel.briefing.notes import Notes
from graphmodel.page.markdown import rendered

Json = dict[str, Any]

_ROOM = 2000  # characters of a briefing, which bounds the entries that it weighs


class Listed(NamedTuple):
    """What the page holds, oldest first, each with its place."""

    handoffs: dict[RecalledHandoff, int]
    records: dict[RecalledRecord, int]
    sections: dict[RecalledHandoff, list[RecalledSection]]


def listed(memory: Memory) -> Listed:
    covered = [h for h in memory.handoffs.values() if memory.selection.covers(h.date)]
    handoffs = {handoff: place for place, handoff in enumerate(covered)}
    records = [r for t in memory.record_types for r in memory.records(t) if r.handoff in handoffs]
    records.sort(key=lambda record: (record.handoff.rank, record.line or 0))
    sections = defaultdict(list)
    for section in Revisions(memory, covered).sections():
        sections[section.handoff].append(section)
    return Listed(handoffs, {record: place for place, record in enumerate(records)}, sections)


def contents(memory: Memory, held: Listed) -> Json:
    handoffs, ordered, _ = held
    records: dict[str, Json] = {}
    groups: list[Json] = []
    for kind, type in enumerate(memory.record_types):
        found = [record for record in memory.records(type) if record in ordered]
        lineages = {record: its for its in lineages_of(found) for record in its}
        standings = {it: standing_of(memory, its) for it, its in lineages.items() if it is its[0]}
        for lesson in lessons(memory, found):
            for record in lesson.records:
                status, closed, by, *_ = standings[lineages[record][0]]
                dropped = record.dropped_on and (record.dropped_in or "")[:10]
                records[record.id] = _present(
                    handoff=handoffs[record.handoff],
                    type=kind,
                    text=record.text,
                    line=record.line,
                    date=record.date if record.date != record.handoff.date else None,
                    current=(memory.types[type].newest_only and memory.is_current(record)) or None,
                    status=status,
                    closed=closed or None,
                    by=by and memory.shown(by.source),
                    short=record.short_id,
                    dropped=dropped or (record.dropped_in and "the working copy"),
                    lesson=len(groups),
                )
            newest = ordered[lesson.newest]
            groups.append(_present(newest=newest, count=lesson.count, first=lesson.first_date))

    places = {handoff.id: place for handoff, place in handoffs.items()}
    projects = dict.fromkeys(it.project for it in reversed(handoffs) if not it.set or ordered)
    types = memory.types.values()
    converses = [(it.relationship, t.converse) for t in types for it in t.closed_by if t.converse]
    converses += [(it.amended_by, "Amended by") for it in types if it.amended_by]
    return {
        "types": _types(memory),
        "cards": [_card(memory.of_project(project), project, places) for project in projects],
        "converses": converses,
        "handoffs": [
            _present(
                file=memory.shown(h.file),
                version=h.key.version and memory.shown(h.key.version)[:7],
                date=h.date,
                project=memory.shown(h.project),
                set=h.set,
                replaced=h in memory.replaced or None,
            )
            for h in handoffs
        ],
        "records": [records[record.id] for record in ordered],
        "lessons": groups,
    }


def _card(memory: Memory, project: str, places: dict[str, int]) -> Json:
    """The briefing's lead, and its entries on the state and the next steps, by their lines."""
    notes = Notes(memory)
    part, sections = PartContents(notes, _ROOM, None).part("", {}), []
    for declared, section in zip(memory.meaning.briefing, part.sections[1:], strict=True):
        type = memory.types.get(declared.record_type or "")
        if (type and type.newest_only) or notes.state_roles.intersection(declared.roles):
            entries = [
                (places[it.handoff.id], it.line, it.subject)
                for it in (entry.excerpt for entry in section.entries)
                if it.handoff and it.handoff.id in places and it.line and it.kind != HEADER
            ]
            sections.append({"title": declared.title, "isSteps": bool(type), "entries": entries})
    lead = part.lead[bool(part.note and not notes.is_far) :]  # the script names the note
    return {
        "project": memory.shown(project),
        "note": places.get(part.note.id) if part.note else None,
        "lead": rendered(" ".join(lead).replace("[1] ", "")).blocks,
        "sections": sections,
    }


def _types(memory: Memory) -> list[Json]:
    order, shown = list(memory.types), ("title", "colour", "open", "newest_only", "warns")
    return [
        {"name": name, "rule": rule.id, "order": order.index(name)}
        | {field: getattr(memory.types[name], field) for field in shown}
        for name, rule in {it.record_type: it for it in memory.model.record_rules}.items()
    ]


def _present(**fields: Any) -> Json:
    return {name: value for name, value in fields.items() if value is not None}
