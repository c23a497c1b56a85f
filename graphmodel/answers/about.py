"""`about`: what the notes say of a file or a subject, warnings first."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache, partial
from typing import Any, NamedTuple

from graphmodel.answers.memory import Lesson, Memory, Mention, RecalledRecord
from graphmodel.answers.passages import Chunk, blocks_of
from graphmodel.answers.paths import former_paths
from graphmodel.answers.questions import covered, undated
from graphmodel.answers.repeats import lesson_table, lessons, outdated_notes
from graphmodel.answers.results import Answer
from graphmodel.answers.revisions import Revisions
from graphmodel.answers.subjects import KnownPaths, Subject
from graphmodel.answers.timeline import RecalledHandoff
from graphmodel.compiler import ir
from graphmodel.diagnostics import Code, error
from graphmodel.git import top_of
from graphmodel.text.words import may_be_unspaced

_CODE = re.compile(r"`[^`]*`|\S*[/.]\w\S*")
_WORD = re.compile(r"[^\W\d_]{2,}")
_PROSE = 3  # words: a line with fewer, such as one of a list of files, says little
_MARKED, _LONGEST_MARK = 8, 100  # words and characters of the subject

Cells = dict[str, Any]


class _Remark(NamedTuple):
    """A paragraph, item or table row that is in no record."""

    handoff: RecalledHandoff
    line: int | None
    heading: str | None
    date: str | None


def about(memory: Memory, params: Mapping[str, Any]) -> Answer:
    top = top_of(memory.later.folder) if memory.later.folder else None
    former = former_paths(top, params["text"])
    subject = Subject(params["text"], former)
    if not subject.text:
        raise error(Code.BAD_QUERY, "`about` was given no text", None, "name a file or a subject")
    mentions = memory.mentions(ir.PatternRule)
    doubted: set[str] = set()

    @cache
    def known(project: str) -> KnownPaths:
        theirs = (memory if len(memory.chosen) == 1 else memory.of_project(project)).mentions
        return KnownPaths(memory, project, {it.name for it in theirs(ir.PatternRule)})

    def is_doubtful(project: str, tail: str, path: str) -> bool:
        if found := known(project).is_doubtful(tail, path):
            doubted.add(tail)
        return found

    @cache
    def surely(project: str) -> Subject:
        return Subject(params["text"], former, partial(is_doubtful, project))

    fitting = set(filter(subject.is_named, {mention.name for mention in mentions}))
    rows_by = partial(_rows, memory, params["text"], [it for it in mentions if it.name in fitting])
    rows, notes = rows_by(surely)
    apart = f"May mean another {subject.name}" if doubted else None
    if apart:
        sure = {(it["project"], it["source"]) for it in rows}
        every, _ = rows_by(lambda _: subject)
        others = (it for it in every if (it["project"], it["source"]) not in sure)
        rows += (it | {"heading": apart} for it in others)
    answer = lesson_table(rows, notes, ("heading",))
    headline = (*answer.headline, *["heading"] * bool(doubted))
    focus = " ".join(subject.name.split()[:_MARKED])[:_LONGEST_MARK]
    return replace(answer, headline=headline, focus=focus, apart=apart)


def _rows(
    memory: Memory, asked: str, mentions: list[Mention], subject_in: Callable[[str], Subject]
) -> tuple[list[Cells], Iterable[str]]:
    """With the notes on them. `subject_in` gives the subject as a project's notes may write it."""
    records = [it for type in memory.record_types for it in memory.records(type)]
    holders = memory.handoffs | {it.id: it.handoff for it in records}
    named: dict[str, list[str]] = defaultdict(list)
    for source, _, _, name in mentions:
        if source in holders and subject_in(holders[source].project).is_named(name):
            named[source].append(name)
    matched = [
        it
        for it in memory.in_time(records)
        if it.id in named or subject_in(it.handoff.project).is_in(it.text)
    ]
    found = covered(memory, lessons(memory, matched))
    holding = [each for each in found if each.holds]
    holding.sort(key=lambda each: not memory.types[each.newest.type].warns)
    past = sorted((each for each in found if not each.holds), key=lambda each: each.past)

    remarks, quoted = _remarks(memory, subject_in, matched)
    touched = {record.handoff.id for each in found for record in each.records} | named.keys()
    bare = _bare_mentions(memory, touched - quoted, named, asked)

    def of_lessons(found: Iterable[Lesson]) -> Iterator[Cells]:
        for it in found:
            yield it.row(heading=it.newest.section and memory.shown(it.newest.section))

    telling = [cells for cells in remarks if _is_prose(cells["text"])]
    others = [cells for cells in remarks if not _is_prose(cells["text"])]
    rows = [
        *of_lessons(holding),
        *telling,
        *of_lessons(past),
        *others,
        *bare,
    ]
    return rows, undated(memory) + outdated_notes(memory, found)


def _remarks(
    memory: Memory, subject_in: Callable[[str], Subject], matched: Iterable[RecalledRecord]
) -> tuple[list[Cells], set[str]]:
    """A row for each text outside the `matched` records; and the handoffs whose text was found."""
    spans: dict[RecalledHandoff, list[range]] = defaultdict(list)
    sections = memory.sections_with(subject_in("").literal)
    for record in Revisions(memory, {it.handoff for it in sections}).copies_of(matched):
        if record.line:
            spans[record.handoff].append(range(record.line, (record.last_line or record.line) + 1))

    @cache  # revisions share their sections
    def naming(subject: Subject, text: str) -> list[Chunk]:
        blocks = blocks_of(text) if subject.is_in(text) else ()
        return [block for block in blocks if subject.is_in(block.text)]

    places: dict[tuple[str, str], list[_Remark]] = defaultdict(list)
    quoted = set()
    for section in memory.in_time(sections):
        handoff, heading = section.handoff, " > ".join(section.headings[-2:]) or None
        for offset, text in naming(subject_in(handoff.project), section.text):
            quoted.add(handoff.id)
            line = section.line and section.line + offset
            if not any(line in span for span in spans[handoff]):
                date = (part.date if (part := handoff.part_at(line or 0)) else None) or handoff.date
                places[handoff.project, text].append(_Remark(handoff, line, heading, date))
    rows = [
        _cells(newest.handoff, text, newest.date)
        | {"source": newest.handoff.cite(newest.line), "heading": newest.heading}
        | {"count": len({it.handoff.location for it in repeats}), "first_date": repeats[-1].date}
        for (_, text), repeats in places.items()
        if memory.selection.covers((newest := repeats[0]).date)
    ]
    # Nothing newer replaces what a document says.
    return sorted(rows, key=lambda cells: cells["type"] != "document"), quoted


def _bare_mentions(
    memory: Memory, ids: set[str], named: Mapping[str, list[str]], asked: str
) -> Iterator[Cells]:
    """Where the graph holds no text to quote."""
    for handoff in reversed(memory.handoffs.values()):
        if handoff.id in ids and memory.selection.covers(handoff.date):
            what = ", ".join(named.get(handoff.id) or [asked])
            yield _cells(handoff, f"mentions {what}", handoff.date)


def _cells(handoff: RecalledHandoff, text: str, date: str | None) -> Cells:
    return {
        "type": "document" if handoff.set else "handoff",
        "text": text,
        "count": 1,
        "id": handoff.id,
        "date": date,
        "first_date": date,
        "project": handoff.project,
        "source": handoff.file,
    }


def _is_prose(text: str) -> bool:
    return len(_WORD.findall(_CODE.sub("", text))) >= _PROSE or may_be_unspaced(text)
