"""What one project's briefing could say: each section's entries, with their worth."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from graphmodel.answers.memory import Lesson
from graphmodel.answers.newest import of_newest_parts
from graphmodel.answers.questions import STEPS_OF_A_DOCUMENT
from graphmodel.answers.repeats import lessons, lineage_id
from graphmodel.answers.results import counted
from graphmodel.answers.steps import Steps, current_steps
from graphmodel.briefing import prose, worth
from graphmodel.briefing.excerpts import HEADER, Excerpt
from graphmodel.briefing.layout import (
    BriefingEntry,
    PartSection,
    ProjectPart,
    file_names,
    remarks_on,
)
from graphmodel.briefing.lead import lead_of
from graphmodel.briefing.notes import Notes
from graphmodel.briefing.older import Older
from graphmodel.compiler import ir
from graphmodel.compiler.meaning import RecordType
from graphmodel.text.excerpts import one_line

PLANNED = 0.1  # of a step of a plan or backlog, beside those of the newest note


def section_of(declared: ir.BriefingSection, rows: Sequence[str]) -> PartSection:
    """With the rows of its query, if it has one."""
    excerpts = (Excerpt(None, None, one_line(row), None) for row in rows)
    entries = [
        BriefingEntry(it, [1 / (1 + place)] * len(it.pieces), is_essential=True)
        for place, it in enumerate(excerpts)
    ]
    return PartSection(prose.plain(declared.title), declared.share, entries)


class PartContents:
    """`instructions` names the reader's own instruction files, if they are known."""

    def __init__(self, notes: Notes, room: int, instructions: Collection[str] | None) -> None:
        self._notes, self._memory = notes, notes.memory
        self._older = Older(notes, room, instructions)
        self._withheld: Counter[str] = Counter()
        self._steps: list[Steps] = []

    def part(self, title: str, rows: Mapping[str, Sequence[str]]) -> ProjectPart:
        """`rows` are those of the sections that list a query, by their ids."""
        notes, meaning, sections = self._notes, self._memory.meaning, {}
        for declared in meaning.briefing:
            sections[declared.id] = section = section_of(declared, rows.get(declared.id, ()))
            type = meaning.types.get(declared.record_type or "")
            if declared.roles:
                section.entries += self._of_roles(declared, section)
            elif type and type.newest_only:
                section.entries += self._of_steps(type.record_type)
            elif type:
                section.entries += self._of_type(type, declared.notes == "newest", section)
        self._older.add_to(sections)
        part = ProjectPart(
            title, notes.newest, notes.folder, notes.name, [*lead_of(notes, self._steps)]
        )
        part.sections += sections.values()
        part.withheld += (counted(n, prose.plain(noun)) for noun, n in (+self._withheld).items())
        return part

    def _of_roles(self, declared: ir.BriefingSection, section: PartSection) -> list[BriefingEntry]:
        notes = self._notes
        found = [it for role in declared.roles for it in notes.newest_blocks.get(role, ())]
        asides = (lesson for lesson, role in self._asides if role in declared.roles)
        found += (entry.excerpt for entry in self._entries(asides))
        if found or declared.notes != "nearest":
            found.sort(key=lambda excerpt: excerpt.line or 0)
            return [BriefingEntry(excerpt, worth.of_newest(excerpt)) for excerpt in found]
        for note in notes.recent:
            if found := [it for it in notes.blocks(note) if it.kind in declared.roles]:
                break
        section.title += ", from an earlier note"
        return [
            BriefingEntry(it, worth.of_newest(it), is_older=True) for it in of_newest_parts(found)
        ]

    def _open_steps(self, type: str) -> list[Lesson]:
        memory, own = self._memory, self._notes.newest_records(type)
        # This checkout's note may not be current, while some of its steps are.
        is_old = self._notes.newest not in memory.newest
        current = filter(memory.is_current, memory.records(type)) if is_old else ()
        found, quoted = lessons(memory, [*own, *current]), set(own)
        return [it for it in found if not it.past and not quoted.isdisjoint(it.records)]

    @cached_property
    def _asides(self) -> list[tuple[Lesson, str | None]]:
        """Steps that stay with the role above them, as `Not tested / not done:` with the checks.

        Only if the note has other steps, and never in its opening, which may hold the main ones.
        """
        meaning, role_above = self._memory.meaning, self._notes.excerpts.role_above
        roles = {role for it in meaning.briefing if HEADER not in it.roles for role in it.roles}
        found: list[tuple[Lesson, str | None]] = []
        for type in meaning.types.values():
            if type.newest_only and type.record_type in self._memory.record_types:
                steps = [(it, role_above(it.newest)) for it in self._open_steps(type.record_type)]
                asides = [(lesson, role) for lesson, role in steps if role in roles]
                found += asides if len(asides) < len(steps) else ()
        return found

    def _of_steps(self, type: str) -> list[BriefingEntry]:
        """Those of the newest note, of the tracks beside it, and of plans."""
        notes, note = self._notes, self._notes.newest
        every = current_steps(self._memory, type, dated=False)
        self._steps += every
        asides = {lesson.newest for lesson, _ in self._asides}
        own = [it for it in self._open_steps(type) if it.newest not in asides]
        entries = self._of_newest(own, type, are_steps=True)
        for entry in entries:
            if changed := notes.changed.named_in(entry.excerpt.text):
                entry.remarks.append(f"since changed: {file_names(changed)}")
        planned = PLANNED if entries else 1
        for newest, found, _ in every:
            other = newest.handoff
            if other.set and other not in notes.instructions:
                found = found[:STEPS_OF_A_DOCUMENT] if note else found
                entries += (_under(other.file, planned, it) for it in self._entries(found))
            elif other is not note and notes.is_beside(other):
                lane = self._memory.shown(newest.lane)
                entries += (_under(lane, 1, it) for it in self._entries(found))
        if note and not entries:
            entries.append(
                BriefingEntry(Excerpt(note, None, "None in this note.", type), [1], [], True)
            )
        return entries

    def _of_type(
        self, type: RecordType, only_newest: bool, section: PartSection
    ) -> list[BriefingEntry]:
        """The newest note's entries. Those of the others are offered to `Older`."""
        name, newest = type.record_type, []
        own, records = set(self._notes.newest_records(name)), self._memory.records(name)
        if only_newest:
            records = [it for it in records if it in own or it.handoff.set]
        if not type.brief_dropped:
            self._withheld["deleted line"] += len({lineage_id(r) for r in records if r.dropped_in})
            records = [it for it in records if not it.dropped_in]
        grouped = self._older.worth_grouping(records, own)
        section.unranked += len({it.text for it in records} - {it.text for it in grouped})
        for lesson in lessons(self._memory, grouped):
            if lesson.closed and not type.brief_closed:
                self._withheld[f"{lesson.standing.status} {type.noun}"] += 1
                self._older.retire(lesson.newest)
            elif own.isdisjoint(lesson.records):
                self._older.offer(lesson, section)
            else:
                newest.append(lesson)
        entries = self._of_newest(newest, name, are_steps=False)
        for entry in () if only_newest else entries:
            self._older.reweigh(entry)
        return entries

    def _of_newest(
        self, found: Iterable[Lesson], type: str, are_steps: bool
    ) -> list[BriefingEntry]:
        """With the prose that stands among them."""
        entries = [replace(it, is_essential=are_steps) for it in self._entries(found)]
        for excerpt in self._notes.newest_blocks.get(type, ()):
            if not excerpt.text.startswith(("[x]", "[X]", "~~")):
                entries.append(BriefingEntry(excerpt, worth.of_newest(replace(excerpt, place=0))))
        return sorted(entries, key=lambda entry: entry.excerpt.line or 0)

    def _entries(self, found: Iterable[Lesson]) -> Iterator[BriefingEntry]:
        for place, lesson in enumerate(found):
            own = (it for it in lesson.records if it.handoff is self._notes.newest)
            excerpt = replace(self._notes.excerpts.of_record(next(own, lesson.newest)), place=place)
            yield BriefingEntry(excerpt, worth.of_newest(excerpt), remarks_on(lesson))


def _under(subject: str, factor: float, entry: BriefingEntry) -> BriefingEntry:
    subject = ": ".join(filter(None, (one_line(subject), entry.excerpt.subject)))
    values = [value * factor for value in entry.values]
    return replace(entry, excerpt=replace(entry.excerpt, subject=subject), values=values)
