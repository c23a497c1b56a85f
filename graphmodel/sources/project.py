"""The project that a collection belongs to, and the canonical id that its collections share."""

from __future__ import annotations

import os
import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property

from graphmodel.diagnostics import GraphModelError
from graphmodel.files import disk, slashed
from graphmodel.files.paths import StrPath
from graphmodel.files.slashed import folded
from graphmodel.git import checkout_at
from graphmodel.sources.address import Address
from graphmodel.sources.places import Places
from graphmodel.sources.search import Listed, Previewer, Search, is_handoff_folder

_ARCHIVE = re.compile(r"[._]?(?:archive[ds]?|old)", re.IGNORECASE)


class Project:
    """A git work tree, or outside git the folder that the handoffs' place hangs from."""

    def __init__(self, root: str, previewer: Previewer, listed: Listed) -> None:
        self.root = root
        self._listed = listed
        self._previewer = previewer
        self._ids: dict[Address, str] = {}
        self._searched: set[str] = set()
        self._folder_name: str | None = None
        self.longer_names: Mapping[str, str] = {}

    def __getstate__(self) -> dict[str, object]:
        """For another process, which asks only about folders that were asked about here."""
        return {**vars(self), "_listed": {}, "_previewer": None}

    def set_name(self, folder_name: str, longer_names: Mapping[str, str]) -> None:
        """Go by the folder of another clone and, where another project has a name, by more."""
        if folder_name != self._folder_name:
            self._ids.clear()
        self._folder_name, self.longer_names = folder_name, longer_names

    def id(self, address: Address, stated: str | None = None) -> str:
        """The id for a handoff at `address`, which may state one of its own.

        Two spellings that differ only in case are one id.
        """
        if address not in self._ids:
            self._ids[address] = self._shared or self._stated_in(address) or self._name()
        usual = self._ids[address]
        id = stated if stated and folded(stated) != folded(usual) else usual
        return self.longer_names.get(folded(id), id)

    @cached_property
    def _shared(self) -> str | None:
        """What the handoffs in the project's usual places state."""
        search = Search(self._previewer, self._listed)
        # What cannot be read is reported by the run that selects it, not by its neighbours.
        with suppress(GraphModelError):
            search.usual_places(self.root)
        self._searched = {find.folder for find in search.finds}
        return self._previewer.project_id(search.finds)

    def _stated_in(self, address: Address) -> str | None:
        folder = address.folder
        if folder in self._searched or address.set:  # a document names no project
            return None
        search = Search(self._previewer, self._listed)
        with suppress(GraphModelError):
            if disk.isfile(folder):
                search.file(folder)
            elif is_handoff_folder(folder, search.places):
                search.handoff_folder(folder, folder)
            else:  # beside loose handoffs lie other documents, which speak of other projects
                search.project(folder, deep=False)
                search.finds = [find for find in search.finds if find.folder == folder]
                if not search.finds and search.holds_handoffs(folder):
                    search.handoff_folder(folder, folder)
        return self._previewer.project_id(search.finds)

    def _name(self) -> str:
        if self._folder_name is None:
            checkout = checkout_at(self.root)
            self._folder_name = (
                checkout.repository.name if checkout else os.path.basename(self.root)
            )
        name = self._folder_name or "root"
        return unicodedata.normalize("NFC", os.fsencode(name).decode(errors="replace"))


def project_root(directory: str, repository: StrPath | None, places: Places) -> str:
    if repository is not None:
        return slashed.of(repository)
    root = directory
    if "/.planning/" in root:
        return root.rpartition("/.planning/")[0]
    if places.folders.match(os.path.basename(root)):
        root = os.path.dirname(root)
    # `docs/archive/handoffs` hangs from the same folder as `docs/handoffs`.
    if root != directory and _ARCHIVE.fullmatch(os.path.basename(root)):
        root = os.path.dirname(root)
    for parent in sorted(places.usual_parents, key=len, reverse=True):
        if root.endswith(f"/{parent}"):
            return root.removesuffix(f"/{parent}") or "/"
    return root
