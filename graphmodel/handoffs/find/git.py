"""What is asked of git: a file's revisions, the files that once were, blobs, what it ignores."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from graphmodel.diagnostics import Code, Span, error

# A repository's own configuration can name programs to run; none of them is needed here.
_GIT = (
    *("git", "--no-pager", "--no-optional-locks", "--no-replace-objects"),
    *("-c", "core.fsmonitor=false", "-c", "log.showSignature=false", "-c", "log.showRoot=true"),
    *("-c", "log.follow=false", "-c", "diff.relative=false", "-c", "diff.orderFile=/dev/null"),
)
_LOG = (
    *("log", "--no-ext-diff", "--no-textconv", "--no-color", "--no-notes", "--encoding=UTF-8"),
    *("--raw", "--no-abbrev", "-z", "-M", "--topo-order", "--diff-merges=first-parent"),
    *("--format=%H %aI", "--ignore-missing", "HEAD"),
)
# A hook sets these for its own repository, which need not be the one that is read.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")


class Change(NamedTuple):
    commit: str
    date: str  # the author's, which a rebase keeps
    status: str
    blob: str | None  # None: the commit deleted the file
    path: str
    old_path: str


def work_tree(folder: str) -> Path | None:
    """The nearest folder, from `folder` upwards, that holds `.git`."""
    while not os.path.lexists(os.path.join(folder, ".git")):
        folder, name = os.path.split(folder)
        if not name:
            return None
    return Path(folder)


def changes(repository: Path, path: str) -> list[Change]:
    """Each commit that changed the file's content or deleted it, oldest first, across renames."""
    found = []
    for change in _log(repository, "--follow", "--", f":(literal){path}"):
        found.append(change)
        if change.status == "C":  # earlier commits belong to the file that it was copied from
            break
    kept: list[Change] = []
    for change in reversed(found):
        if change.blob != (kept[-1].blob if kept else None):
            kept.append(change)
    return kept


def paths_ever(repository: Path, names: Sequence[str]) -> list[str]:
    """Every path with one of these file names, except those that were last renamed to another."""
    renamed: dict[str, bool] = {}
    for change in _log(repository, "--", *(f":(glob,icase)**/{name}" for name in names)):
        renamed.setdefault(change.path, False)
        if change.status == "R":
            renamed.setdefault(change.old_path, True)
    return sorted(path for path, gone in renamed.items() if not gone)


def is_shallow(repository: Path) -> bool:
    return run(repository, ("rev-parse", "--is-shallow-repository")).strip() == b"true"


def read_blobs(repository: Path, blobs: Sequence[str]) -> dict[str, bytes]:
    wanted = list(dict.fromkeys(blobs))
    output = run(repository, ("cat-file", "--batch"), "".join(f"{b}\n" for b in wanted).encode())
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
    if not (repository := work_tree(str(files[0].parent))):
        return []
    names = {b"./" + os.fsencode(file.relative_to(repository)): file for file in files}
    asked = b"".join(name + b"\0" for name in names)
    ignored = run(repository, ("check-ignore", "--stdin", "-z"), asked, most=1).split(b"\0")
    return [file for name, file in names.items() if name not in ignored]


def is_blob(data: bytes, blob: str) -> bool:
    """Whether `data` is that blob's content, with or without the CRLF that a checkout may add."""
    from hashlib import sha1, sha256

    digest = sha1 if len(blob) == 40 else sha256
    forms = {data, data.replace(b"\r\n", b"\n")}
    return any(digest(b"blob %d\0%b" % (len(form), form)).hexdigest() == blob for form in forms)


def _log(repository: Path, *arguments: str) -> Iterator[Change]:
    fields = iter(os.fsdecode(run(repository, (*_LOG, *arguments))).split("\0"))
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

    environment = {name: value for name, value in os.environ.items() if name not in _INHERITED}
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
        said = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        hint = "check that `git log` works there, with git 2.31 or newer"
        raise error(Code.GIT, f"git cannot read the history: {said}", span, hint)
    return done.stdout
