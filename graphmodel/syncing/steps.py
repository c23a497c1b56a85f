"""A `sync` that may be cut short. It commits in growing steps, and the next one goes on from there.

Each step is a whole pass of the chain that reads only some files of each collection, the newest
first. So no step leaves an old note as the newest of its collection. Of a git history it reads the
last revision and the next few from the start, as if the commits between had been squashed.
"""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from graphmodel.files import disk

if TYPE_CHECKING:  # a hook with nothing to sync loads no reader
    from graphmodel.handoffs.conventions import Conventions
    from graphmodel.sources.address import Address
    from graphmodel.syncing.fingerprints import Listing

FIRST_SIZE, MOST_GROWTH = 8, 4


class SyncSteps:
    """The first step is always taken, and no other begins after `until`, a monotonic time."""

    def __init__(self, until: float) -> None:
        self.size = FIRST_SIZE  # files of each collection
        self.unread: int | None = None  # files, as of the last commit
        self._until = until
        self._began, self._left_out = 0.0, 0
        self._ranks: dict[Address, dict[str, int]] = {}

    def cut(self, listings: Sequence[Listing], conventions: Conventions) -> list[Listing]:
        """The listings with only this step's files to read. A history comes already cut."""
        cut = [it if it.history else self._cut(it, conventions) for it in listings]
        self._began, self._left_out = time.monotonic(), sum(it.left_out for it in cut)
        return cut

    def go_on(self) -> bool:
        """After a commit: whether to take another step, which is sized to the time left."""
        self.unread, now = self._left_out, time.monotonic()
        if self.unread:
            disk.unrepeatable()
        growth = min(MOST_GROWTH, (self._until - now) / max(now - self._began, 0.001))
        self.size = max(FIRST_SIZE, int(self.size * growth))
        return bool(self.unread) and now < self._until

    def _cut(self, listing: Listing, conventions: Conventions) -> Listing:
        files, address = listing.to_read, listing.collection.address
        if len(files) <= self.size:
            return listing
        if address not in self._ranks:
            from graphmodel.syncing.newest import ranks_of

            self._ranks[address] = ranks_of(listing.collection, files, conventions)
        ranks = self._ranks[address]
        files = sorted(files, key=lambda it: ranks.get(it.path, 0))
        size = max(self.size, sum(not ranks.get(it.path) for it in files))
        left_out = len(files) - size
        # An AI cache is applied in the last step. Until then, what it gave before stays.
        stay = frozenset(listing.fingerprints if listing.ai_cache and left_out else ())
        return replace(listing, to_read=files[:size], left_out=left_out, derived_stay=stay)
