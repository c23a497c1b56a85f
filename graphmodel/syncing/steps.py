"""A `sync` that may be cut short. It commits in growing steps, and the next one goes on from there.

Each step is a whole pass of the chain that reads only some files of each collection, the newest
first. So no step leaves an old note as the newest of its collection. Of a git history it reads the
last revision and the next few from the start, as if the commits between had been squashed.
"""

from __future__ import annotations

import re
import time
from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta, timezone
from itertools import chain, zip_longest

from graphmodel import git
from graphmodel.files import slashed
from graphmodel.handoffs.conventions import Conventions, key_of
from graphmodel.handoffs.metadata.dates import UnclearDate, numeric_date, parse_date, readings_of
from graphmodel.handoffs.order import Note, Order
from graphmodel.handoffs.sources import Source
from graphmodel.sources.address import Address
from graphmodel.sources.discovery import Collection
from graphmodel.syncing.fingerprints import Listing

FIRST_SIZE, MOST_GROWTH = 8, 4

_OPENING_BYTES = 2000
_YEAR = re.compile(r"(?<!\d)20\d\d(?!\d)|-[A-Za-z]{3}-\d\d")


class SyncSteps:
    """The first step is always taken, and no other begins after `until`, a monotonic time."""

    def __init__(self, until: float) -> None:
        self.size = FIRST_SIZE  # files of each collection
        self.unread: int | None = None  # files, as of the last commit
        self._until = until
        self._began, self._left_out = 0.0, 0
        self._ranks: dict[Address, dict[str, int]] = {}

    def cut(
        self, listings: Sequence[Listing], stored: Container[str], conventions: Conventions
    ) -> list[Listing]:
        """The listings with only this step's files to read. A history comes already cut."""
        cut = [it if it.history else self._cut(it, stored, conventions) for it in listings]
        self._began, self._left_out = time.monotonic(), sum(it.left_out for it in cut)
        return cut

    def go_on(self) -> bool:
        """After a commit: whether to take another step, which is sized to the time left."""
        self.unread, now = self._left_out, time.monotonic()
        growth = min(MOST_GROWTH, (self._until - now) / max(now - self._began, 0.001))
        self.size = max(FIRST_SIZE, int(self.size * growth))
        return bool(self.unread) and now < self._until

    def _cut(self, listing: Listing, stored: Container[str], conventions: Conventions) -> Listing:
        files, address = listing.to_read, listing.collection.address
        if listing.ai_cache is not None:  # its answers need all files at once, so they come last
            files = [it for it in files if it.id not in stored and it.id in listing.fingerprints]
        if len(files) <= self.size:
            return listing
        if address not in self._ranks:
            self._ranks[address] = _ranks(listing.collection, files, conventions)
        ranks = self._ranks[address]
        files = sorted(files, key=lambda it: ranks.get(it.path, 0))
        size = max(self.size, sum(not ranks.get(it.path) for it in files))
        left_out = len(files) - size
        if listing.ai_cache is not None:
            left_out = len(listing.to_read)
            provisional = {id: f"{it}?" for id, it in listing.fingerprints.items()}
            listing = replace(listing, ai_cache=None, fingerprints=provisional)
        return replace(listing, to_read=files[:size], left_out=left_out)


def _ranks(
    collection: Collection, files: Sequence[Source], conventions: Conventions
) -> dict[str, int]:
    """By path, from the newest. Those that may be the newest all have 0.

    Which date is a note's own is not known until it is read. So it is ranked by the likeliest and
    by the latest in its opening, and where it has none, by git.
    """
    if collection.set:  # documents have no order
        return {it.path: rank for rank, it in enumerate(files)}
    horizon = (datetime.now(timezone.utc) + timedelta(days=1)).isoformat()
    dates = {it.path: [d for d in _dates(it, conventions) if d < horizon] for it in files}
    orders = [
        Order((Note(path, next(iter(its), None)) for path, its in dates.items()), horizon),
        Order((Note(path, max(its, default=None)) for path, its in dates.items()), horizon),
    ]
    rankings = [[*reversed(order.places)] for order in orders]
    if not all(place.day or place.counts for place in orders[0].places.values()):
        rankings.append(_last_added_first(collection, files))
    ranked = dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*rankings))))
    tied = (path for it in orders for path in it.contenders(dates) if it.places[path].day)
    return {path: rank for rank, path in enumerate(ranked)} | dict.fromkeys(tied, 0)


def _dates(source: Source, conventions: Conventions) -> Iterator[str]:
    """Those in its opening. The ones that are labelled as its date come first."""

    def has_no_label(line: str) -> bool:
        field, _ = conventions.keys.get(key_of(line.partition(":")[0]), (None, 0))
        return not (field and field.name == "date")

    # Without its NULs, UTF-16 has its digits in the clear.
    opening = (source.meta or b"") + b"\n" + (source.data or b"")[:_OPENING_BYTES]
    lines = opening.replace(b"\0", b"").decode(errors="ignore").splitlines()
    for line in sorted(filter(_YEAR.search, lines), key=has_no_label):
        for year in _YEAR.finditer(line):
            text = line[max(0, year.start() - 20) : year.end() + 40]
            with suppress(UnclearDate):
                yield parse_date(text, conventions.months, conventions.zones)
                continue
            if written := numeric_date(text):
                yield from filter(None, readings_of(written))


def _last_added_first(collection: Collection, files: Sequence[Source]) -> list[str]:
    """Those that were never committed come before the others."""
    if top := collection.top:
        paths = {slashed.relpath(it.location, top): it.path for it in files}
        with git.unless_refused():
            place = slashed.relpath(collection.directory, top)
            checkout = git.Checkout(top)
            changes = git.history.changes_under(checkout, place, ()) if checkout.tip else ()
            added = [paths.pop(it.path) for it in changes if it.status == "A" and it.path in paths]
            return [*paths.values(), *added]
    return []
