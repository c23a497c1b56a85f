"""Whether a branch's work has arrived in other commits, by a merge, a rebase or a squash."""

from __future__ import annotations

from collections.abc import Sequence
from enum import IntEnum

from graphmodel.git.history import diff, logged_changes
from graphmodel.git.repository import Checkout


class Merge(IntEnum):
    """From the least merged to the most."""

    UNMERGED = 1
    IN_LINE = 2  # it has no commit of its own: it was fast-forwarded, or has just begun
    MERGED = 3


def state_of(checkout: Checkout, branch: str, into: Sequence[str]) -> Merge | None:
    """None if there is no such branch. One unmerged copy, local or remote, makes it unmerged."""
    tips = set(checkout.branches.get(branch, ()))
    states = (max(_state(checkout, tip, target) for target in set(into)) for tip in tips)
    return min(states, default=None)


def _state(checkout: Checkout, tip: str, target: str) -> Merge:
    base = checkout.ask("merge-base", tip, target, may_be_no=True)
    if base == tip:
        later = checkout.ask("rev-list", "--first-parent", "--parents", f"{tip}..{target}", "--")
        is_in_line = not later or later.splitlines()[-1].split()[1:2] == [tip]
        return Merge.IN_LINE if is_in_line else Merge.MERGED
    return Merge.MERGED if base and _was_copied(checkout, base, tip, target) else Merge.UNMERGED


def _was_copied(checkout: Checkout, base: str, tip: str, target: str) -> bool:
    """Whether `target` has had each file as the branch leaves it. No blob is read.

    A file that both sides edited arrives as a blend. It counts if it changed along with the others.
    """
    own = {it.path: it for it in diff(checkout, "diff-tree", "-r", "--no-renames", base, tip)}
    if not own:
        return False
    since = logged_changes(checkout, "--no-renames", f"{base}..{target}", "--")
    theirs = [it for it in since if it.path in own]
    same = [it for it in theirs if it.blob == own[it.path].blob]
    copies = {it.commit for it in same}
    blended = [it for it in theirs if it.commit in copies and it.old_blob != own[it.path].old_blob]
    return {it.path for it in (*same, *blended)} == own.keys()
