"""The globs of document sets and of exclusions. `wcmatch` matches them, against relative paths."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from typing import NamedTuple

from graphmodel.files.slashed import folded
from graphmodel.sources.places import is_markdown


@lru_cache(maxsize=4096)
def matcher(pattern: str, *, hidden: bool) -> Callable[[str], bool]:
    """A folder's path ends in `/`. With `hidden`, a wildcard also matches a leading dot."""
    # Most paths lack a piece that the pattern spells out, and that is quicker to see.
    pieces = re.findall(r"[^*?/]+", pattern.partition("[")[0])

    @cache
    def compiled() -> Callable[[str], bool]:
        from wcmatch import glob

        flags = glob.GLOBSTAR | glob.FORCEUNIX | (glob.DOTGLOB if hidden else 0)
        plain = pattern.replace("\\", "\\\\")
        return glob.compile([plain, plain.replace("[", "\\[")], flags=flags).match  # as in `[id]/`

    return lambda path: all(map(path.__contains__, pieces)) and compiled()(path)


class Globs(NamedTuple):
    """Those of a document set. They match in any letter case."""

    patterns: tuple[str, ...]

    @staticmethod
    def of(globs: Iterable[str]) -> Globs:
        return Globs(tuple(map(folded, globs)))

    @lru_cache(maxsize=8)  # noqa: B019  # a search asks twice about each file
    def match(self, file: str, *, hidden: bool = False) -> bool:
        """A glob that leaves the file type open means Markdown."""
        file = folded(file)
        for pattern in self.patterns:
            if (pattern[-1] != "*" or is_markdown(file)) and matcher(pattern, hidden=hidden)(file):
                return True
        return False

    def into(self, folder: str) -> Globs:
        """Those that may match something in `folder`."""
        path = f"{folded(folder)}/"
        return Globs(tuple(it for it in self.patterns if any(m(path) for m in _ways(it))))

    def naming(self, name: str) -> Globs:
        """Those that have this folder's name in them."""
        return Globs(tuple(it for it in self.patterns if f"/{folded(name)}/" in f"/{it}"))

    def starting_with(self, path: str) -> Globs:
        """Those that reach this file or folder without a wildcard."""
        return Globs(tuple(it for it in self.patterns if f"{it}/".startswith(f"{folded(path)}/")))


@lru_cache(maxsize=1024)
def _ways(pattern: str) -> list[Callable[[str], bool]]:
    """What matches the folders on the way to the pattern's files."""
    names = pattern.split("/")
    depths = range(1, len(names) + (names[-1] == "**"))
    return [matcher("/".join(names[:depth]), hidden=False) for depth in depths]
