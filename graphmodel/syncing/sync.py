"""`sync`, and the Markdown form of the other write verbs: the chain, until it gets through."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from graphmodel import git
from graphmodel.compiler.plan import Plan
from graphmodel.diagnostics import Code, Diagnostic, GraphModelError
from graphmodel.engines.target import Target, resolve
from graphmodel.files import slashed
from graphmodel.files.paths import ModelLike, Paths, StrPath, as_list
from graphmodel.files.slashed import is_within
from graphmodel.handoffs.conventions import load_conventions
from graphmodel.store.names import standing_faults
from graphmodel.syncing.chain import Chain
from graphmodel.syncing.faults import PartlySyncedError, SetAside
from graphmodel.syncing.job import Job, missing_roots
from graphmodel.syncing.models import StandIns
from graphmodel.syncing.results import WriteResult
from graphmodel.syncing.survey.naming import Stated
from graphmodel.syncing.writer import Options, Progress, Writer
from graphmodel.text.exits import graded, level_of

_LINK_FAULTS = Code.DANGLING_LINK, Code.AMBIGUOUS_NAME, Code.LINK_LEFT_OUT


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
    options = Options(model, plan, dry_run, batch, progress, mask)
    writer = Writer(resolve(target, create=True), options)
    added, dropped = ([it] if isinstance(it, str) else list(it) for it in (exclude, no_exclude))
    job = Job("sync", as_list(roots), git_history, prune, keep_going, added, dropped)
    result = write_markdown(job, writer)
    result = _fail_on_warnings(result, job.roots, writer, strict)
    if result.errors:
        failure = PartlySyncedError(result.errors)
        failure.result = result
        raise failure
    return result


def _fail_on_warnings(
    result: WriteResult, roots: Sequence[str], writer: Writer, strict: bool
) -> WriteResult:
    """On any if `strict`, or on those that a model makes errors."""
    warnings, folders = list(result.warnings), list(map(slashed.realpath, roots))
    # A write tells of a link's fault only once. What a dry run would change may mend it.
    levels = {level_of(code, folder) for folder in folders for code in _LINK_FAULTS}
    if (strict or "error" in levels) and not result.changes:
        with writer.connected():
            warnings += (
                fault
                for fault in writer.read(standing_faults)
                if fault.span and any(is_within(fault.span.file, folder) for folder in folders)
            )
    kept, errors = graded(dict.fromkeys(warnings))
    if strict and (count := sum(each.severity == "warning" for each in kept)):
        message = f"{count} warning(s), which `--strict` does not allow"
        errors += (
            Diagnostic(Code.STRICT, message, None, "correct the files, or `--exclude` them"),
        )
    return replace(result, warnings=kept, errors=(*result.errors, *errors))


def write_markdown(job: Job, writer: Writer) -> WriteResult:
    """Starts again after another writer, a fault that is set aside, a clash of names or a step."""
    aside = SetAside(list(job.roots), job.keep_going, all_or_nothing=job.verb != "sync")
    if missing := list(missing_roots(job)):
        aside.add(GraphModelError(missing), load_conventions())
    stated: Stated = {}
    stand_ins: StandIns = {}
    with writer.connected(job.verb):
        while True:
            chain = Chain(replace(job, roots=aside.roots), writer, aside, stated, stand_ins)
            try:
                with git.session() as asked:
                    result = chain.run()
                if result and not (job.steps and job.steps.go_on()):
                    warnings = *result.warnings, *asked.warnings(beside=result.warnings)
                    return replace(result, warnings=warnings)
            except GraphModelError as cause:
                aside.add(cause, chain.readers.conventions)
