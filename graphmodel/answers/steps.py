"""The current records of a newest-only type, such as next actions, and the doubts about them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container
from typing import NamedTuple

from graphmodel.answers.memory import Lesson, Memory, RecalledRecord
from graphmodel.answers.newest import Newest, listed
from graphmodel.answers.repeats import lessons
from graphmodel.answers.timeline import RecalledHandoff
from graphmodel.text.words import counted


class Steps(NamedTuple):
    newest: Newest
    lessons: list[Lesson]
    doubts: list[str]


def current_steps(
    memory: Memory, type: str, only: Container[RecalledHandoff] | None = None
) -> list[Steps]:
    """For each current handoff and each document, or `only` some, which then lack first dates."""
    noun = memory.meaning.types[type].noun
    series: dict[str, list[RecalledRecord]] = defaultdict(list)
    for record in memory.records(type):
        of = record.handoff
        series[of.id if of.set else of.collection].append(record)
    # Nothing newer replaces a document.
    documents = [Newest(its[0].handoff) for its in series.values() if its[0].handoff.set]
    steps = []
    for newest in (*memory.current, *documents):
        handoff = newest.handoff
        if only is not None and handoff not in only:
            continue
        records = series[handoff.id if handoff.set else handoff.collection]
        own = [record for record in records if record.handoff is handoff]
        latest = list(filter(memory.is_in_newest, own))
        current = list(filter(memory.is_current, latest))
        chosen = set(current)
        # The first record gives a lesson its wording and its source.
        ordered = [*current, *(it for it in records if only is None and it not in chosen)]
        found = [it for it in lessons(memory, ordered) if it.newest in chosen and not it.past]

        doubts = list(newest.doubts)
        if (overtaken := len(latest) - len(current)) and (since := memory.since(handoff)):
            why = "as it is far behind" if since.is_far else "as later commits seem to do them"
            doubts.append(
                f"Not shown, {why}: {counted(overtaken, noun)} of {handoff.working_file}."
            )
        if own and not latest:
            doubts.append(f"Only earlier parts of {handoff.file} have {noun}s.")
        if len({r.part for r in current if r.part and r.part.session and r.part.start}) > 1:
            doubts.append(f"Which part of {handoff.file} is the newest is a guess: all are shown.")
        holders = {record.handoff for record in records if not record.dropped_in}
        if dormant := [_named(*it) for it in newest.dormant if it[0] in holders]:
            doubts.append(f"Not shown, and perhaps done: the {noun}s of {listed(dormant)}.")
        steps.append(Steps(newest, found, [memory.shown(doubt) for doubt in doubts]))
    return [it for it in steps if it.lessons or it.doubts or not it.newest.handoff.set]


def _named(handoff: RecalledHandoff, lane: str) -> str:
    return f"{handoff.file} ({lane}, {handoff.day or 'undated'})"
