"""`sync --watch`. It polls, which also works on network drives and mounted folders."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from graphmodel.diagnostics import UNAVAILABLE, USAGE, Code, GraphModelError
from graphmodel.handoffs.conventions import load_conventions
from graphmodel.handoffs.discovery import discover
from graphmodel.workflows.results import WriteResult

RETRY_SECONDS = 10


def watch(
    run: Callable[[], WriteResult], roots: Sequence[str], also: Sequence[str], interval: float
) -> Iterator[WriteResult | GraphModelError]:
    """Call `run` now, and again whenever the handoffs under `roots` or the files `also` change.

    A failure is yielded and not raised: a half-saved file or a stopped server will pass.
    """
    synced: object = None
    retry_at = None
    while True:
        started = time.monotonic()
        state = _state(roots, also)
        # Looking takes a tenth of the time at most, however large the roots are.
        pause = max(interval, 10 * (time.monotonic() - started))
        if state != synced or (retry_at and time.monotonic() > retry_at):
            first, synced, retry_at = synced is None, state, None
            try:
                yield run()
            except GraphModelError as cause:
                wrong = cause.diagnostics[0].code in (
                    Code.UNREADABLE,
                    Code.BAD_TARGET,
                    Code.NO_PASSWORD,
                )
                if cause.exit_code == USAGE or (first and wrong):
                    raise
                if cause.exit_code == UNAVAILABLE:
                    retry_at = time.monotonic() + RETRY_SECONDS
                yield cause
        time.sleep(pause)


def _state(roots: Sequence[str], also: Sequence[str]) -> object:
    try:
        collections = discover(roots, load_conventions()).collections
    except GraphModelError as cause:
        return str(cause)
    paths = list(also)
    for c in collections:
        paths += (f"{c.directory}/{name}" for name in (*c.files, *sorted(c.metas)))
        paths += (
            f"{c.state_folder}/{name}" for name in ("graph-project-id", "graph-ai-cache.json")
        )
        if c.repository and c.rolling:
            paths.append(f"{_git_folder(c.repository)}/logs/HEAD")
    return [(path, _stamp(path)) for path in paths]


def _git_folder(repository: Path) -> Path:
    """In a linked work tree, `.git` is a file that names the real folder."""
    try:
        return repository / (repository / ".git").read_text().partition(":")[2].strip()
    except (OSError, UnicodeError):
        return repository / ".git"


def _stamp(path: str) -> object:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
