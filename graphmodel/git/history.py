"""Commits, what they changed, and blobs. Paths start at the checkout's top."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from graphmodel.files import disk
from graphmodel.git.index import MARKDOWN
from graphmodel.git.process import GitError
from graphmodel.git.repository import Checkout

_RAW = "--raw", "--no-abbrev", "-z", "--no-ext-diff", "--no-textconv", "--no-color"
_LOG = (
    *("log", *_RAW, "--no-notes", "--encoding=UTF-8", "--format=%H %aI %cs %D%n%s"),
    *("--decorate=short", "--decorate-refs=refs/tags"),
)
# With `--ignore-missing`, a branch that has no commit yet has an empty log.
_OF_HEAD = "--topo-order", "--diff-merges=first-parent", "--ignore-missing", "HEAD"
_MOST_COMPARED = 200  # files of one commit, among which a renamed one is sought


class Change(NamedTuple):
    commit: str
    date: str  # the author's, which a rebase keeps
    status: str
    blob: str | None  # None: the commit deleted the file
    path: str
    old_blob: str
    old_path: str


class Commit(NamedTuple):
    id: str
    day: str  # the committer's
    tags: list[str]
    subject: str
    changes: list[Change]


class Changes(NamedTuple):
    changes: list[Change]
    cut: bool  # git lacks the blobs by which it follows a file that was renamed and edited


class Related(NamedTuple):
    ancestors: set[str]  # of HEAD, itself included
    all: set[str]  # also those that branch off from one


def log(checkout: Checkout, *arguments: str) -> list[Commit]:
    return _parse(checkout.ask(*_LOG, *arguments))[1:]


def logged_changes(checkout: Checkout, *arguments: str) -> list[Change]:
    return [change for commit in log(checkout, *arguments) for change in commit.changes]


def diff(checkout: Checkout, command: str, *arguments: str) -> list[Change]:
    return _parse(checkout.ask(command, *_RAW, *arguments))[0].changes


def commits_after(checkout: Checkout, most: int, *start: str, under: str = "") -> list[Commit]:
    """The newest first. `start` is made by `after_commit` or `after_time`."""
    return log(checkout, "--no-renames", f"--max-count={most}", *start, *_head(under))


def made_here(checkout: Checkout, tip: str) -> list[Commit]:
    """Those since `tip` that this checkout committed. Its reflog tells them from pulled ones."""
    commits = commits_after(checkout, 50, *([after_commit(tip)] if tip else []))
    own = "log", "--walk-reflogs", "--grep-reflog=^commit", "--format=%s", "-50", "HEAD", "--"
    subjects = checkout.ask(*own).split("\n") if commits else []  # which a rebase keeps
    return [it for it in commits if it.subject in subjects]


def count_after(checkout: Checkout, start: str, under: str = "") -> int:
    return int(checkout.ask("rev-list", "--count", start, *_head(under)))


def _head(folder: str) -> list[str]:
    return ["HEAD", "--", _literal(folder)] if folder else ["HEAD", "--"]


def after_commit(commit: str) -> str:
    return f"^{commit}"


def after_time(utc: str) -> str:
    return f"--since={utc}Z"


def tags_at(checkout: Checkout, commit: str) -> list[str]:
    return checkout.ask("tag", "--no-column", "--points-at", commit).split()


def is_pushed(checkout: Checkout, commit: str) -> bool:
    return not checkout.ask("rev-list", "-1", commit, "--not", "--remotes", "--")


def departures(checkout: Checkout, day: str | None, most: int) -> list[Change]:
    """The deletions and the renames without an edit since a day, newest first. No blob is read."""
    since = [after_time(f"{day}T00:00:00")] if day else []
    asked = "--no-merges", "-M100%", "--diff-filter=RD", f"--max-count={most}", *since, "HEAD", "--"
    return logged_changes(checkout, *asked)


def renames_in(checkout: Checkout, commit: str) -> list[Change]:
    """Also those with an edit, unless the commit has too many files to compare."""
    asked = "-M", f"-l{_MOST_COMPARED}", "--diff-filter=R", "--no-walk", commit, "--"
    return logged_changes(checkout, *asked)


def former_paths(checkout: Checkout, path: str, most: int) -> list[str]:
    """Those that a file has had in the last `most` commits of this line, the latest first."""
    asked = "--follow", "--diff-filter=R", f"^HEAD~{most}", "--", _literal(path)
    return [change.old_path for change in _with_renames(checkout, *asked).changes]


def on_other_branches(checkout: Checkout, days: int, globs: Iterable[str]) -> dict[str, list[str]]:
    """By branch, the files of these patterns that commits beyond HEAD have written, unless more
    than `days` before it."""
    since = int(checkout.ask("log", "-1", "--format=%ct")) - days * 86_400
    shown = "log", "-z", "--name-only", "--no-renames", "--diff-filter=AM", "--format=//%S"
    beyond = "--branches", "--remotes", "^HEAD", f"--max-age={max(since, 0)}", "--max-count=200"
    listed = checkout.ask(*shown, *beyond, "--", *(f":(glob,icase){it}" for it in globs))
    found: dict[str, list[str]] = {}
    for field in filter(None, map(str.strip, listed.split("\0"))):
        if field.startswith("//"):
            paths = found.setdefault(field[2:], [])
        else:
            paths.append(field)
    return found


def last_edit(checkout: Checkout, path: str) -> str | None:
    """The commit that gave a file its content. To move a file is not to edit it."""
    asked = "--follow", "-M100%", "--diff-filter=AM", "-1", "HEAD", "--", _literal(path)
    return next((commit.id for commit in log(checkout, *asked)), None)


def revisions(checkout: Checkout, path: str) -> Changes:
    """Each commit that changed the file's content or deleted it, oldest first, across renames."""
    changes, cut = _with_renames(checkout, "--follow", "--", _literal(path))
    found = []
    for change in changes:
        found.append(change)
        if change.status == "C":  # earlier commits belong to the file that it was copied from
            break
    kept: list[Change] = []
    for change in reversed(found):
        if change.blob != (kept[-1].blob if kept else None):
            kept.append(change)
    return Changes(kept, cut)


def original(checkout: Checkout, commit: str, path: str, text: str) -> str:
    """The commit that first put `text` in a file, where `commit` is its squash or its rebase.

    Git knows it while a branch or a reflog does. An amended commit counts as it was amended.
    """
    shown = "log", "--no-textconv", "--no-color", "--format=%H %ct %at %P"
    own = checkout.ask(*shown, "-1", commit, "--")
    earlier = "--all", "--reflog", "^HEAD", f"--min-age={own.split()[1]}", "--no-merges"
    others = checkout.ask(*shown, *earlier, "--reverse", f"-S{text}", "--", _literal(path))
    rows = map(str.split, (*others.splitlines(), own))
    by_start = {tuple(date_and_parents): id for id, _, *date_and_parents in rows}
    return next(iter(by_start.values()))


def changes_under(checkout: Checkout, place: str, names: Iterable[str]) -> list[Change]:
    """What each commit but a merge did at `place` or to files of these names, newest first."""
    escaped = (re.sub(r"[*?\[\\]", r"\\\g<0>", name) for name in names)
    paths = _literal(place), *(f":(glob)**/{name}" for name in escaped)
    return _with_renames(checkout, "--no-merges", "--", *paths).changes


def paths_ever(checkout: Checkout, names: Sequence[str]) -> list[str]:
    """Every path with one of these file names, except those that were last renamed to another."""
    renamed: dict[str, bool] = {}
    paths = (f":(glob,icase)**/{name}" for name in names)
    for change in _with_renames(checkout, "--", *paths).changes:
        renamed.setdefault(change.path, False)
        if change.status == "R":
            renamed.setdefault(change.old_path, True)
    return sorted(path for path, gone in renamed.items() if not gone)


def versions(checkout: Checkout, place: str, tip: str | None = None) -> dict[str, list[str]]:
    """The blobs that each file at or under `place` has had up to a tip, newest first."""
    found: dict[str, list[str]] = {}
    if tip := tip or checkout.tip:
        asked = "--full-history", "--diff-merges=first-parent", "--no-renames", tip
        for change in logged_changes(checkout, *asked, "--", _literal(place)):
            if change.blob:
                found.setdefault(change.path, []).append(change.blob)
    return found


def moves(checkout: Checkout, *, staged: bool) -> list[Change]:
    """The committed or the staged renames and deletions of Markdown files, oldest first."""
    asked = "--diff-filter=RD", "--", *MARKDOWN
    if staged:
        return diff(checkout, "diff-index", "--cached", "-M", "HEAD", *asked)
    return _with_renames(checkout, *asked).changes[::-1]


def destinations(checkout: Checkout, place: str) -> set[str]:
    """Where the files at or under `place` went when they left it, only staged or committed."""
    if not checkout.tip:
        return set()
    if found := _arrivals(diff(checkout, "diff-index", "--cached", "-M", "HEAD", "--"), place):
        return found
    last = log(checkout, "-1", "--no-renames", "--diff-filter=D", "HEAD", "--", _literal(place))
    return _arrivals(logged_changes(checkout, "-1", "-M", last[0].id, "--") if last else [], place)


def files_at(checkout: Checkout, commit: str, *paths: str) -> dict[str, str]:
    """The blob of each of these paths, or of all."""
    listed = checkout.ask("ls-tree", "-rz", commit, "--", *map(_literal, paths)).split("\0")[:-1]
    entries = (entry.partition("\t") for entry in listed)
    return {path: about.split()[2] for about, _, path in entries}


def check_head(checkout: Checkout) -> None:
    """Raise unless HEAD names a commit. In a log, a lost branch looks like a new repository."""
    checkout.ask("log", "-1", "--format=%H")


def related(checkout: Checkout, commits: Collection[str]) -> Related:
    """Those of `commits` that share an ancestor with HEAD, as far as this clone can see."""
    if not commits:
        return Related(set(), set())
    walk = ("rev-list", "--ignore-missing", "--missing=allow-any")
    ancestors = set(checkout.ask(*walk, "HEAD", "--").split())
    oldest_first = (*walk, "--parents", "--topo-order", "--reverse", "--stdin")
    joined = set(ancestors)
    for line in checkout.ask(*oldest_first, stdin=_lines(commits)).splitlines():
        commit, *parents = line.split()
        if not joined.isdisjoint(parents):
            joined.add(commit)
    return Related(ancestors.intersection(commits), joined.intersection(commits))


def missing(checkout: Checkout, objects: Collection[str]) -> set[str]:
    """Those that this clone lacks. `cat-file` would fail at the first that it may not fetch."""
    asked = "rev-list", "--objects", "--no-walk", "--ignore-missing", "--missing=allow-any"
    found = checkout.ask(*asked, "--stdin", stdin=_lines(objects)) if objects else ""
    return set(objects).difference(found.split())


def read_blobs(checkout: Checkout, blobs: Iterable[str]) -> dict[str, bytes]:
    wanted = list(dict.fromkeys(blobs))
    output = checkout.run("cat-file", "--batch", stdin=_lines(wanted)) if wanted else b""
    contents, at = {}, 0
    for blob in wanted:
        start = output.index(b"\n", at) + 1
        size = output[at:start].split()[-1]
        if not size.isdigit():
            message = f"git does not have the blob {blob}"
            raise GitError.at(checkout.top, message, "fetch the full history")
        contents[blob] = output[start : start + int(size)]
        at = start + int(size) + 1
    return contents


def is_blob(data: bytes, blob: str) -> bool:
    """Whether `data` is that blob's content, with or without the CRLF that a checkout may add."""
    from hashlib import sha1, sha256

    digest = sha1 if len(blob) == 40 else sha256
    forms = {data, data.replace(b"\r\n", b"\n")}
    return any(digest(b"blob %d\0%b" % (len(form), form)).hexdigest() == blob for form in forms)


def is_commit(text: str) -> bool:
    return re.fullmatch(r"[0-9a-f]{40}(?:[0-9a-f]{24})?", text) is not None


def _arrivals(changes: Sequence[Change], place: str) -> set[str]:
    left = [it for it in changes if PurePosixPath(it.old_path).is_relative_to(place)]
    # Git sees no rename in a file that was rewritten as it was moved.
    names = {os.path.basename(it.path) for it in left if it.status == "D"}
    added = {it.path for it in changes if it.status == "A" and os.path.basename(it.path) in names}
    return added | {it.path for it in left if it.status == "R"}


def _with_renames(checkout: Checkout, *arguments: str) -> Changes:
    """To find a rename with an edit, git reads blobs, which a partial clone may lack."""
    try:
        with checkout.of_its_history():
            return Changes(logged_changes(checkout, *_OF_HEAD, "-M", *arguments), cut=False)
    except GitError:
        disk.unrepeatable()
        return Changes(logged_changes(checkout, *_OF_HEAD, "-M100%", *arguments), cut=True)


def _parse(raw: str) -> list[Commit]:
    """The first has no id. It holds the changes of a plain diff."""
    commits, date = [Commit("", "", [], "", [])], ""
    fields = iter(raw.split("\0"))
    for field in filter(None, map(str.strip, fields)):
        if not field.startswith(":"):
            about, _, subject = field.partition("\n")
            id, date, day, *_ = about.split()
            date = date.replace("+00:00", "Z")  # git's releases differ here
            subject = os.fsencode(subject).decode(errors="replace")
            commits.append(Commit(id, day, re.findall(r"tag: ([^,\s]+)", about), subject, []))
            continue
        _, mode, old_blob, new_blob, status = field.split()
        old_path = next(fields)
        path = next(fields) if status[0] in "RC" else old_path
        blob = new_blob if mode.startswith("100") else None  # a link or a submodule has no text
        commit = commits[-1]
        commit.changes.append(Change(commit.id, date, status[0], blob, path, old_blob, old_path))
    return commits


def _literal(path: str) -> str:
    return f":(literal){path}"


def _lines(objects: Iterable[str]) -> list[str]:
    return [f"{name}\n" for name in objects]
