"""One project's part of a briefing, and its text."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from operator import attrgetter

from graphmodel.answers.memory import Lesson
from graphmodel.answers.repeats import NOT_CHECKED
from graphmodel.answers.timeline import RecalledHandoff
from graphmodel.briefing import prose
from graphmodel.briefing.excerpts import Excerpt

_DATED = re.compile(r"\d{4}-?\d\d-?\d\d")


@dataclass(eq=False)
class BriefingEntry:
    excerpt: Excerpt
    values: list[float]  # of its pieces
    remarks: list[str] = field(default_factory=list)  # Markdown
    is_older: bool = False  # it is left out where another entry says the same
    chosen: set[int] = field(default_factory=set)


@dataclass(eq=False)
class PartSection:
    title: str  # Markdown
    share: int
    entries: list[BriefingEntry] = field(default_factory=list)
    unranked: int = 0  # records that were too far down to be weighed

    @property
    def shown(self) -> list[BriefingEntry]:
        return [entry for entry in self.entries if entry.chosen]

    @property
    def left_out(self) -> int:
        return self.unranked + sum(not entry.chosen for entry in self.entries)


@dataclass(eq=False)
class ProjectPart:
    title: str  # Markdown
    note: RecalledHandoff | None = None  # the one that is quoted first
    folder: str = ""  # what its footnotes leave out
    name: Callable[[RecalledHandoff], str] = attrgetter("file")
    lead: list[str] = field(default_factory=list)  # sentences of Markdown, the most needed first
    sections: list[PartSection] = field(default_factory=list)
    withheld: list[str] = field(default_factory=list)  # what is left out whatever the budget
    quotable: int = 0  # the size of its sources and of git's lines, where that is known


def remarks_on(lesson: Lesson) -> list[str]:
    status, by = lesson.standing.status, lesson.standing.by
    remarks = [] if not status or status == NOT_CHECKED else [prose.plain(status)]
    if by:
        remarks = [f"{prose.plain(status or '')} by {prose.code(by.source)}"]
    if lesson.newest.dropped_in:
        remarks.append("since deleted")
    elif lesson.standing.outdated:
        remarks.append("perhaps done")
    return [*remarks, f"{lesson.count} times"] if lesson.count > 1 else remarks


def text_of(part: ProjectPart) -> str:
    numbers = {part.note: 1} if part.note else {}

    def number(handoff: RecalledHandoff) -> int:
        return numbers.setdefault(handoff, len(numbers) + 1)

    lines = ["", f"## {part.title}", *(["", *part.lead] if part.lead else [])]
    for section in part.sections:
        if shown := section.shown:
            lines += ["", f"### {section.title}", "", *_items(shown, number)]
    if others := [(n, handoff) for handoff, n in numbers.items() if handoff is not part.note]:
        heading = f"Sources{f', in {prose.code(part.folder)}' if part.folder else ''}:"
        lines += ["", heading, *(_footnote(part, *each) for each in others)]
    left_out = sum(section.left_out for section in part.sections)
    if omitted := [f"{left_out:,} more", *part.withheld] if left_out else part.withheld:
        lines += ["", f"Left out: {'; '.join(omitted)}."]
    return "\n".join(lines) + "\n"


def most_added(
    section: PartSection, entry: BriefingEntry, before: set[int], cited: Collection[object]
) -> int:
    """How much longer the text can have got since `entry` showed only the pieces `before`."""

    def length(chosen: set[int]) -> int:
        return sum(len(line) + 3 for line in _item(entry, chosen, "", lambda _: 9999))

    if before:
        return length(entry.chosen) - length(before) + 2
    more = length(entry.chosen) + 3 * len(entry.excerpt.subject) + len(section.title) + 20
    source = entry.excerpt.handoff
    return more + (2 * len(source.file) + 60 if source and source not in cited else 0)


def _items(
    entries: Sequence[BriefingEntry], number: Callable[[RecalledHandoff], int]
) -> Iterator[str]:
    """Neighbours with one subject stand under it."""
    for subject, group in groupby(entries, attrgetter("excerpt.subject")):
        same = list(group)
        if subject and len(same) > 1:
            yield f"- {prose.inert(subject)}:"
            yield from (f"  {line}" for it in same for line in _item(it, it.chosen, "", number))
        else:
            before = f"{subject}:" if subject else ""
            yield from (line for it in same for line in _item(it, it.chosen, before, number))


def _item(
    entry: BriefingEntry, chosen: set[int], before: str, number: Callable[[RecalledHandoff], int]
) -> list[str]:
    excerpt = entry.excerpt
    after = [f"({'; '.join(entry.remarks)})"] if entry.remarks else []
    if excerpt.handoff:
        after.append(f"[{number(excerpt.handoff)}{f':{excerpt.line}' if excerpt.line else ''}]")
    return prose.item(excerpt.pieces, chosen, before, " ".join(after))


def _footnote(part: ProjectPart, number: int, handoff: RecalledHandoff) -> str:
    name = part.name(handoff)
    name = name.removeprefix(part.folder) if name.startswith(part.folder) else f"/{name}"
    day = f" {handoff.day}" if handoff.day and not _DATED.search(name) else ""
    return f"[{number}] {prose.code(name)}{day}"
