"""What is asked of git: a file's revisions, the files that once were, blobs, what it ignores."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, Span, error, warning
from graphmodel.files import slashed

# A repository's own configuration can name programs to run; none of them is needed here.
_GIT = (
    *("git", "--no-pager", "--no-optional-locks", "--no-replace-objects"),
    *("-c", "core.fsmonitor=false", "-c", "log.showSignature=false", "-c", "log.showRoot=true"),
    *("-c", "log.follow=false", "-c", "diff.relative=false", "-c", "diff.orderFile=/dev/null"),
)
_LOG = (
    *("log", "--no-ext-diff", "--no-textconv", "--no-color", "--no-notes", "--encoding=UTF-8"),
    *("--raw", "--no-abbrev", "-z", "--topo-order", "--diff-merges=first-parent"),
    *("--format=%H %aI", "--ignore-missing", "HEAD"),
)
# Git gives a hook variables that describe the running command. Only the user's own are passed on.
_USERS_OWN = (
    *("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM"),
    *("GIT_CONFIG_COUNT", "GIT_CONFIG_KEY_", "GIT_CONFIG_VALUE_", "GIT_TEST_"),
)
_WENT_ON = "; only its working files were read, and stored history is kept"


class Change(NamedTuple):
    commit: str
    date: str  # the author's, which a rebase keeps
    status: str
    blob: str | None  # None: the commit deleted the file
    path: str
    old_path: str


class Log(NamedTuple):
    changes: list[Change]
    cut: bool  # git lacks the blobs by which it follows a file that was renamed and edited


class Related(NamedTuple):
    ancestors: set[str]  # of HEAD, itself included
    all: set[str]  # also those that branch off from one


def work_tree(folder: str) -> Path | None:
    """The nearest folder, from `folder` upwards, that holds `.git`."""
    while not os.path.lexists(os.path.join(folder, ".git")):
        folder, name = os.path.split(folder)
        if not name:
            return None
    return Path(folder)


def birth_of(git_folder: str) -> tuple[int, int, int]:
    """When it was made. A move within a disk keeps this; a copy or a clone has its own."""
    for name in ("description", "info/exclude", "objects"):  # git writes the first two once
        with suppress(OSError):
            status = os.stat(f"{git_folder}/{name}")
            return status.st_mtime_ns, status.st_ctime_ns, status.st_ino
    return 0, 0, 0


def changes(repository: Path, path: str) -> Log:
    """Each commit that changed the file's content or deleted it, oldest first, across renames."""
    log, cut = _log_of_renames(repository, "--follow", "--", f":(literal){path}")
    found = []
    for change in log:
        found.append(change)
        if change.status == "C":  # earlier commits belong to the file that it was copied from
            break
    kept: list[Change] = []
    for change in reversed(found):
        if change.blob != (kept[-1].blob if kept else None):
            kept.append(change)
    return Log(kept, cut)


def paths_ever(repository: Path, names: Sequence[str]) -> list[str]:
    """Every path with one of these file names, except those that were last renamed to another."""
    renamed: dict[str, bool] = {}
    log, _ = _log_of_renames(repository, "--", *(f":(glob,icase)**/{name}" for name in names))
    for change in log:
        renamed.setdefault(change.path, False)
        if change.status == "R":
            renamed.setdefault(change.old_path, True)
    return sorted(path for path, gone in renamed.items() if not gone)


def files_at(repository: Path, commit: str) -> dict[str, str]:
    """The blob of each path."""
    listed = os.fsdecode(run(repository, ("ls-tree", "-r", "-z", commit))).split("\0")[:-1]
    entries = (entry.partition("\t") for entry in listed)
    return {path: about.split()[2] for about, _, path in entries}


def is_shallow(repository: Path) -> bool:
    return run(repository, ("rev-parse", "--is-shallow-repository")).strip() == b"true"


def check_head(repository: Path, *, may_be_new: bool) -> None:
    """Raise if HEAD names no commit. To `changes`, a lost branch looks like a new repository."""
    try:
        run(repository, ("log", "-1", "--format=%H"))
    except GraphModelError as cause:
        if not (may_be_new and "does not have any commits yet" in cause.diagnostics[0].message):
            raise


def missing(repository: Path, objects: Collection[str]) -> set[str]:
    """Those that this clone lacks. `cat-file` would fail at the first that it may not fetch."""
    asking = ("rev-list", "--objects", "--no-walk", "--ignore-missing", "--missing=allow-any")
    found = run(repository, (*asking, "--stdin"), _lines(objects)) if objects else b""
    return set(objects).difference(found.decode().split())


def related(repository: Path, commits: Collection[str]) -> Related:
    """Those of `commits` that share an ancestor with HEAD, as far as this clone can see."""
    if not commits:
        return Related(set(), set())
    walk = ("rev-list", "--ignore-missing", "--missing=allow-any")
    ancestors = set(run(repository, (*walk, "HEAD", "--")).decode().split())
    oldest_first = (*walk, "--parents", "--topo-order", "--reverse", "--stdin")
    joined = set(ancestors)
    for line in run(repository, oldest_first, _lines(commits)).decode().splitlines():
        commit, *parents = line.split()
        if not joined.isdisjoint(parents):
            joined.add(commit)
    return Related(ancestors.intersection(commits), joined.intersection(commits))


def read_blobs(repository: Path, blobs: Sequence[str]) -> dict[str, bytes]:
    wanted = list(dict.fromkeys(blobs))
    output = run(repository, ("cat-file", "--batch"), _lines(wanted))
    contents, at = {}, 0
    for blob in wanted:
        start = output.index(b"\n", at) + 1
        size = output[at:start].split()[-1]
        if not size.isdigit():
            message, hint = f"git does not have the blob {blob}", "fetch the full history"
            raise error(Code.GIT, message, Span(str(repository)), hint)
        contents[blob] = output[start : start + int(size)]
        at = start + int(size) + 1
    return contents


def not_ignored(files: Sequence[Path]) -> list[Path]:
    """Those of one real folder's `files` that git tracks or could add. They need not exist."""
    if not (repository := work_tree(slashed.of(files[0].parent))):
        return []
    names = {b"./" + os.fsencode(file.relative_to(repository).as_posix()): file for file in files}
    asked = b"".join(name + b"\0" for name in names)
    ignored = run(repository, ("check-ignore", "--stdin", "-z"), asked, most=1).split(b"\0")
    return [file for name, file in names.items() if name not in ignored]


def ignored(repository: Path) -> frozenset[str]:
    """What git ignores in a checkout. A folder ends in `/`, and stands for all that is in it."""
    asked = "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"
    return frozenset(os.fsdecode(run(repository, asked)).split("\0")[:-1])


def moves(repository: Path, *, staged: bool) -> list[Change]:
    """The committed or the staged renames and deletions of Markdown files, oldest first."""
    asked = "--diff-filter=RD", "--", ":(icase)*.md", ":(icase)*.markdown"
    if not staged:
        return _log_of_renames(repository, *asked)[0][::-1]
    output = run(repository, ("diff-index", "--cached", "--no-abbrev", "-z", "-M", "HEAD", *asked))
    return list(_changes_in(output))


def is_blob(data: bytes, blob: str) -> bool:
    """Whether `data` is that blob's content, with or without the CRLF that a checkout may add."""
    from hashlib import sha1, sha256

    digest = sha1 if len(blob) == 40 else sha256
    forms = {data, data.replace(b"\r\n", b"\n")}
    return any(digest(b"blob %d\0%b" % (len(form), form)).hexdigest() == blob for form in forms)


def _lines(objects: Collection[str]) -> bytes:
    return "".join(f"{name}\n" for name in objects).encode()


def _log_of_renames(repository: Path, *arguments: str) -> tuple[list[Change], bool]:
    """True if only renames without an edit could be seen. Finding the others reads blobs."""
    try:
        return list(_log(repository, "-M", *arguments)), False
    except GraphModelError:
        return list(_log(repository, "-M100%", *arguments)), True


def _log(repository: Path, *arguments: str) -> Iterator[Change]:
    return _changes_in(run(repository, (*_LOG, *arguments)))


def _changes_in(output: bytes) -> Iterator[Change]:
    fields = iter(os.fsdecode(output).split("\0"))
    commit = date = ""
    for field in fields:
        field = field.strip()
        if not field.startswith(":"):
            commit, _, date = field.partition(" ")
            continue
        _, mode, _, blob, status = field.split()
        old_path = next(fields)
        path = next(fields) if status[0] in "RC" else old_path
        is_file = mode.startswith("100")
        date = date.replace("+00:00", "Z")  # git's releases differ here
        yield Change(commit, date, status[0], blob if is_file else None, path, old_path)


def run(repository: Path, arguments: Sequence[str], input: bytes = b"", most: int = 0) -> bytes:
    """`most` is the highest exit code that is an answer."""
    import subprocess

    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or name.startswith(_USERS_OWN)
    }
    # A partial clone would otherwise fetch what it lacks, through a configured transport.
    environment |= {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "LC_ALL": "C"}
    environment["GIT_CEILING_DIRECTORIES"] = str(repository.parent)
    span = Span(str(repository))
    try:
        done = subprocess.run(
            [*_GIT, *arguments], cwd=repository, env=environment, input=input, capture_output=True
        )
    except OSError as cause:
        message = f"git cannot be run: {cause.strerror}"
        raise error(Code.GIT, message, span, "install git 2.31 or newer") from None
    if not 0 <= done.returncode <= most:
        raise _refusal(done.stderr.decode(errors="replace"), span)
    return done.stdout


def left_unread(cause: GraphModelError) -> Diagnostic:
    """A failure of git as a warning, for a caller that goes on without the history."""
    fault = cause.diagnostics[0]
    return warning(Code.GIT, fault.message + _WENT_ON, fault.span, fault.hint)


def refuse_unread(warnings: Sequence[Diagnostic]) -> None:
    """Raise those of `left_unread` after all, for a caller that needs every history."""
    for each in warnings:
        if each.code is Code.GIT and each.message.endswith(_WENT_ON):
            raise error(Code.GIT, each.message.removesuffix(_WENT_ON), each.span, each.hint)


def _refusal(stderr: str, span: Span) -> GraphModelError:
    """Git's first line is the cause. The rest is its advice, such as on `safe.directory`."""
    cause, *rest = [line.strip() for line in stderr.splitlines() if line.strip()] or [""]
    advice = " ".join(list(dict.fromkeys(rest))[:8])
    hint = "check that `git log` works there, with git 2.31 or newer"
    message = f"git cannot read the history: {cause}"
    return error(Code.GIT, message, span, f"git says: {advice}" if advice else hint)


def changes_under(repository: Path, pathspecs: Sequence[str]) -> list[Change]:
    """What each commit but a merge did to these paths, newest first."""
    return _log_of_renames(repository, "--no-merges", "--", *pathspecs)[0]
