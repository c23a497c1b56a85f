"""A handoff before it is saved: how it will be read, what it drops, and what it could retire."""

from __future__ import annotations

import math
import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from graphmodel import git
from graphmodel.agents.syncing import MODEL
from graphmodel.answers.memory import Lesson, Memory, RecalledRecord
from graphmodel.answers.repeats import lessons
from graphmodel.answers.standing import retiring_line
from graphmodel.answers.timeline import RecalledHandoff
from graphmodel.briefing import prose
from graphmodel.briefing.excerpts import HEADER, OTHER
from graphmodel.briefing.notes import Notes
from graphmodel.compiler.meaning import Meaning, RecordType, meaning_of
from graphmodel.extraction.citations import cited, parse
from graphmodel.extraction.facts import Reference
from graphmodel.extraction.secrets import marks_in_handoff
from graphmodel.files import bundled
from graphmodel.handoffs.body.records import UNKNOWN_HEADING
from graphmodel.handoffs.handoff import Handoff
from graphmodel.handoffs.inline import read_inline
from graphmodel.markdown.blocks import Kind, Markdown
from graphmodel.modelling.load import load_model
from graphmodel.modelling.reader import MarkdownReader
from graphmodel.text.credentials import lines_with_credentials, mask, mask_known
from graphmodel.text.excerpts import one_line, shortened
from graphmodel.text.likeness import (
    FEWEST_SHARED,
    RELATED,
    REPEATED,
    are_two_cases,
    is_negative,
    share,
    wording_of,
    words_of,
)
from graphmodel.text.sentences import sentences

WIDTH = 200  # of a quotation
SHORTEST_OPENING = 30  # "Tests." or "Cache:" alone names no subject
MOST_ROWS, MOST_TO_RETIRE = 40, 8
RECENT_RECORDS = 3_000  # of each type, among which one to retire is sought

_REVERSALS = {
    line: re.compile("|".join(words), re.IGNORECASE)
    for line, words in bundled.meaning()["reversals"].items()
}

Json = dict[str, Any]


class _DraftText(NamedTuple):
    """A block of the draft, or a sentence of one."""

    line: int
    text: str
    words: frozenset[str]
    type: str | None  # of its record


def check_alone(text: str, path: str | None) -> Json:
    """For a project that is not in the graph yet, under the model that `setup` would give it."""
    model = load_model(MODEL, [])
    note = _read(text, path, MarkdownReader(model, []))
    nothing: Json = {"retires": [], "previous": None, "dropped": [], "may_retire": []}
    return _reading(note, meaning_of(model, bundled.meaning()), mask) | nothing


def _read(text: str, path: str | None, reader: MarkdownReader) -> Handoff:
    name = os.path.basename(path or "") or "draft.md"
    return read_inline(text, name, "draft", None, reader.conventions)


def _reading(note: Handoff, meaning: Meaning, shown: Callable[[str], str]) -> Json:
    marks = frozenset(marks_in_handoff(note))

    def quoted(text: object, width: int) -> str:
        return shortened(one_line(shown(mask_known(str(text), marks))), width)

    return {
        "records": [
            {"type": it.type, "line": it.line_start, "text": quoted(it.text, 80)}
            for it in note.records[: 3 * MOST_ROWS]
        ],
        "text_only": [quoted(it, 80) for it in _without_role(note)][:MOST_ROWS],
        "metadata": {name: quoted(value, WIDTH) for name, value in note.metadata.items()},
        "problems": [quoted(it, 2 * WIDTH) for it in _problems(note, meaning)][:MOST_ROWS],
    }


def _without_role(note: Handoff) -> Iterator[str]:
    """The headings of the sections that give no records, and have no place of their own."""
    lines = {it.line_start for it in note.passages if not it.role}
    return (it.heading for it in note.skipped if it.reason == UNKNOWN_HEADING and it.line in lines)


def _problems(note: Handoff, meaning: Meaning) -> Iterator[str]:
    yield from map(str, note.warnings)
    for line in lines_with_credentials(note.text or ""):
        yield f"Line {line} holds what looks like a credential; take it out."
    has = {*(it.role for it in note.passages), *(record.type for record in note.records)}
    for section in meaning.briefing:
        type = meaning.types.get(section.record_type or "")
        wanted = {type.record_type} if type and type.newest_only else set(section.roles)
        if wanted - {HEADER, OTHER} and has.isdisjoint(wanted):
            yield f"No section will be read as the briefing's “{section.title}”."


class DraftCheck:
    """`memory` is of one project. `path` is where the draft will be saved, if that is known."""

    def __init__(self, memory: Memory, text: str, path: str | None, folder: str | None) -> None:
        self._memory, self._reader = memory, MarkdownReader(memory.model, [])
        self._note = _read(text, path, self._reader)
        self._path = path and os.path.realpath(os.path.join(folder or "", path))
        self._folder = folder
        self._own = {memory.shown(record.text) for record in self._note.records}
        self._notes = Notes(memory, without=self._is_itself)

    def check(self) -> Json:
        previous = self._notes.newest
        reading = _reading(self._note, self._memory.meaning, self._memory.shown)
        reading["problems"] += [self._quoted(it) for it in self._bad_citations()][:MOST_ROWS]
        return reading | {
            "retires": [self._row(it) for it in self._retired][:MOST_ROWS],
            "previous": previous and self._notes.name(previous),
            "dropped": list(self._dropped())[:MOST_ROWS],
            "may_retire": self._may_retire(),
        }

    def _is_itself(self, handoff: RecalledHandoff) -> bool:
        """A saved and synced draft. A rolling file's stored text is the note before, though."""
        if handoff.location == self._path and handoff.location != handoff.folder:
            return True
        return self._own == self._texts.get(handoff) and self._has_its_lines(handoff)

    @cached_property
    def _texts(self) -> dict[RecalledHandoff, set[str]]:
        found: dict[RecalledHandoff, set[str]] = {}
        for type in self._memory.record_types:
            for record in self._memory.records(type):
                found.setdefault(record.handoff, set()).add(record.text)
        return found

    def _has_its_lines(self, handoff: RecalledHandoff) -> bool:
        stored = [it.text for it in self._memory.sections_of([handoff])]
        return not stored or stored == [it.text for it in self._note.passages]

    def _bad_citations(self) -> Iterator[str]:
        for reference, found in self._cited:
            if len({record.text for record in found}) != 1:
                where = f"Line {reference.lines[0]}: " if reference.lines else ""
                count = "several records" if found else "no record that it could retire"
                yield f"{where}{reference.name} names {count}."

    @cached_property
    def _cited(self) -> list[tuple[Reference, list[RecalledRecord]]]:
        """The draft's retiring lines, each with the records that it may mean."""
        memory, found = self._memory, []
        for reference in self._references():
            citation = parse(reference.name)
            if reference.cites and citation.name != reference.name:
                types = [
                    r.record_type for r in memory.model.record_rules if r.node.type in reference.to
                ]
                records = (it for type in types for it in memory.records(type))
                earlier = [it for it in records if it.handoff not in self._notes.left_out]
                name = reference.stood.short_id if reference.stood else reference.name
                found.append((reference, cited(name, {it: it.handoff.file for it in earlier})))
        return found

    def _references(self) -> Sequence[Reference]:
        """A `FILE:LINE` among them means what it will mean to a sync of the writer's checkout."""
        facts = self._reader.extractor.extract(self._note, ())
        file = self._folder and (self._path or os.path.join(self._folder, self._note.path))
        if file and (top := git.top_of(file)):
            facts = self._reader.cited_places(Path(top)).pin(facts, file, None, self._note.text)
        return facts.references

    @cached_property
    def _retired(self) -> list[RecalledRecord]:
        named = (found for _, found in self._cited if len({it.text for it in found}) == 1)
        return list({found[0].text: found[0] for found in named}.values())

    def _open(self, records: Sequence[RecalledRecord]) -> list[Lesson]:
        retired = {record.text for record in self._retired}
        found = lessons(self._memory, records)
        return [
            it for it in found if not it.past and retired.isdisjoint(r.text for r in it.records)
        ]

    def _dropped(self) -> Iterator[Json]:
        """What only the newest note carries, and so is lost unless the draft takes it up."""
        meaning = self._memory.meaning
        for section in meaning.briefing:
            type = meaning.types.get(section.record_type or "")
            if type and (type.newest_only or section.notes == "newest"):
                held = self._notes.newest_records(type.record_type)
                for lesson in self._open(held):
                    words = words_of(_opening(lesson.newest.text))
                    if self._nearest(words, self._blocks)[0] < RELATED:
                        yield self._row(lesson.newest, with_line=True)

    def _may_retire(self) -> list[Json]:
        """The records on which a sentence of the draft says something else, one for each line."""
        meaning, found = self._memory.meaning, []
        for section in meaning.briefing:
            type = meaning.types.get(section.record_type or "")
            if not type or not type.retired_with or type.newest_only or section.notes == "newest":
                continue
            near = {
                record: nearest
                for record in self._memory.records(type.record_type)[:RECENT_RECORDS]
                if not (record.handoff.set or record.dropped_in)
                and record.handoff not in self._notes.left_out
                and (nearest := self._overruling(type, _opening(record.text)))
            }
            for lesson in self._open(list(near)):
                shared, line = near[lesson.newest]
                age = self._notes.age(lesson.newest.handoff, lesson.newest.part)
                found.append((shared / (1 + (99 if age is None else age) / 20), line, lesson))
        best: dict[tuple[int, str], Json] = {}
        for _, line, lesson in sorted(found, key=lambda each: -each[0]):
            row = self._row(lesson.newest, with_line=True) | {"draft_line": line}
            best.setdefault((line, lesson.newest.type), row)
        return list(best.values())[:MOST_TO_RETIRE]

    def _overruling(self, type: RecordType, text: str) -> tuple[float, int] | None:
        """The share and line of the sentence that may replace or resolve a record's `text`."""
        words = words_of(text)
        shared, said = self._nearest(words, self._sentences)
        if not said or shared < RELATED or len(words & said.words) < min(FEWEST_SHARED, len(words)):
            return None
        is_opposed = is_negative(words) != is_negative(said.words)
        is_alike = said.type == type.record_type
        sign = _REVERSALS.get(type.retired_with or "")
        if sign and sign.search(said.text) and not sign.search(text):
            return shared, said.line
        if shared >= REPEATED and not is_opposed:
            return None
        # Another choice on the same subject.
        is_another = is_opposed or are_two_cases(wording_of(text), wording_of(said.text))
        return (shared, said.line) if type.strict and is_alike and is_another else None

    def _nearest(
        self, words: frozenset[str], among: list[_DraftText]
    ) -> tuple[float, _DraftText | None]:
        """The one that has most of the weight of `words`, and that share."""
        near = (said for said in among if len(words & said.words) >= min(2, len(words)))
        shares = ((share(words, said.words, self._weight), said) for said in near)
        return max(shares, key=lambda each: each[0], default=(0, None))

    def _weight(self, words: frozenset[str]) -> float:
        """A word counts the more, the fewer records have it."""
        return math.fsum(math.log(2 + len(self._texts) * 20 / (1 + self._uses[it])) for it in words)

    @cached_property
    def _uses(self) -> Counter[str]:
        texts = {text for texts in self._texts.values() for text in texts}
        return Counter(word for text in texts for word in words_of(_opening(text)))

    @cached_property
    def _blocks(self) -> list[_DraftText]:
        markdown = Markdown(self._note.text or "", self._note.file, self._note.frontmatter_lines)
        types = {record.line_start: record.type for record in self._note.records}
        blocks = (it for it in markdown.blocks if it.kind not in (Kind.RULE, Kind.CODE))
        texts = ((it.start, markdown.text(it, it.end)) for it in blocks)
        return [_DraftText(line, text, words_of(text), types.get(line)) for line, text in texts]

    @cached_property
    def _sentences(self) -> list[_DraftText]:
        return [
            block._replace(text=piece.text, words=words_of(piece.text))
            for block in self._blocks
            for piece in prose.pieces_of(block.text)
            if piece.opens != prose.CODE
        ]

    def _row(self, record: RecalledRecord, with_line: bool = False) -> Json:
        row = {"type": record.type, "text": self._quoted(record.text), "source": record.source}
        # A rolling file without history loses the record, so a line could name nothing.
        is_kept = record.handoff.commit or record.handoff.location != (self._path or None)
        line = retiring_line(self._memory.meaning.types[record.type], record)
        return row | ({"write": line} if with_line and line and is_kept else {})

    def _quoted(self, text: str, width: int = WIDTH) -> str:
        return shortened(one_line(self._memory.shown(text)), width)


def _opening(text: str) -> str:
    """A long record names its subject first."""
    opening = ""
    for sentence in sentences(one_line(text[: 2 * WIDTH])):
        if len(opening) < SHORTEST_OPENING:
            opening += f" {sentence}"
    return shortened(opening.strip(), WIDTH)
