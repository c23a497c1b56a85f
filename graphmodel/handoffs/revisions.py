"""Which revisions a rolling file has: those that git can give, after those that only a graph has.

Git is believed about a commit only if it can see it. So a shallow, partial or damaged repository
adds to a stored history and takes nothing from it.
"""

from __future__ import annotations

import os
import unicodedata
from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from graphmodel import git
from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, Span, warning
from graphmodel.files import slashed
from graphmodel.handoffs.history import UNCOMMITTED, Event
from graphmodel.sources.exclusions import Exclusions


class Revision(NamedTuple):
    path: str  # `HANDOFF.md@<commit>`
    blob: str | None  # None for the working copy, and in a graph that did not store it
    made: Event
    deleted: Event | None = None  # where the next change to the file was its deletion


@dataclass(frozen=True)
class History:
    committed: Sequence[Revision] = ()  # oldest first; git has the text of each
    kept: Sequence[Revision] = ()  # stored revisions before those, which stay as they are
    kept_deleted: Event | None = None  # where the file was deleted after the last of `kept`
    kept_commits: Set[str] = frozenset()  # all that are known to have changed it up to there
    repository: Path | None = None  # None if git cannot be asked
    warnings: tuple[Diagnostic, ...] = ()

    def ending_in(self, data: bytes | None) -> tuple[History, bool]:
        """With the working copy, or its absence, as the last change. True if it is a revision."""
        last = [*self.kept[-1:], *self.committed[-1:]][-1:]
        deleted = self.committed[-1].deleted if self.committed else self.kept_deleted
        if data is not None:
            head = last[0].blob if last and not deleted else None
            return self, not (head and git.is_blob(data, head))
        if deleted or not last:
            return self, False
        gone = Event(UNCOMMITTED, None)
        if not self.committed:
            return replace(self, kept_deleted=gone), False
        committed = [*self.committed[:-1], self.committed[-1]._replace(deleted=gone)]
        return replace(self, committed=committed), False

    def not_among_kept(self, commits: Set[str]) -> set[str]:
        """Those of `commits` that provably come after `kept`, or have left the history."""
        others = set(commits - self.kept_commits)
        if not (self.kept and others):
            return others
        return git.related(self.repository, others).all if self.repository else set()


def read_history(
    repository: Path,
    file: str,
    stored: Callable[[], Sequence[Revision]],
    excluded: Exclusions | None = None,
) -> History:
    """`stored` gives a graph's revisions, oldest first. It is called only if git lacks some."""
    log = git.changes(repository, slashed.relpath(file, repository))
    changes, shallow = log.changes, git.is_shallow(repository)
    if not changes:
        git.check_head(repository, may_be_new=not stored())
    if excluded:  # it may have had an excluded name
        changes = [it for it in changes if not excluded.matching(slashed.join(repository, it.path))]
    missing = git.missing(repository, {change.blob for change in changes if change.blob})
    if not (shallow or missing or log.cut):
        return History(_revisions(changes), repository=repository)

    kept = _kept(repository, stored(), log, missing)
    commits = {revision.made.commit for revision in kept}
    start = max((i + 1 for i, change in enumerate(changes) if change.commit in commits), default=0)
    commits.update(change.commit for change in changes[:start])
    changes = changes[start:]
    if shallow and not start:
        # A commit at the clone's edge seems to add every file, even one that it left alone.
        known = {revision.made.commit for revision in stored()}
        texts = {revision.blob for revision in kept}
        edge = takewhile(lambda change: change.status == "A", changes)
        repeats = {c.commit for c in edge if c.blob in texts and c.commit not in known}
        changes = [change for change in changes if change.commit not in repeats]
    changes = [change for change in changes if change.blob not in missing]
    deleted = None
    if kept and changes and not changes[0].blob:
        deleted = Event(changes[0].commit, changes[0].date)
        commits.add(deleted.commit)
    note = _incomplete(file, shallow, len(kept))
    return History(_revisions(changes), kept, deleted, commits, repository, (note,))


def is_complete(repository: Path, file: str) -> bool:
    """Whether git can give all of the file's history, so that a stored one is not needed."""
    try:
        history = read_history(repository, file, stored=tuple)
        git.check_head(repository, may_be_new=False)
    except GraphModelError:
        return False
    return not history.warnings


def _kept(
    repository: Path, stored: Sequence[Revision], log: git.Log, missing: Set[str]
) -> Sequence[Revision]:
    """The stored revisions up to the last that git can neither give nor rule out."""
    listed = {change.commit: change.blob for change in log.changes}
    unlisted = {revision.made.commit for revision in stored} - listed.keys()
    related = git.related(repository, unlisted)
    ruled_out = related.all - related.ancestors if log.cut else related.all
    hidden = (unlisted - ruled_out) | {commit for commit in listed if listed[commit] in missing}
    ends = (i + 1 for i, revision in enumerate(stored) if revision.made.commit in hidden)
    return stored[: max(ends, default=0)]


def _revisions(changes: Sequence[git.Change]) -> list[Revision]:
    revisions = []
    for change, following in zip(changes, [*changes[1:], None], strict=False):
        if change.blob:
            name = os.fsencode(os.path.basename(change.path)).decode(errors="replace")
            path = f"{unicodedata.normalize('NFC', name)}@{change.commit}"
            deleted = None
            if following and not following.blob:
                deleted = Event(following.commit, following.date)
            revisions.append(
                Revision(path, change.blob, Event(change.commit, change.date), deleted)
            )
    return revisions


def _incomplete(file: str, shallow: bool, kept: int) -> Diagnostic:
    if shallow:
        message = "this clone is shallow, so earlier revisions may be missing"
        hint = "run `git fetch --unshallow`"
    else:
        message = "this clone is partial or damaged, so some revisions cannot be read"
        hint = "`git log -p --follow` on the file fetches them; if it fails, run `git fsck`"
    if kept:
        message += f"; {kept} stored revision(s) were kept"
    return warning(Code.GIT, message, Span(file), hint)
