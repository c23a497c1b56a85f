"""`sync`, and the Markdown form of the other write verbs: find, read, extract, put, apply."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence, Set
from dataclasses import replace
from functools import partial
from typing import Any

from graphmodel import git
from graphmodel.compiler.plan import Plan
from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, Span, error, warning
from graphmodel.engines.target import Target, resolve
from graphmodel.files import slashed
from graphmodel.files.paths import ModelLike, Paths, StrPath, as_list
from graphmodel.files.slashed import is_within
from graphmodel.handoffs.conventions import load_conventions
from graphmodel.handoffs.handoff import Handoff
from graphmodel.handoffs.previews import Previews
from graphmodel.markdown.private import Mark, marks_of
from graphmodel.modelling import keptout
from graphmodel.modelling.reader import set_finder
from graphmodel.sources.discovery import Collection, Discovery, discover
from graphmodel.sources.identity import IDENTITY_FILE
from graphmodel.store.entry import Amendment
from graphmodel.store.names import standing_faults
from graphmodel.syncing import excluded, history, traces
from graphmodel.syncing.baseline import Baseline
from graphmodel.syncing.faults import PartlySyncedError, SetAside
from graphmodel.syncing.fingerprints import Listing, list_collection, list_history
from graphmodel.syncing.job import Job, missing_roots
from graphmodel.syncing.models import ChosenModel, StandIns, faults_of
from graphmodel.syncing.readers import Readers
from graphmodel.syncing.reading import Archives, read_listed
from graphmodel.syncing.results import WriteResult
from graphmodel.syncing.survey.naming import Stated
from graphmodel.syncing.survey.survey import Survey
from graphmodel.syncing.work import gather, with_notices
from graphmodel.syncing.writer import Options, Progress, Writer
from graphmodel.text.exits import graded, level_of

_LINK_FAULTS = Code.DANGLING_LINK, Code.AMBIGUOUS_NAME, Code.LINK_LEFT_OUT


def sync(
    roots: Paths,
    *,
    target: Target | None = None,
    model: ModelLike | None = None,
    plan: Plan | StrPath | None = None,
    git_history: bool | None = None,
    prune: bool = False,
    keep_going: bool = False,
    strict: bool = False,
    exclude: str | Sequence[str] = (),
    no_exclude: str | Sequence[str] = (),
    dry_run: bool = False,
    batch: int | None = None,
    mask: bool = True,
    progress: Progress | None = None,
) -> WriteResult:
    """Import what changed under `roots`, and remove the handoffs whose files are gone.

    `model` and `git_history` default to what each project was built with, and a new project gets
    the last model that was given. `prune` also removes collections whose whole folder is empty or
    missing. The graph remembers the patterns of `exclude`, until `no_exclude` names them.

    A root with a bad file stays as it was or, with `keep_going`, just that file does. The error
    is raised once the rest is written, and its `result` then says what was. With `strict`,
    a warning raises in the same way, and holds nothing back.

    Without `mask`, a server is sent credentials as they are written.
    """
    options = Options(model, plan, dry_run, batch, progress, mask)
    writer = Writer(resolve(target, create=True), options)
    added, dropped = ([it] if isinstance(it, str) else list(it) for it in (exclude, no_exclude))
    job = Job("sync", as_list(roots), git_history, prune, keep_going, added, dropped)
    result = write_markdown(job, writer)
    result = _fail_on_warnings(result, job.roots, writer, strict)
    if result.errors:
        failure = PartlySyncedError(result.errors)
        failure.result = result
        raise failure
    return result


def _fail_on_warnings(
    result: WriteResult, roots: Sequence[str], writer: Writer, strict: bool
) -> WriteResult:
    """On any if `strict`, or on those that a model makes errors."""
    warnings, folders = list(result.warnings), list(map(slashed.realpath, roots))
    # A write tells of a link's fault only once. What a dry run would change may mend it.
    levels = {level_of(code, folder) for folder in folders for code in _LINK_FAULTS}
    if (strict or "error" in levels) and not result.changes:
        with writer.connected():
            warnings += (
                fault
                for fault in writer.read(standing_faults)
                if fault.span and any(is_within(fault.span.file, folder) for folder in folders)
            )
    kept, errors = graded(dict.fromkeys(warnings))
    if strict and (count := sum(each.severity == "warning" for each in kept)):
        message = f"{count} warning(s), which `--strict` does not allow"
        errors += (
            Diagnostic(Code.STRICT, message, None, "correct the files, or `--exclude` them"),
        )
    return replace(result, warnings=kept, errors=(*result.errors, *errors))


def write_markdown(job: Job, writer: Writer) -> WriteResult:
    """Starts again after another writer, a fault that is set aside, a clash of names or a step."""
    aside = SetAside(list(job.roots), job.keep_going, all_or_nothing=job.verb != "sync")
    if missing := list(missing_roots(job)):
        aside.add(GraphModelError(missing), load_conventions())
    stated: Stated = {}
    stand_ins: StandIns = {}
    with writer.connected(job.verb):
        while True:
            job = replace(job, roots=aside.roots)
            baseline = writer.baseline(handoffs=job.verb in ("sync", "reconcile"))
            baseline.models.use(stand_ins)
            readers = _readers(job, baseline, aside)
            try:
                with git.session() as asked:
                    result = _attempt(job, writer, baseline, readers, aside, stated)
                if result and not (job.steps and job.steps.go_on()):
                    warnings = *result.warnings, *asked.warnings(beside=result.warnings)
                    return replace(result, warnings=warnings)
            except GraphModelError as cause:
                aside.add(cause, readers.conventions)


def _attempt(
    job: Job,
    writer: Writer,
    baseline: Baseline,
    readers: Readers,
    aside: SetAside,
    stated: Stated,
) -> WriteResult | None:
    """The chain. Only its last step holds the lock."""
    histories = writer.histories()

    survey = _survey(job, writer, baseline, histories, readers, stated)
    if survey.evicted and writer.location.remote and not writer.options.dry_run:
        writer.write(baseline, survey.disowning())
        return None
    found = survey.found
    if any(baseline.models.reconsider(it, found.collections) for it in survey.colleagues):
        return None
    broken = _broken_models(job, readers, found)
    listings: list[Listing] = []
    faults: list[Diagnostic] = []
    for collection in found.collections:
        if collection.set and collection.identity == "derived" and writer.location.remote:
            readers.warnings.append(_unshareable(collection))
            continue
        try:
            _check_identity(collection, remote=writer.location.remote)
            listings.append(_list(job, writer, baseline, survey, readers, collection))
        except GraphModelError as cause:
            faults += cause.diagnostics

    if job.steps:
        ids = {handoff.id for handoff in baseline.handoffs or ()}
        listings = job.steps.cut(listings, ids, readers.conventions)

    for it in listings:
        printed = (f"{it.collection.directory}/{s.path}" for s in it.to_read if s.key.commit)
        aside.revisions |= dict.fromkeys(printed, it.collection.folder)

    progress = partial(writer.options.progress or (lambda *_: None), "reading")
    read = read_listed(readers, listings, Archives(found.collections), writer.masks, progress)
    if faults := faults + read.faults:
        raise GraphModelError(faults)
    if survey.learns_of_a_clash(read.supplied):
        return None
    readers.warnings += read.warnings
    amendments = [each for it in listings for each in _amend(writer, readers, it, read.later)]
    sources = (source for it in listings for source in it.to_read)
    marks = {mark for it in sources for mark in (*it.marks, *marks_of(it.data))}
    listings = [replace(it, to_read=()) for it in listings]  # without the files' bytes

    trusted = baseline.handoffs if job.verb == "sync" else None
    stored = {(handoff.id, handoff.fingerprint) for handoff in trusted or ()}
    supplied = [
        each
        for each in read.supplied
        if not (
            each.facts.awaits_commit and (each.facts.handoff_id, each.file.fingerprint) in stored
        )
    ]
    work = gather(job, writer, baseline, readers, survey, listings, supplied, amendments)
    work = aside.keep_failed(baseline, work)
    work = with_notices(job, writer, baseline, aside, found, listings, work)

    result = writer.write(baseline, work)  # lock, put, apply
    if result and not writer.options.dry_run:
        keptout.keep_copy(writer.location, {**baseline.settings, **work.settings})
        gone = set(work.request.removed)
        replaced = {(it.file.folder, it.file.name) for it in supplied}  # as by its commit
        lost = [
            it
            for it in baseline.handoffs or ()
            if it.id in gone and (it.folder, it.name) not in replaced
        ]
        if work.request.touched and (marks or lost):
            traces.of_hidden_text(writer.location, marks, lost)
    return result and replace(
        result,
        errors=(*aside.diagnostics(), *broken),
        projects=_projects(listings),
        excluded=tuple(readers.conventions.places.excluded.patterns),
    )


def _readers(job: Job, baseline: Baseline, aside: SetAside) -> Readers:
    """Their searches leave out what is excluded or set aside."""
    exclusions = excluded.in_force(job, baseline.settings, load_conventions().places)
    exclusions = replace(exclusions, unreadable=frozenset(aside.paths))
    return Readers(baseline.models, job.roots, exclusions)


def _broken_models(job: Job, readers: Readers, found: Discovery) -> list[Diagnostic]:
    """The faults of model files. Beside sound ones, a `sync` goes on with their stored copies."""
    used = [*map(readers.model_of, found.collections)] or [readers.first]
    if (faults := faults_of(used)) and (job.verb != "sync" or all(it.faults for it in used)):
        raise GraphModelError(faults)
    return faults


def _survey(
    job: Job,
    writer: Writer,
    baseline: Baseline,
    histories: Set[str],
    readers: Readers,
    stated: Stated,
) -> Survey:
    models, known_roots = readers.models, {it.folder for it in baseline.by_address if it.set}

    def is_pruned(root: str) -> bool:
        folders = (address.folder for address in baseline.by_address)
        return job.prune and any(is_within(folder, slashed.realpath(root)) for folder in folders)

    def find(roots: Sequence[str], histories: Set[str]) -> Discovery:
        return readers.discover(roots, partial(search, histories))

    def search(histories: Set[str], model: ChosenModel, roots: Sequence[str]) -> Discovery:
        def has_history(folder: str) -> bool:
            return folder in histories

        conventions = readers.by_model(model).conventions
        within, exclusions = conventions, conventions.places.excluded
        if exclusions.patterns:  # they hold in every checkout
            projects = keptout.projects_of(roots, conventions.places)
            within = conventions.without(replace(exclusions, projects=projects))
        wanted = has_history if job.git_history is None and histories else bool(job.git_history)
        sets = set_finder(model.plan.model, within, known_roots | models.all_tops())
        strict = job.verb != "sync"  # all or nothing
        found = discover(
            roots, Previews(within, readers.parsed), git_history=wanted, sets=sets, strict=strict
        )
        if wanted and job.verb in ("sync", "reconcile"):
            found = history.with_unseen(found, roots, histories, within)
        return found

    # An import removes nothing, but the stored projects have names that it must not take.
    stored = writer.baseline(handoffs=True) if job.verb == "import" else baseline
    roots = [root for root in job.roots if os.path.lexists(root) or not is_pruned(root)]
    while True:
        survey = Survey(writer, stored, readers.conventions, histories, find, job.verb, stated)
        survey.run(roots, pruned=job.roots if job.prune else ())
        found = [(it.id, it.project.root) for it in survey.found.collections]
        if not models.follow(found, survey.former):
            return survey


def _list(
    job: Job,
    writer: Writer,
    baseline: Baseline,
    survey: Survey,
    readers: Readers,
    collection: Collection,
) -> Listing:
    # Only `sync` trusts a stored fingerprint.
    trusted = baseline.by_address.get(collection.address, ()) if job.verb == "sync" else ()
    reader = readers.of(collection)
    model = readers.model_of(collection).plan.model_version + "\0masked" * writer.masks

    def about(id: str) -> Mapping[str, Any]:
        return writer.read(lambda store: history.about(store, id))

    if not _wants_history(job, collection, survey.histories):
        return list_collection(reader, collection, trusted, model=model, about=about)

    def revisions() -> list[history.StoredRevision]:
        if job.verb == "rebuild":
            return []
        found = writer.read(lambda store: history.stored_revisions(store, collection))
        return [it for it in found if it.handoff.address not in survey.evicted]

    def showing(kept: Sequence[history.StoredRevision], marks: Set[Mark]) -> set[str]:
        return writer.read(lambda store: history.showing(store, collection, kept, marks))

    strict = job.verb != "sync"
    return list_history(
        reader,
        collection,
        {handoff.id: handoff.fingerprint for handoff in trusted},
        writer.stamp_cache,
        model=model,
        revisions=revisions,
        showing=showing,
        about=about,
        strict=strict,
        most=job.steps.size if job.steps else None,
    )


def _amend(
    writer: Writer, readers: Readers, listing: Listing, read: Mapping[str, list[Handoff]]
) -> list[Amendment]:
    if not (earlier := listing.earlier):
        return []
    folder, reader = listing.collection.folder, readers.of(listing.collection)
    later = list(zip(listing.to_read, read.get(folder, ()), strict=True))
    return [writer.read(lambda it: history.amendment(it, reader.model, folder, earlier, later))]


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
    return wanted and collection.repository is not None


def _unshareable(collection: Collection) -> Diagnostic:
    """A set is found without being asked for, so it must not stop the sync of the handoffs."""
    message = "a remote graph needs an identity that is the same on every machine; this was skipped"
    file = collection.state_folder / IDENTITY_FILE
    hint = f"give the repository an `origin` remote, or put a new UUID in {file} and commit it"
    return warning(Code.BAD_PROJECT_IDENTITY, message, Span(str(collection.address)), hint)


def _check_identity(collection: Collection, *, remote: bool) -> None:
    if remote and collection.identity == "derived":
        message = "a remote graph needs an identity that is the same on every machine"
        hint = f"put a new UUID in {collection.state_folder / 'graph-project-id'} and commit it"
        raise error(Code.BAD_PROJECT_IDENTITY, message, Span(collection.folder), hint)
