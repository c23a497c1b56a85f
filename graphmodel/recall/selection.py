"""Which part of the graph a question is about."""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import datetime

from graphmodel.diagnostics import Code, error

_MOMENT = re.compile(
    r"(\d{4}-\d\d)(-\d\d)?(?:(?<=.{10})([T ]\d\d:\d\d(?::\d\d)?)"
    r"(?:Z|[+-](?:[01]\d|2[0-3]):[0-5]\d)?)?",
    re.ASCII,
)


@dataclass(frozen=True, kw_only=True)
class Selection:
    project: str | None = None
    since: str | None = None
    min_confidence: float | None = None

    def __post_init__(self) -> None:
        if self.since is not None and not _is_moment(self.since):
            hint = "write it like 2026-03, 2026-03-20 or 2026-03-20T14:00"
            raise error(Code.BAD_USAGE, f"`--since` takes a date, not `{self.since}`", None, hint)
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


def _is_moment(text: str) -> bool:
    if not (match := _MOMENT.fullmatch(text)):
        return False
    try:
        datetime.fromisoformat(f"{match[1]}{match[2] or '-01'}{match[3] or ''}")
    except ValueError:
        return False
    return True
