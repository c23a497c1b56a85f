"""What git says of the checkout that a briefing is for. Only commits count, never working files."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from graphmodel import git
from graphmodel.answers.timeline import RecalledHandoff
from graphmodel.diagnostics import GraphModelError
from graphmodel.files.text import read_bytes
from graphmodel.handoffs.metadata.dates import instant

MOST_COMMITS = 2_000  # whose files are read

_PATH = re.compile(
    r"(?<![\w./-])(?:[\w.@+-]+/)*[\w+-][\w.+-]*\.[A-Za-z]\w{0,7}\b(?![/(])", re.ASCII
)


class Commit(NamedTuple):
    day: str
    tags: list[str]
    files: list[str]


class Since(NamedTuple):
    commits: list[Commit]  # the newest first, without the one that added the note
    total: int
    holds_named: bool  # HEAD has the commit that the note names


class Checkout:
    """A question that git cannot answer has an empty answer."""

    def __init__(self, top: Path) -> None:
        self.top = top

    @staticmethod
    def of(folder: str) -> Checkout | None:
        top = git.work_tree(folder) if os.path.lexists(folder) else None
        found = top and Checkout(top)
        return found if found and found.files else None

    def ask(self, *arguments: str) -> str:
        try:
            return git.run(self.top, arguments).decode(errors="replace").strip()
        except GraphModelError:
            return ""

    @cached_property
    def branch(self) -> str:
        return self.ask("symbolic-ref", "--short", "-q", "HEAD")

    @cached_property
    def files(self) -> dict[str, str]:
        """Of HEAD, each with its blob."""
        entries = (it.partition("\t") for it in self.ask("ls-tree", "-rz", "HEAD").split("\0"))
        return {path: entry.split()[-1] for entry, _, path in entries if path}

    @cached_property
    def _tips(self) -> dict[str, list[str]]:
        tips: dict[str, list[str]] = {}
        for ref in self._refs():
            name = ref.split("/", 2 if ref.startswith("refs/heads/") else 3)[-1]
            tips.setdefault(name, []).append(ref)
        return tips

    @cached_property
    def _merged(self) -> set[str]:
        return set(self._refs("--merged=HEAD"))

    def _refs(self, *options: str) -> list[str]:
        asked = ("for-each-ref", "--format=%(refname)", *options, "refs/heads", "refs/remotes")
        return self.ask(*asked).split()

    def has_merged(self, branch: str) -> bool | None:
        """Whether HEAD holds all of that branch. None if there is no such branch."""
        refs = self._tips.get(branch)
        return refs[0] in self._merged if refs else None

    def distance(self, branch: str) -> int:
        """How many commits HEAD has made since it parted from the branch."""
        return int(self.ask("rev-list", "--count", f"{self._tips[branch][0]}..HEAD", "--") or 0)

    def path_of(self, handoff: RecalledHandoff) -> str:
        top = git.work_tree(handoff.folder) or self.top
        return Path(os.path.relpath(handoff.location, top)).as_posix()

    def holds(self, handoff: RecalledHandoff) -> bool:
        """Whether HEAD has the note, as it now is."""
        if handoff.commit:
            return self._ancestor(handoff.commit) is not None
        blob = self.files.get(self.path_of(handoff))
        try:
            return blob is not None and git.is_blob(read_bytes(handoff.location), blob)
        except GraphModelError:
            return False

    def since(self, handoff: RecalledHandoff, named: str | None) -> Since | None:
        """After the commit that its header names, else after its own, else after its date."""
        path = self.path_of(handoff)
        base = own_commit = named and self._ancestor(named)
        if not base and self.holds(handoff):
            base = handoff.commit or self._last_edit(path)
        if base:
            walk = [f"{base}..HEAD"]
        elif handoff.date:
            # A day alone does not say which of its commits came later, so none of them counts.
            moment = f"{handoff.date}T23:59:59" if len(handoff.date) == 10 else handoff.date
            walk = [f"--since={instant(moment)[:19]}Z", "HEAD"]
        else:
            return None
        commits = list(self._log(f"--max-count={MOST_COMMITS}", *walk))
        total = len(commits)
        if total == MOST_COMMITS:
            total = int(self.ask("rev-list", "--count", *walk, "--") or total)
        is_past_own = base and base == handoff.commit
        own = next((it for it in reversed(commits) if path in it.files and not is_past_own), None)
        later = [it._replace(files=[]) if it is own else it for it in commits]
        return Since(later, total - (own is not None and total == 1), bool(own_commit))

    def deleted_since(self, day: str | None) -> set[str]:
        """The paths that commits deleted, where HEAD has no file of the same name."""
        walk = [f"--since={day}T00:00:00Z"] if day and len(day) == 10 else []
        log = self._log("--diff-filter=D", f"--max-count={MOST_COMMITS}", *walk, "HEAD")
        names = set(map(posixpath.basename, self.files))
        return {f for commit in log for f in commit.files if posixpath.basename(f) not in names}

    def _last_edit(self, path: str) -> str:
        """Moving a note to an archive does not make it newer."""
        edits = ("--follow", "-M100%", "--diff-filter=AM", "--format=%H", "-s", "-1")
        return self.ask("log", *edits, "HEAD", "--", f":(literal){path}")

    def _ancestor(self, commit: str) -> str | None:
        found = self.ask("merge-base", "--end-of-options", commit, "HEAD")
        return found if found.startswith(commit) else None

    def _log(self, *arguments: str) -> Iterator[Commit]:
        shape = ("--format=%x01%cs %D", "--decorate-refs=refs/tags", "--decorate=short")
        said = self.ask("log", *shape, "--name-only", "--no-renames", "-z", *arguments, "--")
        for entry in said.split("\x01")[1:]:
            head, *files = (field.strip() for field in entry.split("\0"))
            yield Commit(head[:10], re.findall(r"tag: ([^,\s]+)", head), list(filter(None, files)))


class Paths:
    """Files of the repository, found by any tail that a note may write for them."""

    def __init__(self, paths: Collection[str]) -> None:
        self._by_name: dict[str, list[str]] = {}
        for path in sorted(paths):
            self._by_name.setdefault(posixpath.basename(path), []).append(path)

    def named_in(self, text: str) -> Sequence[str]:
        """A name that fits several files counts for none."""
        found: list[str] = []
        for written in _PATH.findall(text) if self._by_name else ():
            tail = "/" + written.removeprefix("./")
            alike = self._by_name.get(posixpath.basename(written), ())
            fitting = [path for path in alike if f"/{path}".endswith(tail)]
            found += [tail[1:]] if tail[1:] in fitting else fitting * (len(fitting) == 1)
        return list(dict.fromkeys(found))
