"""Where a checkout stands towards a commit of another clone, which it may never have fetched."""

from __future__ import annotations

import os
from collections.abc import Iterable
from hashlib import sha256
from typing import NamedTuple

from graphmodel.git.history import files_at
from graphmodel.git.index import uncommitted
from graphmodel.git.repository import TRUNKS, Checkout

_ANCESTORS, _DIGITS = 100, 10


class Position(NamedTuple):
    """A commit, with enough to place it in a clone that lacks it."""

    tip: str
    time: int = 0  # the committer's
    branch: str | None = None
    ancestors: str = ""  # the nearest, abbreviated
    drafts: str = ""  # for each note with uncommitted text, a digest of what the commit has there

    def has_draft_of(self, path: str, blob: str | None) -> bool:
        """Whether the note was not committed, and the commit has `blob` in its place."""
        return _mark(path, blob) in self.drafts


class Kinship(NamedTuple):
    base: str | None  # the last commit that both have; None where a shallow clone begins later
    has_it: bool = False
    is_behind: bool = False  # it lacks the commit, and has none of its own


def position_of(checkout: Checkout, notes: Iterable[str]) -> Position | None:
    if not checkout.tip:
        return None
    asked = "rev-list", "--timestamp", f"--max-count={_ANCESTORS}", checkout.tip, "--"
    words = checkout.ask(*asked).split()
    ancestors = " ".join(commit[:_DIGITS] for commit in words[3::2])
    drafts = []
    if notes := sorted(notes):
        blobs, edited = files_at(checkout, checkout.tip), set(uncommitted(checkout))
        drafts = [_mark(it, blobs.get(it)) for it in notes if it in edited or it not in blobs]
    return Position(checkout.tip, int(words[0]), checkout.branch, ancestors, " ".join(drafts))


def _mark(path: str, blob: str | None) -> str:
    return sha256(os.fsencode(f"{path} {blob}")).hexdigest()[:_DIGITS]


def standing(checkout: Checkout, other: Position) -> Kinship:
    if not (tip := checkout.tip):
        return Kinship(None, is_behind=True)
    is_fetched = checkout.commit_named(other.tip)
    if is_fetched and (base := checkout.ask("merge-base", other.tip, tip, may_be_no=True)):
        return Kinship(base, base == other.tip, base == tip != other.tip)
    ours, theirs = checkout.ask("rev-list", tip, "--").split(), set(other.ancestors.split())
    if shared := next((commit for commit in ours if commit[:_DIGITS] in theirs), None):
        return Kinship(shared, is_behind=shared == tip)
    # One of the two histories is cut off. The oldest commit here still names its parents.
    is_shallow = checkout.repository.shallow
    if is_shallow and f"\nparent {other.tip}\n" in checkout.ask("cat-file", "commit", ours[-1]):
        return Kinship(None, has_it=True)
    if is_shallow and checkout.repository.contains(other.tip):
        return Kinship(None, has_it=True)
    if earlier := checkout.ask("rev-list", "-1", f"--min-age={other.time or 2**31 - 1}", tip, "--"):
        return Kinship(earlier, is_behind=earlier == tip)
    return Kinship(None, has_it=is_shallow and checkout.branch == other.branch)


def has_merged_since(checkout: Checkout, path: str, time: int) -> bool:
    """Whether this is a commit of a remote's main line, which changed the file then or later."""
    trunks = (f"refs/remotes/*/{name}" for name in ("HEAD", *TRUNKS))
    changed = checkout.ask("log", "-1", "--first-parent", "--format=%ct", "--", f":(literal){path}")
    is_later = int(changed or 0) >= time
    return is_later and bool(checkout.ask("for-each-ref", "--contains=HEAD", *trunks))


def touched_since(checkout: Checkout, base: str, *paths: str) -> set[str]:
    """The files that any later commit changed, even if another changed them back."""
    asked = "log", "--format=", "--name-only", "-z", "--no-renames", "--ignore-missing"
    return set(checkout.ask(*asked, f"^{base}", "HEAD", "--", *paths).split("\0")) - {""}
