"""The named queries that someone who takes over the work asks. Their rows are lessons."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from graphmodel.answers.commits import missing_git
from graphmodel.answers.memory import Lesson, Memory
from graphmodel.answers.named import Named
from graphmodel.answers.repeats import NOT_CHECKED, lesson_table, lessons, undated_note
from graphmodel.answers.results import Answer, counted
from graphmodel.answers.steps import current_steps
from graphmodel.compiler import ir, roles
from graphmodel.compiler.meaning import RecordType
from graphmodel.diagnostics import Code, error

Params = Mapping[str, Any]

STEPS_OF_A_DOCUMENT = 3  # in `next`, beside those of a handoff

OPTIONS = ("project", "since", "min_confidence")


def undated(memory: Memory) -> list[str]:
    count = sum(not handoff.date for handoff in memory.series)
    if not count or memory.selection.since is None:
        return []
    return [undated_note(count)]


def _all_lessons(memory: Memory, type: str, keep_closed: bool) -> Answer:
    every = covered(memory, lessons(memory, memory.records(type)))
    found = [each for each in every if keep_closed or not each.closed]
    found.sort(key=lambda each: (each.closed, each.past))
    notes = undated(memory)
    if unchecked := sum(each.standing.status == NOT_CHECKED for each in found):
        notes.append(f"No AI rule has judged {unchecked:,} of these: they may be out of date.")
        notes += _undeclared_closers(memory, type)
    return lesson_table((each.row() for each in found), notes)


def _undeclared_closers(memory: Memory, type: str) -> list[str]:
    """A model may have renamed and reworded the rule that closes a built-in type."""
    rule, ai_rules = roles.record_rule(memory.model, type), memory.model.ai_rules
    closing = {closer.relationship for closer in memory.meaning.types[type].closed_by}
    edges = {it.edge.type for it in ai_rules if rule and rule.node.type in it.sources}
    if not edges or any(it.edge.type in closing for it in ai_rules):
        return []
    return [f"If {' or '.join(sorted(edges))} closes them, say so in `records.{type}.closed_by`."]


def _newest_only(memory: Memory, type: str) -> Answer:
    noun = memory.meaning.types[type].noun
    rows: list[dict[str, Any]] = []
    notes = undated(memory)
    for newest, found, doubts in current_steps(memory, type):
        handoff = newest.handoff
        if handoff.set and memory.selection.covers(handoff.date):
            has_series = any(each.project == handoff.project for each in memory.newest)
            shown = found[:STEPS_OF_A_DOCUMENT] if has_series else found
            rows += (lesson.row() for lesson in shown)
            if rest := len(found) - len(shown):
                more = counted(rest, f"more {noun}")
                notes.append(f"{handoff.project}: `query handoff {handoff.file}` lists {more}.")
        elif memory.selection.covers(handoff.date):
            later = memory.since(handoff)
            commits = later.total if later else None
            rows += (lesson.row(commits_since=commits) for lesson in found)
            age = handoff.date or "undated"
            age += "" if commits is None else f", {counted(commits, 'commit')} since"
            has = counted(len(found), noun) if found else f"no {noun}s"
            age += ", archived" if handoff.archived else ""
            which = memory.shown(f"the newest handoff of {newest.lane}".removesuffix(" of "))
            notes.append(f"{handoff.project}: {which}, {handoff.file} ({age}), has {has}.")
        notes += doubts
    notes += (f"{each.message}." for each in missing_git(memory.holdings))
    return lesson_table(rows, notes, ("commits_since",))


def changes(memory: Memory, _: Params) -> Answer:
    if memory.selection.since is None:
        hint = "add `--since 7d` or `--since YYYY-MM-DD`"
        raise error(Code.BAD_USAGE, "`changes` needs a date", None, hint)
    found = lessons(memory, (it for type in memory.record_types for it in memory.records(type)))
    new = [each for each in found if memory.selection.covers(each.first.date)]
    # What only the working copy has dropped has no date, and is newer than any.
    dropped = [
        each
        for each in found
        if each.newest.dropped_in
        and (each.newest.dropped_on is None or memory.selection.covers(each.newest.dropped_on))
    ]
    changed = {"new": new, "dropped": dropped}
    rows = (each.row(change=change) for change in changed for each in changed[change])
    answer = lesson_table(rows, undated(memory), ("change",))
    return replace(answer, summary=tuple(_summary(memory, changed)))


def _summary(memory: Memory, changed: Mapping[str, list[Lesson]]) -> Iterator[str]:
    """A line for each project, the newest first."""
    written = [h.project for h in reversed(memory.series) if memory.selection.covers(h.date)]
    handoffs = Counter(written)
    counts = Counter(
        (each.newest.handoff.project, change, each.newest.type)
        for change, found in changed.items()
        for each in found
    )
    for project in dict.fromkeys([*written, *(project for project, _, _ in counts)]):
        said = [
            f"{project} since {memory.selection.since}: {counted(handoffs[project], 'handoff')}"
        ]
        for change in changed:
            if kinds := [
                counted(count, type.noun)
                for name, type in memory.meaning.types.items()
                if (count := counts[project, change, name])
            ]:
                said.append(f"{change.capitalize()}: {', '.join(kinds)}")
        yield ". ".join(said) + "."


def covered(memory: Memory, found: Iterable[Lesson]) -> list[Lesson]:
    return [each for each in found if memory.selection.covers(each.newest.date)]


def about_type(question: ir.Question, type: RecordType) -> Named:
    """A question that lists the lessons of one record type."""
    name = type.record_type

    def run(memory: Memory, _: Params) -> Answer:
        if name not in memory.record_types:
            hint = "add a `record` rule for it, as the default model has, and sync"
            raise error(Code.BAD_QUERY, f"the graph's model has no `{name}` records", None, hint)
        if type.newest_only:
            return _newest_only(memory, name)
        return _all_lessons(memory, name, question.closed)

    options = OPTIONS if type.open else ("project", "since")
    return Named(question.name, question.description, run, options=options)
