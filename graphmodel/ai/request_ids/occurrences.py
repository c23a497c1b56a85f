"""Records as `ai` rules see them: a wording at a place in the order of the handoffs."""

from __future__ import annotations

from collections.abc import Sequence
from operator import attrgetter

from msgspec import Struct

from graphmodel.ai.request_ids.notes import AiNote, AiRecord


class Copy(Struct, gc=False):
    note: AiNote
    record: AiRecord


class Occurrence(Struct, eq=False, gc=False):
    """A wording in one handoff or, in a git history, in one unbroken run of revisions."""

    position: int  # of the handoff in which it first appears
    wording: str
    first: AiRecord
    copies: list[Copy]  # oldest first


def occurrences_of(notes: Sequence[AiNote]) -> list[Occurrence]:
    """Of notes from the oldest. By position and then wording, so that line order has no effect."""
    occurrences: dict[tuple[str, int | str], Occurrence] = {}
    for position, note in enumerate(notes):
        for record in sorted(note.records, key=attrgetter("wording")):
            key = record.wording, position if record.run is None else record.run
            if key not in occurrences:
                occurrences[key] = Occurrence(position, record.wording, record, [])
            occurrences[key].copies.append(Copy(note, record))
    return list(occurrences.values())
