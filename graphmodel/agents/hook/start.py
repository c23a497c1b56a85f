"""A session's start: sync what changed, then the briefing."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial

from graphmodel.agents.graphs import only_reads
from graphmodel.agents.hook import deadline
from graphmodel.agents.hook.notes import Synced, sync_notes
from graphmodel.agents.hook.recall import FRAME
from graphmodel.agents.hosts import Host
from graphmodel.briefing.kept import kept
from graphmodel.child import Child
from graphmodel.diagnostics import Code, GraphModelError
from graphmodel.engines.target import Target, resolve
from graphmodel.sources.places import BRIEFING_MARK
from graphmodel.syncing.steps import SyncSteps

BRIEFING_CHARS = 9000

_LEAD = f"What earlier sessions wrote down in this project. {FRAME}"
_NOTHING_YET = (Code.NO_GRAPH, Code.UNKNOWN_PROJECT)
_CATCH_UP = "Each start reads on, and `graphmodel sync .` would finish at once."
_NO_TIME_YET = (
    "graphmodel has no briefing for this project yet, as the first sync had no time. "
    "Running `graphmodel setup` again, in this folder, would finish it."
)


def at_start(
    host: Host, project: str, target: Target, is_known: bool, sync_until: float
) -> Iterator[str]:
    """If the sync fails or takes too long, the briefing is of the graph as it stands."""
    make = partial(_briefing, host, project)
    if only_reads(project):
        if text := make(target):
            yield f"{_LEAD}\n\n{text}"
        return
    synced: list[Synced] = []
    steps = SyncSteps(sync_until)
    sync = deadline.within(
        sync_until - time.monotonic(),
        lambda: synced.append(sync_notes(project, target, is_known, steps)),
    )
    is_late, caveat = sync.is_alive(), _caveat(synced, steps)
    if is_late:
        text = _beside_the_sync(make, target)
    elif caveat or not (synced and synced[0].result):
        text = make(target)
    else:
        text = kept(resolve(target, create=True), project, host.title, partial(make, target))
    if text:
        yield f"{_LEAD}{caveat}\n\n{text}"
    elif is_late:  # or every session of a large project would pass in silence
        yield _NO_TIME_YET
    sync.join()  # its last step has the rest of the hook's time to commit


def _caveat(synced: list[Synced], steps: SyncSteps) -> str:
    if synced and (fault := synced[0].first_error()):
        return f"\nThe notes on disk may be newer, as their sync failed: {fault[:300]}"
    if steps.unread:
        return f"\nThe sync had no time for {steps.unread:,} of the older files. {_CATCH_UP}"
    if not synced and steps.unread is None:
        return f"\nThe notes on disk may be newer, as their sync had no time. {_CATCH_UP}"
    return ""


def _beside_the_sync(make: Callable[[Target], str], target: Target) -> str:
    """In a process of its own, since here it would take turns with the sync's thread."""
    with closing(Child(make)) as child:
        child.load()
        return child.call(target)


def _briefing(host: Host, project: str, target: Target) -> str:
    """Empty if the graph has nothing of the project."""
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
