"""What a verb learns of the graph before it reads its input, with no lock held."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from graphmodel.files import jsontext
from graphmodel.files.slashed import folded
from graphmodel.sources import register
from graphmodel.sources.address import Address
from graphmodel.store.entry import Request
from graphmodel.store.models import Models
from graphmodel.store.reads import Reads
from graphmodel.store.store import Store, StoredFile
from graphmodel.syncing.models import ChosenModel, ProjectModels


@dataclass(frozen=True)
class Baseline:
    models: ProjectModels
    sequence: int
    is_outdated: bool  # whether a server holds an earlier release's form, or others' nodes matter
    settings: Mapping[str, Any]
    handoffs: Sequence[StoredFile] | None  # None for a verb that does not depend on them

    @staticmethod
    def read(
        store: Store,
        given: ChosenModel | None,
        for_new: ChosenModel | None = None,
        *,
        handoffs: bool,
    ) -> Baseline:
        is_server = store.location.engine == "neo4j"
        earlier = "SELECT 1 FROM file WHERE digest IS NULL LIMIT 1"
        is_outdated = is_server and (store.models.has_external or bool(store.column(earlier)))
        stored = store.handoffs() if handoffs else None
        models = ProjectModels(store, given, for_new)
        return Baseline(models, store.sequence, is_outdated, store.settings, stored)

    @cached_property
    def by_address(self) -> Mapping[Address, Sequence[StoredFile]]:
        files: dict[Address, list[StoredFile]] = {}
        for handoff in self.handoffs or ():
            files.setdefault(handoff.address, []).append(handoff)
        return files

    def needs_no_write(self, request: Request, settings: Mapping[str, Any], models: Models) -> bool:
        stored = {name: self.settings.get(name) for name in settings}
        return (
            not (request.touched or self.is_outdated)
            and self.models.stored == models
            and jsontext.compact(settings) == jsontext.compact(stored)
        )

    def holds(
        self, store: Store, request: Request, settings: Mapping[str, Any], models: Models
    ) -> bool:
        """False if another writer has since changed the models, or a project of the request."""
        if store.models not in (self.models.stored, models):
            return False
        if store.sequence == self.sequence:
            return True
        ours, known = register.load(settings), register.load(self.settings)
        clones = (it for home, it in register.load(store.settings).items() if it != known.get(home))
        if any(one.may_be_clone_of(other) for one in clones for other in ours.values()):
            return False
        if self.handoffs is None or not request.touched:
            return True
        addresses = {each.address for each in request.supplied}
        addresses.update(
            handoff.address for handoff in self.handoffs if handoff.id in request.touched
        )
        changed = set(store.handoffs()).symmetric_difference(self.handoffs)
        return not any(it.address in addresses or it.id in request.touched for it in changed)


def by_project(store: Store) -> Mapping[str, list[StoredFile]]:
    """By canonical id: a handoff's own, else its collection's, else the technical id."""
    handoffs = store.handoffs()
    named = {id: name for id, _, name in sorted(Reads(store).holdings(), key=str) if name}
    spellings = {folded(name): name for name in sorted(it.project or "" for it in handoffs)}
    projects: dict[str, list[StoredFile]] = {}
    for handoff in handoffs:
        name = handoff.project or named.get(handoff.collection_id, handoff.collection_id)
        projects.setdefault(spellings.setdefault(folded(name), name), []).append(handoff)
    return dict(sorted(projects.items()))


def names_by_address(store: Store) -> dict[Address, set[str]]:
    names: dict[Address, set[str]] = {}
    for _, address, name in Reads(store).holdings():
        names.setdefault(address, set()).update([name] if name else [])
    return names
