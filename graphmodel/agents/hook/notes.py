"""The sync at a session's start or after a save, and the briefing."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from graphmodel.agents.hook import deadline
from graphmodel.agents.hook.quotes import FRAME, MAX_CHARS
from graphmodel.agents.hosts import Host
from graphmodel.agents.syncing import sync_project
from graphmodel.diagnostics import Code, Diagnostic, GraphModelError
from graphmodel.engines.target import Target, resolve
from graphmodel.executor.results import WriteResult
from graphmodel.handoffs.find.places import BRIEFING_MARK
from graphmodel.recall.briefing.kept import kept_or_made
from graphmodel.text.credentials import mask

BRIEFING_CHARS = 9000
FAULT_CHARS = 350  # of what a start says about its sync

_NOTHING_YET = (Code.NO_GRAPH, Code.UNKNOWN_PROJECT)


class Notes:
    def __init__(self, project: str, target: dict[str, Any], is_known: bool) -> None:
        self._project, self._target, self._is_known = project, Target(**target), is_known

    def at_start(self, host: Host, sync_seconds: float) -> str:
        """The briefing, from the graph as it stands if the sync fails or takes too long."""
        faults: list[Diagnostic] = []
        in_time = deadline.within(sync_seconds, lambda: faults.extend(self._sync()[1]))
        errors = [fault for fault in faults if fault.severity == "error"]
        problem = "" if in_time else "it had no time, and `graphmodel sync .` would finish it"
        problem = self._line(errors[0])[:FAULT_CHARS] if errors else problem
        try:
            text = self._briefing(BRIEFING_CHARS)
            while host.max_bytes and (size := len(text.encode())) > host.max_bytes:
                text = self._briefing(len(text) * host.max_bytes // size - 100)
        except GraphModelError as cause:
            if cause.diagnostics[0].code not in _NOTHING_YET:
                raise
            return ""
        if text.startswith(BRIEFING_MARK):
            text = text.partition("\n")[2]
        behind = f"\nThe notes on disk may be newer, as their sync failed: {problem}" * bool(
            problem
        )
        return f"What earlier sessions wrote down in this project. {FRAME}{behind}\n\n{text}"

    def after_saving(self, paths: Sequence[str]) -> str:
        """What could not be read of these files, if they are notes."""
        result, faults = self._sync()
        lines = [self._line(it) for it in faults if it.span and it.span.file in paths]
        if result:
            lines += (line for path in paths for line in self._unread(path, result))
        text = lead = "graphmodel could not read all that was saved:"
        for line in dict.fromkeys(lines):
            text += f"\n- {line[:400]}" * (len(text) + len(line[:400]) < MAX_CHARS - 2)
        return "" if text == lead else text

    def _sync(self) -> tuple[WriteResult | None, Iterable[Diagnostic]]:
        try:
            result = sync_project(self._project, self._target, is_known=self._is_known)
        except GraphModelError as cause:
            return None, cause.diagnostics
        return result, (*result.errors, *result.warnings) if result else ()

    def _briefing(self, size: int) -> str:
        def make() -> str:
            from graphmodel.recall.briefing.brief import briefing_of

            return briefing_of(self._project, size, self._target)

        return kept_or_made(resolve(self._target, create=True), self._project, size, make)

    def _unread(self, path: str, result: WriteResult) -> Iterator[str]:
        is_note = any(it in (path, os.path.dirname(path)) for it in result.found)
        if not (is_note and result.handoffs.changed and result.model):
            return
        from graphmodel.handoffs.markdown.records import UNKNOWN_HEADING
        from graphmodel.modelling.read import read

        with suppress(GraphModelError):  # the sync has reported it
            unknown = [
                f"“{it['heading']}” (line {it['line']})"
                for it in read(path, model=result.model).skipped_sections
                if it["reason"] == UNKNOWN_HEADING
            ]
            if unknown:
                yield mask(
                    f"{os.path.relpath(path, self._project)}: no record came from "
                    f"{', '.join(unknown[:6])}. Search still finds that text."
                )

    def _line(self, fault: Diagnostic) -> str:
        return mask(" ".join(str(fault).replace(os.path.join(self._project, ""), "").split()))
