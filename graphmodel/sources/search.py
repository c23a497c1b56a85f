"""Looking through folders for handoffs. Which collection a file is in depends on its path alone.

A rolling file, and a file in a handoff folder, is a note by its place. Any other is one if it is
called a handoff and reads as one.
"""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal, Protocol

from graphmodel import git
from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, Span, warning
from graphmodel.files import disk, slashed
from graphmodel.files.text import escaped_path, read_bytes, reading
from graphmodel.sources.address import Address
from graphmodel.sources.identity import IDENTITY_FILE
from graphmodel.sources.ignored import foreign_folders
from graphmodel.sources.places import (
    MAX_HANDOFF_BYTES,
    META_SUFFIX,
    ONLY_NUMBERED,
    UNDATED,
    Places,
    copies_among,
    is_briefing,
    is_markdown,
    meta_name,
)

MAX_DEPTH = 6  # folders below a handoff folder that are still its collection

_DIGITS = frozenset("0123456789")
_SAMPLE = 8


@dataclass(slots=True)
class Find:
    """Some or all of one collection's files."""

    folder: str  # as in `Address`
    rolling: bool
    whole: bool
    files: set[str] = field(default_factory=set)  # from `directory`, as the disk spells them
    metas: set[str] = field(default_factory=set)  # the `.meta.yaml` files that were seen
    set: str | None = None
    data: str = ""  # the set's `data`

    @property
    def address(self) -> Address:
        return Address(self.folder, self.set)

    @property
    def directory(self) -> str:
        return os.path.dirname(self.folder) if self.rolling else self.folder


Listed = dict[str, list[Find]]  # what each whole handoff folder gave


class Previewer(Protocol):
    """A search parses nothing. Where a name does not settle a question, it asks the reader."""

    @property
    def places(self) -> Places: ...

    def has_records(self, file: str) -> bool: ...

    def is_note(self, file: str, *, is_called_one: bool) -> bool: ...

    def project_id(self, finds: Sequence[Find]) -> str | None:
        """The one that the newest of these files to state any states."""


class Search:
    """Folders that are `known` from another search are not listed, nor `walked`, again."""

    def __init__(self, previewer: Previewer, known: Listed | None = None) -> None:
        self.known = known or {}
        self.takes_notes = True  # or else it only walks, for the projects that it meets
        self.listed: Listed = {}
        self.previewer = previewer
        self.places = previewer.places
        self.finds: list[Find] = []
        self.walked: list[str] = []
        self.warnings: list[Diagnostic] = []
        self.copies: dict[str, set[str]] = {}  # by folder

    def file(self, path: str) -> None:
        """A file that the user named: it is a handoff whatever it is called."""
        if not self.places.excluded.covers(path) and not self.is_briefing(path):
            self.finds.append(find_of(path, self.places))

    def folder(self, path: str) -> None:
        """A folder that the user named: a handoff folder, a part of one, or a project."""
        self._folder(path)
        foreign = set(foreign_folders(path, (find.directory for find in self.finds), self.places))
        for folder in sorted(foreign):
            why = "git ignores this, and it looks like another project's"
            self._skip(folder, why, "name it as a root to read it, or `--exclude` it", "note")
        self.finds = [find for find in self.finds if find.directory not in foreign]
        # Beside a project's series, an undated `agent-handoff.md` is an overview with old steps.
        overviews = [find for find in self.finds if _is_undated(find, self.places)]
        others = [find for find in self.finds if find not in overviews]
        tops = {git.top_of(find.directory) for find in others} if overviews else ()
        self.finds = others + [it for it in overviews if git.top_of(it.directory) not in tops]

    def tops(self, root: str) -> set[str]:
        """Of the checkout around `root`, and of those below it that the search entered."""
        return {*filter(git.is_top, self.walked), *filter(None, [git.top_of(root)])}

    def _skip(self, path: str, why: str, hint: str, severity: Literal["warning", "note"]) -> None:
        span = Span(escaped_path(path))
        self.warnings.append(Diagnostic(Code.SKIPPED, f"skipped: {why}", span, hint, severity))

    def _folder(self, path: str) -> None:
        if self.places.excluded.covers(path):
            return
        home = home_of(path, self.places)
        if is_handoff_folder(home, self.places):
            self.handoff_folder(home, path)
            return
        before = len(self.finds)
        self.project(path)
        if all(f.folder == path for f in self.finds[before:]) and self.holds_handoffs(path):
            self.handoff_folder(path, path)

    def usual_places(self, root: str) -> None:
        """As `project`, at a cost that does not grow with the project."""
        for parent in ("", *self.places.usual_parents):
            if disk.isdir(folder := slashed.join(root, parent).rstrip("/") or "/"):
                self.project(folder, deep=False)

    def project(self, root: str, *, deep: bool = True) -> None:
        places = self.places
        # The root's own name is of no account, unless it is a tool's folder with its definitions.
        known = places.hidden_folders.match(os.path.basename(root))
        start = len(os.path.dirname(root) if known else root)
        pending: list[tuple[str, tuple[str, ...]]] = [(root, ())]
        while pending:
            folder, way = pending.pop()  # the names of the folders down from its project
            try:
                entries = entries_of(folder, self.places)
            except GraphModelError:
                if folder == root or any(
                    f"{folder}/".endswith(f"/{p}/") for p in places.usual_parents
                ):
                    raise
                message, hint = "this folder cannot be searched", "name its handoffs if it has any"
                self.warnings.append(warning(Code.UNREADABLE, message, Span(folder), hint))
                continue
            names = {entry.name for entry in entries}
            if folder != root and ("pyvenv.cfg" in names or "conda-meta" in names):
                continue
            self.walked.append(folder)
            way = way if names.isdisjoint((git.FOLDER, *places.code_files)) else ()
            loose = Find(folder, rolling=False, whole=True)
            for entry in entries if self.takes_notes else filter(_may_lead_on, entries):
                name = entry.name
                if is_markdown(name) and not _is_folder(entry):
                    if places.rolling_files.match(name):
                        self.file(slashed.realpath(entry.path))
                    elif self.is_loose_handoff(entry, entries, way):
                        loose.files.add(name)
                elif name.endswith(META_SUFFIX):
                    loose.metas.add(name)
                elif is_handoff_folder(entry.path, self.places) and (
                    entry.is_symlink() or _is_folder(entry)
                ):
                    real = slashed.realpath(entry.path)
                    if not disk.isfile(real):
                        self.handoff_folder(real, real)
                elif deep and _is_folder(entry) and self.enters(entry, entry.path[start:]):
                    pending.append((entry.path, (*way, name)))
            if loose.files:
                self.finds.append(loose)
            elif IDENTITY_FILE in names and not is_project(folder, places):
                self.handoff_folder(folder, folder)

    def handoff_folder(self, home: str, start: str) -> None:
        """The files of the collection `home` that are in or under `start`."""
        if self.places.excluded.covers(start):  # it may have been reached through a link
            return
        if start == home and home in self.known:
            self.finds += self.known[home]
            return
        places, before = self.places, len(self.finds)
        find = Find(home, rolling=False, whole=start == home)
        deep = _has_subfolders(home, places)
        archives = places.archive_folders if places.folders.match(os.path.basename(home)) else None
        pending = [start]
        while pending:
            folder = pending.pop()
            prefix = "" if folder == home else folder[len(home) + 1 :] + "/"
            entries = entries_of(folder, self.places)
            self.walked.append(folder)
            for entry in entries:
                name = entry.name
                if name.endswith(META_SUFFIX):
                    find.metas.add(prefix + name)
                elif entry.is_dir(follow_symlinks=False):
                    inside = deep or folder != home or (archives and archives.match(name))
                    if not inside or not places.is_topic(name):
                        continue
                    if home_of(entry.path, places) == home:
                        pending.append(entry.path)
                    else:
                        self._folder(entry.path)
                elif places.rolling_files.match(name):
                    self.file(slashed.realpath(entry.path))
                elif self.is_handoff(entry, entries):
                    find.files.add(prefix + name)
        if find.files:
            self.finds.append(find)
        if find.whole:
            self.listed[home] = self.finds[before:]

    def enters(self, entry: os.DirEntry[str], path: str) -> bool:
        """`path` is as for `is_walked`. A repository may have any name."""
        places, name = self.places, entry.name
        if places.is_walked(path):
            original = name.rpartition(" ")[0]  # of `handoffs 2`
            is_copy = places.folders.match(original) and places.copy_endings.fullmatch(
                name, len(original)
            )
            return not is_copy
        doubtful = places.doubtful_folders.match(name) or places.template_folders.match(name)
        return bool(doubtful) and name[0] != "." and git.has_git_folder(entry.path)

    def holds_handoffs(self, folder: str) -> bool:
        """Whether a folder of any name is one of handoffs, and not a project that has none."""
        if is_project(folder, self.places):
            return False
        files = [
            e.name for e in entries_of(folder, self.places) if self.places.may_be_handoff(e.name)
        ]
        if any(map(ONLY_NUMBERED.match, files)):
            return True
        return any(self.previewer.has_records(f"{folder}/{name}") for name in files[:_SAMPLE])

    def is_handoff(self, entry: os.DirEntry[str], siblings: list[os.DirEntry[str]]) -> bool:
        name = entry.name
        if not self.places.may_be_handoff(name):
            return False
        folder = entry.path[: -len(name) - 1]
        if folder not in self.copies:
            self.copies[folder] = copies_among((other.name for other in siblings), self.places)
        if name in self.copies[folder]:
            hint = "merge and delete it, or rename it if it is a note"
            self._skip(entry.path, "this is a conflict copy or a backup", hint, "warning")
            return False
        pointer = self.places.pointers.match(name)
        if entry.is_symlink():
            real = slashed.realpath(entry.path)
            if pointer or (real.startswith(f"{folder}/") and disk.exists(real)):
                return False
        if pointer and (not self.previewer.has_records(entry.path) or _is_copy(entry, siblings)):
            return False
        # Opening every file would double the cost of a run; `sources` checks the numbered ones.
        return not _DIGITS.isdisjoint(name) or not self.is_briefing(entry.path)

    def is_loose_handoff(
        self, entry: os.DirEntry[str], siblings: list[os.DirEntry[str]], way: Sequence[str]
    ) -> bool:
        """Its name, the folder of its series or, in an archive, its title calls it one."""
        places, name = self.places, entry.name
        in_series = not _DIGITS.isdisjoint(name) and any(map(places.is_named, way))
        is_called_one = in_series or places.is_named(name)
        if not (is_called_one or any(map(places.archive_folders.match, way))):
            return False
        if not (places.may_be_handoff(name) and is_file(entry)):
            return False
        is_note = ONLY_NUMBERED.match(name) or self.previewer.is_note(
            entry.path, is_called_one=is_called_one
        )
        if not is_note and places.is_named(name):
            why = "this is called like a handoff, but does not read as one"
            self._skip(entry.path, why, "name it as a root to read it, or `--exclude` it", "note")
        return bool(is_note) and self.is_handoff(entry, siblings)

    def is_briefing(self, path: str) -> bool:
        named = os.path.basename(path).lower() == "sandman_handoff.md"
        with suppress(GraphModelError):
            return named or is_briefing(read_bytes(path, MAX_HANDOFF_BYTES))
        return False  # so that reading it reports the fault


def find_of(path: str, places: Places) -> Find:
    """One file, in the collection that its path puts it in. No other file is opened."""
    directory, name = os.path.split(path)
    if places.rolling_files.match(name):
        find = Find(path, rolling=True, whole=True)
    else:
        find = Find(home_of(directory, places), rolling=False, whole=False)
    relative = slashed.relpath(path, find.directory)
    find.files.add(relative)
    if disk.lexists(meta_name(path)):
        find.metas.add(meta_name(relative))
    return find


def entries_of(folder: str, places: Places) -> list[os.DirEntry[str]]:
    entries, excluded = _entries(folder), places.excluded
    if not (excluded.patterns or excluded.unreadable):
        return entries
    gone = {
        entry.name
        for entry in entries
        if is_markdown(entry.name)
        or _is_folder(entry)
        or (entry.is_symlink() and disk.isdir(entry))
        if excluded.covers(entry.path)
    }
    gone |= {meta_name(name) for name in gone if is_markdown(name)}
    return [entry for entry in entries if entry.name not in gone]


def is_handoff_folder(path: str, places: Places) -> bool:
    named = places.folders.match(path.rpartition("/")[2])
    return named is not None and not _is_code(path, places)


def home_of(folder: str, places: Places) -> str:
    """The collection that a folder's files are in: a handoff folder above it, else its own."""
    above, below = folder, ""
    for _ in range(MAX_DEPTH + 1):
        parent, name = os.path.split(above)
        if places.folders.match(name):
            deep = _has_subfolders(above, places) or places.archive_folders.match(below)
            return above if deep and not _is_code(above, places) else folder
        if not places.is_topic(name):
            break
        if _has(above, IDENTITY_FILE) or is_project(above, places):
            break
        above, below = parent, name
    return folder


def is_project(folder: str, places: Places) -> bool:
    return git.is_top(folder) or _has_project_files(folder, places)


def _has_project_files(folder: str, places: Places) -> bool:
    if any(_has(folder, name) for name in places.project_files):
        return True
    # A `.handoff` that holds only folders is the state of a rolling file, and marks nothing.
    with suppress(OSError):
        return any(map(is_file, disk.scandir(slashed.join(folder, ".handoff"))))
    return False


def _is_code(folder: str, places: Places) -> bool:
    """A package or repository may be called `handoff`. One that has only handoffs is no code."""
    if git.is_top(folder):
        return _has_project_files(folder, places)
    return any(_has(folder, name) for name in places.code_files)


def _has_subfolders(folder: str, places: Places) -> bool:
    name = os.path.basename(folder)
    return bool(places.folders.match(name)) and not places.flat_folders.match(name)


def _has(folder: str, name: str) -> bool:
    return disk.lexists(os.path.join(folder, name))


def _is_undated(find: Find, places: Places) -> bool:
    """Whether these are loose files that only end in the word, as `agent-handoff.md` does."""
    if find.rolling or places.folders.match(os.path.basename(find.folder)):
        return False
    return all(map(UNDATED.match, find.files))


def is_file(entry: os.DirEntry[str]) -> bool:
    """Or a link to one."""
    return disk.isfile(entry) if entry.is_symlink() else entry.is_file()


def _may_lead_on(entry: os.DirEntry[str]) -> bool:
    return not entry.is_file(follow_symlinks=False)


def _is_folder(entry: os.DirEntry[str]) -> bool:
    return entry.is_dir(follow_symlinks=False)


def _is_copy(entry: os.DirEntry[str], siblings: list[os.DirEntry[str]]) -> bool:
    data = read_bytes(entry.path)
    return any(
        other is not entry
        and is_markdown(other.name)
        and other.is_file(follow_symlinks=False)
        and disk.stat(other).st_size == len(data)
        and read_bytes(other.path) == data
        for other in siblings
    )


def _entries(folder: str) -> list[os.DirEntry[str]]:
    with reading(folder):
        return disk.scandir(folder)
