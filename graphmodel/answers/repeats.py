"""Whether a record holds, and its repeats as one row: from the graph and the search index alike."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, Protocol, TypeVar

from graphmodel.answers.results import Answer
from graphmodel.text.likeness import SimilarityIndex, Wording, are_two_cases, wording_of
from graphmodel.text.words import counted

if TYPE_CHECKING:
    from graphmodel.answers.memory import RecalledRecord
    from graphmodel.answers.results import Answer
    from graphmodel.compiler import meaning
    from graphmodel.searching import matches

    Stated = RecalledRecord | matches.IndexedPlace
    Cited = Stated | matches.ClosingRecord

NOT_CHECKED, AMENDED = "not checked", "amended"
VARIANTS = 8  # so many of a row's other wordings are kept, to compare a new one with


R = TypeVar("R", bound="Stated")


class Standing(NamedTuple):
    status: str | None  # None for a record that nothing judges
    closed: bool = False
    by: "Cited | None" = None  # what closed or amended it
    confidence: float | None = None  # None where that was stated
    outdated: bool = False  # an open step that no current handoff has


class Surroundings(Protocol):
    """What is known around a record. `Memory` works it out, and `SearchIndex` has it stored."""

    @property
    def types(self) -> "Mapping[str, meaning.RecordType | matches.IndexedType]": ...
    def closer(self, type: str, lineage: str) -> "tuple[Cited, float | None, bool] | None": ...
    def is_current(self, record: Any) -> bool: ...
    def in_time(self, items: Iterable[Any]) -> Iterable[Any]: ...


def standing_of(source: Surroundings, lineage: Sequence[R]) -> Standing:
    """The revisions of one line, or one record. It does not depend on what else was asked for."""
    record = lineage[0]
    type = source.types[record.type]
    by, confidence, in_part = source.closer(record.type, judged_as(record)) or (None, None, False)
    if by and not in_part:
        return Standing(type.closed, True, by, confidence)
    if record.status in type.closed_statuses:
        return Standing(record.status, True)
    if by and record.status in (None, AMENDED, *type.open_statuses):
        return Standing(AMENDED, False, by, confidence)
    is_judged = record.status in type.open_statuses or any(it.is_checked for it in lineage)
    status = type.open and (type.open if is_judged else NOT_CHECKED)
    if record.status and not (type.open and record.status in type.open_statuses):
        status = record.status
    kept = (it for it in lineage if not it.dropped_in)
    return Standing(status, outdated=type.newest_only and not any(map(source.is_current, kept)))


class Repeats(Generic[R]):
    """Near-identical records of one type and project."""

    __slots__ = ("newest", "records", "standing")

    def __init__(self, newest: R, standing: Standing) -> None:
        self.newest, self.standing = newest, standing
        self.records: list[R] = []

    @property
    def closed(self) -> bool:
        return self.standing.closed

    @property
    def past(self) -> bool:
        return self.closed or self.newest.dropped_in is not None

    @property
    def holds(self) -> bool:
        return not (self.past or self.standing.outdated)

    @property
    def first(self) -> R:
        return min(self.records, key=lambda record: record.rank)

    @property
    def first_date(self) -> str | None:
        dated = (record for record in self.records if record.date)
        return min(dated, key=lambda record: record.rank, default=self.newest).date

    @property
    def count(self) -> int:
        """How often it was written down. A line that a rolling file only keeps counts once."""
        return len({record.lineage or record.handoff.id for record in self.records})

    def row(self, **more: Any) -> dict[str, Any]:
        r, (status, _, by, confidence, _) = self.newest, self.standing
        dropped_in = r.dropped_in[:10] if r.dropped_in and r.dropped_on else r.dropped_in
        return {
            "type": r.type,
            "text": r.text,
            "status": status,
            "date": r.date,
            "first_date": self.first_date,
            "count": self.count,
            "project": r.handoff.project,
            "source": r.source,
            "by": by and by.source,
            "confidence": confidence,
            "dropped_in": dropped_in,
            "dropped_on": r.dropped_on,
            "id": r.id,
            "short_id": r.short_id,
        } | more


def lineage_id(record: "Cited") -> str:
    return record.lineage or record.id


def judged_as(record: "Stated") -> str:
    """A lineage has one standing, but in each project: a rolling file may change hands."""
    return f"{record.lineage} {record.handoff.project}" if record.lineage else record.id


def lineages_of(records: Iterable[R]) -> list[list[R]]:
    found: dict[str, list[R]] = defaultdict(list)
    for record in records:
        found[judged_as(record)].append(record)
    return list(found.values())


def lessons(source: Surroundings, records: Iterable[R]) -> list[Repeats[R]]:
    """Repeats as one, newest first. The first of `records` gives a lesson its wording."""
    kinds: dict[tuple[str, str], list[R]] = defaultdict(list)
    for record in records:
        kinds[record.type, record.handoff.project].append(record)
    found: list[Repeats[R]] = []
    for (type, _), theirs in kinds.items():
        found += _grouped(source, lineages_of(theirs), source.types[type].strict)
    return sorted(found, key=lambda each: each.newest.newest_first())


def _alone(source: Surroundings, lineage: list[R]) -> Repeats[R]:
    lesson = Repeats(lineage[0], standing_of(source, lineage))
    lesson.records += lineage
    return lesson


def _grouped(source: Surroundings, lineages: list[list[R]], strict: bool) -> list[Repeats[R]]:
    """Each lineage joins the most similar newer lesson. Only a lesson's newest wording is
    compared, so a chain of small changes cannot carry it to another subject.
    """
    in_time = source.in_time
    wordings = {
        text: wording_of(text) for text in in_time({lineage[0].text for lineage in lineages})
    }
    index: SimilarityIndex[Repeats[R]] = SimilarityIndex(wordings.values(), strict)
    found: list[Repeats[R]] = []
    placed: dict[str, Repeats[R]] = {}
    # "It fails" is like both "it fails on staging" and "it fails on production".
    variants: dict[Repeats[R], list[Wording]] = defaultdict(list)
    for lineage in in_time(lineages):
        own = _alone(source, lineage)
        record, standing = own.newest, own.standing
        if record.status:  # never merge a record that has its own status
            found.append(own)
            continue
        wording = wordings[record.text]
        successor = placed.get(lineage_id(standing.by)) if standing.by else None
        # Never merge different wordings from one handoff.
        fitting = (
            each
            for each in index.like(wording)
            if each is not successor
            and not any(are_two_cases(wording, other) for other in variants.get(each, ()))
            and not (each.standing.by and each.standing.by.text == record.text)
            and (
                each.newest.handoff is not record.handoff
                or wordings[each.newest.text].words == wording.words
            )
        )
        lesson = next(fitting, None)
        if lesson is None:
            found.append(lesson := Repeats(record, standing))
            index.add(wording, lesson)
        elif _outlives(own, lesson):
            lesson.newest, lesson.standing = record, standing
        is_variant = wording.words != wordings[lesson.newest.text].words
        if is_variant and wording not in (theirs := variants[lesson]) and len(theirs) < VARIANTS:
            theirs.append(wording)
        lesson.records += lineage
        placed[lineage_id(record)] = lesson
        index.settle(wording, lesson)
    return found


def _outlives(older: Repeats[R], newer: Repeats[R]) -> bool:
    """Whether it lives on in another file or lane, where the newer one is dropped or outdated."""
    if newer.newest.dropped_in:
        return not older.newest.dropped_in
    return newer.standing.outdated and older.holds


def lesson_table(
    rows: Iterable[Mapping[str, Any]], notes: Iterable[str] = (), more: tuple[str, ...] = ()
) -> "Answer":
    """Every answer about records has these columns, in this order. `more` are its own."""
    columns = (
        *("type", "text", "status", "date", "first_date", "count", "project", "source"),
        *("by", "confidence", "dropped_in", "dropped_on", "id", *more, "short_id"),
    )
    objects = tuple({column: row.get(column) for column in columns} for row in rows)
    return Answer(columns, objects, headline_of(objects), tuple(notes))


def headline_of(rows: Sequence[Mapping[str, Any]]) -> tuple[str, ...]:
    """The columns that tell something."""

    def seen(column: str) -> set[Any]:
        return {row.get(column) for row in rows}

    shown = {
        "project": len(seen("project")) > 1,
        "change": any(seen("change")),
        "type": len(seen("type")) > 1,
        "status": any(seen("status")),
        "text": True,
        "count": bool(seen("count") - {1}),
        "first_date": any(row["first_date"] != row["date"] for row in rows),
        "date": True,
        "source": True,
        "short_id": any(seen("short_id")),
        "by": any(seen("by")),
        "dropped_in": any(seen("dropped_in")),
    }
    return tuple(column for column, tells in shown.items() if tells)


def undated_note(count: int) -> str:
    return f"Left out for want of a date: {counted(count, 'handoff')}."


def outdated_notes(source: Surroundings, found: Iterable[Repeats[R]]) -> list[str]:
    """A newest-only record has no status, so an old one would pass for a current one."""
    counts = Counter(source.types[it.newest.type].noun for it in found if it.standing.outdated)
    lead = "Only in older handoffs, so perhaps done or given up"
    return [f"{lead}: {counted(count, noun)}." for noun, count in counts.items()]
