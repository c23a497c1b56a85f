"""The end of every write verb: lock, compare, apply, report."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from graphmodel.compiler.plan import Plan, make_plan
from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, error
from graphmodel.engines.connect import open_engine
from graphmodel.engines.engine import Engine, T, Transaction
from graphmodel.engines.target import Location
from graphmodel.executor.apply import apply
from graphmodel.executor.batches import in_batches
from graphmodel.executor.changes import Request
from graphmodel.executor.collector import collector_paused
from graphmodel.executor.compare import compare
from graphmodel.executor.indexes import update_indexes
from graphmodel.executor.results import Counts, HandoffCounts, WriteResult, listed, tally
from graphmodel.executor.store import Store
from graphmodel.files.paths import ModelLike, StrPath
from graphmodel.modelling.load import load_model, load_plan, source_name
from graphmodel.searching.current import follow_write
from graphmodel.sources.places import set_at
from graphmodel.syncing import secrets
from graphmodel.syncing.baseline import Baseline, ChosenModel, current_model
from graphmodel.syncing.lastsync import LastSync, discard
from graphmodel.syncing.projects import names_by_folder
from graphmodel.text.credentials import SECRETS
from graphmodel.text.exits import learn

Progress = Callable[[str, int, int], None]  # what is under way, how much is done, of how much


@dataclass(frozen=True)
class Options:
    model: ModelLike | None = None
    plan: Plan | StrPath | None = None
    dry_run: bool = False
    batch: int | None = None
    progress: Progress | None = None
    mask: bool = True


@dataclass(frozen=True)
class Work:
    """What a verb has made of its input."""

    request: Request
    warnings: Sequence[Diagnostic] = ()
    skipped: int = 0  # handoffs that their fingerprints prove unchanged
    found: Mapping[str, int] = field(default_factory=dict)  # handoffs by folder
    settings: Mapping[str, Any] = field(default_factory=dict)  # see `Store.change_settings`


@dataclass
class _Outcome:
    counts: Counter[str] = field(default_factory=Counter)
    warnings: list[Diagnostic] = field(default_factory=list)
    stale: int = 0
    changes: tuple[dict[str, Any], ...] = ()


class Writer:
    """Making one checks a given model or plan, so that a bad one is refused before connecting."""

    _engine: Engine
    _last_sync: LastSync | None = None
    _is_as_left = False  # whether the graph is as the last `sync` left it

    def __init__(self, location: Location, options: Options) -> None:
        if options.model is not None and options.plan is not None:
            hint = "give `--model` or `--plan`"
            raise error(Code.BAD_USAGE, "a plan holds its model", None, hint)
        if options.batch is not None and options.batch < 1:
            hint = "give 1 or more"
            raise error(Code.BAD_USAGE, "`--batch` takes a number of handoffs", None, hint)
        self.location, self.options = location, options
        self.masks = options.mask and location.engine == "neo4j"  # the rows that it sends
        self.given: ChosenModel | None = None
        warnings: list[Diagnostic] = []
        if options.plan is not None:
            plan = load_plan(options.plan, location.engine, warnings)
            self.given = ChosenModel(plan, "", tuple(warnings))
        elif options.model is not None:
            plan = make_plan(load_model(options.model, warnings), location.engine)
            self.given = ChosenModel(plan, source_name(options.model, real=True), tuple(warnings))

    @contextmanager
    def connected(self, *, as_sync: bool = False) -> Iterator[None]:
        """Only `sync` trusts what an earlier run has learned."""
        with collector_paused(), open_engine(self.location) as self._engine:
            self._last_sync = LastSync(self._engine, self.location) if as_sync else None
            yield

    @property
    def proofs(self) -> dict[str, str]:
        return self._last_sync.proofs if self._last_sync else {}

    def read(self, work: Callable[[Store], T]) -> T:
        """Run `work` on the last commit, without a lock."""
        return self._engine.read(lambda it: work(Store(it, self.location)), must_exist=False)

    def baseline(self, *, handoffs: bool) -> Baseline:
        """The given model or else the namespace's and, if asked for, the stored handoffs."""
        self._is_as_left = bool(self._last_sync and self._last_sync.catch_up())
        return self._recall(
            lambda store: Baseline.read(
                store, self.given or current_model(store), handoffs=handoffs
            )
        )

    def abouts(self, key: str) -> Mapping[str, Mapping[str, Any]]:
        return self._recall(lambda store: store.abouts(key))

    def histories(self) -> set[str]:
        return self._recall(Store.histories)

    def project_names(self) -> dict[str, set[str]]:
        """Those of each stored folder's handoffs."""
        return self._recall(names_by_folder)

    def prepare_next_sync(self, about_key: str) -> None:
        """Keep the answers that it will ask the graph for."""
        if not (last := self._last_sync) or self.options.dry_run:
            return
        with suppress(GraphModelError):  # the write has succeeded
            last.catch_up()
            self._recall(lambda it: (it.remembered, it.histories(), it.abouts(about_key)))
            self._recall(lambda it: (it.marks(), names_by_folder(it)))
            if self._recall(Store.handoffs):
                last.save()
            else:
                discard(self.location)

    def _recall(self, work: Callable[[Store], T]) -> T:
        """As `read`, from the last sync's answers where there are any."""
        if not self._last_sync:
            return self.read(work)
        return self._last_sync.read(lambda it: work(Store(it, self.location)))

    def write(self, baseline: Baseline, work: Work) -> WriteResult | None:
        """None if another writer has outdated `baseline`. The verb then starts again."""
        learn(mark for each in work.request.supplied for mark in each.about.get(SECRETS, ()))
        if self.masks:
            work = replace(work, request=secrets.for_server(work.request))
        if self.masks or (self.location.engine == "neo4j" and not baseline.remembered):
            work = replace(work, settings={**work.settings, secrets.SWEPT: True})
        model, request = baseline.model, work.request
        outcome: _Outcome | None
        if self._is_as_left and baseline.needs_no_write(request, work.settings):
            return self._result(model, work, self._recall(partial(_preview, model.plan, request)))
        earlier = len(self._engine.commits)
        if self.options.dry_run:
            outcome = self.read(partial(_preview, model.plan, request))
        elif self.options.batch:
            outcome = self._commit_in_batches(model, work, self.options.batch)
        else:
            outcome = self._engine.write(partial(self._commit, model, work, baseline))
        if outcome and not self.options.dry_run:
            outcome.warnings += update_indexes(self._engine, model.plan, baseline.remembered)
            touched = request.touched if request.mode == "update" else None
            commits = self._engine.commits[earlier:]
            follow_write(self._engine, self.location, commits, touched, self.options.progress)
        return self._result(model, work, outcome) if outcome else None

    def _commit(
        self,
        model: ChosenModel,
        work: Work,
        baseline: Baseline | None,
        transaction: Transaction,
    ) -> _Outcome | None:
        store, plan, request = Store(transaction, self.location), model.plan, work.request
        store.lock()
        if baseline and not baseline.holds(store, request):
            return None
        is_old = request.mode != "rebuild" and secrets.SWEPT not in store.settings
        if self.masks and is_old and not store.empty:
            apply(plan, store, secrets.sweep(store))
        changes = compare(plan, store, request)
        outcome = _Outcome(tally(changes), changes.warnings)
        progress = None if self.options.batch else self.options.progress
        apply(plan, store, changes, partial(progress, "writing") if progress else None)
        if transaction.changed or not store.empty:
            store.remember(model.remembered, plan.model_version)
            store.change_settings(work.settings)
        outcome.stale = 0 if store.empty else store.count_stale(plan.model_version)
        return outcome

    def _commit_in_batches(self, model: ChosenModel, work: Work, size: int) -> _Outcome:
        request = work.request
        batches = self.read(lambda store: in_batches(model.plan, store, request, size))
        total = _Outcome()
        for done, batch in enumerate(batches):
            if self.options.progress:
                self.options.progress("committing batches", done, len(batches))
            try:
                outcome = self._engine.write(
                    partial(self._commit, model, replace(work, request=batch), None)
                )
            except GraphModelError as cause:
                code = cause.diagnostics[0].code
                distrusted = code in (Code.DAMAGED_GRAPH, Code.STORED_CONFLICT)
                if distrusted and request.mode == "rebuild" and batch.mode != "rebuild":
                    continue  # the last batch trusts nothing stored, and writes this one too
                if not done:
                    raise
                message = f"{done} of {len(batches)} batches were committed before this one"
                note = Diagnostic(code, message, None, "run it again to go on", "note")
                raise GraphModelError([*cause.diagnostics, note]) from None
            assert outcome
            total.counts.update(outcome.counts)
            total.warnings += outcome.warnings
            total.stale = outcome.stale
        return total

    def _result(self, model: ChosenModel, work: Work, outcome: _Outcome) -> WriteResult:
        warnings = [*model.warnings, *work.warnings, *outcome.warnings]
        if outcome.stale:
            message = f"{outcome.stale} stored handoff(s) were built with another model version"
            hint = "sync or import them too; `graphmodel status` names their folders"
            warnings.append(Diagnostic(Code.OTHER_MODEL, message, None, hint, "note"))
        counts, seen = outcome.counts, len(work.request.supplied) + work.skipped
        documents = sum(count for folder, count in work.found.items() if set_at(folder))
        documents = min(documents, seen)  # `forget` finds some, and supplies none
        seen, edited = seen - documents, counts["documents_changed"]
        changed = min(counts["changed"], seen)
        return WriteResult(
            str(self.location),
            HandoffCounts(changed, seen - changed, counts["removed"]),
            Counts(counts["nodes_created"], counts["nodes_updated"], counts["nodes_deleted"]),
            Counts(counts["edges_created"], counts["edges_updated"], counts["edges_deleted"]),
            outcome.stale,
            self.options.dry_run,
            outcome.changes,
            tuple(dict.fromkeys(warnings)),
            dict(work.found),
            model.source,
            documents=HandoffCounts(edited, documents - edited, counts["documents_removed"]),
        )


def _preview(plan: Plan, request: Request, store: Store) -> _Outcome:
    learn(store.marks())
    changes, named = compare(plan, store, request), request.named
    left = () if request.mode == "rebuild" else store.handoffs()
    stale = sum(h.id not in named and h.model_version != plan.model_version for h in left)
    return _Outcome(tally(changes), changes.warnings, stale, tuple(listed(plan.model, changes)))
