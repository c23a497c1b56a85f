"""Listed files to what is supplied to the executor: read, then extract, a part at a time."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple

from graphmodel.compiler import ir
from graphmodel.compiler.plan import Plan, make_plan
from graphmodel.diagnostics import Code, Diagnostic, GraphModelError
from graphmodel.handoffs.handoff import Evidence, Handoff
from graphmodel.handoffs.metadata.names import is_archived
from graphmodel.handoffs.previews import Parsed
from graphmodel.handoffs.references import file_name
from graphmodel.handoffs.sources import Source, read_sources, skim_revisions
from graphmodel.handoffs.thinning import thinned
from graphmodel.modelling.reader import MarkdownReader
from graphmodel.sources.discovery import Collection
from graphmodel.store.entry import TEXT, Supplied, supply
from graphmodel.syncing import colleagues, history, notices, secrets
from graphmodel.syncing.fingerprints import Listing
from graphmodel.syncing.readers import Readers

if TYPE_CHECKING:
    from graphmodel.ai.request_ids.notes import AiNote

FILES_PER_PART = 20
BYTES_PER_HELPER = 800_000  # about a second's work, which repays a helper's start


class _Portion(NamedTuple):
    listing: Listing  # with only this part's files in `to_read`
    archived: set[str]
    model_version: str


@dataclass
class Extracted:
    supplied: list[Supplied] = field(default_factory=list)
    warnings: list[Diagnostic] = field(default_factory=list)
    faults: list[Diagnostic] = field(default_factory=list)
    # By folder, the revisions read of each history whose earlier ones may change.
    later: dict[str, list[Handoff]] = field(default_factory=dict)
    notes: dict[str, AiNote] = field(default_factory=dict)  # by id, where there is an AI cache


def read_listed(
    readers: Readers,
    listings: Sequence[Listing],
    archives: Archives,
    masks: bool,
    progress: Callable[[int, int], None],
) -> Extracted:
    whole = Extracted(warnings=[warning for listing in listings for warning in listing.warnings])
    if not (listings := [it for it in listings if it.to_read]):
        return whole
    from graphmodel.syncing.workers import share_out, spare_cores

    size = sum(len(source.data or b"") for it in listings for source in it.to_read)
    parts = [(at, files) for at, it in enumerate(listings) for files in _parts(it)]
    helpers = min(spare_cores(), size // BYTES_PER_HELPER, len(parts) - 1)
    plans = [readers.model_of(it.collection).plan for it in listings]
    models = {plan.model_version: plan.model for plan in plans}
    # A helper is sent these once, as each grows with its collection.
    empty = [
        _Portion(replace(it, to_read=(), earlier=None), archives.beside(it.collection), version)
        for it, version in zip(listings, (plan.model_version for plan in plans), strict=True)
    ]
    for each in share_out(_Reader(models, empty, masks, readers.parsed), parts, helpers, progress):
        whole.supplied += each.supplied
        whole.warnings += each.warnings
        whole.faults += each.faults
        whole.later |= each.later
        whole.notes |= each.notes
    return whole


def _parts(listing: Listing) -> list[Sequence[Source]]:
    """A history is one part: its files depend on each other."""
    files = listing.to_read
    size = len(files) if listing.history else FILES_PER_PART
    return [files[start : start + size] for start in range(0, len(files), size)]


class _Reader:
    def __init__(
        self, models: dict[str, ir.Model], empty: list[_Portion], masks: bool, parsed: Parsed
    ) -> None:
        self._models, self._empty, self._masks, self._parsed = models, empty, masks, parsed
        self._readers = {version: MarkdownReader(it, []) for version, it in models.items()}
        self._plans = {version: make_plan(it, "embedded") for version, it in models.items()}

    def __reduce__(self) -> tuple[Any, ...]:
        return _Reader, (self._models, self._empty, self._masks, {})

    def __call__(self, task: tuple[int, Sequence[Source]]) -> Extracted:
        part = self._empty[task[0]]
        part = part._replace(listing=replace(part.listing, to_read=task[1]))
        reader, plan = self._readers[part.model_version], self._plans[part.model_version]
        listing, collection = part.listing, part.listing.collection
        reader.warnings = []
        try:
            conventions = reader.conventions_for(collection)
            if listing.history and listing.ai_cache is None:
                handoffs = skim_revisions(collection, listing.to_read, conventions, self._parsed)
            else:
                handoffs = read_sources(
                    collection, listing.to_read, conventions, headers=True, parsed=self._parsed
                )
            supplied = _extract(reader, plan, part, handoffs, self._masks)
        except GraphModelError as cause:
            return Extracted(faults=list(cause.diagnostics))
        read = Extracted(supplied, reader.warnings)
        if listing.history:
            read.later[collection.folder] = handoffs
        elif listing.ai_cache is not None:
            from graphmodel.ai.request_ids.notes import notes_of

            read.notes = {it.id: it for it in notes_of(reader.model, handoffs)}
        return read


def _extract(
    reader: MarkdownReader, plan: Plan, part: _Portion, handoffs: list[Handoff], masks: bool
) -> list[Supplied]:
    listing = part.listing
    collection, fingerprints = listing.collection, listing.fingerprints
    revisions = [(h, s.link) for h, s in zip(handoffs, listing.to_read, strict=True) if s.link]
    thin = list(thinned(revisions, listing.came)) if revisions else []
    abouts = history.abouts(listing.to_read, thin) if thin else {}
    for source, handoff in zip(listing.to_read[-1:], handoffs[-1:], strict=True):
        abouts[source.id] = abouts.get(source.id, {}) | history.about_past(source, handoff)
    held = [each.handoff for each in thin]
    answers = listing.ai_cache if listing.history else None  # those of a folder follow its reading
    selected = reader.facts(collection, handoffs, answers, held)
    own = {warning for facts in selected for warning in facts.warnings}
    of_collection = [warning for warning in reader.warnings if warning not in own]
    warnings = reader.review(handoffs)
    if selected:  # the AI cache makes a history be read again together, so any can hold these
        warnings[selected[0].handoff_id] += of_collection
    supplied, sources = [], {source.id: source for source in listing.to_read}
    by_id = {handoff.id: handoff for handoff in held or handoffs}
    keeps_text = collection.set and not plan.model.has_sections(collection.set)
    for facts in history.keeping_derived(selected, listing.derived_stay):
        id = facts.handoff_id
        lasting = [*warnings[id], *facts.warnings]
        about = notices.about(facts, lasting, fingerprints.keys(), part.archived)
        about |= abouts.get(id, {}) | _about_order(by_id[id], collection)
        if collection.repository:
            about |= colleagues.about(sources[id].data, sources[id].meta)
        if any(warning.code is Code.CREDENTIAL for warning in warnings[id]):
            about |= secrets.about(facts, by_id[id].all_text)
        if unique := by_id[id].unique:
            about[notices.UNIQUE] = list(map(list, unique))
        if branch := collection.branch_of(facts.key):
            about["branch"] = branch
        # No listing gives this fingerprint, so each sync reads the file until the commit is made.
        fingerprint = f"{fingerprints[id]}?" if facts.awaits_commit else fingerprints[id]
        if keeps_text:
            about[TEXT] = [list(passage) for passage in by_id[id].passages]
        if masks:
            facts, about = secrets.concealed(facts, about)
        supplied.append(
            supply(plan, facts, collection.address, fingerprint, listing.history, about)
        )
    return supplied


def _about_order(handoff: Handoff, collection: Collection) -> dict[str, Any]:
    """What is stored beside the facts, so that the newest can be told without the files."""
    evidence = handoff.evidence
    # Outside git, the stored directory is only the folder's last name.
    if collection.repository is None and _is_archived(collection, handoff.path):
        evidence = evidence._replace(archived=True)
    if handoff.commit:
        evidence = Evidence(parts=evidence.parts, archived=evidence.archived)
    stored = evidence.to_json()
    return {"order": stored} if stored else {}


class Archives:
    """The file names in each project's archives. An unchanged sync never looks for them."""

    def __init__(self, collections: Sequence[Collection]) -> None:
        self._projects: dict[str, list[Collection]] = defaultdict(list)
        for collection in collections:
            self._projects[collection.project.root].append(collection)

    def beside(self, collection: Collection) -> set[str]:
        return {
            os.path.basename(name)
            for other in self._projects[collection.project.root]
            for name in other.files
            if _is_archived(other, name)
        }

    def links_into(self, supplied: Sequence[Supplied]) -> set[tuple[str, str]]:
        """By file and reference, the links that name an archived note."""
        wanted = {each.address for each in supplied if each.facts.links}
        collections = (it for theirs in self._projects.values() for it in theirs)
        names = {it.address: self.beside(it) for it in collections if it.address in wanted}
        return {
            (each.file.id, link.reference)
            for each in supplied
            for link in each.facts.links
            if file_name(link.reference) in names.get(each.address, ())
        }


def _is_archived(collection: Collection, path: str) -> bool:
    return is_archived(f"{collection.directory.removeprefix(collection.project.root)}/{path}")
