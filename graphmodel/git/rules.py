"""The ignore files, for a checkout where git is missing or refuses.

What they name may be personal, so it is not read. Only git knows whether it is tracked after all.
"""

from __future__ import annotations

import os
import re
from contextlib import suppress
from functools import cache

from pathspec import GitIgnoreSpec

from graphmodel.diagnostics import GraphModelError
from graphmodel.files import disk
from graphmodel.files.text import read_bytes
from graphmodel.git.layout import common_folder_of, git_folder_of


class IgnoreRules:
    """The paths that they name, from the checkout's top. A folder ends in `/`."""

    def __init__(self, top: str) -> None:
        self._top, self._rules_in = top, cache(_rules_in)
        common = common_folder_of(git_folder_of(top) or top)
        self._general = [f"{common}/info/exclude", _users_own()]

    def __contains__(self, asked: object) -> bool:
        """The nearest file that speaks of it decides."""
        path = str(asked)
        names = path.rstrip("/").split("/")
        folders = ["".join(f"{name}/" for name in names[:depth]) for depth in range(len(names))]
        files = [(f"{self._top}/{folder}.gitignore", folder) for folder in reversed(folders)]
        for file, folder in (*files, *((it, "") for it in self._general)):
            verdict = self._rules_in(file).check_file(path.removeprefix(folder)).include
            if verdict is not None:
                return verdict
        return False


def _users_own() -> str:
    config = disk.getenv("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    return f"{config}/git/ignore"


def _rules_in(file: str) -> GitIgnoreSpec:
    lines: list[str] = []
    with suppress(GraphModelError):
        lines = read_bytes(file).decode("utf-8-sig", "surrogateescape").splitlines()
    return GitIgnoreSpec.from_lines(filter(_is_valid, lines))


def _is_valid(line: str) -> bool:
    """Git passes over a pattern that the library refuses."""
    with suppress(ValueError, re.error):
        GitIgnoreSpec.from_lines([line])
        return True
    return False
