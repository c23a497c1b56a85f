"""Which stored files of document sets a write takes out of the graph."""

from __future__ import annotations

import os
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from graphmodel.diagnostics import Code, Diagnostic, Span, warning
from graphmodel.files import slashed
from graphmodel.files.slashed import is_within
from graphmodel.git import checkout_at
from graphmodel.handoffs import ids
from graphmodel.sources.address import Address
from graphmodel.sources.discovery import Collection
from graphmodel.sources.identity import IDENTITY_FILE
from graphmodel.sources.sets import SetFinder, is_there
from graphmodel.store.entry import Supplied
from graphmodel.store.store import StoredHandoff
from graphmodel.syncing.baseline import Baseline


def stored_roots(baseline: Baseline) -> set[str]:
    return {address.folder for address in baseline.by_address if address.set}


def gone(
    finder_at: Callable[[str], SetFinder], roots: Sequence[str], absent: Iterable[StoredHandoff]
) -> set[str]:
    """Those under a named folder whose file is deleted, ignored by git, or no longer of its set.

    That is asked of the disk, since a search may not have reached the file.
    """
    folders = [real for real in map(slashed.realpath, roots) if os.path.isdir(real)]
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
            finder.owner(root, path) != name or finder.is_ignored(root, path) or _is_deleted(file)
        ):
            found.add(handoff.id)
    return found


def reassigned(baseline: Baseline, supplied: Iterable[Supplied]) -> Iterator[str]:
    """The ids that these files had while they were of another set, or were or were not handoffs."""
    stored: dict[str, set[tuple[Address, str]]] = {}
    for handoff in baseline.handoffs or ():
        collection = handoff.address, handoff.collection_id
        stored.setdefault(handoff.folder, set()).add(collection)
    has_sets = bool(stored_roots(baseline))
    for each in supplied if stored else ():
        if not (each.address.set or has_sets):
            continue
        file = Path(each.facts.file)
        for directory in file.parents:
            for address, id in stored.get(slashed.of(directory), ()):
                if address != each.address and (address.set or each.address.set):
                    yield ids.handoff_id(id, _nfc(slashed.of(file.relative_to(directory))))


def unshareable(collection: Collection) -> Diagnostic:
    """A set is found without being asked for, so it must not stop the sync of the handoffs."""
    message = "a remote graph needs an identity that is the same on every machine; this was skipped"
    file = collection.state_folder / IDENTITY_FILE
    hint = f"give the repository an `origin` remote, or put a new UUID in {file} and commit it"
    return warning(Code.BAD_PROJECT_IDENTITY, message, Span(str(collection.address)), hint)


def _is_reached(root: str, folder: str, finder_at: Callable[[str], SetFinder]) -> bool:
    if is_within(root, folder):
        return True
    return is_within(folder, root) and finder_at(root).reaches(root, folder)


def _is_deleted(file: str) -> bool:
    for spelling in (file, unicodedata.normalize("NFD", file)):
        try:
            os.stat(spelling)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            pass  # it cannot be seen, which does not show that it is gone
        return False
    return True


def _nfc(path: str) -> str:
    return unicodedata.normalize("NFC", path)
