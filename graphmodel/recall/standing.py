"""Whether a record still holds: by its own status, by what a note states, or by an AI rule."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from graphmodel.compiler.meaning import RecordType
from graphmodel.recall.memory import Memory, RecalledRecord
from graphmodel.recall.repeats import Standing, Stated, lineage_id, own_standing
from graphmodel.text.likeness import SimilarityIndex, wording_of


def retiring_line(type: RecordType, record: Stated) -> str | None:
    """What a later note writes to close `record`, such as `Supersedes: r-1a2b3c4d`.

    None if the graph's model reads no such line.
    """
    word = type.retired_with
    return f"{word}: {record.short_id}" if word and record.short_id else None


class Judge:
    """Which records of one type are open or closed. A lineage is judged as one record."""

    def __init__(self, memory: Memory, type: str) -> None:
        self._memory, self._type = memory, memory.meaning.types[type]
        self._directions = {it.relationship: it.direction for it in self._type.closed_by}
        self._rules = {it.id for it in memory.model.ai_rules if it.edge.type in self._directions}
        self.closed: dict[str, Standing] = {}
        stated = sorted(self._stated(), key=lambda pair: pair[1].newest_first())
        for record, by in (*stated, *self._restatements(stated)):
            self._close(record, by, None)
        for edge in memory.derived if self._rules else ():
            if edge.type in self._directions:
                judged, closer = self._ends(edge.type, edge.source, edge.target)
                self._close(memory.record(judged), memory.record(closer), edge.confidence)

    def standings(self, records: Iterable[RecalledRecord]) -> dict[RecalledRecord, Standing]:
        lineages: dict[str, list[RecalledRecord]] = defaultdict(list)
        for record in records:
            lineages[lineage_id(record)].append(record)
        judged = ((lineage, self.standing(lineage)) for lineage in lineages.values())
        return {record: standing for lineage, standing in judged for record in lineage}

    def standing(self, lineage: Sequence[RecalledRecord]) -> Standing:
        if closed := self.closed.get(lineage_id(lineage[0])):
            return closed
        return own_standing(self._type, lineage[0].status, any(map(self.is_checked, lineage)))

    def is_checked(self, record: RecalledRecord) -> bool:
        return not self._rules.isdisjoint(record.checked_by or ())

    def _ends(self, relationship: str, source: str, target: str) -> tuple[str, str]:
        """The ids of what an edge closes, and of what closes it."""
        is_outgoing = self._directions[relationship] == "outgoing"
        return (source, target) if is_outgoing else (target, source)

    def _close(
        self, record: RecalledRecord | None, by: RecalledRecord | None, confidence: float | None
    ) -> None:
        if record and by and lineage_id(record) != lineage_id(by):
            standing = Standing(self._type.closed, True, by, confidence)
            self.closed.setdefault(lineage_id(record), standing)

    def _stated(self) -> Iterator[tuple[RecalledRecord, RecalledRecord]]:
        """Each record that a link by name closes, with what closes it."""
        memory = self._memory
        for edge in memory.stated if self._directions else ():
            if edge.type in self._directions:
                judged, closer = self._ends(edge.type, edge.source, edge.target)
                record = memory.record(judged)
                by = memory.line_of(closer, edge.line) or memory.record(closer)
                if record and by and record.type == self._type.record_type:
                    yield record, by

    def _restatements(
        self, stated: Sequence[tuple[RecalledRecord, RecalledRecord]]
    ) -> Iterator[tuple[RecalledRecord, RecalledRecord]]:
        """A note names one record, and means all that repeated it until then."""
        stated = [(record, by) for record, by in stated if not record.status]
        if not stated:
            return
        records = [r for r in self._memory.records(self._type.record_type) if not r.status]
        wordings = {text: wording_of(text) for text in {record.text for record in records}}
        named: dict[str, list[tuple[RecalledRecord, RecalledRecord]]] = defaultdict(list)
        for record, by in stated:
            named[record.text].append((record, by))
        index: SimilarityIndex[str] = SimilarityIndex(wordings.values(), self._type.strict)
        for text in named:
            index.add(wordings[text], text)
            index.settle(wordings[text], text)
        like = {text: [text, *index.like(wording)] for text, wording in wordings.items()}
        for record in records:
            for target, by in (pair for text in like[record.text] for pair in named.get(text, ())):
                same = wordings[record.text].words == wordings[target.text].words
                # Another wording beside the record, or beside what closes it, means another thing.
                if (
                    record.handoff.project == target.handoff.project
                    and record.rank <= by.rank
                    and record.text != by.text
                    and (same or record.handoff not in (target.handoff, by.handoff))
                ):
                    yield record, by
                    break
