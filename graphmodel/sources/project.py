"""The project that a collection belongs to, and the canonical id that its collections share."""

from __future__ import annotations

import os
import re
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property, partial

from graphmodel.diagnostics import GraphModelError
from graphmodel.files import slashed
from graphmodel.files.paths import StrPath
from graphmodel.files.slashed import folded
from graphmodel.files.stamps import learned
from graphmodel.files.text import decode, read_bytes
from graphmodel.git import checkout_at
from graphmodel.handoffs.conventions import Conventions
from graphmodel.handoffs.document import MAX_HANDOFF_BYTES, in_frontmatter, read_document
from graphmodel.handoffs.metadata.dates import date_in_name
from graphmodel.handoffs.order import natural
from graphmodel.sources.address import Address
from graphmodel.sources.places import Places, is_briefing, meta_name
from graphmodel.sources.search import Find, Listed, Search
from graphmodel.text.words import bare_label

# Of each collection, so many handoffs are asked for the project's id, and so many more by their
# opening lines alone. Asking all would make one named file cost as much as its whole folder
# wherever no handoff states an id.
NEWEST_ASKED, OLDEST_ASKED, SKIMMED = 24, 8, 500
_OPENING_BYTES = 1500

_ARCHIVE = re.compile(r"[._]?(?:archive[ds]?|old)", re.IGNORECASE)
_NAMED_VALUE = re.compile(r"[\w *-]{0,12}[:：|](?![ *`]*[^\s/\\]*[/\\])")  # not `Project: /a/path`


class Project:
    """A git work tree, or outside git the folder that the handoffs' place hangs from."""

    def __init__(self, root: str, conventions: Conventions, listed: Listed) -> None:
        self.root = root
        self._listed = listed
        self._conventions = conventions
        self._ids: dict[Address, str] = {}
        self._searched: set[str] = set()
        self._folder_name: str | None = None
        self.longer_names: Mapping[str, str] = {}

    def __getstate__(self) -> dict[str, object]:
        """For another process, which asks only about folders that were asked about here."""
        return {**vars(self), "_listed": {}, "_conventions": None}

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
        search = Search(self._conventions, self._listed)
        # What cannot be read is reported by the run that selects it, not by its neighbours.
        with suppress(GraphModelError):
            search.usual_places(self.root)
        self._searched = {find.folder for find in search.finds}
        return self._stated_among(search.finds)

    def _stated_in(self, address: Address) -> str | None:
        folder = address.folder
        if folder in self._searched or address.set:  # a document names no project
            return None
        search = Search(self._conventions, self._listed)
        with suppress(GraphModelError):
            if os.path.isfile(folder):
                search.file(folder)
            elif search.is_handoff_folder(folder):
                search.handoff_folder(folder, folder)
            else:  # beside loose handoffs lie other documents, which speak of other projects
                search.project(folder, deep=False)
                search.finds = [find for find in search.finds if find.folder == folder]
                if not search.finds and search.holds_handoffs(folder):
                    search.handoff_folder(folder, folder)
        return self._stated_among(search.finds)

    def _stated_among(self, finds: list[Find]) -> str | None:
        asked = sorted((file for find in finds for file in _asked(find)), reverse=True)
        return next(filter(None, (self._known_of(*file[2:]) for file in asked)), None)

    def _known_of(self, file: str, has_meta: bool, skim: bool) -> str | None:
        files, given = [file, meta_name(file)] if has_meta else [file], self._conventions.variant
        find = partial(self._stated_by, file, has_meta, skim)
        return learned(f"id in {file}", files, (given, skim), find)

    def _stated_by(self, file: str, has_meta: bool, skim: bool) -> str | None:
        with suppress(GraphModelError):
            data = read_bytes(file, MAX_HANDOFF_BYTES)
            if skim and not has_meta and not self._opens_with_id(data):
                return None
            meta = read_bytes(meta_name(file)) if has_meta else None
            if is_briefing(data):
                return None
            text = decode(data, file, [])
            if meta or self._label.search(bare_label(text)):
                stated = in_frontmatter(text, file, self._conventions)
                if "project_id" not in stated.values:
                    stated = read_document(
                        data, meta, file, self._conventions, headers=True
                    ).metadata
                return str(stated.values.get("project_id", "")) or None
        return None

    def _opens_with_id(self, data: bytes) -> bool:
        # Without its NULs, UTF-16 has its Latin keys in the clear.
        opening = data[:_OPENING_BYTES].replace(b"\0", b"").decode(errors="ignore").lower()
        return any(
            _NAMED_VALUE.match(opening, key.end())
            and not opening[: key.start()].rstrip(" *_`")[-1:].isalnum()
            for key in self._keys.finditer(opening)
        )

    @cached_property
    def _keys(self) -> re.Pattern[str]:
        field = self._conventions.fields["project_id"]
        names = {re.split(r"[\W_]", name.lower())[0] for name in (field.name, *field.aliases)}
        return re.compile("|".join(sorted(names)))

    @cached_property
    def _label(self) -> re.Pattern[str]:
        """Matches in any text that states a project id, and spares most others their parsing."""
        field = self._conventions.fields["project_id"]
        names = sorted(
            {re.split(r"[\W_]", bare_label(name))[0] for name in (field.name, *field.aliases)}
        )
        # After the key comes a colon, a table's border or, in a heading, the end of the line.
        return re.compile(f"(?:{'|'.join(names)})(?:.{{0,48}}?[:|]|.{{0,12}}\n)")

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


def _asked(find: Find) -> Iterator[tuple[str, tuple[str, str], str, bool, bool]]:
    """Names stand in for dates: a clone has no modification times to go by."""
    files = sorted((date_in_name(name) or "", natural(name), name) for name in find.files)
    directory = slashed.join(find.directory, "")
    for age, (date, key, name) in enumerate(reversed(files)):
        skim = NEWEST_ASKED <= age < len(files) - OLDEST_ASKED
        if not skim or age < NEWEST_ASKED + SKIMMED:
            has_meta = bool(find.metas) and meta_name(name) in find.metas
            yield date, key, directory + name, has_meta, skim
