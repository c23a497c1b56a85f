"""A session's start: sync what changed, then the briefing."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

from graphmodel.agents.hook import deadline
from graphmodel.agents.hook.quotes import FRAME
from graphmodel.agents.hosts import Host
from graphmodel.briefing.kept import Kept
from graphmodel.diagnostics import Code, GraphModelError
from graphmodel.engines.target import Target, resolve
from graphmodel.sources.places import BRIEFING_MARK

if TYPE_CHECKING:
    from graphmodel.agents.hook.notes import Synced

BRIEFING_CHARS = 9000

_NOTHING_YET = (Code.NO_GRAPH, Code.UNKNOWN_PROJECT)
_NO_TIME = "it had no time, and `graphmodel sync .` would finish it"
_NO_TIME_YET = (
    "graphmodel has no briefing for this project, as the first sync had no time. "
    "Running `graphmodel setup` again, in this folder, would finish it."
)


def at_start(
    host: Host, project: str, target: Target, is_known: bool, sync_seconds: float
) -> Iterator[str]:
    """Yields the text, and then prepares the later hooks.

    If the sync fails or takes too long, the briefing is of the graph as it stands.
    """
    location = resolve(target, create=True)
    kept = Kept(location, project, host.title)
    if text := kept.text():
        yield text
        return
    from graphmodel.agents.hook.notes import sync_notes

    synced: list[Synced] = []
    deadline.within(sync_seconds, lambda: synced.append(sync_notes(project, target, is_known)))
    problem = synced[0].first_error() if synced else _NO_TIME
    graph = kept.graph()
    if not (briefing := _briefing(host, project, target)):
        if not synced:  # or every session of a large project would pass in silence
            yield _NO_TIME_YET
        return
    behind = f"\nThe notes on disk may be newer, as their sync failed: {problem[:300]}"
    lead = f"What earlier sessions wrote down in this project. {FRAME}{behind if problem else ''}"
    yield (text := f"{lead}\n\n{briefing}")
    if not problem and (result := synced[0].result):
        kept.keep(text, graph, filter(os.path.exists, (result.model, *result.found)))


def _briefing(host: Host, project: str, target: Target) -> str:
    from graphmodel.briefing.brief import briefing_of

    size = BRIEFING_CHARS
    try:
        while True:
            text = briefing_of(project, size, target, host.instructions)
            if not 0 < host.max_bytes < len(text.encode()):
                return text.partition("\n")[2] if text.startswith(BRIEFING_MARK) else text
            size = len(text) * host.max_bytes // len(text.encode()) - 100
    except GraphModelError as cause:
        if cause.diagnostics[0].code not in _NOTHING_YET:
            raise
        return ""
