"""`remember` and `retire`: each writes one small note, which the set `remembered` reads."""

from __future__ import annotations

import os
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path
from textwrap import indent

from graphmodel import git
from graphmodel.agents.graphs import NOTHING_YET, REMEMBERED, graph_for, only_reads
from graphmodel.agents.syncing import MODEL, sync_project
from graphmodel.answers.memory import Lesson, Memory, recall
from graphmodel.answers.repeats import lessons
from graphmodel.answers.selection import Selection
from graphmodel.diagnostics import Code, GraphModelError, error, suggest
from graphmodel.engines.target import Target
from graphmodel.extraction.citations import short_id
from graphmodel.files import atomic, bundled, slashed
from graphmodel.files.paths import StrPath
from graphmodel.handoffs.inline import read_inline
from graphmodel.modelling.load import load_model
from graphmodel.modelling.reader import conventions_of
from graphmodel.text.credentials import mask

SET = "remembered"
TYPES = ("failure", "constraint", "decision", "fact")

_RECORD_TYPES = {it: it for it in TYPES} | {"fact": "durable_fact"}


@dataclass(frozen=True)
class Captured:
    short_id: str
    path: Path | None  # None if the notes said so already, and nothing was written
    message: str
    is_synced: bool


def remember(
    type: str, text: str, *, folder: StrPath = ".", target: Target | None = None
) -> Captured:
    """Add a `failure`, `constraint`, `decision` or `fact` to the project of `folder`, and sync."""
    if type not in TYPES:
        raise error(Code.BAD_USAGE, f"there is no type `{type}`", None, suggest(type, TYPES))
    section = f"## {_meaning(_RECORD_TYPES[type], 'title')}\n\n{_item(text)}"
    records = read_inline(section, "a.md", "a", None, conventions_of(load_model(MODEL, []))).records
    if len(records) != 1:
        hint = "say it in a sentence, without a ticked box, a comment or `<private>` around it"
        raise error(Code.BAD_USAGE, "this text would not be read as a record", None, hint)
    notes, id = _NoteFolder(folder, target), short_id(records[0].text)
    if notes.last_said(id) == type and not any(it.closed for it in notes.lessons(id)):
        return notes.synced(id, None, f"The {type} {id} is remembered already.")
    path = notes.write(type, id, section)
    return notes.synced(id, path, f"Remembered the {type} {id} in {REMEMBERED}/{path.name}.")


def retire(
    id: str, reason: str = "", *, folder: StrPath = ".", target: Target | None = None
) -> Captured:
    """Close the record with this short id, and its repeats, and sync. Its own note stays."""
    notes, id = _NoteFolder(folder, target), id.strip(" `").lower()
    notes.sync()  # its note may be new
    found, said = notes.lessons(id), notes.last_said(id)
    types = {it.newest.type: it.newest.source for it in found if not it.closed}
    if not found and said in TYPES:  # the graph is behind
        types = {_RECORD_TYPES[said]: id}
    if not (found or said):
        hint = "give a `short_id` such as r-1a2b3c4d, which `graphmodel search WORDS` shows"
        raise error(Code.BAD_QUERY, f"no record of this project has the id `{id}`", None, hint)
    if not types:
        return Captured(id, None, f"{id} is retired already.", bool(found))
    # Records of several types share the id of their text, so only their places tell them apart.
    cited = {type: f"`{place}`" if len(types) > 1 else id for type, place in types.items()}
    lines = [f"{_meaning(type, 'retired_with')}: {name}" for type, name in cited.items()]
    path = notes.write("retired", id, "# Retired\n\n" + _item("\n".join([*lines, reason])))
    return notes.synced(id, path, f"Retired {id} in {REMEMBERED}/{path.name}.")


class _NoteFolder:
    def __init__(self, folder: StrPath, target: Target | None) -> None:
        here = slashed.realpath(folder)
        around = (it for it in (Path(here), *Path(here).parents) if (it / ".handoff").is_dir())
        self._top = git.top_of(here) or slashed.realpath(next(around, here))
        if not os.path.isdir(here) or self._top in (slashed.realpath(Path.home()), "/"):
            raise error(Code.BAD_USAGE, f"{here} is in no project", None, "run it in a project")
        self._folder, self._only_reads = Path(self._top, REMEMBERED), only_reads(here)
        self._target = target or graph_for(here)

    def last_said(self, id: str) -> str | None:
        """A type, or `retired`. The graph may not have these files yet."""
        names = (it.stem for it in self._folder.glob("*.md") if it.stem.endswith(f".{id}"))
        return max(names, default="..").split(".")[-2] or None

    def lessons(self, id: str) -> list[Lesson]:
        def find(memory: Memory) -> list[Lesson]:
            types = (name for name in memory.record_types if memory.types[name].retired_with)
            records = (it for type in types for it in memory.records(type))
            return lessons(memory, (it for it in records if it.short_id == id))

        try:
            return recall(self._target, Selection(project=self._top), True, find)
        except GraphModelError as cause:
            if cause.diagnostics[0].code in NOTHING_YET or self.last_said(id):
                return []
            raise

    def write(self, word: str, id: str, body: str) -> Path:
        """Only the same text in the same microsecond could take this name on another branch."""
        now = datetime.now(timezone.utc)
        path = self._folder / f"{now:%Y-%m-%d-%H%M%S-%f}.{word}.{id}.md"
        with atomic.writing(self._folder):
            self._folder.mkdir(parents=True, exist_ok=True)
        date = now.astimezone().isoformat(timespec="seconds")
        atomic.write(path, f"---\ndate: {date}\n---\n\n{body}\n".encode())
        return path

    def sync(self) -> str:
        """Why the graph lacks these notes, if it does."""
        if self._only_reads:
            return "This machine only reads the graph, which gets the note once you push it."
        try:
            result = sync_project(self._top, self._target, needs_memory=True)
        except GraphModelError as cause:
            return f"The sync failed, so run `graphmodel sync .` later: {cause.diagnostics[0]}"
        if result and any(it.endswith(f":{SET}") for it in result.found):
            return ""
        return "The graph lacks it: its folder is excluded, or the model does not extend `memory`."

    def synced(self, id: str, path: Path | None, message: str) -> Captured:
        fault = self.sync()
        return Captured(id, path, f"{message} {fault}".strip(), not fault)


def _meaning(record_type: str, key: str) -> str:
    return str(bundled.meaning()["records"][record_type][key])


def _item(text: str) -> str:
    """One item of a list, whatever Markdown it holds."""
    lines = text.encode(errors="replace").decode().replace("\0", "").strip().splitlines()
    return "-" + indent(mask("\n".join(lines)), "  ")[1:]
