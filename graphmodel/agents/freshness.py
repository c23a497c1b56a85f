"""Notes for a reply whose source is behind: the graph behind the disk, or a file the graph."""

from __future__ import annotations

import os
import time
from functools import partial
from pathlib import Path
from typing import NamedTuple

from graphmodel.answers.memory import Memory, locate, recall
from graphmodel.answers.projects import narrowed
from graphmodel.answers.results import counted
from graphmodel.answers.selection import Selection
from graphmodel.briefing.origin import name_of, origin_of
from graphmodel.diagnostics import Code, GraphModelError
from graphmodel.engines.target import Target
from graphmodel.files.text import read_text
from graphmodel.graphs.graph import open_graph
from graphmodel.modelling.reader import MarkdownReader
from graphmodel.syncing.faults import written_by
from graphmodel.syncing.sync import sync

MOST_KEPT = 64  # projects whose last comparison is remembered
SLOW_SECONDS = 0.25  # a comparison that takes longer stands for ten times as long as it took


class _Comparison(NamedTuple):
    commit: str
    roots: list[str]
    notes: list[str]
    until: float


class Disk:
    """Asks a dry `sync` what it would change."""

    def __init__(self, target: Target | None) -> None:
        self._target = target
        self._last: dict[str | None, _Comparison] = {}

    def notes(self, project: str | None) -> list[str]:
        """Empty if the graph is up to date, or its notes are not on this machine."""
        if len(self._last) > MOST_KEPT:
            self._last = {}
        try:
            commit, last = _commit_of(self._target, project), self._last.get(project)
            if last is None or last.commit != commit:
                roots = recall(self._target, Selection(project=project), False, _roots_of)
                last = _Comparison(commit, roots, [], 0)
        except GraphModelError:
            return []
        if time.monotonic() >= last.until:
            started = time.thread_time()
            notes = self._compare(last.roots)
            took = time.thread_time() - started
            until = time.monotonic() + 10 * took if took > SLOW_SECONDS else 0
            last = self._last[project] = last._replace(notes=notes, until=until)
        return last.notes

    def _compare(self, roots: list[str]) -> list[str]:
        if not (roots := [root for root in roots if os.path.lexists(root)]):
            return []
        try:
            call = partial(sync, roots, target=self._target, dry_run=True, keep_going=True)
            result = written_by(call)
        except GraphModelError:
            return []
        notes = [f"A note cannot be synced: {it}" for it in result.errors[:1]]
        if count := result.handoffs.changed + result.handoffs.removed:
            newer = (
                f"The notes on disk are newer than the graph: {counted(count, 'handoff')} changed."
            )
            notes.insert(0, f"{newer} `graphmodel sync` reads them.")
        return notes


def _commit_of(target: Target | None, project: str | None = None) -> str:
    with open_graph(narrowed(locate(target), project)) as graph:
        return graph.read(lambda store: store.commit)


def _roots_of(memory: Memory) -> list[str]:
    """Those that give the project's handoffs."""
    notes = [it for it in memory.handoffs.values() if not it.set]
    places = MarkdownReader(memory.model, []).conventions.places
    files = [it for it in notes if it.location != it.folder]
    whole = {it.folder for it in files if not places.is_named(os.path.basename(it.location))}
    # Named as a root, a folder of other documents would give them all, and not just its handoffs.
    among_others = {
        it.folder
        for it in files
        if it.directory not in (None, ".") and not places.folders.match(os.path.basename(it.folder))
    } - whole
    folders = {it.folder for it in notes}
    return sorted((folders - among_others) | set(map(os.path.dirname, among_others)))


def is_of_another_graph(path: Path, target: Target | None) -> bool:
    origin = origin_of(path, read_text(path, [])) if path.is_file() else None
    return origin is not None and origin.graph != name_of(locate(target))


def file_notes(path: Path, text: str, target: Target | None) -> list[str]:
    """On the briefing's file, whose content is `text`."""
    instead = "The `brief` tool answers from the graph as it is now."
    if (origin := origin_of(path, text)) is None:
        return [f"It is not known which graph this file came from, or when. {instead}"]
    try:
        if origin.graph != name_of(locate(target)):
            return [f"This file came from another graph: {origin.graph}. {instead}"]
        if origin.state == _commit_of(target):
            return []
    except GraphModelError as cause:
        if cause.diagnostics[0].code is not Code.NO_GRAPH:
            return [f"This file could not be compared with the graph: {cause}"]
    return [f"The graph has changed since this file was written. {instead}"]
