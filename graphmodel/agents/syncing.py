"""The `sync` of `setup`, `remember` and the hooks: one project, as far as it can be read."""

from __future__ import annotations

from contextlib import suppress

from graphmodel.diagnostics import Code, GraphModelError
from graphmodel.engines.target import Target, resolve
from graphmodel.files import slashed
from graphmodel.searching.current import with_index
from graphmodel.sources import register
from graphmodel.sources.belonging import project_at
from graphmodel.syncing.job import Job
from graphmodel.syncing.passes import write_markdown
from graphmodel.syncing.results import Progress, WriteResult
from graphmodel.syncing.steps import SyncSteps
from graphmodel.syncing.writer import Options, Writer

MODEL = "memory"


def sync_project(
    folder: str,
    target: Target | None,
    *,
    is_setup: bool = False,
    is_known: bool = False,
    needs_memory: bool = False,
    dry_run: bool = False,
    progress: Progress | None = None,
    steps: SyncSteps | None = None,
) -> WriteResult | None:
    """None if the project has no handoffs yet.

    A new project gets its git history, and `memory` unless the graph's last model keeps sections
    too. `setup` also gives them to a project that was synced without, but a model of the user's
    own always stays. `is_known` says that the graph has the project, which saves opening it to ask.
    """
    model, for_new, is_new = None, None, False
    if not is_known:
        writer = Writer(resolve(target, create=True), Options())
        with writer.connected():
            baseline = writer.baseline(handoffs=True)
        own = baseline.models.stored_at(slashed.realpath(folder))
        is_stored = project_at(folder, baseline.by_address, register.load(baseline.settings))
        is_new = is_setup or not is_stored
        if not own or ((is_setup or needs_memory) and is_stored and own.source == "default"):
            model = MODEL
        elif not is_stored and not own.model.document.sections:
            for_new = MODEL  # and not `model`, since it may be a stored project that has moved
    job = Job("sync", [folder], git_history=is_new or None, keep_going=True, steps=steps)
    options = Options(model, dry_run=dry_run, progress=progress, model_for_new=for_new)
    try:
        result = write_markdown(job, writer := Writer(resolve(target, create=True), options))
    except GraphModelError as cause:
        if cause.diagnostics[0].code is Code.NO_HANDOFFS:
            return None
        raise
    if is_setup and not dry_run:
        with suppress(GraphModelError):  # a replica may have none yet, and a hook has little time
            with_index(writer.location, lambda *_: None, progress)
    return result
