"""What git knows of a note: when it was committed, what came after it, and if it is merged."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from graphmodel import git
from graphmodel.answers.timeline import Holding, RecalledHandoff
from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, warning
from graphmodel.files import slashed
from graphmodel.files.text import read_bytes
from graphmodel.git import Checkout, history, merges
from graphmodel.git.merges import Merge
from graphmodel.handoffs.metadata.dates import instant
from graphmodel.handoffs.order import NEVER

TRUNKS = ("main", "master", "trunk")
MOST_COMMITS = 2_000  # whose files are read

_MOST_FOLLOWED = 50
_NAMED_COMMIT = re.compile(
    r"(?i)(?:\bhead|(?<![a-z])commit|\bsha)[*_`\" ]*[:：=|][*_`\" ]*([0-9a-f]{7,40}|[0-9a-f]{64})\b"
)


class CommitTime(NamedTuple):
    moment: str
    place: int  # in the log, for commits of one second


class Committed(NamedTuple):
    added: CommitTime
    changed: CommitTime


_UNCOMMITTED = CommitTime(NEVER, 0)


class Since:
    """The commits of a checkout after a note. `start` is where git begins to count them."""

    def __init__(self, checkout: Checkout, start: str, path: str | None, holds_named: bool) -> None:
        self._checkout, self._start, self._path = checkout, start, path
        self.holds_named = holds_named  # the checkout has the commit that the note names
        self.total = history.count_after(checkout, start)
        if self.total == 1 and path and self._own:  # only the note itself
            self.total = 0

    @cached_property
    def commits(self) -> list[history.Commit]:
        """The newest first. That which added the note is given without its changes."""
        return [it._replace(changes=[]) if it is self._own else it for it in self._log]

    @cached_property
    def _log(self) -> list[history.Commit]:
        with git.unless_refused():  # a clone without trees can count commits, but not list files
            return history.commits_after(self._checkout, self._start, MOST_COMMITS)
        return []

    @cached_property
    def _own(self) -> history.Commit | None:
        adding = (it for it in self._log[::-1] if any(c.path == self._path for c in it.changes))
        return next(adding, None)


def checkout_around(folder: str) -> Checkout | None:
    """None unless git can read it, and it has a commit."""
    top = git.top_of(folder) if os.path.lexists(folder) else None
    with git.unless_refused():
        if top and (checkout := Checkout(top)).tip:
            return checkout
    return None


def path_of(note: RecalledHandoff, checkout: Checkout) -> str:
    """From the top of the checkout that it was read in."""
    return slashed.relpath(note.location, git.top_of(note.folder) or checkout.top)


def since(
    note: RecalledHandoff, sections: Sequence[str], checkout: Checkout | None
) -> Since | None:
    """After the commit that its header names, else after its own, else after its date."""
    if checkout is None:
        return None
    path = path_of(note, checkout)
    named = _NAMED_COMMIT.search("\n".join(sections[:3])[:1500])
    with git.unless_refused():
        if named and checkout.contains(named[1].lower()):
            return Since(checkout, history.after_commit(named[1].lower()), path, holds_named=True)
        is_held = holds(checkout, note, "HEAD")
        if is_held and (own := note.commit or history.last_edit(checkout, path)):
            return Since(checkout, history.after_commit(own), None, holds_named=False)
        if note.date:
            # A day alone does not say which of its commits came later, so none of them counts.
            moment = f"{note.date}T23:59:59" if len(note.date) == 10 else note.date
            start = history.after_time(instant(moment)[:19])
            return Since(checkout, start, path, holds_named=False)
    return None


def holds(checkout: Checkout, note: RecalledHandoff, tip: str) -> bool:
    """Whether that commit has the note as it now is."""
    if note.commit:
        return checkout.contains(note.commit, tip)
    path = path_of(note, checkout)
    is_inside = not path.startswith("../")
    if is_inside and (blob := history.files_at(checkout, tip, path).get(path)):
        with suppress(GraphModelError):  # a file that cannot be read is not shown to be the same
            return history.is_blob(read_bytes(note.location), blob)
    return False


def merge_of(note: RecalledHandoff, checkout: Checkout, into: Sequence[str]) -> Merge | None:
    """Whether the note's branch is merged into one of these commits. None if there is no branch.

    For a branch without a commit of its own, the note says which it is: merged if the note has
    arrived too, and unmerged if only a worktree has it. Otherwise it stays `IN_LINE`.
    """
    state = merges.state_of(checkout, note.branch, into) if note.branch and into else None
    if state is not Merge.IN_LINE:
        return state
    if any(holds(checkout, note, tip) for tip in into):
        return Merge.MERGED
    return Merge.UNMERGED if note.worktree else state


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
    here = filter(os.path.lexists, (it.address.folder for it in holdings if not it.address.set))
    if git.is_installed() or not any(map(git.top_of, here)):
        return []
    message = "git is not installed, so the commits since a note are not known"
    return [warning(Code.GIT, message, None, "install git 2.31 or newer")]


def additions(handoffs: Sequence[RecalledHandoff]) -> dict[RecalledHandoff, Committed] | None:
    """When handoffs of one collection were committed, across renames. None without git."""
    checkout = checkout_around(handoffs[0].folder)
    if checkout is None or not all(os.path.lexists(handoff.location) for handoff in handoffs):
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
