"""Which part of the graph a question is about."""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import datetime, timedelta

from graphmodel.diagnostics import Code, error

_AGO = re.compile(r"([0-9]{1,4}) ?(h|d|w|hours?|days?|weeks?)(?: ago)?")
_DAYS = {"today": "0d", "yesterday": "1d"}


@dataclass(frozen=True, kw_only=True)
class Selection:
    project: str | None = None
    since: str | None = None
    min_confidence: float | None = None

    def __post_init__(self) -> None:
        if self.since is not None:
            object.__setattr__(self, "since", _moment(self.since))
        if self.min_confidence is not None and not 0 <= self.min_confidence <= 1:
            message = f"`--min-confidence` is {self.min_confidence}"
            raise error(Code.BAD_USAGE, message, None, "give a number from 0 to 1")

    def covers(self, date: str | None) -> bool:
        """A day means that day as the handoff wrote it, whatever its zone."""
        if self.since is None or date is None:
            return self.since is None
        if len(self.since) <= 10 or len(date) <= 10:
            shared = min(len(self.since), len(date))
            return date[:shared] >= self.since[:shared]
        from graphmodel.handoffs.metadata.dates import instant

        return instant(date) >= instant(self.since)


def check_limit(limit: int | None) -> None:
    if limit is not None and limit < 1:
        raise error(Code.BAD_USAGE, f"`--limit` is {limit}", None, "give a whole number above 0")


def _moment(written: str) -> str:
    """In ISO 8601. Days are counted back on the local calendar, as a note's writer counts them."""
    text = written.strip().lower()
    if ago := _AGO.fullmatch(_DAYS.get(text, text)):
        count, now = int(ago[1]), datetime.now().astimezone()
        if ago[2][0] == "h":
            return (now - timedelta(hours=count)).isoformat(timespec="minutes")
        return str(now.date() - timedelta(days=count * (7 if ago[2][0] == "w" else 1)))
    from graphmodel.handoffs.conventions import load_conventions  # brings the reader
    from graphmodel.handoffs.metadata.dates import UnclearDate, parse_date

    conventions = load_conventions()
    try:
        return parse_date(text, conventions.months, conventions.zones, exact=True)
    except UnclearDate as why:
        hint = "write it like 7d, 2w, yesterday, 2026-03, 2026-03-20 or 2026-03-20T14:00+01:00"
        raise error(Code.BAD_USAGE, f"`--since {written}` {why}", None, hint) from None
