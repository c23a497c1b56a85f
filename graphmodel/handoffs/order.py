"""The order of the handoffs in one collection, and where it is only a guess.

Evidence counts in this order: a declared predecessor, a series' own numbers, the time, and a
suffix or other number. A time is a span: a bare day is the whole day, and no date is any time.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from functools import lru_cache
from heapq import heapify, heappop, heappush
from itertools import groupby
from typing import NamedTuple

from graphmodel.handoffs.metadata.dates import days_between, instant, readings_of
from graphmodel.handoffs.metadata.names import Count, FileName, read_name

NEVER = "~"  # sorts after every instant
_ZONES_AHEAD = timedelta(days=1)  # somewhere it is already tomorrow

_DIGITS = re.compile(r"[0-9]+")
_ZONE = re.compile(r"(?:Z|[+-]\d\d:\d\d)$")
_MOST_MISTYPED = 2  # with more dates in the future than this, it is the clock that is wrong
_DAY_FIRST, _MONTH_FIRST = 0, 1


class Note(NamedTuple):
    path: str
    date: str | None = None
    predecessor: str | None = None
    numeric_date: str | None = None  # a date in its header with the year last, as written


@dataclass(slots=True, eq=False)
class Place:
    """When a note was written, as instants."""

    note: Note
    day: str | None  # also where only its name or its neighbours tell
    earliest: str
    latest: str
    counts: Sequence[Count]
    future: bool = False
    step: int = 0  # its place among numbered notes with the same `earliest`


def horizon_now() -> str:
    """The instant after which a date is in the future."""
    return (datetime.now(timezone.utc) + _ZONES_AHEAD).isoformat()


class Order:
    def __init__(self, notes: Iterable[Note], horizon: str = NEVER) -> None:
        """A date after the instant `horizon` is in the future."""
        named = [(note, read_name(note.path)) for note in notes]
        zones = [m[0] for note, _ in named if (m := _ZONE.search(note.date or "", 16))]
        zone = max(sorted(set(zones)), key=zones.count, default="")
        self._continued = {note.predecessor for note, _ in named}
        self._readings = [
            _ordered(named, first, zone, horizon) for first in _day_month_orders(named)
        ]
        self.places = self._readings[0]  # by path, oldest first
        for other in self._readings[1:]:
            for path, place in self.places.items():
                place.day = place.day if place.day == other[path].day else None

    def contenders(self, paths: Iterable[str]) -> list[str]:
        """Those of `paths` that may be their newest, the likeliest first."""
        wanted = set(paths)
        found: dict[str, None] = {}
        for places in self._readings:
            *others, last = (place for path, place in places.items() if path in wanted)
            highest: dict[tuple[str, ...], tuple[int, str]] = {}
            for place in (*others, last):
                for series, number, _, _ in place.counts:
                    highest[series] = max(highest.get(series, (0, "")), (number, place.latest))
            found[last.note.path] = None
            for place in reversed(others):
                if place.latest >= last.earliest and place.note.path not in self._continued:
                    tops = ((count.number, *highest[count.series]) for count in place.counts)
                    if not any(own < top and end >= place.earliest for own, top, end in tops):
                        found[place.note.path] = None
        return list(found)


def natural(path: str) -> tuple[str, str]:
    """A sort key under which `issue-9` comes before `issue-10`."""
    return _DIGITS.sub(lambda digits: digits[0].zfill(20), path.casefold()), path


def after_predecessors(paths: Sequence[str], predecessors: Mapping[str, str | None]) -> list[str]:
    """`paths`, each held back until its predecessor. A cycle is entered at its first member."""
    rank = {path: index for index, path in enumerate(paths)}
    parents = [rank.get(predecessors[path] or "") for path in paths]
    _break_cycles(parents)

    followers: list[list[int]] = [[] for _ in paths]
    ready: list[int] = []
    for index, parent in enumerate(parents):
        (ready if parent is None else followers[parent]).append(index)
    heapify(ready)
    ordered = []
    while ready:
        index = heappop(ready)
        ordered.append(paths[index])
        for follower in followers[index]:
            heappush(ready, follower)
    return ordered


def _day_month_orders(named: Sequence[tuple[Note, FileName]]) -> list[int]:
    """How the collection writes `03-04-2026`: both ways, if no date in it settles that."""
    shown = set()
    is_open = False
    for note, name in named:
        for written in filter(None, (name.numeric, note.numeric_date)):
            days = readings_of(written)
            possible = [first for first in (_DAY_FIRST, _MONTH_FIRST) if days[first]]
            agreeing = [first for first in possible if days[first] == (note.date or "")[:10]]
            if len(fitting := agreeing or possible) == 1:
                shown.add(fitting[0])
            is_open = is_open or (len(possible) == 2 and not note.date)
    if len(shown) == 1 or not is_open:
        return [min(shown, default=_DAY_FIRST)]
    return [_DAY_FIRST, _MONTH_FIRST]


def _ordered(
    named: Sequence[tuple[Note, FileName]], first: int, zone: str, horizon: str
) -> dict[str, Place]:
    places = {note.path: _place(note, name, first, zone, horizon) for note, name in named}
    if len(places) == 1:  # as each document is
        return places
    future = [place for place in places.values() if place.earliest > horizon]
    if len(future) <= _MOST_MISTYPED and len(future) < len(places):
        for place in future:
            place.earliest, place.latest = "", NEVER
    _apply_counts(list(places.values()))
    moments: dict[tuple[str, int], list[str]] = defaultdict(list)
    for path, place in places.items():
        moments[place.earliest, place.step].append(path)
    paths = []
    for _, tied in sorted(moments.items()):  # `natural` is slow, and only ties need it
        paths += sorted(tied, key=natural) if len(tied) > 1 else tied
    predecessors = {path: place.note.predecessor for path, place in places.items()}
    ordered: dict[str, Place] = {}
    for path in after_predecessors(paths, predecessors):
        if before := ordered.get(predecessors[path] or ""):
            _not_before(places[path], before.earliest)
        ordered[path] = places[path]
    return ordered


def _place(note: Note, name: FileName, first: int, zone: str, horizon: str) -> Place:
    date = note.date
    if not date and note.numeric_date:
        days = readings_of(note.numeric_date)
        date = days[first] or days[1 - first]
    named = None
    if name.days:
        named = next((day for day in name.days if day == (date or "")[:10]), None)
        named = named or name.days[first if len(name.days) > 1 else 0]
    if not date or date == named:
        spans = [_span(named, name.hours, zone)]
    else:
        spans = [_span(date, None, zone)]
        if named and not name.in_folder and abs(days_between(named, date)) > 1:
            spans.append(_span(named, name.hours, zone))  # one of the two is wrong
    past = [span for span in spans if span[0] <= horizon]
    earliest = (past or spans)[0][0]
    latest = max(end for _, end in past or spans)
    return Place(note, date or named, earliest, latest, name.counts, spans[0][0] > horizon)


@lru_cache(maxsize=256)
def _span(date: str | None, hours: tuple[str, str] | None, zone: str) -> tuple[str, str]:
    if not date:
        return "", NEVER
    if len(date) < 10:
        return instant(date), f"{date}-31T24"
    start, end = hours or ("00:00", "23:59:59")
    if len(date) > 10 or start == end:
        return (_instant(date if len(date) > 10 else f"{date}T{start}", zone),) * 2
    return _instant(f"{date}T{start}", zone), _instant(f"{date}T{end}", zone)


def _instant(moment: str, zone: str) -> str:
    """A time without a zone is in that of its neighbours."""
    return instant(moment + zone if zone and not _ZONE.search(moment, 16) else moment)


def _apply_counts(places: Sequence[Place]) -> None:
    """Moves each note behind those with a lower number. Drops counts that tell nothing."""
    by_series: dict[tuple[str, ...], list[tuple[Count, Place]]] = defaultdict(list)
    for place in places:
        for count in place.counts:
            by_series[count.series].append((count, place))
        place.counts = ()
    for key in sorted(key for key, members in by_series.items() if len(members) > 1):
        members = by_series[key]
        if not any(count.number == 2 for count, _ in members) and key[0] == "day":
            members = [member for member in members if member[0].written]
        binding = any(count.binding for count, _ in members)
        members.sort(key=lambda member: member[0].number)
        floor = ("", -1)
        for _, equals in groupby(members, key=lambda member: member[0].number):
            highest = floor
            for count, place in equals:
                place.counts = (*place.counts, count)
                if (binding or place.latest >= floor[0]) and (place.earliest, place.step) <= floor:
                    _not_before(place, floor[0])
                    place.step = floor[1] + 1
                highest = max(highest, (place.earliest, place.step))
            floor = highest


def _not_before(place: Place, moment: str) -> None:
    place.earliest = max(place.earliest, moment)
    place.latest = max(place.latest, moment)


def _break_cycles(parents: list[int | None]) -> None:
    seen: set[int] = set()
    for start in range(len(parents)):
        trail: list[int] = []
        at: int | None = start
        while at is not None and at not in seen:
            seen.add(at)
            trail.append(at)
            at = parents[at]
        if at is not None and at in trail:
            parents[min(trail[trail.index(at) :])] = None
