"""A repository and its checkouts. Each object asks git a question once, and only when needed."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from contextvars import ContextVar
from functools import cached_property

from graphmodel.files import disk, slashed
from graphmodel.files.disk import stamp
from graphmodel.files.paths import StrPath
from graphmodel.git import layout
from graphmodel.git.process import GitError, ask_once, run, unless_refused

_SETTINGS = r"^(core\.(bare|worktree|repositoryformatversion)|remote\..*\.url|url\..*\.insteadof)$"
_SCP = re.compile(r"(?![A-Za-z]:[/\\])([^/:]+):(?!//)(.*)")  # `host:path`, but no drive letter

_OF_COMMITS = (
    *("log", "rev-list", "rev-parse", "merge-base", "ls-tree", "diff-tree"),
    *("for-each-ref", "symbolic-ref", "tag"),
)

TRUNKS = ("main", "master", "trunk")

_with_noted_refs: ContextVar[set[str] | None] = ContextVar("with_noted_refs", default=None)


@contextmanager
def by_refs() -> Iterator[None]:
    """Here a checkout's refs are noted in place of the many questions that they decide."""
    token = _with_noted_refs.set(set())
    try:
        yield
    finally:
        _with_noted_refs.reset(token)


class Checkout:
    """A folder of checked-out files: a repository's main worktree, or a linked one."""

    def __init__(
        self, top: StrPath, git_folder: str | None = None, repository: Repository | None = None
    ) -> None:
        self.top = slashed.of(top)
        named = layout.git_folder_of(self.top) or slashed.join(top, layout.FOLDER)
        self.git_folder = git_folder or named
        common = layout.common_folder_of(self.git_folder)
        self.linked = common != self.git_folder
        self.repository = repository or Repository(common, None if self.linked else self.top)
        self._is_stale = named != self.git_folder  # it has moved along with its repository

    def run(self, *arguments: str, stdin: Iterable[str] = (), may_be_no: bool = False) -> bytes:
        tops = _with_noted_refs.get()
        if tops is None or arguments[0] not in _OF_COMMITS:
            return self._run(*arguments, stdin=stdin, may_be_no=may_be_no)
        if self.top not in tops:
            tops.add(self.top)
            self._note_refs()
        try:
            with disk.watching():
                return self._run(*arguments, stdin=stdin, may_be_no=may_be_no)
        except GitError:
            disk.unrepeatable()
            raise

    def _note_refs(self) -> None:
        """Looks that differ after any commit, branch, tag, switch or deeper fetch."""
        disk.is_missing(f"{self.repository.common}/shallow")
        if b"* " not in self._run("for-each-ref", "--format=%(HEAD) %(objectname) %(refname)"):
            self._run("rev-parse", "--quiet", "--verify", "HEAD", may_be_no=True)  # it is detached

    def _run(self, *arguments: str, stdin: Iterable[str] = (), may_be_no: bool = False) -> bytes:
        if self._is_stale:
            # Git checks who owns a repository only if it finds that itself.
            ask_once(self.repository.main or self.git_folder, "rev-parse")
            arguments = f"--git-dir={self.git_folder}", *arguments
        return run(self.top, *arguments, stdin=stdin, may_be_no=may_be_no)

    def ask(self, *arguments: str, stdin: Iterable[str] = (), may_be_no: bool = False) -> str:
        output = self.run(*arguments, stdin=stdin, may_be_no=may_be_no)
        return os.fsdecode(output).removesuffix("\n")

    @cached_property
    def branch(self) -> str | None:
        """None where HEAD is detached."""
        ref = self.ask("symbolic-ref", "--quiet", "HEAD", may_be_no=True)
        return ref.removeprefix("refs/heads/") or None

    @cached_property
    def tip(self) -> str | None:
        """The commit that is checked out. None before the first."""
        found = self.ask("rev-parse", "--quiet", "--verify", "HEAD", may_be_no=True)
        if not found:
            self.ask("symbolic-ref", "HEAD")  # which refuses if the branch is damaged, not new
        return found or None

    def of_its_history(self) -> AbstractContextManager[object]:
        """For a slow question that the commits decide: a whole clone's tip stands in for it."""
        with suppress(GitError):
            if self.tip and not self.repository.shallow:
                return disk.watching()
        return nullcontext()

    @property
    def reflog_stamp(self) -> object:
        """It changes whenever `tip` does, and takes no process. None if git keeps no such file."""
        return stamp(f"{self.git_folder}/logs/HEAD")

    @cached_property
    def commits(self) -> frozenset[str]:
        return frozenset(self.ask("rev-list", self.tip, "--").split() if self.tip else ())

    @cached_property
    def branches(self) -> dict[str, list[str]]:
        """By name, the tips of a branch here and at each remote."""
        tips: dict[str, list[str]] = {}
        shape = "--format=%(objectname) %(refname)"
        for line in self.ask("for-each-ref", shape, "refs/heads", "refs/remotes").splitlines():
            tip, _, ref = line.partition(" ")
            name = ref.split("/", 2 if ref.startswith("refs/heads/") else 3)[-1]
            tips.setdefault(name, []).append(tip)
        return tips

    def commit_named(self, name: str) -> str | None:
        """The full id of a commit, if this clone has it."""
        asked = "rev-parse", "--quiet", "--verify", "--end-of-options", f"{name}^{{commit}}"
        return self.ask(*asked, may_be_no=True) or None

    def contains(self, commit: str | None, tip: str | None = None) -> bool:
        """Whether that commit is `tip`, by default the checked-out one, or an ancestor of it."""
        tip = tip or self.tip
        if not (tip and commit and (commit := self.commit_named(commit))):
            return False
        return commit == tip or self.ask("merge-base", commit, tip, may_be_no=True) == commit


class Repository:
    """One git folder, with the worktrees that share it."""

    def __init__(self, common: str, main: str | None = None) -> None:
        self.common = common
        self._main = main

    @cached_property
    def main(self) -> str | None:
        """The main worktree. A bare repository has none."""
        with unless_refused():
            if self._settings.get("core.bare") == "true":
                return None
            if not self._main and (stated := self._settings.get("core.worktree")):  # a submodule
                return slashed.realpath(slashed.join(self.common, stated))
        folder, name = os.path.split(self.common)
        return self._main or (folder if name == layout.FOLDER else None)

    @property
    def home(self) -> str:
        """The path that ids are derived from, whichever worktree is read."""
        folder, name = os.path.split(self.common)
        if name == layout.FOLDER and self._main in (None, folder):  # bare or not, so ask nothing
            return folder
        return self.main or (folder if name.startswith(".") else self.common)

    @property
    def name(self) -> str:
        name = os.path.basename(self.home)
        return name.removesuffix(".git") if name.endswith(".git") and not self.main else name

    @cached_property
    def checkouts(self) -> list[Checkout]:
        """The main worktree first or, in a bare repository, the one on its default branch."""
        linked = [Checkout(*it, self) for it in layout.linked_worktrees(self.common, self.home)]
        if self.main:
            return [Checkout(self.main, self.common, self), *linked]
        with unless_refused():
            default = self._ask("symbolic-ref", "--quiet", "HEAD").strip()
            return sorted(linked, key=lambda it: f"refs/heads/{it.branch}" != default)
        return linked

    @cached_property
    def remote(self) -> str | None:
        """`host/owner/name` however it is reached, or the real path of a remote on this machine."""
        keys = "remote.origin.url", *(it for it in self._settings if it.startswith("remote."))
        if not (key := next(filter(self._settings.get, keys), None)):
            return None
        url, name = self._settings[key], key.removeprefix("remote.").removesuffix(".url")
        if any(it.startswith("url.") for it in self._settings):
            # By its name, since a question may be stored, and a URL may hold a token.
            url = self._ask("ls-remote", "--get-url", "--", name).strip()
        return _normalized(url, self.home)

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

    def assume(self, origin: str | None) -> None:
        """Take an earlier answer in place of one that git refuses. None means no remote."""
        self.remote, self.origin = origin, origin or self.home

    @cached_property
    def birth(self) -> tuple[int, int, int]:
        return layout.birth_of(self.common)

    @property
    def shallow(self) -> bool:
        return layout.is_shallow(self.common)

    @cached_property
    def first_commits(self) -> list[str]:
        if not (tips := [checkout.tip for checkout in self.checkouts if checkout.tip]):
            return []
        return sorted(self.checkouts[0].ask("rev-list", "--max-parents=0", *tips, "--").split())

    def contains(self, commit: str | None) -> bool:
        """A shallow clone of a folder on this machine has the history of that folder."""
        is_local = self.shallow and os.path.isabs(self.origin)
        source = repository_at(self.origin) if is_local else None
        checkouts = (*self.checkouts, *(source.checkouts if source else ()))
        return any(checkout.contains(commit) for checkout in checkouts)

    @cached_property
    def _settings(self) -> dict[str, str]:
        """One process answers all that an idle sync needs. A remote's first URL counts."""
        listed = self._ask("config", "-z", "--type=bool-or-str", "--get-regexp", _SETTINGS)
        settings: dict[str, str] = {}
        for entry in listed.split("\0")[:-1]:
            key, _, value = entry.partition("\n")
            if not (key.startswith("remote.") and key in settings):
                settings[key] = value
        if "core.repositoryformatversion" not in settings:
            self._ask("rev-parse")  # `config` passes over a repository that git cannot read
        return settings

    def _ask(self, *arguments: str) -> str:
        """For settings and names only: git does not check who owns a folder that it is given."""
        folder = self.common.removesuffix(f"/{layout.FOLDER}") or self.common
        return ask_once(folder, f"--git-dir={self.common}", *arguments, may_be_no=True)


def checkout_at(top: StrPath) -> Checkout | None:
    """None unless a checkout starts at `top`, and leads to a repository."""
    checkout = Checkout(top)
    return checkout if layout.is_git_folder(checkout.git_folder) else None


def repository_at(path: str) -> Repository | None:
    """By a worktree, or by the path of a bare repository or a git folder."""
    if checkout := checkout_at(path):
        return checkout.repository
    return Repository(path) if layout.is_git_folder(path) else None


def in_main_worktree(path: str) -> str:
    """Where a path in a linked worktree is in the main one. Any other path stays as it is."""
    top = layout.top_of(path)
    if top and (checkout := checkout_at(top)) and checkout.linked:
        return checkout.repository.home + path[len(top) :]
    return path


def _normalized(url: str, home: str) -> str:
    from urllib.parse import unquote, urlsplit

    if url.startswith("file://"):
        url = unquote(url.removeprefix("file://"))
    elif scp := _SCP.fullmatch(url):
        url = f"ssh://{scp[1]}/{scp[2]}"
    with suppress(ValueError):  # a bracket that is not closed
        if host := (parts := urlsplit(url)).hostname:
            path = parts.path.strip("/").lower().removesuffix(".git")
            return f"{host.removeprefix('www.').removeprefix('ssh.')}/{path}"
    return slashed.realpath(slashed.join(home, os.path.expanduser(url)))
