"""What a graph holds of a revision: the records and sections that it is the first or last to have.

So a wording is stored at the two ends of its unbroken run, which give every answer its first and
last date and its source. The rest of a revision is in the next one, and line numbers say where.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from graphmodel.handoffs.handoff import Contents, Handoff, Placed
from graphmodel.handoffs.history import ChainPlace, goes_on

# Line numbers: where some records start, where some sections start, and some lines of the text.
Lines = Sequence[Sequence[int]]


class Stretch(NamedTuple):
    """The records or sections that start on these lines of the next revision are in this one."""

    first: int
    last: int
    shift: int  # from there to here


class Thinned(NamedTuple):
    handoff: Handoff
    came: Lines  # what the revision before lacks
    carried: Sequence[Sequence[Stretch]]  # of records, and of sections; empty if it is whole


class _RevisionIndex:
    def __init__(self, handoff: Handoff) -> None:
        self.contents = Contents.of(handoff)
        self.lines = (handoff.text or "").split("\n")
        self._keys = [{key for _, key in items} for items in self.contents]
        self._lines = set(self.lines)

    def not_in(self, other: _RevisionIndex) -> list[list[int]]:
        found = [
            [line for line, key in items if key in lacking] if (lacking := own - theirs) else []
            for items, own, theirs in zip(self.contents, self._keys, other._keys, strict=True)
        ]
        new = self._lines - other._lines - {""}
        return [*found, [n for n, line in enumerate(self.lines, 1) if line in new] if new else []]


def thinned(
    revisions: Sequence[tuple[Handoff, ChainPlace]], came: Lines | None
) -> Iterator[Thinned]:
    """Of chained revisions, oldest first. `came` is that of the first, unless all of it is new."""
    nothing = _RevisionIndex(replace(revisions[0][0], records=(), passages=(), text=None))
    own = _RevisionIndex(revisions[0][0])
    came = came or own.not_in(nothing)
    for (handoff, link), later in pairwise(revisions):
        following = _RevisionIndex(later[0])
        if goes_on((handoff, link), later):
            held = [{*new, *gone} for new, gone in zip(came, own.not_in(following), strict=True)]
            carried = list(map(_stretches, own.contents, following.contents, held))
            yield Thinned(_only(handoff, own.lines, *held), came, carried if any(carried) else ())
            came = following.not_in(own)
        else:
            yield Thinned(handoff, came, ())
            came = following.not_in(nothing)
        own = following
    yield Thinned(revisions[-1][0], came, ())


def _stretches(own: Placed, following: Placed, held: Set[int]) -> list[Stretch]:
    """Where `following` has those of `own` that are not `held`."""
    places = defaultdict(list)
    for at, (_, key) in enumerate(following):
        places[key].append(at)
    found: list[list[int]] = []
    expected = 0
    for line, key in own:
        if line in held:
            continue
        at = expected
        if at == len(following) or following[at][1] != key:
            same = places[key]
            at = same[min(bisect_left(same, at), len(same) - 1)]
        there = following[at][0]
        if found and at == expected and line - there == found[-1][2]:
            found[-1][1] = there
        else:
            found.append([there, there, line - there])
        expected = at + 1
    return list(map(Stretch._make, found))


def _only(
    handoff: Handoff, lines: Sequence[str], records: Set[int], sections: Set[int], changed: Set[int]
) -> Handoff:
    """Patterns search the text under the headings where a line changed, but no other's record."""
    starts = [1, *(section.line_start for section in handoff.sections), len(lines) + 1]
    around = {bisect_right(starts, line) for line in changed}
    searched = {line for at in around for line in range(starts[at - 1], starts[at])}
    for record in sorted(handoff.records, key=lambda it: it.line_start in records):
        own = range(record.line_start, record.line_end + 1)
        (searched.update if record.line_start in records else searched.difference_update)(own)
    text = [""] * max(searched, default=0)
    for line in searched:
        text[line - 1] = lines[line - 1]
    passages = tuple(it for it in handoff.passages if it.line_start in sections)
    held = (*records, *(n for it in passages for n in range(it.line_start, it.line_end + 1)))
    parts = handoff.evidence.parts
    dated = {0, *(bisect_left(parts, (line + 1,)) - 1 for line in held)} if parts else set()
    return replace(
        handoff,
        records=tuple(it for it in handoff.records if it.line_start in records),
        passages=passages,
        evidence=handoff.evidence._replace(parts=tuple(parts[n] for n in sorted(dated))),
        searched="\n".join(text),
        unread=(),
    )
