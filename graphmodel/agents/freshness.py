"""Notes for a reply whose source is behind: the graph behind the disk, or a file the graph."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from graphmodel.answers.memory import Memory, locate, recall
from graphmodel.answers.results import counted
from graphmodel.answers.selection import Selection
from graphmodel.briefing.origin import Origin, name_of, origin_of
from graphmodel.diagnostics import Code, GraphModelError
from graphmodel.engines.target import Target
from graphmodel.files.stamps import stamp
from graphmodel.files.text import read_text
from graphmodel.graphs.graph import open_graph
from graphmodel.modelling.reader import MarkdownReader
from graphmodel.sources.places import is_markdown, set_at
from graphmodel.syncing.faults import written_by
from graphmodel.syncing.sync import sync

MOST_KEPT = 64  # projects whose last comparison is remembered


class Disk:
    """Asks a dry `sync` what it would change, again only after a note or the graph has changed."""

    def __init__(self, target: Target | None) -> None:
        self._target = target
        self._places: dict[str | None, tuple[str, list[str], list[str]]] = {}
        self._answers: dict[str | None, tuple[object, list[str]]] = {}

    def notes(self, project: str | None) -> list[str]:
        """Empty if the graph is up to date, or its notes are not on this machine."""
        if len(self._places) > MOST_KEPT:
            self._places, self._answers = {}, {}
        try:
            with open_graph(locate(self._target)) as graph:
                commit = graph.read(lambda store: store.commit)
            places = self._places.get(project)
            if places is None or places[0] != commit:
                found = recall(self._target, Selection(project=project), False, _places_of)
                places = self._places[project] = commit, *found
        except GraphModelError:
            return []
        _, roots, folders = places
        state = commit, [*map(stamp, folders)], [each for it in folders for each in _stamps(it)]
        answer = self._answers.get(project)
        if answer is None or answer[0] != state:
            answer = self._answers[project] = state, self._compare(roots)
        return answer[1]

    def _compare(self, roots: list[str]) -> list[str]:
        if not (roots := [root for root in roots if os.path.lexists(root)]):
            return []
        try:
            call = partial(sync, roots, target=self._target, dry_run=True, keep_going=True)
            result = written_by(call)
        except GraphModelError:
            return []
        count = result.handoffs.changed + result.handoffs.removed
        notes = [
            f"The notes on disk are newer than the graph: {counted(count, 'handoff')} changed. "
            "`graphmodel sync` reads them."
        ]
        return notes * bool(count) + [f"A note cannot be synced: {it}" for it in result.errors[:1]]


def _places_of(memory: Memory) -> tuple[list[str], list[str]]:
    """Roots that give the project's handoffs, and the folders in which a new note may appear."""
    notes = [it for it in memory.handoffs.values() if not set_at(it.folder)]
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
    roots = (folders - among_others) | set(map(os.path.dirname, among_others))
    return sorted(roots), sorted(folders | {os.path.dirname(it.location) for it in files})


def _stamps(folder: str) -> Iterator[object]:
    with suppress(OSError):
        for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
            if is_markdown(entry.name) or entry.is_dir():
                yield entry.name, stamp(entry.path)


def is_of_another_graph(path: Path, target: Target | None) -> bool:
    origin = origin_of(path, read_text(path, [])) if path.is_file() else None
    return origin is not None and origin.graph != name_of(locate(target))


def file_notes(path: Path, text: str, target: Target | None) -> list[str]:
    """On the briefing's file, whose content is `text`."""
    instead = "The `brief` tool answers from the graph as it is now."
    if (origin := origin_of(path, text)) is None:
        return [f"It is not known which graph this file came from, or when. {instead}"]
    try:
        now = recall(target, Selection(project=origin.project), False, Origin.of)
    except GraphModelError as cause:
        if cause.diagnostics[0].code not in (Code.NO_GRAPH, Code.UNKNOWN_PROJECT):
            return [f"This file could not be compared with the graph: {cause}"]
        now = Origin(name_of(locate(target)), None, "")
    if now.state == origin.state:
        return []
    if now.graph != origin.graph:
        return [f"This file came from another graph: {origin.graph}. {instead}"]
    return [f"The graph has changed since this file was written. {instead}"]
