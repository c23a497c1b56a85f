"""Which files of a collection are its newest, as far as can be told before they are read."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, zip_longest

from graphmodel import git
from graphmodel.files import slashed
from graphmodel.handoffs.conventions import Conventions, key_of
from graphmodel.handoffs.metadata.dates import UnclearDate, numeric_date, parse_date, readings_of
from graphmodel.handoffs.order import Note, Order, horizon_now
from graphmodel.handoffs.sources import Source
from graphmodel.sources.discovery import Collection

_OPENING_BYTES = 2000
_YEAR = re.compile(r"(?<!\d)20\d\d(?!\d)|-[A-Za-z]{3}-\d\d")


def ranks_of(
    collection: Collection, files: Sequence[Source], conventions: Conventions
) -> dict[str, int]:
    """By path, from the newest. Those that may be the newest all have 0.

    Which date is a note's own is not known until it is read. So it is ranked by the likeliest and
    by the latest in its opening, and where it has none, by git.
    """
    if collection.set:  # documents have no order
        return {it.path: rank for rank, it in enumerate(files)}
    horizon = horizon_now()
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
