"""What keeps an exclusion true when paths change: whose it is, and what git saw renamed."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from graphmodel import git
from graphmodel.files import disk, slashed
from graphmodel.files.slashed import is_within
from graphmodel.files.stamps import learned
from graphmodel.git.history import Change, moves
from graphmodel.sources.exclusions import folders_above, is_at, is_path
from graphmodel.sources.places import Places
from graphmodel.sources.project import project_root


class Anchor(NamedTuple):
    """A pattern as a place in one project, with the signs by which to know that project again."""

    pattern: str
    top: str  # where the project was
    place: str
    signs: Sequence[str]


class Anchors:
    def __init__(self, anchors: Iterable[Anchor]) -> None:
        self.all = list(anchors)
        self._signs: dict[str, set[str]] = {}
        self._renames: dict[str, dict[str, list[str]]] = {}

    def add(self, pattern: str, projects: Iterable[str], places: Places, *, is_new: bool) -> None:
        """Tie down a pattern that depends on where one of `projects` is, or on its name."""
        for top, place in _places(pattern, projects, places, is_new):
            if not any((pattern, place) == (it.pattern, it.place) for it in self._of(top)):
                self.all.append(Anchor(pattern, top, place, sorted(self._signs_of(top))))

    def hold(self, pattern: str, path: str) -> bool:
        return any(
            is_at(anchor.place, path[len(top) :]) and self._is_of(anchor, top)
            for anchor in self.all
            if anchor.pattern == pattern
            for top in folders_above(path)
        )

    def former_paths(self, file: str) -> list[str]:
        top = git.top_of(os.path.dirname(file))
        return self.renames(top).get(file, []) if top else []

    def renames(self, top: str) -> dict[str, list[str]]:
        """The former paths of each note that was renamed in a checkout."""
        if top not in self._renames:
            self._renames[top] = {}
            checkout = git.Checkout(top)
            with git.unless_refused():
                if not checkout.tip:
                    return {}
                former = learned(
                    f"renames in {top}",
                    (),
                    (checkout.tip, checkout.repository.shallow),
                    lambda: _after(moves(checkout, staged=False), top, {}),
                )
                self._renames[top] = _after(moves(checkout, staged=True), top, former)
        return self._renames[top]

    def _of(self, top: str) -> Iterator[Anchor]:
        return (it for it in self.all if it.top == top or self._is_of(it, top))

    def _is_of(self, anchor: Anchor, top: str) -> bool:
        return not self._signs_of(top).isdisjoint(anchor.signs)

    def _signs_of(self, top: str) -> set[str]:
        if top not in self._signs:
            signs = self._signs[top] = set()
            if checkout := git.checkout_at(top):
                it = checkout.repository
                signs.update(signs_of(it.birth, None, ()))
                with git.unless_refused():
                    signs.add(it.origin)
                    signs.update(it.first_commits)
            with suppress(OSError):  # a move within a disk keeps these
                status = disk.stat(top)
                signs.update([] if checkout else [f"{status.st_dev} {status.st_ino}"])
        return self._signs[top]


def _after(
    changes: Iterable[Change], top: str, former: dict[str, list[str]]
) -> dict[str, list[str]]:
    for move in changes:
        old, new = (slashed.join(top, it) for it in (move.old_path, move.path))
        earlier = former.pop(old, [])
        if old != new:
            former[new] = [*earlier, old]
    return former


def signs_of(birth: Sequence[int], origin: str | None, first_commits: Sequence[str]) -> list[str]:
    """A worktree, a clone and a moved repository each have one of these in common with it."""
    born = [" ".join(map(str, birth))] if any(birth) else []
    return [*born, *filter(None, [origin]), *first_commits]


def _places(
    pattern: str, projects: Iterable[str], places: Places, is_new: bool
) -> Iterator[tuple[str, str]]:
    if is_path(pattern):
        # From the folder above, since to exclude one checkout is not to exclude them all.
        folder = next(filter(disk.isdir, folders_above(pattern)), pattern)
        top = project_root(folder, git.top_of(folder), places)
        if top != os.path.dirname(top) and is_within(pattern, top):
            yield top, slashed.relpath(pattern, top)
        return
    name, _, rest = pattern.partition("/")
    for project in projects:
        if is_new and not git.top_of(project):  # it holds for a root further down, too
            yield project, f"**/{pattern}"
        checkout = git.checkout_at(project)
        names = map(os.path.basename, [project, checkout.repository.home if checkout else ""])
        if rest and name in names:
            yield project, rest
        elif rest and git.is_top(f"{project}/{name}"):
            yield f"{project}/{name}", rest
