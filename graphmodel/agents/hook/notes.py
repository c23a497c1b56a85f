"""A hook's sync, and what it could not read."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from graphmodel.agents.hook.deadline import reported
from graphmodel.agents.hook.events import MAX_CHARS
from graphmodel.agents.hook.projects import HookProject
from graphmodel.diagnostics import Diagnostic, GraphModelError
from graphmodel.engines.target import resolve
from graphmodel.files import slashed
from graphmodel.git import top_of
from graphmodel.syncing.idle import unless_idle
from graphmodel.syncing.results import WriteResult
from graphmodel.syncing.steps import SyncSteps
from graphmodel.text.exits import shown

if TYPE_CHECKING:  # a start with nothing to sync loads no reader
    from graphmodel.handoffs.handoff import Handoff


class Synced(NamedTuple):
    project: str
    result: WriteResult | None
    faults: Sequence[Diagnostic]
    crash: str = ""  # what ended it without a diagnostic

    def first_error(self) -> str:
        """Of another project, which a sync may rename, it says nothing."""
        for fault in (it for it in self.faults if it.severity == "error"):
            top = top_of(fault.span.file) if fault.span else None
            is_ours = top in (None, self.project)
            return self._line(fault) if is_ours else "`graphmodel status` says why"
        return self.crash

    def report_on(self, paths: Sequence[str]) -> str:
        """Empty if these files are no notes, or were read whole."""
        lines = [self._line(it) for it in self.faults if it.span and it.span.file in paths]
        lines += (line for path in paths for line in self._unread(path))
        text = lead = "What graphmodel found as it read the saved note:"
        for line in dict.fromkeys(f"\n- {line[:400]}" for line in lines):
            text += line if len(text) + len(line) <= MAX_CHARS else ""
        return "" if text == lead else text

    def _unread(self, path: str) -> Iterator[str]:
        result = self.result
        if not (result and result.model and {path, os.path.dirname(path)} & result.found.keys()):
            return
        from graphmodel.modelling.load import load_model
        from graphmodel.modelling.reader import MarkdownReader

        with suppress(GraphModelError):  # the sync has reported it
            note = MarkdownReader(load_model(result.model, []), []).read_one(path)
            if headings := ", ".join(f"“{it}” (line {at})" for at, it in without_role(note)[:6]):
                file = slashed.relpath(path, self.project)
                yield shown(f"{file}: no record came from {headings}; search still finds the text")

    def _line(self, fault: Diagnostic) -> str:
        return shown(" ".join(str(fault).replace(f"{self.project}/", "").split()))


def without_role(note: Handoff) -> list[tuple[int, str]]:
    """The line and heading of each section that gives no records, and has no place of its own."""
    from graphmodel.handoffs.body.records import UNKNOWN_HEADING

    placed = {it.line_start for it in note.passages if it.role}
    unknown = (it for it in note.skipped if it.reason == UNKNOWN_HEADING)
    return [(it.line, it.heading) for it in unknown if it.line not in placed]


def sync_notes(project: HookProject, steps: SyncSteps) -> Synced:
    def sync() -> WriteResult | None:
        from graphmodel.agents.syncing import sync_project

        return sync_project(folder, project.target, is_known=project.is_known(), steps=steps)

    folder = project.folder
    try:
        result = unless_idle(resolve(project.target, create=True), folder, None, sync)
    except GraphModelError as cause:
        return Synced(folder, None, cause.diagnostics)
    except Exception as cause:  # the graph as it stands is still worth a briefing
        return Synced(folder, None, (), reported(cause))
    return Synced(folder, result, (*result.errors, *result.warnings) if result else ())
