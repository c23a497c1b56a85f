"""`sync`, and the Markdown form of the other write verbs: find, read, extract, compare, apply."""

from __future__ import annotations

import os
from collections.abc import Sequence, Set
from dataclasses import replace

from graphmodel.compiler.plan import Plan
from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, Span, error
from graphmodel.engines.target import Target, resolve
from graphmodel.executor.changes import Amendment, Supplied
from graphmodel.executor.results import WriteResult
from graphmodel.files.paths import ModelLike, Paths, StrPath, as_list
from graphmodel.handoffs.conventions import load_conventions
from graphmodel.handoffs.find import git
from graphmodel.handoffs.find.discovery import Collection, Discovery, discover
from graphmodel.handoffs.find.exclusions import Exclusions
from graphmodel.handoffs.handoff import Handoff
from graphmodel.handoffs.sources import read_sources
from graphmodel.ingest import disowned, documents, excluded, history, notices, removals, secrets
from graphmodel.ingest.baseline import Baseline
from graphmodel.ingest.evidence import Archives, about_order
from graphmodel.ingest.faults import PartlySyncedError, SetAside
from graphmodel.ingest.fingerprints import Listing, list_collection, list_history, reader_digest
from graphmodel.ingest.job import Job, missing_roots
from graphmodel.ingest.strict import judged
from graphmodel.ingest.survey.survey import Survey
from graphmodel.ingest.work import gather, with_notices
from graphmodel.ingest.writer import Options, Progress, Writer
from graphmodel.modelling.reader import MarkdownReader, set_finder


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
    progress: Progress | None = None,
) -> WriteResult:
    """Import what changed under `roots`, and remove the handoffs whose files are gone.

    `model` and `git_history` default to what the graph was built with. `prune` also removes
    collections whose whole folder is empty or missing. The graph remembers the patterns of
    `exclude`, until `no_exclude` names them.

    A root with a bad file stays as it was or, with `keep_going`, just that file does. The error
    is raised once the rest is written, and its `result` then says what was. With `strict`,
    a warning raises in the same way, and holds nothing back.
    """
    writer = Writer(resolve(target, create=True), Options(model, plan, dry_run, batch, progress))
    added, dropped = ([it] if isinstance(it, str) else list(it) for it in (exclude, no_exclude))
    job = Job("sync", as_list(roots), git_history, prune, keep_going, added, dropped)
    result = write_markdown(job, writer)
    if strict:
        result = judged(result, job.roots, writer)
    if result.errors:
        failure = PartlySyncedError(result.errors)
        failure.result = result
        raise failure
    return result


def write_markdown(job: Job, writer: Writer) -> WriteResult:
    """Starts again if another writer got in between, or once `sync` has set a fault aside."""
    aside = SetAside(list(job.roots), job.keep_going, all_or_nothing=job.verb != "sync")
    if missing := list(missing_roots(job)):
        aside.add(GraphModelError(missing), load_conventions())
    with writer.connected(as_sync=job.verb == "sync"):
        while True:
            job = replace(job, roots=aside.roots)
            baseline = writer.baseline(handoffs=job.verb in ("sync", "reconcile"))
            reader = _reader(job, baseline, aside)
            try:
                if result := _attempt(job, writer, baseline, reader, aside):
                    writer.prepare_next_sync(notices.KEY)
                    return result
            except GraphModelError as cause:
                aside.add(cause, reader.conventions)


def _attempt(
    job: Job, writer: Writer, baseline: Baseline, reader: MarkdownReader, aside: SetAside
) -> WriteResult | None:
    """The chain. Only its last step holds the lock."""
    histories = writer.histories()

    survey = _survey(job, writer, baseline, histories, reader)
    found, histories = survey.found, survey.histories
    archives = Archives(found.collections)
    listings: list[Listing] = []
    supplied: list[Supplied] = []
    amendments: list[Amendment] = []
    faults: list[Diagnostic] = []
    for done, collection in enumerate(found.collections):
        if writer.options.progress:
            writer.options.progress("reading collections", done, len(found.collections))
        if collection.set and collection.identity == "derived" and writer.location.remote:
            reader.warnings.append(documents.unshareable(collection))
            continue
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
    work = gather(job, writer, baseline, reader, survey, listings, supplied)
    work = replace(work, request=replace(work.request, amendments=amendments))
    work = aside.spare(baseline, work)
    work = with_notices(job, writer, baseline, aside, found, listings, work)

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
    job: Job, writer: Writer, baseline: Baseline, histories: Set[str], reader: MarkdownReader
) -> Survey:
    conventions, known_roots = reader.conventions, documents.stored_roots(baseline)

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
        sets = set_finder(reader.model, within, known_roots)
        found = discover(roots, within, git_history=wanted, sets=sets)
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
    collection.project.keep_answers_in(writer.proofs, reader_digest(model))
    if not _wants_history(job, collection, histories):
        return list_collection(reader, collection, stored, writer.proofs, model=model)

    def revisions() -> list[history.StoredRevision]:
        if job.verb == "rebuild":
            return []
        return writer.read(lambda store: history.stored_revisions(store, collection))

    strict = job.verb != "sync"
    return list_history(reader, collection, stored, model=model, revisions=revisions, strict=strict)


def _read(reader: MarkdownReader, listing: Listing) -> list[Handoff]:
    reader.warnings += listing.warnings
    conventions = reader.conventions_for(listing.collection)
    return read_sources(listing.collection, listing.to_read, conventions, headers=True)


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
        if any(warning.code is Code.CREDENTIAL for warning in warnings[id]):
            about |= secrets.about(facts, by_id[id].text or "")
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


def _check_identity(collection: Collection, *, remote: bool) -> None:
    if remote and collection.identity == "derived":
        message = "a remote graph needs an identity that is the same on every machine"
        hint = f"put a new UUID in {collection.state_folder / 'graph-project-id'} and commit it"
        raise error(Code.BAD_PROJECT_IDENTITY, message, Span(collection.folder), hint)
