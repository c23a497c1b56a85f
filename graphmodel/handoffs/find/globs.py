"""A document set's globs, matched one name at a time so that a search knows where not to go."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from graphmodel.files.slashed import folded
from graphmodel.handoffs.find.places import is_markdown

_WILDCARD = re.compile(r"[*?\[]")


class Globs(NamedTuple):
    """What is left of some globs in one folder. They match in any letter case."""

    rests: frozenset[tuple[str, ...]]

    @staticmethod
    def of(globs: Iterable[str]) -> Globs:
        return Globs._opened(tuple(folded(glob).split("/")) for glob in globs)

    @staticmethod
    def _opened(rests: Iterable[tuple[str, ...]]) -> Globs:
        """`**` may stand for no folder at all, and at the end it means every file."""
        found = set()
        for rest in rests:
            rest = (*rest, "*") if rest[-1] == "**" else rest
            found.add(rest)
            while rest[0] == "**":
                found.add(rest := rest[1:])
        return Globs(frozenset(found))

    def inside(self, folder: str, *, spelled_out: bool = False) -> Globs:
        """With `spelled_out`, only the globs that name this folder without a wildcard go on."""
        return Globs._opened(self._after(folded(folder), spelled_out))

    def _after(self, name: str, spelled_out: bool) -> Iterator[tuple[str, ...]]:
        for rest in self.rests:
            if len(rest) > 1 and (name == rest[0] if spelled_out else _fits(name, rest[0])):
                yield rest if rest[0] == "**" else rest[1:]

    def has_wildcard_for(self, folder: str) -> bool:
        name = folded(folder)
        return any(
            len(rest) > 1 and name != rest[0] and _fits(name, rest[0]) for rest in self.rests
        )

    def match(self, file: str) -> bool:
        """A glob that leaves the file type open means Markdown."""
        name = folded(file)
        return any(
            len(rest) == 1 and _fits(name, rest[0]) and (rest[0][-1] != "*" or is_markdown(name))
            for rest in self.rests
        )

    def match_path(self, names: Sequence[str]) -> bool:
        globs = self
        for folder in names[:-1]:
            globs = globs.inside(folder)
        return globs.match(names[-1])


def is_left_out(names: Sequence[str], globs: Sequence[str]) -> bool:
    """As `match_path`, but a wildcard of `exclude` covers hidden names too."""
    if not globs:
        return False
    shown = [name.removeprefix(".") or name for name in names]
    excluded = Globs.of("/".join(s.removeprefix(".") or s for s in g.split("/")) for g in globs)
    return excluded.match_path(shown)


def _fits(name: str, step: str) -> bool:
    """As in a shell, a wildcard does not match a leading dot."""
    if name == step:
        return True
    hidden = name.startswith(".") and not step.startswith(".")
    return not hidden and _WILDCARD.search(step) is not None and fnmatchcase(name, step)
