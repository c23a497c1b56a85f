"""Which folders on this machine are one project: a repository's clones and their worktrees."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from graphmodel.git import Checkout, Repository, checkout_at, repository_at, unless_refused
from graphmodel.sources.copies import lead_first
from graphmodel.sources.register import Registration, by_top


@dataclass(eq=False)
class Family:
    """One project. Outside git it has no repository, and its one folder is `home`."""

    home: str  # of the oldest clone, which gives the project its ids and its name
    repositories: Sequence[Repository] = ()
    checkouts: Sequence[Checkout] = ()
    reached: set[str] = field(default_factory=set)  # places that are read in every checkout
    names: dict[str, str] = field(default_factory=dict)  # see `Registration`
    # An earlier home, kept while the clone is shallow: stored revisions cannot get new ids.
    anchor: str | None = None

    @property
    def tops(self) -> list[str]:
        return [checkout.top for checkout in self.checkouts] or [self.home]

    @property
    def folder_name(self) -> str:
        if self.anchor:
            return os.path.basename(self.anchor)
        return self.repositories[0].name if self.repositories else os.path.basename(self.home)

    @property
    def remote(self) -> str | None:
        return self.repositories[0].origin if self.repositories else None

    @cached_property
    def lead_first(self) -> list[Checkout]:
        return lead_first(self.checkouts)


def families_of(tops: Iterable[str], entries: Mapping[str, Registration]) -> list[Family]:
    """The projects in git that these checkouts, and those that are remembered, belong to."""
    repositories: dict[str, Repository] = {}
    met: dict[str, list[Checkout]] = {}
    for top in sorted({*tops, *by_top(entries)}):
        if checkout := checkout_at(top):
            common = checkout.repository.common
            if not checkout.linked or common not in repositories:
                repositories[common] = checkout.repository
            met.setdefault(common, []).append(checkout)
        elif top in entries and (bare := repository_at(top)):
            repositories.setdefault(bare.common, bare)
    for repository in repositories.values():
        _settle_origin(repository, entries.get(repository.home))
    clones: dict[str, list[Repository]] = {}
    for repository in repositories.values():
        origin = _origin(repository, repositories.values(), entries)
        clones.setdefault(origin, []).append(repository)
    families = []
    for group in clones.values():
        group.sort(key=lambda it: (it.shallow, it.birth[:2], it.home))
        checkouts = [it for each in group for it in _checkouts(each, met.get(each.common, ()))]
        if checkouts:
            families.append(Family(group[0].home, group, checkouts))
    return families


def first_commits(repository: Repository, entries: Mapping[str, Registration]) -> Sequence[str]:
    """Asked of git once, and then remembered."""
    entry = entries.get(repository.home)
    origin = repository.origin if repository.remote else None
    is_same = entry and entry.has_birth(repository.birth) and entry.origin == origin
    if entry and is_same and entry.first_commits:
        return entry.first_commits
    with unless_refused():
        return repository.first_commits
    return ()  # not known, so they prove nothing and are asked for again


def _settle_origin(repository: Repository, entry: Registration | None) -> None:
    """Where git refuses to name the remote, the remembered one stands, so that no id changes."""
    with unless_refused():
        if repository.origin:
            return
    repository.assume(entry.origin if entry and entry.has_birth(repository.birth) else None)


def _origin(
    repository: Repository, others: Iterable[Repository], entries: Mapping[str, Registration]
) -> str:
    """A clone of a folder that has since moved, or been replaced, is known by its first commit."""
    origin = repository.origin
    if not repository.remote:
        return origin
    source = repository_at(repository.remote) if os.path.isabs(repository.remote) else None
    if not (source or os.path.isabs(origin)):
        return origin
    first = set(first_commits(repository, entries))
    if source := next((it for it in others if source and it.home == source.home), None):
        theirs = first_commits(source, entries)
        is_unknown = source.shallow or repository.shallow or not (first and theirs)
        if is_unknown or not first.isdisjoint(theirs):
            return origin
        origin = repository.home
    elif repository_at(origin) or not os.path.isabs(origin):
        return origin
    sources = [
        other
        for other in others
        if (not other.remote or not os.path.isabs(other.origin))
        and not first.isdisjoint(first_commits(other, entries))
    ]
    origins = {source.origin for source in sources}
    return origins.pop() if len(origins) == 1 else origin


def _checkouts(repository: Repository, met: Iterable[Checkout]) -> list[Checkout]:
    """Git does not list a worktree that was moved with `mv`, but the worktree still names git."""
    listed = {checkout.top for checkout in repository.checkouts}
    unlisted = (Checkout(it.top, it.git_folder, repository) for it in met if it.top not in listed)
    return [*repository.checkouts, *(it for it in unlisted if it.linked)]
