"""The dated parts of one file, such as the sessions that are added to a `HANDOFF.md`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from graphmodel.handoffs.conventions import Conventions
from graphmodel.handoffs.handoff import DatedPart
from graphmodel.handoffs.markdown.blocks import Markdown
from graphmodel.handoffs.markdown.outline import Part
from graphmodel.handoffs.metadata.dates import UnclearDate, instant, parse_date
from graphmodel.handoffs.metadata.header import opening_statements
from graphmodel.text.words import bare_label

_YEAR = re.compile(r"(?:19|20)\d\d")
_DIGIT = re.compile(r"\d")
_OPENS_WITH_DIGIT = re.compile(r"[\W_]*\d{4}")


class _Found(NamedTuple):
    start: int
    end: int
    date: str | None
    number: int | None
    session: bool
    age: int  # -1 if its heading calls it earlier, 1 if current


def dated_parts(
    markdown: Markdown, root: Part, stated: str | None, conventions: Conventions
) -> tuple[DatedPart, ...]:
    """`stated` is the file's own date. The lines outside every part are the part from 0 to 0."""
    top = root
    # A title that spans the file dates the file.
    while len(top.parts) == 1 and top.parts[0].parts:
        top = top.parts[0]
    found = list(_Finder(markdown, conventions).among(top.parts, 0))
    if not found:
        return ()
    keys = _sort_keys(found)
    rest = _key_of_rest(found, keys, stated)
    ranks = {key: rank for rank, key in enumerate(sorted({*keys, rest}))}
    parts = [
        DatedPart(it.start, it.end, it.date, ranks[key], it.session)
        for it, key in zip(found, keys, strict=True)
    ]
    return (DatedPart(0, 0, stated, ranks[rest], all(it.age < 0 for it in found)), *parts)


class _Finder:
    def __init__(self, markdown: Markdown, conventions: Conventions) -> None:
        self.markdown, self.conventions = markdown, conventions

    def among(self, siblings: list[Part], age: int) -> Iterator[_Found]:
        marked = [self._marked(part, age) for part in siblings]
        index = 0
        while index < len(siblings):
            part, found = siblings[index], marked[index]
            index += 1
            if found is None:
                # Under a section of records, a date is a deadline or a detail of one record.
                if part.parts and not self._holds_records(part):
                    yield from self.among(part.parts, self._age(part) or age)
                continue
            # Where sessions and their sections have one heading level, a session runs to the next.
            if found.session and not any(map(self._holds_records, part.descendants())):
                is_flat = sum(bool(it and it.session) for it in marked[max(index - 9, 0) :][:18])
                while is_flat > 1 and index < len(siblings) and marked[index] is None:
                    if not self._is_repeated(siblings[index], siblings):
                        break
                    found = found._replace(end=siblings[index].end)
                    index += 1
            yield found

    def _is_repeated(self, part: Part, siblings: list[Part]) -> bool:
        """One `Next steps` after a log of sessions is the file's, not the last session's."""
        if not self._holds_records(part):
            return True
        return any(it is not part and it.meaning.type == part.meaning.type for it in siblings)

    def _holds_records(self, part: Part) -> bool:
        return part.meaning.type in self.conventions.record_types

    def _age(self, part: Part) -> int:
        words, heading = self.conventions.order, bare_label(part.heading.lead[:200])
        return -1 if words.earlier.search(heading) else int(bool(words.current.search(heading)))

    def _marked(self, part: Part, age: int) -> _Found | None:
        lead, words = part.heading.lead[:200], self.conventions.order
        heading = bare_label(lead)
        named = words.session.search(heading)
        if not (named or part.parts or _DIGIT.search(heading)) or words.deadline.search(heading):
            return None
        has_sections = any(map(self._holds_records, part.descendants()))
        date = self._date(lead)
        if date is None and (named or has_sections) and not self._holds_records(part):
            stated = opening_statements(self.markdown, part, self.conventions)
            date = next(filter(None, (self._date(str(it.value)) for it in stated)), None)
            if not has_sections and date and not _DIGIT.search(heading):
                return None  # `Session metadata`
        number = int(named[1]) if named and named[1] else None
        age = self._age(part) or age
        is_earlier = age < 0 and named is not None and has_sections
        if date is None and not is_earlier and (number is None or self._holds_records(part)):
            return None
        session = not self._holds_records(part) and bool(
            named or has_sections or _OPENS_WITH_DIGIT.match(heading)
        )
        return _Found(part.heading.start, part.end, date, number, session, age)

    def _date(self, text: str) -> str | None:
        if _YEAR.search(text):
            with suppress(UnclearDate):
                return parse_date(text, self.conventions.months, self.conventions.zones)
        return None


_Key = tuple[str, str, int]


def _sort_keys(found: list[_Found]) -> list[_Key]:
    """By day, then by time, number or the direction in which the file grows. Ties are unknown."""
    direction = _direction(found)
    if not all(it.date for it in found):
        if all(it.number is not None for it in found):
            return [("", "", it.number or 0) for it in found]
        return [("", str(1 + it.age), direction * it.start) for it in found]
    days: dict[str, list[_Found]] = {}
    for it in found:
        days.setdefault((it.date or "")[:10], []).append(it)
    keys: dict[int, _Key] = {}
    for day, parts in days.items():
        timed = all(len(it.date or "") > 10 for it in parts)
        numbered = all(it.number is not None for it in parts)
        for it in parts:
            place = (it.number or 0) if numbered else direction * it.start or it.age
            keys[it.start] = day, instant(it.date) if timed else "", place
    return [keys[it.start] for it in found]


def _direction(found: list[_Found]) -> int:
    """1 if later parts stand further down, -1 if further up, 0 if that cannot be told."""
    days = [it.date[:10] for it in found if it.date]
    if len(set(days)) > 1:
        return 1 if days == sorted(days) else -1 if days == sorted(days, reverse=True) else 0
    return 0


def _key_of_rest(found: list[_Found], keys: list[_Key], stated: str | None) -> _Key:
    """The lines outside the parts are older than a part only if their own date says so."""
    newest_key, newest = max(zip(keys, found, strict=True), key=lambda pair: pair[0])
    if newest.age < 0 or (stated and newest.date and stated[:10] > newest.date[:10]):
        return ("~", "", 0)
    if stated and newest.date and stated[:10] < newest.date[:10]:
        return (stated[:10], "", 0)
    return newest_key
