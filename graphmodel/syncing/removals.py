"""Which stored files a write of Markdown takes out of the graph.

The rule: a stored file goes if this run looked at its place and did not give it. A search has
looked if it listed the file's whole collection, or skipped the place as excluded or as a conflict
copy. What a user named as a root stays where a search skips it, and so does a collection whose
whole folder is missing, until `--prune`.
"""

from __future__ import annotations

import os
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from graphmodel import git
from graphmodel.diagnostics import Code, Diagnostic, Span, warning
from graphmodel.files import disk, slashed
from graphmodel.files.slashed import is_within
from graphmodel.git import checkout_at
from graphmodel.handoffs.conventions import Conventions
from graphmodel.modelling.reader import set_finder
from graphmodel.sources import ids
from graphmodel.sources.address import Address
from graphmodel.sources.discovery import Collection
from graphmodel.sources.exclusions import Exclusions
from graphmodel.sources.search import home_of
from graphmodel.sources.sets import SetFinder, is_there
from graphmodel.store.entry import Supplied
from graphmodel.store.store import StoredFile
from graphmodel.syncing import excluded
from graphmodel.syncing.baseline import Baseline
from graphmodel.syncing.job import Job
from graphmodel.syncing.readers import Readers
from graphmodel.syncing.survey.proofs import has_vanished
from graphmodel.syncing.survey.survey import Survey


class Removals(NamedTuple):
    ids: set[str]
    kept: list[Diagnostic]  # about those that were not given, and stay
    is_reason_to_write: bool  # even for a run that found no file


def not_given(
    job: Job,
    baseline: Baseline,
    readers: Readers,
    survey: Survey,
    given: Mapping[Address, Set[str]],
    supplied: Sequence[Supplied],
) -> Removals:
    """`given` has the ids of the files that were found."""
    found, conventions = survey.found, readers.conventions
    present = {id for theirs in given.values() for id in theirs}
    whole = {collection.address for collection in found.collections if collection.whole}
    listed = whole & given.keys() | survey.retired
    listed |= _absorbed(baseline.by_address.keys() - given.keys(), whole, conventions)

    copies = (it for it in found.warnings if it.code is Code.SKIPPED and it.severity == "warning")
    left_out = [
        *excluded.paths(conventions.places.excluded),
        *(it.span.file for it in copies if it.span),
    ]
    skipped = excluded.stored_at(left_out, baseline)
    absent = [it for it in baseline.handoffs or () if it.id not in present]
    removed = skipped | provisional(supplied) | {it.id for it in absent if it.address in listed}

    @cache
    def finder_at(root: str) -> SetFinder:
        return set_finder(readers.models.at(root).plan.model, conventions)

    documents = _gone_documents(finder_at, job.roots, (it for it in absent if it.id not in removed))
    # A leftover file that is stored as a handoff was named as a root, unless it is called one.
    is_leftover = cache(lambda it: readers.models.at(it.folder).plan.model.is_leftover(it.set))
    is_named = conventions.places.is_named
    taking = (
        it
        for it in supplied
        if is_named(os.path.basename(it.file.name)) or not is_leftover(it.address)
    )
    documents.update(_reassigned(baseline, taking))
    documents.update(_without_a_model(readers, job.roots, absent))
    removed |= documents

    kept, spoiled = [], set(map(os.path.dirname, conventions.places.excluded.unreadable))
    unseen = [it for it in absent if it.id not in removed and it.address not in given]
    for left in _left_behind(unseen, job.roots, found.collections, conventions, survey.left):
        # A folder whose only notes were set aside is not empty, and `SetAside` keeps those.
        if job.prune or (left[0].folder in spoiled and not _were_named(left, conventions)):
            removed.update(it.id for it in left)
        elif not _were_named(left, conventions):
            kept.append(_kept(left))
    is_reason = bool(skipped or documents or survey.retired - whole or job.prune)
    leaving = (it for it in absent if it.id in removed and it.address not in survey.evicted)
    omitted = _outside_sparse_checkouts(leaving, conventions.places.excluded)
    return Removals(removed - present - omitted, kept, is_reason)


def provisional(supplied: Iterable[Supplied]) -> set[str]:
    """The ids that these handoffs had if they were stored before their folder had an identity."""
    derived = cache(ids.derived_collection_id)
    return {
        ids.handoff_id(derived(each.address), each.facts.path)
        for each in supplied
        if derived(each.address) != each.facts.collection_id
    }


def _absorbed(
    stored: Iterable[Address], whole: Set[Address], conventions: Conventions
) -> set[Address]:
    """Stored collections that are now read as part of another, such as `.handoff/archive`."""
    tops = tuple(f"{it.folder}/" for it in whole if not it.set)
    inside = (it for it in stored if not it.set and it not in whole and it.folder.startswith(tops))
    return {
        it
        for it in inside
        if disk.isdir(it.folder) and Address(home_of(it.folder, conventions.places)) in whole
    }


def _left_behind(
    unseen: Iterable[StoredFile],
    roots: Sequence[str],
    found: Sequence[Collection],
    conventions: Conventions,
    left: Set[Address],
) -> Iterator[list[StoredFile]]:
    """By folder, the handoffs whose whole folder is gone: under a root, or `left` by a move."""
    moved = {collection.id for collection in found if collection.whole}
    stored: dict[Address, list[StoredFile]] = {}
    for handoff in unseen:
        stored.setdefault(handoff.address, []).append(handoff)
    for address, handoffs in stored.items():
        is_searched = any(is_within(address.folder, slashed.realpath(root)) for root in roots)
        is_ours = is_searched or handoffs[0].collection_id in moved
        if (is_ours or address in left) and has_vanished(address, conventions):
            yield handoffs


def _outside_sparse_checkouts(handoffs: Iterable[StoredFile], excluded: Exclusions) -> set[str]:
    """The ids that these handoffs' collections give to the files which a sparse checkout omits."""
    found = set()
    for address, id in {(it.address, it.collection_id) for it in handoffs}:
        place, directory = address.folder, address.directory
        if (top := git.top_of(place)) and (checkout := git.checkout_at(top)):
            with git.unless_refused():
                for path in git.index.left_out(checkout, slashed.relpath(place, top)):
                    if not excluded.covers(file := f"{top}/{path}"):
                        name = unicodedata.normalize("NFC", slashed.relpath(file, directory))
                        found.add(ids.handoff_id(id, name))
    return found


def _were_named(handoffs: Sequence[StoredFile], conventions: Conventions) -> bool:
    """Whether these are files, such as AGENTS.md, that are still there and that no search takes."""
    with suppress(OSError):
        names = filter(conventions.places.other_files.match, disk.listdir(handoffs[0].folder))
        there = {ids.handoff_id(handoffs[0].collection_id, name) for name in names}
        return all(handoff.id in there and not handoff.set_name for handoff in handoffs)
    return False


def _kept(handoffs: Sequence[StoredFile]) -> Diagnostic:
    message = f"this is empty or missing; its {len(handoffs)} stored handoff(s) were kept"
    hint = "`sync --prune` or `graphmodel forget` removes them"
    return warning(Code.COLLECTION_GONE, message, Span(str(handoffs[0].address)), hint)


def _gone_documents(
    finder_at: Callable[[str], SetFinder], roots: Sequence[str], absent: Iterable[StoredFile]
) -> set[str]:
    """Those under a named folder whose file is deleted, ignored by git, or no longer of its set.

    That is asked of the disk, since a search may not have reached the file.
    """
    folders = [real for real in map(slashed.realpath, roots) if disk.isdir(real)]
    for checkout in filter(None, map(checkout_at, list(folders))):
        folders += (other.top for other in checkout.repository.checkouts)
    places = {handoff: handoff.address for handoff in absent if handoff.set_name}
    in_reach = {
        place
        for place in set(places.values())
        if any(_is_reached(place.folder, folder, finder_at) for folder in folders)
        and is_there(place.folder)
    }
    found = set()
    for handoff in (it for it in places if places[it] in in_reach):
        (root, name), path = places[handoff], handoff.path
        file, finder = slashed.join(root, path), finder_at(root)
        if any(is_within(_nfc(file), _nfc(f)) for f in folders) and (
            not finder.still_has(name or "", root, path) or _is_deleted(file)
        ):
            found.add(handoff.id)
    return found


def _without_a_model(
    readers: Readers, roots: Sequence[str], absent: Iterable[StoredFile]
) -> Iterator[str]:
    """The handoffs under a root whose project has moved to a model without any."""
    folders = list(map(slashed.realpath, roots))

    @cache
    def is_dropped(folder: str) -> bool:
        is_searched = any(is_within(folder, root) for root in folders)
        return is_searched and not readers.models.at(folder).plan.model.document.handoff

    return (it.id for it in absent if it.fingerprint and not it.set_name and is_dropped(it.folder))


def _reassigned(baseline: Baseline, supplied: Iterable[Supplied]) -> Iterator[str]:
    """The ids that these files had while they were of another set, or were or were not handoffs."""
    stored: dict[str, set[tuple[Address, str]]] = {}
    for handoff in baseline.handoffs or ():
        collection = handoff.address, handoff.collection_id
        stored.setdefault(handoff.folder, set()).add(collection)
    has_sets = any(address.set for address in baseline.by_address)
    for each in supplied if stored else ():
        if not (each.address.set or has_sets):
            continue
        file = Path(each.facts.file)
        for directory in file.parents:
            for address, id in stored.get(slashed.of(directory), ()):
                if address != each.address and (address.set or each.address.set):
                    yield ids.handoff_id(id, _nfc(slashed.of(file.relative_to(directory))))


def _is_reached(root: str, folder: str, finder_at: Callable[[str], SetFinder]) -> bool:
    if is_within(root, folder):
        return True
    return is_within(folder, root) and finder_at(root).reaches(root, folder)


def _is_deleted(file: str) -> bool:
    return disk.is_missing(file) and disk.is_missing(unicodedata.normalize("NFD", file))


def _nfc(path: str) -> str:
    return unicodedata.normalize("NFC", path)
