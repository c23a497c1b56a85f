"""The current records of a newest-only type, such as next actions, and the doubts about them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Protocol, TypeVar

from graphmodel.handoffs.handoff import DatedPart
from graphmodel.recall.lessons import Lesson, lessons
from graphmodel.recall.memory import Memory, RecalledRecord
from graphmodel.recall.newest import Newest, listed
from graphmodel.recall.timeline import RecalledHandoff


class InPart(Protocol):
    @property
    def handoff(self) -> Any: ...
    @property
    def part(self) -> DatedPart | None: ...


P = TypeVar("P", bound=InPart)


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
        current = of_newest_parts(own)
        chosen = set(current)
        # The first record gives a lesson its wording and its source.
        ordered = [*current, *(record for record in records if dated and record not in chosen)]
        found = [it for it in lessons(memory, type, ordered) if it.newest in chosen and not it.past]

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
        if record.handoff.set:
            files[record.handoff].append(record)
    steps = []
    for file, records in files.items():
        if found := [it for it in lessons(memory, type, of_newest_parts(records)) if not it.past]:
            steps.append(Steps(Newest(file), found, []))
    return steps


def current_records(memory: Memory, types: Iterable[str]) -> set[RecalledRecord]:
    """Those of `types` that are in the newest parts of the current handoffs."""
    held: dict[tuple[RecalledHandoff, str], list[RecalledRecord]] = defaultdict(list)
    for type in types:
        newest = set(memory.newest)
        for record in memory.records(type):
            if record.handoff in newest or record.handoff.set:
                held[record.handoff, type].append(record)
    return {record for records in held.values() for record in of_newest_parts(records)}


def of_newest_parts(records: Sequence[P]) -> list[P]:
    """Those of one handoff's records of one type that no later part of the file replaces."""
    holders = {part for record in records if (part := record.part)}
    if not holders:
        return list(records)

    def latest(parts: Sequence[DatedPart]) -> int:
        return max((part.rank for part in parts), default=0)

    sessions = [part for part in records[0].handoff.evidence.parts if part.session]
    sections = [part for part in holders if part.start and not part.session]
    whole = [part for part in holders if not part.start or part.session]
    # A session replaces earlier sessions even if it has no such records. A dated section and the
    # lines outside every part may complement each other, so neither replaces the other.
    for_session = latest([*sessions, *holders])
    for_section = latest([*sections, *(part for part in whole if part.start)])
    for_rest = latest(whole)

    def is_current(part: DatedPart | None) -> bool:
        if part is None:
            return True
        if not part.start:
            return part.rank >= for_rest
        return part.rank >= (for_session if part.session else for_section)

    return [record for record in records if is_current(record.part)]


def _named(handoff: RecalledHandoff, lane: str) -> str:
    return f"{handoff.file} ({lane}, {handoff.day or 'undated'})"
