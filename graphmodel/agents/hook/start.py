"""A session's start: sync what changed, then the briefing."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial

from graphmodel import git
from graphmodel.agents.graphs import NOTHING_YET, only_reads
from graphmodel.agents.hook import deadline
from graphmodel.agents.hook.events import FRAME
from graphmodel.agents.hook.notes import Synced, sync_notes
from graphmodel.agents.hook.projects import HookProject
from graphmodel.agents.hosts import Host
from graphmodel.diagnostics import GraphModelError
from graphmodel.engines.target import Location, Target, resolve
from graphmodel.graphs.kept import kept
from graphmodel.syncing.steps import SyncSteps

MOST_PROJECTS = 4

_LEAD = f"What earlier sessions wrote down in this project. {FRAME}"
_LEAD_CHARS = 500  # with a caveat
_CATCH_UP = "Each start reads on, and `graphmodel sync .` would finish at once."


def briefings(
    host: Host, projects: list[HookProject], size: int, until: float | None
) -> Iterator[str]:
    """Those with notes share `size`. If a sync fails or is late, they are of the graph as it is.

    Without `until`, a monotonic time, there is no sync.
    """
    steps = {it: SyncSteps(until) for it in projects if until and not only_reads(it.folder)}
    synced: dict[HookProject, Synced] = {}
    sync = deadline.within(
        until - time.monotonic() if until else None,
        lambda: synced.update((it, sync_notes(it, steps[it])) for it in steps),
    )
    is_late = sync.is_alive()
    caveats = {it: _caveat(synced.get(it), steps[it]) for it in steps}
    if len(projects) > 1:
        with_notes = [it for it in projects if caveats.get(it) or it.is_known()]
        projects = with_notes[:MOST_PROJECTS] or projects[:1]
    share = (size + _LEAD_CHARS) // len(projects) - _LEAD_CHARS
    host = host._replace(max_bytes=host.max_bytes // len(projects))
    for project in projects:
        make, caveat = partial(_briefing, host, project.folder, share), caveats.get(project)
        if is_late:
            text = _beside_the_sync(make, project.target)
        elif caveat or not (project in synced and synced[project].result):
            text = make(project.target)
        else:
            location, reader = resolve(project.target, create=True), f"{host.title} {share}"
            text = _kept(location, project.folder, reader, partial(make, project.target))
        if text:
            stale = f"\nThe notes on disk may be newer: {caveat}" if caveat else ""
            yield f"{_LEAD}{stale}\n\n{text}"
        elif caveat:  # or every session of this project would pass in silence
            yield f"graphmodel has no briefing for this project yet: {caveat}"
    sync.join()  # its last step has the rest of the hook's time to commit


def _kept(location: Location, project: str, reader: str, make: Callable[[], str]) -> str:
    with git.by_refs():
        return kept(location, f"{reader} {project}", time.strftime("%Y-%m-%d"), make)


def _caveat(synced: Synced | None, steps: SyncSteps) -> str:
    if synced and (fault := synced.first_error()):
        return f"the sync failed: {fault[:300]}"
    if steps.unread:
        return f"the sync had no time for {steps.unread:,} of the older files. {_CATCH_UP}"
    if not synced and steps.unread is None:
        return f"the sync is still reading, or waits for another process that writes. {_CATCH_UP}"
    return ""


def _beside_the_sync(make: Callable[[Target], str], target: Target) -> str:
    """In a process of its own, since here it would take turns with the sync's thread."""
    from graphmodel.child import Child

    with closing(Child(make)) as child:
        child.load()
        return child.call(target)


def _briefing(host: Host, project: str, size: int, target: Target) -> str:
    """Empty if the graph has nothing of the project."""
    from graphmodel.briefing.brief import briefing_of
    from graphmodel.sources.places import BRIEFING_MARK

    try:
        while True:
            text = briefing_of(project, size, target, host.instructions)
            if not 0 < host.max_bytes < len(text.encode()):
                return text.partition("\n")[2] if text.startswith(BRIEFING_MARK) else text
            size = len(text) * host.max_bytes // len(text.encode()) - 100
    except GraphModelError as cause:
        if cause.diagnostics[0].code not in NOTHING_YET:
            raise
        return ""
