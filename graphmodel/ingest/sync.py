"""`sync`, and the Markdown form of the other write verbs: find, read, extract, compare, apply."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from graphmodel.compiler.plan import Plan
from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, Span, error
from graphmodel.engines.target import Target, resolve
from graphmodel.executor.changes import Amendment, Request, Supplied
from graphmodel.executor.results import WriteResult
from graphmodel.executor.store import Store, StoredHandoff
from graphmodel.facts.constraints import check_among
from graphmodel.files.paths import Paths, StrPath, as_list
from graphmodel.files.text import unreadable
from graphmodel.handoffs.conventions import Conventions, load_conventions
from graphmodel.handoffs.find import git
from graphmodel.handoffs.find.discovery import Collection, Discovery, discover
from graphmodel.handoffs.find.exclusions import Exclusions
from graphmodel.handoffs.handoff import Handoff
from graphmodel.handoffs.sources import read_sources
from graphmodel.ingest import disowned, excluded, history, notices, removals
from graphmodel.ingest.baseline import Baseline
from graphmodel.ingest.evidence import Archives, about_order
from graphmodel.ingest.faults import PartlySyncedError, SetAside
from graphmodel.ingest.fingerprints import Listing, list_collection, list_history
from graphmodel.ingest.survey.survey import Survey
from graphmodel.ingest.writer import Options, Progress, Work, Writer
from graphmodel.modelling.reader import MarkdownReader, no_handoffs


@dataclass(frozen=True)
class Job:
    """What the user asked for."""

    verb: Literal["sync", "import", "reconcile", "rebuild"]
    roots: Sequence[str]
    git_history: bool | None = None
    prune: bool = False
    keep_going: bool = False
    exclude: Sequence[str] = ()
    no_exclude: Sequence[str] = ()


def sync(
    roots: Paths,
    *,
    target: Target | None = None,
    model: StrPath | None = None,
    plan: Plan | StrPath | None = None,
    git_history: bool | None = None,
    prune: bool = False,
    keep_going: bool = False,
    exclude: str | Sequence[str] = (),
    no_exclude: str | Sequence[str] = (),
    dry_run: bool = False,
    batch: int | None = None,
    progress: Progress | None = None,
) -> WriteResult:
    """Import what changed under `roots`, and remove the handoffs whose files are gone.

    `model` and `git_history` default to what the graph was built with. `prune` also removes
    collections whose whole folder is empty or missing. The graph remembers the patterns of
    `exclude`, until `no_exclude` names them.

    A root with a bad file stays as it was or, with `keep_going`, just that file does. The error
    is raised once the rest is written, and its `result` then says what was.
    """
    writer = Writer(resolve(target, create=True), Options(model, plan, dry_run, batch, progress))
    added, dropped = ([it] if isinstance(it, str) else list(it) for it in (exclude, no_exclude))
    job = Job("sync", as_list(roots), git_history, prune, keep_going, added, dropped)
    result = write_markdown(job, writer)
    if result.errors:
        failure = PartlySyncedError(result.errors)
        failure.result = result
        raise failure
    return result


def write_markdown(job: Job, writer: Writer) -> WriteResult:
    """Starts again if another writer got in between, or once `sync` has set a fault aside."""
    aside = SetAside(list(job.roots), job.keep_going, all_or_nothing=job.verb != "sync")
    if missing := list(_missing_roots(job)):
        aside.add(GraphModelError(missing), load_conventions())
    with writer.connected():
        while True:
            job = replace(job, roots=aside.roots)
            baseline = writer.baseline(handoffs=job.verb in ("sync", "reconcile"))
            reader = _reader(job, baseline, aside)
            try:
                if result := _attempt(job, writer, baseline, reader, aside):
                    return result
            except GraphModelError as cause:
                aside.add(cause, reader.conventions)


def _attempt(
    job: Job, writer: Writer, baseline: Baseline, reader: MarkdownReader, aside: SetAside
) -> WriteResult | None:
    """The chain. Only its last step holds the lock."""
    histories = writer.read(Store.histories)

    survey = _survey(job, writer, baseline, histories, reader.conventions)
    found, histories = survey.found, survey.histories
    archives = Archives(found.collections)
    listings: list[Listing] = []
    supplied: list[Supplied] = []
    amendments: list[Amendment] = []
    faults: list[Diagnostic] = []
    for done, collection in enumerate(found.collections):
        if writer.options.progress:
            writer.options.progress("reading collections", done, len(found.collections))
        try:
            _check_identity(collection, remote=writer.location.remote)
            listing = _list(job, writer, baseline, histories, reader, collection)
            handoffs = _read(reader, listing)
            supplied += _extract(reader, listing, handoffs, archives)
            amendments += _amend(writer, reader, listing, handoffs)
            listings.append(replace(listing, to_read=()))  # without the files' bytes
        except GraphModelError as cause:
            faults += cause.diagnostics
    if faults:
        raise GraphModelError(faults)
    work = _work(job, writer, baseline, reader, survey, listings, supplied)
    work = replace(work, request=replace(work.request, amendments=amendments))
    work = aside.spare(baseline, work)
    work = _with_notices(job, writer, baseline, aside, found, listings, work)

    result = writer.write(baseline, work)  # lock, compare, apply
    return result and replace(
        result,
        errors=aside.diagnostics(),
        projects=_projects(listings),
        excluded=tuple(reader.conventions.places.excluded.patterns),
    )


def _reader(job: Job, baseline: Baseline, aside: SetAside) -> MarkdownReader:
    """One whose searches leave out what is excluded or set aside."""
    reader = MarkdownReader(baseline.model.plan.model, [])
    patterns = excluded.patterns(baseline.settings, job.exclude, job.no_exclude)
    projects = excluded.projects_of(job.roots, reader.conventions.places) if patterns else ()
    exclusions = Exclusions(patterns, projects, frozenset(aside.paths))
    reader.conventions = reader.conventions.without(exclusions)
    return reader


def _survey(
    job: Job, writer: Writer, baseline: Baseline, histories: Set[str], conventions: Conventions
) -> Survey:
    def is_pruned(root: str) -> bool:
        folders = baseline.by_folder
        return job.prune and any(removals.is_under(folder, root) for folder in folders)

    def find(roots: Sequence[str], histories: Set[str]) -> Discovery:
        def has_history(folder: str) -> bool:
            return folder in histories

        within, exclusions = conventions, conventions.places.excluded
        if exclusions.patterns:  # they hold in every checkout
            projects = excluded.projects_of(roots, conventions.places)
            within = conventions.without(replace(exclusions, projects=projects))
        wanted = has_history if job.git_history is None and histories else bool(job.git_history)
        found = discover(roots, within, git_history=wanted)
        if wanted and job.verb in ("sync", "reconcile"):
            found = history.with_unseen(found, roots, histories, within)
        if job.verb != "sync":  # all or nothing
            git.refuse_unread(found.warnings)
        return found

    survey = Survey(writer, baseline, conventions, histories, find, job.verb)
    roots = [root for root in job.roots if os.path.lexists(root) or not is_pruned(root)]
    survey.run(roots, pruned=job.roots if job.prune else ())
    return survey


def _list(
    job: Job,
    writer: Writer,
    baseline: Baseline,
    histories: Set[str],
    reader: MarkdownReader,
    collection: Collection,
) -> Listing:
    # Only `sync` trusts a stored fingerprint.
    trusted = baseline.by_folder.get(collection.folder, ()) if job.verb == "sync" else ()
    stored = {handoff.id: handoff.fingerprint for handoff in trusted}
    model = f"{baseline.model.plan.model_version}\0{baseline.epoch}"
    if not _wants_history(job, collection, histories):
        return list_collection(reader, collection, stored, model=model)

    def revisions() -> list[history.StoredRevision]:
        if job.verb == "rebuild":
            return []
        return writer.read(lambda store: history.stored_revisions(store, collection))

    strict = job.verb != "sync"
    return list_history(reader, collection, stored, model=model, revisions=revisions, strict=strict)


def _read(reader: MarkdownReader, listing: Listing) -> list[Handoff]:
    reader.warnings += listing.warnings
    return read_sources(listing.collection, listing.to_read, reader.conventions, headers=True)


def _extract(
    reader: MarkdownReader, listing: Listing, handoffs: list[Handoff], archives: Archives
) -> list[Supplied]:
    if not handoffs:
        return []
    collection, fingerprints = listing.collection, listing.fingerprints
    before = len(reader.warnings)
    selected = [
        facts
        for facts in reader.facts(collection, handoffs, listing.ai_cache)
        if facts.handoff_id in fingerprints
    ]
    of_collection = reader.warnings[before:]
    warnings = reader.review([handoff for handoff in handoffs if handoff.id in fingerprints])
    if selected:  # the AI cache makes all be read again together, so any one can hold these
        warnings[selected[0].handoff_id] += of_collection
    named = disowned.about(collection, reader.conventions.places)
    supplied = []
    sources = {source.id: source for source in listing.to_read}
    archived = archives.beside(collection)
    by_id = {handoff.id: handoff for handoff in handoffs}
    for facts in history.keeping_derived(selected, listing.derived_stay):
        id = facts.handoff_id
        about = notices.about(facts, warnings[id], fingerprints.keys(), archived)
        about |= named | history.about(sources[id]) | about_order(by_id[id], collection)
        if branch := collection.branch_of(facts.path):
            about["branch"] = branch
        supplied.append(
            Supplied(facts, collection.folder, fingerprints[id], listing.history, about)
        )
    return supplied


def _amend(
    writer: Writer, reader: MarkdownReader, listing: Listing, handoffs: list[Handoff]
) -> list[Amendment]:
    if not (earlier := listing.earlier):
        return []
    folder, later = listing.collection.folder, list(zip(listing.to_read, handoffs, strict=True))
    return [writer.read(lambda it: history.amendment(it, reader.model, folder, earlier, later))]


def _work(
    job: Job,
    writer: Writer,
    baseline: Baseline,
    reader: MarkdownReader,
    survey: Survey,
    listings: Sequence[Listing],
    supplied: Sequence[Supplied],
) -> Work:
    """The supplied handoffs, and the stored ones that must go."""
    found = survey.found
    present = {id for listing in listings for id in listing.fingerprints}
    counts = {it.collection.folder: len(it.fingerprints) for it in listings if it.fingerprints}
    whole = {collection.folder for collection in found.collections if collection.whole}
    exclusions = reader.conventions.places.excluded
    left_out = excluded.stored_at(exclusions.matched, baseline)
    not_ours, kept = disowned.settle(
        found.warnings, baseline, present, partial(writer.abouts, disowned.KEY)
    )
    left_out |= not_ours
    removed = removals.provisional(supplied) | left_out
    absorbed = removals.absorbed(
        baseline.by_folder.keys() - counts.keys(), whole, reader.conventions
    )
    unseen: list[StoredHandoff] = []
    for handoff in baseline.handoffs or ():
        if handoff.id in present or handoff.id in left_out:
            continue
        if handoff.folder in survey.retired or handoff.folder in absorbed:
            removed.add(handoff.id)
        elif handoff.folder not in counts:
            unseen.append(handoff)
        elif handoff.folder in whole:
            removed.add(handoff.id)
    for left in removals.left_behind(
        unseen, job.roots, found.collections, reader.conventions, survey.left
    ):
        if job.prune:
            removed.update(handoff.id for handoff in left)
        else:
            kept.append(removals.kept(left))
    if not present and not left_out and not survey.retired - whole and not job.prune:
        reasons = [*found.warnings, *excluded.reasons(exclusions), *kept]
        raise GraphModelError([*no_handoffs(job.roots).diagnostics, *reasons])
    check_among(reader.model, [each.facts for each in supplied])

    warnings = [*found.warnings, *reader.warnings, *kept]
    warnings += excluded.unmatched(job.exclude, exclusions)
    if empty := [root for root in found.empty_roots if not exclusions.touches(root)]:
        message = f"no handoffs in {', '.join(empty)}"
        warnings.append(Diagnostic(Code.NO_HANDOFFS, message, severity="note"))
    mode = "update" if job.verb in ("sync", "import") else job.verb
    archived = Archives(found.collections).by_folder({each.folder for each in supplied})
    request = Request(supplied, removed - present, mode, archived=archived)
    settings = (
        {excluded.SETTING: [*exclusions.patterns] or None} if job.exclude or job.no_exclude else {}
    )
    return Work(
        request, warnings, len(present) - len(supplied), counts, settings | survey.settings(request)
    )


def _with_notices(
    job: Job,
    writer: Writer,
    baseline: Baseline,
    aside: SetAside,
    found: Discovery,
    listings: Sequence[Listing],
    work: Work,
) -> Work:
    """Repeats the warnings of the unchanged handoffs, and stores those of the search."""
    present = {id for listing in listings for id in listing.fingerprints}
    earlier: list[Diagnostic] = []
    if unchanged := present - work.request.named:
        stored = {handoff.id for handoff in baseline.handoffs or ()}.difference(
            work.request.removed
        )
        abouts = writer.abouts(notices.KEY)
        earlier = notices.of_handoffs(abouts, unchanged, present | stored)
    roots, lasting = [*aside.failed_roots, *job.roots], [*found.warnings, *aside.diagnostics()]
    settings = {**work.settings, **notices.root_settings(baseline.settings, roots, lasting)}
    return replace(work, warnings=[*work.warnings, *earlier], settings=settings)


def _projects(listings: Sequence[Listing]) -> dict[str, tuple[str, ...]]:
    folders: dict[str, list[str]] = {}
    for collection in (listing.collection for listing in listings if listing.fingerprints):
        folders.setdefault(collection.project.id(collection.folder), []).append(collection.folder)
    return {name: tuple(each) for name, each in folders.items()}


def _wants_history(job: Job, collection: Collection, histories: Set[str]) -> bool:
    stored = collection.folder in histories or collection.id in histories
    wanted = collection.rolling and (stored if job.git_history is None else job.git_history)
    if wanted and stored and collection.repository is None:
        message = "the graph holds this file's git history, but it is in no git repository"
        hint = "restore `.git`, or drop the history with `--no-git-history`"
        raise error(Code.GIT, message, Span(collection.folder), hint)
    return wanted and collection.repository is not None


def _missing_roots(job: Job) -> Iterator[Diagnostic]:
    """Found before connecting, unless they may be there to prune or be in git."""
    names_a_file = any(
        root.lower().endswith(".md") and os.path.isdir(os.path.dirname(root) or ".")
        for root in job.roots
    )
    if job.prune or (names_a_file and job.git_history is not False):
        return
    for root in job.roots:
        try:
            os.stat(root)
        except OSError as cause:
            yield from unreadable(root, cause).diagnostics


def _check_identity(collection: Collection, *, remote: bool) -> None:
    if remote and collection.identity == "derived":
        message = "a remote graph needs an identity that is the same on every machine"
        hint = f"put a new UUID in {collection.state_folder / 'graph-project-id'} and commit it"
        raise error(Code.BAD_PROJECT_IDENTITY, message, Span(collection.folder), hint)
