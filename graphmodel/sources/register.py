"""What a namespace remembers of each project's folders, and the one rule of identity.

Each repository, and each project outside git, has one setting, `repository <home>`.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from graphmodel.files.slashed import is_within

if TYPE_CHECKING:
    from graphmodel.git import Repository
    from graphmodel.git.positions import Position

_PREFIX = "repository "
ALIAS = "/private-"  # how a path starts that a server has from another machine


def is_elsewhere(path: str) -> bool:
    return path.startswith(ALIAS)


class Registration(NamedTuple):
    project: str  # the home of its project's oldest clone
    names: Mapping[str, str] = {}  # by each folded name that another project has too, its own
    anchor: str | None = None  # see `Family`
    origin: str | None = None  # None where it has no remote
    birth: Sequence[int] = ()  # empty outside git
    first_commits: Sequence[str] = ()
    tip: str | None = None  # when its notes were last written
    worktrees: Sequence[str] = ()
    around_tip: Sequence[Any] = ()  # the rest of its `Position`

    @property
    def position(self) -> Position | None:
        from graphmodel.git.positions import Position

        return Position(self.tip, *self.around_tip) if self.tip else None

    def has_birth(self, birth: Sequence[int]) -> bool:
        """Whether this was that very `.git` folder."""
        return any(self.birth) and tuple(self.birth) == tuple(birth)

    def is_of(self, repository: Repository) -> bool:
        """A repository is known by its remote, else by its history, and never by its path.

        So a fork, which has the same commits and another remote, is another repository. A `.git`
        folder whose remote was renamed is the same one. Raises if git refuses.
        """
        origin = repository.origin if repository.remote else None
        cannot_tell = repository.shallow or not self.first_commits
        if self.has_birth(repository.birth):
            return origin == self.origin or cannot_tell or self._began_like(repository)
        if self.origin == repository.origin and not os.path.isabs(repository.origin):
            return True
        are_urls = all(it and not os.path.isabs(it) for it in (origin, self.origin))
        if is_elsewhere(self.project) and not are_urls:  # no path there can be compared with ours
            return self._began_like(repository) or repository.contains(self.tip)
        if repository.origin in (self.origin, self.project):  # a path, which may be used again
            is_continued = self._began_like(repository) or repository.contains(self.tip)
            return is_continued or bool(self.birth and origin and cannot_tell)
        return not (origin and self.origin) and repository.contains(self.tip)

    def may_be_clone_of(self, other: Registration) -> bool:
        began_alike = not set(self.first_commits).isdisjoint(other.first_commits)
        is_alike = began_alike or bool(self.origin and self.origin == other.origin)
        return is_alike and not self.has_birth(other.birth)

    def _began_like(self, repository: Repository) -> bool:
        return any(map(repository.contains, self.first_commits))


def load(settings: Mapping[str, Any]) -> dict[str, Registration]:
    """By home."""
    entries = {}
    for key, value in settings.items():
        if key.startswith(_PREFIX):
            with suppress(
                TypeError
            ):  # it is None, or was edited by hand; the next sync writes it again
                entries[key.removeprefix(_PREFIX)] = Registration(**value)
    return entries


def as_settings(entries: Mapping[str, Registration | None]) -> dict[str, Any]:
    return {
        _PREFIX + home: entry and {key: value for key, value in entry._asdict().items() if value}
        for home, entry in entries.items()
    }


def by_top(entries: Mapping[str, Registration]) -> dict[str, Registration]:
    """By the folder of each checkout."""
    return {top: it for it in entries.values() for top in it.worktrees} | dict(entries)


def forgotten(
    settings: Mapping[str, Any], gone: Iterable[str], left: Iterable[str]
) -> dict[str, Any]:
    """The settings that go with the last folder of a project, so that no clone is read again."""
    entries = load(settings)
    tops = by_top(entries)

    def projects(folders: Iterable[str]) -> set[str]:
        return {tops[top].project for it in folders if (top := innermost(it, tops))}

    emptied = projects(gone) - projects(left)
    return as_settings({home: None for home, it in entries.items() if it.project in emptied})


def innermost(path: str, folders: Iterable[str]) -> str | None:
    return max((folder for folder in folders if is_within(path, folder)), key=len, default=None)
