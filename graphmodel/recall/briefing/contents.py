"""What a briefing could say: a part for each project, with its sections' entries in order."""

from __future__ import annotations

import itertools
import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from graphmodel.compiler import ir
from graphmodel.compiler.meaning import RecordType
from graphmodel.diagnostics import GraphModelError, error
from graphmodel.files.jsontext import compact
from graphmodel.recall.briefing import prose
from graphmodel.recall.briefing.budget import Entry, Part, section
from graphmodel.recall.lessons import Lesson, lessons
from graphmodel.recall.memory import Memory
from graphmodel.recall.named import bind
from graphmodel.recall.query import RECEIVERS, Limits, run_cypher
from graphmodel.recall.questions import STEPS_OF_A_DOCUMENT
from graphmodel.recall.results import counted
from graphmodel.recall.steps import current_steps
from graphmodel.recall.timeline import RecalledHandoff

LATEST, RECURRING, OLDER = 2, 1, 1  # shares of a section
OF_A_HANDOFF, OF_DOCUMENTS = 4, 1  # shares of a newest-only section

_PROJECT_COLUMNS = ("project", "project_id", "projectId")
Row = Mapping[str, Any]


def parts_of(memory: Memory) -> list[Part]:
    """The project with the newest handoff first."""
    projects: dict[str, list[RecalledHandoff]] = defaultdict(list)
    for handoff in reversed(memory.handoffs.values()):
        projects[handoff.project].append(handoff)
    parts = {
        name: Part(
            prose.inert(prose.one_line(memory.shown(name))),
            _lead(memory, handoffs),
            _folder(handoffs),
        )
        for name, handoffs in projects.items()
    }
    common = Part("All projects")
    for declared in memory.meaning.briefing:
        if declared.query:
            for name, rows in _rows(memory, declared, list(parts)):
                entries = [Entry(i, _cells(memory, row), "", True) for i, row in enumerate(rows)]
                part = common if name is None else parts[name]
                part.sections.append(section(declared.title, declared.share, [(1, entries)]))
        elif memory.meaning.types[declared.record_type or ""].newest_only:
            _add_newest(memory, declared, parts)
        else:
            _add_lessons(memory, declared, parts)
    return [*parts.values(), *([common] if any(s.total for s in common.sections) else [])]


def _lead(memory: Memory, handoffs: Sequence[RecalledHandoff]) -> str:
    folder, series = _folder(handoffs), [handoff for handoff in handoffs if not handoff.set]
    documents = counted(len(handoffs) - len(series), "document")
    where = f" in {prose.code(folder)}" if folder else ""
    if not series:
        return f"\n{documents}{where}.\n"
    newest = next((h for h in memory.newest if h.project == series[0].project), series[0])
    name, count = prose.code(newest.file.removeprefix(folder)), counted(len(series), "handoff")
    which = "newest"
    if len(series) < len(handoffs):
        count, which = f"{count} and {documents}", "newest handoff"
    age = _day(newest.date) + (", archived" if newest.archived else "")
    return f"\n{count}{where}; the {which} is {name} ({age}).\n"


def _folder(handoffs: Sequence[RecalledHandoff]) -> str:
    """The one that holds them all. It is named once, since every citation would repeat it."""
    shared = posixpath.commonpath([posixpath.dirname(h.file).lstrip("/") for h in handoffs])
    return f"{shared}/" if shared else ""


def _add_newest(memory: Memory, declared: ir.BriefingSection, parts: dict[str, Part]) -> None:
    lanes: dict[str, list[tuple[int, list[Entry]]]] = defaultdict(list)
    of_documents: dict[str, list[Entry]] = defaultdict(list)
    places = itertools.count()
    for newest, found, doubts in current_steps(memory, declared.record_type or ""):
        handoff = newest.handoff
        part = parts[handoff.project]
        folder = part.folder
        # A doubt is part of the lead, so that no budget shows the steps without it.
        for doubt in doubts:
            line = prose.inert(prose.one_line(doubt.replace(f" {folder}", " "))) + "\n"
            part.lead += line if line not in part.lead else ""
        entries = [_entry(next(places), lesson, not handoff.set, folder) for lesson in found]
        if handoff.set:
            has_series = handoff.project in lanes
            of_documents[handoff.project] += (
                entries[:STEPS_OF_A_DOCUMENT] if has_series else entries
            )
            continue
        if not entries:
            remark = f"{_day(handoff.date)}, {prose.code(handoff.file.removeprefix(folder))}"
            entries = [Entry(next(places), "None in the newest handoff.", remark, True)]
        if lane := prose.inert(prose.one_line(memory.shown(newest.lane))):
            entries = [entry._replace(remark=f"{lane}, {entry.remark}") for entry in entries]
        lanes[handoff.project].append((OF_A_HANDOFF, entries))
    for name, entries in of_documents.items():
        lanes[name].append((OF_DOCUMENTS, entries))
    for name, theirs in lanes.items():
        parts[name].sections.append(section(declared.title, declared.share, theirs))


def _add_lessons(memory: Memory, declared: ir.BriefingSection, parts: dict[str, Part]) -> None:
    type, newest = memory.meaning.types[declared.record_type or ""], set(memory.newest)
    by_project: dict[str, list[Lesson]] = defaultdict(list)
    for lesson in lessons(memory, type.record_type):
        by_project[lesson.newest.handoff.project].append(lesson)
    for name, found in by_project.items():
        found = _briefed(found, type, parts[name])
        latest, older = [], []
        recurring: list[tuple[int, Entry]] = []
        for place, lesson in enumerate(sorted(found, key=lambda each: each.past)):
            current = lesson.newest.handoff in newest and not lesson.past
            entry = _entry(place, lesson, current, parts[name].folder)
            if (count := lesson.count) > 1 and not lesson.closed:
                recurring.append((-count, entry))
            elif current:
                latest.append(entry)
            else:
                older.append(entry)
        oftenest = [entry for _, entry in sorted(recurring)]
        lanes = (LATEST, latest), (RECURRING, oftenest), (OLDER, older)
        parts[name].sections.append(section(declared.title, declared.share, lanes))


def _briefed(found: list[Lesson], type: RecordType, part: Part) -> list[Lesson]:
    """Without the lessons that the type keeps out of a briefing. The part counts those."""
    kept = []
    withheld: Counter[str] = Counter()
    for lesson in found:
        if lesson.closed and not type.brief_closed:
            withheld[f"{lesson.standing.status} {type.noun}"] += 1
        elif lesson.newest.dropped_in and not type.brief_dropped:
            withheld[f"dropped {type.noun}"] += 1
        else:
            kept.append(lesson)
    part.withheld += (counted(n, prose.inert(prose.one_line(noun))) for noun, n in withheld.items())
    return kept


def _entry(place: int, lesson: Lesson, current: bool, folder: str) -> Entry:
    record, (status, _, by, _) = lesson.newest, lesson.standing
    status = status and prose.inert(prose.one_line(status))
    status = f"{status} by {prose.code(by.source.removeprefix(folder))}" if by else status
    remarks = [status, _day(record.date)]
    if (count := lesson.count) > 1:
        since = f" since {_day(lesson.first_date)}" if lesson.first_date else ""
        remarks.append(f"{count} times{since}")
    elif lesson.first_date != record.date:
        remarks.append(f"since {_day(lesson.first_date)}")
    if record.dropped_in:
        commit = record.dropped_in[:10] if record.dropped_on else "the working copy"
        remarks.append(f"dropped in {commit}")
    remarks.append(prose.code(record.source.removeprefix(folder)))
    return Entry(place, record.text, ", ".join(filter(None, remarks)), current)


def _rows(
    memory: Memory, declared: ir.BriefingSection, projects: list[str]
) -> Iterator[tuple[str | None, Sequence[Row]]]:
    """A query belongs to a project through a parameter or a column; else to all of them."""
    query = next(each for each in memory.model.queries if each.name == declared.query)
    names = [parameter.name for parameter in query.params]

    def run(project: str | None) -> Sequence[Row]:
        options = {"project": project, "min_confidence": memory.selection.min_confidence}
        given = {
            name: value
            for option, value in options.items()
            for name in RECEIVERS[option]
            if name in names and value is not None
        }
        try:
            values = bind(query.name, query.params, given)
            answer = run_cypher(memory.engine, memory.location, query.cypher, values, Limits())
        except GraphModelError as cause:
            fault = cause.diagnostics[0]
            message = f"the briefing's section `{declared.id}` failed: {fault.message}"
            hint = (
                f"correct `queries.{query.name}` in the model (parameters need defaults) and sync"
            )
            raise error(fault.code, message, None, hint) from None
        # Without an order the engines differ, and so would the briefing's bytes.
        return (
            answer.rows
            if "order by" in " ".join(query.cypher.lower().split())
            else sorted(answer.rows, key=compact)
        )

    if any(name in names for name in RECEIVERS["project"]):
        yield from ((project, run(project)) for project in projects)
        return
    rows = run(None)
    column = next((name for name in _PROJECT_COLUMNS if rows and name in rows[0]), None)
    if column is None:
        yield projects[0] if len({h.project for h in memory.holdings}) == 1 else None, rows
        return
    by_project: dict[Any, list[Row]] = defaultdict(list)
    for row in rows:
        by_project[str(row[column])].append({k: v for k, v in row.items() if k != column})
    yield from ((project, by_project[project]) for project in projects)


def _cells(memory: Memory, row: Row) -> str:
    """A leading text speaks for itself; other values go by their columns' names."""
    cells = (
        f"{name}: {compact(value)}" if not isinstance(value, str) else f"{name}: " * bool(i) + value
        for i, (name, value) in enumerate(row.items())
        if value is not None
    )
    return memory.shown("; ".join(cells))


def _day(date: str | None) -> str:
    return date[:10] if date else "undated"
