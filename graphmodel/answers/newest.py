"""What is current, for every verb: the newest handoff of each collection, and of each branch or
track that runs beside it; and the newest parts of one. The graph holds nothing of the clock, the
disk or git, so they are asked here.
"""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol, TypeVar

from graphmodel.answers import commits
from graphmodel.answers.timeline import RecalledHandoff
from graphmodel.git.repository import TRUNKS
from graphmodel.handoffs.handoff import DatedPart
from graphmodel.handoffs.metadata.dates import days_between, instant

# For how many days a lane's last handoff stays current while others are written.
TRACK_DAYS = UNMERGED_DAYS = COLLECTION_DAYS = 30
BRANCH_DAYS = 14
TASK_BRANCH_DAYS = 1  # in a series that names more than FEW_BRANCHES, or has gone back to the trunk
FEW_BRANCHES = 3
MOST_NAMED = 3


class InPart(Protocol):
    @property
    def handoff(self) -> Any: ...
    @property
    def part(self) -> DatedPart | None: ...


P = TypeVar("P", bound=InPart)
MayAsk = Callable[[RecalledHandoff], object]  # whether git may be asked about its series


@dataclass(slots=True)
class Newest:
    handoff: RecalledHandoff
    lane: str = ""  # `branch auth`, where its collection has more than one that is current
    doubts: list[str] = field(default_factory=list)  # sentences for whoever takes its steps
    # The last handoffs of lanes that may be finished, each with its lane.
    dormant: list[tuple[RecalledHandoff, str]] = field(default_factory=list)


class _Lane(NamedTuple):
    track: str
    branch: str  # empty for the trunk, and for a branch that is merged into it


@dataclass(slots=True)
class _Later:
    """What the lanes that ended after some lane show."""

    top: RecalledHandoff
    tracks: set[str]
    on_trunk: bool
    many_branches: bool


def newest_of(
    handoffs: Sequence[RecalledHandoff], may_ask: MayAsk = lambda _: True
) -> list[Newest]:
    """The newest first. No project's choice depends on another's handoffs."""
    live = {handoff.project for handoff in handoffs if not handoff.archived}
    collections: dict[tuple[str, str], list[RecalledHandoff]] = defaultdict(list)
    for handoff in handoffs:
        if not handoff.archived or handoff.project not in live:
            collections[handoff.project, handoff.collection].append(handoff)
    found: list[Newest] = []
    latest: dict[str, RecalledHandoff] = {}
    in_folder: dict[str, Newest] = {}  # a rolling file may lie among numbered ones
    series = [
        _of_collection(sorted(it, key=lambda h: h.rank), may_ask) for it in collections.values()
    ]
    for first, *others in sorted(series, key=lambda it: -it[0].handoff.rank):
        handoff = first.handoff
        last = latest.setdefault(handoff.project, handoff)
        if handoff.is_gone and not commits.is_left_out(handoff):
            first.doubts.append(f"{handoff.file} may be out of date: the file is gone.")
        elif not handoff.worktree and (_gap(handoff, last) or 0) > COLLECTION_DAYS:
            first.doubts.append(f"{handoff.file} may be out of date: {_cited(last)} is much later.")
        elif not handoff.worktree:
            _weigh(first, in_folder.setdefault(os.path.dirname(handoff.location), first))
        found += (first, *others)
    return sorted(found, key=lambda it: -it.handoff.rank)


def of_newest_parts(records: Sequence[P]) -> list[P]:
    """Those of one handoff's records of one type that no later part of the file replaces."""
    holders = {part for record in records if (part := record.part)}
    if not holders:
        return list(records)

    def latest(parts: Sequence[DatedPart]) -> int:
        return max((part.rank for part in parts), default=0)

    sessions = [part for part in records[0].handoff.evidence.parts if part.session]
    sections = [part for part in holders if part.start and not part.session]
    whole = [part for part in holders if not part.start or part.session]
    # A session replaces earlier sessions even if it has no such records. A dated section and the
    # lines outside every part may complement each other, so neither replaces the other.
    for_session = latest([*sessions, *holders])
    for_section = latest([*sections, *(part for part in whole if part.start)])
    for_rest = latest(whole)

    def is_current(part: DatedPart | None) -> bool:
        if part is None:
            return True
        if not part.start:
            return part.rank >= for_rest
        return part.rank >= (for_session if part.session else for_section)

    return [record for record in records if is_current(record.part)]


def listed(names: Sequence[str], most: int = MOST_NAMED) -> str:
    more = len(names) - most
    return ", ".join(names[:most]) + (f" and {more:,} more" if more > 0 else "")


def _weigh(earlier: Newest, later: Newest) -> None:
    """Two collections in one folder are most likely one series."""
    old, new = earlier.handoff, later.handoff
    if old is new or (old.project, old.track, old.branch) != (new.project, new.track, new.branch):
        return
    if _gap(old, new):
        earlier.doubts.append(f"{old.file} may be out of date: {_cited(new)} is later.")
    else:
        later.doubts.append(_guess(new, [old]))


def _guess(newest: RecalledHandoff, rivals: Sequence[RecalledHandoff]) -> str:
    others = listed([_cited(rival) for rival in rivals])
    return f"That {newest.file} is the newest is a guess: {others} may be newer."


def _of_collection(series: list[RecalledHandoff], may_ask: MayAsk) -> list[Newest]:
    """The newest handoff outside other worktrees comes first."""
    worktrees: dict[str | None, list[RecalledHandoff]] = defaultdict(list)
    for handoff in series:
        worktrees[handoff.worktree].append(handoff)
    shared = worktrees.pop(None, [])
    chosen = _of_lanes(shared, may_ask) if shared else []
    for branch, theirs in worktrees.items():
        # A worktree's handoff replaces an earlier one of its branch that every worktree has.
        same = [it for it in chosen[1:] if it[0].handoff.branch == branch]
        chosen = [it for it in chosen if it not in same]
        chosen.append(_settle(theirs, may_ask))
    current = {newest.handoff for newest, _ in chosen}
    for newest, rivals in chosen:
        if len(chosen) > 1:
            newest.lane = _label(newest.handoff)
        if others := [rival for rival in rivals if rival not in current]:
            newest.doubts.append(_guess(newest.handoff, others))
    if future := [_cited(h) for h in reversed(series) if h.place.future]:
        chosen[0][0].doubts.append(f"Dated in the future: {listed(future)}.")
    return [newest for newest, _ in chosen]


def _of_lanes(
    series: list[RecalledHandoff], may_ask: MayAsk
) -> list[tuple[Newest, list[RecalledHandoff]]]:
    chosen = [_settle(series, may_ask)]
    first = chosen[0][0]
    top = first.handoff
    followers = {h.continues: h for h in series if h.continues}
    lanes = _lanes(series, {})
    merged = None
    open_ends = [lane for lane, theirs in lanes.items() if theirs[-1] not in followers]
    if len(open_ends) > 1 and any(lane.branch for lane in open_ends) and may_ask(top):
        merged = commits.merged_branches(series)
        lanes = _lanes(series, merged or {})
    top_lane = next(lane for lane, theirs in lanes.items() if top in theirs)
    many = len({lane.branch for lane in lanes}) > FEW_BRANCHES
    later = _Later(top, {top_lane.track}, not top_lane.branch, many)
    for lane, theirs in sorted(lanes.items(), key=lambda entry: -entry[1][-1].rank):
        last = theirs[-1]
        follower = followers.get(last)
        if lane != top_lane and (not follower or follower.track not in (None, last.track)):
            days = None if follower else _days_current(lane, last, later, merged)
            gap = _gap(last, top)
            if days is not None and (BRANCH_DAYS if gap is None else gap) <= days:
                chosen.append(_settle(theirs, may_ask))
            elif lane.track or lane.branch or (last.branch and (gap or 0) <= UNMERGED_DAYS):
                first.dormant.append((last, _label(last)))
        later.tracks.add(lane.track)
        later.on_trunk = later.on_trunk or not lane.branch
    first.dormant += _unnamed_lanes([h for h in lanes[top_lane] if h not in followers], top)
    return chosen


def _days_current(
    lane: _Lane, last: RecalledHandoff, later: _Later, merged: Mapping[str, bool | None] | None
) -> int | None:
    """For how long `last` stays current beside later lanes. None if not at all."""
    top, known = later.top, merged or {}
    if known.get(last.branch or "") is False:
        return UNMERGED_DAYS
    if known.get(last.branch or "") and lane.track:
        return None
    if lane.track and lane.track not in later.tracks:
        return TRACK_DAYS
    if not last.branch or not top.branch:  # nothing says that the two are different lanes
        return None
    # A branch that git has lost, while it knows that of the newest, was most likely merged.
    is_lost = merged is not None and lane.branch != "" and lane.branch not in merged
    if is_lost and top.branch in (*known, *TRUNKS):
        return None
    went_back = lane.branch != "" and later.on_trunk
    return TASK_BRANCH_DAYS if later.many_branches or went_back else BRANCH_DAYS


def _lanes(
    series: list[RecalledHandoff], merged: Mapping[str, bool | None]
) -> dict[_Lane, list[RecalledHandoff]]:
    lanes: dict[_Lane, list[RecalledHandoff]] = defaultdict(list)
    for handoff in series:
        branch = handoff.branch or ""
        on_trunk = branch in TRUNKS or merged.get(branch)
        lanes[_Lane((handoff.track or "").casefold(), "" if on_trunk else branch)].append(handoff)
    return lanes


def _unnamed_lanes(
    open_ends: list[RecalledHandoff], top: RecalledHandoff
) -> list[tuple[RecalledHandoff, str]]:
    """Recent work in another topic's subfolder, or from the same predecessor, may be parallel."""
    found: dict[str, RecalledHandoff] = {}
    for handoff in open_ends:
        folder, inside, _ = handoff.path.partition("/")
        if handoff is top or (_gap(handoff, top) or 0) > BRANCH_DAYS:
            continue
        if inside and not folder[0].isdigit() and not top.path.startswith(f"{folder}/"):
            found[f"folder {folder}"] = handoff
        elif top.continues and handoff.continues is top.continues:
            found["the same predecessor"] = handoff
    return [(handoff, label) for label, handoff in reversed(found.items())]


def _settle(series: list[RecalledHandoff], may_ask: MayAsk) -> tuple[Newest, list[RecalledHandoff]]:
    """The newest of `series`, and the others that still may be. Git is asked only on a tie."""
    by_path = {handoff.path: handoff for handoff in series}
    tied = [by_path[path] for path in series[0].order.contenders(by_path)]
    if len(tied) > 1 and may_ask(tied[0]) and (known := commits.additions(tied)):
        newest = max(tied, key=lambda handoff: known[handoff].added)
        added = known[newest].added

        def may_be_later(other: RecalledHandoff) -> bool:
            if other.day and not other.place.future:
                # A commit shows only that a handoff was written no later.
                return known[other].added == added or instant(other.day) > added.moment
            return known[other].changed >= added

        tied = [newest, *(other for other in tied if other is not newest and may_be_later(other))]
    return Newest(tied[0]), tied[1:]


def _gap(earlier: RecalledHandoff, later: RecalledHandoff) -> int | None:
    if not earlier.place.earliest or not later.place.earliest:
        return None
    return days_between(earlier.place.earliest, later.place.earliest)


def _label(handoff: RecalledHandoff) -> str:
    names = {"track": handoff.track, "branch": handoff.branch}
    return ", ".join(f"{kind} {name}" for kind, name in names.items() if name)


def _cited(handoff: RecalledHandoff) -> str:
    return f"{handoff.file} ({handoff.day or 'undated'})"
