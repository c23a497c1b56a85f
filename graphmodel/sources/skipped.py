"""Nothing is skipped in silence: why something that may be a handoff was not read."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from enum import Enum

from graphmodel import git
from graphmodel.diagnostics import Code, Diagnostic, Span
from graphmodel.files import slashed
from graphmodel.files.slashed import is_within
from graphmodel.files.text import escaped_path
from graphmodel.sources.places import Places, is_markdown

_NAME_IT = "name it as a root to read it, or `--exclude` it"
MAX_ENTRIES = 500  # of a larger folder, only these and what git tracks are seen


class Skip(Enum):
    COPY = (
        "this is a conflict copy or a backup",
        "merge and delete it, or rename it if it is a note",
    )
    FOREIGN = "git ignores this, and it looks like another project's", _NAME_IT
    FOLDER = "this folder is not searched, and holds what may be handoffs", _NAME_IT
    TEMPLATE = "this folder holds templates", _NAME_IT
    LINK = "this link is not followed, and leads to what may be handoffs", _NAME_IT
    NAME = "this is called like a template or an index", "rename it if it is a note"
    NO_RECORDS = "this is called like a handoff, but has no records", _NAME_IT
    OVERVIEW = "beside the other handoffs of its project, this may be an overview", _NAME_IT
    FORMAT = "only Markdown is read", "give it the ending `.md` if it is a note"

    def of(self, path: str) -> Diagnostic:
        reason, hint = self.value
        span = Span(escaped_path(path))
        # A copy may hold the newer text, so it needs a look.
        return Diagnostic(
            Code.SKIPPED,
            f"skipped: {reason}",
            span,
            hint,
            "warning" if self is Skip.COPY else "note",
        )


class Skipped:
    """What one search has passed by."""

    def __init__(self, places: Places) -> None:
        self._places = places
        self._reasons: dict[str, Skip] = {}
        self._unentered: dict[str, bool] = {}  # for each folder, whether a handoff folder holds it

    def add(self, path: str, why: Skip) -> None:
        self._reasons[path] = why

    def pass_by(self, entry: os.DirEntry[str], *, among_handoffs: bool) -> None:
        """A folder or a link, which is named only if it holds notes."""
        if not self._places.never_walked.match(entry.name) and os.path.isdir(entry):
            self._unentered[entry.path] = among_handoffs

    def not_ours(self) -> set[str]:
        """The places that hold no note of the project, spelled as in their warnings."""
        reasons = Skip.COPY, Skip.FOREIGN, Skip.TEMPLATE
        return {escaped_path(path) for path, why in self._reasons.items() if why in reasons}

    def named(self, is_read: Callable[[str], bool]) -> list[Diagnostic]:
        """Leaves out the files that were reached after all, in another way."""
        unsearched = Unsearched(self._places)
        for folder, among_handoffs in self._unentered.items():
            notes = unsearched.notes(folder, among_handoffs=among_handoffs)
            if not all(is_read(slashed.realpath(note)) for note in notes):
                is_template = self._places.template_folders.match(os.path.basename(folder))
                why = Skip.TEMPLATE if is_template else Skip.FOLDER
                self.add(folder, Skip.LINK if os.path.islink(folder) else why)
        return [why.of(path) for path, why in sorted(self._reasons.items()) if not is_read(path)]


def may_be_misnamed(name: str) -> bool:
    """README.md and `_template.md` say what they are. `_draft.md` and `7-index.md` do not."""
    if not is_markdown(name) or name[0] == ".":
        return False
    if name[0] == "_":
        return not name[1:].lower().startswith(("template", "index"))
    return any(digit in name for digit in "123456789")


def unless_named(warnings: Iterable[Diagnostic], roots: Sequence[str]) -> list[Diagnostic]:
    """What one root skips is read after all if another root names it."""
    named = [slashed.realpath(root) for root in roots]

    def is_named(path: str) -> bool:
        real = slashed.realpath(path)
        return any(is_within(root, real) for root in named)

    return [
        w for w in warnings if not (w.code is Code.SKIPPED and w.span and is_named(w.span.file))
    ]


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
