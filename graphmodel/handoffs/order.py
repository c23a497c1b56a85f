"""The order of the handoffs in one collection."""

from __future__ import annotations

import re
from collections.abc import Iterable
from heapq import heapify, heappop, heappush

from graphmodel.handoffs.find.places import handoff_number
from graphmodel.handoffs.metadata.dates import instant

_DIGITS = re.compile(r"[0-9]+")


def natural(path: str) -> tuple[str, str]:
    """A sort key under which `issue-9` comes before `issue-10`."""
    return _DIGITS.sub(lambda digits: digits[0].zfill(20), path.casefold()), path


def in_order(entries: Iterable[tuple[str, str | None, str | None]]) -> list[str]:
    """Paths from (path, date, predecessor), oldest first.

    `HANDOFF-NNN` goes by number and the rest by date, then by path. A handoff always follows its
    predecessor; a cycle is entered at the member that would otherwise come first.
    """
    given = {path: (date, predecessor) for path, date, predecessor in entries}
    moments = {path: instant(date) for path, (date, _) in given.items()}
    numbers = {p: n for p in given if (n := handoff_number(p.rpartition("/")[2])) is not None}
    # A numbered handoff takes the latest date so far in its series. Numbers then decide within
    # the series, and it still interleaves by date with handoffs that are named in another way.
    latest = ""
    for path in sorted(numbers, key=lambda path: (numbers[path], path)):
        latest = moments[path] = max(latest, moments[path])
    paths = sorted(given, key=lambda p: (moments[p], p not in numbers, numbers.get(p), natural(p)))
    rank = {path: index for index, path in enumerate(paths)}
    parents = [rank.get(given[path][1] or "") for path in paths]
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
