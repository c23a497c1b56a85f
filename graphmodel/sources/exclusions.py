"""What one run leaves out: the user's `--exclude` patterns, and paths that could not be read."""

from __future__ import annotations

import os
import unicodedata
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import TYPE_CHECKING

from graphmodel import git
from graphmodel.files import disk, slashed
from graphmodel.files.slashed import is_within

if TYPE_CHECKING:
    from graphmodel.sources.anchors import Anchors


@dataclass(frozen=True)
class Exclusions:
    """A pattern matches a file or folder at any depth, from a project's own folder downwards.

    The folders above a project are of no account, or `tmp` would exclude all that is in `/tmp`.
    """

    patterns: Sequence[str] = ()
    projects: Sequence[str] = ()  # real paths
    unreadable: Set[str] = frozenset()
    anchors: Anchors | None = None
    matched: dict[str, list[str]] = field(default_factory=dict)  # the patterns, by each path asked

    def covers(self, path: str) -> bool:
        if self.unreadable and any(is_within(path, other) for other in self.unreadable):
            return True
        if patterns := self.matching(path):
            self.matched[path] = patterns
            disk.withhold(path)
        return bool(patterns)

    def matching(self, path: str) -> list[str]:
        """The patterns that match `path`, or that named it before git saw it renamed."""
        if not self.patterns:
            return []
        former = self.anchors.former_paths(path) if self.anchors else []
        return [
            pattern
            for pattern in self.patterns
            if self._matches(pattern, path) or any(self._named(pattern, it) for it in former)
        ]

    def touches(self, root: str) -> bool:
        """Whether anything in `root` was left out."""
        real = slashed.realpath(root)
        return any(is_within(path, real) for path in (*self.matched, *self.unreadable))

    def _named(self, pattern: str, former: str) -> bool:
        """To rename a file out of `*-draft.md`, or out of `drafts`, is how it is published."""
        *folders, name = former.split("/")
        last = pattern.rpartition("/")[2]
        is_moved_folder = is_path(pattern) and any(
            each == last and not disk.isdir("/".join(folders[: at + 1]))
            for at, each in enumerate(folders)
        )
        return (last == name or is_moved_folder) and self._matches(pattern, former)

    def _matches(self, pattern: str, path: str) -> bool:
        if self.anchors and self.anchors.hold(pattern, path):
            return True
        projects = [project for project in self.projects if is_within(path, project)]
        if is_path(pattern):  # a whole path or, as in `.gitignore`, one from the project
            tops = filter(git.is_top, folders_above(path))
            return any(is_at(pattern, path[len(top) :]) for top in ("", *projects, *tops))
        return any(is_at(f"**/{pattern}", path[len(os.path.dirname(it)) :]) for it in projects)


def is_at(pattern: str, path: str) -> bool:
    """Whether the pattern matches `path`, or a folder above it, from its start."""
    from graphmodel.sources.globs import matching

    pattern, path = (unicodedata.normalize("NFC", it).strip("/") for it in (pattern, path))
    return bool(matching(f"{pattern}/**", [f"{path}/"], hidden=True))


def folders_above(path: str) -> Iterator[str]:
    while (folder := os.path.dirname(path)) != path:
        yield (path := folder)


def is_path(pattern: str) -> bool:
    return pattern.startswith("/") or os.path.isabs(pattern)


def lasting(pattern: str) -> str:
    """The pattern as it is remembered, which must not depend on the current folder."""
    pattern = slashed.of(os.path.expanduser(pattern))
    if pattern.startswith(("./", "../")) or PurePath(pattern).is_absolute():
        return slashed.realpath(pattern)
    return pattern.rstrip("/")
