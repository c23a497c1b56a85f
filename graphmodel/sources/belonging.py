"""Which project a path means."""

from __future__ import annotations

import os
from collections.abc import Collection, Mapping
from functools import cached_property

from graphmodel.files import slashed
from graphmodel.files.slashed import is_within
from graphmodel.git import checkout_at, top_of, unless_refused
from graphmodel.sources.address import Address
from graphmodel.sources.register import Registration, by_top, innermost, is_elsewhere


def is_path(text: str) -> bool:
    """Whether it is written as a path. A bare word may be a mistyped name."""
    return text in (".", "..", "~") or "/" in slashed.of(text)


def project_at(
    path: str, stored: Collection[Address], entries: Mapping[str, Registration]
) -> dict[Address, str]:
    """The `stored` collections of the project around the real `path`, in any of its checkouts.

    Each is given with the folder that it has in this checkout. Nested projects are left out.
    """
    return StoredProjects(stored, entries).around(path)[1]


class StoredProjects:
    """For asking `project_at` about many paths."""

    def __init__(self, stored: Collection[Address], entries: Mapping[str, Registration]) -> None:
        self._stored, self._known = stored, by_top(entries)

    def around(self, path: str) -> tuple[str | None, dict[Address, str]]:
        """The top that `path` is in, and `project_at`."""
        if top := top_of(path):
            owners = self._owners
            ours = _checkouts(top, set(owners.values()), self._known)
        elif top := innermost(path, self._plain.values()):
            owners, ours = self._plain, {top}
        else:
            return None, {}
        return top, {at: top + at.folder[len(it) :] for at, it in owners.items() if it in ours}

    def is_git(self, top: str) -> bool:
        return top not in self._plain.values()

    @property
    def tops(self) -> dict[Address, str]:
        """By stored collection."""
        return self._owners | self._plain

    @cached_property
    def _owners(self) -> dict[Address, str]:
        return {at: top for at in self._stored if (top := _owner(at.folder, self._known))}

    @cached_property
    def _plain(self) -> dict[Address, str]:
        owners = ((at, self._owners.get(at)) for at in self._stored)
        return {at: it or _plain_root(at) for at, it in owners if not _is_git(it, self._known)}


def nearest(path: str, places: Mapping[Address, str]) -> set[Address]:
    """Of `project_at`, those in `path` or else in the nearest folder above it that has any."""
    while not (found := {at for at, place in places.items() if is_within(place, path)}):
        if path == (path := os.path.dirname(path)):
            break
    return found


def _owner(folder: str, known: Mapping[str, Registration]) -> str | None:
    """The checkout or plain project that `folder` was read in, whatever stands there now."""
    tops = [innermost(folder, known), top_of(folder)]
    return innermost(folder, filter(None, tops))


def _is_git(top: str | None, known: Mapping[str, Registration]) -> bool:
    return top is not None and (top not in known or bool(known[top].birth))


def _checkouts(top: str, others: Collection[str], known: Mapping[str, Registration]) -> set[str]:
    """Those of `others` that were read as checkouts of the repository which is now at `top`."""
    if not (checkout := checkout_at(top)):
        return {top}
    repository = checkout.repository
    homes = {it.project for it in known.values() if it.has_birth(repository.birth)}
    unknown = {it for it in others if it not in known}  # an import of sidecars registers nothing
    ours = unknown & {top}
    with unless_refused():
        unsure = (it for it in known.values() if not homes or is_elsewhere(it.project))
        homes = homes | {it.project for it in unsure if it.birth and it.is_of(repository)}
        # All that a feed or a dump says of a repository is its remote.
        fed = (it for it in known.values() if not it.birth)
        homes |= {it.project for it in fed if it.origin == repository.origin}
    for clone in filter(None, map(checkout_at, unknown - ours)):
        with unless_refused():
            if (
                clone.repository.home == repository.home
                or clone.repository.origin == repository.origin
            ):
                ours.add(clone.top)
    # A colleague's clone on a shared server has the same remote, and another home.
    origins = {it.origin for it in known.values() if it.project in homes and it.origin}
    remotes = {it for it in origins if not os.path.isabs(it)}
    return ours | {top for top, it in known.items() if it.project in homes or it.origin in remotes}


def _plain_root(address: Address) -> str:
    if address.set:
        return address.folder
    from graphmodel.sources.places import built_in_places
    from graphmodel.sources.project import project_root

    return project_root(address.directory, None, built_in_places())
