"""What closes a record: a note that says so, or an AI rule."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from graphmodel.answers.repeats import judged_as, lineage_id
from graphmodel.compiler.meaning import RecordType
from graphmodel.text.likeness import SimilarityIndex, wording_of

if TYPE_CHECKING:
    from graphmodel.answers.memory import Memory, RecalledRecord


class Closing(NamedTuple):
    record: RecalledRecord
    by: RecalledRecord
    confidence: float | None  # None where a note states it
    in_part: bool = False  # it is amended, and stays open

    def surest_first(self) -> tuple[bool, bool, float]:
        return self.in_part, self.confidence is not None, -(self.confidence or 0)


def retiring_line(type: RecordType, record: RecalledRecord) -> str | None:
    """What a later note writes to close `record`, such as `Supersedes: r-1a2b3c4d`.

    None if the graph's model reads no such line.
    """
    word = type.retired_with
    return f"{word}: {record.short_id}" if word and record.short_id else None


def closings(memory: Memory, type: RecordType) -> dict[str, Closing]:
    """The surest for each lineage of a type, since a lineage is judged as one record."""
    direct = sorted(_by_edges(memory, type), key=Closing.surest_first)
    found: dict[str, Closing] = {}
    for it in sorted([*direct, *_of_repeats(memory, type, direct)], key=Closing.surest_first):
        if lineage_id(it.record) != lineage_id(it.by):
            found.setdefault(judged_as(it.record), it)
    return found


def _by_edges(memory: Memory, type: RecordType) -> list[Closing]:
    directions = {it.relationship: it.direction for it in type.closed_by}
    directions |= {type.amended_by: "incoming"} if type.amended_by else {}
    edges: list[tuple[str, str, str, int | None, float | None]] = [
        *((*it, None) for it in memory.stated if it.type in directions),
        *((*it[:3], None, it.confidence) for it in memory.derived if it.type in directions),
    ]
    found = []
    for relationship, source, target, line, confidence in edges:
        is_outgoing = directions[relationship] == "outgoing"
        judged, closer = (source, target) if is_outgoing else (target, source)
        record, by = memory.record(judged), memory.line_of(closer, line) or memory.record(closer)
        if record and by and record.type == type.record_type:
            found.append(Closing(record, by, confidence, relationship == type.amended_by))
    return sorted(found, key=lambda it: it.by.newest_first())


def _of_repeats(memory: Memory, type: RecordType, direct: Sequence[Closing]) -> Iterator[Closing]:
    """A verdict names one record, and means all that repeated it until then."""
    named: dict[str, list[Closing]] = defaultdict(list)
    for closing in direct:
        if not closing.record.status:
            named[closing.record.text].append(closing)
    if not named:
        return
    records = [record for record in memory.records(type.record_type) if not record.status]
    wordings = {text: wording_of(text) for text in memory.in_time({it.text for it in records})}
    index: SimilarityIndex[str] = SimilarityIndex(wordings.values(), type.strict)
    for text in named:
        index.add(wordings[text], text)
        index.settle(wordings[text], text)

    def covers(closing: Closing, record: RecalledRecord) -> bool:
        target, by, confidence, _ = closing
        is_same = wordings[record.text].words == wordings[target.text].words
        return (
            record.handoff.project == target.handoff.project
            # No AI rule has compared it with what stands beside it.
            and (record.rank <= by.rank if confidence is None else record.rank < by.rank)
            and record.text != by.text
            # Another wording beside the record, or beside what closes it, means another thing.
            and (is_same or record.handoff not in (target.handoff, by.handoff))
        )

    like = {text: [text, *index.like(wording)] for text, wording in wordings.items()}
    for record in memory.in_time(records):
        for text in like[record.text]:
            if found := next((it for it in named.get(text, ()) if covers(it, record)), None):
                yield found._replace(record=record)
