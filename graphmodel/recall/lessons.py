"""Records as a reader wants them: repeats as one, each with what is known of its standing."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence

from graphmodel.recall.memory import Memory, RecalledRecord
from graphmodel.recall.repeats import NOT_CHECKED, Repeats, Standing, grouped, lineage_id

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


class Judge:
    """Which records of one type are open or closed. A lineage is judged as one record."""

    def __init__(self, memory: Memory, type: str) -> None:
        self._type = memory.meaning.types[type]
        directions = {closer.relationship: closer.direction for closer in self._type.closed_by}
        self._rules = {rule.id for rule in memory.model.ai_rules if rule.edge.type in directions}
        self.closed: dict[str, Standing] = {}
        for edge in memory.derived if directions else ():
            if edge.type not in directions:
                continue
            by, judged = memory.record(edge.source), memory.record(edge.target)
            if directions[edge.type] == "outgoing":
                by, judged = judged, by
            if by and judged and lineage_id(by) != lineage_id(judged):
                standing = Standing(self._type.closed, by, edge.confidence)
                self.closed.setdefault(lineage_id(judged), standing)

    def standings(self, records: Iterable[RecalledRecord]) -> dict[RecalledRecord, Standing]:
        lineages: dict[str, list[RecalledRecord]] = defaultdict(list)
        for record in records:
            lineages[lineage_id(record)].append(record)
        judged = ((lineage, self.standing(lineage)) for lineage in lineages.values())
        return {record: standing for lineage, standing in judged for record in lineage}

    def standing(self, lineage: Sequence[RecalledRecord]) -> Standing:
        if not self._type.open:
            return Standing(None)
        if closed := self.closed.get(lineage_id(lineage[0])):
            return closed
        return Standing(self._type.open if any(map(self.is_checked, lineage)) else NOT_CHECKED)

    def is_checked(self, record: RecalledRecord) -> bool:
        return not self._rules.isdisjoint(record.checked_by or ())
