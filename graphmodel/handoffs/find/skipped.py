"""Nothing is skipped in silence: why something that may be a handoff was not read."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from enum import Enum

from graphmodel.diagnostics import Code, Diagnostic, Span
from graphmodel.handoffs.find.exclusions import is_within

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

    def is_reason_of(self, diagnostic: Diagnostic) -> bool:
        return diagnostic.message.endswith(self.value[0])

    def of(self, path: str) -> Diagnostic:
        reason, hint = self.value
        span = Span(os.fsencode(path).decode(errors="backslashreplace"))
        # A copy may hold the newer text, so it needs a look.
        return Diagnostic(
            Code.SKIPPED,
            f"skipped: {reason}",
            span,
            hint,
            "warning" if self is Skip.COPY else "note",
        )


def unless_named(warnings: Iterable[Diagnostic], roots: Sequence[str]) -> list[Diagnostic]:
    """What one root skips is read after all if another root names it."""
    named = [os.path.realpath(root) for root in roots]

    def is_named(path: str) -> bool:
        real = os.path.realpath(path)
        return any(is_within(root, real) for root in named)

    return [
        w for w in warnings if not (w.code is Code.SKIPPED and w.span and is_named(w.span.file))
    ]
