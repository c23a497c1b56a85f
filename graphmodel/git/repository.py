"""A git repository and its checkouts.

Where things are is read from the files in `.git`, which costs no process. Only questions about
history run git. Where git cannot answer one, the answer is empty: it then proves nothing.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from graphmodel import git
from graphmodel.diagnostics import GraphModelError
from graphmodel.files import slashed

_SECTION = re.compile(r'\s*\[\s*([\w.-]+)(?:\s+"(.*)")?\s*\]')
_SETTING = re.compile(r'\s*([\w-]+)\s*=\s*(?:"(.*)"|(.*?))\s*(?:\s[#;].*)?$')
_URL = re.compile(r"[a-z][\w+.-]*://(?:[^/]*@)?([^/:]+)(?::\d*)?/(.*)", re.IGNORECASE)
_SCP = re.compile(r"(?![A-Za-z]:[/\\])(?:[^/]*@)?([^/:]+):(.*)")  # but no drive letter
_COMMIT = re.compile(r"[0-9a-f]{40}(?:[0-9a-f]{24})?")


@dataclass(frozen=True)
class Checkout:
    """A folder of checked-out files: a repository's main worktree, or a linked one."""

    top: str
    git_folder: str
    repository: Repository

    @property
    def linked(self) -> bool:
        return self.git_folder != self.repository.common

    @cached_property
    def branch(self) -> str | None:
        """None where HEAD is detached."""
        return _branch(self.git_folder)

    @cached_property
    def tip(self) -> str | None:
        """The commit that is checked out. None before the first."""
        common, commit = self.repository.common, _text(f"{self.git_folder}/HEAD")
        if os.path.isdir(f"{common}/reftable"):
            commit = self.repository.ask("--git-dir", self.git_folder, "rev-parse", "HEAD").strip()
        elif self.branch and not (commit := _text(f"{common}/refs/heads/{self.branch}")):
            packed = _text(f"{common}/packed-refs").split("\n")
            ending = f" refs/heads/{self.branch}"
            commit = next((line.split()[0] for line in packed if line.endswith(ending)), "")
        return commit if _COMMIT.fullmatch(commit) else None

    @cached_property
    def commits(self) -> frozenset[str]:
        return frozenset(
            self.repository.ask("rev-list", self.tip, "--").split() if self.tip else ()
        )

    def contains(self, commit: str | None) -> bool:
        """Whether that commit is the tip or one of its ancestors."""
        if not (self.tip and commit and _COMMIT.fullmatch(commit)):
            return False
        return (
            commit == self.tip
            or self.repository.ask("merge-base", commit, self.tip).strip() == commit
        )

    def versions(self, place: str) -> dict[str, list[str]]:
        """The blobs that each file at or under `place` has had up to the tip, newest first."""
        found: dict[str, list[str]] = {}
        if self.tip:
            log = ("log", "--format=", "--full-history", "--diff-merges=first-parent", self.tip)
            for blob, _, path in self._changes(*log, "--no-renames", within=place):
                if blob.strip("0"):
                    found.setdefault(path, []).append(blob)
        return found

    def destinations(self, place: str) -> set[str]:
        """Where the files at or under `place` went when they left it, committed or only staged."""
        if not self.tip:
            return set()
        last = self.repository.ask(
            *("log", "-1", "--format=%H", "--no-renames", "--diff-filter=D", self.tip),
            *("--", f":(literal){place}"),
        ).strip()
        staged = ("--git-dir", self.git_folder, "diff-index", "--cached", "-M", self.tip)
        for arguments in (staged, ("diff-tree", "-r", "--no-commit-id", "-M", last)):
            changes = list(self._changes(*arguments)) if arguments[-1] else []
            left = [
                (blob, old, new)
                for blob, old, new in changes
                if old and Path(old).is_relative_to(place)
            ]
            found = {new for _, old, new in left if new != old}
            # Git sees no rename in a file that was rewritten as it was moved.
            names = {os.path.basename(old) for blob, old, _ in left if not blob.strip("0")}
            found |= {new for _, old, new in changes if not old and os.path.basename(new) in names}
            if found:
                return found
        return set()

    def _changes(self, *arguments: str, within: str = ".") -> Iterator[tuple[str, str, str]]:
        """The new blob, the old path (empty for an added file) and the new path of each change."""
        paths = () if within == "." else (f":(literal){within}",)
        output = self.repository.ask(*arguments, "--raw", "--no-abbrev", "-z", "--", *paths)
        fields = iter(output.split("\0"))
        for field in fields:
            if field.lstrip().startswith(":"):
                blob, status = field.split()[3:]
                old = next(fields)
                new = next(fields) if status[0] in "RC" else old
                yield blob, "" if status[0] in "AC" else old, new


class Repository:
    """One `.git` folder, with the worktrees that share it."""

    def __init__(self, common: str, main: str | None) -> None:
        self.common = common
        self._main = main

    @cached_property
    def main(self) -> str | None:
        """The main worktree. A bare repository has none."""
        if self._config.get("core..bare", "").lower() == "true":
            return None
        if self._main:
            return self._main
        if stated := self._config.get("core..worktree"):  # as in a submodule
            return slashed.realpath(slashed.join(self.common, stated))
        folder, name = os.path.split(self.common)
        return folder if name == ".git" else None

    @property
    def home(self) -> str:
        """The path that ids are derived from, whichever worktree is read."""
        folder, name = os.path.split(self.common)
        return self.main or (folder if name.startswith(".") else self.common)

    @property
    def name(self) -> str:
        name = os.path.basename(self.home)
        return name if self.main else name.removesuffix(".git")

    @cached_property
    def checkouts(self) -> list[Checkout]:
        """The main worktree first or, in a bare repository, the one on its default branch."""
        found = [Checkout(self.main, self.common, self)] if self.main else []
        with suppress(OSError):
            for name in sorted(os.listdir(f"{self.common}/worktrees")):
                git_folder = f"{self.common}/worktrees/{name}"
                if top := self._linked_top(git_folder):
                    found.append(Checkout(top, git_folder, self))
        if not self.main:
            found.sort(key=lambda checkout: checkout.branch != _branch(self.common))
        return found

    @cached_property
    def remote(self) -> str | None:
        """`host/owner/name` however it is reached, or the real path of a remote on this machine."""
        urls = (url for key, url in self._config.items() if re.fullmatch(r"remote\..*\.url", key))
        if not (url := self._config.get("remote.origin.url") or next(urls, None)):
            return None
        if url.startswith("file://"):
            url = unquote(url.removeprefix("file://"))
        elif match := _URL.fullmatch(url) or _SCP.fullmatch(url):
            host = match[1].lower().removeprefix("www.").removeprefix("ssh.")
            return f"{host}/{match[2].strip('/').lower().removesuffix('.git')}"
        return slashed.realpath(slashed.join(self.home, os.path.expanduser(url)))

    @cached_property
    def origin(self) -> str:
        """What all clones of one repository have in common: the end of their chain of remotes."""
        chain = [self]
        while (remote := chain[-1].remote) and os.path.isabs(remote):
            source = repository_at(remote) or repository_at(f"{remote}.git")
            if source is None:
                break
            homes = [each.home for each in chain]
            if source.home in homes:  # they are each other's remotes
                return min(homes[homes.index(source.home) :])
            chain.append(source)
        return chain[-1].remote or chain[-1].home

    @cached_property
    def birth(self) -> tuple[int, int, int]:
        return git.birth_of(self.common)

    @property
    def shallow(self) -> bool:
        return os.path.exists(f"{self.common}/shallow")

    @cached_property
    def first_commits(self) -> list[str]:
        tips = [checkout.tip for checkout in self.checkouts if checkout.tip]
        return sorted(self.ask("rev-list", "--max-parents=0", *tips, "--").split()) if tips else []

    def contains(self, commit: str | None) -> bool:
        """A shallow clone of a folder on this machine has the history of that folder."""
        is_local = self.shallow and os.path.isabs(self.origin)
        source = repository_at(self.origin) if is_local else None
        checkouts = (*self.checkouts, *(source.checkouts if source else ()))
        return any(checkout.contains(commit) for checkout in checkouts)

    def ask(self, *arguments: str) -> str:
        with suppress(GraphModelError):
            return os.fsdecode(git.run(Path(self.main or self.common), arguments))
        return ""

    def _linked_top(self, git_folder: str) -> str | None:
        recorded = slashed.realpath(slashed.join(git_folder, _text(f"{git_folder}/gitdir")))
        parts = os.path.dirname(recorded).split("/")
        # Until `git worktree repair`, one that moved along with its repository has its old path.
        around = (self.home, os.path.dirname(self.home))
        moved = (slashed.join(base, *parts[at:]) for at in range(1, len(parts)) for base in around)
        for top in ("/".join(parts), *moved):
            named = _git_folder(top)
            if named == git_folder:
                return top
            stale = named and not os.path.isdir(named)
            if named and stale and named.split("/")[-2:] == git_folder.split("/")[-2:]:
                return top
        return None

    @cached_property
    def _config(self) -> dict[str, str]:
        """By `section.subsection.name`, the first value of each."""
        values: dict[str, str] = {}
        section = ""
        for line in _text(f"{self.common}/config").splitlines():
            if match := _SECTION.match(line):
                section = f"{match[1].lower()}.{match[2] or ''}"
            elif match := _SETTING.match(line):
                values.setdefault(f"{section}.{match[1].lower()}", match[2] or match[3] or "")
        return values


def checkout_at(top: str) -> Checkout | None:
    """None unless `top` holds a `.git` that leads to a repository."""
    git_folder = _git_folder(top)
    if not git_folder or not os.path.isfile(f"{git_folder}/HEAD"):
        return None
    if common := _text(f"{git_folder}/commondir"):
        common = slashed.realpath(slashed.join(git_folder, common))
        return Checkout(top, git_folder, Repository(common, None))
    return Checkout(top, git_folder, Repository(git_folder, top))


def repository_at(path: str) -> Repository | None:
    """By a worktree, or by a bare repository's or `.git` folder's own path."""
    if checkout := checkout_at(path):
        return checkout.repository
    return Repository(path, None) if os.path.isfile(f"{path}/HEAD") else None


def is_orphan(top: str) -> bool:
    """Whether this is a linked worktree whose repository has moved or gone."""
    git_folder = _git_folder(top)
    return bool(git_folder and "/worktrees/" in git_folder and not os.path.isdir(git_folder))


def in_main_worktree(path: str, top: str) -> str:
    """Where `path`, which is in the checkout `top`, is in the repository's main worktree."""
    checkout = checkout_at(top) if os.path.isfile(f"{top}/.git") else None
    return checkout.repository.home + path[len(top) :] if checkout and checkout.linked else path


def is_commit(text: str) -> bool:
    return _COMMIT.fullmatch(text) is not None


def _git_folder(top: str) -> str | None:
    marker = slashed.join(top, ".git")
    if os.path.isdir(marker):
        return slashed.realpath(marker)
    label, _, path = _text(marker).partition(": ")
    return slashed.realpath(slashed.join(top, path)) if label == "gitdir" else None


def _branch(git_folder: str) -> str | None:
    _, found, name = _text(f"{git_folder}/HEAD").partition("refs/heads/")
    return name if found and name != ".invalid" else None


def _text(path: str) -> str:
    with suppress(OSError), open(path, "rb") as file:
        return os.fsdecode(file.read()).strip().replace("\0", "")
    return ""
