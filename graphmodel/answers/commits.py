"""What git knows of a note: when it was committed, and if it is merged."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from graphmodel import git
from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, warning
from graphmodel.files import disk, slashed
from graphmodel.files.text import read_bytes
from graphmodel.git import Checkout, history, merges
from graphmodel.git.merges import Merge
from graphmodel.git.repository import TRUNKS
from graphmodel.handoffs.metadata.dates import instant
from graphmodel.handoffs.order import NEVER
from graphmodel.sources.register import is_elsewhere

if TYPE_CHECKING:  # too slow to load for a search
    from graphmodel.answers.timeline import Holding, RecalledHandoff

_MOST_FOLLOWED = 50


class CommitTime(NamedTuple):
    moment: str
    place: int  # in the log, for commits of one second


class Committed(NamedTuple):
    added: CommitTime
    changed: CommitTime


_UNCOMMITTED = CommitTime(NEVER, 0)


def checkout_around(folder: str) -> Checkout | None:
    """None unless git can read it, and it has a commit."""
    top = git.top_of(folder) if disk.lexists(folder) else None
    with git.unless_refused():
        if top and (checkout := Checkout(top)).tip:
            return checkout
    return None


def path_of(location: str, checkout: Checkout) -> str:
    """A note's path from the top of the checkout that it was read in."""
    if is_elsewhere(location):  # an alias, the name of that checkout's folder, and the path
        return location.split("/", 3)[-1]
    return slashed.relpath(location, git.top_of(location) or checkout.top)


def holds(checkout: Checkout, location: str, commit: str | None, tip: str) -> bool:
    """Whether `tip` has a note, or its revision of `commit`, as it now is."""
    if commit:
        return checkout.contains(commit, tip)
    path = path_of(location, checkout)
    is_inside = not path.startswith("../")
    if is_inside and (blob := history.files_at(checkout, tip, path).get(path)):
        with suppress(GraphModelError):  # a file that cannot be read is not shown to be the same
            return history.is_blob(read_bytes(location), blob)
    return False


def merge_of(note: RecalledHandoff, checkout: Checkout, into: Sequence[str]) -> Merge | None:
    """Whether the note's branch is merged into one of these commits. None if there is no branch.

    For a branch without a commit of its own, the note says which it is: merged if the note has
    arrived too, and unmerged if only a worktree has it. Otherwise it stays `IN_LINE`.
    """
    state = merges.state_of(checkout, note.branch, into) if note.branch and into else None
    if state is not Merge.IN_LINE:
        return state
    if any(holds(checkout, note.location, note.commit, tip) for tip in into):
        return Merge.MERGED
    return Merge.UNMERGED if note.worktree else state


def note_of_branch(checkout: Checkout, notes: Sequence[RecalledHandoff]) -> RecalledHandoff:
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
        if not is_apart or (
            not note.worktree and holds(checkout, note.location, note.commit, "HEAD")
        ):
            return note
        elsewhere[note.branch] = note

    def distance(branch: str) -> int:
        return history.count_after(checkout, history.after_commit(checkout.branches[branch][0]))

    return elsewhere[min(elsewhere, key=distance)]


def is_left_out(note: RecalledHandoff) -> bool:
    """Whether its file is missing only because the checkout is sparse."""
    with git.unless_refused():
        if top := git.top_of(note.location):
            return bool(git.index.left_out(Checkout(top), slashed.relpath(note.location, top)))
    return False


def trunk_of(checkout: Checkout) -> list[str]:
    return sorted({tip for name in TRUNKS for tip in checkout.branches.get(name, ())})


def merged_branches(series: Sequence[RecalledHandoff]) -> dict[str, bool | None] | None:
    """For each branch of these notes that git has, whether the trunk has its last note's work.

    The whole is None without a trunk. One branch has None if it may be merged or just begun.
    """
    last = {note.branch: note for note in series if note.branch and note.branch not in TRUNKS}
    with git.unless_refused():
        if (checkout := checkout_around(series[-1].folder)) and (trunk := trunk_of(checkout)):
            states = {branch: merge_of(note, checkout, trunk) for branch, note in last.items()}
            return {
                branch: None if state is Merge.IN_LINE else state is Merge.MERGED
                for branch, state in states.items()
                if state
            }
    return None


def missing_git(holdings: Iterable[Holding]) -> list[Diagnostic]:
    """A warning if a repository is here and git is not, as in a bare container."""
    here = filter(disk.lexists, (it.address.folder for it in holdings if not it.address.set))
    if git.is_installed() or not any(map(git.top_of, here)):
        return []
    message = "git is not installed, so the commits since a note are not known"
    return [warning(Code.GIT, message, None, "install git 2.31 or newer")]


def additions(handoffs: Sequence[RecalledHandoff]) -> dict[RecalledHandoff, Committed] | None:
    """When handoffs of one collection were committed, across renames. None without git."""
    checkout = checkout_around(handoffs[0].folder)
    if checkout is None or not all(disk.lexists(handoff.location) for handoff in handoffs):
        return None
    paths = {slashed.relpath(handoff.location, checkout.top): handoff for handoff in handoffs}
    # By name too, so that a move from another folder is seen as one.
    names = sorted(set(map(os.path.basename, paths)))[:_MOST_FOLLOWED]
    try:
        changes = history.changes_under(
            checkout, slashed.relpath(handoffs[0].folder, checkout.top), names
        )
    except git.GitError:
        return None
    known = dict.fromkeys(handoffs, Committed(_UNCOMMITTED, _UNCOMMITTED))
    places: dict[str, int] = {}
    for change in changes:  # the newest first
        place = places.setdefault(change.commit, -len(places))
        if not (handoff := paths.pop(change.path, None)):
            continue
        time, changed = CommitTime(instant(change.date), place), known[handoff].changed
        if change.status != "R" and changed == _UNCOMMITTED:
            changed = time
        known[handoff] = Committed(time, changed)
        if change.status in "MRT":
            paths[change.old_path] = handoff
    return known if places else None
