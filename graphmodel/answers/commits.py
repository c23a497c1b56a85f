"""What git knows of a handoff: its commits, its branch, and how far the work has moved on."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from graphmodel import git
from graphmodel.answers.timeline import Holding, RecalledHandoff
from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, warning
from graphmodel.files import slashed
from graphmodel.files.text import read_bytes
from graphmodel.handoffs.metadata.dates import instant
from graphmodel.handoffs.order import NEVER

TRUNKS = ("main", "master", "trunk")

_MOST_FOLLOWED = 50
_GLOB = re.compile(r"[*?\[\\]")
_REF = re.compile(r"^(\w+) refs/(?:heads|remotes/[^/]+)/(.+)$", re.MULTILINE)


class Commit(NamedTuple):
    moment: str
    place: int  # in the log, for commits of one second


class Committed(NamedTuple):
    added: Commit
    changed: Commit


_UNCOMMITTED = Commit(NEVER, 0)


def commits_since(handoff: RecalledHandoff) -> int | None:
    """After the commit that holds it, or else after its date. None without the repository."""
    if (repository := _repository(handoff)) is None:
        return None

    def ask(*arguments: str) -> str:
        return git.run(repository, arguments).decode(errors="replace").strip()

    def holding(path: str) -> str | None:
        """The last commit of the file, unless it has been rewritten since."""
        last = ask("rev-list", "-1", "HEAD", "--", f":(literal){path}")
        entry = last and ask("ls-tree", last, "--", f":(literal){path}")
        return (
            last if entry and git.is_blob(read_bytes(handoff.location), entry.split()[2]) else None
        )

    try:
        if commit := handoff.commit or holding(slashed.relpath(handoff.location, repository)):
            return int(ask("rev-list", "--count", "--end-of-options", f"{commit}..HEAD", "--"))
        if not handoff.date:
            return None
        # A day alone does not say which of its commits came later, so none of them counts.
        moment = f"{handoff.date}T23:59:59" if len(handoff.date) == 10 else handoff.date
        return int(ask("rev-list", "--count", f"--since={instant(moment)[:19]}Z", "HEAD", "--"))
    except GraphModelError:  # no git, no commit yet, or a history that was rewritten
        return None


def missing_git(holdings: Iterable[Holding]) -> list[Diagnostic]:
    """A warning if a repository is here and git is not, as in a bare container."""
    from shutil import which

    if which("git") or not any(map(_repository, holdings)):
        return []
    message = "git is not installed, so the commits since a note are not known"
    return [warning(Code.GIT, message, None, "install git 2.31 or newer")]


def additions(handoffs: Sequence[RecalledHandoff]) -> dict[RecalledHandoff, Committed] | None:
    """When handoffs of one collection were committed, across renames. None without git."""
    repository = _repository(handoffs[0])
    if repository is None or not all(os.path.lexists(handoff.location) for handoff in handoffs):
        return None
    paths = {slashed.relpath(handoff.location, repository): handoff for handoff in handoffs}
    # By name too, so that a move from another folder is seen as one.
    names = {_GLOB.sub(r"\\\g<0>", os.path.basename(path)) for path in paths}
    specs = [f":(literal){slashed.relpath(handoffs[0].folder, repository)}"]
    specs += (f":(glob)**/{name}" for name in sorted(names)[:_MOST_FOLLOWED])
    try:
        changes = git.changes_under(repository, specs)
    except GraphModelError:
        return None
    known = dict.fromkeys(handoffs, Committed(_UNCOMMITTED, _UNCOMMITTED))
    places: dict[str, int] = {}
    for change in changes:  # the newest first
        place = places.setdefault(change.commit, -len(places))
        if not (handoff := paths.pop(change.path, None)):
            continue
        commit, changed = Commit(instant(change.date), place), known[handoff].changed
        if change.status != "R" and changed == _UNCOMMITTED:
            changed = commit
        known[handoff] = Committed(commit, changed)
        if change.status in "MRT":
            paths[change.old_path] = handoff
    return known if places else None


def merged_branches(handoff: RecalledHandoff) -> dict[str, bool | None] | None:
    """For each branch but the trunk, whether it is merged into the trunk. None without one.

    A branch at the trunk's own commit has None: it is just merged, or just begun.
    """
    if (repository := _repository(handoff)) is None:
        return None

    def tips(*options: str) -> list[tuple[str, str]]:
        arguments = ("for-each-ref", "--format=%(objectname) %(refname)", *options)
        said = git.run(repository, (*arguments, "refs/heads", "refs/remotes"))
        return [(match[2], match[1]) for match in _REF.finditer(said.decode(errors="replace"))]

    try:
        every = tips()
        trunk = {commit for name, commit in every if name in TRUNKS}
        if not trunk:
            return None
        merged = set(tips(*(f"--merged={commit}" for commit in sorted(trunk))))
    except GraphModelError:
        return None
    states: dict[str, bool | None] = {}
    for name, commit in every:
        # One unmerged copy of a branch, local or remote, makes it unmerged.
        if name not in (*TRUNKS, "HEAD") and states.get(name) is not False:
            states[name] = None if commit in trunk else (name, commit) in merged
    return states


def _repository(handoff: RecalledHandoff | Holding) -> Path | None:
    return git.work_tree(handoff.folder) if os.path.lexists(handoff.folder) else None
