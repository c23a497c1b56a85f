"""Records as a reader wants them: repeats as one, each with what is known of its standing."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from graphmodel.recall.memory import Memory, RecalledRecord
from graphmodel.recall.repeats import Repeats, grouped, lineage_id
from graphmodel.recall.standing import Judge

Lesson = Repeats[RecalledRecord]


def lessons(
    memory: Memory, type: str, records: Sequence[RecalledRecord] | None = None
) -> list[Lesson]:
    """Of all records of a type, or of some of them in `Memory`'s order. Newest first."""
    records = memory.records(type) if records is None else records
    judge = Judge(memory, type)
    projects: dict[str, dict[str, list[RecalledRecord]]] = defaultdict(lambda: defaultdict(list))
    for record in records:
        projects[record.handoff.project][lineage_id(record)].append(record)
    strict = memory.meaning.types[type].strict
    found = [
        each
        for it in projects.values()
        for each in grouped(it.values(), judge.standing, strict, memory.in_time)
    ]
    return sorted(found, key=lambda each: each.newest.newest_first())
