"""A handoff before it is saved: how it will be read, what it drops, and what it could retire."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from graphmodel import git
from graphmodel.agents import capture
from graphmodel.agents.hook.notes import without_role
from graphmodel.agents.syncing import MODEL
from graphmodel.answers.memory import Memory, RecalledRecord
from graphmodel.answers.repeats import Repeats, lessons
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
from graphmodel.handoffs.handoff import Handoff
from graphmodel.handoffs.inline import read_inline
from graphmodel.markdown.blocks import Kind, Markdown
from graphmodel.modelling.load import load_model
from graphmodel.modelling.reader import MarkdownReader
from graphmodel.searching.matches import Filters, SearchIndex
from graphmodel.searching.question import SearchQuery
from graphmodel.searching.ranking import Ranking
from graphmodel.text.credentials import lines_with_credentials, mask, mask_known
from graphmodel.text.excerpts import one_line, shortened
from graphmodel.text.likeness import (
    RELATED,
    REPEATED,
    are_two_cases,
    is_negative,
    share,
    wording_of,
    words_of,
)

WIDTH = 200  # of a quotation
SHORTEST_SUBJECT = 10  # "Tests." or "Cache:" alone names none
MOST_ROWS, MOST_TO_RETIRE = 40, 8
NEAREST = 3  # of the records that a search finds for a sentence

_CLAUSE_END = re.compile(r"[.,;:] | [—–(]|[。，；]| (?:because|since|as|so) ")
_REVERSALS = {
    line: re.compile("|".join(words), re.IGNORECASE)
    for line, words in bundled.meaning()["reversals"].items()
}

Json = dict[str, Any]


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
        "text_only": [quoted(it, 80) for _, it in without_role(note)][:MOST_ROWS],
        "metadata": {name: quoted(value, WIDTH) for name, value in note.metadata.items()},
        "problems": [quoted(it, 2 * WIDTH) for it in _problems(note, meaning)][:MOST_ROWS],
    }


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
        self._notes = Notes(memory, without=self._is_itself)

    def check(self) -> Json:
        previous, meaning = self._notes.newest, self._memory.meaning
        reading = _reading(self._note, meaning, self._memory.shown)
        reading["problems"] += [self._quoted(it) for it in self._bad_citations()][:MOST_ROWS]
        briefed = {it.record_type: it.notes for it in meaning.briefing}
        types = {name: type for name, type in meaning.types.items() if name in briefed}
        passing = [it for it in types if types[it].newest_only or briefed[it] == "newest"]
        lasting = (types[it] for it in types if it not in passing and types[it].retired_with)
        overruled = {row["source"]: row for type in lasting for row in self._may_retire(type)}
        return reading | {
            "retires": [self._row(it) for it in self._retired][:MOST_ROWS],
            "previous": previous and self._notes.name(previous),
            "dropped": list(self._dropped(passing))[:MOST_ROWS],
            "may_retire": list(overruled.values())[:MOST_TO_RETIRE],
        }

    def _is_itself(self, handoff: RecalledHandoff) -> bool:
        """A saved and synced draft. A rolling file's stored text is the note before, though."""
        if handoff.location == self._path and handoff.location != handoff.folder:
            return True
        if handoff not in self._memory.newest:
            return False
        stored = [it.text for it in self._memory.sections_of([handoff])]
        if stored:
            return stored == [it.text for it in self._note.passages]
        types = self._memory.record_types
        held = {it.text for type in types for it in self._memory.records_of([handoff], type)}
        return held == {self._memory.shown(it.text) for it in self._note.records}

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

    def _is_open(self, lesson: Repeats[Any]) -> bool:
        retired = {record.text for record in self._retired}
        return not lesson.past and retired.isdisjoint(it.text for it in lesson.records)

    def _dropped(self, types: list[str]) -> Iterator[Json]:
        """What only the newest note carries, and so is lost unless the draft takes it up."""
        said = [words_of(text) for _, text in self._blocks]
        held = (it for type in types for it in self._notes.newest_records(type))
        for lesson in filter(self._is_open, lessons(self._memory, held)):
            subject = words_of(_subject(lesson.newest.text))
            if all(share(subject, words) < RELATED for words in said):
                yield self._row(lesson.newest, with_line=True)

    def _may_retire(self, type: RecordType) -> Iterator[Json]:
        """For each sentence that may overrule a record, the first such one that `search` finds."""
        memory, store = self._memory, self._memory.store
        filters = Filters(memory.selection.project, type.record_type, mask=True)
        index = SearchIndex(store, filters)
        choices = {it.line_start for it in self._note.records if it.type == type.record_type}
        sign = _REVERSALS.get(type.retired_with or "")
        for line, block in self._blocks:
            for said in (it.text for it in prose.pieces_of(block) if it.opens != prose.CODE):
                reverses = bool(sign and sign.search(said))
                if not (reverses or (type.strict and line in choices)):
                    continue
                for row in islice(Ranking(index, SearchQuery(said[: 2 * WIDTH])).rows(), NEAREST):
                    record = memory.record(row.found.newest.id)
                    if (
                        record
                        and record.handoff.set in (None, capture.SET)
                        and record.handoff not in self._notes.left_out
                        and self._is_open(row.found)
                        and _overrules(said, record.text, reverses)
                    ):
                        yield self._row(record, with_line=True) | {"draft_line": line}
                        break

    @cached_property
    def _blocks(self) -> list[tuple[int, str]]:
        markdown = Markdown(self._note.text or "", self._note.file, self._note.frontmatter_lines)
        blocks = (it for it in markdown.blocks if it.kind not in (Kind.RULE, Kind.CODE))
        return [(it.start, markdown.text(it, it.end)) for it in blocks]

    def _row(self, record: RecalledRecord, with_line: bool = False) -> Json:
        row = {"type": record.type, "text": self._quoted(record.text), "source": record.source}
        # A rolling file without history loses the record, so a line could name nothing.
        is_kept = record.handoff.commit or record.handoff.location != (self._path or None)
        line = retiring_line(self._memory.meaning.types[record.type], record)
        return row | ({"write": line} if with_line and line and is_kept else {})

    def _quoted(self, text: str, width: int = WIDTH) -> str:
        return shortened(one_line(self._memory.shown(text)), width)


def _subject(text: str) -> str:
    """A record names it first, and then gives reasons and details."""
    text = one_line(text[:WIDTH])
    end = _CLAUSE_END.search(text, SHORTEST_SUBJECT)
    return text[: end.start()] if end else text


def _overrules(said: str, text: str, reverses: bool) -> bool:
    """Whether it turns away from the subject or a name in it, or makes another choice there."""
    old, new = wording_of(_subject(text)), wording_of(said if reverses else _subject(said))
    if share(words_of(said), words_of(text)) >= REPEATED:
        return is_negative(words_of(said)) != is_negative(words_of(text))
    is_related = share(old.words, new.words) >= RELATED
    if reverses:  # "from SQLite to Postgres", "dropped SQLite"
        is_turned = _names(said) - words_of(text) or share(new.words, old.words) >= RELATED
        is_named = bool(is_turned and _names(old.text) & new.words)
        return is_named or (is_related and len(old.words & new.words) > 1)
    is_opposed = is_negative(old.words) != is_negative(new.words)
    return is_related and (is_opposed or are_two_cases(old, new))


def _names(text: str) -> frozenset[str]:
    return words_of(" ".join(re.findall(r"`[^`]+`|(?<=[\w,] )[A-Z]\w+|\b\w+[A-Z]\w+", text)))
