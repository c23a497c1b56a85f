"""Records as a reader wants them: repeats as one, each with what is known of its standing."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from graphmodel.recall.memory import Memory, RecalledRecord
from graphmodel.text.likeness import SimilarityIndex, wording_of

NOT_CHECKED = "not checked"
COLUMNS = (
    *("type", "text", "status", "date", "first_date", "count", "project", "source"),
    *("by", "confidence", "dropped_in", "dropped_on", "id"),
)


class Standing(NamedTuple):
    status: str | None  # None for a type that nothing judges
    by: RecalledRecord | None = None  # what closed it
    confidence: float | None = None


@dataclass(slots=True, eq=False)
class Lesson:
    """Near-identical records of one type and project."""

    newest: RecalledRecord
    standing: Standing
    records: list[RecalledRecord] = field(default_factory=list)

    @property
    def closed(self) -> bool:
        return self.standing.by is not None

    @property
    def past(self) -> bool:
        return self.closed or self.newest.dropped_in is not None

    @property
    def first(self) -> RecalledRecord:
        return min(self.records, key=lambda record: record.rank)

    @property
    def first_date(self) -> str | None:
        dated = (record for record in self.records if record.date)
        return min(dated, key=lambda record: record.rank, default=self.newest).date

    @property
    def count(self) -> int:
        """How often it was written down. A line that a rolling file only keeps counts once."""
        return len({record.lineage or record.handoff.id for record in self.records})

    def row(self) -> tuple[Any, ...]:
        """Under `COLUMNS`."""
        r, (status, by, confidence) = self.newest, self.standing
        dropped_in = r.dropped_in[:10] if r.dropped_in and r.dropped_on else r.dropped_in
        return (
            *(r.type, r.text, status, r.date, self.first_date, self.count),
            *(r.handoff.project, r.source, by and by.source, confidence),
            *(dropped_in, r.dropped_on, r.id),
        )


def lessons(
    memory: Memory, type: str, records: Sequence[RecalledRecord] | None = None
) -> list[Lesson]:
    """Of all records of a type, or of some of them in `Memory`'s order. Newest first."""
    records = memory.records(type) if records is None else records
    judge = Judge(memory, type)
    projects: dict[str, dict[str, list[RecalledRecord]]] = defaultdict(lambda: defaultdict(list))
    for record in records:
        projects[record.handoff.project][_lineage_id(record)].append(record)
    strict = memory.meaning.types[type].strict
    found = [
        each for it in projects.values() for each in _group(memory, it.values(), judge, strict)
    ]
    return sorted(found, key=lambda each: each.newest.newest_first())


class Judge:
    """Which records of one type are open or closed. A lineage is judged as one record."""

    def __init__(self, memory: Memory, type: str) -> None:
        self._type = memory.meaning.types[type]
        directions = {closer.relationship: closer.direction for closer in self._type.closed_by}
        self._rules = {rule.id for rule in memory.model.ai_rules if rule.edge.type in directions}
        self._closed: dict[str, Standing] = {}
        for edge in memory.derived if directions else ():
            if edge.type not in directions:
                continue
            by, judged = memory.record(edge.source), memory.record(edge.target)
            if directions[edge.type] == "outgoing":
                by, judged = judged, by
            if by and judged and _lineage_id(by) != _lineage_id(judged):
                standing = Standing(self._type.closed, by, edge.confidence)
                self._closed.setdefault(_lineage_id(judged), standing)

    def standings(self, records: Iterable[RecalledRecord]) -> dict[RecalledRecord, Standing]:
        lineages: dict[str, list[RecalledRecord]] = defaultdict(list)
        for record in records:
            lineages[_lineage_id(record)].append(record)
        judged = ((lineage, self.standing(lineage)) for lineage in lineages.values())
        return {record: standing for lineage, standing in judged for record in lineage}

    def standing(self, lineage: Sequence[RecalledRecord]) -> Standing:
        if not self._type.open:
            return Standing(None)
        if closed := self._closed.get(_lineage_id(lineage[0])):
            return closed
        checked = any(self._rules.intersection(record.checked_by or ()) for record in lineage)
        return Standing(self._type.open if checked else NOT_CHECKED)


def _lineage_id(record: RecalledRecord) -> str:
    return record.lineage or record.id


def _group(
    memory: Memory, lineages: Iterable[list[RecalledRecord]], judge: Judge, strict: bool
) -> list[Lesson]:
    """Each lineage joins the most similar newer lesson. Only a lesson's newest wording is
    compared, so a chain of small changes cannot carry it to another subject.
    """
    lineages = list(lineages)
    texts = memory.in_time({lineage[0].text for lineage in lineages})
    wordings = {text: wording_of(text) for text in texts}
    index: SimilarityIndex[Lesson] = SimilarityIndex(wordings.values(), strict)
    found: list[Lesson] = []
    placed: dict[str, Lesson] = {}
    for lineage in memory.in_time(lineages):
        record, standing = lineage[0], judge.standing(lineage)
        wording = wordings[record.text]
        successor = placed.get(_lineage_id(standing.by)) if standing.by else None
        # Never merge different wordings from one handoff.
        fitting = (
            each
            for each in index.like(wording)
            if each is not successor
            and (
                each.newest.handoff is not record.handoff
                or wordings[each.newest.text].words == wording.words
            )
        )
        lesson = next(fitting, None)
        if lesson is None:
            found.append(lesson := Lesson(record, standing))
            index.add(wording, lesson)
        elif lesson.newest.dropped_in and not record.dropped_in:
            lesson.newest, lesson.standing = record, standing  # it lives on in another file
        elif standing.by and not lesson.closed and _is_later(standing.by, lesson.newest):
            lesson.standing = standing  # an older wording was closed, and none came back since
        lesson.records += lineage
        placed[_lineage_id(record)] = lesson
        index.settle(wording, lesson)
    return found


def _is_later(a: RecalledRecord, b: RecalledRecord) -> bool:
    return a.rank > b.rank
