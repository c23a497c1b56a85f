"""Which stored handoffs a write of Markdown takes out of the graph."""

from __future__ import annotations

import os
import unicodedata
from collections.abc import Iterable, Iterator, Sequence, Set
from contextlib import suppress

from graphmodel import git
from graphmodel.diagnostics import Code, Diagnostic, Span, warning
from graphmodel.files import slashed
from graphmodel.files.slashed import is_within
from graphmodel.files.text import unreadable
from graphmodel.handoffs import ids
from graphmodel.handoffs.conventions import Conventions
from graphmodel.sources.address import Address
from graphmodel.sources.discovery import Collection, discover
from graphmodel.sources.exclusions import Exclusions
from graphmodel.sources.search import home_of
from graphmodel.sources.sets import is_there
from graphmodel.store.entry import Supplied
from graphmodel.store.store import StoredHandoff


def provisional(supplied: Iterable[Supplied]) -> set[str]:
    """The ids that these handoffs had if they were stored before their folder had an identity."""
    derived: dict[Address, str] = {}
    old = set()
    for each in supplied:
        if each.address not in derived:
            derived[each.address] = ids.derived_collection_id(each.address)
        if derived[each.address] != each.facts.collection_id:
            old.add(ids.handoff_id(derived[each.address], each.facts.path))
    return old


def absorbed(
    stored: Iterable[Address], whole: Set[Address], conventions: Conventions
) -> set[Address]:
    """Stored collections that are now read as part of another, such as `.handoff/archive`."""
    tops = tuple(f"{it.folder}/" for it in whole if not it.set)
    inside = (it for it in stored if not it.set and it not in whole and it.folder.startswith(tops))
    return {
        it
        for it in inside
        if os.path.isdir(it.folder) and Address(home_of(it.folder, conventions.places)) in whole
    }


def left_behind(
    unseen: Iterable[StoredHandoff],
    roots: Sequence[str],
    found: Sequence[Collection],
    conventions: Conventions,
    left: Set[Address],
) -> Iterator[list[StoredHandoff]]:
    """By folder, the handoffs whose whole folder is gone: under a root, or `left` by a move."""
    moved = {collection.id for collection in found if collection.whole}
    stored: dict[Address, list[StoredHandoff]] = {}
    for handoff in unseen:
        stored.setdefault(handoff.address, []).append(handoff)
    for address, handoffs in stored.items():
        is_searched = any(is_within(address.folder, slashed.realpath(root)) for root in roots)
        is_ours = is_searched or handoffs[0].collection_id in moved
        if (is_ours or address in left) and has_vanished(address, conventions):
            yield handoffs


def outside_sparse_checkouts(handoffs: Iterable[StoredHandoff], excluded: Exclusions) -> set[str]:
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


def were_named(handoffs: Sequence[StoredHandoff], conventions: Conventions) -> bool:
    """Whether these are files, such as AGENTS.md, that are still there and that no search takes."""
    with suppress(OSError):
        names = filter(conventions.places.other_files.match, os.listdir(handoffs[0].folder))
        there = {ids.handoff_id(handoffs[0].collection_id, name) for name in names}
        return all(handoff.id in there and not handoff.set_name for handoff in handoffs)
    return False


def kept(handoffs: Sequence[StoredHandoff]) -> Diagnostic:
    message = f"this is empty or missing; its {len(handoffs)} stored handoff(s) were kept"
    hint = "`sync --prune` or `graphmodel forget` removes them"
    return warning(Code.COLLECTION_GONE, message, Span(str(handoffs[0].address)), hint)


def has_vanished(address: Address, conventions: Conventions) -> bool:
    """Asked of the folder itself: that a search from a root did not reach it proves nothing."""
    folder = address.folder
    if address.set:
        return not is_there(folder)
    try:
        os.stat(folder)
    except (FileNotFoundError, NotADirectoryError):
        return True
    except OSError as cause:
        raise unreadable(folder, cause) from None
    return all(c.folder != folder for c in discover([folder], conventions).collections)
