"""Which part of the graph a question is about."""

from __future__ import annotations

import os
import re
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol, TypeVar

from graphmodel.diagnostics import Code, error, suggest
from graphmodel.handoffs.find.names import folded

_MOMENT = re.compile(
    r"(\d{4}-\d\d)(-\d\d)?(?:(?<=.{10})([T ]\d\d:\d\d(?::\d\d)?)"
    r"(?:Z|[+-](?:[01]\d|2[0-3]):[0-5]\d)?)?",
    re.ASCII,
)


class Placed(Protocol):
    @property
    def project(self) -> str: ...
    @property
    def collection(self) -> str: ...
    @property
    def folder(self) -> str: ...


P = TypeVar("P", bound=Placed)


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


def of_project(project: str, holdings: Collection[P]) -> list[P]:
    """By a project's name in any case, by a collection's id, or else by a path."""
    name = folded(project)
    names = {each for each in {h.project for h in holdings} if folded(each) == name}
    if chosen := [h for h in holdings if h.project in names or h.collection == project]:
        return chosen
    from graphmodel.handoffs.find.belonging import folders_meant, is_path  # slow to load

    longer = sorted({h.project for h in holdings if folded(h.project).endswith(f"/{name}")})
    path = os.path.realpath(os.path.expanduser(project)) if "\0" not in project else ""
    if path and (is_path(project) or os.path.lexists(f"{path}/.git")):
        folders = folders_meant(path, {h.folder for h in holdings})
        names = {h.project for h in holdings if h.folder in folders}
        if len(names) == 1 or (names and os.path.lexists(f"{path}/.git")):
            return [h for h in holdings if h.project in names]
        longer = sorted(names) or longer
    if len(longer) > 1:
        hint = f"name one of them: {', '.join(longer[:8])}{', …' * (len(longer) > 8)}"
        raise error(Code.UNKNOWN_PROJECT, f"`{project}` is {len(longer)} projects", None, hint)
    if longer:
        return [h for h in holdings if h.project in longer]
    hint = suggest(project, {h.project for h in holdings})
    if is_path(project) and os.path.isdir(path):
        message, hint = f"the graph has no project at {path}", "`graphmodel sync` it first"
        raise error(Code.UNKNOWN_PROJECT, message, None, hint)
    raise error(Code.UNKNOWN_PROJECT, f"the graph has no project `{project}`", None, hint)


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
