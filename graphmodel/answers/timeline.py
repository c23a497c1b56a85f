"""The stored handoffs in time order, and how to cite them."""

from __future__ import annotations

import json
import posixpath
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple
from unicodedata import normalize

from graphmodel.files import disk, slashed
from graphmodel.files.slashed import folded
from graphmodel.handoffs.handoff import DatedPart, Evidence
from graphmodel.handoffs.metadata.names import is_archived
from graphmodel.handoffs.order import Note, Order, Place, horizon_now
from graphmodel.sources.address import Address, FileKey
from graphmodel.store.reads import Ids, Reads

_NO_EVIDENCE = Evidence()


@dataclass(slots=True, eq=False)
class RecalledHandoff:
    id: str
    collection: str
    folder: str  # as in `Address`
    set: str | None  # a document is no handoff, and so is in no series
    key: FileKey
    date: str | None
    project: str
    directory: str | None
    commit: str | None
    track: str | None = None
    evidence: Evidence = _NO_EVIDENCE
    worktree: str | None = None  # the branch of the one worktree that has it
    continues: RecalledHandoff | None = None
    rank: int = 0  # its place among all handoffs, from the oldest
    order: Order = field(init=False)  # of its collection
    sort_key: str = ""  # from which `rank` follows

    @property
    def address(self) -> Address:
        return Address(self.folder, self.set)

    @property
    def path(self) -> str:
        return str(self.key)

    @property
    def place(self) -> Place:
        return self.order.places[self.path]

    @property
    def day(self) -> str | None:
        return self.date and self.date[:10]

    @property
    def branch(self) -> str | None:
        return self.worktree or self.evidence.branch

    @property
    def archived(self) -> bool:
        return self.evidence.archived or is_archived(f"{self.directory}/{self.path}")

    @property
    def file(self) -> str:
        """From the repository's root, with a revision's commit cut to what people type."""
        path = self.path.removesuffix(self.commit[10:]) if self.commit else self.path
        return self._from_root(path)

    @property
    def working_file(self) -> str:
        """The same without the commit."""
        return self._from_root(self.key.name) if self.commit else self.file

    def _from_root(self, path: str) -> str:
        return posixpath.join(self.directory, path) if self.directory not in (None, ".") else path

    @property
    def location(self) -> str:
        """Its file on the machine that synced it; for a revision, the rolling file."""
        path = self.key.name
        rolling = self.commit or self.folder.endswith(f"/{path}")
        return self.folder if rolling else slashed.join(self.folder, path)

    @property
    def is_gone(self) -> bool:
        """Whether its project is on this machine, and no longer has its file."""
        folder, name = posixpath.split(self.location)
        if self.worktree or self.directory is None:  # it may lie in another folder
            return False
        if any(disk.lexists(f"{folder}/{normalize(it, name)}") for it in ("NFC", "NFD")):
            return False
        from graphmodel.sources.sets import is_there  # too slow to load for every search

        inside = posixpath.dirname(posixpath.normpath(f"/{self.directory}/{self.path}")).rstrip("/")
        return folder.endswith(inside) and is_there(folder.removesuffix(inside))

    def part_at(self, line: int) -> DatedPart | None:
        if not (parts := self.evidence.parts):
            return None
        part = parts[bisect_right(parts, line, key=lambda part: part.start) - 1]
        return part if line <= part.end else parts[0]

    def cite(self, line: int | None) -> str:
        return f"{self.file}:{line}" if line else self.file


class Holding(NamedTuple):
    """That a collection holds files of a project. It is enough to choose a project by."""

    collection: str
    address: Address
    project: str


def read_holdings(reads: Reads) -> list[Holding]:
    """With each project named as `read_timeline` names it, but without reading any handoff."""
    rows = [
        Holding(collection, address, name or "") for collection, address, name in reads.holdings()
    ]
    names = {each.collection: each.project for each in rows if each.project}
    rows = [h._replace(project=h.project or names.get(h.collection, h.collection)) for h in rows]
    spelled = _spellings(each.project for each in rows)
    return [*dict.fromkeys(each._replace(project=spelled[each.project]) for each in rows)]


def read_timeline(
    reads: Reads, only: Collection[Holding] | None = None, documents: Ids = None
) -> dict[str, RecalledHandoff]:
    """By id, oldest first: all, or those of some holdings, with perhaps only some `documents`."""
    if only is None:
        return _read_collections(reads, None, documents)
    # A collection is ordered as a whole, even if only some of its handoffs are the project's.
    whole = _read_collections(reads, sorted({each.collection for each in only}), documents)
    projects = {(each.collection, folded(each.project)): each.project for each in only}
    chosen = {}
    for id, handoff in whole.items():
        if project := projects.get((handoff.collection, folded(handoff.project))):
            handoff.project, chosen[id] = project, handoff
    return chosen


def _read_collections(reads: Reads, ids: Ids, documents: Ids) -> dict[str, RecalledHandoff]:
    handoffs = {}
    for id, collection, address, key, project, about, date, *rest in reads.files(ids, documents):
        handoffs[id] = RecalledHandoff(
            id, collection, address.folder, address.set, key, date, project or "", *rest
        )
        _take_about(handoffs[id], about)
    for id, before in reads.predecessors(None if ids is None else list(handoffs)):
        handoffs[id].continues = handoffs.get(before)
    return _ordered(list(handoffs.values()))


def packed(h: RecalledHandoff) -> str:
    """All that its place in time follows from, for a reader without the graph."""
    place = h.id, h.collection, h.folder, h.set, h.key, h.place.note.date, h.project, h.directory
    about = json.dumps({"branch": h.worktree, "order": h.evidence._replace(parts=()).to_json()})
    return json.dumps([*place, h.commit, h.track, about, h.continues and h.continues.id])


def unpacked(texts: Iterable[str]) -> list[RecalledHandoff]:
    """Whole collections, oldest first."""
    rows = [json.loads(text) for text in texts]
    handoffs = {
        id: RecalledHandoff(id, collection, folder, set, FileKey(*key), *rest[:-2])
        for id, collection, folder, set, key, *rest in rows
    }
    for id, *_, about, before in rows:
        _take_about(handoffs[id], about)
        handoffs[id].continues = handoffs.get(before)
    return list(_ordered(list(handoffs.values())).values())


def _spellings(names: Iterable[str]) -> dict[str, str]:
    """Case does not split a project; `status` shows the same spelling."""
    ordered = sorted(set(names))
    last = {folded(name): name for name in ordered}
    return {name: last[folded(name)] for name in ordered}


def _take_about(handoff: RecalledHandoff, text: str) -> None:
    if text != "{}":
        about = json.loads(text)
        handoff.worktree = about.get("branch")
        handoff.evidence = Evidence.from_json(about.get("order", {}))


def _note(handoff: RecalledHandoff) -> Note:
    date, before = handoff.evidence.moment or handoff.date, handoff.continues
    return Note(handoff.path, date, before.path if before else None, handoff.evidence.numeric_date)


def _ordered(handoffs: list[RecalledHandoff]) -> dict[str, RecalledHandoff]:
    collections: dict[str, dict[str, RecalledHandoff]] = defaultdict(dict)
    for handoff in handoffs:
        # Each document stands alone, at its own date.
        collections[handoff.id if handoff.set else handoff.collection][handoff.path] = handoff
    horizon = horizon_now()
    for collection, by_path in collections.items():
        order = Order(map(_note, by_path.values()), horizon)
        series = [by_path[path] for path in order.places]
        project = next((h.project for h in reversed(series) if h.project), series[0].collection)
        # Collections interleave by date, and an undated handoff stays behind its predecessor.
        latest, first = "", series[0].file
        for position, handoff in enumerate(series):
            handoff.project = handoff.project or project
            handoff.order = order
            handoff.date = handoff.date or handoff.place.day
            latest = max(latest, handoff.place.earliest)
            handoff.sort_key = f"{latest}\t{first}\t{collection}\t{position:09}"
    ordered = sorted(
        (it for by_path in collections.values() for it in by_path.values()),
        key=lambda handoff: handoff.sort_key,
    )
    if any(handoff.place.future for handoff in ordered):
        disk.strftime("%Y-%m-%d %H:%M")  # so that what is kept of this order soon expires
    spelled = _spellings(handoff.project for handoff in ordered)
    for rank, handoff in enumerate(ordered):
        handoff.project = spelled[handoff.project]
        handoff.rank = rank
    return {handoff.id: handoff for handoff in ordered}
