"""Where a checkout's repository is, by the paths that `gitrepository-layout` documents.

Git is not asked this, because it does not follow a worktree that was moved, and because ids
depend on the answer also where git is not installed. No ref or setting is read here.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress

from graphmodel.diagnostics import GraphModelError
from graphmodel.files import disk, slashed
from graphmodel.files.paths import StrPath
from graphmodel.files.text import read_bytes

FOLDER = ".git"


def is_top(folder: StrPath) -> bool:
    """Whether a checkout of any kind starts here."""
    return disk.lexists(os.path.join(folder, FOLDER))


def has_git_folder(top: str) -> bool:
    """False for a linked worktree and a submodule, whose repository is elsewhere."""
    return disk.isdir(os.path.join(top, FOLDER))


def top_of(path: StrPath) -> str | None:
    """The nearest folder, from `path` upwards, at which a checkout starts."""
    folder = slashed.of(path)
    while not is_top(folder):
        folder, name = os.path.split(folder)
        if not name:
            return None
    return folder


def git_folder_of(top: str) -> str | None:
    """The folder that `top` names as its own. It may have moved since."""
    if has_git_folder(top):
        return slashed.realpath(slashed.join(top, FOLDER))
    return _target(top, FOLDER, prefix="gitdir: ")


def is_git_folder(path: str) -> bool:
    return disk.isfile(f"{path}/HEAD")


def common_folder_of(git_folder: str) -> str:
    return _target(git_folder, "commondir") or git_folder


def is_orphan(top: str) -> bool:
    """Whether this is a linked worktree whose repository has moved or gone."""
    git_folder = git_folder_of(top)
    return bool(git_folder and "/worktrees/" in git_folder and not disk.isdir(git_folder))


def is_shallow(common: str) -> bool:
    return disk.exists(f"{common}/shallow")


def linked_worktrees(common: str, home: str) -> Iterator[tuple[str, str]]:
    """The top and the git folder of each that is still there."""
    names = []
    with suppress(OSError):
        names = disk.listdir(f"{common}/worktrees")
    for name in names:
        git_folder = f"{common}/worktrees/{name}"
        recorded = os.path.dirname(_target(git_folder, "gitdir") or "")
        # Until `git worktree repair`, one that moved along with its repository has its old path.
        parts, around = recorded.split("/"), (home, os.path.dirname(home))
        moved = (slashed.join(base, *parts[at:]) for at in range(1, len(parts)) for base in around)
        for top in filter(None, (recorded, *moved)):
            named = git_folder_of(top) or ""
            if named == git_folder or (is_orphan(top) and named.endswith(f"/worktrees/{name}")):
                yield top, git_folder
                break


@disk.question
def birth_of(common: str) -> tuple[int, int, int]:
    """When it was made. A move within a disk keeps this; a copy or a clone has its own."""
    for name in ("description", "info/exclude", "objects"):  # git writes the first two once
        with suppress(OSError):
            status = os.stat(f"{common}/{name}")
            return status.st_mtime_ns, status.st_ctime_ns, status.st_ino
    return 0, 0, 0


def _target(folder: str, name: str, prefix: str = "") -> str | None:
    """The real path that a file of one line points to."""
    with suppress(GraphModelError, ValueError):
        file = os.path.join(folder, name)
        line = os.fsdecode(read_bytes(file)).strip() if disk.isfile(file) else ""
        if line and line.startswith(prefix):
            return slashed.realpath(slashed.join(folder, line.removeprefix(prefix)))
    return None
