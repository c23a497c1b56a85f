"""What still holds of the older notes: their rules, decisions and traps, and never their state."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from graphmodel.answers.memory import Lesson, RecalledRecord
from graphmodel.answers.repeats import NOT_CHECKED
from graphmodel.briefing import worth
from graphmodel.briefing.excerpts import HEADER, Excerpt, texts_of
from graphmodel.briefing.layout import BriefingEntry, PartSection, file_names, remarks_on
from graphmodel.briefing.notes import Notes
from graphmodel.text.likeness import Said

GONE = 0.2  # what is left of a record whose file was deleted
UNSETTLED = 0.3  # of one that is not in force, such as a proposed decision
DOCUMENT_AGE = 3  # a document is kept up, so it weighs as a note of this age
CHARACTERS_A_CANDIDATE = 20  # of the room; entries beyond that many are not weighed


class _OlderEntry(NamedTuple):
    excerpt: Excerpt
    ages: set[int]  # of the notes that are known to say it
    section: PartSection
    lesson: Lesson | None = None


class Older:
    """Collects candidates for all sections, since each is weighed against all."""

    def __init__(self, notes: Notes, room: int, instructions: Collection[str] | None) -> None:
        self._notes, self._most = notes, room // CHARACTERS_A_CANDIDATE
        self._told = [Said(texts_of(each)) for each in notes.told(instructions)]
        self._retired = Said()
        self._restated = Said()  # by the newest note, whose wording has the gain
        self._candidates: list[_OlderEntry] = []

    def worth_grouping(
        self, records: Sequence[RecalledRecord], newest: Collection[RecalledRecord]
    ) -> list[RecalledRecord]:
        """Of a long series: the recent ones, and earlier ones that recur or are worded to last."""
        counts, half = Counter(record.text for record in records), self._most // 2
        texts = list(counts)
        lasting = (text for text in texts[half:] if counts[text] > 1 or worth.may_last(text))
        chosen = {*texts[:half], *islice(lasting, half)}
        return [it for it in records if it.text in chosen or it in newest or it.status]

    def retire(self, record: RecalledRecord) -> None:
        """So that it does not come back as prose."""
        for piece in Excerpt.of(record).pieces[:1]:
            self._retired.add(piece.text)

    def offer(self, lesson: Lesson, section: PartSection) -> None:
        notes, record = self._notes, lesson.newest
        found = (notes.age(it.handoff, it.part) for it in lesson.records)
        ages = {age for age in found if age is not None}
        ages = ages or {DOCUMENT_AGE if record.handoff.set else len(notes.live)}
        if record.handoff not in notes.instructions:
            self._candidates.append(_OlderEntry(Excerpt.of(record), ages, section, lesson))

    def reweigh(self, entry: BriefingEntry) -> None:
        """An entry of the newest note gains by recurring, and loses what the reader was told."""
        values = worth.of_standing(entry.excerpt, entry.values, self._statements)
        entry.values = self._untold(entry.excerpt, values)
        for text in texts_of([entry.excerpt]):
            self._restated.add(text)

    def add_to(self, sections: Mapping[str, PartSection]) -> None:
        """`sections` are the briefing's, by their ids."""
        self._offer_prose(sections)
        candidates = self._candidates
        guesses = [worth.first_guess(it.excerpt.text, it.ages) for it in candidates]
        best = sorted(range(len(candidates)), key=lambda at: -guesses[at])
        for at in best[self._most :]:
            candidates[at].section.unranked += candidates[at].lesson is not None
        for at in sorted(best[: self._most], key=lambda at: (min(candidates[at].ages), at)):
            if any((entry := self._entry(candidates[at])).values):
                candidates[at].section.entries.append(entry)

    def _offer_prose(self, sections: Mapping[str, PartSection]) -> None:
        declared = self._notes.memory.meaning.briefing
        by_type = {it.record_type: sections[it.id] for it in declared if it.record_type}
        roles = self._notes.newest_blocks.values()
        quoted = {(it.handoff, it.line) for excerpts in roles for it in excerpts}
        for excerpt, age in self._prose:
            section = by_type.get(excerpt.role or "")
            section = section or sections.get(worth.may_last(excerpt.text) or "")
            if section and (excerpt.handoff, excerpt.line) not in quoted:
                self._candidates.append(_OlderEntry(excerpt, {age}, section))

    def _entry(self, candidate: _OlderEntry) -> BriefingEntry:
        notes, (excerpt, ages, _, lesson) = self._notes, candidate
        factor, remarks = 1.0, remarks_on(lesson) if lesson else []
        if lesson:
            excerpt = notes.excerpts.of_record(lesson.newest)
            plain = None, NOT_CHECKED, notes.memory.meaning.types[lesson.newest.type].open
            factor = 1 if lesson.standing.status in plain else UNSETTLED
        elif any(map(self._retired.has, texts_of([excerpt]))):
            factor = 0
        if gone := notes.deleted.named_in(excerpt.text):
            factor *= GONE
            remarks.append(f"since deleted: {file_names(gone)}")
        values = worth.of_older(excerpt, ages, self._statements, is_record=lesson is not None)
        penalties = [self._last_word.contradiction_penalty(piece.text) for piece in excerpt.pieces]
        # The first piece is shown with any other.
        values = [it * factor * min(penalties[0], penalties[at]) for at, it in enumerate(values)]
        pieces = zip(values, excerpt.pieces, strict=True)
        values = [0 if it and self._restated.has(piece.text) else it for it, piece in pieces]
        return BriefingEntry(excerpt, self._untold(excerpt, values), remarks, is_older=True)

    def _untold(self, excerpt: Excerpt, values: Sequence[float]) -> list[float]:
        """Without the worth of what the reader's instruction file says."""
        return [
            0 if value and self._told and all(it.has(piece.text) for it in self._told) else value
            for piece, value in zip(excerpt.pieces, values, strict=True)
        ]

    @cached_property
    def _lasting_kinds(self) -> set[str]:
        """The roles and record types under which an older note may say what still holds."""
        meaning, kinds = self._notes.memory.meaning, set[str]()
        for declared in meaning.briefing:
            type = declared.record_type
            if declared.notes in (None, "all") and not (type and meaning.types[type].newest_only):
                kinds.update([type] if type else declared.roles)
        return kinds - {HEADER}

    @cached_property
    def _prose(self) -> list[tuple[Excerpt, int]]:
        """What the recent notes say outside records that has a sign of lasting, with its age."""
        notes = self._notes
        return [
            (excerpt, notes.age(note, excerpt.part) or 0)
            for note in notes.recent
            for excerpt in notes.blocks(note)
            if excerpt.kind in self._lasting_kinds and worth.may_last(excerpt.text)
        ]

    @cached_property
    def _statements(self) -> worth.Statements:
        notes = self._notes
        records = (
            (Excerpt.of(record), notes.age(note, record.part) or 0)
            for note in notes.recent
            for record in notes.records[note]
            if record.type in self._lasting_kinds
        )
        return worth.Statements([*records, *self._prose])

    @cached_property
    def _last_word(self) -> worth.LastWord:
        notes = self._notes
        blocks = (it for excerpts in notes.newest_blocks.values() for it in excerpts)
        records = (it for type in notes.memory.record_types for it in notes.newest_records(type))
        return worth.LastWord(texts_of([*blocks, *map(Excerpt.of, records)]))
