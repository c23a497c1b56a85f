"""`hook`: which answers an event gets.

Most events need only the index, so what syncs or writes a briefing is imported where it is used.
"""

from __future__ import annotations

import os
import re
import sys
import time
from collections.abc import Callable, Iterator
from functools import cached_property

import apsw

from graphmodel import git
from graphmodel.agents.graphs import graph_for, only_reads
from graphmodel.agents.hook import quotes
from graphmodel.agents.hook.deadline import leave, within
from graphmodel.agents.hook.errors import notes_that_saw, seems_failed
from graphmodel.agents.hook.events import HookEvent, event_of, reply_of
from graphmodel.agents.hook.files import about_file
from graphmodel.agents.hook.quotes import MAX_CHARS, Quotation
from graphmodel.agents.hook.session import AgentSession
from graphmodel.agents.hosts import BEFORE_TOOL, COMPACTING, HOSTS, START, host_named
from graphmodel.answers.projects import matching, narrowed
from graphmodel.diagnostics import Code, GraphModelError
from graphmodel.engines.target import Location, Target, resolve
from graphmodel.files import slashed
from graphmodel.files.slashed import is_within
from graphmodel.files.stamps import stamp
from graphmodel.searching.current import T, Work, with_index
from graphmodel.searching.matches import Filters, IndexedCollection, SearchIndex
from graphmodel.searching.tables import State
from graphmodel.sources import register

MAX_EVENT_BYTES = 64 * 2**20
JUST_SAVED_SECONDS = 60

_COMPACTED = "compacted"


def hook(agent: str, *, deadline: float = 10, target: Target | None = None) -> None:
    """Answer the event on stdin, on stdout, with what is ready after `deadline` seconds.

    Without a `target`, the graph is the one that `setup` chose for the project. A failure goes to
    stderr and is not raised. If work is still running at the deadline, it ends the process.
    """
    host, events, parts = host_named(agent), [], []

    def answer() -> None:
        if event := event_of(host, sys.stdin.buffer.read(MAX_EVENT_BYTES)):
            events.append(event)
            for part in _Answers(agent, event, target, deadline).parts():
                parts.append(part)  # one at a time, since the next may be late

    within(deadline, answer)
    if text := "\n\n".join(filter(None, parts)):
        try:
            print(reply_of(host, events[0], quotes.inert(text)), flush=True)
        except OSError:  # the agent no longer listens
            os._exit(0)
    leave()


class _Answers:
    def __init__(self, agent: str, event: HookEvent, target: Target | None, seconds: float) -> None:
        self.host, self.event, self.seconds = HOSTS[agent], event, seconds
        self.session = AgentSession(f"{agent} {event.session}")
        self.home = slashed.realpath(os.path.expanduser("~"))
        self.project = self._project_of(event.folder)
        self.target = target or graph_for(self.project)

    @cached_property
    def location(self) -> Location:
        return narrowed(resolve(self.target, create=True), self.project)

    def parts(self) -> Iterator[str]:
        event, session = self.event, self.session
        if self.project in (self.home, os.path.dirname(self.project)):
            return  # no project, and too much to search
        if event.moment == COMPACTING:
            session.is_first(_COMPACTED)
            return
        if event.moment == START or session.has(_COMPACTED):
            if not event.is_resumed:
                session.start_afresh()
            yield from self._briefing()
            return  # it leaves no room
        if event.edited:
            yield self._about_files()
        if event.has_failed is not False:
            yield self._about_error()
        if (
            event.moment != BEFORE_TOOL
            and (saved := self._saved())
            and not only_reads(self.project)
        ):
            from graphmodel.agents.hook.notes import sync_notes
            from graphmodel.syncing.steps import SyncSteps

            steps = SyncSteps(until=time.monotonic() + self.seconds / 2)
            yield sync_notes(self.project, self.target, self._is_known(), steps).report_on(saved)

    def _briefing(self) -> Iterator[str]:
        half_time = time.monotonic() + self.seconds / 2
        from graphmodel.agents.hook.start import at_start

        texts = at_start(self.host, self.project, self.target, self._is_known(), half_time)
        return filter(self.session.is_first, texts)

    def _about_files(self) -> str:
        by_project: dict[str, list[str]] = {}
        for path in filter(self.session.is_first, self.event.edited):
            project = self._project_of(os.path.dirname(path))
            if path.startswith(f"{project}/"):
                name = slashed.relpath(path, project)
                by_project.setdefault(project, []).append(name)
        if not by_project:
            return ""
        project, names = next(iter(by_project.items()))
        named: list[str] = []

        def find(index: SearchIndex, state: State) -> list[Quotation]:
            found = {name: its for name in names if (its := about_file(index, state, name))}
            named[:] = found
            turns = sorted((at, it) for its in found.values() for at, it in enumerate(its))
            return list({quote.source: quote for _, quote in turns}.values())

        found = self._ask(project, find)
        lead = f"This project's notes name {', '.join(named)[:200]}."
        return quotes.quoted(lead, found, project, 500 if len(found) < 3 else 330, MAX_CHARS)

    def _about_error(self) -> str:
        event = self.event
        if not (event.has_failed or seems_failed(event.command, event.output)):
            return ""
        found = self._ask(
            self.project, lambda index, state: notes_that_saw(index, state, event.output)
        )
        new = [quote for quote in found[:2] if self.session.is_first(quote.source)]
        lead = "This project's notes have seen this error, or one like it."
        return quotes.quoted(lead, new, self.project, 1100 // (len(new) or 1), MAX_CHARS)

    def _saved(self) -> list[str]:
        """The project's Markdown files that were edited, or that a command has just written."""
        event = self.event
        words = re.findall(r"[^\s\"'`<>|;=()]+", event.command) if ".md" in event.command else ()
        named = (os.path.join(event.folder, word) for word in words if word.endswith(".md"))
        since = (time.time() - JUST_SAVED_SECONDS) * 10**9
        written = [
            slashed.realpath(path) for path in named if (it := stamp(path)) and max(it[2:]) > since
        ]
        return [
            path
            for path in (*event.edited, *written)
            if path.lower().endswith((".md", ".markdown"))
            and path.startswith(f"{self.project}/")
            and self.session.is_first(path, stamp(path))
        ]

    def _ask(
        self, project: str, find: Callable[[SearchIndex, State], list[Quotation]]
    ) -> list[Quotation]:
        def work(db: apsw.Connection, state: State) -> list[Quotation]:
            theirs, ours = _notes_of(project, state), _notes_of(self.project, state)
            # An agent that works above several projects may edit in each of them.
            is_below = not git.top_of(self.project) and is_within(project, self.project)
            if not theirs or not (theirs <= ours or is_below):
                return []
            filters = Filters(project, mask=True)
            return find(SearchIndex(db, state, filters), state)

        return self._in_index(work) or []

    def _is_known(self) -> bool:
        return bool(self._in_index(lambda _, state: _notes_of(self.project, state)))

    def _in_index(self, work: Work[T]) -> T | None:
        """None if there is no graph yet."""
        try:
            return with_index(self.location, work)
        except GraphModelError as cause:
            if cause.diagnostics[0].code is not Code.NO_GRAPH:
                raise
            return None

    def _project_of(self, start: str) -> str:
        """The nearest folder with a repository or this agent's hooks; else where the agent is."""
        folder = start
        files = filter(None, (self.host.hooks, self.host.personal_hooks))
        marks = git.FOLDER, *(os.path.join(self.host.folder, file) for file in files)
        while folder not in (self.home, above := os.path.dirname(folder)):
            if any(os.path.lexists(os.path.join(folder, mark)) for mark in marks):
                return folder
            folder = above
        return self.event.folder


def _notes_of(folder: str, state: State) -> set[IndexedCollection]:
    origins = [IndexedCollection(*each) for each in state["origins"]]
    return set(matching(folder, origins, register.load(state["register"])))
