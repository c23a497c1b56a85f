"""Other projects' notes, in folders that git ignores. Many people have it ignore their own too."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from itertools import accumulate
from pathlib import Path

from graphmodel import git
from graphmodel.files import disk, slashed
from graphmodel.files.slashed import is_within
from graphmodel.sources.places import Places


def foreign_folders(root: str, directories: Iterable[str], places: Places) -> list[str]:
    """Of the `directories` that hold notes, those that are no part of the project around them."""
    ways = {d: _way_down(root, d) for d in sorted(set(directories))}
    suspects = {directory: _suspects(way, places) for directory, way in ways.items()}
    ignored = _ignored(root, {folder for folders in suspects.values() for folder in folders})
    tops = {d: top for d in ways if (top := next((f for f in suspects[d] if f in ignored), None))}
    foreign = []
    for directory, top in tops.items():
        scratch = places.scratch_folders.match(os.path.basename(top))
        way = ways[directory][ways[directory].index(top) :]
        if any(git.is_top(folder) and not git.has_git_folder(folder) for folder in way):
            is_foreign = False  # a linked worktree
        elif any(map(git.has_git_folder, way)):
            is_foreign = bool(scratch)  # else one of a workspace's repositories
        elif _holds_a_project(way, places):
            is_foreign = True
        else:  # `tmp/HANDOFF.md` is the project's own if it has no other; `tmp/handoffs/` always
            own_folder = len(way) == 2 and places.folders.match(os.path.basename(directory))
            is_foreign = bool(scratch) and not own_folder and _has_others(top, ways.keys() - tops)
        if is_foreign:
            foreign.append(directory)
    return foreign


def _holds_a_project(way: Sequence[str], places: Places) -> bool:
    """The ignored folder has a project's files, or the notes are in a subfolder of any name."""
    top, *below = way
    has_code = any(disk.lexists(f"{top}/{name}") for name in places.code_files)
    return has_code or not all(places.is_for_notes(os.path.basename(it)) for it in below)


def _way_down(root: str, directory: str) -> list[str]:
    """The folders below `root`, down to `directory`."""
    start = root.rstrip("/")
    names = directory[len(start) :].split("/")[1:] if is_within(directory, root) else []
    return list(accumulate(names, lambda above, name: f"{above}/{name}", initial=start))[1:]


def _suspects(way: Sequence[str], places: Places) -> list[str]:
    """Git is not asked about a folder for notes, nor about its subfolders unless for scratch."""
    suspects, for_notes = [], False
    for folder in way:
        name = os.path.basename(folder)
        scratch = places.scratch_folders.match(name)
        for_notes = not scratch and (for_notes or places.is_for_notes(name))
        if not for_notes:
            suspects.append(folder)
        elif git.is_top(folder):
            for_notes = False
    return suspects


def _ignored(root: str, folders: set[str]) -> set[str]:
    """One question to each repository. Whoever names an ignored root wants all that is in it."""
    by_repository: dict[str, list[Path]] = {}
    for folder in sorted(folders):
        if repository := git.top_of(os.path.dirname(folder)):
            by_repository.setdefault(repository, []).append(Path(folder))
    ignored: set[str] = set()
    for repository, asked in by_repository.items():
        if Path(repository) in Path(root).parents:
            asked.append(Path(root))
        found = None
        with git.unless_refused():
            found = set(map(str, set(asked).difference(git.index.not_ignored(asked))))
        if found is None:
            rules = git.index.ignore_rules(repository)
            found = {str(it) for it in asked if f"{slashed.relpath(it, repository)}/" in rules}
        ignored |= set() if root in found else found
    return ignored


def _has_others(top: str, directories: Iterable[str]) -> bool:
    repository = git.top_of(top)
    return any(git.top_of(directory) == repository for directory in directories)
