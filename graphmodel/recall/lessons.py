"""Records as a reader wants them: repeats as one, each with what is known of its standing."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from graphmodel.recall.memory import Memory, Record
from graphmodel.text.likeness import SimilarityIndex, wording_of

NOT_CHECKED = "not checked"
COLUMNS = (
    *("type", "text", "status", "date", "first_date", "count", "project", "source"),
    *("by", "confidence", "dropped_in", "dropped_on", "id"),
)

# In these, one other word is another order: "use SQLite for…", "use Postgres for…".
_INSTRUCTIONS = ("decision", "constraint", "next_action")


class _Judgement(NamedTuple):
    rule: str
    edge: str
    judges_target: bool
    open: str
    closed: str


_JUDGEMENTS = {
    "decision": _Judgement("supersedes", "SUPERSEDES", True, "in force", "superseded"),
    "failure": _Judgement("resolved_by", "RESOLVED_BY", False, "unresolved", "resolved"),
}


class Standing(NamedTuple):
    status: str | None  # None for a type that nothing judges
    by: Record | None = None  # what superseded or resolved it
    confidence: float | None = None


@dataclass(slots=True, eq=False)
class Lesson:
    """Near-identical records of one type and project."""

    newest: Record
    standing: Standing
    records: list[Record] = field(default_factory=list)

    @property
    def closed(self) -> bool:
        return self.standing.by is not None

    @property
    def past(self) -> bool:
        return self.closed or self.newest.dropped_in is not None

    @property
    def first(self) -> Record:
        return min(self.records, key=lambda record: record.handoff.rank)

    @property
    def first_date(self) -> str | None:
        dated = (record.handoff for record in self.records if record.handoff.date)
        return min(dated, key=lambda h: h.rank, default=self.newest.handoff).date

    @property
    def count(self) -> int:
        """How often it was written down. A line that a rolling file only keeps counts once."""
        return len({record.lineage or record.handoff.id for record in self.records})

    def row(self) -> tuple[Any, ...]:
        """Under `COLUMNS`."""
        r, (status, by, confidence) = self.newest, self.standing
        dropped_in = r.dropped_in[:10] if r.dropped_in and r.dropped_on else r.dropped_in
        return (
            *(r.type, r.text, status, r.handoff.date, self.first_date, self.count),
            *(r.handoff.project, r.source, by and by.source, confidence),
            *(dropped_in, r.dropped_on, r.id),
        )


def lessons(memory: Memory, type: str, records: Sequence[Record] | None = None) -> list[Lesson]:
    """Of all records of a type, or of some of them in `Memory`'s order. Newest first."""
    records = memory.records(type) if records is None else records
    judge = Judge(memory, type)
    projects: dict[str, dict[str, list[Record]]] = defaultdict(lambda: defaultdict(list))
    for record in records:
        projects[record.handoff.project][_strand(record)].append(record)
    strict = type in _INSTRUCTIONS
    found = [each for it in projects.values() for each in _group(it.values(), judge, strict)]
    return sorted(found, key=lambda each: (-each.newest.handoff.rank, each.newest.line or 0))


class Judge:
    """What the AI rules say of the records of one type. A lineage is judged as one record."""

    def __init__(self, memory: Memory, type: str) -> None:
        self._closed: dict[str, Standing] = {}
        self._rules: set[str] = set()
        self._judgement = judgement = _JUDGEMENTS.get(type)
        if not judgement:
            return
        for rule in memory.model.ai_rules:
            if judgement.rule == rule.id or judgement.edge == rule.edge.type:
                self._rules.add(rule.id)
        for edge in (edge for edge in memory.derived if edge.rule in self._rules):
            by, judged = memory.record(edge.source), memory.record(edge.target)
            if not judgement.judges_target:
                by, judged = judged, by
            if by and judged and _strand(by) != _strand(judged):
                standing = Standing(judgement.closed, by, edge.confidence)
                self._closed.setdefault(_strand(judged), standing)

    def standings(self, records: Iterable[Record]) -> dict[Record, Standing]:
        strands: dict[str, list[Record]] = defaultdict(list)
        for record in records:
            strands[_strand(record)].append(record)
        judged = ((strand, self.standing(strand)) for strand in strands.values())
        return {record: standing for strand, standing in judged for record in strand}

    def standing(self, strand: Sequence[Record]) -> Standing:
        if not self._judgement:
            return Standing(None)
        if closed := self._closed.get(_strand(strand[0])):
            return closed
        checked = any(self._rules.intersection(record.checked_by or ()) for record in strand)
        return Standing(self._judgement.open if checked else NOT_CHECKED)


def _strand(record: Record) -> str:
    return record.lineage or record.id


def _group(strands: Iterable[list[Record]], judge: Judge, strict: bool) -> list[Lesson]:
    """Each strand joins the likest newer lesson. Only a lesson's newest wording is compared, so
    a chain of small changes cannot carry it to another subject.
    """
    strands = list(strands)
    wordings = {text: wording_of(text) for text in {strand[0].text for strand in strands}}
    index: SimilarityIndex[Lesson] = SimilarityIndex(wordings.values(), strict)
    found: list[Lesson] = []
    placed: dict[str, Lesson] = {}
    for strand in strands:
        record, standing = strand[0], judge.standing(strand)
        wording = wordings[record.text]
        successor = placed.get(_strand(standing.by)) if standing.by else None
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
        lesson.records += strand
        placed[_strand(record)] = lesson
        index.settle(wording, lesson)
    return found


def _is_later(a: Record, b: Record) -> bool:
    return a.handoff.rank > b.handoff.rank
