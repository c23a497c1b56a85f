"""The dated parts of one file, such as the sessions that are added to a `HANDOFF.md`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

from graphmodel.handoffs.body.headings import NEXT_ACTION
from graphmodel.handoffs.body.outline import Outline
from graphmodel.handoffs.body.records import FoundRecord
from graphmodel.handoffs.conventions import Conventions
from graphmodel.handoffs.handoff import DatedPart
from graphmodel.handoffs.metadata.dates import (
    UnclearDate,
    instant,
    numeric_date,
    parse_date,
    readings_of,
    yearless_day,
)
from graphmodel.handoffs.metadata.header import opening_statements
from graphmodel.handoffs.metadata.series import SeriesFinder
from graphmodel.markdown.blocks import Markdown
from graphmodel.text.patterns import regex
from graphmodel.text.words import bare_label

_YEAR = regex(r"(?:19|20)\d\d")
_SLUG = regex(r"`[^`]*[-_/][A-Za-z][^`]*`|\S+\.md\b")  # the name of something else
_DIGIT = regex(r"\d")
_OPENS_WITH_DIGIT = regex(r"[\W_]*\d{4}")
_NOTES = regex(r"[\W_]*(?:notes?|context|entries|state|status)?[\W_]*")


class _FoundPart(NamedTuple):
    start: int
    end: int
    date: str | None
    number: int | None
    session: bool
    age: int  # -1 if its heading calls it earlier, 1 if current
    readings: tuple[str | None, ...] = ()  # its day, if read day first and if read month first
    yearless: str | None = None  # `05-04`
    behind: int = 0  # how many of its series are known to be later

    @staticmethod
    def undated_session(part: Outline, age: int) -> _FoundPart:
        return _FoundPart(part.heading.start, part.end, None, None, True, age)

    @property
    def has_day(self) -> bool:
        return bool(self.date or self.yearless or any(self.readings))


def dated_parts(
    markdown: Markdown,
    root: Outline,
    entries: list[FoundRecord],
    conventions: Conventions,
    *,
    rolling: bool,
) -> list[DatedPart]:
    """In the order of their lines. Only in a `rolling` file is `Session 2` past and no plan."""
    top = root
    # A title that spans the file dates the file.
    while len(top.parts) == 1 and top.parts[0].parts:
        top = top.parts[0]
    series = SeriesFinder(entries, conventions, rolling)
    finder = _PartFinder(markdown, conventions, rolling, series, undated=not _is_plan(top))
    found = list(finder.among(top.parts, 0))
    if finder.undated and any(it.has_day and it.session for it in found):
        found = list(replace(finder, undated=False).among(top.parts, 0))
    found = found or list(finder.folded_away(root))
    keys = _sort_keys(found)
    # Odd ranks leave room for the lines outside the parts.
    ranks = {key: 2 * rank + 1 for rank, key in enumerate(sorted(set(keys)))}
    parts = [
        DatedPart(it.start, it.end, it.date, ranks[key], it.session)
        for it, key in zip(found, keys, strict=True)
    ]
    if not parts:
        return []
    # If every part is called an earlier one, the rest of the file is the latest session.
    is_latest = all(it.age < 0 for it in found)
    return [DatedPart(0, 0, None, max(ranks.values()) + is_latest, is_latest), *parts]


def with_own_date(parts: list[DatedPart], date: str) -> list[DatedPart]:
    """The lines outside the parts are as new as the newest, unless their `date` says otherwise."""
    rest, *others = parts
    days = [((part.date or date)[:10], part.rank) for part in others]
    later = [rank for day, rank in days if day > date[:10]]
    rank = rest.rank
    if later and not rest.session:
        rank = min(later) - 1
    elif all(day < date[:10] for day, _ in days):
        rank += 1
    return [rest._replace(date=date, rank=rank), *others]


@dataclass(frozen=True)
class _PartFinder:
    markdown: Markdown
    conventions: Conventions
    rolling: bool
    series: SeriesFinder
    undated: bool = False  # no session of the file has a day

    def among(self, siblings: list[Outline], age: int) -> Iterator[_FoundPart]:
        marked = [self._marked(part, age) for part in siblings]
        series = self.series.among(siblings) if self.undated or any(marked) else {}
        if not self.undated:  # beside sessions with a day, only a heading like theirs is one more
            joins = any(marked[place] for place in series)
            series = {p: it for p, it in series.items() if joins and not siblings[p].meaning.type}
        for place, behind in series.items():
            part = siblings[place]
            # The newest may hold sessions of its own, as a week holds days.
            if (
                marked[place]
                or behind
                or self._holds_records(part)
                or not self.series.among(part.parts)
            ):
                own = _FoundPart.undated_session(part, self._age(part) or age)
                marked[place] = (marked[place] or own)._replace(behind=behind)
        types = Counter(part.meaning.type for part in siblings)
        index = 0
        while index < len(siblings):
            part, found = siblings[index], marked[index]
            index += 1
            if found is None:
                # Under a section of records, a date is a deadline or a detail of one record.
                if part.parts and not self._holds_records(part):
                    within = replace(self, undated=False) if _is_plan(part) else self
                    inner = list(within.among(part.parts, self._age(part) or age))
                    if not inner and self._is_archive(part):
                        inner = [_FoundPart.undated_session(part, -1)]
                    yield from inner
                continue
            # Where sessions and their sections have one heading level, a session runs to the next.
            is_flat = found.session and not self._has_records_below(part)
            following = index
            while is_flat and following < len(siblings) and marked[following] is None:
                following += 1
            held = [it for it in siblings[index:following] if self._holds_records(it)]
            # One `Next steps` after a log of sessions is the file's, and not the last session's.
            repeated = any(types[it.meaning.type] > 1 for it in held)
            after = marked[following] if following < len(siblings) else None
            if repeated or (held and after and after.session):
                found, index = found._replace(end=siblings[following - 1].end), following
            yield found

    def folded_away(self, within: Outline) -> Iterator[_FoundPart]:
        """`<details>` whose summary says `Previous handoff`, in whichever section it stands."""
        for part in within.parts:
            summary = part.parts[0] if part.parts and part.heading.lead == "<details>" else None
            if summary and self._age(summary) < 0:
                rest = self.conventions.order.earlier.sub("", summary.bare_heading)
                if self.conventions.order.session.search(rest) or _NOTES.fullmatch(rest):
                    yield _FoundPart.undated_session(part, -1)
                    continue
            yield from self.folded_away(part)

    def _holds_records(self, part: Outline) -> bool:
        return part.meaning.type in self.conventions.record_types

    def _has_records_below(self, part: Outline) -> bool:
        return any(map(self._holds_records, part.descendants()))

    def _age(self, part: Outline) -> int:
        words, heading = self.conventions.order, part.bare_heading
        return -1 if words.earlier.search(heading) else int(bool(words.current.search(heading)))

    def _is_archive(self, part: Outline) -> bool:
        """`Archive` or `Older notes`, where `Archive export` is a topic."""
        rest, count = self.conventions.order.earlier.subn("", part.bare_heading)
        return count > 0 and _NOTES.fullmatch(rest) is not None and self._has_records_below(part)

    def _marked(self, part: Outline, age: int) -> _FoundPart | None:
        lead, words = _SLUG.sub("", part.heading.lead[:200]), self.conventions.order
        heading = bare_label(lead)
        named = words.session.search(heading)
        if not (named or part.parts or _DIGIT.search(heading)) or words.deadline.search(heading):
            return None
        has_sections = self._has_records_below(part)
        date = self._date(lead)
        if date is None and (named or has_sections) and not self._holds_records(part):
            stated = opening_statements(self.markdown, part, self.conventions)
            date = next(filter(None, (self._date(str(it.value)) for it in stated)), None)
            if not has_sections and date and not _DIGIT.search(heading):
                return None  # `Session metadata`
        number = int(named[1]) if named and named[1] else None
        age = self._age(part) or age
        is_earlier = age < 0 and named is not None and has_sections
        is_counted = self.rolling and number is not None and not self._holds_records(part)
        readings = readings_of(numeric) if (numeric := numeric_date(lead)) else ()
        rest = heading[named.start(1) if named[1] else named.end() :] if named else heading
        months = self.conventions.months
        yearless = None if date else yearless_day(heading, months) or yearless_day(rest, months)
        has_day = self.rolling and has_sections and (yearless or any(readings))
        if date is None and not (is_earlier or is_counted or has_day):
            return None
        session = not self._holds_records(part) and bool(
            named or has_sections or _OPENS_WITH_DIGIT.match(heading)
        )
        return _FoundPart(
            part.heading.start, part.end, date, number, session, age, readings, yearless
        )

    def _date(self, text: str) -> str | None:
        if _YEAR.search(text):
            with suppress(UnclearDate):
                return parse_date(text, self.conventions.months, self.conventions.zones)
        return None


def _is_plan(part: Outline) -> bool:
    """The weeks of a `Roadmap` are all to come."""
    leans = any(it.type == NEXT_ACTION and it.stands_in for it in part.meaning.leanings)
    return leans or part.meaning.type == NEXT_ACTION


_Key = tuple[str, str, int]


def _sort_keys(found: list[_FoundPart]) -> list[_Key]:
    """By day, then by time, number or the direction in which the file grows. Ties are unknown."""
    direction = _direction(found)
    if not all(it.date for it in found):
        if loose := _loose_days(found):
            return [(day, "", it.number or 0) for it, day in zip(found, loose, strict=True)]
        if all(it.number is not None for it in found):
            return [("", "", it.number or 0) for it in found]
        # One that lacks a day or a number may be as new as any that has it.
        last_day = max((it.date or "")[:10] for it in found)
        highest = max(it.number or 0 for it in found)
        return [
            (
                str(1 + it.age),
                (it.date or last_day)[:10],
                direction * it.start or (highest if it.number is None else it.number) - it.behind,
            )
            for it in found
        ]
    days: dict[str, list[_FoundPart]] = {}
    for it in found:
        days.setdefault((it.date or "")[:10], []).append(it)
    keys: dict[int, _Key] = {}
    for day, parts in days.items():
        timed = all(len(it.date or "") > 10 for it in parts)
        numbered = all(it.number is not None for it in parts)
        for it in parts:
            place = (it.number or 0) if numbered else direction * it.start or it.age - it.behind
            keys[it.start] = day, instant(it.date) if timed else "", place
    return [keys[it.start] for it in found]


def _loose_days(found: list[_FoundPart]) -> list[str] | None:
    """Days that order parts headed `May 4` or `05/04/2026`, if every way to read them agrees."""
    if all(it.yearless for it in found):
        days = [it.yearless or "" for it in found]
        # Months further apart may lie on both sides of a new year.
        return days if int(max(days)[:2]) - int(min(days)[:2]) < 6 else None
    both = (it.readings or (it.date and it.date[:10],) * 2 for it in found)
    ways = [[day or "" for day in way] for way in zip(*both, strict=True) if all(way)]
    orders = {tuple(sorted(range(len(way)), key=way.__getitem__)) for way in ways}
    return ways[0] if len(orders) == 1 else None


def _direction(found: list[_FoundPart]) -> int:
    """1 if later parts stand further down, -1 if further up, 0 if that cannot be told."""
    days = [it.date[:10] for it in found if it.date]
    if len(set(days)) > 1:
        return 1 if days == sorted(days) else -1 if days == sorted(days, reverse=True) else 0
    return 0
