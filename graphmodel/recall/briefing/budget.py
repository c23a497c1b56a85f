"""Which entries fit a briefing, and at what length.

Characters are dealt out one entry at a time, always to whoever is furthest behind its share: the
part, then the section in that part, then the lane in that section. So each gets its share, and
what one does not need goes to the others.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from graphmodel.recall.briefing import prose

LEAD_WIDTH = 160


class Entry(NamedTuple):
    place: int  # in its section
    text: str
    remark: str  # Markdown: standing, dates and source
    current: bool  # it may keep more than its lead sentence

    def line(self, width: int | None, lead: bool = False) -> str:
        text = prose.one_line(self.text)
        text = text if width is None else prose.shortened(text, width, lead)
        return f"- {prose.inert(text)}{f' ({self.remark})' if self.remark else ''}\n"


@dataclass(eq=False)
class Lane:
    share: int
    waiting: deque[Entry]
    used: int = 0


@dataclass(eq=False)
class Section:
    title: str
    share: int
    lanes: list[Lane]
    total: int
    used: int = 0
    chosen: dict[Entry, str] = field(default_factory=dict)

    @property
    def heading(self) -> str:
        return f"\n### {self.title}\n\n"

    @property
    def open(self) -> bool:
        return any(lane.waiting for lane in self.lanes)


@dataclass(eq=False)
class Part:
    title: str
    lead: str = ""
    folder: str = ""  # what its citations leave out
    sections: list[Section] = field(default_factory=list)
    withheld: list[str] = field(default_factory=list)  # what is left out whatever the budget
    used: int = 0

    def needs(self, most: int) -> int:
        """Roughly the characters that its entries would take, or `most` if that is less."""
        lanes = (lane for section in self.sections for lane in section.lanes)
        sizes = (len(entry.text) + len(entry.remark) for lane in lanes for entry in lane.waiting)
        return min(most, sum(sizes))


def section(title: str, share: int, lanes: Iterable[tuple[int, Sequence[Entry]]]) -> Section:
    filled = [Lane(weight, deque(entries)) for weight, entries in lanes]
    total = sum(len(lane.waiting) for lane in filled)
    return Section(prose.inert(prose.one_line(title)), share, filled, total)


def choose(parts: Sequence[Part], room: int) -> None:
    # No one entry may take much of its part, however new.
    width = max(LEAD_WIDTH, room // len(parts) // 30)
    while waiting := [part for part in parts if any(each.open for each in part.sections)]:
        part = min(waiting, key=lambda each: each.used)
        chosen = min((s for s in part.sections if s.open), key=lambda s: s.used / s.share)
        lane = min((n for n in chosen.lanes if n.waiting), key=lambda n: n.used / n.share)
        entry = lane.waiting.popleft()
        heading = 0 if chosen.chosen else len(chosen.heading)
        short = entry.line(LEAD_WIDTH, lead=True)
        forms = (entry.line(width), short) if entry.current else (short,)
        line = next((form for form in forms if heading + len(form) <= room), None)
        if line is None:
            lane.waiting.clear()  # what follows matters less, so it must not jump the queue
            continue
        chosen.chosen[entry] = line
        room -= heading + len(line)
        for payer in (part, chosen, lane):
            payer.used += len(line)


def lengthen(parts: Sequence[Part], room: int) -> None:
    """Spend what is left on whole texts, each section's first entries first."""
    entries = [(e, s) for part in parts for s in part.sections for e in s.chosen]
    for entry, chosen in sorted(entries, key=lambda it: (not it[0].current, it[0].place)):
        whole = entry.line(None)
        if (more := len(whole) - len(chosen.chosen[entry])) <= room:
            chosen.chosen[entry], room = whole, room - more
