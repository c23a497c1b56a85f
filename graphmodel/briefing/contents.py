"""What one project's briefing could say: each section's entries, with their worth.

The account that leads gives the state, the steps and the checks, as far as later commits leave them
standing. All notes give their lessons.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, groupby, islice
from operator import attrgetter
from posixpath import basename

from graphmodel.answers.memory import Lesson, RecalledRecord
from graphmodel.answers.newest import listed, of_newest_parts
from graphmodel.answers.questions import STEPS_OF_A_DOCUMENT
from graphmodel.answers.repeats import AMENDED, NOT_CHECKED, lessons, lineage_id
from graphmodel.answers.steps import Steps, current_steps
from graphmodel.briefing import prose, worth
from graphmodel.briefing.excerpts import HEADER, Excerpt, texts_of
from graphmodel.briefing.layout import BriefingEntry, PartSection, ProjectPart, remarks_on, text_of
from graphmodel.briefing.lead import lead_of
from graphmodel.briefing.log import Log
from graphmodel.briefing.notes import Notes
from graphmodel.briefing.worth import LASTING, LESSER, RULES, WARNING, Trust, signs_in
from graphmodel.compiler import ir
from graphmodel.compiler.meaning import RecordType
from graphmodel.files import bundled
from graphmodel.modelling import keptout
from graphmodel.sources.places import built_in_places
from graphmodel.text.excerpts import one_line
from graphmodel.text.likeness import Said
from graphmodel.text.words import counted

PLAIN_BLOCKS = 12  # in a section, without a warning; half as many once work has followed
OPENING = 4  # pieces of an older item, beyond which it is for looking up
DOCUMENT_AGE = 8  # a document is kept up, so it weighs as a note of this age
CHARACTERS_A_CANDIDATE = 20  # of the room; a section's entries beyond that many are not weighed


def section_of(declared: ir.BriefingSection, rows: Sequence[str]) -> PartSection:
    """With the rows of its query, if it has one."""
    excerpts = (Excerpt(None, None, one_line(row), None) for row in rows)
    entries = [BriefingEntry(it, [1 / (1 + n)] * len(it.pieces)) for n, it in enumerate(excerpts)]
    return PartSection(prose.plain(declared.title), declared.share, entries)


class PartContents:
    """`instructions` names the reader's own instruction files, if they are known."""

    def __init__(self, notes: Notes, room: int, instructions: Collection[str] | None) -> None:
        self._notes, self._memory, self._room = notes, notes.memory, room
        self._most = room // CHARACTERS_A_CANDIDATE
        self._told = [Said(texts_of(each)) for each in notes.told(instructions)]
        self._retired = Said()  # so that it does not come back as prose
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
        self._add_older_prose(sections)
        roots = [str(notes.checkout.top)] if notes.checkout else []
        excluded = keptout.exclusions_in(self._memory.store.settings, roots, built_in_places())
        log = Log(notes.checkout, notes.since, notes.paths, self._memory.shown, excluded)
        part = ProjectPart(title, notes.newest, notes.folder, notes.name)
        part.lead += lead_of(notes, self._steps, log)
        part.sections.append(log.section(self._room))
        sources = {it.excerpt.handoff for each in sections.values() for it in each.entries}
        if all(sizes := [notes.excerpts.size(it) if it else 0 for it in sources]):
            part.quotable = sum(sizes) + len(text_of(part))
        for section in sections.values():
            section.entries = [it for it in section.entries if any(it.values)]
            part.sections.append(section)
        part.withheld += (counted(n, prose.plain(noun)) for noun, n in (+self._withheld).items())
        return part

    def _of_roles(self, declared: ir.BriefingSection, section: PartSection) -> list[BriefingEntry]:
        """Of prose that gives no warning, only the first few blocks."""
        notes = self._notes
        found = [it for role in declared.roles for it in notes.newest_blocks.get(role, ())]
        if not found and declared.notes == "nearest":
            # The results of an earlier note's checks are past, and its commands are not.
            section.title += ", from an earlier note"
            for note in notes.recent:
                found = [it for it in notes.blocks(note) if it.kind in declared.roles]
                if found := [it for it in of_newest_parts(found) if "command" in signs_in(it.text)]:
                    break
        elif notes.is_far and HEADER in declared.roles:
            return []
        found = sorted(found, key=lambda it: it.line or 0)[: self._most]
        trust = worth.in_account(notes.since, HEADER in declared.roles)
        firsts = {it.text: it for it in reversed(found)}  # a check that each part of it ran
        kept = (it for it in found if firsts[it.text] is it and not notes.is_orphan(it))
        entries = (self._entry(it, trust) for it in kept)
        most = PLAIN_BLOCKS // (2 if notes.since and notes.since.has_moved_on else 1)
        return [
            entry
            for place, entry in enumerate(it for it in entries if any(it.values))
            if place < most or any(signs & WARNING for signs in worth.signs_of(entry.excerpt))
        ]

    def _of_steps(self, type: str) -> list[BriefingEntry]:
        """Those of the account that leads, of the tracks beside it, and of plans."""
        notes, note, memory = self._notes, self._notes.newest, self._memory
        asked = {it for it in memory.newest if it.branch or notes.is_beside(it)}
        asked.update(it for it in memory.handoffs.values() if it.set or it is note)
        self._steps += (every := current_steps(memory, type, only=asked))
        # This checkout's note may not be current, while its steps are still the ones to take here.
        records = dict.fromkeys(notes.standing(type))
        current = (
            it.newest for steps in every for it in steps.lessons if note not in memory.newest
        )
        found = lessons(memory, dict.fromkeys([*records, *current]))
        own = [it for it in found if not it.past and not records.keys().isdisjoint(it.records)]
        entries = self._of_lessons(own)
        for entry in entries:
            if changed := notes.since and notes.since.changed.named_in(entry.excerpt.text):
                entry.remarks.append(f"since changed: {_names(map(basename, changed))}")
        for newest, found, _ in every:
            if (other := newest.handoff) is note or other in notes.instructions:
                continue
            if other.set:
                found = found[:STEPS_OF_A_DOCUMENT] if note else found[:PLAIN_BLOCKS]
                trust = worth.in_older(passing=1) if own else worth.in_full
                planned = self._of_lessons(found, other.file, trust)
                entries += (replace(it, is_older=bool(own)) for it in planned)
            elif notes.is_beside(other):
                entries += self._of_lessons(found, memory.shown(newest.lane))
        return entries

    def _of_type(
        self, type: RecordType, only_newest: bool, section: PartSection
    ) -> list[BriefingEntry]:
        notes, memory, name = self._notes, self._memory, type.record_type
        own = set(notes.standing(name) if only_newest else notes.newest_records(name))
        records = [it for it in memory.records(name) if it.handoff not in notes.instructions]
        if only_newest:
            records = [
                it for it in records if it in own or (it.handoff.set and memory.is_current(it))
            ]
        if not type.brief_dropped:
            self._withheld["deleted line"] += len({lineage_id(r) for r in records if r.dropped_in})
            records = [it for it in records if not it.dropped_in]
        # A long document is for looking things up, so only its first records are offered.
        by_file = groupby(records, attrgetter("handoff"))
        firsts = (islice(its, PLAIN_BLOCKS // 2 if file.set else None) for file, its in by_file)
        records = list(chain.from_iterable(firsts))
        newest, older = [], []
        for lesson in lessons(memory, self._worth_grouping(records, section)):
            if lesson.closed and not type.brief_closed:
                self._withheld[f"{lesson.standing.status} {type.noun}"] += 1
                self._retired.add(lesson.newest.text.partition("\n")[0])
            elif notes.is_orphan(Excerpt.of(lesson.newest)):
                self._withheld["orphaned record"] += 1
            elif notes.is_far or own.isdisjoint(lesson.records):
                older.append(self._of_older(lesson, type))
            else:
                newest.append(lesson)
        blocks = [] if notes.is_far else notes.newest_blocks.get(name, [])[: self._most]
        trust = worth.in_account(notes.since if only_newest else None, is_state=True)
        entries = self._of_lessons(newest, trust=worth.in_lesson(notes.since, type.warns))
        entries += (self._entry(it, trust) for it in blocks)
        entries.sort(key=lambda entry: entry.excerpt.line or 0)
        return [*(self._weighed(entry, {0}) for entry in entries), *older]

    def _worth_grouping(
        self, records: Sequence[RecalledRecord], section: PartSection
    ) -> list[RecalledRecord]:
        """Of a long series: the recent ones, and earlier ones that recur or are worded to last."""
        counts, half = Counter(record.text for record in records), self._most // 2
        texts = list(counts)
        lasting = (text for text in texts[half:] if counts[text] > 1 or signs_in(text) & LASTING)
        chosen = {*texts[:half], *islice(lasting, half)}
        section.unranked += len(texts) - len(chosen)
        return [it for it in records if it.text in chosen]

    def _of_lessons(
        self, found: Sequence[Lesson], under: str = "", trust: Trust = worth.in_full
    ) -> list[BriefingEntry]:
        entries = []
        for place, lesson in enumerate(found[: self._most]):
            own = (it for it in lesson.records if it.handoff is self._notes.newest)
            excerpt = self._notes.excerpts.of_record(next(own, lesson.newest))
            subject = ": ".join(filter(None, (one_line(under), excerpt.subject)))
            excerpt = replace(excerpt, place=place, subject=subject)
            entries.append(self._entry(excerpt, trust, remarks_on(lesson)))
        return entries

    def _of_older(self, lesson: Lesson, type: RecordType) -> BriefingEntry:
        notes, excerpt = self._notes, self._notes.excerpts.of_record(lesson.newest)
        found = (notes.age(it.handoff, it.part) for it in lesson.records if it not in notes.carried)
        ages = {age for age in found if age is not None}
        ages = ages or {
            DOCUMENT_AGE if lesson.newest.handoff.set else notes.rewrites(lesson.newest)
        }
        if lesson.standing.status not in (None, NOT_CHECKED, AMENDED, type.open):  # a proposal
            excerpt.place = 2 * worth.HALF_PLACE
        # A failure, a rule or a decision holds until it is retired. A fact may pass unremarked.
        trust = worth.in_older(passing=LESSER**2 if type.warns or type.strict else 0)
        entry = self._entry(excerpt, trust, remarks_on(lesson))
        entry.remarks += ["from an earlier version"] * (lesson.newest in notes.carried)
        for at, signs in enumerate(worth.signs_of(excerpt)):
            entry.values[at] *= at < OPENING or "rule" in signs
        return self._weighed(entry, ages, is_older=True)

    def _add_older_prose(self, sections: Mapping[str, PartSection]) -> None:
        """The sentences outside the records of recent notes that are worded to last."""
        notes, homes = self._notes, bundled.meaning()["prose_sections"]
        quoted = {
            (it.excerpt.handoff, it.excerpt.line) for s in sections.values() for it in s.entries
        }
        for excerpt, age in self._prose[: self._most]:
            section = sections.get(homes["rule" if signs_in(excerpt.text) & RULES else "trap"])
            if not section or (excerpt.handoff, excerpt.line) in quoted or notes.is_orphan(excerpt):
                continue
            entry = self._entry(excerpt, worth.in_older(passing=0))
            for at, (piece, signs) in enumerate(
                zip(excerpt.pieces, worth.signs_of(excerpt), strict=True)
            ):
                if (
                    piece.opens == prose.CODE
                    or not signs & LASTING
                    or self._retired.has(piece.text)
                ):
                    entry.values[at] = 0
            section.entries.append(self._weighed(entry, {age}, is_older=True))

    def _entry(self, excerpt: Excerpt, trust: Trust, remarks: Iterable[str] = ()) -> BriefingEntry:
        entry = BriefingEntry(excerpt, worth.of_pieces(excerpt, trust), list(remarks))
        if renamed := self._notes.departures.renamed(excerpt.text):
            entry.remarks.append(f"since renamed to {_names(renamed)}")
        return entry

    def _weighed(
        self, entry: BriefingEntry, ages: set[int], is_older: bool = False
    ) -> BriefingEntry:
        """A lesson gains by recurring, and is needless where the reader's instructions give it."""
        entry.is_older = is_older
        for at, piece in enumerate(entry.excerpt.pieces):
            if entry.values[at]:
                is_told = self._told and all(it.has(piece.text) for it in self._told)
                entry.values[at] *= 0 if is_told else self._recurrence.weight(piece.text, ages)
        return entry

    @cached_property
    def _lasting_kinds(self) -> set[str]:
        """The roles and record types under which an older note may say what still holds."""
        meaning, kinds = self._memory.meaning, set[str]()
        for declared in meaning.briefing:
            type = declared.record_type
            if declared.notes in (None, "all") and not (type and meaning.types[type].newest_only):
                kinds.update([type] if type else declared.roles)
        return kinds - {HEADER}

    @cached_property
    def _prose(self) -> list[tuple[Excerpt, int]]:
        """Each with its age."""
        notes = self._notes
        return [
            (excerpt, notes.age(note, excerpt.part) or 0)
            for note in notes.recent
            for excerpt in notes.blocks(note)
            if excerpt.kind in self._lasting_kinds and signs_in(excerpt.text) & LASTING
        ]

    @cached_property
    def _recurrence(self) -> worth.Recurrence:
        notes = self._notes
        records = (
            (Excerpt.of(record), notes.age(note, record.part) or 0)
            for note in notes.recent
            for record in notes.records[note][: self._most]
            if record.type in self._lasting_kinds and record not in notes.carried
        )
        return worth.Recurrence([*records, *self._prose])


def _names(paths: Iterable[str]) -> str:
    return listed(list(map(prose.code, paths)))
