"""One project's notes as a briefing sees them: the one to quote, the older ones, and git."""

from __future__ import annotations

import posixpath
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import cached_property

from graphmodel import git
from graphmodel.answers import commits
from graphmodel.answers.memory import Memory, RecalledRecord
from graphmodel.answers.newest import of_newest_parts
from graphmodel.answers.paths import Departures
from graphmodel.answers.timeline import RecalledHandoff
from graphmodel.briefing.excerpts import HEADER, OTHER, Excerpt, Excerpts
from graphmodel.files import bundled
from graphmodel.handoffs.handoff import DatedPart
from graphmodel.store.tables import file_of

# Records count from the whole series. Other prose, and restatements in other words, from these.
RECENT_NOTES, RECENT_CHARACTERS = 30, 400_000
REWRITES_AN_AGE = 10  # later versions, or their lessons, that age a lesson as one note does
MOST_RIVALS = 3  # series whose newest notes git is asked about


class Notes:
    """`memory` is of one project. `without` tells the notes that are a draft under check."""

    def __init__(
        self, memory: Memory, without: Callable[[RecalledHandoff], bool] | None = None
    ) -> None:
        self.memory = memory
        self.left_out = set(filter(without, memory.series)) if without else set()
        sets = {name for names in bundled.meaning()["sets"].values() for name in names}
        quoted = (h for h in memory.handoffs.values() if h.set in (None, *sets) or self.records[h])
        self.excerpts = Excerpts(memory.sections_of(quoted))
        opening = (it.roles for it in memory.meaning.briefing if HEADER in it.roles)
        self.state_roles = {role for roles in opening for role in roles} - {HEADER}
        self._blocks: dict[RecalledHandoff, list[Excerpt]] = {}
        last = memory.newest[0] if memory.series else [*memory.handoffs.values()][-1]
        self.checkout = memory.later.checkout_for(last.location)
        notes = [it for it in self._by_claim() if it not in self.left_out]
        if series := {it.collection for it in self.left_out}:
            notes.sort(key=lambda it: it.collection not in series)
        self.newest = self._of_this_branch(notes) if notes else None
        if not without:
            self.newest = self._latest_account(notes)
        self.since = memory.since(self.newest) if self.newest else None
        self.is_deleted = bool(self.newest and self.newest.commit and self.newest.is_gone)
        self.is_far = self.is_deleted or bool(self.since and self.since.is_far)

    def _by_claim(self) -> list[RecalledHandoff]:
        """The newest first, but for deleted files, archives and stray files without steps."""
        notes = dict.fromkeys([*self.memory.newest, *reversed(self.memory.series)])
        return sorted(notes, key=self._claim)

    def _claim(self, note: RecalledHandoff) -> tuple[bool, bool, bool]:
        return self._is_past(note), note.archived, note.collection not in self._with_steps

    @cached_property
    def _with_steps(self) -> set[str]:
        types = (it.record_type for it in self.memory.types.values() if it.newest_only)
        return {it.handoff.collection for type in types for it in self.memory.records(type)}

    def _of_this_branch(self, notes: Sequence[RecalledHandoff]) -> RecalledHandoff:
        """Where git cannot say which branch is read, the first that is not another worktree's."""
        with git.unless_refused():
            if self.checkout:
                return commits.note_of_branch(self.checkout, notes)
        top = git.top_of(folder) if (folder := self.memory.later.folder) else None
        return next(
            (it for it in notes if not it.worktree or git.top_of(it.folder) == top), notes[0]
        )

    def _latest_account(self, notes: Sequence[RecalledHandoff]) -> RecalledHandoff | None:
        """Of that note, the other series' newest and the plans that say where work stands, the one
        after which there are the fewest commits."""
        memory, first = self.memory, self.newest
        rivals = [
            it
            for it in memory.newest
            if first
            and it.collection != first.collection
            and it.branch in (None, first.branch, self.checkout and self.checkout.branch)
            and self._claim(it)[:2] <= self._claim(first)[:2]
            and (it.collection in self._with_steps or self.excerpts.roles(it) & self.state_roles)
        ][:MOST_RIVALS]
        plans = (it for it in memory.handoffs.values() if it.set and memory.written(it))
        rivals += (it for it in plans if self.excerpts.roles(it) & self.state_roles)
        if first and not (rivals and (since := memory.since(first)) and since.total):
            return first
        known = {it: since.total for it in (first, *rivals) if it and (since := memory.since(it))}
        return min(known, key=known.__getitem__, default=first)

    @cached_property
    def live(self) -> list[RecalledHandoff]:
        """The one that leads, then the newest, without what was overwritten or deleted."""
        others = (it for it in reversed(self.memory.series) if not self._is_past(it))
        return list(dict.fromkeys([*filter(None, [self.newest]), *others]))

    @cached_property
    def recent(self) -> list[RecalledHandoff]:
        found, size = [], 0
        for handoff in self.live[:RECENT_NOTES]:
            if size < RECENT_CHARACTERS:
                found.append(handoff)
            size += self.excerpts.size(handoff)
        return found

    def name(self, handoff: RecalledHandoff) -> str:
        """A rolling file's revision is named by its commit only if the file has gone on."""
        is_last = handoff.commit and handoff in self.live and not self._has_dropped(handoff)
        return handoff.working_file if is_last else handoff.file

    def age(self, handoff: RecalledHandoff, part: DatedPart | None) -> int | None:
        """How many notes, or dated parts of one, are newer. None for an overwritten revision."""
        return self._ages.get((handoff, part.rank if part else 0))

    @cached_property
    def _ages(self) -> dict[tuple[RecalledHandoff, int], int]:
        notes = self.live
        ranks = ({part.rank for part in note.evidence.parts} or {0} for note in notes)
        places = [
            (n, rank) for n, its in zip(notes, ranks, strict=True) for rank in sorted(its)[::-1]
        ]
        return {place: age for age, place in enumerate(places)}

    def rewrites(self, record: RecalledRecord) -> int:
        """The age of a lesson that has outlived a rewrite."""
        later = sum(it.rank > record.handoff.rank for it in self.memory.series)
        return len(self.live) + self.carried.get(record, later) // REWRITES_AN_AGE

    @cached_property
    def carried(self) -> dict[RecalledRecord, int]:
        """The lessons of versions that the graph lacks, each with the number of later ones."""
        found: dict[RecalledRecord, int] = {}
        for handoff, records in self.records.items():
            if lessons := [it for it in records if not (it.line or handoff.set)]:
                _, file = file_of(self.memory.store, handoff.id) or (0, None)
                rows = file.about.get("past", [()])[0] if file else ()
                later = {text: n for n, (_, text, *_) in enumerate(reversed(rows))}
                found |= {it: later.get(it.text, len(rows)) for it in lessons if rows}
        return found

    def blocks(self, handoff: RecalledHandoff) -> list[Excerpt]:
        """What it says outside its records."""
        if handoff not in self._blocks:
            self._blocks[handoff] = self.excerpts.beside(handoff, self.records[handoff])
        return self._blocks[handoff]

    @cached_property
    def newest_blocks(self) -> dict[str, list[Excerpt]]:
        """By kind. A later dated part of the file replaces those of an earlier one."""
        kinds: dict[str, list[Excerpt]] = {}
        if (note := self.newest) and not self.is_deleted:
            title = None if self.since and self.since.work else self.excerpts.title(note)
            for excerpt in filter(None, [title, *self.blocks(note)]):
                kinds.setdefault(excerpt.kind, []).append(excerpt)
        kinds = {kind: of_newest_parts(excerpts) for kind, excerpts in kinds.items()}
        # A note without the roles that go with its header says those things in its first section.
        if (others := kinds.get(OTHER)) and kinds.keys().isdisjoint(self.state_roles):
            kinds[OTHER] = [it for it in others if it.section != others[0].section]
            first = [replace(it, role=HEADER) for it in others if it.section == others[0].section]
            kinds[HEADER] = [*kinds.get(HEADER, ()), *first]
        return kinds

    def newest_records(self, type: str) -> list[RecalledRecord]:
        own = self.records[self.newest] if self.newest else []
        return of_newest_parts([it for it in own if it.type == type and it not in self.carried])

    def standing(self, type: str) -> list[RecalledRecord]:
        """Those of `newest_records` that later commits have not overtaken."""
        found = self.newest_records(type)
        if not (since := self.since):
            return found
        if self.memory.types[type].newest_only:
            return [it for it in found if since.stands(it.text)]
        return [it for it in found if not (since.is_far or since.has_done(it.text))]

    def is_beside(self, other: RecalledHandoff) -> bool:
        """Whether it is of the newest note's series and branch, though perhaps of another track."""
        note = self.newest
        return bool(note and (other.collection, other.branch) == (note.collection, note.branch))

    @cached_property
    def records(self) -> dict[RecalledHandoff, list[RecalledRecord]]:
        found = defaultdict(list)
        for type in self.memory.record_types:
            for record in self.memory.records(type):
                found[record.handoff].append(record)
        return found

    @cached_property
    def paths(self) -> set[str]:
        """Of the notes, in the repository."""
        return {it.working_file for it in (*self.memory.series, *filter(None, [self.newest]))}

    @cached_property
    def departures(self) -> Departures:
        days = [it.day for it in self.memory.handoffs.values() if it.day and len(it.day) == 10]
        return Departures(self.checkout, min(days, default=None))

    def is_orphan(self, excerpt: Excerpt) -> bool:
        """Whether all the files that it names were deleted after it was written."""
        if not (note := excerpt.handoff) or not (gone := self.departures.deletions(excerpt.text)):
            return False
        later = {it.id for it in self.since.commits} if self.since else set()
        day = None if note is self.newest else note.day or ""
        return all(
            it.path not in self.paths
            and (it.commit in later or (day is not None and it.date[:10] > day))
            for it in gone
        )

    @cached_property
    def folder(self) -> str:
        """That of most older notes. It is named once, since every footnote would repeat it."""
        folders = Counter(posixpath.dirname(it.file) for it in self.recent if it is not self.newest)
        return f"{top}/" if folders and (top := folders.most_common(1)[0][0]) else ""

    @cached_property
    def instructions(self) -> list[RecalledHandoff]:
        """The files that agents read by themselves."""
        sets = bundled.meaning()["sets"]["read_by_agents"]
        return [handoff for handoff in self.memory.handoffs.values() if handoff.set in sets]

    def told(self, files: Collection[str] | None) -> list[list[Excerpt]]:
        """What the reader's instruction files say. If they are not known: a list for each at the
        root, since a reader has any one of them."""
        chosen = [it for it in self.instructions if it.file in (files or ()) or "/" not in it.file]
        said = {it.file: self.excerpts.beside(it, ()) for it in chosen}
        # `@AGENTS.md` on a line of its own brings that file in.
        whole = {
            file: [
                *its,
                *(e for it in its if it.text[:1] == "@" for e in said.get(it.text[1:], ())),
            ]
            for file, its in said.items()
        }
        if files is None:
            return list(whole.values())
        return [[excerpt for file in files for excerpt in whole.get(file, ())]]

    def _is_past(self, handoff: RecalledHandoff) -> bool:
        is_replaced = handoff in self.memory.replaced
        return bool(handoff.commit) and (is_replaced or self._has_dropped(handoff))

    def _has_dropped(self, handoff: RecalledHandoff) -> bool:
        return any(record.dropped_in for record in self.records[handoff])
