"""The globs of document sets and of exclusions. `wcmatch` matches them, against relative paths."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from functools import lru_cache, partial
from typing import NamedTuple

from graphmodel.files.slashed import folded
from graphmodel.sources.places import is_markdown


def matching(pattern: str, paths: Collection[str], *, hidden: bool = False) -> list[str]:
    """A folder's path ends in `/`. With `hidden`, a wildcard also matches a leading dot."""
    # Most paths lack a piece that the pattern spells out, and then it need not be compiled.
    if all(map("".join(paths).__contains__, _pieces(pattern))):
        return list(filter(_compiled(pattern, hidden).match, paths))
    return []


@lru_cache(maxsize=4096)  # many globs start alike, and a folder is asked about for each file
def _is_at(pattern: str, path: str, hidden: bool) -> bool:
    return bool(matching(pattern, [path], hidden=hidden))


@lru_cache(maxsize=4096)
def _parted(pattern: str) -> tuple[str, str]:
    """What matches a file called `file` in each of its folders, and what matches names there."""
    way, slash, last = pattern.rpartition("/")
    return (f"{pattern}/file", "*") if last == "**" else (f"{way}{slash}file", last)


@lru_cache(maxsize=4096)
def _pieces(pattern: str) -> list[str]:
    return re.findall(r"[^*?/]+", pattern.partition("[")[0])


@lru_cache(maxsize=4096)
def _compiled(pattern: str, hidden: bool) -> re.Pattern[str]:
    from wcmatch import glob

    flags = glob.GLOBSTAR | glob.FORCEUNIX | (glob.DOTGLOB if hidden else 0)
    plain = pattern.replace("\\", "\\\\")
    spellings = {plain, plain.replace("[", "\\[")}  # as in `[id]/`
    return re.compile("|".join(glob.translate(sorted(spellings), flags=flags)[0]))


class Globs(NamedTuple):
    """Those of a document set. They match in any letter case."""

    patterns: tuple[str, ...]

    @staticmethod
    def of(globs: Iterable[str]) -> Globs:
        return Globs(tuple(map(folded, globs)))

    def match(self, file: str, *, hidden: bool = False) -> bool:
        folder, slash, name = folded(file).rpartition("/")
        return bool(self.among(folder + slash, [name], hidden=hidden))

    def among(self, folder: str, names: Collection[str], *, hidden: bool = False) -> set[str]:
        """Of one folder's files. All are folded, and a folder below the top ends in `/`.

        A glob that leaves the file type open means Markdown.
        """
        found: set[str] = set()
        for pattern in self.patterns if names else ():
            way, last = _parted(pattern)
            if _is_at(way, f"{folder}file", hidden):
                named = matching(last, names, hidden=hidden)
                found.update(filter(is_markdown, named) if last.endswith("*") else named)
        return found

    def into(self, folder: str) -> Globs:
        """Those that may match something in `folder`."""
        path = f"{folded(folder)}/"
        leads = partial(_is_at, path=path, hidden=False)
        return Globs(tuple(it for it in self.patterns if any(map(leads, _ways(it)))))

    def naming(self, name: str) -> Globs:
        """Those that have this folder's name in them."""
        return Globs(tuple(it for it in self.patterns if f"/{folded(name)}/" in f"/{it}"))

    def starting_with(self, path: str) -> Globs:
        """Those that reach this file or folder without a wildcard."""
        return Globs(tuple(it for it in self.patterns if f"{it}/".startswith(f"{folded(path)}/")))


@lru_cache(maxsize=1024)
def _ways(pattern: str) -> list[str]:
    """The patterns of the folders on the way to the pattern's files."""
    names = pattern.split("/")
    depths = range(1, len(names) + (names[-1] == "**"))
    return ["/".join(names[:depth]) for depth in depths]
