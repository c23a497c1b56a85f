"""Which files the file verbs take from a path. Unlike `sync`, they search nothing."""

from __future__ import annotations

import os
import stat
from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from graphmodel.diagnostics import Code, GraphModelError, Span, error
from graphmodel.files import slashed
from graphmodel.files.text import is_storable, misnamed, reading
from graphmodel.handoffs.conventions import Conventions
from graphmodel.handoffs.previews import Previews
from graphmodel.modelling.keptout import refuse_excluded
from graphmodel.sources.discovery import Collection, collection_of
from graphmodel.sources.identity import IDENTITY_FILE
from graphmodel.sources.places import meta_name

SERIES = "HANDOFF-*.md"


def select(roots: Sequence[str], conventions: Conventions) -> list[Collection]:
    """A project gives `.handoff/HANDOFF-*.md`, a folder its own, and a named file itself."""
    found: dict[str, tuple[Collection, set[str]]] = {}
    homes: dict[str, tuple[Collection, str]] = {}
    files = [file for root in roots for file in _handoffs(root)]
    excluded = conventions.places.excluded
    wanted = [file for file in files if not excluded.matching(slashed.realpath(file))]
    if files and not wanted:
        refuse_excluded(files[0], excluded)
    for file in wanted:
        folder, name = os.path.split(file)
        if not is_storable(slashed.realpath(file)):
            raise GraphModelError([misnamed(file)])
        # The plain files of one folder share a collection, which is costly to work out.
        plain = not os.path.islink(file) and not conventions.places.rolling_files.match(name)
        if plain and folder in homes:
            collection, prefix = homes[folder]
            relative = prefix + name
        else:
            collection = collection_of(file, Previews(conventions))
            relative = collection.files[0]
            if plain:
                homes[folder] = collection, relative.removesuffix(name)
        found.setdefault(collection.folder, (collection, set()))[1].add(relative)
    return [with_files(collection, files) for collection, files in found.values()]


def with_files(collection: Collection, files: set[str]) -> Collection:
    metas = (m for m in map(meta_name, files) if os.path.lexists(f"{collection.directory}/{m}"))
    return replace(collection, files=tuple(sorted(files)), metas=frozenset(metas))


def is_folder(path: str) -> bool:
    with reading(path):
        return stat.S_ISDIR(os.stat(path).st_mode)


def children(folder: str, pattern: str) -> list[str]:
    """The names directly in `folder` that a shell would match."""
    with reading(folder):
        names = os.listdir(folder)
    return sorted(name for name in names if name[0] != "." and fnmatchcase(name, pattern))


def _handoffs(root: str) -> list[str]:
    if not is_folder(root):
        if root.endswith((".json", ".yaml")) or os.path.basename(root) == IDENTITY_FILE:
            raise error(Code.NO_HANDOFFS, "this is not a handoff", Span(root), "name the Markdown")
        return [root]
    for folder in (slashed.join(root, ".handoff"), root):
        if os.path.isdir(folder) and (names := children(folder, SERIES)):
            return [slashed.join(folder, name) for name in names]
    hint = "name a project with .handoff/, that folder, or the Markdown files themselves"
    raise error(Code.NO_HANDOFFS, f"no {SERIES} here or in .handoff/", Span(root), hint)
