"""What was found and read, as one request: what to write, what to remove and what to say."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

from graphmodel.diagnostics import Code, Diagnostic, GraphModelError
from graphmodel.extraction.constraints import check_among
from graphmodel.modelling.reader import no_handoffs, set_finder
from graphmodel.sources.discovery import Discovery
from graphmodel.sources.sets import SetFinder
from graphmodel.store.entry import Request, Supplied
from graphmodel.store.store import StoredHandoff
from graphmodel.syncing import disowned, documents, excluded, notices, removals
from graphmodel.syncing.baseline import Baseline
from graphmodel.syncing.evidence import Archives
from graphmodel.syncing.faults import SetAside
from graphmodel.syncing.fingerprints import Listing
from graphmodel.syncing.job import Job
from graphmodel.syncing.readers import Readers
from graphmodel.syncing.survey.survey import Survey
from graphmodel.syncing.writer import Work, Writer


def gather(
    job: Job,
    writer: Writer,
    baseline: Baseline,
    readers: Readers,
    survey: Survey,
    listings: Sequence[Listing],
    supplied: Sequence[Supplied],
) -> Work:
    """The supplied handoffs, and the stored ones that must go."""
    found = survey.found
    present = {id for listing in listings for id in listing.fingerprints}
    counts = {it.collection.address: len(it.fingerprints) for it in listings if it.fingerprints}
    whole = {collection.address for collection in found.collections if collection.whole}
    exclusions = readers.conventions.places.excluded
    left_out = excluded.stored_at(excluded.paths(exclusions), baseline)
    not_ours, kept = disowned.settle(
        found.warnings, baseline, present, partial(writer.abouts, disowned.KEY)
    )
    left_out |= not_ours
    removed = removals.provisional(supplied) | left_out
    absorbed = removals.absorbed(
        baseline.by_address.keys() - counts.keys(), whole, readers.conventions
    )
    unseen: list[StoredHandoff] = []
    for handoff in baseline.handoffs or ():
        if handoff.id in present or handoff.id in left_out:
            continue
        if handoff.address in survey.retired or handoff.address in absorbed:
            removed.add(handoff.id)
        elif handoff.address not in counts:
            unseen.append(handoff)
        elif handoff.address in whole:
            removed.add(handoff.id)
    absent = (h for h in baseline.handoffs or () if h.id not in present and h.id not in removed)
    gone = documents.gone(cache(partial(_finder_at, readers)), job.roots, absent)
    gone.update(documents.reassigned(baseline, supplied))
    removed |= gone
    unseen = [handoff for handoff in unseen if handoff.id not in gone]
    for left in removals.left_behind(
        unseen, job.roots, found.collections, readers.conventions, survey.left
    ):
        if job.prune:
            removed.update(handoff.id for handoff in left)
        elif not removals.were_named(left, readers.conventions):
            kept.append(removals.kept(left))
    if not (present or left_out or gone) and not survey.retired - whole and not job.prune:
        reasons = [*found.warnings, *excluded.reasons(exclusions), *kept]
        raise GraphModelError([*no_handoffs(job.roots).diagnostics, *reasons])
    read_by = {it.collection.address: readers.model_of(it.collection) for it in listings}
    for model in dict.fromkeys(read_by.values()):
        check_among(model.plan.model, [it.facts for it in supplied if read_by[it.address] is model])

    warnings = [*found.warnings, *readers.warnings, *kept]
    warnings += excluded.unmatched(job.exclude, exclusions)
    if empty := [root for root in found.empty_roots if not exclusions.touches(root)]:
        message = f"no handoffs in {', '.join(empty)}"
        warnings.append(Diagnostic(Code.NO_HANDOFFS, message, severity="note"))
    mode = "update" if job.verb in ("sync", "import") else job.verb
    archived = Archives(found.collections).by_address({each.address for each in supplied})
    is_batch = any(listing.left_out for listing in listings)
    request = Request(supplied, removed - present, mode, archived=archived, is_batch=is_batch)
    settings = excluded.changed_settings(exclusions, baseline.settings)
    settings |= survey.settings(request)
    models = readers.models.for_projects((it.id, it.project.root) for it in found.collections)
    models |= {it.collection.id: read_by[it.collection.address] for it in listings}
    return Work(request, warnings, len(present) - len(supplied), counts, settings, models)


def _finder_at(readers: Readers, root: str) -> SetFinder:
    reader = readers.by_model(readers.models.at(root))
    return set_finder(reader.model, reader.conventions)


def with_notices(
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
