"""The conversions and the arithmetic of expressions. Each gives None for input that has no answer.

A datetime is always in UTC: Neo4j holds one instant in two zones to be unequal, and kglite equal.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from datetime import date, datetime, time, timezone
from typing import Any

import ciso8601

Number = int | float

_INT = re.compile(r"[ \t]*[-+]?[0-9]{1,19}[ \t]*")
_FLOAT = re.compile(r"[ \t]*[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?[ \t]*")
_WHOLE_DAY = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")  # ISO 8601 also has months and weeks
_SPACE_BEFORE_ZONE = re.compile(r" (?=[-+Zz])")  # as git prints a date


def to_int(value: str | Number) -> Number | None:
    if isinstance(value, str) and not _INT.fullmatch(value):
        return None
    return _storable(int(value))


def to_float(value: str | Number) -> Number | None:
    if isinstance(value, str) and not _FLOAT.fullmatch(value):
        return None
    return _storable(float(value))


def to_string(value: str | Number | date) -> str:
    if isinstance(value, date):
        return value.isoformat()
    return str(value).lower() if isinstance(value, bool) else str(value)


def to_date(value: str | date) -> date | None:
    """Of a text, the day that is written, whatever its zone."""
    moment = _as_written(value) if isinstance(value, str) else value
    return moment.date() if isinstance(moment, datetime) else moment


def day_of_field(text: str) -> date | None:
    """A month gives its first day, as Cypher's `date` does."""
    return to_date(text) or to_date(f"{text}-01")


def to_datetime(value: str | date) -> datetime | None:
    moment = _as_written(value) if isinstance(value, str) else value
    if moment is None:
        return None
    if not isinstance(moment, datetime):
        return datetime.combine(moment, time(), timezone.utc)
    try:
        return moment.astimezone(timezone.utc)
    except OverflowError:  # the calendar's first and last hours
        return None


def arithmetic(operation: Callable[[Number, Number], Number]) -> Callable[..., Number | None]:
    def calculate(a: Number, b: Number) -> Number | None:
        try:
            return _storable(operation(a, b))
        except ZeroDivisionError:
            return None

    return calculate


def _storable(number: Number) -> Number | None:
    if isinstance(number, int):
        return number if -(2**63) <= number < 2**63 else None
    # Adding 0.0 turns -0.0 into 0.0. They are equal, so a sync would keep whichever came first.
    return number + 0.0 if math.isfinite(number) else None


def _as_written(text: str) -> datetime | None:
    text = _SPACE_BEFORE_ZONE.sub("", text.strip())
    if not _WHOLE_DAY.match(text):
        return None
    try:
        moment = ciso8601.parse_datetime(text)
    except (ValueError, OverflowError):
        return None
    return moment.replace(tzinfo=moment.tzinfo or timezone.utc)


FROM_TEXT: dict[str, Callable[[str], Any]] = {"date": to_date, "datetime": to_datetime}
