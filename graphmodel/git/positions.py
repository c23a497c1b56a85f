"""Where a checkout stands towards a commit of another clone, which it may never have fetched."""

from __future__ import annotations

from typing import NamedTuple

from graphmodel.git.repository import Checkout

_ANCESTORS, _DIGITS = 100, 10


class Position(NamedTuple):
    """A commit, with enough to place it in a clone that lacks it."""

    tip: str
    time: int = 0  # the committer's
    branch: str | None = None
    ancestors: str = ""  # the nearest, abbreviated


class Kinship(NamedTuple):
    base: str | None  # the last commit that both have; None where a shallow clone begins later
    has_it: bool = False
    is_behind: bool = False  # it lacks the commit, and has none of its own


def position_of(checkout: Checkout) -> Position | None:
    if not checkout.tip:
        return None
    asked = "rev-list", "--timestamp", f"--max-count={_ANCESTORS}", checkout.tip, "--"
    words = checkout.ask(*asked).split()
    ancestors = " ".join(commit[:_DIGITS] for commit in words[3::2])
    return Position(checkout.tip, int(words[0]), checkout.branch, ancestors)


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


def touched_since(checkout: Checkout, base: str, *paths: str) -> set[str]:
    """The files that any later commit changed, even if another changed them back."""
    asked = "log", "--format=", "--name-only", "-z", "--no-renames", "--ignore-missing"
    return set(checkout.ask(*asked, f"^{base}", "HEAD", "--", *paths).split("\0")) - {""}
