"""Which note a briefing quotes, and how far the work has moved on since it was written."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from graphmodel.answers.commits import TRUNKS, Since, holds, merge_of, trunk_of
from graphmodel.answers.newest import listed
from graphmodel.answers.results import counted
from graphmodel.answers.timeline import RecalledHandoff
from graphmodel.briefing.prose import code
from graphmodel.git import Checkout, history, top_of, unless_refused
from graphmodel.git.merges import Merge
from graphmodel.handoffs.metadata.dates import days_between

MOST_NAMED = 3
FAR = 20  # commits, after which a note's state and steps are history

# Documents that say where a project stands, the most telling first.
_TELLING = ("state", "status", "roadmap", "changelog", "todo", "plan", "backlog", "readme")
_NOT_WORK = re.compile(r"(?i)^\.|\.(?:mdx?|lock|sum)$|-lock\.(?:json|yaml)$")


def note_for(
    checkout: Checkout | None, notes: Sequence[RecalledHandoff], folder: str | None
) -> RecalledHandoff:
    """Where git cannot say which branch is read, the first that is not another worktree's."""
    with unless_refused():
        if checkout:
            return _note_of_branch(checkout, notes)
    top = top_of(folder) if folder else None
    return next((it for it in notes if not it.worktree or top_of(it.folder) == top), notes[0])


def _note_of_branch(checkout: Checkout, notes: Sequence[RecalledHandoff]) -> RecalledHandoff:
    """The first note of the checked-out branch, or else of the nearest branch that has one."""
    branch = checkout.branch
    has_own = branch not in TRUNKS and any(note.branch == branch for note in notes)
    elsewhere: dict[str, RecalledHandoff] = {}
    for note in notes:
        if note.branch == branch or not note.branch:
            return note
        if note.branch in elsewhere or (has_own and note.branch in TRUNKS):
            continue
        is_apart = merge_of(note, checkout, ["HEAD"]) is Merge.UNMERGED
        if not is_apart or (not note.worktree and holds(checkout, note, "HEAD")):
            return note
        elsewhere[note.branch] = note

    def distance(branch: str) -> int:
        return history.count_after(checkout, history.after_commit(checkout.branches[branch][0]))

    return elsewhere[min(elsewhere, key=distance)]


def branch_remark(note: RecalledHandoff, checkout: Checkout | None, since: Since | None) -> str:
    if not note.branch:
        return ""
    with unless_refused():
        if checkout and (state := _merge_remark(note, checkout, since)):
            return f", on {code(note.branch)}, which is {state}"
    return f", on {code(note.branch)}"


def _merge_remark(note: RecalledHandoff, checkout: Checkout, since: Since | None) -> str | None:
    if note.branch != checkout.branch:
        state = merge_of(note, checkout, ["HEAD"])
        into = code(checkout.branch) if checkout.branch else "this checkout"
        if state is None and not (since and since.holds_named):
            return "not in this clone"
        state = state or Merge.MERGED
    elif note.branch in TRUNKS:
        return None
    else:
        state, into = merge_of(note, checkout, trunk_of(checkout)), "the trunk"
    if state is Merge.UNMERGED:
        return f"not merged into {into}"
    return f"merged into {into}" if state is Merge.MERGED else None


def drift(note: RecalledHandoff, since: Since, notes: set[str]) -> Iterator[str]:
    """`notes` are the paths of the project's notes, which are no work."""
    if not since.total:
        yield "Nothing has been committed since."
        return
    tags = [tag for commit in since.commits for tag in commit.tags]
    last = max((commit.day for commit in since.commits), default=None)
    days = days_between(note.day, last) if note.day and last else 0
    passed = counted(since.total, "commit") + (f" in {counted(days, 'day')}" if days > 0 else "")
    if tags:
        passed += f", and {counted(len(tags), 'tag')} up to {code(tags[0])}"
    warning = " Its state and steps may be long out of date." if since.total >= FAR else ""
    yield f"Since then: {passed}.{warning}"
    changes = Counter(c.path for it in since.commits for c in it.changes if c.path not in notes)
    most = sorted(changes, key=lambda path: (-changes[path], path))
    if work := [path for path in most if not _NOT_WORK.search(path)][:MOST_NAMED]:
        yield f"Changed most: {', '.join(f'{code(it)} ({changes[it]})' for it in work)}."


def newer_documents(since: Since, files: Collection[str], notes: set[str]) -> Iterator[str]:
    days: dict[str, str] = {}
    for commit in reversed(since.commits):
        days |= {it.path: commit.day for it in commit.changes if it.path.lower().endswith(".md")}

    def order(path: str) -> tuple[bool, int, int]:
        name = posixpath.basename(path).lower()[:-3]
        place = _TELLING.index(name) if name in _TELLING else len(_TELLING)
        return place == len(_TELLING), path.count("/") // 2, place

    paths = sorted((it for it in days if it in files and it not in notes), reverse=True)
    paths.sort(key=days.__getitem__, reverse=True)
    paths.sort(key=order)
    if paths := [it for it in paths if not order(it)[0]][:MOST_NAMED] or paths[:1]:
        yield f"Newer than the note: {listed([f'{code(it)} ({days[it]})' for it in paths])}."
