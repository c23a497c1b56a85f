"""Which model a write reads each project by: the one that is given, or else the project's own."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property

from graphmodel.compiler import irjson
from graphmodel.compiler.plan import Plan, make_plan
from graphmodel.diagnostics import INVALID_INPUT, Code, Diagnostic, GraphModelError, Span, warning
from graphmodel.files import disk, slashed
from graphmodel.git import top_of
from graphmodel.modelling.load import load_model
from graphmodel.sources import register
from graphmodel.sources.belonging import StoredProjects
from graphmodel.sources.discovery import Collection
from graphmodel.store.models import ModelChoice, Models, Remembered
from graphmodel.store.reads import Reads
from graphmodel.store.store import Store
from graphmodel.syncing.colleagues import Colleagues
from graphmodel.text.exits import grade_by
from graphmodel.validator.source import BUILT_IN


@dataclass(frozen=True, eq=False)
class ChosenModel:
    plan: Plan
    source: str  # `default`, `memory`, a model file's real path, or "" for a plan
    warnings: tuple[Diagnostic, ...] = ()
    faults: tuple[Diagnostic, ...] = ()  # of its file; `plan` is then that of the stored copy

    @cached_property
    def remembered(self) -> Remembered:
        return Remembered(self.plan.model_version, self.source, irjson.dumps(self.plan.model))


# By a model's source: this clone's file in place of a colleague's, or the graph's newer copy.
StandIns = dict[str, str | Remembered]


class ProjectModels:
    """A model's file is read only once a project that has it is asked about."""

    def __init__(
        self, store: Store, given: ChosenModel | None, for_new: ChosenModel | None = None
    ) -> None:
        self.stored, self._given, self._engine = store.models, given, store.location.engine
        self._for_new = for_new.remembered if for_new else self.stored.last
        self._collections = {address: id for id, address, _ in Reads(store).holdings()}
        self._projects = StoredProjects(self._collections, register.load(store.settings))
        self._moved: dict[str, Remembered] = {}  # by the new top
        self._stand_ins: StandIns = {}
        self.current = cache(self._current)
        self._around = cache(self._projects.around)
        grade_by(lambda file: self.at(file).plan.model.warnings, overrule=True)

    def use(self, stand_ins: StandIns) -> None:
        """Those that `reconsider` has found in earlier attempts of this run. It adds to them."""
        self._stand_ins = stand_ins
        self._given = self._given and self._unless_older(self._given)

    def reconsider(self, colleagues: Colleagues, found: Iterable[Collection]) -> bool:
        """Whether a project needs another model than it was searched by, as its clones differ."""
        count = len(self._stand_ins)
        for it in (it for it in found if it.id in self.ids and it.top in colleagues.family.tops):
            stored, chosen = self.stored.of(it.id), self.at(it.project.root)
            if (own := colleagues.here(stored.source)) and disk.isfile(own):
                if not self._given and own != stored.source:
                    self._stand_ins.setdefault(stored.source, own)
                is_other = chosen.source == own and chosen.remembered.ir_json != stored.ir_json
                if is_other and colleagues.has_older(own):
                    self._stand_ins.setdefault(own, stored)
        return len(self._stand_ins) > count

    @property
    def are_several(self) -> bool:
        return not self._given and (bool(self.stored.own) or self._for_new != self.stored.last)

    def at(self, path: str) -> ChosenModel:
        """That of the project around a real path."""
        return self.current(self.stored_at(path) if self.are_several else self.stored.last)

    def of(self, collection: str, top: str) -> ChosenModel:
        """That of a collection, which may be stored under another folder than it is found in."""
        if self.are_several and collection in self.ids:
            return self.current(self.stored.of(collection))
        return self.at(top)

    def stored_at(self, path: str) -> Remembered | None:
        moved = register.innermost(path, self._moved)
        if moved and top_of(path) in (None, moved):
            return self._moved[moved]
        if stored := self._around(path)[1]:
            return self.stored.of(self._collections[min(stored, key=str)])
        return self._vanished.get(os.path.basename(path), self._for_new)

    @cached_property
    def tops(self) -> dict[str, Remembered]:
        """The stored projects' checkouts and folders, as they were last read."""
        tops = self._projects.tops.items()
        return {top: self.stored.of(self._collections[address]) for address, top in tops}

    def notice_moves_into(self, folder: str) -> None:
        """Outside git nothing but its name may mark a moved project, such as a wiki."""
        for name, model in self._vanished.items():
            if disk.isdir(top := slashed.join(folder, name)) and top not in self.tops:
                self._moved.setdefault(top, model)

    def all_tops(self) -> set[str]:
        """Those that no glob may take for folders of a project above them."""
        return {*self.tops, *self._moved} if self.are_several else set()

    def follow(self, found: Iterable[tuple[str, str]], moves: Mapping[str, str]) -> bool:
        """Whether a project that was taken for a new one is a stored one with another model.

        `found` has the ids and tops of collections, and `moves` each old top with the new one.
        """
        if not self.are_several:
            return False
        known = {top: self.stored.of(id) for id, top in found if id in self.ids}
        known |= {new: self.tops[old] for old, new in moves.items() if old in self.tops}
        news = {
            top: model
            for top, model in known.items()
            if top not in self._moved and top not in self.tops and model != self.stored_at(top)
        }
        self._moved |= news
        return bool(news)

    def for_projects(self, found: Iterable[tuple[str, str]]) -> dict[str, ChosenModel]:
        """By collection: those `found`, each with its top, and their projects' other ones."""
        models = {}
        for id, top in found:
            models[id] = model = self.of(id, top)
            if self._given and (self.stored.own or self._given.remembered != self.stored.last):
                project, stored = self._around(top)
                if project == top:
                    models |= {self._collections[address]: model for address in stored}
        return models

    def choice(self, models: Mapping[str, ChosenModel]) -> ModelChoice:
        last = self._given.remembered if self._given else self.stored.last
        if last and not last.source:  # no file ties its stored form to the one that is written now
            last = self.current(last).remembered
        own = {id: model.remembered for id, model in models.items()}
        return ModelChoice(last or self.current(None).remembered, own)

    def after(self, models: Mapping[str, ChosenModel]) -> Models:
        """What the store has once they are written."""
        return self.stored.after(self.choice(models), self.ids)

    def main(self, models: Mapping[str, ChosenModel]) -> ChosenModel:
        """The one whose plan is applied. The executor makes the statements that it lacks."""
        if model := self._given or next(iter(models.values()), None):
            return model
        return self._copy(self.stored.last) if self.stored.last else self.current(None)

    @cached_property
    def _vanished(self) -> dict[str, Remembered]:
        """The projects outside git whose folders are gone, by the folders' names."""
        gone = (top for top in sorted(self.tops) if not disk.lexists(top))
        return {os.path.basename(it): self.tops[it] for it in gone if not self._projects.is_git(it)}

    @cached_property
    def ids(self) -> set[str]:
        """Those of the stored collections."""
        return set(self._collections.values())

    def _current(self, stored: Remembered | None) -> ChosenModel:
        """As its file now reads: leaving out `--model` must delete nothing."""
        if self._given:
            return self._given
        source = stored.source if stored else "default"
        source = own if isinstance(own := self._stand_ins.get(source), str) else source
        if stored and source not in BUILT_IN and not disk.isfile(source):
            message = "this model file is gone or on another machine, so the stored copy was used"
            hint = "give `--model` to name it again"
            note = Diagnostic(Code.MODEL_CHANGED, message, Span(source), hint, "note")
            return replace(self._copy(stored), warnings=(note,) if source else ())
        warnings: list[Diagnostic] = []
        try:
            plan = make_plan(load_model(source, warnings), self._engine)
        except GraphModelError as cause:
            if not stored or cause.exit_code != INVALID_INPUT:
                raise
            return replace(self._copy(stored), faults=tuple(cause.diagnostics))
        return self._unless_older(ChosenModel(plan, source, tuple(warnings)))

    def _unless_older(self, model: ChosenModel) -> ChosenModel:
        if not isinstance(newer := self._stand_ins.get(model.source), Remembered):
            return model
        message = "another clone wrote this model from a commit that this one lacks; that was used"
        held = warning(Code.CLONE_BEHIND, message, Span(model.source), "`git pull`")
        return replace(self._copy(newer), warnings=(held,))

    def _copy(self, stored: Remembered) -> ChosenModel:
        return ChosenModel(make_plan(stored.model, self._engine), stored.source)


def faults_of(models: Iterable[ChosenModel]) -> list[Diagnostic]:
    return [fault for model in dict.fromkeys(models) for fault in model.faults]
