"""A whole note cut at its headings, so that each line that holds something is in one passage."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from graphmodel.handoffs.body.headings import NONE, NOT_RECORD_TYPES
from graphmodel.handoffs.body.outline import Outline
from graphmodel.handoffs.body.records import FoundRecord
from graphmodel.handoffs.conventions import Roles
from graphmodel.handoffs.handoff import Passage
from graphmodel.markdown.markup import plain
from graphmodel.text.credentials import mask, mask_keeping_lines


class _Start(NamedTuple):
    line: int
    headings: tuple[str, ...]
    role: str | None


def find_passages(
    text: str, root: Outline, entries: Sequence[FoundRecord], roles: Roles | None
) -> tuple[Passage, ...]:
    """`entries` are the note's records, in their order. Credentials are masked."""
    masked = mask_keeping_lines(text)
    lines = ["", *masked.split("\n")]
    top = _Start(1, (), None)
    starts = [top, *_Cutter(root, entries, roles).starts(root, top)]
    passages = []
    ends = (*(start.line - 1 for start in starts[1:]), len(lines) - 1)
    for (first, headings, role), last in zip(starts, ends, strict=True):
        while first <= last and not lines[first].strip():
            first += 1
        while first <= last and not lines[last].strip():
            last -= 1
        if first <= last:
            shown = headings if masked == text else tuple(map(mask, headings))
            passages.append(Passage(shown, role, first, last, "\n".join(lines[first : last + 1])))
    return tuple(passages)


class _Cutter:
    def __init__(self, root: Outline, entries: Sequence[FoundRecord], roles: Roles | None) -> None:
        self.entries, self.roles = entries, roles
        self.entry_lines = [entry.first.start for entry in entries]
        self.title = next((part for part in root.parts[:1] if part.heading.level == 1), None)

    def starts(self, parent: Outline, around: _Start) -> Iterator[_Start]:
        """Where each passage under `parent` starts, other than its own first one."""
        cut = False
        for index, part in enumerate(parent.parts):
            role = self.role(part, around.role, self.roles) if self.roles else None
            own = _Start(part.heading.start, (*around.headings, plain(part.heading.lead)), role)
            # A bold line starts a passage only where it changes the role.
            is_cut = not part.is_label or role != around.role or cut
            cut = is_cut and part.is_label
            if is_cut:
                yield own
            yield from self.starts(part, own if is_cut else around)
            # The parent goes on after a tag or a quote has ended.
            following = parent.parts[index + 1 : index + 2]
            limit = following[0].heading.start if following else parent.end + 1
            if is_cut and (line := self.next_block(parent, part.end, limit)):
                yield around._replace(line=line)

    @staticmethod
    def next_block(parent: Outline, after: int, before: int) -> int | None:
        at = bisect_right(parent.blocks, after, key=lambda block: block.start)
        return next((b.start for b in parent.blocks[at : at + 1] if b.start < before), None)

    def role(self, part: Outline, inherited: str | None, roles: Roles) -> str | None:
        """A heading's record type or role. Records say what the sections inside them are."""
        at = bisect_left(self.entry_lines, part.heading.start)
        if at and self.entries[at - 1].end >= part.heading.start:
            return inherited
        inside = self.entries[at : bisect_right(self.entry_lines, part.end)]
        type = part.meaning.type
        if type not in NOT_RECORD_TYPES:
            if any(entry.type == type for entry in inside) or (part.meaning.named and not inside):
                return type
        elif not part.parts:
            types = {entry.type for entry in inside}
            if leaned := [type for type, _ in part.meaning.leanings if type in types]:
                return leaned[0]
        if any(entry.type == inherited for entry in inside):
            return inherited
        meaning = roles.vocabulary.meaning(part.heading.lead)
        # A title speaks of the work, and a word in a bold line or a step is mere chance.
        needs_name = part is self.title or part.is_label or inherited is not None
        if meaning.type in (None, NONE) or inherited in roles.undivided:
            return inherited
        if needs_name and not (meaning.bare if part is self.title else meaning.named):
            return inherited
        return meaning.type
