"""The work that has followed a note, and which of its steps still stand after it."""

from __future__ import annotations

from contextlib import suppress
from datetime import datetime, timezone
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from graphmodel import git
from graphmodel.answers.commits import checkout_around, holds, path_of
from graphmodel.answers.paths import RepositoryFiles
from graphmodel.answers.projects import folder_of
from graphmodel.diagnostics import GraphModelError
from graphmodel.files import disk
from graphmodel.files.slashed import is_within
from graphmodel.files.text import read_bytes
from graphmodel.git import Checkout, history, merges
from graphmodel.git.history import Commit
from graphmodel.handoffs.metadata.dates import days_between, instant
from graphmodel.sources.register import is_elsewhere
from graphmodel.text.likeness import words_of
from graphmodel.text.patterns import regex
from graphmodel.text.steps import is_by_hand, is_done_by, is_released_by, verb_of

if TYPE_CHECKING:  # too slow to load for a search
    from graphmodel.answers.timeline import RecalledHandoff

MOST_COMMITS = 500  # whose files are read
# A note is far behind after so many commits of work, or after fewer over so many days.
FAR_COMMITS, SOME_COMMITS, FAR_DAYS = 40, 5, 14

_ABOVE_HIDDEN_FOLDER = regex(r"((?:[^./][^/]*/)+)\.[^/]+/")
_HEADER_BYTES = 1500
_NAMED_COMMIT = regex(
    r"(?i)(?:\bhead|(?<![a-z])commit|\bsha)[*_`\" ]*[:：=|][*_`\" ]*([0-9a-f]{7,40}|[0-9a-f]{64})\b"
)


class WrittenAt(NamedTuple):
    """All that git needs of a note. The search index keeps it."""

    location: str
    commit: str | None
    date: str | None
    branch: str | None
    worktree: str | None

    @staticmethod
    def of(note: RecalledHandoff) -> WrittenAt:
        return WrittenAt(note.location, note.commit, note.date, note.branch, note.worktree)


class Since:
    """The commits of a checkout after a note: after the commit that its header names, else after
    its own, else after its date."""

    def __init__(self, checkout: Checkout, note: WrittenAt) -> None:
        self._checkout, self._note, self._path = checkout, note, path_of(note.location, checkout)
        is_away = note.worktree or is_elsewhere(note.location)
        self._file = f"{checkout.top}/{self._path}" if is_away else note.location
        named = self._named_commit()
        self.holds_named = checkout.contains(named)
        own = None if self.holds_named else self._own_commit()
        start = named if self.holds_named else own
        self._start = history.after_commit(start) if start else history.after_time(self._moment())
        self._stands: dict[str, bool] = {}
        self._own = own
        # An agent keeps its hidden folder where it works, such as in one package of a monorepo.
        above = _ABOVE_HIDDEN_FOLDER.match(self._path)
        self._folder = above[1] if above else ""
        self.total = history.count_after(checkout, self._start, self._folder)
        if self.total == 1 and not self.commits:
            self.total = 0

    @cached_property
    def commits(self) -> list[Commit]:
        """The newest first, without that which added the note."""
        adding = (it for it in self._log[::-1] if any(c.path == self._path for c in it.changes))
        own = next(adding, None) if self._own is None else None
        return [it for it in self._log if it is not own]

    @cached_property
    def work(self) -> list[Commit]:
        """Those that changed more than the note. A merge changes nothing of its own."""
        return [it for it in self.commits if any(c.path != self._path for c in it.changes)]

    @cached_property
    def days(self) -> int:
        """From the first of the work to the last. A pause alone does not age a note."""
        days = sorted(it.day for it in self.work)
        return days_between(days[0], days[-1]) if days else 0

    @cached_property
    def is_far(self) -> bool:
        """Whether its state and steps are history."""
        count = len(self.work) + max(0, self.total - MOST_COMMITS)
        is_far = count >= FAR_COMMITS or (count >= SOME_COMMITS and self.days >= FAR_DAYS)
        return is_far and not self._is_apart

    @property
    def has_moved_on(self) -> bool:
        """Whether so much has followed that its counts, gaps and errands are of the past."""
        return len(self.work) >= SOME_COMMITS

    @cached_property
    def tags(self) -> list[str]:
        """The newest first."""
        return [tag for commit in self.commits for tag in commit.tags]

    @cached_property
    def changed(self) -> RepositoryFiles:
        return RepositoryFiles({it.path for commit in self.work for it in commit.changes})

    def stands(self, step: str) -> bool:
        if step not in self._stands:
            self._stands[step] = not (
                self.is_far or self._is_past_errand(step) or self.has_done(step)
            )
        return self._stands[step]

    def _is_past_errand(self, step: str) -> bool:
        """No commit reports what is done by hand, though a tag may."""
        if not is_by_hand(step) or self._is_apart:
            return False
        tags = (*self.tags, *self._own_tags)
        return self.has_moved_on or any(is_released_by(step, tag) for tag in tags)

    def has_done(self, step: str) -> bool:
        """Whether later commits show that a step was taken."""
        if not self.commits or self._is_apart:
            return False
        if verb_of(step) == "commit" or (verb_of(step) == "push" and self._is_pushed):
            return bool(self.work)
        files = set(self.changed.named_in(step))
        if self.has_moved_on and any(not it.endswith(".md") for it in files):
            return True  # the work has gone on in its file, under whatever subject
        words = words_of(step)
        related = {n: it for word in words for n, it in self._by_word.get(word, {}).items()}
        return any(
            is_done_by(
                step,
                it.subject,
                in_its_file=bool(files) and not files.isdisjoint(c.path for c in it.changes),
            )
            for it in related.values()
        )

    @cached_property
    def _by_word(self) -> dict[str, dict[str, Commit]]:
        """The recent commits, by each word of their subjects and then by id."""
        found: dict[str, dict[str, Commit]] = {}
        for commit in self.commits[: 2 * FAR_COMMITS]:
            for word in words_of(commit.subject):
                found.setdefault(word, {})[commit.id] = commit
        return found

    @cached_property
    def _own_tags(self) -> list[str]:
        """Those of the note's own commit, which were made after it too."""
        with git.unless_refused():
            if self._own:
                return history.tags_at(self._checkout, self._own)
        return []

    @cached_property
    def _is_pushed(self) -> bool:
        with git.unless_refused():
            return history.is_pushed(self._checkout, self.commits[-1].id)
        return False

    @cached_property
    def _is_apart(self) -> bool:
        """Whether the note is of an unmerged branch, of which these commits say nothing."""
        with git.unless_refused():
            if (branch := self._note.branch) and branch != self._checkout.branch:
                return merges.state_of(self._checkout, branch, ["HEAD"]) is merges.Merge.UNMERGED
        return False

    @cached_property
    def _log(self) -> list[Commit]:
        with git.unless_refused():  # a clone without trees can count commits, but not list files
            if self.total:
                return history.commits_after(
                    self._checkout, MOST_COMMITS, self._start, under=self._folder
                )
        return []

    def _named_commit(self) -> str | None:
        with suppress(GraphModelError):
            header = read_bytes(self._file)[:_HEADER_BYTES].decode(errors="replace")
            if named := _NAMED_COMMIT.search(header):
                return named[1].lower()
        return None

    def _own_commit(self) -> str | None:
        if not holds(self._checkout, self._file, self._note.commit, "HEAD"):
            return None
        return self._note.commit or history.last_edit(self._checkout, self._path)

    def _moment(self) -> str:
        """In UTC. An edit that is not committed is as new as its file, whatever date it states."""
        date = self._note.date
        if not date or history.files_at(self._checkout, "HEAD", self._path):
            with suppress(OSError):
                saved = datetime.fromtimestamp(disk.stat(self._file).st_mtime + 1, timezone.utc)
                return saved.isoformat()[:19]
        if not date:
            raise git.GitError.at(self._checkout.top, f"{self._path} is gone", "sync the project")
        # A day alone does not say which of its commits came later, so none of them counts.
        return instant(f"{date}T23:59:59" if len(date) == 10 else date)[:19]


class LaterWork:
    """For one question. `project` is as it was chosen; a path says where the reader works."""

    def __init__(self, project: str | None) -> None:
        self.folder = folder_of(project)
        self._checkouts: dict[str | None, Checkout | None] = {}
        self._since: dict[WrittenAt, Since | None] = {}

    def checkout_for(self, location: str) -> Checkout | None:
        """The reader's, unless the note is of a repository inside it."""
        own, readers = git.top_of(location), git.top_of(self.folder) if self.folder else None
        top = own if not readers or (own and is_within(own, readers)) else readers
        if top not in self._checkouts:
            self._checkouts[top] = checkout_around(top) if top else None
        return self._checkouts[top]

    def since(self, note: WrittenAt) -> Since | None:
        """None where git cannot say."""
        if note not in self._since:
            self._since[note] = None
            with git.unless_refused():
                checkout = self.checkout_for(note.location)
                if checkout and note.worktree and note.worktree != checkout.branch:
                    others = checkout.repository.checkouts
                    checkout = next((it for it in others if it.branch == note.worktree), None)
                self._since[note] = Since(checkout, note) if checkout else None
        return self._since[note]

    def stands(self, note: WrittenAt, step: str) -> bool:
        since = self.since(note)
        return since is None or since.stands(step)
