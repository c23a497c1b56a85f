"""`hook`: which answers an event gets.

Each event loads only what it needs: the index, the sync or the briefing.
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
from graphmodel.agents.hook.deadline import leave, reported, within
from graphmodel.agents.hook.events import HookEvent, event_in, reply_of
from graphmodel.agents.hook.projects import HookProject, projects_of
from graphmodel.agents.hook.session import AgentSession
from graphmodel.agents.hook.turn import Turn
from graphmodel.agents.hosts import (
    AFTER_TOOL,
    COMPACTING,
    HOSTS,
    PROMPT,
    START,
    SUBAGENT,
    TOOL_FAILED,
    TURN_END,
    host_named,
)
from graphmodel.engines.target import Target
from graphmodel.files import slashed
from graphmodel.files.disk import stamp

JUST_SAVED_SECONDS = 60
# An agent takes 10,000 characters. With a tool's result, the other answers need room too.
BRIEFING_CHARS = {START: 9000, SUBAGENT: 4000, AFTER_TOOL: 6300, TOOL_FAILED: 6300}

_BRIEFED, _COMPACTED = "briefed", "compacted"
_MARKDOWN = r"""(?=['"]([^'"\n]{1,300}\.md)['"])|(?<![^\s"'`<>|;=()])([^\s"'`<>|;=()]+\.md)\b"""


def hook(agent: str, *, deadline: float = 10, target: Target | None = None) -> None:
    """Answer the event on stdin, on stdout, with what is ready after `deadline` seconds.

    Without a `target`, the graph is the one that `setup` chose for the project. A failure is not
    raised: it goes to stderr, and to the agent if it costs the briefing. If work is still running
    at the deadline, it ends the process.
    """
    host, events, parts, causes = host_named(agent), [], [], []

    def answer() -> None:
        if event := event_in(host, cast(BufferedIOBase, sys.stdin.buffer)):
            events.append(event)
            try:
                for part in _Answers(agent, event, target, deadline).parts():
                    parts.append(part)  # one at a time, since the next may be late
            except Exception as cause:
                causes.append(reported(cause))

    if within(deadline, answer).is_alive():
        causes.append(f"the graph gave no answer in {deadline:g} s")
    if causes and events and events[0].moment == START and not parts:
        parts.append(f"graphmodel has no briefing for this session: {causes[0][:600]}")
    if text := "\n\n".join(filter(None, parts)):
        try:
            print(reply_of(host, events[0], text), flush=True)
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
            self.told.start_afresh()
            self.told.is_first(_COMPACTED)
        elif moment == START:
            if self._is_second_copy():
                return
            if not self.event.is_resumed:
                self.told.start_afresh()
            self.told.is_first(_BRIEFED)
            yield from self._briefings(self.projects, self.half_time)
        elif moment == SUBAGENT:
            known = [it for it in self.projects if it.is_known()]
            if known and self.told.is_first(_BRIEFED):
                yield from self._briefings(known, None)
        elif moment != TURN_END:
            if moment == PROMPT:  # so the next start is no echo of the last
                self.session.keep("prompted", str(time.time()))
            if moment in (AFTER_TOOL, TOOL_FAILED) and self._lacks_briefing():
                yield from self._briefings(self.projects, self.half_time)
            yield next(filter(None, map(self._recall, self.projects)), "")
            if moment == AFTER_TOOL:
                yield from map(self._report_on_saved, self.projects)
        yield Turn(self.session, self.projects[0]).follow(self.event)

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
        return copies > 1 and self.session.is_echo(self.event.source, self.session.kept("prompted"))

    def _lacks_briefing(self) -> bool:
        may_lack = self.told.has(_COMPACTED) or not self.host.always_starts
        return may_lack and self.told.is_first(_BRIEFED)

    def _briefings(self, projects: list[HookProject], until: float | None) -> Iterator[str]:
        from graphmodel.agents.hook.start import briefings

        for text in briefings(self.host, projects, BRIEFING_CHARS[self.event.moment], until):
            yield text if self.told.is_first(text) else ""

    def _recall(self, project: HookProject) -> str:
        """What the notes say to a prompt, an edit, a command or its error."""
        event, is_new = self.event, partial(self.told.is_first, project.folder)
        output = "" if event.has_failed is False else event.output
        errors = [*cues.of_error(event.command, output, event.has_failed)]
        others = [*cues.of_prompt(event.prompt)]
        others += cues.of_command(event.command) if event.command and is_new(event.command) else ()
        for name in filter(is_new, project.names_of(event.edited)):
            others += cues.of_file(project.folder, name)
        if not (errors or others):
            return ""
        from graphmodel.agents.hook.recall import recall

        return (
            project.ask(lambda it: recall(it, errors, is_new) or recall(it, others, is_new)) or ""
        )

    def _report_on_saved(self, project: HookProject) -> str:
        if not (saved := self._saved(project)) or only_reads(project.folder):
            return ""
        from graphmodel.agents.hook.notes import sync_notes
        from graphmodel.syncing.steps import SyncSteps

        return sync_notes(project, SyncSteps(until=self.half_time)).report_on(saved)

    def _saved(self, project: HookProject) -> list[str]:
        """The project's Markdown files that were edited, or that a command has just written."""
        event = self.event
        words = re.findall(_MARKDOWN, event.command) if ".md" in event.command else ()
        named = (os.path.join(event.folder, word) for word in map("".join, words))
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
