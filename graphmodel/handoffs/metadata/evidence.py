"""All that a document says of when it was written and on which branch, and its final `date`."""

from __future__ import annotations

import re
from contextlib import suppress

from graphmodel.handoffs.body.outline import Outline
from graphmodel.handoffs.body.records import FoundRecord
from graphmodel.handoffs.conventions import Conventions, key_of
from graphmodel.handoffs.handoff import DatedPart, Evidence
from graphmodel.handoffs.metadata.dates import (
    UnclearDate,
    instant,
    numeric_date,
    parse_date,
    readings_of,
)
from graphmodel.handoffs.metadata.fields import Metadata
from graphmodel.handoffs.metadata.header import footer_statements, prose_statements
from graphmodel.handoffs.metadata.names import read_name
from graphmodel.handoffs.metadata.parts import dated_parts, with_own_date
from graphmodel.markdown.blocks import Markdown
from graphmodel.markdown.frontmatter import StatedField
from graphmodel.markdown.markup import plain
from graphmodel.text.patterns import regex

_BRANCH = regex(r"(?:origin/|refs/heads/)?([^\s,;(（`\[\]]+?)\.?(?:$|\s*[,;(（]|\s+[-—–@|→])")
_CODE = regex(r"[*_\s]*`([^`]+)`")
_DATE_OR_NUMBER = regex(r"\d\d")


def weigh(
    metadata: Metadata,
    markdown: Markdown,
    root: Outline,
    entries: list[FoundRecord],
    filename: str,
    conventions: Conventions,
) -> Evidence:
    """Also corrects the `date` in `metadata`, where better evidence is found."""
    first = date = str(metadata.values.get("date", ""))
    line = metadata.lines.get("date")
    is_rolling = not _DATE_OR_NUMBER.search(filename)
    stated = list(metadata.stated)
    if is_rolling:
        stated += (*prose_statements(root, conventions), *footer_statements(markdown))
    dated = [it for it in stated if metadata.field_of(it) == "date" and isinstance(it.value, str)]
    numeric = next(filter(None, (numeric_date(str(it.value)) for it in dated)), None)
    if not date:
        date = _named_date(filename, numeric, conventions)

    parts = dated_parts(markdown, root, entries, conventions, rolling=is_rolling)
    if is_rolling:
        for statement in dated:
            later = _date(str(statement.value), conventions)
            if _key(statement.key) in conventions.order.updated and instant(later) > instant(date):
                date, line = later, statement.line
    if parts:
        if date and not _in_a_part(line, parts):
            parts = with_own_date(parts, date)
        sessions = [part for part in parts if part.start and part.session and part.date]
        newest = max(sessions, key=lambda part: part.rank, default=None)
        if is_rolling and newest and instant(newest.date) > instant(date):
            date, line = newest.date or "", newest.start
    if date != first:
        metadata.correct_date(date, line)

    titles = [part.heading.lead for part in root.parts[:1]]
    return Evidence(
        moment=_finest(date, [*(str(it.value) for it in dated), *titles], conventions),
        numeric_date=numeric,
        branch=_branch(stated, parts, conventions),
        archived=any(_says_archived(it, conventions) for it in stated),
        parts=tuple(parts),
        replaced_date=first if date != first else None,
    )


def _date(text: str, conventions: Conventions) -> str:
    with suppress(UnclearDate):
        return parse_date(text, conventions.months, conventions.zones)
    return ""


def _named_date(filename: str, numeric: str | None, conventions: Conventions) -> str:
    """The one day that the name may mean, unless it contradicts a date in the header."""
    spaced = re.sub(r"[-_]", " ", filename)
    days = set(read_name(filename).days) or {_date(spaced, conventions)}
    if numeric:
        days.intersection_update(readings_of(numeric))
    return days.pop() if len(days) == 1 else ""


def _finest(date: str, texts: list[str], conventions: Conventions) -> str | None:
    """The day with a time that stands elsewhere in the header, as in `Time: 17:00`."""
    if len(date) != 10:
        return None
    for text in texts:
        if ":" in text:
            found = _date(text, conventions) or _date(f"{date} {plain(text)}", conventions)
            if found.startswith(f"{date}T"):
                return found
    return None


def _in_a_part(line: int | None, parts: list[DatedPart]) -> bool:
    return line is not None and any(part.start <= line <= part.end for part in parts)


def _branch(
    stated: list[StatedField], parts: list[DatedPart], conventions: Conventions
) -> str | None:
    newest = max((part.rank for part in parts), default=0)
    earlier = [part for part in parts if part.rank < newest]
    for key, value, line in stated:
        is_branch = _key(key) in conventions.order.branch
        if isinstance(value, str) and is_branch and not _in_a_part(line, earlier):
            code = _CODE.match(value)
            name = _BRANCH.match(code[1] if code else value[:200].strip("* "))
            if name and key_of(name[1]) not in ("", "head", "detached", *conventions.nulls):
                return name[1]
    return None


def _says_archived(statement: StatedField, conventions: Conventions) -> bool:
    key, value = _key(statement.key), statement.value
    if not isinstance(value, str) or key not in ("status", "archived"):
        return False
    return key_of(value) in (conventions.order.archived if key == "status" else ("true", "yes"))


def _key(written: str) -> str:
    return key_of(written.removeprefix("metadata."))
