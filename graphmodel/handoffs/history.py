"""The revisions of a rolling file as a chain, and their records as lineages."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from graphmodel.handoffs.handoff import Contents, Handoff
from graphmodel.sources.ids import lineage_id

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

    def of(self, lineage: str) -> Event | None:
        return self.carried_on.get(lineage, self.otherwise)


def goes_on(earlier: tuple[Handoff, ChainPlace], later: tuple[Handoff, ChainPlace]) -> bool:
    """Whether `later` is the next revision, and takes the place of `earlier` as the current one."""
    (old, old_link), (new, new_link) = earlier, later
    is_next = new_link.previous == old.path and not old_link.deleted
    is_read = old.text is not None and new.text is not None
    return is_next and is_read and old.metadata.get("track") == new.metadata.get("track")


def drops_before(revisions: Sequence[tuple[Handoff, ChainPlace]], deleted: Event | None) -> Drops:
    """Just before these chained revisions, where the file may have been `deleted`."""
    for handoff, link in revisions:
        if deleted:
            break
        if handoff.text is not None:
            carried_on = {
                r.lineage: Event(r.dropped_in, r.dropped_on) if r.dropped_in else None
                for r in handoff.records
            }
            return Drops(carried_on, link.made)
        deleted = link.deleted
    return Drops({}, deleted)


def chain(revisions: Sequence[tuple[Handoff, ChainPlace]]) -> dict[str, Handoff]:
    """By path, each revision with its commit, date, predecessor and records' fates.

    A revision without text could not be read, and so drops nothing.
    """
    chained, lineage_of = {}, cache(lineage_id)
    fates: dict[object, Event | None] = {}  # of the records in the next revision
    following: Event | None = None
    for handoff, link in sorted(revisions, key=lambda revision: -revision[1].position):
        if link.deleted:
            fates, following = {}, link.deleted
        records = []
        present: dict[object, Event | None] = {
            key: fates.get(key, following) for _, key in Contents.of(handoff).records
        }
        for record in handoff.records:
            lineage = lineage_of(handoff.collection_id, record.type, record.text)
            commit, date = present[record.type, record.text] or (None, None)
            records.append(record._replace(lineage=lineage, dropped_in=commit, dropped_on=date))
        if handoff.text is not None:
            fates, following = present, link.made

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
