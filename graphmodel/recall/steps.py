"""The current records of a newest-only type, such as next actions, and the doubts about them."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

from graphmodel.recall.memory import Lesson, Memory, RecalledRecord
from graphmodel.recall.newest import Newest, listed
from graphmodel.recall.repeats import lessons
from graphmodel.recall.timeline import RecalledHandoff


class Steps(NamedTuple):
    newest: Newest
    lessons: list[Lesson]
    doubts: list[str]


def current_steps(memory: Memory, type: str, *, dated: bool = True) -> list[Steps]:
    """For each current handoff and each document. If `dated`, older copies give the first date."""
    noun = memory.meaning.types[type].noun
    collections: dict[str, list[RecalledRecord]] = defaultdict(list)
    for record in memory.records(type):
        collections[record.handoff.collection].append(record)
    steps = []
    for newest in memory.current:
        handoff, records = newest.handoff, collections[newest.handoff.collection]
        own = [record for record in records if record.handoff is handoff]
        current = list(filter(memory.is_current, own))
        chosen = set(current)
        # The first record gives a lesson its wording and its source.
        ordered = [*current, *(record for record in records if dated and record not in chosen)]
        found = [it for it in lessons(memory, ordered) if it.newest in chosen and not it.past]

        doubts = list(newest.doubts)
        if own and not current:
            doubts.append(f"Only earlier parts of {handoff.file} have {noun}s.")
        if len({r.part for r in current if r.part and r.part.session and r.part.start}) > 1:
            doubts.append(f"Which part of {handoff.file} is the newest is a guess: all are shown.")
        holders = {record.handoff for record in records if not record.dropped_in}
        if dormant := [_named(*it) for it in newest.dormant if it[0] in holders]:
            doubts.append(f"Not shown, and perhaps done: the {noun}s of {listed(dormant)}.")
        steps.append(Steps(newest, found, [memory.shown(doubt) for doubt in doubts]))
    return steps + _of_documents(memory, type)


def _of_documents(memory: Memory, type: str) -> list[Steps]:
    """Nothing newer replaces a document, so each that has such records is current."""
    files: dict[RecalledHandoff, list[RecalledRecord]] = defaultdict(list)
    for record in memory.records(type):
        if record.handoff.set and memory.is_current(record):
            files[record.handoff].append(record)
    steps = []
    for file, records in files.items():
        if found := [it for it in lessons(memory, records) if not it.past]:
            steps.append(Steps(Newest(file), found, []))
    return steps


def _named(handoff: RecalledHandoff, lane: str) -> str:
    return f"{handoff.file} ({lane}, {handoff.day or 'undated'})"
