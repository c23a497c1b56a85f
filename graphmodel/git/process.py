"""The one place that starts git. Its exit code decides; its messages are only shown."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, Span, warning
from graphmodel.files import disk

# A repository's own configuration can name programs to run; none of them is needed here.
_GIT = (
    *("git", "--no-pager", "--no-optional-locks", "--no-replace-objects"),
    *("-c", "core.fsmonitor=false", "-c", "log.showSignature=false", "-c", "log.showRoot=true"),
    *("-c", "log.follow=false", "-c", "diff.relative=false", "-c", "diff.orderFile=/dev/null"),
)
# Git gives a hook variables that describe the running command. Only the user's own are passed on.
_USERS_OWN = (
    *("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM"),
    *("GIT_CONFIG_COUNT", "GIT_CONFIG_KEY_", "GIT_CONFIG_VALUE_", "GIT_TEST_"),
)


class GitError(GraphModelError):
    """Git is missing, or refused a question."""

    @classmethod
    def at(cls, folder: str, message: str, hint: str) -> GitError:
        return cls([Diagnostic(Code.GIT, message, Span(folder), hint)])

    def as_warning(self) -> Diagnostic:
        fault = self.diagnostics[0]
        message = f"{fault.message}; only its working files were read, and stored history is kept"
        return warning(Code.GIT, message, fault.span, fault.hint)


class Session:
    """One pass over some repositories, during which their settings are taken not to change."""

    def __init__(self) -> None:
        self.answers: dict[tuple[str, ...], str] = {}
        self.refusals: list[GitError] = []

    def warnings(self, beside: Iterable[Diagnostic]) -> list[Diagnostic]:
        """One for each folder where the work went on without an answer, unless it has one."""
        told = {it.span for it in beside if it.code is Code.GIT}
        first = {it.span: it for it in map(GitError.as_warning, reversed(self.refusals))}
        untold = [it for span, it in first.items() if span not in told]
        if untold and not is_installed():
            message = "git is not installed, so branches, remotes and tracked files are not known"
            return [Diagnostic(Code.GIT, message, severity="note")]
        return untold


_session: ContextVar[Session | None] = ContextVar("session", default=None)


@contextmanager
def session() -> Iterator[Session]:
    token = _session.set(current := Session())
    try:
        yield current
    finally:
        _session.reset(token)


@contextmanager
def unless_refused() -> Iterator[None]:
    """Leave the block if git refuses. The session keeps the refusal, to tell the user."""
    try:
        yield
    except GitError as refusal:
        if current := _session.get():
            current.refusals.append(refusal)


def is_installed() -> bool:
    from shutil import which

    return which("git") is not None


def run(folder: str, *arguments: str, stdin: Iterable[str] = (), may_be_no: bool = False) -> bytes:
    """With `may_be_no`, exit code 1 is an answer: git found nothing."""
    code, output, complaint = _git(json.dumps([folder, "".join(stdin), *arguments]))
    if code is None:
        raise GitError.at(folder, f"git cannot be run: {complaint}", "install git 2.31 or newer")
    if code and not (may_be_no and code == 1):
        raise _refusal(folder, complaint)
    return output


@disk.question
def _git(asked: str) -> tuple[int | None, bytes, str]:
    import subprocess

    folder, stdin, *arguments = json.loads(asked)
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or name.startswith(_USERS_OWN)
    }
    # A partial clone would otherwise fetch what it lacks, through a configured transport.
    environment |= {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "LC_ALL": "C"}
    environment["GIT_CEILING_DIRECTORIES"] = os.path.dirname(folder)
    command, data = [*_GIT, *arguments], os.fsencode(stdin)
    try:
        done = subprocess.run(command, cwd=folder, env=environment, input=data, capture_output=True)
    except OSError as cause:
        return None, b"", str(cause.strerror)
    return done.returncode, done.stdout, done.stderr.decode(errors="replace")


def ask_once(folder: str, *arguments: str, may_be_no: bool = False) -> str:
    """For a question about settings, which a session asks only once."""
    answers = (_session.get() or Session()).answers
    if (key := (folder, *arguments)) not in answers:
        answers[key] = os.fsdecode(run(folder, *arguments, may_be_no=may_be_no))
    return answers[key]


def _refusal(folder: str, stderr: str) -> GitError:
    """Git's first line is the cause. The rest is its advice, such as on `safe.directory`."""
    cause, *rest = [line.strip() for line in stderr.splitlines() if line.strip()] or [""]
    hint = "check that `git log` works there, with git 2.31 or newer"
    if rest:
        hint = f"git says: {' '.join(list(dict.fromkeys(rest))[:8])}"
    return GitError.at(folder, f"git cannot read the history: {cause}", hint)
