"""What a write verb learns of the graph before it reads its input, with no lock held."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from graphmodel.compiler import irjson
from graphmodel.compiler.plan import Plan, make_plan
from graphmodel.diagnostics import Code, Diagnostic, Span
from graphmodel.files import jsontext
from graphmodel.modelling.load import load_model
from graphmodel.store.entry import Request
from graphmodel.store.store import Remembered, Store, StoredHandoff
from graphmodel.validator.source import BUILT_IN


@dataclass(frozen=True)
class ChosenModel:
    plan: Plan
    source: str  # `default`, `memory`, a model file's real path, or "" for a plan
    warnings: tuple[Diagnostic, ...] = ()

    @cached_property
    def remembered(self) -> Remembered:
        return Remembered(self.plan.model_version, self.source, irjson.dumps(self.plan.model))


def current_model(store: Store) -> ChosenModel:
    """The namespace's model as its file now reads: leaving out `--model` must delete nothing."""
    source = store.remembered.source if store.remembered else "default"
    if source in BUILT_IN or os.path.isfile(source):
        warnings: list[Diagnostic] = []
        plan = make_plan(load_model(source, warnings), store.location.engine)
        return ChosenModel(plan, source, tuple(warnings))
    stored = stored_model(store)
    if not source:
        return stored
    message = "the namespace's model file is gone, so the stored copy was used"
    note = Diagnostic(
        Code.MODEL_CHANGED, message, Span(source), "give `--model` to name it again", "note"
    )
    return ChosenModel(stored.plan, source, (note,))


def stored_model(store: Store) -> ChosenModel:
    """The model exactly as the namespace was last written with it."""
    if not store.remembered:
        return current_model(store)
    plan = make_plan(store.remembered.model, store.location.engine)
    return ChosenModel(plan, store.remembered.source)


@dataclass(frozen=True)
class Baseline:
    model: ChosenModel
    remembered: Remembered | None
    sequence: int
    is_outdated: bool  # whether a server holds files in the form of an earlier release
    settings: Mapping[str, Any]
    handoffs: Sequence[StoredHandoff] | None  # None for a verb that does not depend on them

    @staticmethod
    def read(store: Store, model: ChosenModel, *, handoffs: bool) -> Baseline:
        is_server = store.location.engine == "neo4j"
        is_outdated = is_server and bool(
            store.column("SELECT 1 FROM file WHERE digest IS NULL LIMIT 1")
        )
        stored = store.handoffs() if handoffs else None
        return Baseline(
            model, store.remembered, store.sequence, is_outdated, store.settings, stored
        )

    @cached_property
    def by_folder(self) -> Mapping[str, Sequence[StoredHandoff]]:
        folders: dict[str, list[StoredHandoff]] = {}
        for handoff in self.handoffs or ():
            folders.setdefault(handoff.folder, []).append(handoff)
        return folders

    def needs_no_write(self, request: Request, settings: Mapping[str, Any]) -> bool:
        stored = {name: self.settings.get(name) for name in settings}
        return (
            not (request.touched or self.is_outdated)
            and self.remembered == self.model.remembered
            and jsontext.compact(settings) == jsontext.compact(stored)
        )

    def holds(self, store: Store, request: Request) -> bool:
        """False if another writer has since changed the model, or a folder of the request."""
        if store.remembered not in (self.remembered, self.model.remembered):
            return False
        if self.handoffs is None or not request.touched or store.sequence == self.sequence:
            return True
        folders = {each.folder for each in request.supplied}
        folders.update(handoff.folder for handoff in self.handoffs if handoff.id in request.touched)
        changed = set(store.handoffs()).symmetric_difference(self.handoffs)
        return not any(handoff.folder in folders for handoff in changed)
