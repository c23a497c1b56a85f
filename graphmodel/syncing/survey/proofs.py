"""Proof that a stored collection is gone, and that it is one which was found elsewhere."""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress

from graphmodel import git
from graphmodel.diagnostics import GraphModelError
from graphmodel.files import disk, slashed
from graphmodel.files.slashed import is_within
from graphmodel.files.text import read_bytes
from graphmodel.handoffs.conventions import Conventions
from graphmodel.handoffs.previews import Previews
from graphmodel.sources import ids
from graphmodel.sources.address import Address
from graphmodel.sources.discovery import Collection, discover
from graphmodel.sources.places import MAX_HANDOFF_BYTES
from graphmodel.sources.sets import is_there
from graphmodel.store.entry import FileEntry

_MOST_RENAMES, _MOST_VERSIONS = 16, 32


def has_vanished(address: Address, conventions: Conventions) -> bool:
    """Asked of the folder itself: that a search from a root did not reach it proves nothing."""
    folder = address.folder
    if address.set:
        return not is_there(folder)
    if disk.is_missing(folder):
        return True
    return all(c.folder != folder for c in discover([folder], Previews(conventions)).collections)


def renamed_in_git(
    place: str, checkout: git.Checkout, found: Sequence[Collection]
) -> Collection | None:
    """The collection to which git says that the files at `place` went, in one step or several."""
    by_file = {
        slashed.relpath(f"{collection.directory}/{name}", checkout.top): collection
        for collection in found
        if collection.top == checkout.top
        for name in collection.files
    }
    for _ in range(_MOST_RENAMES if by_file else 0):
        paths = []
        with git.unless_refused():
            paths = sorted(git.history.destinations(checkout, place))
        if arrived := next((by_file[path] for path in paths if path in by_file), None):
            return arrived
        if not paths or is_within(paths[0], place):
            break
        place = paths[0]
    return None


def holds_the_notes(
    collection: Collection, stored: Sequence[FileEntry], conventions: Conventions, same_name: bool
) -> bool:
    """Whether it has every stored note, with most of each one's records.

    Two projects can start from one template, so that is asked of all notes. Where the project also
    has the same name, most are enough. A stored revision is proved by its commit.
    """
    files = {unicodedata.normalize("NFC", name): name for name in collection.files}
    commits = [it.file.commit_id for it in stored if it.file.commit_id]
    if commits:
        names = {note.file.name for note in stored}
        with git.unless_refused():
            if collection.top and names & files.keys():
                return git.Checkout(collection.top).commits.issuperset(commits)
        return False
    missing = sum(note.file.path not in files for note in stored)
    if missing > (len(stored) // 4 if same_name else 0):
        return False
    verdicts = [
        (name := files.get(note.file.path)) is not None
        and any(_has_most(note, text, conventions) for text in _texts(collection, name))
        for note in stored
        if _records(note)
    ]
    return sum(verdicts) > len(verdicts) / 2 and (same_name or all(verdicts))


def _texts(collection: Collection, name: str) -> Iterator[bytes]:
    """The file and then, since each session rewrites a rolling one, its versions in git."""
    with suppress(GraphModelError):
        yield read_bytes(f"{collection.directory}/{name}", MAX_HANDOFF_BYTES)
    if collection.rolling and collection.top:
        checkout = git.Checkout(collection.top)
        place = slashed.relpath(collection.folder, collection.top)
        with git.unless_refused():
            blobs = git.history.versions(checkout, place).get(place, [])[:_MOST_VERSIONS]
            yield from git.history.read_blobs(checkout, blobs).values()


def _has_most(note: FileEntry, data: bytes, conventions: Conventions) -> bool:
    """A record's id is a digest of its text, so its id alone says what the note held."""
    from graphmodel.handoffs.document import read_document

    today = set()
    with suppress(GraphModelError):
        entries = read_document(data, None, note.file.path, conventions, headers=True).entries
        counts = Counter((entry.type, entry.text) for entry in entries)
        today = {
            ids.record_id(note.file.id, *key, n)
            for key, count in counts.items()
            for n in range(count)
        }
    return len(today & _records(note)) > len(_records(note)) / 2


def _records(note: FileEntry) -> set[str]:
    """They come after the handoff's own node and its session."""
    return {id for id, _, rank, _ in note.rows.nodes[2:] if rank is None}
