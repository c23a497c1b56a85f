"""Which stored folders a project has left. One is retired only on proof, never on a guess."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, cached_property, partial

from graphmodel import git
from graphmodel.diagnostics import Code, Diagnostic, Span, warning
from graphmodel.files import disk, slashed
from graphmodel.files.slashed import folded, is_within
from graphmodel.handoffs.revisions import is_complete
from graphmodel.sources.address import Address
from graphmodel.sources.discovery import Collection
from graphmodel.sources.ids import derived_collection_id
from graphmodel.sources.register import Registration, by_top, innermost, is_elsewhere
from graphmodel.store.entry import FileEntry
from graphmodel.store.tables import entry_of
from graphmodel.syncing.colleagues import Colleagues
from graphmodel.syncing.survey import proofs
from graphmodel.syncing.survey.families import Family
from graphmodel.syncing.survey.reach import Reach
from graphmodel.syncing.writer import Writer


class Moves:
    def __init__(self, reach: Reach, writer: Writer) -> None:
        self.retired: set[Address] = set()  # whose stored files go, unless they are found
        self.left: set[Address] = set()  # which a project has left, and nothing replaces
        self.evicted: set[Address] = set()  # retired, since another project has taken the path
        self.former: dict[str, str] = {}  # for a top that a project has left, one that it has now
        self._reach, self._writer = reach, writer

    @cached_property
    def _heirs(self) -> dict[str, Family]:
        """By home, the project of this run that each remembered clone belongs to."""
        reach, heirs = self._reach, {}
        ours = [family for family in reach.touched() if family.repositories]
        by_home = {it.home: family for family in ours for it in family.repositories}
        for home, entry in reach.entries.items():
            stayed = None if reach.is_replaced(home) else by_home.get(home)
            if family := stayed or self._moved_to(home, entry, ours):
                heirs[home] = family
        return heirs

    def find_colleagues(self) -> list[Colleagues]:
        """A clone that was only moved, or was read beside one that is here, is no colleague's."""
        entries, others = self._reach.entries, defaultdict[Family, dict[str, Registration]](dict)
        for home, family in self._heirs.items():
            entry, births = entries[home], [it.birth for it in family.repositories]
            kin = (it for it in entries.values() if it.project == entry.project)
            if entry.anchor and (is_elsewhere(entry.anchor) or entry.anchor == family.home):
                family.anchor = entry.anchor
            if not entry.birth or any(it.has_birth(birth) for it in kin for birth in births):
                continue
            has_it = not entry.tip
            with git.unless_refused():
                has_it = has_it or any(it.contains(entry.tip) for it in family.repositories)
            if home not in family.tops or not has_it:
                others[family][home] = entry
            if is_elsewhere(home) or not has_it:  # what it wrote may stay, so ids and names do
                family.anchor = entry.anchor or entry.project
        return [Colleagues(*each) for each in others.items()]

    def follow_repositories(self) -> None:
        """Retire what is stored under a worktree that is gone, or a place that a clone has left."""
        reach = self._reach
        for home, family in self._heirs.items():
            self._carry_over(home, reach.entries[home], family)
        self._follow_splits()
        for old, new in self.former.items():
            for address, place in reach.stored_in([old]):
                self._seek_history(address, place, new)
        reach.gather()
        for old, new in self.former.items():
            was_home = old in reach.entries and reach.entries[old].project == old
            for address, place in reach.stored_in([old]):
                if successor := self._successor(reach.families[new], Address(place, address.set)):
                    self._retire(address, successor)
                elif address not in reach.collections:
                    # Of another machine's files, git shows which were deleted.
                    is_proved = is_elsewhere(old) and address.folder not in reach.histories
                    is_proved |= bool(address.set) and "." in reach.families[new].reached
                    (self.left if was_home and not is_proved else self.retired).add(address)

    def follow_collections(self) -> None:
        """Retire a folder whose notes have moved, where the register cannot say so."""
        reach = self._reach
        touched = set(reach.touched())
        found = [collection for collection in reach.collections.values() if collection.whole]
        has_news = any(collection.address not in reach.stored for collection in found)
        unplaced = []
        for address, top in reach.owners.items():
            if address in reach.collections or address in self.retired:
                continue
            if address.set and not proofs.has_vanished(address, reach.conventions):
                continue
            family = reach.families[top] if reach.families.get(top) in touched else None
            if not address.set and disk.exists(address.folder):
                may_be_empty = family and (
                    has_news or any(is_within(address.folder, r) for r in reach.roots)
                )
                if not (may_be_empty and proofs.has_vanished(address, reach.conventions)):
                    continue
            if not self._follow(address, top, family, found):
                unplaced.append(address)
        for address in unplaced:  # one collection's move proves that of its whole project
            if old := innermost(address.folder, self.former):
                new, place = self.former[old], slashed.relpath(address.folder, old)
                self._seek_history(address, place, new)
                if successor := self._successor(reach.families[new], Address(place, address.set)):
                    self._retire(address, successor)
                else:
                    self.left.add(address)

    def evict(self) -> None:
        """A project inherits nothing from one that had its path: it has what is read there now."""
        reach, entries = self._reach, by_top(self._reach.entries)
        for family in reach.touched():
            for top in family.tops:
                entry = entries.get(top)
                if entry and reach.is_replaced(top):
                    orphans = set(entry.worktrees) - reach.families.keys()
                    addresses = {address for address, _ in reach.stored_in([top, *orphans])}
                elif bool(entry and entry.birth) != bool(family.checkouts):
                    addresses = {
                        it for it, at in reach.stored_in([top]) if self._is_alien(it, at, family)
                    }
                else:
                    continue
                if addresses - self.retired:
                    reach.warnings.append(_replaced(top))
                self.evicted |= addresses
                self.retired |= addresses
                self.left -= addresses

    def _is_alien(self, address: Address, place: str, family: Family) -> bool:
        """Where a repository has taken a plain folder's place, or the reverse, and lacks these."""
        reach = self._reach
        # Without a registration, only git can say whether this repository once had the folder.
        unsure = () if reach.owners[address] in reach.entries else family.checkouts
        with git.unless_refused():
            return (
                all(it.fingerprint for it in reach.stored[address])  # else they were imported
                and not (address.set or address in reach.collections)
                and not disk.lexists(address.folder)
                and not any(
                    it.repository.shallow or git.history.versions(it, place) for it in unsure
                )
            )
        return False

    def _follow_splits(self) -> None:
        """Where clones of one project have become two projects, each needs all of its own notes."""
        reach, touched = self._reach, self._reach.touched()
        kin: dict[str, list[str]] = {}
        for top, entry in by_top(reach.entries).items():
            kin.setdefault(entry.project, []).append(top)
        for tops in kin.values():
            now = {reach.families[top]: top for top in tops if top in reach.families}
            if len(now) > 1 and not now.keys().isdisjoint(touched):
                for family, top in now.items():
                    if family.checkouts and not reach.is_replaced(top):
                        reach.widen(family, tops)
                        for address, place in reach.stored_in(tops):
                            self._seek_history(address, place, top)

    def _seek_history(self, address: Address, place: str, new: str) -> None:
        """If the graph holds this file's history, read it at the same place under the new top."""
        reach = self._reach
        if address.folder in reach.histories:
            reach.histories.update(f"{top}/{place}" for top in reach.families[new].tops)
            if not disk.exists(f"{new}/{place}"):  # git may have it still
                reach.search([new])

    def _moved_to(
        self, home: str, entry: Registration, families: Sequence[Family]
    ) -> Family | None:
        reach = self._reach
        here = reach.families.get(home)
        if not entry.birth or (here and here.repositories and not reach.is_replaced(home)):
            return None
        repositories = [(it, family) for family in families for it in family.repositories]
        moved = (family for it, family in repositories if entry.has_birth(it.birth))
        if family := next(moved, None):
            return family
        if is_elsewhere(home):  # a colleague's fork has another remote, but the identity files
            ids = {reach.stored[at][0].collection_id for at, _ in reach.stored_in([home])}
            for family, given in reach.giving().items():
                if family in families and any(
                    it.id in ids for it in given if it.identity == "file"
                ):
                    return family
        is_deleted = not disk.lexists(home) and disk.isdir(os.path.dirname(home))
        for repository, family in repositories:
            known = (
                None if reach.is_replaced(repository.home) else reach.entries.get(repository.home)
            )
            if known and known.birth and not is_elsewhere(home):
                if known.project == entry.project or entry.origin == repository.origin:
                    return family
                # A copy that was synced beside its original succeeds it once that is deleted.
                if set(known.first_commits).isdisjoint(entry.first_commits) or not is_deleted:
                    continue
            with git.unless_refused():
                if entry.is_of(repository):
                    return family
        return None

    def _carry_over(self, home: str, entry: Registration, family: Family) -> None:
        reach, tops = self._reach, (home, *entry.worktrees)
        homes = (repository.home for repository in family.repositories)
        left = set(tops).difference(family.tops, homes)
        self.former |= dict.fromkeys(sorted(left), family.tops[0])
        if left or entry.project != family.home:
            reach.widen(family, [*tops, *family.tops])
        if family.repositories[0].shallow and (entry.anchor or entry.project != family.home):
            folders = (address.folder for address, _ in reach.stored_in(tops))
            if not reach.histories.isdisjoint(folders):
                family.anchor = entry.anchor or entry.project

    def _follow(
        self, address: Address, top: str, family: Family | None, found: Sequence[Collection]
    ) -> bool:
        place = slashed.relpath(address.folder, top)
        successor = None
        if family and family.checkouts:
            lead = family.lead_first[0]
            if top != lead.top:  # it held only what that checkout added
                self.retired.add(address)
                return True
            # A checkout that is behind still has the folder, which shows nothing.
            copies = _in_each_top(family, Address(place, address.set))
            found = [it for it in found if it.address not in copies]
            successor = None if address.set else proofs.renamed_in_git(place, lead, found)
        if not successor and not is_elsewhere(top):
            successor = self._with_its_notes(address, top, found)
        if successor:
            self._retire(address, successor)
            new = successor.project.root
            old = address.folder.removesuffix(f"/{slashed.relpath(successor.folder, new)}")
            if (address.set or old != address.folder) and not disk.exists(old):
                self.former[old] = new
        return successor is not None

    def _successor(self, family: Family, place: Address) -> Collection | None:
        collections = self._reach.collections
        found = next(filter(None, map(collections.get, _in_each_top(family, place))), None)
        if found or place.set or not family.checkouts:
            return found
        return proofs.renamed_in_git(place.folder, family.lead_first[0], [*collections.values()])

    def _with_its_notes(
        self, address: Address, top: str, found: Sequence[Collection]
    ) -> Collection | None:
        reach = self._reach
        id, entry = reach.stored[address][0].collection_id, reach.entries.get(top)
        entry = entry if entry and (entry.birth or entry.names) else None
        if same_id := [collection for collection in found if collection.id == id]:
            return same_id[0]
        notes = cache(partial(self._notes, address))
        for collection in (it for it in found if it.set == address.set):
            family = reach.family_of(collection)
            same_name = folded(family.folder_name) == folded(os.path.basename(top))
            is_new = collection.address not in reach.stored or (
                bool(family.repositories) and family.home not in reach.entries
            )
            # The register has shown these to be two projects, or both are still there.
            is_other = top not in family.tops and entry is not None
            is_other = is_other and (
                top in reach.families or bool(entry and entry.first_commits and family.repositories)
            )
            if is_other or not (is_new or (same_name and not entry)):
                continue
            if address.set:  # many projects have an AGENTS.md, so the paths alone prove nothing
                if same_name and {it.file.path for it in notes()} <= set(collection.files):
                    return collection
            elif proofs.holds_the_notes(collection, notes(), reach.conventions, same_name):
                return collection
        return None

    def _notes(self, address: Address) -> Sequence[FileEntry]:
        ids = [handoff.id for handoff in self._reach.stored[address]]
        return self._writer.read(lambda store: [it for id in ids if (it := entry_of(store, id))])

    def _retire(self, address: Address, successor: Collection) -> None:
        self.left.discard(address)
        if address.folder in self._reach.histories:
            self._reach.histories.add(successor.folder)
            repository = successor.repository
            is_whole = repository and is_complete(repository, successor.folder)
            if not (is_whole or self._takes_over(successor, address)):  # only the graph has it all
                self.left.add(address)
                return
        self.retired.add(address)

    def _takes_over(self, successor: Collection, address: Address) -> bool:
        """Whether the stored revisions stay as they are, since they keep their ids."""
        reach, id = self._reach, successor.id
        if anchor := reach.family_of(successor).anchor:
            if is_elsewhere(address.folder) or is_elsewhere(anchor):
                return not disk.isdir(address.directory)
            id = derived_collection_id(
                Address(anchor + successor.folder[len(successor.project.root) :])
            )
        same_id = reach.stored[address][0].collection_id in (id, successor.id)
        return same_id and bool(successor.repository) and not disk.isdir(address.directory)


def _in_each_top(family: Family, place: Address) -> list[Address]:
    """`place` starts at a top."""
    return [Address(slashed.normpath(f"{top}/{place.folder}"), place.set) for top in family.tops]


def _replaced(top: str) -> Diagnostic:
    message = "another project was synced at this path before; its notes have left the graph"
    hint = "if that project has moved, sync its new place"
    return warning(Code.SAME_IDENTITY, message, Span(top), hint)
