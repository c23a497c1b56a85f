"""`sync`, and the Markdown form of the other write verbs: find, read, extract, compare, apply."""

from __future__ import annotations

import os
from collections.abc import Sequence, Set
from dataclasses import dataclass, replace
from typing import Literal

from graphmodel.compiler.plan import Plan
from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, Span, error
from graphmodel.engines.target import Target, resolve
from graphmodel.executor.changes import Request, Supplied
from graphmodel.executor.results import WriteResult
from graphmodel.executor.store import Store, StoredHandoff
from graphmodel.facts.constraints import check_among
from graphmodel.files.paths import Paths, StrPath, as_list
from graphmodel.files.text import unreadable
from graphmodel.handoffs.conventions import Conventions
from graphmodel.handoffs.find.discovery import Collection, Discovery, discover
from graphmodel.handoffs.handoff import Handoff
from graphmodel.handoffs.sources import read_sources
from graphmodel.ingest import removals
from graphmodel.ingest.baseline import Baseline
from graphmodel.ingest.fingerprints import Listing, list_collection
from graphmodel.ingest.writer import Options, Progress, Work, Writer
from graphmodel.modelling.reader import MarkdownReader, no_handoffs


@dataclass(frozen=True)
class Job:
    """What the user asked for."""

    verb: Literal["sync", "import", "reconcile", "rebuild"]
    roots: Sequence[str]
    git_history: bool | None = None
    prune: bool = False


def sync(
    roots: Paths,
    *,
    target: Target | None = None,
    model: StrPath | None = None,
    plan: Plan | StrPath | None = None,
    git_history: bool | None = None,
    prune: bool = False,
    dry_run: bool = False,
    batch: int | None = None,
    progress: Progress | None = None,
) -> WriteResult:
    """Import what changed under `roots`, and remove the handoffs whose files are gone.

    `model` and `git_history` default to what the graph was built with. `prune` also removes
    collections whose whole folder is empty or missing.
    """
    writer = Writer(resolve(target, create=True), Options(model, plan, dry_run, batch, progress))
    return write_markdown(Job("sync", as_list(roots), git_history, prune), writer)


def write_markdown(job: Job, writer: Writer) -> WriteResult:
    """Only the last step holds the lock. If another writer got in between, all are run again."""
    _check_roots(job)
    with writer.connected():
        while True:
            baseline = writer.baseline(handoffs=job.verb in ("sync", "reconcile"))
            histories = writer.read(Store.histories)
            reader = MarkdownReader(baseline.model.plan.model, [])

            found = _find(job, baseline, histories, reader.conventions)
            listings: list[Listing] = []
            supplied: list[Supplied] = []
            faults: list[Diagnostic] = []
            for done, collection in enumerate(found.collections):
                if writer.options.progress:
                    writer.options.progress("reading collections", done, len(found.collections))
                try:
                    _check_identity(collection, remote=writer.location.remote)
                    listing = _list(job, baseline, histories, reader, collection)
                    handoffs = _read(reader, listing)
                    supplied += _extract(reader, listing, handoffs)
                    listings.append(replace(listing, to_read=()))  # without the files' bytes
                except GraphModelError as cause:
                    faults += cause.diagnostics
            if faults:
                raise GraphModelError(faults)
            work = _work(job, baseline, reader, found, listings, supplied)

            if result := writer.write(baseline, work):  # lock, compare, apply
                return result


def _find(job: Job, baseline: Baseline, histories: Set[str], conventions: Conventions) -> Discovery:
    def is_pruned(root: str) -> bool:
        folders = baseline.by_folder
        return job.prune and any(removals.is_under(folder, root) for folder in folders)

    def has_history(folder: str) -> bool:
        return folder in histories

    roots = [root for root in job.roots if os.path.lexists(root) or not is_pruned(root)]
    if job.git_history is None and histories:
        return discover(roots, conventions, git_history=has_history)
    return discover(roots, conventions, git_history=bool(job.git_history))


def _list(
    job: Job,
    baseline: Baseline,
    histories: Set[str],
    reader: MarkdownReader,
    collection: Collection,
) -> Listing:
    # Only `sync` trusts a stored fingerprint.
    trusted = baseline.by_folder.get(collection.folder, ()) if job.verb == "sync" else ()
    return list_collection(
        reader,
        collection,
        {handoff.id: handoff.fingerprint for handoff in trusted},
        history=_wants_history(job, collection, histories),
        model=f"{baseline.model.plan.model_version}\0{baseline.epoch}",
    )


def _read(reader: MarkdownReader, listing: Listing) -> list[Handoff]:
    handoffs = read_sources(listing.collection, listing.to_read, reader.conventions, headers=True)
    reader.review([handoff for handoff in handoffs if handoff.id in listing.to_review])
    return handoffs


def _extract(reader: MarkdownReader, listing: Listing, handoffs: list[Handoff]) -> list[Supplied]:
    if not handoffs:
        return []
    collection, fingerprints = listing.collection, listing.fingerprints
    return [
        Supplied(facts, collection.folder, fingerprints[facts.handoff_id], listing.history)
        for facts in reader.facts(collection, handoffs, listing.ai_cache)
        if facts.handoff_id in fingerprints
    ]


def _work(
    job: Job,
    baseline: Baseline,
    reader: MarkdownReader,
    found: Discovery,
    listings: Sequence[Listing],
    supplied: Sequence[Supplied],
) -> Work:
    """The supplied handoffs, and the stored ones that must go."""
    present = {id for listing in listings for id in listing.fingerprints}
    counts = {it.collection.folder: len(it.fingerprints) for it in listings if it.fingerprints}
    whole = {collection.folder for collection in found.collections if collection.whole}
    removed = removals.provisional(supplied)
    unseen: list[StoredHandoff] = []
    for handoff in baseline.handoffs or ():
        if handoff.id in present:
            continue
        if handoff.folder not in counts:
            unseen.append(handoff)
        elif handoff.folder in whole:
            removed.add(handoff.id)
    kept = []
    for left in removals.left_behind(unseen, job.roots, found.collections, reader.conventions):
        if job.prune:
            removed.update(handoff.id for handoff in left)
        else:
            kept.append(removals.kept(left))
    if not present and not job.prune:
        raise GraphModelError([*no_handoffs(job.roots).diagnostics, *kept])
    check_among(reader.model, [each.facts for each in supplied])

    warnings = [*found.warnings, *reader.warnings, *kept]
    if found.empty_roots:
        message = f"no handoffs in {', '.join(found.empty_roots)}"
        warnings.append(Diagnostic(Code.NO_HANDOFFS, message, severity="note"))
    mode = "update" if job.verb in ("sync", "import") else job.verb
    request = Request(supplied, removed - present, mode)
    return Work(request, warnings, skipped=len(present) - len(supplied), found=counts)


def _wants_history(job: Job, collection: Collection, histories: Set[str]) -> bool:
    stored = collection.folder in histories or collection.id in histories
    wanted = collection.rolling and (stored if job.git_history is None else job.git_history)
    if wanted and stored and collection.repository is None:
        message = "the graph holds this file's git history, but it is in no git repository"
        hint = "restore `.git`, or drop the history with `--no-git-history`"
        raise error(Code.GIT, message, Span(collection.folder), hint)
    return wanted and collection.repository is not None


def _check_roots(job: Job) -> None:
    """Refuse a missing root before connecting, unless it may be there to prune or be in git."""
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
            raise unreadable(root, cause) from None


def _check_identity(collection: Collection, *, remote: bool) -> None:
    if remote and collection.identity == "derived":
        message = "a remote graph needs an identity that is the same on every machine"
        hint = f"put a new UUID in {collection.state_folder / 'graph-project-id'} and commit it"
        raise error(Code.BAD_PROJECT_IDENTITY, message, Span(collection.folder), hint)
