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
from typing import NamedTuple

from graphmodel import git
from graphmodel.diagnostics import Code, Diagnostic, Span, warning
from graphmodel.files import disk, slashed
from graphmodel.files.paths import StrPath
from graphmodel.handoffs.history import UNCOMMITTED, Event
from graphmodel.sources.address import FileKey
from graphmodel.sources.exclusions import Exclusions


class Revision(NamedTuple):
    key: FileKey
    blob: str | None  # None for the working copy, and in a graph that did not store it
    made: Event
    deleted: Event | None = None  # where the next change to the file was its deletion
    is_whole: bool = True  # False for a stored one that leaves a part to the next

    @property
    def path(self) -> str:
        return str(self.key)


@dataclass(frozen=True)
class History:
    committed: Sequence[Revision] = ()  # oldest first; git has the text of each
    kept: Sequence[Revision] = ()  # stored revisions before those, which stay as they are
    kept_deleted: Event | None = None  # where the file was deleted after the last of `kept`
    kept_commits: Set[str] = frozenset()  # all that are known to have changed it up to there
    checkout: git.Checkout | None = None  # None if git cannot be asked
    warnings: tuple[Diagnostic, ...] = ()
    left_out: bool = False  # the file is missing only because the checkout is sparse

    def ending_in(self, data: bytes | None) -> tuple[History, bool]:
        """With the working copy, or its absence, as the last change. True if it is a revision."""
        last = [*self.kept[-1:], *self.committed[-1:]][-1:]
        deleted = self.committed[-1].deleted if self.committed else self.kept_deleted
        if data is not None:
            head = last[0].blob if last and last[0].is_whole and not deleted else None
            return self, not (head and git.history.is_blob(data, head))
        if deleted or not last or self.left_out:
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
        return git.history.related(self.checkout, others).all if self.checkout else set()


def read_history(
    repository: StrPath,
    file: str,
    stored: Callable[[], Sequence[Revision]],
    excluded: Exclusions | None = None,
) -> History:
    """`stored` gives a graph's revisions, oldest first. It is called only if git lacks some."""
    checkout, path = git.Checkout(repository), slashed.relpath(file, repository)
    log = git.history.revisions(checkout, path)
    changes, shallow = log.changes, checkout.repository.shallow
    if not changes and (checkout.tip or stored()):
        git.history.check_head(checkout)
    left_out = not disk.lexists(file) and bool(git.index.left_out(checkout, path))
    if excluded:  # it may have had an excluded name
        changes = [it for it in changes if not excluded.matching(slashed.join(repository, it.path))]
    missing = git.history.missing(checkout, {change.blob for change in changes if change.blob})
    if not (shallow or missing or log.cut):
        return History(_revisions(changes), checkout=checkout, left_out=left_out)

    kept = _kept(checkout, stored(), log, missing)
    commits = {revision.made.commit for revision in kept}
    start = max((i + 1 for i, change in enumerate(changes) if change.commit in commits), default=0)
    commits.update(change.commit for change in changes[:start])
    changes = changes[start:]
    note = _incomplete(file, shallow, len(kept))
    if shallow and not start:
        # A commit at the clone's edge seems to add every file, even one that it left alone.
        known = {revision.made.commit for revision in stored()}
        texts = {revision.blob for revision in kept}
        edge = takewhile(lambda change: change.status == "A", changes)
        repeats = {c.commit for c in edge if c.blob in texts and c.commit not in known}
        at_edge = [change for change in changes if change.commit in repeats]
        changes = [change for change in changes if change.commit not in repeats]
        # It also gives the last stored revision's text, so that one can be read again.
        for change in at_edge:
            if (last := kept[-1]).blob == change.blob and last.made.date:
                name, commit = last.key.name, last.made.commit
                changes.insert(0, change._replace(commit=commit, date=last.made.date, path=name))
                kept, commits = kept[:-1], commits - {commit}
                break
    changes = [change for change in changes if change.blob not in missing]
    deleted = None
    if kept and changes and not changes[0].blob:
        deleted = Event(changes[0].commit, changes[0].date)
        commits.add(deleted.commit)
    return History(_revisions(changes), kept, deleted, commits, checkout, (note,), left_out)


def is_complete(repository: StrPath, file: str) -> bool:
    """Whether git can give all of the file's history, so that a stored one is not needed."""
    try:
        history = read_history(repository, file, stored=tuple)
        git.history.check_head(git.Checkout(repository))
    except git.GitError:
        return False
    return not history.warnings


def _kept(
    checkout: git.Checkout, stored: Sequence[Revision], log: git.history.Changes, missing: Set[str]
) -> Sequence[Revision]:
    """The stored revisions up to the last that git can neither give nor rule out."""
    listed = {change.commit: change.blob for change in log.changes}
    unlisted = {revision.made.commit for revision in stored} - listed.keys()
    related = git.history.related(checkout, unlisted)
    ruled_out = related.all - related.ancestors if log.cut else related.all
    hidden = (unlisted - ruled_out) | {commit for commit in listed if listed[commit] in missing}
    ends = (i + 1 for i, revision in enumerate(stored) if revision.made.commit in hidden)
    return stored[: max(ends, default=0)]


def _revisions(changes: Sequence[git.history.Change]) -> list[Revision]:
    revisions = []
    for change, following in zip(changes, [*changes[1:], None], strict=False):
        if change.blob:
            name = os.fsencode(os.path.basename(change.path)).decode(errors="replace")
            key = FileKey(unicodedata.normalize("NFC", name), change.commit)
            deleted = None
            if following and not following.blob:
                deleted = Event(following.commit, following.date)
            revisions.append(Revision(key, change.blob, Event(change.commit, change.date), deleted))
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
