"""Dates as people write them, to ISO 8601 at the precision that was written."""

from __future__ import annotations

import re
from collections.abc import Mapping
from datetime import date as Day
from datetime import timedelta

import ciso8601

from graphmodel.text.patterns import regex
from graphmodel.text.words import bare_label

_YEAR_FIRST = regex(
    r"(?<![\d.])(\d{4})(?:\s?[-/.年년]\s?(\d\d?)\s?[-/.月월]\s?(\d\d?)(?!\d)[日일]?"
    r"|(\d\d)(\d\d)(?![\da-su-z]))"
)
_YEAR_LAST = regex(r"(?<![\d.])(\d\d?)([-/.])(\d\d?)\2(\d{4})(?!\d)")
_DAY_FIRST = regex(
    r"(?<!\d)(\d\d?)(?:st|nd|rd|th|er|o|\.)?[ -](?:de |of )?([a-z]+)\.?,?[ -](?:de )?(\d{4})(?!\d)"
)
_SHORT_YEAR = regex(r"(?<![\w-])(\d\d?)-([a-z]{3})-(\d\d)(?![\w-])")  # as a spreadsheet does
_MONTH_FIRST = regex(r"\b([a-z]+)\.? (\d\d?)(?:st|nd|rd|th)?,? (\d{4})(?!\d)")
_YEARLESS = regex(
    r"\W*(?:([a-z]+)\.? (\d\d?)(?:st|nd|rd|th)?"
    r"|(\d\d?)(?:st|nd|rd|th|er|\.)? (?:de |of )?([a-z]+))\b"
    r"|\W*(\d\d?)[月월] ?(\d\d?)[日일]"
)
_ALSO_WORDS = ("set", "out", "ago", "gen")  # short for months in Italian, Spanish or Portuguese
_MONTH_ONLY = regex(r"\d{4}-(?:0[1-9]|1[0-2])")
_TIME = regex(
    r"(?:t|[ ,_@~(—–-]{1,4}(?:(?:at|alle|ore|um|a las|as|a) )?~?)"
    r"(\d\d?)[:h](\d\d)(?::(\d\d)([.,]\d{1,9})?)?(?: ?([ap])\.?m\b\.?)?"
    r"(?: ?\(?(?:(?:utc|gmt)? ?([+-])(\d\d?)(?::?(\d\d))?(?![\d:])|([a-z]{1,4})\b))?"
)
_IN_NAME = regex(r"(?<!\d)((?:19|20)\d\d)([-_.]?)(\d\d)\2(\d\d)(?!\d)")


class UnclearDate(ValueError):
    """The text holds no date, or one that can be read in two ways. The message says which."""


class ImpossibleDate(UnclearDate):
    pass


def parse_date(
    text: str, months: Mapping[str, int], zones: Mapping[str, str], *, exact: bool = False
) -> str:
    """The first date in `text`, with its time and zone where it has them.

    With `exact`, an impossible time or offset is refused, not left out.
    """
    text = bare_label(text[:200])
    if _MONTH_ONLY.fullmatch(text):
        return text
    if match := _YEAR_FIRST.search(text):
        year, month, day = int(match[1]), int(match[2] or match[4]), int(match[3] or match[5])
    elif match := _YEAR_LAST.search(text):
        day, month, year = int(match[1]), int(match[3]), int(match[4])
        # Only day-first countries write dots.
        if day != month and max(day, month) <= 12 and match[2] != ".":
            raise UnclearDate("can be read day first or month first")
        if month > 12:
            day, month = month, day
    elif (match := _DAY_FIRST.search(text)) and match[2] in months:
        day, month, year = int(match[1]), months[match[2]], int(match[3])
    elif (match := _MONTH_FIRST.search(text)) and match[1] in months:
        month, day, year = months[match[1]], int(match[2]), int(match[3])
    elif (match := _SHORT_YEAR.search(text)) and match[2] in months:
        day, month, year = int(match[1]), months[match[2]], 2000 + int(match[3])
    else:
        raise UnclearDate("is not a date")
    if not (written := calendar_day(year, month, day)):
        raise ImpossibleDate("is not a day of the calendar")
    time = _TIME.match(text, match.end())
    clock = _time(time, zones) if time else ""
    if exact and time and not (clock and int(time[7] or 0) < 24 and int(time[8] or 0) < 60):
        raise ImpossibleDate("has no time of the clock")
    return written + clock


def date_in_name(name: str) -> str | None:
    """The day in a file's name. Digits after it may be a time or a counter, so they are left."""
    for match in _IN_NAME.finditer(name):
        if day := calendar_day(int(match[1]), int(match[3]), int(match[4])):
            return day
    return None


def calendar_day(year: int, month: int, day: int) -> str | None:
    try:
        return Day(year, month, day).isoformat()
    except ValueError:
        return None


def numeric_date(text: str) -> str | None:
    """The date in `text`, as written, if it is like `03/04/2026`."""
    match = _YEAR_LAST.search(text, 0, 200)
    return match[0] if match else None


def readings_of(numeric: str) -> tuple[str | None, str | None]:
    """The day that `03/04/2026` is if read day first, and if read month first."""
    first, second, year = map(int, re.split(r"\D", numeric))
    day_first = calendar_day(year, second, first)
    # Only day-first countries write dots.
    return day_first, None if day_first and "." in numeric else calendar_day(year, first, second)


def yearless_day(text: str, months: Mapping[str, int]) -> str | None:
    """`05-04` for a folded text that opens with `may 4`."""
    if not (match := _YEARLESS.match(text)) or (name := match[1] or match[4]) in _ALSO_WORDS:
        return None
    month = months.get(name, 0) if name else int(match[5])
    day = calendar_day(2000, month, int(match[2] or match[3] or match[6]))  # a leap year
    return day and day[5:]


def days_between(earlier: str, later: str) -> int:
    """Between the days on which two dates or instants start; 0 if either is none."""
    try:
        first, last = (ciso8601.parse_datetime(date[:10]) for date in (earlier, later))
    except ValueError:
        return 0
    return (last - first).days


def instant(date: str | None) -> str:
    """A UTC key that sorts as text. No zone is UTC, and no date sorts first."""
    if not date or not date[:4].isdigit():
        return ""
    try:
        moment = ciso8601.parse_datetime(date)
        utc = moment.replace(tzinfo=None) - (moment.utcoffset() or timedelta())
    except (ValueError, OverflowError):  # the calendar's first and last hours have no UTC form
        return date
    return utc.isoformat(timespec="microseconds")


def _time(match: re.Match[str], zones: Mapping[str, str]) -> str:
    hours, minutes, seconds, fraction, half, sign, zone_hours, zone_minutes, zone = match.groups()
    hour = int(hours)
    if half and hour <= 12:
        hour = hour % 12 + (12 if half == "p" else 0)
    if hour > 23 or int(minutes) > 59 or int(seconds or 0) > 59:
        return ""
    time = f"T{hour:02}:{minutes}"
    if seconds:
        time += f":{seconds}{(fraction or '').replace(',', '.')}"
    if sign == "-" and match[0][0] != "t" and not seconds and zone_minutes:
        sign = None if ":" in match[0][-3:] and int(zone_hours) >= hour else sign  # `10:00-11:30`
    if sign and int(zone_hours) <= 14 and int(zone_minutes or 0) < 60:
        return f"{time}{sign}{int(zone_hours):02}:{zone_minutes or '00'}"
    return time + zones.get((zone or "").upper(), "")
