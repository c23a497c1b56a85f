"""What the user asked a write of Markdown to do."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from graphmodel.diagnostics import Diagnostic
from graphmodel.files import disk
from graphmodel.files.text import unreadable
from graphmodel.syncing.steps import SyncSteps


@dataclass(frozen=True)
class Job:
    """What the user asked for."""

    verb: Literal["sync", "import", "reconcile", "rebuild"]
    roots: Sequence[str]
    git_history: bool | None = None
    prune: bool = False
    keep_going: bool = False
    exclude: Sequence[str] = ()
    no_exclude: Sequence[str] = ()
    inherited: Mapping[str, Any] | None = None  # the settings of a graph whose exclusions hold
    steps: SyncSteps | None = None  # without them it is one transaction


def missing_roots(job: Job) -> Iterator[Diagnostic]:
    """Found before connecting, unless they may be there to prune or be in git."""
    names_a_file = any(
        root.lower().endswith(".md") and disk.isdir(os.path.dirname(root) or ".")
        for root in job.roots
    )
    if job.prune or (names_a_file and job.git_history is not False):
        return
    for root in job.roots:
        try:
            disk.stat(root)
        except OSError as cause:
            yield from unreadable(root, cause).diagnostics
