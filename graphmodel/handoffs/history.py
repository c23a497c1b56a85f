"""The revisions of a rolling file as a chain, and their records as lineages."""

from __future__ import annotations

from collections import ChainMap, defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from graphmodel.handoffs.handoff import Contents, Handoff, Record
from graphmodel.markdown.private import Mark, without_marked
from graphmodel.sources.ids import lineage_id, record_id
from graphmodel.text import credentials
from graphmodel.text.likeness import likeness, wording_of

UNCOMMITTED = "uncommitted"  # `dropped_in` for a record that only the working copy has dropped


class Event(NamedTuple):
    """A change to the file: a commit with its date, or `UNCOMMITTED` without one."""

    commit: str
    date: str | None


class ChainPlace(NamedTuple):
    """A revision's place in the chain."""

    position: int
    made: Event
    previous: str | None  # the path of the revision before it
    deleted: Event | None  # where the next change to the file was its deletion


class Drops(NamedTuple):
    """What becomes of the records that are in the file at one point of its history."""

    carried_on: Mapping[str | None, Event | None]  # by lineage: those in the next revision
    otherwise: Event | None
    later: Mapping[str | None, Event | None]  # those in any revision before the file's deletion
    deleted: Event | None

    def of(self, lineage: str, outlived: bool) -> Event | None:
        if outlived:
            return self.later.get(lineage, self.deleted)
        return self.carried_on.get(lineage, self.otherwise)


def outliving(
    records: Iterable[Record], later: Handoff, had: Set[object], lasting: Set[str]
) -> list[Record]:
    """Of a revision's `records`, those that `later` lacks only because the file was rewritten.

    `had` is the type and text of all that the revision has. A record was deleted on purpose if
    nothing new was written, if most of its section stays, or if it has a new wording.
    """
    sections = defaultdict(list)
    for record in records:
        if record.type in lasting:
            sections[record.type, record.section].append(record)
    stay = {key for _, key in Contents.of(later).records} if sections else set()
    new = [(type, wording_of(text)) for type, text in stay - had]
    found = []
    for (type, _), theirs in sections.items() if new else ():
        gone = [it for it in theirs if (type, it.text) not in stay]
        if 2 * (len(theirs) - len(gone)) < max(1, len(theirs) - 1):
            for record in gone:
                wording = wording_of(record.text)
                if not any(kind == type and likeness(wording, it, False) for kind, it in new):
                    found.append(record)
    return found


def with_lessons(
    handoff: Handoff,
    seen: Sequence[Record],
    lasting: Set[str],
    marks: Set[Mark],
    held: Set[object] = frozenset(),
) -> Handoff:
    """It also holds, on no line, those records of an earlier version that outlive it."""
    written = [it for it in seen if it.line_start]
    lessons = [it for it in seen if not it.line_start]
    lessons += outliving(written, handoff, {(it.type, it.text) for it in written}, lasting)
    held = {*held, *((it.type, it.text) for it in handoff.records)}
    more = {
        (type, text): Record(record_id(handoff.id, type, text, 0), type, text, section, 0, 0)
        for _, type, text, section, *_ in lessons
        if type in lasting and (type, text) not in held
        if all(without_marked(it, marks) == it for it in (section, text))
    }
    return replace(handoff, records=(*more.values(), *handoff.records))


def quotable(handoff: Handoff) -> list[Record]:
    """Its records without credentials, which nobody could delete once they have left the file."""
    secrets = credentials.marks_of(handoff.text or "")
    return [
        it
        for it in handoff.records
        if not it.line_start or credentials.mask(it.text, secrets) == it.text
    ]


def goes_on(earlier: tuple[Handoff, ChainPlace], later: tuple[Handoff, ChainPlace]) -> bool:
    """Whether `later` is the next revision, and takes the place of `earlier` as the current one."""
    (old, old_link), (new, new_link) = earlier, later
    is_next = new_link.previous == old.path and not old_link.deleted
    is_read = old.text is not None and new.text is not None
    return is_next and is_read and old.metadata.get("track") == new.metadata.get("track")


def drops_before(revisions: Sequence[tuple[Handoff, ChainPlace]], deleted: Event | None) -> Drops:
    """Just before these chained revisions, where the file may have been `deleted`."""
    fates: list[dict[str | None, Event | None]] = []
    made = None
    for handoff, link in revisions:
        if deleted:
            break
        if handoff.text is not None:
            made = made or link.made
            fates.append(
                {
                    r.lineage: Event(r.dropped_in, r.dropped_on) if r.dropped_in else None
                    for r in handoff.records
                }
            )
        deleted = link.deleted
    return Drops(fates[0] if fates else {}, made or deleted, dict(ChainMap(*fates)), deleted)


def chain(revisions: Sequence[tuple[Handoff, ChainPlace]], lasting: Set[str]) -> dict[str, Handoff]:
    """By path, each revision with its commit, date, predecessor and records' fates.

    A revision without text could not be read, and so drops nothing. A record of a `lasting` type
    that outlives a rewrite has the fate of its next copy, or else that of the file.
    """
    chained, lineage_of = {}, cache(lineage_id)
    fates: dict[object, Event | None] = {}  # of the records in the next revision
    further: dict[object, Event | None] = {}  # and of those in any later one
    following: Event | None = None
    deleted: Event | None = None
    later: Handoff | None = None
    for handoff, link in sorted(revisions, key=lambda revision: -revision[1].position):
        if link.deleted:
            fates, further, later = {}, {}, None
            following = deleted = link.deleted
        records = []
        present: dict[object, Event | None] = {
            key: fates.get(key, following) for _, key in Contents.of(handoff).records
        }
        lessons = outliving(handoff.records, later, present.keys(), lasting) if later else ()
        for record in set(lessons).intersection(quotable(handoff)) if lessons else ():
            present[record.type, record.text] = further.get((record.type, record.text), deleted)
        for record in handoff.records:
            lineage = lineage_of(handoff.collection_id, record.type, record.text)
            commit, date = present[record.type, record.text] or (None, None)
            records.append(record._replace(lineage=lineage, dropped_in=commit, dropped_on=date))
        if handoff.text is not None:
            fates, following, later = present, link.made, handoff
            further.update(present)

        # The chain and the commit's date replace what the text says of either.
        known = {"continues": link.previous, "date": link.made.date}
        given = {name: value for name, value in known.items() if value}
        replaced = {"continues", *given}
        chained[handoff.path] = replace(
            handoff,
            records=tuple(records),
            commit=None if link.made.commit == UNCOMMITTED else link.made.commit,
            metadata={k: v for k, v in handoff.metadata.items() if k not in replaced} | given,
            metadata_lines={k: v for k, v in handoff.metadata_lines.items() if k not in replaced},
            header_fields=tuple(name for name in handoff.header_fields if name not in replaced),
        )
    return chained
