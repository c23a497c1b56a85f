"""One project's notes as a briefing sees them: the one to quote, the older ones, and git."""

from __future__ import annotations

import posixpath
from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import cached_property

from graphmodel import git
from graphmodel.answers import commits
from graphmodel.answers.memory import Memory, RecalledRecord
from graphmodel.answers.newest import of_newest_parts
from graphmodel.answers.timeline import RecalledHandoff
from graphmodel.briefing import trust
from graphmodel.briefing.excerpts import HEADER, OTHER, Excerpt, Excerpts
from graphmodel.briefing.paths import RepositoryFiles
from graphmodel.files import bundled
from graphmodel.handoffs.handoff import DatedPart

# Records count from the whole series. Other prose, and restatements in other words, from these.
RECENT_NOTES, RECENT_CHARACTERS = 30, 400_000


class Notes:
    """`memory` is of one project, and `folder` is where its reader works."""

    def __init__(
        self,
        memory: Memory,
        folder: str | None,
        without: Callable[[RecalledHandoff], bool] | None = None,
    ) -> None:
        self.memory = memory
        self.left_out = set(filter(without, memory.series)) if without else set()
        self.excerpts = Excerpts(memory.sections)
        last = memory.newest[0] if memory.series else [*memory.handoffs.values()][-1]
        self.checkout = commits.checkout_around(folder) if folder else None
        self.checkout = self.checkout or commits.checkout_around(last.folder)
        notes = [it for it in self._by_claim() if it not in self.left_out]
        if series := {it.collection for it in self.left_out}:
            notes.sort(key=lambda it: it.collection not in series)
        self.newest = trust.note_for(self.checkout, notes, folder) if notes else None
        self._blocks: dict[RecalledHandoff, list[Excerpt]] = {}

    def _by_claim(self) -> list[RecalledHandoff]:
        """The newest first, but for deleted files, archives and stray files without steps."""
        memory = self.memory
        steps = [it.record_type for it in memory.meaning.types.values() if it.newest_only]
        series = {it.handoff.collection for type in steps for it in memory.records(type)}
        notes = dict.fromkeys([*memory.newest, *reversed(memory.series)])
        return sorted(
            notes, key=lambda it: (self._is_past(it), it.archived, it.collection not in series)
        )

    @cached_property
    def live(self) -> list[RecalledHandoff]:
        """The newest first, without what a rolling file has overwritten or git has deleted."""
        return [
            it for it in reversed(self.memory.series) if it is self.newest or not self._is_past(it)
        ]

    @cached_property
    def recent(self) -> list[RecalledHandoff]:
        found, size = [], 0
        for handoff in self.live[:RECENT_NOTES]:
            if size < RECENT_CHARACTERS:
                found.append(handoff)
            size += sum(map(len, self.excerpts.texts(handoff)))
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
        notes = sorted(self.live, key=lambda handoff: handoff is not self.newest)
        ranks = ({part.rank for part in note.evidence.parts} or {0} for note in notes)
        places = [
            (n, rank) for n, its in zip(notes, ranks, strict=True) for rank in sorted(its)[::-1]
        ]
        return {place: age for age, place in enumerate(places)}

    def blocks(self, handoff: RecalledHandoff) -> list[Excerpt]:
        """What it says outside its records."""
        if handoff not in self._blocks:
            self._blocks[handoff] = self.excerpts.beside(handoff, self.records[handoff])
        return self._blocks[handoff]

    @cached_property
    def newest_blocks(self) -> dict[str, list[Excerpt]]:
        """By kind. A later dated part of the file replaces those of an earlier one."""
        kinds: dict[str, list[Excerpt]] = {}
        if note := self.newest:
            for excerpt in filter(None, [self.excerpts.title(note), *self.blocks(note)]):
                kinds.setdefault(excerpt.kind, []).append(excerpt)
        kinds = {kind: of_newest_parts(excerpts) for kind, excerpts in kinds.items()}
        # A note without the roles that go with its header says those things in its first section.
        beside = {r for it in self.memory.meaning.briefing if HEADER in it.roles for r in it.roles}
        if (others := kinds.get(OTHER)) and kinds.keys().isdisjoint(beside - {HEADER}):
            kinds[OTHER] = [it for it in others if it.section != others[0].section]
            first = [replace(it, role=HEADER) for it in others if it.section == others[0].section]
            kinds[HEADER] = [*kinds.get(HEADER, ()), *first]
        return kinds

    def newest_records(self, type: str) -> list[RecalledRecord]:
        own = self.records[self.newest] if self.newest else []
        return of_newest_parts([record for record in own if record.type == type])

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
    def since(self) -> commits.Since | None:
        note = self.newest
        return commits.since(note, self.excerpts.texts(note), self.checkout) if note else None

    @cached_property
    def paths(self) -> set[str]:
        """Of the notes, in the repository."""
        checkout = self.checkout
        return {commits.path_of(it, checkout) for it in self.memory.series} if checkout else set()

    @cached_property
    def files(self) -> Collection[str]:
        """Those that are committed."""
        with git.unless_refused():
            return git.history.files_at(self.checkout, "HEAD") if self.checkout else ()
        return ()

    @cached_property
    def changed(self) -> RepositoryFiles:
        """The files that were committed to after the newest note."""
        later = self.since.commits if self.since else ()
        return RepositoryFiles(
            {change.path for commit in later for change in commit.changes} - self.paths
        )

    @cached_property
    def deleted(self) -> RepositoryFiles:
        """The files that commits deleted, where none of the same name is left."""
        first = min((it.day for it in self.memory.handoffs.values() if it.day), default=None)
        day = first if first and len(first) == 10 else None
        gone: set[str] = set()
        with git.unless_refused():
            if self.checkout and self.files:
                gone = git.history.deleted_since(self.checkout, day, commits.MOST_COMMITS)
        names = set(map(posixpath.basename, self.files))
        return RepositoryFiles(
            {it for it in gone - self.paths if posixpath.basename(it) not in names}
        )

    @cached_property
    def folder(self) -> str:
        """That of most older notes. It is named once, since every footnote would repeat it."""
        folders = Counter(posixpath.dirname(it.file) for it in self.recent if it is not self.newest)
        return f"{top}/" if folders and (top := folders.most_common(1)[0][0]) else ""

    @cached_property
    def instructions(self) -> list[RecalledHandoff]:
        """The files that agents read by themselves."""
        sets = bundled.meaning()["worth"]["read_by_agents"]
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
