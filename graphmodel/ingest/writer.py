"""The course that every write verb runs: choose the model, lock, compare, apply, report."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

from graphmodel.compiler import ir, irjson
from graphmodel.compiler.plan import Plan, make_plan
from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, Span, error, warning
from graphmodel.engines.connect import open_engine
from graphmodel.engines.engine import Engine, Transaction
from graphmodel.engines.target import Location
from graphmodel.executor.apply import apply
from graphmodel.executor.batches import in_batches
from graphmodel.executor.changes import Request
from graphmodel.executor.collector import collector_paused
from graphmodel.executor.difference import difference
from graphmodel.executor.results import Counts, HandoffCounts, WriteResult, listed, tally
from graphmodel.executor.store import Remembered, Store
from graphmodel.files import jsontext
from graphmodel.files.paths import StrPath
from graphmodel.modelling.load import load_model, load_plan, source_name
from graphmodel.validator.source import BUILT_IN

Progress = Callable[[str, int, int], None]  # what is under way, how much is done, of how much


@dataclass(frozen=True)
class Options:
    model: StrPath | None = None
    plan: Plan | StrPath | None = None
    dry_run: bool = False
    batch: int | None = None
    progress: Progress | None = None


class Work(NamedTuple):
    request: Request
    skipped: int = 0  # handoffs that their fingerprints prove unchanged
    found: Mapping[str, int] = {}


# Says what to write. It may read the store, and is run again if the transaction is.
Prepare = Callable[[ir.Model, Store, list[Diagnostic]], Work]


class Writer:
    """Making one checks a given model or plan, so that a bad one is refused before connecting."""

    def __init__(self, location: Location, options: Options) -> None:
        if options.model is not None and options.plan is not None:
            raise error(
                Code.BAD_USAGE, "a plan holds its model", None, "give `--model` or `--plan`"
            )
        if options.batch is not None and options.batch < 1:
            raise error(
                Code.BAD_USAGE, "`--batch` takes a number of handoffs", None, "give 1 or more"
            )
        self.location, self.options = location, options
        self.warnings: list[Diagnostic] = []
        self.given: Plan | None = None
        if options.plan is not None:
            self.given = load_plan(options.plan, location.engine, self.warnings)
        elif options.model is not None:
            self.given = make_plan(load_model(options.model, self.warnings), location.engine)

    def run(self, prepare: Prepare, *, keep_model: bool = False) -> WriteResult:
        """`keep_model` uses the stored model as it is, for a verb that supplies nothing."""
        with collector_paused(), open_engine(self.location) as engine:
            if self.options.batch and not self.options.dry_run:
                return self._in_batches(engine, prepare, self.options.batch, keep_model)

            def whole(transaction: Transaction) -> WriteResult:
                store = self._open(transaction)
                job = self._prepare(store, prepare, keep_model)
                self._apply(job, store, job.work.request)
                return self._result(job)

            if self.options.dry_run:
                return engine.read(whole, must_exist=False)
            return engine.write(whole)

    def _in_batches(self, engine: Engine, prepare: Prepare, size: int, keep: bool) -> WriteResult:
        def plan_all(transaction: Transaction) -> tuple[_Job, list[Request]]:
            store = Store(transaction, self.location)
            job = self._prepare(store, prepare, keep)
            return job, in_batches(job.plan, store, job.work.request, size)

        def one(request: Request, transaction: Transaction) -> _Job:
            part = replace(job, counts=Counter(), warnings=[])
            self._apply(part, self._open(transaction), request)
            return part

        job, requests = engine.read(plan_all, must_exist=False)
        for done, request in enumerate(requests):
            if self.options.progress:
                self.options.progress("committing batches", done, len(requests))
            try:
                part = engine.write(partial(one, request))
            except GraphModelError as cause:
                distrusted = cause.diagnostics[0].code in (Code.DAMAGED_GRAPH, Code.STORED_CONFLICT)
                if distrusted and requests[-1].mode == "rebuild" and request.mode != "rebuild":
                    continue  # the last step trusts nothing stored, and writes this batch too
                message = f"{done} of {len(requests)} batches were committed before this one"
                note = Diagnostic(
                    cause.diagnostics[0].code, message, None, "run it again to go on", "note"
                )
                raise GraphModelError([*cause.diagnostics, *[note] * bool(done)]) from None
            job.counts.update(part.counts)
            job.warnings += part.warnings
            job.stale = part.stale
        return self._result(job)

    def _open(self, transaction: Transaction) -> Store:
        store = Store(transaction, self.location)
        if not self.options.dry_run:
            store.lock()
        return store

    def _prepare(self, store: Store, prepare: Prepare, keep_model: bool) -> _Job:
        warnings = list(self.warnings)
        plan, source = self._choose(store, warnings, keep_model)
        return _Job(plan, source, prepare(plan.model, store, warnings), warnings, Counter())

    def _choose(self, store: Store, warnings: list[Diagnostic], keep: bool) -> tuple[Plan, str]:
        """The given model, else the namespace's: a forgotten flag must delete nothing."""
        remembered, engine = store.remembered, self.location.engine
        if self.given:
            source = "" if self.options.plan else source_name(self.options.model, real=True)
            return self.given, source
        if not remembered:
            return make_plan(load_model("default", warnings), engine), "default"
        source = remembered.source
        if source and not keep:
            if source in BUILT_IN or os.path.isfile(source):
                return make_plan(load_model(source, warnings), engine), source
            message = "the namespace's model file is gone, so the stored copy was used"
            hint = "give `--model` to name it again"
            warnings.append(Diagnostic(Code.MODEL_CHANGED, message, Span(source), hint, "note"))
        return make_plan(remembered.model, engine), source

    def _apply(self, job: _Job, store: Store, request: Request) -> None:
        changes = difference(job.plan, store, request)
        job.counts.update(tally(changes))
        job.warnings += changes.warnings
        if self.options.dry_run:
            job.changes = tuple(listed(job.plan.model, changes))
            replaced = {*request.removed, *(s.facts.handoff_id for s in request.supplied)}
            left = () if request.mode == "rebuild" else store.handoffs()
            job.stale = sum(
                h.id not in replaced and h.model_version != job.plan.model_version for h in left
            )
            return
        report = None if self.options.batch else self.options.progress
        apply(job.plan, store, changes, partial(report, "writing") if report else None)
        if store.transaction.changed or not store.empty:
            model = Remembered(job.source, jsontext.compact(irjson.encode(job.plan.model)))
            store.remember(model, job.plan.model_version)
        job.stale = 0 if store.empty else store.count_stale(job.plan.model_version)

    def _result(self, job: _Job) -> WriteResult:
        counts, seen = job.counts, len(job.work.request.supplied) + job.work.skipped
        if job.stale:
            message = f"{job.stale} stored handoff(s) were built with another model version"
            hint = "sync or import them too; `graphmodel status` names their folders"
            job.warnings.append(
                replace(warning(Code.OTHER_MODEL, message, None, hint), severity="note")
            )
        changed = min(counts["changed"], seen)
        return WriteResult(
            str(self.location),
            HandoffCounts(changed, seen - changed, counts["removed"]),
            Counts(counts["nodes_created"], counts["nodes_updated"], counts["nodes_deleted"]),
            Counts(counts["edges_created"], counts["edges_updated"], counts["edges_deleted"]),
            job.stale,
            self.options.dry_run,
            job.changes,
            tuple(dict.fromkeys(job.warnings)),
            dict(job.work.found),
            job.source,
        )


@dataclass
class _Job:
    plan: Plan
    source: str
    work: Work
    warnings: list[Diagnostic]
    counts: Counter[str]
    stale: int = 0
    changes: tuple[dict[str, Any], ...] = ()
