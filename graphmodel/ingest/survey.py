"""From the folders that the user named to whole projects, in the light of what the graph holds.

A project is a repository, not a path. So its other checkouts are read too, what is stored under a
place that it has left is retired, and it gets a name that no other project has.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from dataclasses import replace
from typing import Any

from graphmodel.diagnostics import Code, Diagnostic, Span, warning
from graphmodel.executor.changes import Request
from graphmodel.executor.ledger import Ledger
from graphmodel.executor.store import Store, StoredHandoff
from graphmodel.handoffs.conventions import Conventions
from graphmodel.handoffs.find import git
from graphmodel.handoffs.find.copies import count_once
from graphmodel.handoffs.find.discovery import Collection, Discovery, same_identity
from graphmodel.handoffs.find.names import folded, told_apart
from graphmodel.handoffs.find.places import is_markdown
from graphmodel.handoffs.find.project import Project, project_root
from graphmodel.handoffs.find.repository import innermost, is_in, is_orphan
from graphmodel.handoffs.revisions import is_complete
from graphmodel.ingest import moves, register, removals
from graphmodel.ingest.baseline import Baseline
from graphmodel.ingest.families import Family, families_of, first_commits
from graphmodel.ingest.projects import by_project
from graphmodel.ingest.register import Entry
from graphmodel.ingest.writer import Writer

Finder = Callable[[Sequence[str], Set[str]], Discovery]  # roots, and what is read with its history


class Survey:
    """`import` removes nothing, so it follows no move. `rebuild` trusts nothing stored."""

    found: Discovery

    def __init__(
        self,
        writer: Writer,
        baseline: Baseline,
        conventions: Conventions,
        histories: Set[str],
        verb: str,
    ) -> None:
        self.histories = set(histories)  # grows by the places to which a history has moved
        self.retired: set[str] = set()  # folders whose stored handoffs go, unless they are found
        self.left: set[str] = set()  # folders that a project has left, with no successor
        self._writer, self._conventions = writer, conventions
        self._stored, self._adds_only = baseline.by_folder, verb == "import"
        self._entries = register.load(baseline.settings)
        self._void = [*self._entries] if verb == "rebuild" else []
        if self._void:
            self._entries = {}
        self._former: dict[str, Family] = {}  # by the place that a project has left
        self._collections: dict[str, Collection] = {}
        self._tops: set[str] = set()
        self._searched: list[str] = []
        self._warnings: list[Diagnostic] = []
        self._families: dict[str, Family] = {}  # by each of their checkouts
        self._met: set[str] = set()

    def run(self, roots: Sequence[str], find: Finder, *, pruned: Sequence[str]) -> None:
        self._find = find
        named = self._search(roots)
        self._owners = {folder: self._owner(folder) for folder in self._stored}
        self._pruned = {f for f in self._stored if any(removals.is_under(f, r) for r in pruned)}
        self._gather()
        if not self._adds_only:
            self._follow_repositories()
            self._follow_collections()
        self._name_projects()
        self._gather()
        collections = self._count_once()
        giving = {c.folder for c in self._collections.values()}
        empty = [root for root in named.empty_roots if not self._gives(root, giving)]
        warnings = (*dict.fromkeys([*self._warnings, *self._doubts()]),)
        self.found = named._replace(
            collections=collections, empty_roots=(*empty,), warnings=warnings
        )

    def settings(self, request: Request) -> dict[str, Any]:
        """What to remember once the request is applied."""
        written, removed = {each.folder for each in request.supplied}, set(request.removed)
        changes: dict[str, Entry | None] = dict.fromkeys(self._void)
        keeping = {
            self._owners[folder]
            for folder, handoffs in self._stored.items()
            if any(handoff.id not in removed for handoff in handoffs)
        }
        for home, entry in self._entries.items():
            emptied = not self._adds_only and keeping.isdisjoint([home, *entry.worktrees])
            if emptied and home not in self._families:
                gone = home in self._former or home in self._owners.values()
                changes |= {home: None} if gone else {}
        wrote = {self._family_of(c) for f, c in self._collections.items() if f in written}
        giving = set(map(self._family_of, self._collections.values()))
        for family in self._touched():
            has_notes = family in giving or self._adds_only or not keeping.isdisjoint(family.tops)
            if not family.repositories:
                changes[family.home] = Entry(family.home, family.name) if family.name else None
            for repository in family.repositories:
                old = self._entries.get(repository.home)
                checkouts = [it for it in family.checkouts if it.repository is repository]
                tip = next((checkout.tip for checkout in checkouts), None)
                entry = Entry(
                    family.home,
                    family.name,
                    repository.origin if repository.remote else None,
                    repository.birth,
                    first_commits(repository, self._entries),
                    old.tip if old and old.tip and family not in wrote else tip,
                    [checkout.top for checkout in checkouts if checkout.linked],
                )
                if self._adds_only and old:  # what has gone is for the next sync to notice
                    entry = old
                changes[repository.home] = entry if has_notes else None
        return register.as_settings(changes)

    # Finding

    def _search(self, roots: Sequence[str]) -> Discovery:
        found = self._find(roots, self.histories)
        for collection in (*found.collections, *found.copies):
            known = self._collections.get(collection.folder)
            if known and not collection.whole:
                files = tuple(sorted({*known.files, *collection.files}))
                collection = replace(known, files=files, metas=known.metas | collection.metas)
            self._collections[collection.folder] = collection
        self._warnings += (it for it in found.warnings if it.code is not Code.SAME_IDENTITY)
        self._tops |= found.checkouts
        self._searched += map(os.path.realpath, roots)
        return found

    def _gather(self) -> None:
        """Read in every checkout of a project what was read in one. That can reveal submodules."""
        while True:
            if not self._families or not self._tops <= self._met:
                self._regroup()
            for top in self._tops & self._families.keys():
                self._families[top].reached.update(self._places_read(top))
            unread = [
                path
                for family in self._touched()
                for top in family.tops
                for place in sorted(family.reached)
                if not self._was_read(path := os.path.normpath(f"{top}/{place}"), top)
                and os.path.exists(path)
            ]
            if not unread:
                return
            self._search(unread)

    def _regroup(self) -> None:
        self._met = set(self._tops)
        before = self._families
        self._families = {
            top: family
            for family in families_of({*self._tops, *self._owners.values()}, self._entries)
            for top in family.tops
        }
        for root in {*self._owners.values(), *(c.project.root for c in self._collections.values())}:
            if root not in self._families and os.path.isdir(root):
                self._families[root] = Family(root)
        for top, family in before.items():
            if top in self._families:
                self._families[top].reached |= family.reached
                self._families[top].name = self._families[top].name or family.name
        self._former = {old: self._families[it.tops[0]] for old, it in self._former.items()}

    def _places_read(self, top: str) -> set[str]:
        inside = (root for root in self._searched if is_in(root, top))
        places = {os.path.relpath(r, top) for r in inside if str(git.work_tree(r)) == top}
        return places or {"."}  # a search from above has found it

    def _was_read(self, path: str, top: str) -> bool:
        if path in self._searched:
            return True
        return path == top and top in self._tops and not any(is_in(r, top) for r in self._searched)

    def _touched(self) -> list[Family]:
        giving = set(map(self._family_of, self._collections.values()))
        return [it for it in dict.fromkeys(self._families.values()) if it.reached or it in giving]

    def _family_of(self, collection: Collection) -> Family:
        root = collection.project.root
        return self._families.setdefault(root, Family(root))

    def _gives(self, root: str, giving: Set[str]) -> bool:
        """Whether a root with no handoffs of its own has some in another checkout."""
        family = self._families.get(os.path.realpath(root))
        return family is not None and any(is_in(f, top) for f in giving for top in family.tops)

    def _owner(self, folder: str) -> str:
        """The checkout, or the project outside git, that a stored folder is or was in."""
        directory = os.path.dirname(folder) if is_markdown(folder) else folder
        top = git.work_tree(directory)
        if not os.path.exists(folder) or top is None:
            tops = [t for home, it in self._entries.items() for t in (home, *it.worktrees)]
            if owner := innermost(folder, [*tops, *([str(top)] if top else [])]):
                entry = self._entries.get(owner)
                if not entry or entry.birth:
                    return owner
        return project_root(directory, top, self._conventions.places)

    def _stored_in(self, tops: Iterable[str]) -> Iterator[tuple[str, str]]:
        """Each stored folder of these checkouts, with its place in the checkout."""
        tops = set(tops)
        return ((f, os.path.relpath(f, top)) for f, top in self._owners.items() if top in tops)

    # Moves

    def _follow_repositories(self) -> None:
        """Retire what is stored under a worktree that is gone, or a place that a clone has left."""
        ours = [family for family in self._touched() if family.repositories]
        for home, entry in self._entries.items():
            family = next((it for it in ours if home in (r.home for r in it.repositories)), None)
            if not family and entry.birth:
                family = self._moved_to(home, entry, ours)
            if family:
                left = [top for top in (home, *entry.worktrees) if top not in family.tops]
                self._former |= dict.fromkeys(left, family)
                if entry.project != family.home or left:
                    tops = (home, *entry.worktrees, *family.tops)
                    family.reached.update(place for _, place in self._stored_in(tops))
        for old, family in self._former.items():
            for folder, place in self._stored_in([old]):
                if folder in self.histories:
                    self.histories.update(f"{top}/{place}" for top in family.tops)
                    self._searched = [r for r in self._searched if r not in family.tops]
                    self._searched += [f"{top}/.git" for top in family.tops]
        self._gather()
        for old, family in self._former.items():
            was_home = old in self._entries and self._entries[old].project == old
            for folder, place in self._stored_in([old]):
                if successor := self._successor(family, place):
                    self._retire(folder, successor)
                elif folder not in self._collections:
                    (self.left if was_home else self.retired).add(folder)

    def _moved_to(self, home: str, entry: Entry, families: Sequence[Family]) -> Family | None:
        here = self._families.get(home)
        if here and any(map(entry.is_of, here.repositories)):
            return None
        repositories = [(it, family) for family in families for it in family.repositories]
        if family := next((family for it, family in repositories if entry.is_of(it)), None):
            return family
        # In a shared graph, a clone that is not here may be on another machine.
        if self._writer.location.remote or (here and here.repositories):
            return None
        for repository, family in repositories:
            is_new = repository.home not in self._entries
            was_ours = entry.project in (it.home for it in family.repositories)
            if was_ours or entry.is_clone_of(repository):
                return family
            if is_new and entry.is_continued_by(repository):
                return family
        return None

    def _successor(self, family: Family, place: str) -> Collection | None:
        paths = (os.path.normpath(f"{top}/{place}") for top in family.tops)
        found = next((self._collections[p] for p in paths if p in self._collections), None)
        if found or not family.checkouts:
            return found
        return moves.renamed_in_git(place, family.lead_first[0], [*self._collections.values()])

    def _follow_collections(self) -> None:
        """Retire a folder whose notes have moved, where the register cannot say so."""
        touched = set(self._touched())
        found = [collection for collection in self._collections.values() if collection.whole]
        has_news = any(collection.folder not in self._stored for collection in found)
        unplaced = []
        for folder, owner in self._owners.items():
            if folder in self._collections or folder in self.retired:
                continue
            family = self._families.get(owner)
            is_ours = family in touched
            if os.path.exists(folder) and not (
                is_ours
                and (has_news or self._in_reach(folder, owner))
                and removals.has_vanished(folder, self._conventions)
            ):
                continue
            place = os.path.relpath(folder, owner)
            if family and is_ours and (successor := self._successor(family, place)):
                self._retire(folder, successor)
            elif family and is_ours and family.checkouts and owner != family.lead_first[0].top:
                self.retired.add(folder)
            elif self._writer.location.remote:
                continue
            elif successor := self._same_notes(folder, found):
                self._retire(folder, successor)
                place = os.path.relpath(successor.folder, successor.project.root)
                old = folder.removesuffix(f"/{place}")
                if not os.path.exists(old):
                    self._former[old] = self._family_of(successor)
            else:
                unplaced.append(folder)
        for folder in unplaced:  # one collection's move proves that of its whole project
            if old_home := innermost(folder, self._former):
                place = os.path.relpath(folder, old_home)
                if successor := self._successor(self._former[old_home], place):
                    self._retire(folder, successor)
                else:
                    self.left.add(folder)

    def _in_reach(self, folder: str, owner: str) -> bool:
        return any(is_in(folder, root) or root == owner for root in self._searched)

    def _same_notes(self, folder: str, found: Sequence[Collection]) -> Collection | None:
        handoffs, owner = self._stored[folder], self._owners[folder]
        if same_id := [it for it in found if it.id == handoffs[0].collection_id]:
            return same_id[0]
        entry, ledgers = self._entries.get(owner), None
        for collection in found:
            family = self._family_of(collection)
            same_name = folded(family.folder_name) == folded(os.path.basename(owner))
            is_new = collection.folder not in self._stored or (
                bool(family.repositories) and family.home not in self._entries
            )
            # The register has shown these to be two repositories, or both are still there.
            is_other = owner not in family.tops and (
                bool(entry and entry.first_commits and family.repositories)
                or (owner in self._families and bool(self._entries.get(owner)))
            )
            if is_other or not (is_new or (same_name and not entry)):
                continue
            ledgers = ledgers or self._ledgers(handoffs)
            if moves.holds_the_same_notes(
                collection, ledgers, self._conventions, same_name=same_name
            ):
                return collection
        return None

    def _ledgers(self, handoffs: Sequence[StoredHandoff]) -> dict[str, Ledger]:
        nodes = self._writer.read(lambda store: store.nodes(h.id for h in handoffs))
        return {id: Ledger.load(id, node.props.get("_ledger")) for id, node in nodes.items()}

    def _retire(self, folder: str, successor: Collection) -> None:
        self.left.discard(folder)
        if folder in self.histories:
            self.histories.add(successor.folder)
            if not (successor.repository and is_complete(successor.repository, successor.folder)):
                self.left.add(folder)  # only the graph still has the early revisions
                return
        self.retired.add(folder)

    # Names

    def _name_projects(self) -> None:
        touched = self._touched()
        if self._adds_only:
            for family in touched:
                family.name = entry.name if (entry := self._entries.get(family.home)) else None
            return
        holding = {
            owner
            for folder, owner in self._owners.items()
            if folder not in self.retired
            and owner not in self._former
            and (folder not in self._pruned or os.path.exists(folder))
        }
        present = {*map(self._family_of, self._collections.values())}
        present.update(self._families[top] for top in holding if top in self._families)
        gone = [self._gone(top) for top in holding if top not in self._families]
        alike: dict[str, dict[str, Family]] = {}
        for family in (*gone, *present):
            alike.setdefault(folded(family.folder_name), {})[family.home] = family
        for name in {folded(family.folder_name) for family in touched} & alike.keys():
            families = list(alike[name].values())
            rivals = self._rivals(name, families) if len(families) > 1 else []
            remotes = {it.home: it.remote or self._remembered_origin(it.home) for it in rivals}
            names = told_apart(remotes, {it.home: it.folder_name for it in rivals})
            for family in (it for it in families if it in present):
                family.name = names.get(family.home) if len(rivals) > 1 else None
                entry = self._entries.get(family.home)
                if family.name != (entry.name if entry else None):
                    family.reached.update(place for _, place in self._stored_in(family.tops))
        for family in gone:
            if any(folded(it.folder_name) == folded(family.folder_name) for it in touched):
                self._warnings += self._may_have_moved(family)

    def _gone(self, top: str) -> Family:
        homes = (it.project for home, it in self._entries.items() if top in (home, *it.worktrees))
        return Family(next(homes, top))

    def _remembered_origin(self, home: str) -> str | None:
        return entry.origin if (entry := self._entries.get(home)) else None

    def _rivals(self, name: str, families: Sequence[Family]) -> list[Family]:
        """Those that go by their folder's name. Copies that share an identity file are one."""
        rivals, ids = [], set[str]()
        for family in sorted(families, key=lambda it: it.home):
            found = [c for c in self._collections.values() if self._family_of(c) is family]
            folders = [folder for folder, _ in self._stored_in(family.tops)]
            own = {c.id for c in found} | {self._stored[f][0].collection_id for f in folders}
            if os.path.isdir(family.tops[0]):
                project = Project(family.tops[0], self._conventions, {})
                uses = {project.id(f) for f in [c.folder for c in found] or folders}
            else:
                uses = self._writer.read(lambda store, them=folders: _names_in(store, them))  # type: ignore[misc]
            if name in (folded(it.rpartition("/")[2]) for it in uses) and ids.isdisjoint(own):
                rivals.append(family)
                ids |= own
        return rivals

    def _may_have_moved(self, family: Family) -> Iterator[Diagnostic]:
        entry = self._entries.get(family.home)
        if self._writer.location.remote or (entry and entry.origin):
            return
        message = "this project is gone, and nothing shows whether it is the one of the same name"
        hint = f"if it moved, `graphmodel forget {family.home}` removes the old copy"
        yield warning(Code.COLLECTION_GONE, message, Span(family.home), hint)

    # The result

    def _count_once(self) -> tuple[Collection, ...]:
        groups: dict[Family, list[Collection]] = {}
        for collection in self._collections.values():
            groups.setdefault(self._family_of(collection), []).append(collection)
        counted: list[Collection] = []
        holders: dict[str, Collection] = {}
        for family, collections in groups.items():
            lead = family.lead_first[0].top if family.checkouts else family.home
            project = next((c.project for c in collections if c.project.root == lead), None)
            project = project or Project(lead, self._conventions, {})
            project.call(family.folder_name, family.name)
            if family.checkouts:
                self._retire_copies(collections)
                collections = count_once(collections, family.lead_first, family.home)
            for collection in collections:
                first = holders.setdefault(collection.id, collection)
                if first is collection or (
                    first.repository != collection.repository and self._family_of(first) is family
                ):
                    counted.append(replace(collection, project=project))
                else:
                    self._warnings.append(same_identity(collection, first))
                    self.retired.discard(collection.folder)
        return tuple(counted)

    def _retire_copies(self, collections: Sequence[Collection]) -> None:
        """What a checkout no longer gives, another one does."""
        for collection in collections:
            if collection.whole and collection.files:
                self.retired.add(collection.folder)
            if collection.folder in self.histories:
                family = self._family_of(collection)
                place = os.path.relpath(collection.folder, collection.project.root)
                self.histories.update(f"{top}/{place}" for top in family.tops)

    def _doubts(self) -> Iterator[Diagnostic]:
        """Where it cannot be known whether two folders are one project."""
        for top in sorted(self._tops):
            family = self._families.get(top)
            if family and not family.repositories and is_orphan(top):
                message = "this worktree's repository has moved or gone, so it counts as a project"
                hint = "run `git worktree repair` in the repository, and sync that"
                yield warning(Code.SAME_IDENTITY, message, Span(top), hint)
        new = [it for it in self._touched() if it.repositories and it.home not in self._entries]
        firsts = {
            family: set(first_commits(family.repositories[0], self._entries))
            for family in dict.fromkeys(self._families.values())
            if new and family.repositories and (family in new or family.home in self._entries)
        }
        for family in new:
            for other, first in firsts.items():
                have_remotes = family.repositories[0].remote and other.repositories[0].remote
                is_earlier = other not in new or other.home < family.home
                if is_earlier and not have_remotes and first & firsts[family]:
                    message = f"this began as {other.home} did; they count as two projects"
                    hint = "if they are one, give both the same `origin` remote"
                    yield warning(Code.SAME_IDENTITY, message, Span(family.home), hint)
                    break


def _names_in(store: Store, folders: Sequence[str]) -> set[str]:
    projects = by_project(store).items()
    return {name for name, handoffs in projects if any(h.folder in folders for h in handoffs)}
