"""Git's lines: the commits since a note, the work that is not committed, and other branches."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from graphmodel import git
from graphmodel.answers.newest import UNMERGED_DAYS, listed
from graphmodel.answers.since import Since
from graphmodel.briefing.excerpts import Excerpt
from graphmodel.briefing.layout import BriefingEntry, PartSection
from graphmodel.briefing.prose import code
from graphmodel.files import disk
from graphmodel.git import Checkout, history, merges
from graphmodel.git.history import Commit
from graphmodel.sources.exclusions import Exclusions
from graphmodel.text.excerpts import one_line, shortened
from graphmodel.text.words import counted

MOST_SUBJECTS, LATEST_SUBJECTS = 16, 5
SUBJECT_WIDTH, ROOM_A_SUBJECT = 90, 700  # characters; the second is of the briefing
MOST_PATHS, MOST_BRANCHES = 8, 6

_NOTES = "**/*hando[fv][fe]*.md", "**/*hando[fv][fe]*/**/*.md"
_NUMBER = re.compile(r"[\da-f]{7,}|\d[\d:/-]{4,}")  # a commit or a date in a robot's subject
_SAYS_NOTHING = re.compile(r"(?i)([\w()]+: )?([!-~]*|wip|auto-?save\b.*|update \S+\.md)")
_PLAN = re.compile(r"(?i)([^/]+/)?(state|status|progress|roadmap|changelog|todo|plan|backlog)\.md")


@dataclass
class Log:
    """Without `since`, it tells of the latest commits. `notes` are the paths of the notes."""

    checkout: Checkout | None
    since: Since | None
    notes: set[str]
    shown: Callable[[str], str]
    excluded: Exclusions = field(default_factory=Exclusions)

    def lead(self) -> Iterator[str]:
        """Sentences of Markdown."""
        if self.since:
            yield from map(self.shown, self._drift(self.since))
        elif self.checkout and not self.notes:
            paths: list[str] = []
            for folder in "", "docs/", ".planning/":
                with suppress(OSError):
                    paths += (folder + it for it in disk.listdir(f"{self.checkout.top}/{folder}"))
            yield from _plans("Plans", self._nameable(paths))
        with git.unless_refused():
            if self.checkout:
                yield from map(self.shown, self._uncommitted(self.checkout))
                yield from map(self.shown, self._other_branches(self.checkout))

    def section(self, room: int) -> PartSection:
        """The latest subjects and, of each stretch before them, that of the largest commit."""
        work = list({_NUMBER.sub("", it.subject): it for it in self._work()[::-1]}.values())[::-1]
        found = [it for it in work if not _SAYS_NOTHING.fullmatch(it.subject)]
        most = min(MOST_SUBJECTS, room // ROOM_A_SUBJECT + 1) if self.since else LATEST_SUBJECTS
        if (count := len(found)) > most:
            latest, rest = found[: min(most, LATEST_SUBJECTS)], found[LATEST_SUBJECTS:]
            parts = min(len(rest), most - len(latest))
            stretches = (
                rest[len(rest) * n // parts : len(rest) * (n + 1) // parts] for n in range(parts)
            )
            found = [*latest, *(max(it, key=lambda c: len(c.changes)) for it in stretches)]
        title = "Commits since" if self.since else "Latest commits"
        title += f" ({len(found)} of {self.since.total:,})" if self.since and count > most else ""
        return PartSection(title, 1, [self._entry(it) for it in found])

    def _entry(self, commit: Commit) -> BriefingEntry:
        subject = shortened(one_line(self.shown(commit.subject)), SUBJECT_WIDTH)
        excerpt = Excerpt(None, None, subject, None, commit.day)
        return BriefingEntry(excerpt, [], chosen=set(range(len(excerpt.pieces))))

    def _work(self) -> list[Commit]:
        with git.unless_refused():
            if self.checkout and not (self.since or self.notes):
                return [
                    it for it in history.commits_after(self.checkout, MOST_SUBJECTS) if it.changes
                ]
        return self.since.work if self.since else []

    def _drift(self, since: Since) -> Iterator[str]:
        if not since.total:
            yield "Nothing has been committed since."
            return
        passed = counted(since.total, "commit")
        passed += f" over {counted(since.days, 'day')}" if since.days else ""
        if tags := since.tags:
            passed += f", and {counted(len(tags), 'tag')} up to {code(tags[0])}"
        yield f"Since then: {passed}."
        last = {c.path: c.blob for it in reversed(since.work) for c in it.changes}
        kept = (path for path, blob in last.items() if blob and path not in self.notes)
        yield from _plans("Newer than the note", self._nameable(kept))

    def _nameable(self, paths: Iterable[str]) -> list[str]:
        """Even the name of an excluded file may tell something."""
        top = self.checkout.top if self.checkout else ""
        return [it for it in paths if not self.excluded.matching(f"{top}/{it.rstrip('/')}")]

    def _uncommitted(self, checkout: Checkout) -> Iterator[str]:
        folders = {f"{posixpath.dirname(it)}/" for it in self.notes}
        notes = self.notes | folders
        if paths := self._nameable(it for it in git.index.uncommitted(checkout) if it not in notes):
            yield f"Uncommitted: {listed([code(shortened(it, 80)) for it in paths], MOST_PATHS)}."

    def _other_branches(self, checkout: Checkout) -> Iterator[str]:
        """Those with a note that this checkout lacks, and so the graph may too."""
        if all(tip == checkout.tip for tips in checkout.branches.values() for tip in tips):
            return
        folders = Counter(map(posixpath.dirname, self.notes))
        series = (f"{folder}/*.md" for folder, count in folders.items() if folder and count > 1)
        written = history.on_other_branches(checkout, UNMERGED_DAYS, [*_NOTES, *series])
        found = [
            f"{code(branch)} in {code(paths[0])}"
            for branch, theirs in list(written.items())[:MOST_BRANCHES]
            if (paths := self._nameable(theirs)) and _is_unmerged(checkout, branch)
        ]
        if found:
            yield f"Notes on unmerged branches, for `git show BRANCH:FILE`: {listed(found)}."


def _plans(label: str, paths: Iterable[str]) -> Iterator[str]:
    """Names those near the top that tell where a project stands."""
    if found := sorted(filter(_PLAN.fullmatch, paths)):
        yield f"{label}: {listed(list(map(code, found)))}."


def _is_unmerged(checkout: Checkout, branch: str) -> bool:
    name = branch if branch in checkout.branches else branch.partition("/")[2]  # a remote's
    return merges.state_of(checkout, name, ["HEAD"]) is merges.Merge.UNMERGED
