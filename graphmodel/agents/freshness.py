"""Notes for a reply whose source is behind: the graph behind the disk, or a file the graph."""

from __future__ import annotations

import os
from functools import partial
from pathlib import Path

from graphmodel.answers.memory import Memory, locate, recall
from graphmodel.answers.projects import narrowed
from graphmodel.answers.results import counted
from graphmodel.answers.selection import Selection
from graphmodel.briefing.origin import name_of, origin_of
from graphmodel.diagnostics import Code, GraphModelError
from graphmodel.engines.target import Target
from graphmodel.files import disk
from graphmodel.files.stamps import recalled, recorded
from graphmodel.files.text import read_text
from graphmodel.graphs.graph import open_graph
from graphmodel.modelling.reader import MarkdownReader
from graphmodel.syncing.faults import written_by
from graphmodel.syncing.sync import sync


class Disk:
    """Asks a dry `sync` what it would change."""

    def __init__(self, target: Target | None) -> None:
        self._target = target
        self._records: dict[str | None, str] = {}  # by project

    def notes(self, project: str | None) -> list[str]:
        """Empty if the graph is up to date, or its notes are not on this machine."""
        try:
            commit = _commit_of(self._target, project)
            if found := recalled(commit, self._records.get(project, "")):
                return list(found[0])
            notes, self._records[project] = recorded(commit, partial(self._compare, project))
        except GraphModelError:
            return []
        return notes

    def _compare(self, project: str | None) -> list[str]:
        roots = recall(self._target, Selection(project=project), False, _roots_of)
        if not (roots := [root for root in roots if disk.lexists(root)]):
            return []
        result = written_by(
            partial(sync, roots, target=self._target, dry_run=True, keep_going=True)
        )
        notes = [f"A note cannot be synced: {it}" for it in result.errors[:1]]
        if count := result.handoffs.changed + result.handoffs.removed:
            newer = f"are newer than the graph: {counted(count, 'handoff')} changed"
            notes.insert(0, f"The notes on disk {newer}. `graphmodel sync` reads them.")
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
