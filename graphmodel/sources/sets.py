"""Finding the files of a model's document sets. A set in one project is one collection."""

from __future__ import annotations

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from stat import S_ISREG

from graphmodel import git
from graphmodel.compiler.ir import DocumentSet
from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, Span, warning
from graphmodel.files import disk, slashed
from graphmodel.files.slashed import folded, is_within
from graphmodel.files.text import is_storable, read_text
from graphmodel.sources.globs import Globs
from graphmodel.sources.identity import IDENTITY_FILE
from graphmodel.sources.places import MAX_HANDOFF_BYTES, Places
from graphmodel.sources.project import project_root
from graphmodel.sources.search import (
    Find,
    Search,
    entries_of,
    home_of,
    is_file,
    is_handoff_folder,
    is_project,
)

# What marks another repository, or a Python environment.
_NOT_OURS = frozenset({git.FOLDER, "pyvenv.cfg", "conda-meta"})
# What git ignores of an agent's settings is personal, even to a glob that names it.
_PERSONAL = (".claude", ".cursor")


class SetFinder:
    """`known_roots` are projects that a graph holds. Outside git, little else marks a root."""

    def __init__(
        self,
        sets: Sequence[DocumentSet],
        places: Places,
        known_roots: Set[str] = frozenset(),
        handoffs: bool = True,
    ) -> None:
        self.has_handoffs = handoffs
        self._leftover = next((each for each in sets if each.leftover), None)
        self._tracked = cache(self._tracked_files)
        sets = [each for each in sets if not each.leftover]
        self._sets, self._own_globs = sets, cache(partial(_globs_of, sets))
        self._excluded = {each.id: Globs.of(each.exclude) for each in sets}
        self._data = {each.id: each.data for each in sets}
        self._places = places
        self._roots = set(known_roots)
        self._ignored, self._rules = cache(_ignored_in), cache(git.index.ignore_rules)
        self._holds_a_series = cache(self._is_handoff_place)

    def add_to(self, search: Search, path: str) -> None:
        """Add the documents at `path`, as the user named it, to what a search there has found."""
        real = slashed.realpath(path)
        if not self.has_handoffs:
            search.finds, search.warnings = [], []
        if not (self._sets or self._leftover) or self._places.excluded.covers(real):
            return
        if not disk.isdir(real):
            if disk.isfile(real) and (find := self.find_of(path)):
                search.finds = [find]
            return
        series = [find for find in search.finds if self._is_series(find)]
        self._roots.update(project_root(f.directory, None, self._places) for f in series)
        finds = list(self._in_folder(real, search))
        files = {f"{find.directory}/{name}" for find in finds for name in find.files}
        search.finds = [f for f in search.finds if self._without(files, f)] + finds
        if self._leftover:
            taken = {f"{find.directory}/{name}" for find in search.finds for name in find.files}
            taken.update(
                it.span.file for it in search.warnings if it.span and it.severity != "note"
            )
            for top in sorted(search.tops(real)):
                paths = (it for it in self._tracked(top) or () if f"{top}/{it}" not in taken)
                if names := {it for it in paths if is_within(f"{top}/{it}", real)}:
                    whole = is_within(top, real)
                    search.finds.append(Find(top, False, whole, names, set=self._leftover.id))
                    files.update(f"{top}/{name}" for name in names)
        search.warnings = [it for it in search.warnings if not (it.span and it.span.file in files)]

    def _tracked_files(self, top: str) -> set[str] | None:
        """Those that the leftover set may have. None if git refuses to say."""
        assert self._leftover
        include, exclude = Globs.of(self._leftover.include), Globs.of(self._leftover.exclude)
        with git.unless_refused():
            return {
                path
                for path in git.index.authored_markdown(git.Checkout(top))
                if include.match(path, hidden=True) and not exclude.match(path, hidden=True)
                if not self._places.excluded.covers(f"{top}/{path}")
                if _is_readable(f"{top}/{path}")
            }
        return None

    def still_has(self, set: str, root: str, path: str) -> bool:
        """Whether a search of its project may give this stored document to the same set."""
        if self._leftover and set == self._leftover.id:
            return (tracked := self._tracked(root)) is None or path in tracked
        return self.owner(root, path) == set and not self._is_ignored(root, path)

    def find_of(self, path: str) -> Find | None:
        """One file in its set, if a set owns it. A link stands for its target if that has a set."""
        folder, name = os.path.split(path)
        for file in dict.fromkeys([slashed.realpath(path), f"{slashed.realpath(folder)}/{name}"]):
            for root in self._possible_roots(os.path.dirname(file)):
                if set := self.owner(root, inside := slashed.relpath(file, root)):
                    return Find(root, False, False, {inside}, set=set, data=self._data[set])
        return None

    def owner(self, root: str, path: str) -> str | None:
        """The first set that matches `path`, unless its place makes it a handoff."""
        folder, slash, name = path.rpartition("/")
        return self._owners(root, folder + slash, {name: folded(name)}).get(name)

    def _owners(self, root: str, folder: str, names: Mapping[str, str]) -> dict[str, str]:
        """The same for one folder's files. `names` has each with its folded form."""
        owners: dict[str, str] = {}
        way, left = folded(folder), set(names.values())
        for each, globs in zip(self._sets, self._own_globs(root), strict=True):
            own = globs.among(way, left)
            own -= self._excluded[each.id].among(way, own, hidden=True)
            owners |= dict.fromkeys(own, each.id)
            left -= own
        found = {name: owners[it] for name, it in names.items() if it in owners}
        handoffs = [it for it in found if self.has_handoffs and self._is_handoff(root, folder + it)]
        return {name: found[name] for name in found.keys() - handoffs} if handoffs else found

    def reaches(self, root: str, folder: str) -> bool:
        """Whether `folder` is in the project `root`, at a place that some glob leads to."""
        return is_within(folder, root) and bool(
            self._leftover or self._globs_in(root, folder).patterns
        )

    def _globs_in(self, root: str, folder: str) -> Globs:
        globs = Globs(tuple(it for own in self._own_globs(root) for it in own.patterns))
        return globs if folder == root else globs.into(_below(root, folder))

    def _is_ignored(self, root: str, path: str) -> bool:
        """Whether git's rules keep this file from a search of its project."""
        if self._ignored(root) is None:
            return False
        names = path.split("/")
        globs = self._globs_in(root, root)
        for depth in range(1, len(names)):
            globs = self._unless_ignored(root, "/".join(names[:depth]) + "/", globs)
        return not self._unless_ignored(root, path, globs).match(path)

    def _unless_ignored(self, root: str, path: str, globs: Globs) -> Globs:
        """Only a glob that spells it out reaches what git ignores. A folder ends in `/`."""
        ignored = self._ignored(root)
        if ignored is None and path.startswith(_PERSONAL):
            return Globs(())
        if path not in (self._rules(root) if ignored is None else ignored):
            return globs
        named = globs.starting_with(path.rstrip("/"))
        if not named.patterns or path.startswith(_PERSONAL):
            return Globs(())
        # Git also lists a folder that is not ignored itself, if all that it holds is.
        if ignored and path.endswith("/") and git.index.not_ignored([Path(root, path)]):
            return Globs(tuple(it for it in named.patterns if set(it).isdisjoint("*?[")))
        return named

    def _is_handoff(self, root: str, path: str) -> bool:
        folder, name = os.path.split(slashed.join(root, path))
        if self._places.rolling_files.match(name):
            return True
        return self._places.may_be_handoff(name) and self._holds_a_series(folder)

    def _is_handoff_place(self, folder: str) -> bool:
        home = home_of(folder, self._places)
        return is_handoff_folder(home, self._places) or disk.lexists(f"{home}/{IDENTITY_FILE}")

    def _is_series(self, find: Find) -> bool:
        return find.rolling or self._holds_a_series(find.folder)

    def _without(self, documents: Set[str], find: Find) -> bool:
        """Take `documents` out of a find of handoffs, and say whether any handoff is left.

        A folder of any name is taken for one of handoffs only if it holds no document.
        """
        taken = {name for name in find.files if f"{find.directory}/{name}" in documents}
        if not taken:
            return True
        find.files = set(filter(self._places.is_named, find.files - taken))
        return bool(find.files)

    def _possible_roots(self, folder: str) -> list[str]:
        """Where the globs may start for what is in `folder`, the likeliest first."""
        if top := git.top_of(folder):
            return [top]
        above = [folder, *map(str, Path(folder).parents)]
        home = slashed.realpath(os.path.expanduser("~"))  # its `.claude` marks no project
        known = [root for root in above if root in self._roots]
        marked = [root for root in above[:-1] if root != home and is_project(root, self._places)]
        return list(dict.fromkeys([*known[:1], *marked[:1], *above]))

    def _in_folder(self, folder: str, search: Search) -> Iterator[Find]:
        """Of the project that `folder` is or is in, and of those that the search met below it."""
        in_git = git.top_of(folder) is not None
        below = {top for top in search.tops(folder) if top != folder and is_within(top, folder)}
        if not in_git and folder not in self._roots and not is_project(folder, self._places):
            below |= self._projects_among(sorted(set(search.walked) - {folder}), folder)
        if not in_git:
            below.update(r for r in self._roots if r != folder and self._is_loose_root(r, folder))
        for root in self._possible_roots(folder):
            if finds := self._walk(root, folder, below, search.warnings):
                yield from finds
                break
        for root in sorted(below):
            yield from self._walk(root, root, below, search.warnings)

    def _is_loose_root(self, root: str, folder: str) -> bool:
        return is_within(root, folder) and disk.isdir(root) and git.top_of(root) is None

    def _projects_among(self, folders: Iterable[str], top: str) -> set[str]:
        """The outermost, in a folder of projects. `folders` has each before those inside it."""
        found: set[str] = set()
        for folder in folders:
            is_inner = any(slashed.of(parent) in found for parent in Path(folder).parents)
            if is_within(folder, top) and not is_inner and is_project(folder, self._places):
                found.add(folder)
        return found

    def _walk(
        self, root: str, start: str, others: Set[str], warnings: list[Diagnostic]
    ) -> list[Find]:
        """The documents of the project `root` that are under `start`."""
        globs = self._globs_in(root, start)
        whole = start == root and self._ignored(root) is not None
        files: dict[str, set[str]] = defaultdict(set)  # by set
        pending = [(start, globs)] if globs.patterns else []
        while pending:
            folder, globs = pending.pop()
            try:
                entries = entries_of(folder, self._places)
            except GraphModelError:
                message, hint = "this folder cannot be searched", "name its handoffs if it has any"
                warnings.append(warning(Code.UNREADABLE, message, Span(folder), hint))
                whole = False
                continue
            if folder != start and any(disk.lexists(f"{folder}/{name}") for name in _NOT_OURS):
                continue
            way, leaves = _below(root, f"{folder}/"), []
            for entry in entries:
                if not entry.is_dir(follow_symlinks=False):
                    leaves.append(entry)
                elif entry.path not in others:
                    inner = self._enter(root, way + entry.name, globs)
                    pending += [(entry.path, inner)] if inner.patterns else []
            for name, id in self._documents(root, way, leaves, globs).items():
                files[id].add(way + name)
        return [
            Find(root, False, whole, files[id], set=id, data=self._data[id]) for id in sorted(files)
        ]

    def _enter(self, root: str, folder: str, globs: Globs) -> Globs:
        """A wildcard leads into no dependency and no ignored folder. A glob may still name one."""
        name = os.path.basename(folder)
        if self._places.dependency_folders.match(name):
            globs = globs.naming(name)
        return self._unless_ignored(root, f"{folder}/", globs.into(folder))

    def _documents(
        self, root: str, folder: str, entries: Sequence[os.DirEntry[str]], globs: Globs
    ) -> dict[str, str]:
        """By name, the set of each of one folder's files that `globs` lead to."""
        names = {entry.name: folded(entry.name) for entry in entries}
        reached, ignored = globs.among(folded(folder), names.values()), self._ignored(root)
        for entry in entries:
            path = folder + (name := entry.name)
            wanted = names[name] in reached and (
                (ignored is not None and path not in ignored)
                or self._unless_ignored(root, path, globs).match(path)
            )
            wanted = wanted and not self._places.excluded.covers(entry.path)
            if not (wanted and (entry.is_file(follow_symlinks=False) or self._leads(root, entry))):
                del names[name]
        return self._owners(root, folder, names)

    def _leads(self, root: str, link: os.DirEntry[str]) -> bool:
        """To a file that is not read under its own name, as AGENTS.md is beside CLAUDE.md."""
        real = slashed.realpath(link)
        target = slashed.relpath(real, root) if is_within(real, root) else None
        if target and (self.owner(root, target) or target in (self._ignored(root) or ())):
            return False
        return is_file(link) and not self._places.excluded.covers(real)


def _globs_of(sets: Sequence[DocumentSet], root: str) -> list[Globs]:
    """Each set's, with those for the folders that only this project's files can tell."""
    markers, tracked = [it.folder_in for it in sets if it.folder_in], []
    if markers or any(it.hidden for it in sets):
        with git.unless_refused():
            checkout = git.checkout_at(root)
            tracked = git.index.hidden_or_named(checkout, markers) if checkout else []
    found = []
    for each in sets:
        own, folders = Globs.of(each.include), set()
        for file in {*tracked, *markers}:
            folder, name = posixpath.split(file)
            if name == each.folder_in:
                with suppress(GraphModelError):
                    named = read_text(f"{root}/{file}", []).strip()
                    folders.add(posixpath.normpath(posixpath.join(folder, named)))
            elif each.hidden and "/." in f"/{folder}" and own.match(file, hidden=True):
                folders.add(folder)
        names = {posixpath.basename(glob) for glob in each.include}
        more = sorted(f"{folder}/{name}".removeprefix("./") for folder in folders for name in names)
        found.append(Globs.of([*each.include, *more]))
    return found


def _is_readable(file: str) -> bool:
    """A link may lead to what git does not track."""
    with suppress(OSError):
        if not disk.islink(file) and S_ISREG((status := disk.stat(file)).st_mode):
            return status.st_size <= MAX_HANDOFF_BYTES and is_storable(file)
    return False


def _below(root: str, path: str) -> str:
    return path[len(root) :].lstrip("/")


def is_there(root: str) -> bool:
    """False for a project that is missing or empty, as on a disk that is not mounted."""
    with suppress(OSError):
        return any(disk.scandir(root))
    return False


def _ignored_in(root: str) -> frozenset[str] | None:
    """None if git refuses to say."""
    with git.unless_refused():
        checkout = git.checkout_at(root)
        return git.index.ignored(checkout) if checkout else frozenset()
    return None
