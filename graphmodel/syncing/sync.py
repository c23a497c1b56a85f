"""`sync`."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import PurePath
from typing import TYPE_CHECKING

from graphmodel.engines.target import Target, resolve
from graphmodel.files.paths import ModelLike, Paths, StrPath, as_list
from graphmodel.syncing.idle import unless_idle
from graphmodel.syncing.results import PartlySyncedError, Progress, WriteResult
from graphmodel.text.exits import shown

if TYPE_CHECKING:
    from graphmodel.compiler.plan import Plan


def sync(
    roots: Paths,
    *,
    target: Target | None = None,
    model: ModelLike | None = None,
    plan: Plan | StrPath | None = None,
    git_history: bool | None = None,
    prune: bool = False,
    keep_going: bool = False,
    strict: bool = False,
    exclude: str | Sequence[str] = (),
    no_exclude: str | Sequence[str] = (),
    dry_run: bool = False,
    batch: int | None = None,
    mask: bool = True,
    progress: Progress | None = None,
) -> WriteResult:
    """Import what changed under `roots`, and remove the handoffs whose files are gone.

    `model` and `git_history` default to what each project was built with, and a new project gets
    the last model that was given. `prune` also removes collections whose whole folder is empty or
    missing. The graph remembers the patterns of `exclude`, until `no_exclude` names them.

    A root with a bad file stays as it was or, with `keep_going`, just that file does. The error
    is raised once the rest is written, and its `result` then says what was. With `strict`,
    a warning raises in the same way, and holds nothing back.

    Without `mask`, a server is sent credentials as they are written.
    """
    location, names = resolve(target, create=True), as_list(roots)
    added, dropped = ([it] if isinstance(it, str) else list(it) for it in (exclude, no_exclude))

    def run() -> WriteResult:
        from graphmodel.syncing.job import Job
        from graphmodel.syncing.passes import fail_on_warnings, write_markdown
        from graphmodel.syncing.writer import Options, Writer

        writer = Writer(location, Options(model, plan, dry_run, batch, progress, mask))
        job = Job("sync", names, git_history, prune, keep_going, added, dropped)
        return fail_on_warnings(write_markdown(job, writer), names, writer, strict)

    if dry_run or not all(isinstance(it, str | PurePath | None) for it in (model, plan)):
        result = shown(run())
    else:
        options = model, plan, git_history, prune, keep_going, strict, added, dropped, batch, mask
        result = unless_idle(location, [*map(os.path.realpath, names)], (names, options), run)
    if result.errors:
        failure = PartlySyncedError(result.errors)
        failure.result = result
        raise failure
    return result
