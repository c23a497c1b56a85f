"""The files of a repository that a note names, and what became of them."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Sequence

from graphmodel import git
from graphmodel.files import disk

FOLLOWED_COMMITS = 2_000  # a file is followed through so many
MOST_ASKED = 10  # commits, of which git is asked whether a deleted file was renamed and edited

_PATH = re.compile(
    r"(?<![\w./-])(?:[\w.@+-]+/)*[\w+-][\w.+-]*\.[A-Za-z]\w{0,7}\b(?![/(])", re.ASCII
)


class RepositoryFiles:
    """Files of the repository, found by any tail that a note may write for them."""

    def __init__(self, paths: Collection[str]) -> None:
        self._by_name: dict[str, list[str]] = {}
        for path in sorted(paths):
            self._by_name.setdefault(posixpath.basename(path), []).append(path)

    def named_in(self, text: str) -> Sequence[str]:
        """A name that fits several files counts for none."""
        found: list[str] = []
        for written in _PATH.findall(text) if self._by_name else ():
            tail = "/" + written.removeprefix("./")
            alike = self._by_name.get(posixpath.basename(written), ())
            fitting = [path for path in alike if f"/{path}".endswith(tail)]
            found += [tail[1:]] if tail[1:] in fitting else fitting * (len(fitting) == 1)
        return list(dict.fromkeys(found))


def former_paths(top: str | None, path: str) -> list[str]:
    """Those that a file of the checkout at `top` has had, the latest first."""
    with git.unless_refused():
        if top and git.is_top(top) and disk.isfile(f"{top}/{path}"):
            return git.history.former_paths(git.Checkout(top), path, FOLLOWED_COMMITS)
    return []


def namesakes(top: str, path: str) -> list[str]:
    """The other files of the checkout at `top` that have this one's name."""
    with git.unless_refused():
        if git.is_top(top):
            named = git.index.named(git.Checkout(top), posixpath.basename(path))
            return [it for it in named if it != path]
    return []


class Departures:
    """The files of a checkout that commits have renamed or deleted since a day."""

    def __init__(self, checkout: git.Checkout | None, day: str | None) -> None:
        self._checkout, self._asked = checkout, set[str]()
        self._present: Collection[str] = ()
        self._last: dict[str, git.history.Change] = {}
        with git.unless_refused():
            if checkout and (changes := git.history.departures(checkout, day, FOLLOWED_COMMITS)):
                self._present = git.history.files_at(checkout, "HEAD")
                self._last = {it.old_path: it for it in reversed(changes)}
        self._names = set(map(posixpath.basename, self._present))
        self._files = RepositoryFiles(self._last.keys() - self._present)

    def renamed(self, text: str) -> list[str]:
        """Today's paths of the files that `text` knows by another name."""
        written = self._files.named_in(text)
        found = (self._end(it) for it in written if posixpath.basename(it) not in self._names)
        return [change.path for change in found if change.path in self._present]

    def deletions(self, text: str) -> list[git.history.Change]:
        """Those of the files that `text` names, if none of them is left under any name."""
        written = self._files.named_in(text)
        if not written or not self._names.isdisjoint(map(posixpath.basename, _PATH.findall(text))):
            return []
        found = list(map(self._end, written))
        return [] if any(it.path in self._present for it in found) else found

    def _end(self, path: str) -> git.history.Change:
        """The last of a chain of renames."""
        change, seen = self._last[path], set()
        while path in self._last and not (path in self._present or path in seen):
            if self._last[path].status == "D":
                self._find_renames(self._last[path].commit)
            seen.add(path)
            change = self._last[path]
            path = change.path
        return change

    def _find_renames(self, commit: str) -> None:
        with git.unless_refused():
            if self._checkout and commit not in self._asked and len(self._asked) < MOST_ASKED:
                self._asked.add(commit)
                for change in git.history.renames_in(self._checkout, commit):
                    if self._last.get(change.old_path, change).commit == commit:
                        self._last[change.old_path] = change
