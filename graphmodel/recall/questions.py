"""The named queries that someone who takes over the work asks. Their rows are lessons."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from graphmodel.compiler import ir
from graphmodel.diagnostics import Code, error
from graphmodel.recall.commits import commits_since
from graphmodel.recall.lessons import COLUMNS, NOT_CHECKED, Lesson, lessons
from graphmodel.recall.memory import Memory
from graphmodel.recall.named import Named, text_parameter
from graphmodel.recall.results import Answer, tabulate
from graphmodel.recall.subjects import Subject
from graphmodel.recall.timeline import Handoff

Params = Mapping[str, Any]

_JUDGED = ("project", "since", "min_confidence")


def lesson_table(
    rows: Iterable[Sequence[Any]], notes: Iterable[str] = (), more: tuple[str, ...] = ()
) -> Answer:
    """Rows under `COLUMNS` and `more`. The headline keeps the columns that tell something."""
    answer = tabulate((*COLUMNS, *more), rows, notes=notes)

    def seen(column: str) -> set[Any]:
        return {row[column] for row in answer.rows} if column in answer.columns else set()

    shown = {
        "project": len(seen("project")) > 1,
        "change": bool(seen("change")),
        "type": len(seen("type")) > 1,
        "status": any(seen("status")),
        "text": True,
        "count": bool(seen("count") - {1}),
        "first_date": any(row["first_date"] != row["date"] for row in answer.rows),
        "date": True,
        "source": True,
        "by": any(seen("by")),
        "dropped_in": any(seen("dropped_in")),
    }
    return replace(answer, headline=tuple(column for column, tells in shown.items() if tells))


def next_actions(memory: Memory) -> dict[Handoff, list[Lesson]]:
    """By each collection's newest handoff, and from no other. Older copies give the first date."""
    newest = {handoff.collection: handoff for handoff in memory.newest}
    by_collection = defaultdict(list)
    for record in memory.records("next_action"):
        by_collection[record.handoff.collection].append(record)
    actions: dict[Handoff, list[Lesson]] = {}
    for collection, handoff in newest.items():
        found = lessons(memory, "next_action", by_collection[collection])
        actions[handoff] = [a for a in found if a.newest.handoff is handoff and not a.past]
    return actions


def undated(memory: Memory) -> list[str]:
    count = sum(not handoff.date for handoff in memory.handoffs.values())
    if not count or memory.selection.since is None:
        return []
    return [f"Left out for want of a date: {counted(count, 'handoff')}."]


def outdated(memory: Memory, found: Iterable[Lesson]) -> list[str]:
    """Next actions have no status, so an old one would pass for work that is still to do."""
    newest = set(memory.newest)
    count = sum(e.newest.type == "next_action" and e.newest.handoff not in newest for e in found)
    note = f"Only in older handoffs, so perhaps done or given up: {counted(count, 'next action')}."
    return [note] if count else []


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _judged(memory: Memory, type: str, keep_closed: bool = True) -> Answer:
    _require(memory, type)
    found = [
        each for each in _covered(memory, lessons(memory, type)) if keep_closed or not each.closed
    ]
    found.sort(key=lambda each: (each.closed, each.past))
    notes = undated(memory)
    if unchecked := sum(each.standing.status == NOT_CHECKED for each in found):
        notes.append(f"No AI rule has judged {unchecked:,} of these: they may be out of date.")
    return lesson_table(map(Lesson.row, found), notes)


def _next(memory: Memory, _: Params) -> Answer:
    _require(memory, "next_action")
    rows: list[tuple[Any, ...]] = []
    notes = undated(memory)
    for handoff, actions in next_actions(memory).items():
        if memory.selection.covers(handoff.date):
            commits = commits_since(handoff)
            rows += ((*action.row(), commits) for action in actions)
            age = handoff.date or "undated"
            age += "" if commits is None else f", {counted(commits, 'commit')} since"
            has = counted(len(actions), "next action") if actions else "no next actions"
            notes.append(
                f"{handoff.project}: the newest handoff, {handoff.file} ({age}), has {has}."
            )
    return lesson_table(rows, notes, ("commits_since",))


def _about(memory: Memory, params: Params) -> Answer:
    subject = Subject(params["text"])
    if not subject.text:
        raise error(Code.BAD_QUERY, "`about` was given no text", None, "name a file or a subject")
    mentions = memory.mentions(ir.PatternRule)
    fitting = set(filter(subject.is_named, {mention.name for mention in mentions}))
    named: dict[str, list[str]] = defaultdict(list)
    for mention in mentions:
        if mention.name in fitting:
            named[mention.source].append(mention.name)
    found: list[Lesson] = []
    for type in memory.record_types:
        records = [r for r in memory.records(type) if r.id in named or subject.is_in(r.text)]
        found += _covered(memory, lessons(memory, type, records))
    found.sort(key=lambda each: (each.past, -each.newest.handoff.rank, each.newest.line or 0))
    rows = [each.row() for each in found]
    touched = {record.handoff.id for each in found for record in each.records} | named.keys()
    for handoff in reversed(memory.handoffs.values()):
        if handoff.id in touched and memory.selection.covers(handoff.date):
            what = ", ".join(named.get(handoff.id) or [params["text"]])
            cells = {
                "type": "handoff",
                "text": f"mentions {what}",
                "count": 1,
                "id": handoff.id,
                "date": handoff.date,
                "first_date": handoff.date,
                "project": handoff.project,
                "source": handoff.file,
            }
            rows.append(tuple(cells.get(column) for column in COLUMNS))
    return lesson_table(rows, undated(memory) + outdated(memory, found))


def _changes(memory: Memory, _: Params) -> Answer:
    if memory.selection.since is None:
        raise error(Code.BAD_USAGE, "`changes` needs a date", None, "add `--since YYYY-MM-DD`")
    found = [each for type in memory.record_types for each in lessons(memory, type)]
    found.sort(key=lambda each: (-each.newest.handoff.rank, each.newest.line or 0))
    new = [each for each in found if memory.selection.covers(each.first.handoff.date)]
    # What only the working copy has dropped has no date, and is newer than any.
    dropped = [
        each
        for each in found
        if each.newest.dropped_in
        and (each.newest.dropped_on is None or memory.selection.covers(each.newest.dropped_on))
    ]
    rows = [(*each.row(), "new") for each in new] + [(*each.row(), "dropped") for each in dropped]
    return lesson_table(rows, undated(memory), ("change",))


def _covered(memory: Memory, found: Iterable[Lesson]) -> list[Lesson]:
    return [each for each in found if memory.selection.covers(each.newest.handoff.date)]


def _require(memory: Memory, type: str) -> None:
    if type not in memory.record_types:
        hint = "add a `record` rule for it, as the default model has, and sync"
        raise error(Code.BAD_QUERY, f"the graph's model has no `{type}` records", None, hint)


QUERIES = (
    Named(
        "decisions",
        "Decisions: in force, not checked or superseded.",
        lambda memory, _: _judged(memory, "decision"),
        options=_JUDGED,
    ),
    Named(
        "not-superseded",
        "The decisions that nothing is known to have replaced.",
        lambda memory, _: _judged(memory, "decision", keep_closed=False),
        options=_JUDGED,
    ),
    Named(
        "failures",
        "What did not work: unresolved, not checked or resolved.",
        lambda memory, _: _judged(memory, "failure"),
        options=_JUDGED,
    ),
    Named("next", "The next actions of each collection's newest handoff.", _next),
    Named(
        "about",
        "The records and handoffs that mention a file or a subject.",
        _about,
        text_parameter("text"),
        _JUDGED,
    ),
    Named("changes", "Records first seen or dropped since a date.", _changes, options=_JUDGED),
)
