"""A write of Markdown by any verb: the chain, until it gets through."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from graphmodel import git
from graphmodel.diagnostics import Code, Diagnostic, GraphModelError
from graphmodel.files import slashed
from graphmodel.files.slashed import is_within
from graphmodel.handoffs.conventions import load_conventions
from graphmodel.store.names import standing_faults
from graphmodel.syncing.chain import Chain
from graphmodel.syncing.faults import SetAside
from graphmodel.syncing.job import Job, missing_roots
from graphmodel.syncing.models import StandIns
from graphmodel.syncing.results import WriteResult
from graphmodel.syncing.survey.naming import Stated
from graphmodel.syncing.writer import Writer
from graphmodel.text.exits import graded, level_of

_LINK_FAULTS = Code.DANGLING_LINK, Code.AMBIGUOUS_NAME, Code.LINK_LEFT_OUT


def fail_on_warnings(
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
