"""Proof that a stored collection, whose folder is gone, is one that has been found elsewhere."""

from __future__ import annotations

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress

from graphmodel.diagnostics import GraphModelError
from graphmodel.executor.ledger import Ledger
from graphmodel.handoffs import ids
from graphmodel.handoffs.conventions import Conventions
from graphmodel.handoffs.find.discovery import Collection
from graphmodel.handoffs.find.repository import Checkout, checkout_at, is_in
from graphmodel.handoffs.sources import read_file

_REVISION = re.compile(r"[^/]+@([0-9a-f]{40,64})")
_MOST_RENAMES = 16


def renamed_in_git(
    place: str, checkout: Checkout, found: Sequence[Collection]
) -> Collection | None:
    """The collection to which git says that the files at `place` went, in one step or several."""
    by_file = {
        os.path.relpath(f"{collection.directory}/{name}", checkout.top): collection
        for collection in found
        if str(collection.repository) == checkout.top
        for name in collection.files
    }
    for _ in range(_MOST_RENAMES if by_file else 0):
        paths = sorted(checkout.destinations(place))
        if arrived := next((by_file[path] for path in paths if path in by_file), None):
            return arrived
        if not paths or is_in(paths[0], place):
            break
        place = paths[0]
    return None


def holds_the_same_notes(
    collection: Collection,
    stored: Mapping[str, Ledger],
    conventions: Conventions,
    *,
    same_name: bool,
) -> bool:
    """Whether it has every stored note, with most of each one's records.

    Two projects can start from one template, so that is asked of all notes. Where the project also
    has the same name, most are enough. A stored revision is proved by its commit.
    """
    files = {unicodedata.normalize("NFC", name): name for name in collection.files}
    commits = [match[1] for it in stored.values() if (match := _REVISION.fullmatch(it.path))]
    if commits:
        names = {ledger.path.partition("@")[0] for ledger in stored.values()}
        checkout = checkout_at(str(collection.repository)) if names & files.keys() else None
        return checkout is not None and checkout.commits.issuperset(commits)
    missing = sum(ledger.path not in files for ledger in stored.values())
    if missing > (len(stored) // 4 if same_name else 0):
        return False
    verdicts = [
        ledger.path in files
        and _has_most(id, ledger, f"{collection.directory}/{files[ledger.path]}", conventions)
        for id, ledger in stored.items()
        if _records(ledger)
    ]
    return sum(verdicts) > len(verdicts) / 2 and (same_name or all(verdicts))


def _has_most(id: str, ledger: Ledger, file: str, conventions: Conventions) -> bool:
    """A record's id is a digest of its text, so the ledger alone says what the note held."""
    today = set()
    with suppress(GraphModelError):
        counts = Counter((it.type, it.text) for it in read_file(file, conventions).records)
        today = {ids.record_id(id, *key, n) for key, count in counts.items() for n in range(count)}
    return len(today & _records(ledger)) > len(_records(ledger)) / 2


def _records(ledger: Ledger) -> set[str]:
    return set(ledger.nodes[2:])  # after the handoff's own node and its session
