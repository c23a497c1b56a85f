"""Which note a briefing quotes, and how far the work has moved on since it was written."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from graphmodel.answers.commits import TRUNKS, merged_branches
from graphmodel.answers.newest import listed
from graphmodel.answers.results import counted
from graphmodel.answers.timeline import RecalledHandoff
from graphmodel.briefing.checkout import Checkout, Since
from graphmodel.briefing.prose import code
from graphmodel.handoffs.metadata.dates import days_between

MOST_NAMED = 3
FAR = 20  # commits, after which a note's state and steps are history

_NAMED_COMMIT = re.compile(
    r"(?i)(?:\bhead|(?<![a-z])commit|\bsha)[*_`\" ]*[:：=|][*_`\" ]*([0-9a-f]{7,40})\b"
)
# Documents that say where a project stands, the most telling first.
_TELLING = ("state", "status", "roadmap", "changelog", "todo", "plan", "backlog", "readme")
_NOT_WORK = re.compile(r"(?i)^\.|\.(?:mdx?|lock|sum)$|-lock\.(?:json|yaml)$")


def note_for(checkout: Checkout | None, notes: Sequence[RecalledHandoff]) -> RecalledHandoff:
    """The first note of the checked-out branch, or else of the nearest branch that has one."""
    if checkout is None:
        return notes[0]
    branch = checkout.branch
    has_own = branch not in TRUNKS and any(note.branch == branch for note in notes)
    elsewhere: dict[str, RecalledHandoff] = {}
    for note in notes:
        if note.branch == branch or not note.branch:
            return note
        if note.branch in elsewhere or (has_own and note.branch in TRUNKS):
            continue
        is_merged = checkout.has_merged(note.branch)
        if is_merged is not False or (not note.worktree and checkout.holds(note)):
            return note
        elsewhere[note.branch] = note
    return elsewhere[min(elsewhere, key=checkout.distance)]


def commit_named_in(header: str) -> str | None:
    return found[1].lower() if (found := _NAMED_COMMIT.search(header)) else None


def branch_remark(note: RecalledHandoff, checkout: Checkout | None, since: Since | None) -> str:
    if not note.branch:
        return ""
    remark = f", on {code(note.branch)}"
    if checkout is None or (note.branch == checkout.branch and note.branch in TRUNKS):
        return remark
    if note.branch == checkout.branch:
        is_merged, into = (merged_branches(note) or {}).get(note.branch), "the trunk"
        if is_merged is None:
            return remark
    else:
        is_merged = checkout.has_merged(note.branch)
        into = code(checkout.branch) if checkout.branch else "this checkout"
    if is_merged is None and not (since and since.holds_named):
        return f"{remark}, which is not in this clone"
    return f"{remark}, which is {'not ' * (is_merged is False)}merged into {into}"


def drift(note: RecalledHandoff, since: Since, notes: set[str]) -> Iterator[str]:
    """`notes` are the paths of the project's notes, which are no work."""
    if not since.total:
        yield "Nothing has been committed since."
        return
    tags = [tag for commit in since.commits for tag in commit.tags]
    days = days_between(note.day, max(it.day for it in since.commits)) if note.day else 0
    passed = counted(since.total, "commit") + (f" in {counted(days, 'day')}" if days > 0 else "")
    if tags:
        passed += f", and {counted(len(tags), 'tag')} up to {code(tags[0])}"
    warning = " Its state and steps may be long out of date." if since.total >= FAR else ""
    yield f"Since then: {passed}.{warning}"
    changes = Counter(path for it in since.commits for path in it.files if path not in notes)
    most = sorted(changes, key=lambda path: (-changes[path], path))
    if work := [path for path in most if not _NOT_WORK.search(path)][:MOST_NAMED]:
        yield f"Changed most: {', '.join(f'{code(it)} ({changes[it]})' for it in work)}."


def newer_documents(since: Since, checkout: Checkout, notes: set[str]) -> Iterator[str]:
    days: dict[str, str] = {}
    for commit in reversed(since.commits):
        days |= {path: commit.day for path in commit.files if path.lower().endswith(".md")}

    def order(path: str) -> tuple[bool, int, int]:
        name = posixpath.basename(path).lower()[:-3]
        place = _TELLING.index(name) if name in _TELLING else len(_TELLING)
        return place == len(_TELLING), path.count("/") // 2, place

    paths = sorted((it for it in days if it in checkout.files and it not in notes), reverse=True)
    paths.sort(key=days.__getitem__, reverse=True)
    paths.sort(key=order)
    if paths := [it for it in paths if not order(it)[0]][:MOST_NAMED] or paths[:1]:
        yield f"Newer than the note: {listed([f'{code(it)} ({days[it]})' for it in paths])}."
