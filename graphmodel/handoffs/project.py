"""The project that a collection belongs to, and the canonical id that its collections share."""

from __future__ import annotations

import os
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from graphmodel.diagnostics import GraphModelError
from graphmodel.files.text import read_bytes, read_text
from graphmodel.handoffs.conventions import Conventions
from graphmodel.handoffs.dates import date_in_name
from graphmodel.handoffs.document import MAX_HANDOFF_BYTES, read_document
from graphmodel.handoffs.order import natural
from graphmodel.handoffs.places import Places, is_briefing, meta_name
from graphmodel.handoffs.search import Find, Search

# Of each collection, so many handoffs are asked for the project's id. Asking all would make one
# named file cost as much as its whole folder wherever no handoff states an id.
NEWEST_ASKED, OLDEST_ASKED = 24, 8

_LINKED_WORK_TREE = re.compile(r"gitdir: (?:.*/)?([^/]+)/\.git/worktrees/")


class Project:
    """A git work tree, or outside git the folder that the handoffs' place hangs from."""

    def __init__(self, root: str, conventions: Conventions) -> None:
        self.root = root
        self._conventions = conventions
        self._stated: dict[str, str | None] = {}

    def id(self, folder: str) -> str:
        """The id for a handoff in the collection `folder` that states none of its own."""
        return self._stated_in(self.root) or self._stated_in(folder) or self._name()

    def _stated_in(self, folder: str) -> str | None:
        if folder not in self._stated:
            search = Search(self._conventions)
            # What cannot be read is reported by the run that selects it, not by its neighbours.
            with suppress(GraphModelError):
                if os.path.isfile(folder):
                    search.file(folder)
                elif folder == self.root and not search.is_handoff_folder(folder):
                    search.usual_places(folder)
                else:
                    search.handoff_folder(folder, folder)
            asked = sorted((file for find in search.finds for file in _asked(find)), reverse=True)
            ids = (self._stated_by(file, has_meta) for *_, file, has_meta in asked)
            self._stated[folder] = next(filter(None, ids), None)
        return self._stated[folder]

    def _stated_by(self, file: str, has_meta: bool) -> str | None:
        with suppress(GraphModelError):
            data = read_bytes(file, MAX_HANDOFF_BYTES)
            meta = read_bytes(meta_name(file)) if has_meta else None
            if not is_briefing(data):
                document = read_document(data, meta, file, self._conventions, headers=True)
                return str(document.metadata.values.get("project_id", "")) or None
        return None

    def _name(self) -> str:
        name = os.path.basename(self.root) or "root"
        if os.path.isfile(marker := os.path.join(self.root, ".git")):
            with suppress(GraphModelError):
                linked = _LINKED_WORK_TREE.match(read_text(marker, []))
                name = linked[1] if linked else name
        return unicodedata.normalize("NFC", os.fsencode(name).decode(errors="replace"))


def project_root(directory: str, repository: Path | None, places: Places) -> str:
    if repository is not None:
        return str(repository)
    root = directory
    if "/.planning/" in root:
        return root.rpartition("/.planning/")[0]
    if places.folders.match(os.path.basename(root)):
        root = os.path.dirname(root)
    for parent in sorted(places.usual_parents, key=len, reverse=True):
        if root.endswith(f"/{parent}"):
            return root.removesuffix(f"/{parent}") or "/"
    return root


def _asked(find: Find) -> Iterator[tuple[str, tuple[str, str], str, bool]]:
    """Names stand in for dates: a clone has no modification times to go by."""
    files = sorted((date_in_name(name) or "", natural(name), name) for name in find.files)
    for date, key, name in {*files[-NEWEST_ASKED:], *files[:OLDEST_ASKED]}:
        yield date, key, os.path.join(find.directory, name), meta_name(name) in find.metas
