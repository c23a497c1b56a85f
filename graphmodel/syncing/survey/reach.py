"""The collections of one run: those under its roots, and the same places in other checkouts."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import replace

from graphmodel import git
from graphmodel.diagnostics import Code, Diagnostic
from graphmodel.files import disk, slashed
from graphmodel.handoffs.conventions import Conventions
from graphmodel.handoffs.previews import Previews
from graphmodel.sources.address import Address
from graphmodel.sources.discovery import Collection, Discovery
from graphmodel.sources.project import Project, project_root
from graphmodel.sources.register import Registration, by_top, innermost
from graphmodel.store.store import StoredFile
from graphmodel.syncing.survey.families import Family, families_of

Finder = Callable[[Sequence[str], Set[str]], Discovery]  # roots, and what is read with its history


class Reach:
    """A *top* is a checkout or, outside git, a project's folder. A *place* is a path from a top."""

    def __init__(
        self,
        find: Finder,
        conventions: Conventions,
        stored: Mapping[Address, Sequence[StoredFile]],
        entries: Mapping[str, Registration],
        histories: Set[str],
    ) -> None:
        self.conventions, self.stored, self.entries = conventions, stored, entries
        self.histories = set(histories)  # grows by the places to which a history has moved
        self.collections: dict[Address, Collection] = {}
        self.families: dict[str, Family] = {}  # by each of their tops
        self._entries_by_top = by_top(entries)
        self.owners = {address: self._top_of(address) for address in stored}
        self.roots: set[str] = set()  # all that were searched, as real paths
        self.places: dict[str, set[str]] = {}  # those that were searched, by checkout
        self.warnings: list[Diagnostic] = []
        self._find = find
        self._replaced: dict[str, bool] = {}
        self._grouped: set[str] | None = None

    def search(self, roots: Sequence[str]) -> Discovery:
        found = self._find(roots, self.histories)
        for collection in (*found.collections, *found.copies):
            known = self.collections.get(collection.address)
            if known and not collection.whole:
                files = tuple(sorted({*known.files, *collection.files}))
                collection = replace(known, files=files, metas=known.metas | collection.metas)
            self.collections[collection.address] = collection
        self.warnings += (it for it in found.warnings if it.code is not Code.SAME_IDENTITY)
        named: dict[str, set[str]] = {}
        for root in map(slashed.realpath, roots):
            self.roots.add(root)
            if top := git.top_of(root):
                named.setdefault(top, set()).add(slashed.relpath(root, top))
        for checkout in found.checkouts:  # one that holds no root was searched from above
            self.places.setdefault(checkout, set()).update(named.get(checkout, ["."]))
        return found

    def gather(self) -> None:
        """Read in every checkout of a project what was read in one. That can reveal submodules."""
        while True:
            if self._grouped != self.places.keys():
                self._group()
            for top in self.places.keys() & self.families.keys():
                self.families[top].reached |= self.places[top]
            unread = [
                path
                for family in self.touched()
                for top in family.tops
                for place in sorted(family.reached - self.places.get(top, set()))
                if (path := slashed.normpath(f"{top}/{place}")) not in self.roots
                and disk.exists(path)
            ]
            if not unread:
                return
            self.search(unread)

    def widen(self, family: Family, tops: Iterable[str]) -> None:
        """Have the next `gather` read all that is stored of these, since its ids or name change."""
        family.reached.update(place for at, place in self.stored_in(tops) if not at.set)

    def touched(self) -> list[Family]:
        giving = self.giving()
        return [it for it in dict.fromkeys(self.families.values()) if it.reached or it in giving]

    def giving(self) -> dict[Family, list[Collection]]:
        groups: dict[Family, list[Collection]] = {}
        for collection in self.collections.values():
            groups.setdefault(self.family_of(collection), []).append(collection)
        return groups

    def family_of(self, collection: Collection) -> Family:
        top = collection.project.root
        return self.families.get(top) or self.families.setdefault(top, Family(top))

    def project_of(self, family: Family, collections: Iterable[Collection]) -> Project:
        """That of its lead checkout, which names the notes of all."""
        lead = family.lead_first[0].top if family.checkouts else family.home
        found = (it.project for it in collections if it.project.root == lead)
        return next(found, None) or Project(lead, Previews(self.conventions), {})

    def is_replaced(self, top: str) -> bool:
        """Whether another repository now stands where one was synced."""
        if top not in self._replaced:
            self._replaced[top] = False
            entry = self._entries_by_top.get(top)
            if entry and entry.birth and (checkout := git.checkout_at(top)):
                with git.unless_refused():
                    self._replaced[top] = not entry.is_of(checkout.repository)
        return self._replaced[top]

    def stored_in(self, tops: Iterable[str]) -> Iterator[tuple[Address, str]]:
        """Each stored collection that is or was in one of these, with its place."""
        tops = set(tops)
        return (
            (at, slashed.relpath(at.folder, top)) for at, top in self.owners.items() if top in tops
        )

    def _group(self) -> None:
        self._grouped, before = set(self.places), self.families
        self.families = {
            top: family
            for family in families_of({*self.places, *self.owners.values()}, self.entries)
            for top in family.tops
        }
        for top in self.owners.values():
            if top not in self.families and disk.isdir(top):
                self.families[top] = Family(top)
        for top, old in before.items():
            new = self.families.setdefault(top, old)
            new.reached |= old.reached
            new.names, new.anchor = new.names or old.names, new.anchor or old.anchor

    def _top_of(self, address: Address) -> str:
        folder, repository = address.folder, git.top_of(address.directory)
        if address.set:
            top = repository or folder
        else:
            top = project_root(address.directory, repository, self.conventions.places)
            if repository and disk.exists(folder):
                return top
        tops = (each for each, entry in self._entries_by_top.items() if entry.birth)
        return innermost(folder, [*tops, *([top] if repository else [])]) or top
