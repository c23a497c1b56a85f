"""A quick look into the folders that a search does not enter, so that it can name their notes."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Iterator
from contextlib import suppress

from graphmodel import git
from graphmodel.files import slashed
from graphmodel.sources.places import Places, is_markdown

MAX_ENTRIES = 500  # of a larger folder, only these and what git tracks are seen


class Unsearched:
    def __init__(self, places: Places) -> None:
        self._places = places
        self._tracked: dict[str, list[str]] = {}

    def notes(self, folder: str, *, among_handoffs: bool) -> list[str]:
        """The files that look like handoffs. In a handoff folder, any Markdown file does."""
        files, complete = self._list(folder)
        if not complete:
            files.update(self._tracked_in(folder))
        start = len(os.path.dirname(folder)) + 1
        return sorted(
            file
            for file in files
            if self._looks_like_note(file[start:], among_handoffs)
            and not self._places.excluded.covers(file)
        )

    def _list(self, top: str) -> tuple[set[str], bool]:
        files: set[str] = set()
        pending, seen = deque([top]), 0
        while pending:
            with suppress(OSError), slashed.scandir(pending.popleft()) as entries:
                for entry in entries:
                    if (seen := seen + 1) > MAX_ENTRIES:
                        return files, False
                    if not entry.is_dir(follow_symlinks=False):
                        files.update([entry.path] if is_markdown(entry.name) else [])
                    elif self._places.folders.match(entry.name):
                        pending.appendleft(entry.path)
                    elif not self._places.never_walked.match(entry.name):
                        pending.append(entry.path)
        return files, True

    def _tracked_in(self, folder: str) -> Iterator[str]:
        real = slashed.realpath(folder)
        if repository := git.top_of(real):
            if repository not in self._tracked:
                self._tracked[repository] = _tracked_markdown(repository)
            inside = (f for f in self._tracked[repository] if f.startswith(f"{real}/"))
            yield from (folder + file[len(real) :] for file in inside)

    def _looks_like_note(self, path: str, among_handoffs: bool) -> bool:
        places = self._places
        *folders, name = path.split("/")
        rolling = places.rolling_files.match(name)
        if not (rolling or places.may_be_handoff(name)):
            return False
        if any(map(places.never_walked.match, folders)):
            return False
        numbered = any(map(str.isdigit, name))
        if among_handoffs or (numbered and any(map(places.folders.match, folders))):
            return True
        # `commands/handoff.md` defines a command. `commands/HANDOFF.md` is a note about some.
        if any(map(places.definition_folders.match, folders)):
            return bool(rolling and not name.islower()) or (numbered and places.is_named(name))
        return bool(rolling) or places.is_named(name) or any(map(places.folders.match, folders[1:]))


def _tracked_markdown(top: str) -> list[str]:
    with git.unless_refused():
        return [f"{top}/{name}" for name in git.index.tracked_markdown(git.Checkout(top))]
    return []
