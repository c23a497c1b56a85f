"""Reading a long file's revisions without parsing, in each of them, the sections that stay.

The first and the last revision are parsed whole. A section that reads the same in both is blanked
in the one halfway between, and so on for each half. What a section gives can depend on the rest of
the file, so some stay as context, and a revision in which any reads otherwise is parsed whole.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

from graphmodel.handoffs.handoff import Contents, Handoff
from graphmodel.text.recogniser import find

_MANY = 12  # a file is cut at the highest level that has so many headings
_AT_EACH_END, _AROUND = 3, 2  # pieces that stay as context
_FENCE_OR_HEADING = re.compile(r"\n(?:```.*?\n```|((#{1,6}) [^\n]*))", re.DOTALL)

_Key = tuple[tuple[str, ...], str]  # the headings above a piece, and its text


class _Segment(NamedTuple):
    """A section with its subsections, or whatever stands between two such."""

    key: _Key
    line: int
    is_section: bool


class _KnownSegment(NamedTuple):
    contents: Contents  # with lines from the piece's first
    date: str | None  # of the dated part that it is in; None if it recurs in several
    opens_part: bool


_Readings = Mapping[_Key, _KnownSegment | None]  # None for a piece that does not stand by itself


def skim(
    count: int,
    text_of: Callable[[int], str],
    read: Callable[[int, str | None], Handoff],
    goes_on: Callable[[int, Handoff, Handoff], bool],
) -> list[Handoff]:
    """`read` parses a revision by its index: whole, or with this text in place of its own.

    `goes_on` says whether the next revision may stand in for a part of the one at an index.
    """
    handoffs: dict[int, Handoff] = {}
    readings: dict[int, _Readings] = {}
    has_credential = cache(lambda text: bool(find(text)))  # which decides what others mask

    def read_whole(at: int) -> None:
        handoffs[at] = read(at, None)
        readings[at] = _readings(handoffs[at], _cut(handoffs[at].text or ""))

    def read_between(first: int, last: int) -> None:
        if (at := (first + last) // 2) == first:
            return
        known = {**readings[first], **readings[last]}
        settled = {
            key: it
            for key, it in readings[first].items()
            if it and _gives_same(it, readings[last].get(key)) and not has_credential(key[1])
        }
        if settled and (skimmed := _skimmed(text_of(at), settled, known, partial(read, at))):
            handoffs[at], readings[at] = skimmed
        else:
            read_whole(at)
        read_between(first, at)
        read_between(at, last)

    def is_covered(at: int) -> bool:
        """Whether both its neighbours have all that was not read of it."""
        before, own, after = (readings[at + step] for step in (-1, 0, 1))
        unread = {id(contents) for _, contents in handoffs[at].unread}
        return all(goes_on(n, handoffs[n], handoffs[n + 1]) for n in (at - 1, at)) and all(
            _gives_same(it, before.get(key)) and _gives_same(it, after.get(key))
            for key, it in own.items()
            if it and id(it.contents) in unread
        )

    for end in {0, count - 1}:
        read_whole(end)
    read_between(0, count - 1)
    for at in range(count):
        if handoffs[at].unread and not is_covered(at):
            read_whole(at)
    return [handoffs[at] for at in range(count)]


def _skimmed(
    text: str,
    settled: Mapping[_Key, _KnownSegment],
    known: _Readings,
    read: Callable[[str], Handoff],
) -> tuple[Handoff, _Readings] | None:
    """None if nothing can be left out, or if the rest then reads otherwise than is `known`."""
    pieces = _cut(text)
    needed = _needed(pieces, settled)
    if not (unread := [piece for at, piece in enumerate(pieces) if at not in needed]):
        return None
    texts = (piece.key[1] for piece in pieces)
    handoff = read("".join(t if n in needed else "\n" * t.count("\n") for n, t in enumerate(texts)))
    found = _readings(handoff, [pieces[at] for at in sorted(needed)])
    for key, it in found.items():
        if not _gives_same(it, other := known.get(key, it)):
            return None
        if key in settled:
            found[key] = settled[key]  # the heading that dates it may have been left out
        elif it and other and other.date not in (it.date, None):
            return None
    if handoff.text is None:
        return None
    contents = tuple((piece.line, settled[piece.key].contents) for piece in unread)
    found |= {piece.key: settled[piece.key] for piece in unread}
    return replace(handoff, text=text, unread=contents), found


def _gives_same(one: _KnownSegment | None, other: _KnownSegment | None) -> bool:
    return (one and one.contents) == (other and other.contents)


def _needed(pieces: Sequence[_Segment], settled: Mapping[_Key, _KnownSegment]) -> set[int]:
    """Those that are not settled, with their neighbours and the heading that dates them. Also the
    ends of the file, and one for each mix of record types.
    """
    count = len(pieces)
    needed = {*range(_AT_EACH_END + 1), *range(count - _AT_EACH_END, count)}
    mixes: dict[frozenset[str], int] = {}
    opening = 0
    for at, piece in enumerate(pieces):
        if reading := settled.get(piece.key):
            mixes.setdefault(frozenset([key[0] for _, key in reading.contents.records]), at)
            opening = at if reading.opens_part else opening
        else:
            needed.update(range(at - _AROUND, at + _AROUND + 1), [opening])
    return needed.union(mixes.values()).intersection(range(count))


def _cut(text: str) -> list[_Segment]:
    """By a glance at the text. `_readings` checks each cut against the parser's sections."""
    found = _FENCE_OR_HEADING.finditer(f"\n{text}")
    headings = [(it.start(), len(it[2]), it[1]) for it in found if it[1]]
    counts = Counter(level for _, level, _ in headings)
    if not (top := min((level for level in counts if counts[level] >= _MANY), default=0)):
        return []
    starts: list[tuple[int, tuple[str, ...], bool]] = [(0, (), False)]
    above: tuple[str, ...] = ()
    for start, level, heading in headings:
        if level < top and (level > 1 or start > headings[0][0]):  # but not the title
            above = (*(it for it in above if it.index(" ") < level), heading)
        if level <= top:
            starts.append((start, above, level == top))
    pieces, line = [], 1
    ends = [*(start for start, _, _ in starts[1:]), len(text)]
    for (start, above, is_section), end in zip(starts, ends, strict=True):
        pieces.append(_Segment((above, text[start:end]), line, is_section))
        line += text.count("\n", start, end)
    return pieces


def _readings(handoff: Handoff, pieces: Sequence[_Segment]) -> dict[_Key, _KnownSegment | None]:
    found: dict[_Key, _KnownSegment | None] = {}
    for key, reading in _each_reading(handoff, pieces) if pieces else ():
        if (earlier := found.setdefault(key, reading)) != reading:
            is_same = reading and _gives_same(earlier, reading)
            found[key] = reading._replace(date=None) if reading and is_same else None
    return found


def _each_reading(
    handoff: Handoff, pieces: Sequence[_Segment]
) -> Iterator[tuple[_Key, _KnownSegment | None]]:
    ends = {section.line_start: section.line_end for section in handoff.sections}
    # The lines that a record reaches from above.
    crossed = {n for it in handoff.records for n in range(it.line_start + 1, it.line_end + 1)}
    whole, parts = Contents.of(handoff), handoff.evidence.parts
    for key, line, is_section in pieces:
        following = line + key[1].count("\n") + (not key[1].endswith("\n"))
        if not is_section or ends.get(line, following) >= following or {line, following} & crossed:
            yield key, None
            continue
        within = (
            items[bisect_left(items, (line,)) : bisect_left(items, (following,))] for items in whole
        )
        contents = Contents._make([(n - line, it) for n, it in items] for items in within)
        part = parts[bisect_left(parts, (line + 1,)) - 1] if parts else None
        date = part.date if part and line <= part.end else None
        yield key, _KnownSegment(contents, date, bool(part and part.start == line))
