"""What a briefing could say: a part for each project, with its sections' entries in order."""

from __future__ import annotations

import itertools
import posixpath
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from graphmodel.compiler import ir
from graphmodel.diagnostics import GraphModelError, error
from graphmodel.files.jsontext import compact
from graphmodel.recall.briefing import prose
from graphmodel.recall.briefing.budget import Entry, Part, section
from graphmodel.recall.lessons import Lesson, lessons
from graphmodel.recall.memory import Memory
from graphmodel.recall.named import bind
from graphmodel.recall.query import DEFAULT_TIMEOUT, RECEIVERS, run_cypher
from graphmodel.recall.questions import counted, next_actions
from graphmodel.recall.timeline import Handoff

SECTIONS = (
    ir.BriefingSection("next_actions", "Next actions", "next_action", None, 3),
    ir.BriefingSection("constraints", "Constraints", "constraint", None, 2),
    ir.BriefingSection("decisions", "Decisions", "decision", None, 3),
    ir.BriefingSection("failures", "Failures", "failure", None, 3),
    ir.BriefingSection("open_questions", "Open questions", "open_question", None, 1),
    ir.BriefingSection("key_facts", "Key facts", "durable_fact", None, 2),
)
LATEST, RECURRING, OLDER = 2, 1, 1  # shares of a section

_PROJECT_COLUMNS = ("project", "project_id", "projectId")
Row = Mapping[str, Any]


def parts_of(memory: Memory) -> list[Part]:
    """The project with the newest handoff first."""
    projects: dict[str, list[Handoff]] = defaultdict(list)
    for handoff in reversed(memory.handoffs.values()):
        projects[handoff.project].append(handoff)
    parts = {
        name: Part(
            prose.inert(prose.one_line(memory.shown(name))), _lead(handoffs), _folder(handoffs)
        )
        for name, handoffs in projects.items()
    }
    common = Part("All projects")
    for declared in _sections(memory.model):
        if declared.query:
            for name, rows in _rows(memory, declared, list(parts)):
                entries = [Entry(i, _cells(memory, row), "", True) for i, row in enumerate(rows)]
                part = common if name is None else parts[name]
                part.sections.append(section(declared.title, declared.share, [(1, entries)]))
        elif declared.record_type == "next_action":
            _add_next_actions(memory, declared, parts)
        else:
            _add_lessons(memory, declared, parts)
    return [*parts.values(), *([common] if any(s.total for s in common.sections) else [])]


def _sections(model: ir.Model) -> list[ir.BriefingSection]:
    """A model's section takes the place of the built-in one for the same record type."""
    merged = {each.record_type or f" {each.id}": each for each in (*SECTIONS, *model.briefing)}
    made = {rule.record_type for rule in model.record_rules}
    return [each for each in merged.values() if each.query or each.record_type in made]


def _lead(handoffs: Sequence[Handoff]) -> str:
    newest, folder = handoffs[0], _folder(handoffs)
    where = f" in {prose.code(folder)}" if folder else ""
    name = prose.code(newest.file.removeprefix(folder))
    count = counted(len(handoffs), "handoff")
    return f"\n{count}{where}; the newest is {name} ({_day(newest.date)}).\n"


def _folder(handoffs: Sequence[Handoff]) -> str:
    """The one that holds them all. It is named once, since every citation would repeat it."""
    shared = posixpath.commonpath([posixpath.dirname(h.file).lstrip("/") for h in handoffs])
    return f"{shared}/" if shared else ""


def _add_next_actions(memory: Memory, declared: ir.BriefingSection, parts: dict[str, Part]) -> None:
    lanes: dict[str, list[tuple[int, list[Entry]]]] = defaultdict(list)
    places = itertools.count()
    for handoff, actions in next_actions(memory).items():
        folder = parts[handoff.project].folder
        entries = [_entry(next(places), action, True, folder) for action in actions]
        if not entries:
            remark = f"{_day(handoff.date)}, {prose.code(handoff.file.removeprefix(folder))}"
            entries = [Entry(next(places), "None in the newest handoff.", remark, True)]
        lanes[handoff.project].append((1, entries))
    for name, theirs in lanes.items():
        parts[name].sections.append(section(declared.title, declared.share, theirs))


def _add_lessons(memory: Memory, declared: ir.BriefingSection, parts: dict[str, Part]) -> None:
    type, newest = declared.record_type or "", set(memory.newest)
    by_project: dict[str, list[Lesson]] = defaultdict(list)
    for lesson in lessons(memory, type):
        by_project[lesson.newest.handoff.project].append(lesson)
    for name, found in by_project.items():
        # A dead decision or question misleads; a failure still teaches once it is resolved.
        if type == "decision":
            found = _without(
                found, [e for e in found if e.closed], "superseded decision", parts[name]
            )
        if type == "open_question":
            found = _without(found, [e for e in found if e.past], "dropped question", parts[name])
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


def _without(found: list[Lesson], dead: list[Lesson], noun: str, part: Part) -> list[Lesson]:
    if dead:
        part.withheld.append(counted(len(dead), noun))
    gone = set(dead)
    return [lesson for lesson in found if lesson not in gone]


def _entry(place: int, lesson: Lesson, current: bool, folder: str) -> Entry:
    record, (status, by, _) = lesson.newest, lesson.standing
    status = f"{status} by {prose.code(by.source.removeprefix(folder))}" if by else status
    remarks = [status, _day(record.handoff.date)]
    if (count := lesson.count) > 1:
        remarks.append(
            f"{count} times" + f" since {_day(lesson.first_date)}" * bool(lesson.first_date)
        )
    elif lesson.first_date != record.handoff.date:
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
            answer = run_cypher(
                memory.engine, memory.location, query.cypher, values, DEFAULT_TIMEOUT
            )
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
        yield projects[0] if len({h.project for h in memory.timeline.values()}) == 1 else None, rows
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
