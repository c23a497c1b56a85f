"""Nothing is skipped in silence: why something that may be a handoff was not read."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from enum import Enum

from graphmodel.diagnostics import Code, Diagnostic, Span
from graphmodel.files import slashed
from graphmodel.files.slashed import is_within
from graphmodel.files.text import escaped_path
from graphmodel.sources.places import Places, is_markdown
from graphmodel.sources.unsearched import Unsearched

_NAME_IT = "name it as a root to read it, or `--exclude` it"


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
