"""What a write of Markdown reads and retires, given that a project is a repository, not a path."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from graphmodel.diagnostics import Code, Diagnostic, Span, warning
from graphmodel.files import disk, slashed
from graphmodel.files.slashed import folded, is_within
from graphmodel.git import Checkout, index, is_orphan, repository_at, top_of, unless_refused
from graphmodel.git.positions import Position, position_of, touched_since
from graphmodel.handoffs.conventions import Conventions
from graphmodel.sources import register
from graphmodel.sources.address import Address
from graphmodel.sources.copies import count_once
from graphmodel.sources.discovery import Collection, Discovery, same_identity
from graphmodel.sources.ids import derived_collection_id, set_id, stable_id
from graphmodel.sources.register import Registration
from graphmodel.store.entry import Amendment, Request, Supplied
from graphmodel.syncing.baseline import Baseline
from graphmodel.syncing.colleagues import Colleagues
from graphmodel.syncing.survey.families import Family, first_commits
from graphmodel.syncing.survey.moves import Moves
from graphmodel.syncing.survey.naming import Claims, Stated, name_projects
from graphmodel.syncing.survey.reach import Finder, Reach
from graphmodel.syncing.writer import Work, Writer


class Survey:
    """`import` removes nothing, so it follows no move. `rebuild` trusts nothing stored."""

    found: Discovery
    colleagues: Sequence[Colleagues]

    def __init__(
        self,
        writer: Writer,
        baseline: Baseline,
        conventions: Conventions,
        find: Finder,
        verb: str,
        stated: Stated,
    ) -> None:
        self._stated = stated
        self._claims: Claims = {}
        self._writer, self._adds_only = writer, verb == "import"
        self._rewinds = verb in ("reconcile", "rebuild")
        entries = register.load(baseline.settings)
        self._void = [*entries] if verb == "rebuild" else []
        entries = {} if self._void else entries
        self._reach = Reach(find, conventions, baseline.by_address, entries, writer.histories())
        self._moves = Moves(self._reach, writer)
        self.histories = self._reach.histories
        self.retired, self.left = self._moves.retired, self._moves.left
        self.evicted, self.former = self._moves.evicted, self._moves.former

    def run(self, roots: Sequence[str], *, pruned: Sequence[str]) -> None:
        reach = self._reach
        named = reach.search(roots)
        reach.gather()
        self.colleagues = self._moves.find_colleagues()
        self._kin = {it.family.home: it.tops for it in self.colleagues}
        if self._rewinds:
            self.colleagues = []
        if self._adds_only:
            for family in reach.touched():
                if (entry := reach.entries.get(family.home)) and not reach.is_replaced(family.home):
                    family.anchor = family.anchor or entry.anchor
        else:
            self._moves.follow_repositories()
            self._moves.follow_collections()
            self._moves.evict()
        self._claims = name_projects(reach, self._staying(pruned), self._stated, self._writer)
        reach.gather()
        collections = tuple(self._counted_once())
        # A root with no handoffs of its own may have some in another checkout.
        tops = {top for family in reach.giving() if family.checkouts for top in family.tops}
        self.found = named._replace(
            collections=collections,
            empty_roots=tuple(r for r in named.empty_roots if slashed.realpath(r) not in tops),
            warnings=tuple(dict.fromkeys([*reach.warnings, *self._doubts()])),
        )

    def learns_of_a_clash(self, supplied: Sequence[Supplied]) -> bool:
        """Whether a note states a name of its own that another project has. `run` then knows it."""
        new = set()
        for address, name in {(it.address, it.facts.project_id) for it in supplied}:
            family = self._reach.family_of(self._reach.collections[address])
            claims = self._claims.get(family)
            if name and claims and folded(name) not in claims and name not in family.names.values():
                claims[folded(name)] = name
                self._stated.setdefault(address, set()).add(name)
                new.add(folded(name))
        return any(sum(name in it for it in self._claims.values()) > 1 for name in new)

    def settings(self, request: Request, is_remodelled: bool) -> dict[str, Any]:
        """What to remember once the request is applied."""
        reach, removed = self._reach, set(request.removed)
        keeping = {
            top
            for address, top in reach.owners.items()
            if any(handoff.id not in request.named for handoff in reach.stored[address])
        }
        changes: dict[str, Registration | None] = dict.fromkeys([*self._void, *self._absorbed()])
        emptied = {*self._moves.former, *reach.owners.values()} - reach.families.keys()
        for home in emptied & reach.entries.keys():
            if keeping.isdisjoint([home, *reach.entries[home].worktrees]):
                changes[home] = None
        written, giving = {each.address for each in request.supplied}, reach.giving()
        losing = {
            top
            for at, top in reach.owners.items()
            if any(it.id in removed for it in reach.stored[at])
        }
        waiting = {it.family.home: it.staying for it in self.colleagues}
        for family in reach.touched():
            wrote = is_remodelled or any(it.address in written for it in giving.get(family, ()))
            wrote = wrote or not losing.isdisjoint(self._kin.get(family.home, family.tops))
            if waiting.get(family.home) and not wrote and family.home not in reach.entries:
                continue
            if family in giving or family.home in waiting or not keeping.isdisjoint(family.tops):
                changes |= self._entries(family, wrote=wrote)
            elif not self._adds_only:
                changes |= dict.fromkeys([family.home, *(it.home for it in family.repositories)])
        staying = set().union(*waiting.values())
        return register.as_settings({it: changes[it] for it in changes.keys() - staying})

    def disowning(self) -> Work:
        """Keeps the evicted as if of another machine: a team's CI may use one folder for all."""
        reach, alias = self._reach, register.ALIAS + os.urandom(12).hex()

        def away(top: str) -> str:
            return f"{alias}/{os.path.basename(top)}"

        tops = {address: reach.owners[address] for address in self.evicted}
        folders = {
            file.id: {"folder": away(top) + address.folder[len(top) :]}
            for address, top in tops.items()
            for file in reach.stored[address]
        }
        entries: dict[str, Registration | None] = {}
        for home in reach.entries.keys() & tops.values():
            old = reach.entries[home]
            moved = old._replace(project=away(old.project), worktrees=[*map(away, old.worktrees)])
            entries |= {home: None, away(home): moved}
        request = Request(amendments=[Amendment({}, folders, None)])
        return Work(request, settings=register.as_settings(entries))

    def _entries(self, family: Family, *, wrote: bool) -> Iterator[tuple[str, Registration | None]]:
        if not (family.repositories or (self._adds_only and family.home in self._reach.entries)):
            yield family.home, Registration(family.home, family.names)
        for repository in family.repositories:
            old = self._reach.entries.get(repository.home)
            if self._adds_only and old:  # what has gone is for the next sync to notice
                yield repository.home, old._replace(names=family.names)
                continue
            checkouts = [it for it in family.checkouts if it.repository is repository]
            position = old.position if old else None
            with unless_refused():
                is_due = wrote or not position or self._reach.is_replaced(repository.home)
                if checkouts and (is_due or self._has_passed(checkouts[0], position)):
                    position = position_of(checkouts[0], self._notes(family)) or position
            entry = Registration(
                project=family.home,
                names=family.names,
                anchor=family.anchor,
                origin=repository.origin if repository.remote else None,
                birth=repository.birth,
                first_commits=first_commits(repository, self._reach.entries),
                tip=position.tip if position else None,
                around_tip=position[1:] if position else (),
                worktrees=[checkout.top for checkout in checkouts if checkout.linked],
            )
            yield repository.home, entry

    def _notes(self, family: Family) -> set[str]:
        """The paths of its files, where a colleague's shallow clone may come to judge them."""
        reach, paths = self._reach, set[str]()
        if self._writer.location.engine == "embedded":
            return paths
        for address, _ in reach.stored_in(family.tops):
            folder = slashed.relpath(address.directory, reach.owners[address])
            paths.update(f"{folder}/{file.name}" for file in reach.stored[address])
        for collection in reach.giving().get(family, ()):
            folder = slashed.relpath(collection.directory, collection.project.root)
            paths.update(f"{folder}/{name}" for name in collection.files)
        return set(map(slashed.normpath, paths))

    def _has_passed(self, checkout: Checkout, position: Position | None) -> bool:
        """Whether notes came and went since, which a colleague who is behind may still have.

        A commit that changes no note must not make a sync write.
        """
        if self._writer.location.engine == "embedded" or not position:
            return False
        has_moved = checkout.tip != position.tip and checkout.contains(position.tip)
        return has_moved and bool(touched_since(checkout, position.tip, *index.MARKDOWN))

    def _absorbed(self) -> Iterator[str]:
        """The homes of projects that have become ordinary folders of a repository that was read."""
        reach = self._reach
        tops = {top for family in reach.touched() if family.checkouts for top in family.tops}
        for home in reach.entries.keys() - reach.families.keys():
            if top_of(home) in tops and disk.isdir(home) and not repository_at(home):
                yield home

    def _staying(self, pruned: Sequence[str]) -> set[Address]:
        def is_pruned(folder: str) -> bool:
            gone = bool(pruned) and not disk.exists(folder)
            return gone and any(is_within(folder, slashed.realpath(root)) for root in pruned)

        return {
            address
            for address, top in self._reach.owners.items()
            if not (
                address in self.retired or top in self._moves.former or is_pruned(address.folder)
            )
        }

    def _counted_once(self) -> Iterator[Collection]:
        reach = self._reach
        holders: dict[str, Collection] = {}
        for family, collections in reach.giving().items():
            project = reach.project_of(family, collections)
            project.set_name(family.folder_name, family.names)
            if family.checkouts:
                self._share_out(family, collections, project.root)
                home = family.anchor or family.home
                collections = [self._with_remote_id(it, family.remote) for it in collections]
                collections = count_once(collections, family.lead_first, home)
                if family.anchor:
                    collections = [self._with_stored_id(it, family) for it in collections]
            for collection in collections:
                if self._is_taken(collection, family, holders.get(collection.id)):
                    place = collection.folder.removeprefix(collection.project.root)
                    id = derived_collection_id(Address(family.home + place, collection.set))
                    collection = replace(collection, id=id, identity="derived")
                first = holders.setdefault(collection.id, collection)
                is_checkout = first.repository != collection.repository
                if first is collection or (is_checkout and reach.family_of(first) is family):
                    yield replace(collection, project=project)
                else:
                    reach.warnings.append(same_identity(collection, first))
                    self.retired.discard(collection.address)

    def _with_remote_id(self, collection: Collection, origin: str | None) -> Collection:
        """On a remote graph a path says nothing: two machines may have two repositories at one.

        Elsewhere this serves a set whose remote git refused to name, and the graph remembers.
        """
        if collection.identity != "derived" or not origin or os.path.isabs(origin):
            return collection
        if collection.set:
            return replace(collection, id=set_id(origin, collection.set), identity="remote")
        if not self._writer.location.remote:
            return collection
        place = slashed.relpath(collection.folder, collection.project.root)
        return replace(collection, id=stable_id("handoffs", origin, place), identity="remote")

    def _with_stored_id(self, collection: Collection, family: Family) -> Collection:
        """An id that was made from a colleague's path or remote cannot be made again here."""
        place, reach = slashed.relpath(collection.folder, collection.project.root), self._reach
        tops = self._kin.get(family.home, family.tops)
        if collection.identity in ("derived", "remote"):
            for address, its in reach.stored_in(tops):
                if (its, address.set) == (place, collection.set):
                    return replace(collection, id=reach.stored[address][0].collection_id)
        return collection

    def _is_taken(self, collection: Collection, family: Family, first: Collection | None) -> bool:
        """Whether a fork has copied an identity file that another repository here still uses."""
        reach = self._reach
        if collection.identity != "file" or not family.repositories or self._writer.location.remote:
            return False
        stored = self._addresses_by_id.get(collection.id, ())
        users = [reach.families.get(reach.owners[it]) for it in stored if disk.exists(it.folder)]
        if family in users:
            return False
        users = users or ([reach.family_of(first)] if first else [])
        return any(it and it is not family and it.repositories for it in users)

    @cached_property
    def _addresses_by_id(self) -> dict[str, list[Address]]:
        addresses: dict[str, list[Address]] = {}
        for address, handoffs in self._reach.stored.items():
            if not self._reach.is_replaced(self._reach.owners[address]):
                addresses.setdefault(handoffs[0].collection_id, []).append(address)
        return addresses

    def _share_out(self, family: Family, collections: Sequence[Collection], lead: str) -> None:
        """What a checkout no longer gives, another one does. All read a history, or none."""
        for collection in collections:
            top = collection.project.root
            if collection.whole and (collection.files or top != lead):
                self.retired.add(collection.address)
            if collection.folder in self.histories:
                place = slashed.relpath(collection.folder, top)
                self.histories.update(f"{other}/{place}" for other in family.tops)

    def _doubts(self) -> Iterator[Diagnostic]:
        """Where it cannot be known whether two folders are one project."""
        reach, giving = self._reach, self._reach.giving()
        for top in (it.home for it in giving if not it.repositories and is_orphan(it.home)):
            message = "this worktree's repository has moved or gone, so it counts as a project"
            hint = "run `git worktree repair` in the repository, and sync that"
            yield warning(Code.SAME_IDENTITY, message, Span(top), hint)
        new = [it for it in giving if it.repositories and it.home not in reach.entries]
        known = [it for it in reach.families.values() if new and it.home in reach.entries]
        began: dict[str, list[Family]] = {}  # by first commit
        for family in dict.fromkeys(it for it in (*known, *new) if it.repositories):
            for commit in first_commits(family.repositories[0], reach.entries):
                remote = family.repositories[0].remote
                twins = began.setdefault(commit, [])
                unsure = [it for it in twins if not (remote and it.repositories[0].remote)]
                if unsure and family.home not in reach.entries:
                    message = f"this began as {unsure[0].home} did; they count as two projects"
                    hint = "if they are one, give both the same `origin` remote"
                    yield warning(Code.SAME_IDENTITY, message, Span(family.home), hint)
                twins.append(family)
