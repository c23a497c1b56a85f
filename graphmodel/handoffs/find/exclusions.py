"""What one run leaves out: the user's `--exclude` patterns, and paths that could not be read."""

from __future__ import annotations

import os
import unicodedata
from collections.abc import Sequence, Set
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import PurePath

from graphmodel.files import slashed


@dataclass(frozen=True)
class Exclusions:
    """A pattern matches a file or folder at any depth, from a project's own folder downwards.

    The folders above a project are of no account, or `tmp` would exclude all that is in `/tmp`.
    """

    patterns: Sequence[str] = ()
    projects: Sequence[str] = ()  # real paths
    unreadable: Set[str] = frozenset()
    matched: dict[str, list[str]] = field(default_factory=dict)  # the patterns, by each path asked

    def covers(self, path: str) -> bool:
        if self.unreadable and any(is_within(path, other) for other in self.unreadable):
            return True
        if patterns := [pattern for pattern in self.patterns if self._matches(pattern, path)]:
            self.matched[path] = patterns
        return bool(patterns)

    def touches(self, root: str) -> bool:
        """Whether anything in `root` was left out."""
        real = slashed.realpath(root)
        return any(is_within(path, real) for path in (*self.matched, *self.unreadable))

    def _matches(self, pattern: str, path: str) -> bool:
        wanted, names = _names(pattern), _names(path)
        depths = [len(_names(project)) for project in self.projects if is_within(path, project)]
        # A whole path or, as in `.gitignore`, one from the project.
        if pattern.startswith("/") or os.path.isabs(pattern):
            return any(_opens_with(names[depth:], wanted) for depth in (0, *depths))
        return bool(depths) and _opens_with(names[max(min(depths) - 1, 0) :], ["**", *wanted])


def is_within(path: str, folder: str) -> bool:
    return f"{path}/".startswith(folder.rstrip("/") + "/")


def _names(path: str) -> list[str]:
    return [name for name in unicodedata.normalize("NFC", path).split("/") if name]


def _opens_with(names: Sequence[str], pattern: Sequence[str]) -> bool:
    """`**` stands for any number of names."""
    ends = {0}
    for part in pattern:
        if part == "**":
            ends = set(range(min(ends), len(names) + 1))
        else:
            ends = {at + 1 for at in ends if at < len(names) and _is_named(names[at], part)}
        if not ends:
            return False
    return True


def _is_named(name: str, part: str) -> bool:
    return name == part or fnmatchcase(name, part)  # a real name may hold `[`


def lasting(pattern: str) -> str:
    """The pattern as it is remembered, which must not depend on the current folder."""
    pattern = slashed.of(os.path.expanduser(pattern))
    if pattern.startswith(("./", "../")) or PurePath(pattern).is_absolute():
        return slashed.realpath(pattern)
    return pattern.rstrip("/")
