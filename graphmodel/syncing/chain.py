"""One pass of a write of Markdown: find, read, extract, put, apply. Only the last two lock."""

from __future__ import annotations

from collections.abc import Mapping, Sequence, Set
from dataclasses import replace
from functools import partial

from graphmodel.diagnostics import (
    Code,
    Diagnostic,
    GraphModelError,
    Span,
    error,
    gathering,
    warning,
)
from graphmodel.extraction.constraints import check_among
from graphmodel.files import disk, slashed
from graphmodel.files.slashed import is_within
from graphmodel.handoffs.conventions import load_conventions
from graphmodel.handoffs.handoff import Handoff
from graphmodel.handoffs.previews import Previews
from graphmodel.markdown.private import Mark, marks_of
from graphmodel.modelling import keptout
from graphmodel.modelling.reader import nothing_found, set_finder
from graphmodel.sources.discovery import Collection, Discovery, discover
from graphmodel.sources.identity import IDENTITY_FILE
from graphmodel.store.entry import Amendment, Request, Supplied
from graphmodel.syncing import excluded, history, notices, removals, traces
from graphmodel.syncing.derived import CacheApplier
from graphmodel.syncing.faults import SetAside
from graphmodel.syncing.fingerprints import Listing, list_collection, list_history
from graphmodel.syncing.job import Job
from graphmodel.syncing.models import ChosenModel, StandIns, faults_of
from graphmodel.syncing.readers import Readers
from graphmodel.syncing.reading import Archives, read_listed
from graphmodel.syncing.results import WriteResult
from graphmodel.syncing.survey.naming import Stated
from graphmodel.syncing.survey.survey import Survey
from graphmodel.syncing.writer import Work, Writer


class Chain:
    """Making one reads the graph as it now is. `stated` and `stand_ins` outlast a pass."""

    def __init__(
        self, job: Job, writer: Writer, aside: SetAside, stated: Stated, stand_ins: StandIns
    ) -> None:
        self._job, self._writer, self._aside, self._stated = job, writer, aside, stated
        self._baseline = baseline = writer.baseline(handoffs=job.verb in ("sync", "reconcile"))
        self._stored = {file.id: file for file in baseline.handoffs or ()}
        self._is_strict = job.verb != "sync"  # all or nothing, and it trusts no fingerprint
        baseline.models.use(stand_ins)
        exclusions = excluded.in_force(job, baseline.settings, load_conventions().places)
        exclusions = replace(exclusions, unreadable=frozenset(aside.paths))
        self.readers = Readers(baseline.models, job.roots, exclusions)
        self._exclusions = self.readers.conventions.places.excluded

    def run(self) -> WriteResult | None:
        """None if it has learned something that needs another pass."""
        writer, baseline, readers = self._writer, self._baseline, self.readers
        survey = self._survey()
        if survey.evicted and writer.location.remote and not writer.options.dry_run:
            writer.write(baseline, survey.disowning())
            return None
        found = survey.found
        if any(baseline.models.reconsider(it, found.collections) for it in survey.colleagues):
            return None
        broken = self._broken_models(found)
        listings, faults = self._listings(survey)

        progress = partial(writer.options.progress or (lambda *_: None), "reading")
        read = read_listed(readers, listings, Archives(found.collections), writer.masks, progress)
        if faults := faults + read.faults:
            raise GraphModelError(faults)
        if survey.learns_of_a_clash(read.supplied):
            return None
        readers.warnings += read.warnings
        amendments = [self._amendment(it, read.later) for it in listings if it.earlier]
        trusted = {} if self._is_strict else self._stored
        answers = CacheApplier(
            writer, trusted, {it.file.id: it for it in read.supplied}, read.notes
        )
        for listing in listings:
            answers.apply(readers.of(listing.collection), listing)
        amendments += answers.amendments
        sources = (source for it in listings for source in it.to_read)
        marks = {mark for it in sources for mark in (*it.marks, *marks_of(it.data))}
        listings = [replace(it, to_read=()) for it in listings]  # without the files' bytes
        supplied = [each for each in answers.supplied.values() if not self._still_waits(each)]

        work = self._aside.keep_failed(baseline, self._work(survey, listings, supplied, amendments))
        work = replace(self._with_notices(work, found, listings), rankings=answers.rankings)
        if not (result := writer.write(baseline, work)):
            return None
        if not writer.options.dry_run:
            self._clear_traces(work, supplied, marks)
        return replace(
            result,
            errors=(*self._aside.diagnostics(), *broken),
            projects=_projects(listings),
            excluded=tuple(self._exclusions.patterns),
        )

    def _survey(self) -> Survey:
        job, writer, readers = self._job, self._writer, self.readers

        def is_pruned(root: str) -> bool:
            real, stored = slashed.realpath(root), self._baseline.by_address
            return job.prune and any(is_within(address.folder, real) for address in stored)

        def find(roots: Sequence[str], histories: Set[str]) -> Discovery:
            return readers.discover(roots, partial(self._search, histories))

        # An import removes nothing, but the stored projects have names that it must not take.
        stored = writer.baseline(handoffs=True) if job.verb == "import" else self._baseline
        roots = [root for root in job.roots if disk.lexists(root) or not is_pruned(root)]
        while True:
            survey = Survey(writer, stored, readers.conventions, find, job.verb, self._stated)
            survey.run(roots, pruned=job.roots if job.prune else ())
            found = [(it.id, it.project.root) for it in survey.found.collections]
            if not readers.models.follow(found, survey.former):
                return survey

    def _search(self, histories: Set[str], model: ChosenModel, roots: Sequence[str]) -> Discovery:
        job, readers = self._job, self.readers
        conventions = readers.by_model(model).conventions
        if (exclusions := conventions.places.excluded).patterns:  # they hold in every checkout
            projects = keptout.projects_of(roots, conventions.places)
            conventions = conventions.without(replace(exclusions, projects=projects))
        as_stored = job.git_history is None and histories
        wanted = histories.__contains__ if as_stored else bool(job.git_history)
        known = {it.folder for it in self._baseline.by_address if it.set}
        sets = set_finder(model.plan.model, conventions, known | readers.models.all_tops())
        previews = Previews(conventions, readers.parsed)
        found = discover(roots, previews, git_history=wanted, sets=sets, strict=self._is_strict)
        if wanted and job.verb in ("sync", "reconcile"):
            found = history.with_unseen(found, roots, histories, conventions)
        return found

    def _broken_models(self, found: Discovery) -> list[Diagnostic]:
        """The faults of model files. Beside sound ones, `sync` goes on with their stored copies."""
        used = [*map(self.readers.model_of, found.collections)] or [self.readers.first]
        if (faults := faults_of(used)) and (self._is_strict or all(it.faults for it in used)):
            raise GraphModelError(faults)
        return faults

    def _listings(self, survey: Survey) -> tuple[list[Listing], list[Diagnostic]]:
        """And the faults of the collections that cannot be listed."""
        listings: list[Listing] = []
        faults: list[Diagnostic] = []
        for collection in survey.found.collections:
            if collection.identity == "derived" and self._writer.location.remote:
                # A set is found without being asked for, so it must not stop the handoffs.
                (self.readers.warnings if collection.set else faults).append(_local(collection))
                continue
            with gathering(faults):
                listings.append(self._list(collection, survey))
        if steps := self._job.steps:
            listings = steps.cut(listings, self.readers.conventions)
        for it in listings:
            printed = (f"{it.collection.directory}/{s.path}" for s in it.to_read if s.key.commit)
            self._aside.revisions |= dict.fromkeys(printed, it.collection.folder)
        return listings, faults

    def _list(self, collection: Collection, survey: Survey) -> Listing:
        job, writer, reader = self._job, self._writer, self.readers.of(collection)
        trusted = () if self._is_strict else self._baseline.by_address.get(collection.address, ())
        model = self.readers.model_of(collection).plan.model_version + "\0masked" * writer.masks
        if not _wants_history(job, collection, survey.histories):
            return list_collection(reader, collection, trusted, writer, model=model)

        def revisions() -> list[history.StoredRevision]:
            if job.verb == "rebuild":
                return []
            found = writer.read(lambda store: history.stored_revisions(store, collection))
            return [it for it in found if it.handoff.address not in survey.evicted]

        most, strict = job.steps.size if job.steps else None, self._is_strict
        return list_history(
            reader, collection, trusted, writer, revisions, model=model, strict=strict, most=most
        )

    def _amendment(self, listing: Listing, read: Mapping[str, list[Handoff]]) -> Amendment:
        folder, model = listing.collection.folder, self.readers.of(listing.collection).model
        earlier, later = listing.earlier, [*zip(listing.to_read, read.get(folder, ()), strict=True)]
        assert earlier
        return self._writer.read(lambda it: history.amendment(it, model, folder, earlier, later))

    def _still_waits(self, each: Supplied) -> bool:
        """Whether it was read again only in case its commit had been made."""
        stored = None if self._is_strict else self._stored.get(each.facts.handoff_id)
        is_same = stored and stored.fingerprint == each.file.fingerprint
        return bool(each.facts.awaits_commit and is_same)

    def _work(
        self,
        survey: Survey,
        listings: Sequence[Listing],
        supplied: Sequence[Supplied],
        amendments: Sequence[Amendment],
    ) -> Work:
        """The supplied handoffs, and the stored ones that must go."""
        job, readers, exclusions, found = self._job, self.readers, self._exclusions, survey.found
        giving = {it.collection.address: it for it in listings if it.fingerprints}
        given = {address: it.fingerprints.keys() for address, it in giving.items()}
        gone = removals.not_given(job, self._baseline, readers, survey, given, supplied)
        if not (given or gone.is_reason_to_write):
            reasons = [*found.warnings, *excluded.reasons(exclusions), *gone.kept]
            own = readers.first.plan.model if job.roots else None
            raise GraphModelError([*nothing_found(job.roots, own).diagnostics, *reasons])
        read_by = {it.collection.address: readers.model_of(it.collection) for it in listings}
        for model in dict.fromkeys(read_by.values()):
            theirs = [it.facts for it in supplied if read_by[it.address] is model]
            check_among(model.plan.model, theirs)

        warnings = [*found.warnings, *readers.warnings, *gone.kept]
        warnings += excluded.unmatched(job.exclude, exclusions)
        if empty := [root for root in found.empty_roots if not exclusions.touches(root)]:
            message = f"no handoffs in {', '.join(empty)}"
            warnings.append(Diagnostic(Code.NO_HANDOFFS, message, severity="note"))
        request = Request(
            supplied,
            gone.ids,
            "update" if job.verb in ("sync", "import") else job.verb,
            amendments=amendments,
            archived=Archives(found.collections).links_into(supplied),
            is_batch=any(listing.left_out for listing in listings),
        )
        for each in survey.colleagues:
            request, held = self._writer.read(partial(each.without_rollbacks, request, exclusions))
            warnings += held
        models = readers.models.for_projects((it.id, it.project.root) for it in found.collections)
        # The store keeps no model for a collection without files, so naming one would always write.
        models = {id: model for id, model in models.items() if id in readers.models.ids}
        models |= {it.collection.id: read_by[address] for address, it in giving.items()}
        settings = excluded.changed_settings(exclusions, self._baseline.settings)
        settings |= survey.settings(request, readers.models.after(models) != readers.models.stored)
        skipped = len(set().union(*given.values())) - len(request.supplied)
        counts = {address: len(ids) for address, ids in given.items()}
        return Work(request, warnings, skipped, counts, settings, models)

    def _with_notices(self, work: Work, found: Discovery, listings: Sequence[Listing]) -> Work:
        """Repeats the warnings of the unchanged handoffs, and stores those of the search."""
        present = {id for listing in listings for id in listing.fingerprints}
        removed, earlier = set(work.request.removed), list[Diagnostic]()
        if unchanged := present - work.request.named:
            staying = present | (self._stored.keys() - removed)
            fields = (it for each in work.request.amendments for it in each.fields.items())
            amended = {id: it["about"] for id, it in fields if "about" in it}
            abouts = {**self._writer.abouts(notices.KEY), **amended}
            earlier = notices.of_handoffs(abouts, unchanged, staying)
        if any(field.unique for it in work.models.values() for field in it.plan.model.fields):
            held = {**self._writer.abouts(notices.UNIQUE)}
            held |= {each.file.id: each.file.about for each in work.request.supplied}
            synced = {listing.collection.id for listing in listings}
            kept = {id for id, it in self._stored.items() if it.collection_id in synced} | present
            earlier += notices.of_unique(held[id] for id in held.keys() & kept - removed)
        roots = [*self._aside.failed_roots, *self._job.roots]
        lasting = [*found.warnings, *self._aside.diagnostics()]
        settings = {
            **work.settings,
            **notices.root_settings(self._baseline.settings, roots, lasting),
        }
        return replace(work, warnings=[*work.warnings, *earlier], settings=settings)

    def _clear_traces(self, work: Work, supplied: Sequence[Supplied], marks: Set[Mark]) -> None:
        """Make the files outside the graph follow what it now excludes, and has lost."""
        location = self._writer.location
        keptout.keep_copy(location, {**self._baseline.settings, **work.settings})
        replaced = {(it.file.folder, it.file.name) for it in supplied}  # as by its commit
        gone = filter(None, map(self._stored.get, work.request.removed))
        lost = [it for it in gone if (it.folder, it.name) not in replaced]
        if work.request.touched and (marks or lost):
            traces.of_hidden_text(location, marks, lost)


def _projects(listings: Sequence[Listing]) -> dict[str, tuple[str, ...]]:
    folders: dict[str, list[str]] = {}
    for collection in (listing.collection for listing in listings if listing.fingerprints):
        folders.setdefault(collection.project_id(), []).append(str(collection.address))
    return {name: tuple(each) for name, each in folders.items()}


def _wants_history(job: Job, collection: Collection, histories: Set[str]) -> bool:
    stored = collection.folder in histories or collection.id in histories
    wanted = collection.rolling and (stored if job.git_history is None else job.git_history)
    if wanted and stored and collection.repository is None:
        message = "the graph holds this file's git history, but it is in no git repository"
        hint = "restore `.git`, or drop the history with `--no-git-history`"
        raise error(Code.GIT, message, Span(collection.folder), hint)
    return bool(wanted) and collection.repository is not None


def _local(collection: Collection) -> Diagnostic:
    message = "a remote graph needs an identity that is the same on every machine"
    hint = f"put a new UUID in {collection.state_folder / IDENTITY_FILE} and commit it"
    if not collection.set:
        return Diagnostic(Code.BAD_PROJECT_IDENTITY, message, Span(collection.folder), hint)
    message, hint = (
        f"{message}; this was skipped",
        f"give the repository an `origin` remote, or {hint}",
    )
    return warning(Code.BAD_PROJECT_IDENTITY, message, Span(str(collection.address)), hint)
