"""The `sync` of `setup` and of the hooks: one project, as far as it can be read."""

from __future__ import annotations

from functools import partial

from graphmodel.diagnostics import Code, GraphModelError
from graphmodel.engines.target import Target, resolve
from graphmodel.executor.results import WriteResult
from graphmodel.executor.store import Store
from graphmodel.handoffs.find.belonging import folders_meant
from graphmodel.ingest.faults import written_by
from graphmodel.ingest.sync import sync
from graphmodel.ingest.writer import Options, Progress, Writer

MODEL = "memory"


def sync_project(
    folder: str,
    target: Target | None,
    *,
    is_setup: bool = False,
    dry_run: bool = False,
    progress: Progress | None = None,
) -> WriteResult | None:
    """None if the project has no handoffs yet.

    A new graph gets `memory`, and a new project its git history. `setup` also gives them to a
    graph that was synced without, but a model of the user's own always stays.
    """

    def stored(store: Store) -> tuple[str | None, set[str]]:
        model = store.remembered.source if store.remembered else None
        return model, {handoff.folder for handoff in store.handoffs()}

    writer = Writer(resolve(target, create=True), Options())
    with writer.connected():
        model, folders = writer.read(stored)
    call = partial(
        sync,
        folder,
        target=target,
        model=MODEL if model is None or (is_setup and model == "default") else None,
        git_history=is_setup or not folders_meant(folder, folders, upwards=False) or None,
        keep_going=True,
        dry_run=dry_run,
        progress=progress,
    )
    try:
        return written_by(call)
    except GraphModelError as cause:
        if cause.diagnostics[0].code is Code.NO_HANDOFFS:
            return None
        raise
