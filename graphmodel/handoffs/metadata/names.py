"""What a handoff's path says of its place in time: a day, a time, a number, a suffix, an archive.

It needs no conventions and no disk, so it also serves a graph that was written by any release.
"""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from graphmodel.handoffs.metadata.dates import calendar_day, readings_of
from graphmodel.text.patterns import regex

_YEAR_FIRST = regex(r"(?<!\d)((?:19|20)\d\d)([-_./]?)(\d\d)\2(\d\d)(?=\D|$|\d{4}(?:\d\d)?\b)")
_YEAR_LAST = regex(r"(?<!\d)\d\d?([-_.])\d\d?\1(?:19|20)\d\d(?!\d)")
_TIME = regex(
    r"(?:[-_ ./t]{1,3}|[-_ ]at[-_ ])?"
    r"(?:([01]\d|2[0-3]|\d(?=[.h:]))[-_.:h]?([0-5]\d)(?:[-_.:m]?([0-5]\d))?(?!\d)|(\d\d?)(?=[ap]m))"
    r"(?:[-_ ]?([ap])m(?![a-z]))?(z\b)?"
)
_PARTS_OF_DAY = {
    "morning": ("00:00", "11:59"),
    "am": ("00:00", "11:59"),
    "afternoon": ("12:00", "16:59"),
    "pm": ("12:00", "23:59"),
    "evening": ("17:00", "23:59"),
    "eod": ("17:00", "23:59"),
}
_PART_OF_DAY = regex(r"^[-_ ]({0})(?![a-z])|[-_ ]({0})$".format("|".join(_PARTS_OF_DAY)))
_COUNTER = r"(?:(?:session|part|pt|rev|v|s)[-_ ]?)?(\d{1,3})"
_AFTER_DAY = regex(rf"[-_ .]?(?:{_COUNTER}|([a-h]))(?:[-_ ]|$)")
_SUFFIX = regex(rf"(?:[-_ .]|(?<=[a-z]{{4}})|\s?\(){_COUNTER}\)?$|(?:[-_ .]|(?<=\d))([a-h])$")
_NUMBER = regex(r"((?:(?:hand-?o(?:ff|ver)|session)[-_ ]?)*)(\d{1,18})(?![^-_ .]|[-_.]\d\d\b)")
_LONGEST_SUFFIX = len(" (session-100)")
_TICKET = regex(r"(?:^|[-_ ])(?:issue|pr|bug|ticket|gh)$")
_OLD_HANDOFFS = (
    r"hand-?o(?:ff|ver)s?[-_.](?:archived?|old|prev|previous|backup|bak|superseded|obsolete)"
    r"(?:[-_.]?\d[\d-]*)?"
)
_ARCHIVE_FILE = regex(rf"{_OLD_HANDOFFS}\.md", re.IGNORECASE)
_ARCHIVE_FOLDER = regex(
    r"[._]?(?:(?:\d[\w-]*[-_ ])?(?:archives?|archived|archivio|archiv|归档)(?:[-_ ]\d[\w-]*)?"
    rf"|(?:archived?|old|previous|past)[-_ ](?:hand-?o(?:ff|ver)s?|notes)|{_OLD_HANDOFFS}"
    r"|old|older|previous|past|done|completed|superseded|obsolete|deprecated)",
    re.IGNORECASE,
)


class Count(NamedTuple):
    """A place among names that differ in a number or a letter."""

    series: tuple[str, ...]
    number: int
    written: bool = True  # False for `auth.md`, which is first only if there is an `auth-2.md`
    binding: bool = False  # it is a series' own numbering, which outranks dates


class FileName(NamedTuple):
    days: tuple[str, ...]  # none, one, or the day-first and the month-first reading
    numeric: str | None  # the date as written, if its year is last
    hours: tuple[str, str] | None  # the first and last time of day that it may mean
    in_folder: bool  # the date is a folder's
    counts: tuple[Count, ...]


def is_archived(path: str) -> bool:
    """`path` starts no higher than the project's root."""
    folder, _, name = path.rpartition("/")
    return _is_archive(folder) or _ARCHIVE_FILE.fullmatch(name) is not None


@lru_cache(maxsize=256)
def _is_archive(folder: str) -> bool:
    return any(map(_ARCHIVE_FOLDER.fullmatch, folder.split("/")))


def read_name(path: str) -> FileName:
    text = path.casefold().removesuffix(".md").removesuffix(".markdown")
    start = text.rfind("/") + 1
    folder, stem = text[:start], text[start:]
    days, date = _date(text, start)
    if date is None and start:
        days, date = _date(text, 0)
    counts = []
    hours = None
    undated = stem
    if date:
        rest = text[date.end() :]
        if time := _TIME.match(rest):
            hours, rest = (_clock(time),) * 2, rest[time.end() :]
        elif part := _PART_OF_DAY.search(rest):
            hours = _PARTS_OF_DAY[part[1] or part[2]]
        if date.start() >= start:
            undated = f"{text[start : date.start()]}.{rest}"
            if not time:
                counts.append(_count(("day", folder, days[0]), _AFTER_DAY.match(rest)))
    if number := _NUMBER.match(undated):
        word, digits = number[1].strip("-_ "), number[2]
        binding = digits[0] == "0" or (word != "" and number.end() == len(stem))
        counts.append(Count(("number", folder, word), int(digits), binding=binding))
    suffix = _SUFFIX.search(undated, max(len(undated) - _LONGEST_SUFFIX, 0))
    base = (undated[: suffix.start()] if suffix else undated).rstrip("-_ .")
    if not suffix or not _TICKET.search(base):
        counts.append(_count(("suffix", folder, base, *days), suffix))
    numeric = date[0] if date and date.re.pattern == _YEAR_LAST.pattern else None
    return FileName(days, numeric, hours, date is not None and date.start() < start, tuple(counts))


def _date(text: str, start: int) -> tuple[tuple[str, ...], re.Match[str] | None]:
    for match in _YEAR_FIRST.finditer(text, start):
        if day := calendar_day(int(match[1]), int(match[3]), int(match[4])):
            return (day,), match
    for match in _YEAR_LAST.finditer(text, start):
        if days := tuple(dict.fromkeys(filter(None, readings_of(match[0])))):
            return days, match
    return (), None


def _clock(time: re.Match[str]) -> str:
    hour = int(time[1] or time[4]) % 24
    if time[5] and hour <= 12:
        hour = hour % 12 + (12 if time[5] == "p" else 0)
    return f"{hour:02}:{time[2] or '00'}:{time[3] or '00'}{'Z' if time[6] else ''}"


def _count(series: tuple[str, ...], counter: re.Match[str] | None) -> Count:
    if counter is None:
        return Count(series, 1, written=False)
    return Count(series, int(counter[1]) if counter[1] else ord(counter[2]) - ord("a") + 1)
