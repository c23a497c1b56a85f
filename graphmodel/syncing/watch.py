"""`sync --watch`. A saved file wakes it at once.

It also looks at each interval, because network drives and mounted folders report no changes.
"""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Hashable, Iterator, Sequence, Set
from contextlib import suppress
from functools import lru_cache, partial

import watchfiles

from graphmodel import git
from graphmodel.compiler import ir
from graphmodel.diagnostics import UNAVAILABLE, USAGE, Code, Diagnostic, GraphModelError
from graphmodel.files import slashed
from graphmodel.files.stamps import stamp
from graphmodel.handoffs.conventions import Conventions, load_conventions
from graphmodel.modelling.load import load_model, load_plan
from graphmodel.modelling.reader import set_finder
from graphmodel.sources.discovery import Collection, Discovery, discover
from graphmodel.sources.exclusions import Exclusions
from graphmodel.syncing.faults import SetAside
from graphmodel.syncing.results import WriteResult
from graphmodel.syncing.survey.reach import Reach
from graphmodel.validator.source import ModelSource

RETRY_SECONDS = 10


def watch(
    run: Callable[[], WriteResult],
    roots: Sequence[str],
    model: str | None = None,
    plan: str | None = None,
    interval: float = 1,
) -> Iterator[WriteResult | GraphModelError]:
    """Call `run` now, and again whenever the handoffs under `roots`, the model or the plan change.

    A failure is yielded and not raised: a half-saved file or a stopped server will pass.
    """
    synced: object = None
    retry_at = None
    files = _model_files(model) if model else [plan] if plan else []
    name = model
    while True:
        started = time.monotonic()
        seen, paths = _look(roots, _compiled(name, plan, _stamps(files)))
        state = seen, _stamps(files)
        # Looking takes a tenth of the time at most, however large the roots are.
        pause = max(interval, 10 * (time.monotonic() - started))
        if state != synced or (retry_at and time.monotonic() > retry_at):
            first, synced, retry_at = synced is None, state, None
            try:
                result = run()
            except GraphModelError as cause:
                wrong = cause.diagnostics[0].code in (Code.BAD_TARGET, Code.NO_PASSWORD)
                mistyped = (
                    wrong or not any(map(os.path.exists, roots)) or _lacks(cause, [model, plan])
                )
                if cause.exit_code == USAGE or (first and mistyped):
                    raise
                if cause.exit_code == UNAVAILABLE:
                    retry_at = time.monotonic() + RETRY_SECONDS
                yield cause
            else:
                name = result.model or None
                if result.model and (used := _model_files(result.model)) != files:
                    files = used
                    synced = state[0], _stamps(files)
                yield result
        _wait([*paths, *files], pause)


def _lacks(cause: GraphModelError, files: Sequence[str | None]) -> bool:
    return any(
        d.code is Code.UNREADABLE and d.span and d.span.file in files for d in cause.diagnostics
    )


def _wait(paths: Sequence[str], seconds: float) -> None:
    """Until one of `paths` or a Markdown file beside it changes, and for `seconds` at most."""
    known = set(map(slashed.of, paths))
    folders = filter(os.path.isdir, {os.path.dirname(path) for path in known})
    deadline = time.monotonic() + seconds
    milliseconds = max(1, round(seconds * 1000))
    changes = watchfiles.watch(
        *folders,
        watch_filter=None,
        recursive=False,
        debounce=milliseconds,
        rust_timeout=milliseconds,
        yield_on_timeout=True,
    )
    try:
        for batch in changes:
            if time.monotonic() >= deadline or any(
                slashed.of(p) in known or p.endswith(".md") for _, p in batch
            ):
                return
    except (OSError, RuntimeError, UnicodeError):  # a folder went, or the system has no watch left
        time.sleep(seconds)


def _model_files(model: str) -> list[str]:
    """The model's file and those that it extends."""
    try:
        return [os.path.abspath(file) for file in ModelSource(model).files]
    except GraphModelError as cause:
        return [model, *(d.span.file for d in cause.diagnostics if d.span)]


@lru_cache(maxsize=1)
def _compiled(model: str | None, plan: str | None, stamps: Hashable) -> ir.Model | None:
    """For its document sets. A fault is left for the sync to report."""
    with suppress(GraphModelError):
        if model or plan:
            return load_model(model, []) if model else load_plan(plan or "", None, []).model
    return None


def _stamps(paths: Sequence[str]) -> Hashable:
    return tuple((path, stamp(path)) for path in paths)


def _look(roots: Sequence[str], model: ir.Model | None) -> tuple[object, list[str]]:
    """A value that differs after any change, and the files that it stands for."""
    collections, faults = _reachable(roots, model)
    paths: list[str] = []
    for c in collections:
        paths += (f"{c.directory}/{name}" for name in (*c.files, *sorted(c.metas)))
        paths += (
            f"{c.state_folder}/{name}" for name in ("graph-project-id", "graph-ai-cache.json")
        )
    tips = []
    for top in sorted({c.top for c in collections if c.rolling and c.top}):
        with git.unless_refused():  # which the sync reports
            tips.append(git.Checkout(top).tip)
    return (_stamps(paths), tips, faults), paths


def _reachable(
    roots: Sequence[str], model: ir.Model | None
) -> tuple[Sequence[Collection], list[Diagnostic]]:
    """The collections that a sync that keeps going would reach, and the faults on the way."""
    aside = SetAside(list(roots), keep_going=True, all_or_nothing=False)
    with suppress(GraphModelError):
        while True:
            conventions = load_conventions().without(Exclusions(unreadable=frozenset(aside.paths)))
            try:
                reach = Reach(partial(_find, model, conventions), conventions, {}, {}, set())
                reach.search(aside.roots)
                reach.gather()  # a root's worktrees
                return [*reach.collections.values()], aside.faults
            except GraphModelError as cause:
                aside.add(cause, conventions)
    return (), aside.faults


def _find(
    model: ir.Model | None, conventions: Conventions, roots: Sequence[str], _: Set[str]
) -> Discovery:
    return discover(roots, conventions, sets=set_finder(model, conventions) if model else None)
