"""The projects that answer an event: those of its session, wherever the agent has gone since."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, TypeVar

from graphmodel import git
from graphmodel.agents.graphs import NOTHING_YET, graph_for
from graphmodel.agents.hook.events import HookEvent
from graphmodel.agents.hook.session import AgentSession
from graphmodel.agents.hosts import START, Host
from graphmodel.diagnostics import GraphModelError
from graphmodel.engines.target import Target, resolve
from graphmodel.files import slashed
from graphmodel.files.slashed import is_within

if TYPE_CHECKING:
    from graphmodel.searching.matches import SearchIndex

T = TypeVar("T")


class HookProject:
    def __init__(self, folder: str, target: Target | None) -> None:
        self.folder, self.target = folder, target or graph_for(folder)

    def names_of(self, paths: Iterable[str]) -> list[str]:
        """Those that lie in this project, from its folder."""
        return [slashed.relpath(it, self.folder) for it in paths if is_within(it, self.folder)]

    def ask(self, work: Callable[[SearchIndex], T]) -> T | None:
        """Of this project's notes alone, masked. None if the graph has none."""
        # Many events ask nothing, and these take a third of a hook's time.
        from graphmodel.answers.projects import narrowed
        from graphmodel.searching.current import with_index
        from graphmodel.searching.matches import Filters, SearchIndex

        location = narrowed(resolve(self.target, create=True), self.folder)
        filters = Filters(self.folder, mask=True)
        try:
            return with_index(location, lambda store: work(SearchIndex(store, filters)))
        except GraphModelError as cause:
            if cause.diagnostics[0].code not in NOTHING_YET:
                raise
            return None

    def is_known(self) -> bool:
        return bool(self.ask(lambda _: True))


def projects_of(
    host: Host, event: HookEvent, session: AgentSession, target: Target | None
) -> list[HookProject]:
    """The one in which the event happens leads. `session` must outlast a compaction."""
    if event.moment == START and event.source != "compact":
        session.keep("folder", event.folder)
    roots = event.roots or [session.kept("folder") or event.folder]
    opened = [*dict.fromkeys(filter(None, (_project_at(host, it, it) for it in roots)))]
    place = os.path.dirname(event.edited[0]) if event.edited else event.folder
    here = _project_at(host, place, "" if opened else event.folder)
    opened.sort(key=lambda it: not is_within(place, it))
    if not here or here in opened:
        return [HookProject(it, target) for it in opened]
    # Another worktree stands for the one that was opened.
    others = [it for it in opened if git.in_main_worktree(it) != git.in_main_worktree(here)]
    project, projects = HookProject(here, target), [HookProject(it, target) for it in others]
    if not opened or others != opened or (is_within(here, opened[0]) and project.is_known()):
        return [project, *projects]
    return projects


def _project_at(host: Host, folder: str, otherwise: str) -> str:
    """The nearest folder with a repository or this agent's hooks. A home or a disk is none."""
    home = slashed.realpath(os.path.expanduser("~"))
    marks = git.FOLDER, *host.hook_files()
    while folder not in (home, above := os.path.dirname(folder)):
        if any(os.path.lexists(os.path.join(folder, mark)) for mark in marks):
            return folder
        folder = above
    return "" if otherwise in (home, os.path.dirname(otherwise)) else otherwise
