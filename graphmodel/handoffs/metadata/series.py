"""Undated sessions of one file, known by their headings' likeness: `Day 1` and `Day 2`."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import compress
from typing import NamedTuple

from graphmodel.handoffs.body.headings import NEXT_ACTION, NONE, PROGRESS
from graphmodel.handoffs.body.outline import Outline
from graphmodel.handoffs.body.records import FoundRecord
from graphmodel.handoffs.conventions import Conventions
from graphmodel.markdown.blocks import Kind

_LETTERS = re.compile(r"[^\W\d_]+")
_CLOCK = re.compile(r"\W*\d\d?(?::\d\d|(?:[:.]\d\d)? ?[ap]m)\b")
_MOST_TRIED = 20  # repeated headings; each costs a pass over the siblings
_AHEAD = "ahead"  # the kind of cue word that `next` is


class Series(NamedTuple):
    # For each session's place among its siblings, how many are known to be later.
    behind: dict[int, int]
    is_regular: bool  # its headings differ in their numbers alone, or count days


class SeriesFinder:
    def __init__(
        self, entries: Sequence[FoundRecord], conventions: Conventions, rolling: bool
    ) -> None:
        self.conventions, self.rolling = conventions, rolling
        self.steps = [entry for entry in entries if entry.type == NEXT_ACTION]
        self.lines = [step.first.start for step in self.steps]

    def among(self, siblings: list[Outline]) -> Series | None:
        """The first kind of like headings under which there are steps."""
        if len(siblings) < 2 or not self._steps(siblings[0].heading.start, siblings[-1].end):
            return None
        words = self.conventions.order
        headings = [part.bare_heading for part in siblings]
        untyped = {
            place: heading
            for place, (part, heading) in enumerate(zip(siblings, headings, strict=True))
            if part.meaning.type not in self.conventions.record_types
        }
        counts = {p: found for p, heading in untyped.items() if (found := words.counts(heading))}
        if len(counts) > 1 and any(self._each(siblings, list(counts))):
            is_log = self.rolling and self._looks_back(siblings, counts)
            return Series(_behind(counts) if is_log else dict.fromkeys(counts, 0), True)

        named = [p for p, it in untyped.items() if words.session.search(it)]
        titles = _alike({p: " ".join(_LETTERS.findall(headings[p])) for p in named})
        timed = [p for p, it in untyped.items() if words.moment.match(it) or _CLOCK.match(it)]
        aged = [p for p, it in untyped.items() if words.is_age(it)]
        sessions = sorted({*named, *timed, *aged})
        tops = [p for p in untyped if siblings[p].heading.level == 1 and siblings[p].parts]
        for places in (sessions, *_alike(untyped)[:_MOST_TRIED], tops):
            holders = list(compress(places, self._each(siblings, places)))
            if len(holders) > 1 and self._lead(siblings, places):
                return Series(dict.fromkeys(holders, 0), places in titles)

        # Sessions may have no heading: `Next steps` stands twice, or once more under an `Update`.
        own = [p for p, part in enumerate(siblings) if self._is_steps(part)]
        added = [p for p in sessions if any(map(self._is_steps, siblings[p].parts))]
        repeated = _alike({p: self._name(headings[p]) for p in own})
        places = sorted(own + added) if own and added else next(iter(repeated), [])
        is_plain = all(map(_is_set_off, (siblings[p] for p in places[:-1])))
        return Series(dict.fromkeys(places, 0), False) if places and is_plain else None

    def _steps(self, start: int, end: int) -> list[FoundRecord]:
        return self.steps[bisect_left(self.lines, start) : bisect_left(self.lines, end + 1)]

    def _each(self, siblings: list[Outline], places: list[int]) -> Iterator[list[FoundRecord]]:
        """The steps from each of these headings to the next of them."""
        for place, following in zip(places, [*places[1:], len(siblings)], strict=False):
            yield self._steps(siblings[place].heading.start, siblings[following - 1].end)

    def _lead(self, siblings: list[Outline], places: list[int]) -> bool:
        """Whether the steps are under these headings, or in sections of one name that follow."""
        owners = [p for p in places if self._steps(siblings[p].heading.start, siblings[p].end)]
        names = [part.heading.lead for part in siblings if part.meaning.type == NEXT_ACTION]
        return len(owners) > 1 or len(set(names)) < len(names)

    def _is_steps(self, part: Outline) -> bool:
        return part.meaning.type == NEXT_ACTION and bool(self._steps(part.heading.start, part.end))

    def _name(self, heading: str) -> str:
        """Without `(updated)` or `(latest)`."""
        words = self.conventions.order
        rest = re.findall(r"\w+", words.current.sub("", heading))
        return " ".join(word for word in rest if word not in words.updated)

    def _looks_back(self, siblings: list[Outline], counts: dict[int, tuple[int, ...]]) -> bool:
        """A log says what its last day did, or each day what comes next. A plan lists tasks."""
        kinds_in = self.conventions.vocabulary.kinds_in
        inner = siblings[max(counts, key=counts.__getitem__)].descendants()
        return any(
            part.meaning.type == PROGRESS or (part.meaning.type == NONE and part.meaning.settled)
            for part in inner
        ) or all(
            any(_AHEAD in kinds_in(f"{step.section} {_label(step)}") for step in steps)
            for steps in self._each(siblings, list(counts))
            if steps
        )


def _is_set_off(part: Outline) -> bool:
    """A bold `Next steps` is often repeated for each topic, but then no rule follows it."""
    return not part.is_label or any(block.kind is Kind.RULE for block in part.blocks)


def _label(step: FoundRecord) -> str:
    """`Next step` in `**Next step:** …`."""
    label, colon, _ = step.first.lead[:40].partition(":")
    return label if colon else ""


def _alike(headings: dict[int, str]) -> list[list[int]]:
    places = defaultdict(list)
    for place, heading in headings.items():
        places[heading].append(place)
    return [each for each in places.values() if len(each) > 1]


def _behind(counts: dict[int, tuple[int, ...]]) -> dict[int, int]:
    """Numbers that start again, as the days of two weeks do, order nothing."""
    numbers = list(counts.values())
    if numbers not in (sorted(numbers), sorted(numbers, reverse=True)):
        return dict.fromkeys(counts, 0)
    later = {number: count for count, number in enumerate(sorted(set(numbers), reverse=True))}
    return {place: later[number] for place, number in counts.items()}
