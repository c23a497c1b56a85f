"""`forget`: remove one project from a graph. Its files are neither read nor changed."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from graphmodel import diagnostics
from graphmodel.diagnostics import Code, GraphModelError, Span, error
from graphmodel.engines.target import Location, Target, resolve
from graphmodel.files import slashed
from graphmodel.files.paths import StrPath
from graphmodel.files.slashed import folded, is_within
from graphmodel.git import top_of
from graphmodel.sources import register
from graphmodel.sources.belonging import is_path, nearest, project_at
from graphmodel.store.entry import Request
from graphmodel.store.store import Store, StoredFile
from graphmodel.syncing import traces
from graphmodel.syncing.baseline import Baseline, by_project
from graphmodel.syncing.queuefile import queue_of
from graphmodel.syncing.results import Progress, WriteResult
from graphmodel.syncing.writer import Options, Work, Writer


def forget(
    project: StrPath,
    *,
    target: Target | None = None,
    dry_run: bool = False,
    batch: int | None = None,
    mask: bool = True,
    progress: Progress | None = None,
) -> WriteResult:
    """Remove a project's handoffs, and all that only they assert.

    `project` is a canonical `project_id`, a technical id, or a folder, which need not exist any
    more. A `Path` is always a folder. A folder stands for the same one in every checkout.
    """
    if not os.fspath(project) or "\0" in os.fspath(project):
        hint = "`graphmodel status` lists the projects"
        raise error(Code.BAD_USAGE, "the project's name is empty or not text", None, hint)
    location = resolve(target)
    writer = Writer(location, Options(dry_run=dry_run, batch=batch, progress=progress, mask=mask))

    def look(store: Store) -> tuple[Baseline, list[StoredFile]]:
        baseline = Baseline.read(store, None, handoffs=True)
        return baseline, _select(project, by_project(store), store.settings, location)

    with writer.connected(must_exist=True):
        while True:
            baseline, doomed = writer.read(look)
            ids = {handoff.id for handoff in doomed}
            projects = writer.read(by_project)
            names = [name for name in projects if any(it.id in ids for it in projects[name])]
            work = Work(
                Request(removed=[handoff.id for handoff in doomed], lenient=True),
                found=Counter(handoff.address for handoff in doomed),
                settings=register.forgotten(
                    baseline.settings,
                    {it.folder for it in doomed},
                    {it.folder for it in set(baseline.handoffs or ()).difference(doomed)},
                ),
            )
            # Before, in case this is killed; and after, in case a briefing was written meanwhile.
            if not dry_run:
                _unqueue(doomed, location)
                traces.of_projects(location, names)
            if result := writer.write(baseline, work):
                if not dry_run:
                    traces.of_projects(location, names)
                return result


def _select(
    project: StrPath,
    projects: Mapping[str, list[StoredFile]],
    settings: Mapping[str, Any],
    location: Location,
) -> list[StoredFile]:
    """What is deleted must be what was meant, so a name with two readings is refused."""
    given = os.fspath(project)
    stored = [handoff for handoffs in projects.values() for handoff in handoffs]
    folder = slashed.realpath(os.path.expanduser(given))
    exact = [h for h in stored if str(h.address) == folder]
    inside = exact or [h for h in stored if Path(h.folder).is_relative_to(folder)]
    if isinstance(project, str):
        named = [h for name in projects if folded(name) == folded(given) for h in projects[name]]
        if named := named or [h for h in stored if h.collection_id == given.lower()]:
            if set(inside) - set(named):
                message = f"`{given}` is a project's id, and also a folder with other handoffs"
                hint = f"write `./{given}` for the folder, or run this from another folder"
                raise error(Code.BAD_USAGE, message, None, hint)
            return named
    if os.path.exists(folder) and (inside or not isinstance(project, str) or is_path(given)):
        # Naming a folder twice must not remove the rest of its project; `.` is the project.
        places = project_at(folder, {h.address for h in stored}, register.load(settings))
        ours = {it for it, place in places.items() if is_within(place, folder)}
        if not (ours or inside) and Path(given) == Path():
            ours = nearest(folder, places)
        if ours and (top_of(folder) or not inside):
            inside = [h for h in stored if h.address in ours and (not exact or _alike(h, exact[0]))]
    if not inside:
        meant = diagnostics.nearest(given, projects)
        hint = f"did you mean `{meant}`?" if meant else "`graphmodel status` lists what it holds"
        message = f"{location} holds no project or folder `{given}`"
        raise error(Code.UNKNOWN_PROJECT, message, None, hint)
    ids = {handoff.id for handoff in inside}
    names = [name for name, handoffs in projects.items() if any(h.id in ids for h in handoffs)]
    if len(names) > 1 and not exact:
        message = f"this holds {len(names)} projects, so nothing was removed"
        hint = f"name one of them: {', '.join(names[:8])}{', …' * (len(names) > 8)}"
        raise error(Code.BAD_USAGE, message, Span(folder), hint)
    return inside


def _alike(one: StoredFile, other: StoredFile) -> bool:
    return one.address == other.address or one.collection_id == other.collection_id


def _unqueue(doomed: Sequence[StoredFile], location: Location) -> None:
    """Or a retry would bring them back."""
    folders = {Path(handoff.folder) for handoff in doomed if not handoff.set_name}
    with suppress(GraphModelError):  # `status` and the queue's own verbs report its faults
        queue = queue_of(location)
        if any(not folders.isdisjoint(Path(entry).parents) for entry in queue.pending()):
            with queue.locked():
                queue.write([it for it in queue.entries() if folders.isdisjoint(Path(it).parents)])
