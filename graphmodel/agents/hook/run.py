"""`hook`: which answers an event gets.

Most events need only the index, so what syncs or writes a briefing is imported where it is used.
"""

from __future__ import annotations

import os
import re
import sys
import time
from collections.abc import Iterator
from functools import partial
from io import BufferedIOBase
from typing import cast

from graphmodel.agents.graphs import only_reads
from graphmodel.agents.hook import cues
from graphmodel.agents.hook.deadline import leave, within
from graphmodel.agents.hook.events import HookEvent, event_in, reply_of
from graphmodel.agents.hook.projects import Project, projects_of
from graphmodel.agents.hook.recall import inert, recall
from graphmodel.agents.hook.session import AgentSession
from graphmodel.agents.hosts import (
    AFTER_TOOL,
    COMPACTING,
    HOSTS,
    START,
    SUBAGENT,
    TOOL_FAILED,
    TURN_END,
    host_named,
)
from graphmodel.engines.target import Target
from graphmodel.files import slashed
from graphmodel.files.stamps import stamp
from graphmodel.searching.matches import SearchIndex

JUST_SAVED_SECONDS = 60

_BRIEFED, _COMPACTED = "briefed", "compacted"


def hook(agent: str, *, deadline: float = 10, target: Target | None = None) -> None:
    """Answer the event on stdin, on stdout, with what is ready after `deadline` seconds.

    Without a `target`, the graph is the one that `setup` chose for the project. A failure goes to
    stderr and is not raised. If work is still running at the deadline, it ends the process.
    """
    host, events, parts = host_named(agent), [], []

    def answer() -> None:
        if event := event_in(host, cast(BufferedIOBase, sys.stdin.buffer)):
            events.append(event)
            for part in _Answers(agent, event, target, deadline).parts():
                parts.append(part)  # one at a time, since the next may be late

    within(deadline, answer)
    if text := "\n\n".join(filter(None, parts)):
        try:
            print(reply_of(host, events[0], inert(text)), flush=True)
        except OSError:  # the agent no longer listens
            os._exit(0)
    leave()


class _Answers:
    def __init__(self, agent: str, event: HookEvent, target: Target | None, seconds: float) -> None:
        self.agent, self.host, self.event = agent, HOSTS[agent], event
        self.half_time = time.monotonic() + seconds / 2
        # The first is shared with subagents. The second is one context, which a compaction empties.
        self.session = AgentSession(f"{agent} {event.session}")
        self.told = AgentSession(f"{agent} {event.session} {event.subagent}")
        self.projects = projects_of(self.host, event, self.session, target)

    def parts(self) -> Iterator[str]:
        moment = self.event.moment
        if not self.projects:
            return
        if moment == COMPACTING:
            self.told.is_first(_COMPACTED)
        elif moment == START:
            if not self._is_second_copy():
                yield from self._briefing()
        elif moment == SUBAGENT:
            if self.told.is_first(_BRIEFED):
                yield from self._briefing()
        elif moment != TURN_END:
            if moment in (AFTER_TOOL, TOOL_FAILED) and self._lacks_briefing():
                yield from self._briefing()
            yield next(filter(None, map(self._recall, self.projects)), "")
            if moment == AFTER_TOOL:
                yield from map(self._report_on_saved, self.projects)

    def _is_second_copy(self) -> bool:
        """An agent may run the hook of the user's settings, and that of the project's too."""
        files = [
            os.path.join(self.host.user_folder(), self.host.hooks),
            *(f"{it.folder}/{name}" for it in self.projects for name in self.host.hook_files()),
        ]
        copies = 0
        for file in filter(os.path.isfile, files):
            with open(file, "rb") as opened:
                copies += f" hook {self.agent}".encode() in opened.read()
        return copies > 1 and self.session.is_echo(self.event.source)

    def _lacks_briefing(self) -> bool:
        if self.told.has(_COMPACTED):
            return True
        return not self.host.always_starts and self.told.is_first(_BRIEFED)

    def _briefing(self) -> Iterator[str]:
        from graphmodel.agents.hook.start import at_start

        if not self.event.is_resumed:
            self.told.start_afresh()
        self.told.is_first(_BRIEFED)
        project = next(filter(Project.is_known, self.projects), None)
        first = project or self.projects[0]
        texts = at_start(self.host, first.folder, first.target, bool(project), self.half_time)
        return filter(self.told.is_first, texts)

    def _recall(self, project: Project) -> str:
        """What the notes say to a prompt, an edit, a command or its error."""
        event, is_new = self.event, partial(self.told.is_first, project.folder)
        output = "" if event.has_failed is False else event.output
        errors = [*cues.of_error(event.command, output, event.has_failed)]
        others = [*cues.of_prompt(event.prompt)]
        others += cues.of_command(event.command) if event.command and is_new(event.command) else ()
        for name in filter(is_new, project.names_of(event.edited)):
            others += cues.of_file(project.folder, name)

        def ask(index: SearchIndex) -> str:
            return recall(index, errors, is_new) or recall(index, others, is_new)

        return (project.ask(ask) if errors or others else None) or ""

    def _report_on_saved(self, project: Project) -> str:
        if not (saved := self._saved(project)) or only_reads(project.folder):
            return ""
        from graphmodel.agents.hook.notes import sync_notes
        from graphmodel.syncing.steps import SyncSteps

        steps = SyncSteps(until=self.half_time)
        synced = sync_notes(project.folder, project.target, project.is_known(), steps)
        return synced.report_on(saved)

    def _saved(self, project: Project) -> list[str]:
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
            and slashed.is_within(path, project.folder)
            and self.told.is_first(path, stamp(path))
        ]
