"""What was found and read, as one request: what to write, what to remove and what to say."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from graphmodel.diagnostics import Code, Diagnostic, GraphModelError
from graphmodel.extraction.constraints import check_among
from graphmodel.files import slashed
from graphmodel.modelling.reader import nothing_found
from graphmodel.sources.discovery import Discovery
from graphmodel.store.entry import Amendment, Request, Supplied
from graphmodel.syncing import excluded, notices, removals
from graphmodel.syncing.baseline import Baseline
from graphmodel.syncing.faults import SetAside
from graphmodel.syncing.fingerprints import Listing
from graphmodel.syncing.job import Job
from graphmodel.syncing.readers import Readers
from graphmodel.syncing.reading import Archives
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
    amendments: Sequence[Amendment],
) -> Work:
    """The supplied handoffs, and the stored ones that must go."""
    found = survey.found
    given = {it.collection.address: it.fingerprints.keys() for it in listings if it.fingerprints}
    counts = {address: len(ids) for address, ids in given.items()}
    exclusions = readers.conventions.places.excluded
    removed, kept, is_reason_to_write = removals.not_given(
        job,
        baseline,
        readers,
        survey,
        given,
        supplied,
    )
    if not (given or is_reason_to_write):
        reasons = [*found.warnings, *excluded.reasons(exclusions), *kept]
        own = readers.models.at(slashed.realpath(job.roots[0])).plan.model if job.roots else None
        raise GraphModelError([*nothing_found(job.roots, own).diagnostics, *reasons])
    read_by = {it.collection.address: readers.model_of(it.collection) for it in listings}
    for model in dict.fromkeys(read_by.values()):
        check_among(model.plan.model, [it.facts for it in supplied if read_by[it.address] is model])

    warnings = [*found.warnings, *readers.warnings, *kept]
    warnings += excluded.unmatched(job.exclude, exclusions)
    if empty := [root for root in found.empty_roots if not exclusions.touches(root)]:
        message = f"no handoffs in {', '.join(empty)}"
        warnings.append(Diagnostic(Code.NO_HANDOFFS, message, severity="note"))
    mode = "update" if job.verb in ("sync", "import") else job.verb
    archived = Archives(found.collections).links_into(supplied)
    is_batch = any(listing.left_out for listing in listings)
    stored = (it for it in baseline.handoffs or () if it.id in removed)
    leaving = (it for it in stored if it.address not in survey.evicted)
    removed -= removals.outside_sparse_checkouts(leaving, exclusions)
    request = Request(
        supplied, removed, mode, amendments=amendments, archived=archived, is_batch=is_batch
    )
    for colleagues in survey.colleagues:
        request, held = writer.read(partial(colleagues.without_rollbacks, request, exclusions))
        warnings += held
    settings = excluded.changed_settings(exclusions, baseline.settings)
    models = readers.models.for_projects((it.id, it.project.root) for it in found.collections)
    # The store keeps no model for a collection without files, so naming one would always write.
    models = {id: model for id, model in models.items() if id in readers.models.ids}
    giving = (it.collection for it in listings if it.fingerprints)
    models |= {collection.id: read_by[collection.address] for collection in giving}
    settings |= survey.settings(request, readers.models.after(models) != readers.models.stored)
    return Work(
        request,
        warnings,
        len(set().union(*given.values())) - len(request.supplied),
        counts,
        settings,
        models,
    )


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
    if any(field.unique for it in work.models.values() for field in it.plan.model.fields):
        held = {**writer.abouts(notices.UNIQUE)}
        held |= {each.file.id: each.file.about for each in work.request.supplied}
        synced = {listing.collection.id for listing in listings}
        kept = {it.id for it in baseline.handoffs or () if it.collection_id in synced} | present
        earlier += notices.of_unique(
            held[id] for id in held.keys() & kept - {*work.request.removed}
        )
    roots, lasting = [*aside.failed_roots, *job.roots], [*found.warnings, *aside.diagnostics()]
    settings = {**work.settings, **notices.root_settings(baseline.settings, roots, lasting)}
    return replace(work, warnings=[*work.warnings, *earlier], settings=settings)
