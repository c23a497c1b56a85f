"""The end of every write verb: lock, put, apply, report."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from graphmodel.compiler.plan import Plan, make_plan
from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, error
from graphmodel.engines.target import IN_MEMORY, Embedded, Location
from graphmodel.files import disk
from graphmodel.files.paths import ModelLike, StrPath
from graphmodel.files.stamps import learning, unlearn
from graphmodel.graphs.graph import Graph, Publish, T, open_graph
from graphmodel.modelling.load import load_model, load_plan, source_name
from graphmodel.searching.tables import is_behind
from graphmodel.sources.address import Address
from graphmodel.store.collector import collector_paused
from graphmodel.store.entry import Request
from graphmodel.store.models import ModelChoice
from graphmodel.store.put import put
from graphmodel.store.store import Store
from graphmodel.syncing.baseline import Baseline, names_by_address
from graphmodel.syncing.batches import in_batches
from graphmodel.syncing.models import ChosenModel
from graphmodel.syncing.outcome import TransactionResult, outcome_of
from graphmodel.syncing.results import Counts, HandoffCounts, Progress, WriteResult
from graphmodel.syncing.secrets import without_copies
from graphmodel.text.credentials import SECRETS
from graphmodel.text.exits import learn


@dataclass(frozen=True)
class Options:
    model: ModelLike | None = None
    plan: Plan | StrPath | None = None
    dry_run: bool = False
    batch: int | None = None
    progress: Progress | None = None
    mask: bool = True
    model_for_new: ModelLike | None = None  # for a new project, in place of the graph's last


@dataclass(frozen=True)
class Work:
    """What a verb has made of its input."""

    request: Request
    warnings: Sequence[Diagnostic] = ()
    skipped: int = 0  # handoffs that their fingerprints prove unchanged
    found: Mapping[Address, int] = field(default_factory=dict)  # how many files each has
    settings: Mapping[str, Any] = field(default_factory=dict)  # None removes one
    models: Mapping[str, ChosenModel] = field(default_factory=dict)  # by collection
    rankings: Mapping[str, bytes | None] = field(default_factory=dict)  # see `Store.keep_rankings`


class Writer:
    """Making one checks a given model or plan, so that a bad one is refused before connecting."""

    _graph: Graph

    def __init__(self, location: Location, options: Options) -> None:
        if options.model is not None and options.plan is not None:
            hint = "give `--model` or `--plan`"
            raise error(Code.BAD_USAGE, "a plan holds its model", None, hint)
        if options.batch is not None and options.batch < 1:
            hint = "give 1 or more"
            raise error(Code.BAD_USAGE, "`--batch` takes a number of handoffs", None, hint)
        self.location, self.options = location, options
        self.masks = options.mask and location.engine == "neo4j"  # the rows that it sends
        self.stamp_cache: dict[str, str] = {}  # the answers of `stamps.learned`
        self._stored_stamp_cache: dict[str, str] | None = None  # None unless they are trusted
        self.given: ChosenModel | None = None
        if options.plan is not None:
            warnings: list[Diagnostic] = []
            plan = load_plan(options.plan, location.engine, warnings)
            self.given = ChosenModel(plan, "", tuple(warnings))
        elif options.model is not None:
            self.given = self._load(options.model)
        self._for_new = self._load(options.model_for_new) if options.model_for_new else None

    def _load(self, model: ModelLike) -> ChosenModel:
        warnings: list[Diagnostic] = []
        plan = make_plan(load_model(model, warnings), self.location.engine)
        return ChosenModel(plan, source_name(model, real=True), tuple(warnings))

    @contextmanager
    def connected(self, verb: str = "", *, must_exist: bool = False) -> Iterator[None]:
        """Only `sync` trusts what an earlier run has learned, and `rebuild` trusts nothing."""
        with collector_paused(), open_graph(self.location, must_exist=must_exist) as self._graph:
            if verb == "rebuild":
                self._graph.distrust()
            self._stored_stamp_cache = self.read(Store.stamps) if verb == "sync" else None
            self.stamp_cache = dict(self._stored_stamp_cache or {})
            # Even with nothing to write, a sync erases here what another machine has erased.
            if verb == "sync" and not self.options.dry_run and self.read(is_behind):
                from graphmodel.searching.update import catch_up

                with suppress(GraphModelError):  # the writer that is in the way does the same
                    self._graph.keep(catch_up)
            with learning(self.stamp_cache):
                yield

    def read(self, work: Callable[[Store], T]) -> T:
        """Run `work` on the last commit, without a lock."""
        return self._graph.read(work)

    def baseline(self, *, handoffs: bool) -> Baseline:
        """The projects' models and, if asked for, the stored handoffs."""
        return self.read(lambda it: Baseline.read(it, self.given, self._for_new, handoffs=handoffs))

    def abouts(self, key: str) -> Mapping[str, Mapping[str, Any]]:
        return self.read(lambda store: store.abouts(key))

    def histories(self) -> set[str]:
        return self.read(Store.histories)

    def project_names(self) -> dict[Address, set[str]]:
        """Those of each stored collection's files."""
        return self.read(names_by_address)

    def write(self, baseline: Baseline, work: Work) -> WriteResult | None:
        """None if another writer has outdated `baseline`. The verb then starts again."""
        learn(mark for each in work.request.supplied for mark in each.file.about.get(SECRETS, ()))
        if self.masks and work.request.supplied:
            work = replace(work, request=self.read(partial(without_copies, request=work.request)))
        models, options = baseline.models, self.options
        model, choice = models.main(work.models), models.choice(work.models)
        is_idle = baseline.needs_no_write(work.request, work.settings, models.after(work.models))
        outcome: TransactionResult | None
        if self._stored_stamp_cache is not None and is_idle:
            outcome = TransactionResult(stale=self.read(Store.count_stale))
            if self.stamp_cache != self._stored_stamp_cache and not options.dry_run:
                with suppress(GraphModelError):  # they only spare the next sync some reading
                    self._graph.keep(partial(self._keep_learned, work.rankings))
        elif options.batch and not options.dry_run:
            outcome = self._commit_in_batches(model, choice, work, options.batch)
        else:
            commit = partial(self._commit, model, choice, work, baseline, options.dry_run)
            outcome = self._graph.write(commit, dry_run=options.dry_run)
        if outcome and not options.dry_run:
            outcome.warnings += self._graph.after_write(models.stored)
            if outcome.warnings or not is_idle:  # indexes and others' nodes count as no commit
                disk.unrepeatable()
        return self._result(model, work, outcome) if outcome else None

    def _commit(
        self,
        model: ChosenModel,
        choice: ModelChoice,
        work: Work,
        baseline: Baseline | None,
        dry_run: bool,
        store: Store,
        publish: Publish,
    ) -> TransactionResult | None:
        from graphmodel.searching.update import catch_up  # which an idle `sync` does not load

        request, progress = work.request, None if self.options.batch else self.options.progress
        if baseline and not baseline.holds(
            store, request, work.settings, baseline.models.after(work.models)
        ):
            return None
        learn(store.marks())
        writing = partial(progress, "writing") if progress and not dry_run else None
        is_truth = self.location.engine == "embedded"  # or else the server's rows are counted
        storing = writing if is_truth else progress and partial(progress, "preparing")
        delta = put(store, choice, request, work.settings, storing)
        changes = publish(model.plan, delta, request.mode, writing)
        outcome = outcome_of(delta, changes, listing=dry_run)
        if not dry_run:
            # A replica or a store in memory gets its index when it is first searched.
            # Vectors must follow an erasure.
            is_file = isinstance(self.location, Embedded) and self.location.file != IN_MEMORY
            if is_file or store.state.get("index") or store.column("SELECT 1 FROM vector LIMIT 1"):
                catch_up(store, progress)
            unlearn(self.stamp_cache, {f"{it.folder}/{it.path}" for it in delta.removed})
            self._keep_learned(work.rankings, store)
        return outcome

    def _keep_learned(self, rankings: Mapping[str, bytes | None], store: Store) -> None:
        """A write other than a `sync` drops the stamps, since they may name what it removed."""
        store.keep_stamps({} if store.empty else self.stamp_cache)
        store.keep_rankings(rankings)

    def _commit_in_batches(
        self, model: ChosenModel, choice: ModelChoice, work: Work, size: int
    ) -> TransactionResult:
        def preview(store: Store, publish: Publish) -> tuple[list[Diagnostic], list[Request]]:
            """Whatever would refuse the whole refuses it here."""
            batches = in_batches(store, work.request, size)
            delta = put(store, choice, work.request, work.settings)
            publish(model.plan, delta, work.request.mode, None)
            return delta.warnings, batches

        warnings, batches = self._graph.write(preview, dry_run=True)
        total = TransactionResult(warnings=warnings)
        # A clone is forgotten only with the last of its files.
        early = {name: value for name, value in work.settings.items() if value is not None}
        for done, batch in enumerate(batches):
            settings = work.settings if batch is batches[-1] else early
            rankings = work.rankings if batch is batches[-1] else {}
            part = replace(work, request=batch, settings=settings, rankings=rankings)
            if self.options.progress:
                self.options.progress("committing batches", done, len(batches))
            try:
                outcome = self._graph.write(partial(self._commit, model, choice, part, None, False))
            except GraphModelError as cause:
                code = cause.diagnostics[0].code
                is_early = work.request.mode == "rebuild" and batch.mode != "rebuild"
                if is_early and code is Code.STORED_CONFLICT:
                    continue  # the last batch trusts nothing stored, and writes this one too
                if not done:
                    raise
                message = f"{done} of {len(batches)} batches were committed before this one"
                note = Diagnostic(code, message, None, "run it again to go on", "note")
                raise GraphModelError([*cause.diagnostics, note]) from None
            assert outcome
            total.counts.update(outcome.counts)
            total.stale = outcome.stale
        return total

    def _result(self, model: ChosenModel, work: Work, outcome: TransactionResult) -> WriteResult:
        used = dict.fromkeys([model, *work.models.values()])
        warnings = [
            *(each for it in used for each in it.warnings),
            *work.warnings,
            *outcome.warnings,
        ]
        external = [node for it in used for node in it.plan.model.external_nodes]
        if external and work.request.supplied and self.location.engine == "embedded":
            message = f"edges to {', '.join(external)} are not made: no external node is here"
            hint = "the embedded graph has only its own nodes; sync to your server with `--uri`"
            warnings.append(Diagnostic(Code.DANGLING_LINK, message, None, hint, "note"))
        if outcome.stale:
            message = f"{outcome.stale} stored handoff(s) are behind their project's model"
            hint = "sync or import them too; `graphmodel status` names their folders"
            warnings.append(Diagnostic(Code.OTHER_MODEL, message, None, hint, "note"))
        counts, seen = outcome.counts, len(work.request.supplied) + work.skipped
        documents = sum(count for address, count in work.found.items() if address.set)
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
            tuple(outcome.changes),
            tuple(dict.fromkeys(warnings)),
            {str(address): count for address, count in work.found.items()},
            model.source,
            documents=HandoffCounts(edited, documents - edited, counts["documents_removed"]),
            folders=tuple(address.folder for address in work.found),
        )
