"""The text of the notes, in parts that the script parses when it first needs one."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator

from graphmodel.answers.memory import Memory, RecalledRecord, RecalledSection
from graphmodel.answers.revisions import Revisions
from graphmodel.answers.timeline import RecalledHandoff
from graphmodel.page.contents import Json, Listed

_SECTIONS_PER_PART = 200


class PageNotes:
    def __init__(self, memory: Memory, held: Listed) -> None:
        self._held = held
        self.sections: dict[RecalledHandoff, list[RecalledSection]] = defaultdict(list)
        for section in Revisions(memory, memory.handoffs.values()).sections():
            self.sections[section.handoff].append(section)
        self.records: dict[RecalledHandoff, list[RecalledRecord]] = defaultdict(list)
        for record in held.records:
            self.records[record.handoff].append(record)

    def parts(self) -> Json:
        """`outlines` gives each section of each handoff its part, its place in that and its line.
        A section that several notes or revisions share is held once.
        """
        parts: Json = defaultdict(list)
        places: dict[tuple[str, ...], tuple[int, int]] = {}
        for handoff in self._held.handoffs:
            outline = []
            for section in self.sections[handoff]:
                key = (*section.headings, section.text)
                if key not in places:
                    places[key] = divmod(len(places), _SECTIONS_PER_PART)
                    pieces = self._pieces(section.text, self._records_in(section))
                    parts[f"notes-{places[key][0]}"].append([list(section.headings), *pieces])
                outline.append((*places[key], section.line or 1))
            parts["outlines"].append(outline)
        return dict(parts)

    def _records_in(self, section: RecalledSection) -> Iterator[RecalledRecord]:
        first, last = section.line or 0, section.last_line or 0
        return (r for r in self.records[section.handoff] if first <= (r.line or 0) <= last)

    def _pieces(self, text: str, records: Iterable[RecalledRecord]) -> Iterator[str | int]:
        """With a record's place for its text, which the page already has."""
        at = 0
        for record in records:
            if (start := text.find(record.text, at)) >= 0:
                yield from (text[at:start], self._held.records[record])
                at = start + len(record.text)
        yield text[at:]
