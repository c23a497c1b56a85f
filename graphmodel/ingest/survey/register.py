"""What a namespace remembers of each repository, to know it again when its folder is gone.

Each has one setting, `repository <home>`. So has a project outside git whose name was lengthened.
"""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any

from graphmodel.executor.store import StoredHandoff
from graphmodel.handoffs.find.repository import Repository, innermost

_PREFIX = "repository "


@dataclass(frozen=True)
class Entry:
    project: str  # the home of its project's oldest clone
    name: str | None = None  # the project's, where its folder's name was not enough
    anchor: str | None = None  # see `Family`
    origin: str | None = None  # None where it has no remote
    birth: Sequence[int] = ()
    first_commits: Sequence[str] = ()
    tip: str | None = None  # when its notes were last written
    worktrees: Sequence[str] = ()

    def is_of(self, repository: Repository) -> bool:
        """Whether this was that very `.git` folder."""
        return any(self.birth) and tuple(self.birth) == repository.birth

    def is_continued_by(self, repository: Repository) -> bool:
        """As after a move to another disk. A fork has the same commits, but another remote."""
        if self.origin and repository.remote:
            return False
        return any(checkout.contains(self.tip) for checkout in repository.checkouts)


def load(settings: Mapping[str, Any]) -> dict[str, Entry]:
    """By home."""
    entries = {}
    for key, value in settings.items():
        if key.startswith(_PREFIX):
            with suppress(TypeError):  # edited by hand; the next sync writes it again
                entries[key.removeprefix(_PREFIX)] = Entry(**value)
    return entries


def as_settings(entries: Mapping[str, Entry | None]) -> dict[str, Any]:
    return {
        _PREFIX + home: entry and {key: value for key, value in asdict(entry).items() if value}
        for home, entry in entries.items()
    }


def forgotten(
    settings: Mapping[str, Any],
    stored: Mapping[str, Sequence[StoredHandoff]],
    doomed: Sequence[StoredHandoff],
) -> dict[str, Any]:
    """The settings that go with the last handoff of a project, so that no clone is read again."""
    entries, going = load(settings), set(doomed)
    projects = {top: it.project for home, it in entries.items() for top in (home, *it.worktrees)}
    owners = {folder: projects.get(innermost(folder, projects) or "") for folder in stored}
    emptied = {owners[handoff.folder] for handoff in doomed}
    emptied -= {owners[folder] for folder in stored if not going.issuperset(stored[folder])}
    return as_settings({home: None for home, it in entries.items() if it.project in emptied})


def gone_worktrees(settings: Mapping[str, Any], top: str) -> list[str]:
    """Those of the repository that has this checkout."""
    ours = (it for home, it in load(settings).items() if top in (home, *it.worktrees))
    return [path for entry in ours for path in entry.worktrees if not os.path.exists(path)]
