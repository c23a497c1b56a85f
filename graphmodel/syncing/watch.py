"""`sync --watch`: sync again and again, and report the runs that have news.

A saved note starts the next run at once. Otherwise it comes after an interval, because network
drives and mounted folders report no changes.
"""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence

import watchfiles

from graphmodel.diagnostics import UNAVAILABLE, USAGE, Code, GraphModelError
from graphmodel.files import slashed
from graphmodel.sources.places import DATA_SUFFIXES, is_markdown
from graphmodel.syncing.results import Counts, WriteResult

RETRY_SECONDS = 10


def watch(
    run: Callable[[], WriteResult],
    roots: Sequence[str],
    model: str | None = None,
    plan: str | None = None,
    interval: float = 1,
) -> Iterator[WriteResult | GraphModelError]:
    """Call `run`, a `sync` of `roots`, for ever. Yield its first outcome, and each that has news.

    A failure is yielded and not raised: a half-saved file or a stopped server will pass.
    """
    files = [os.path.abspath(it) for it in (model, plan) if it and os.path.isfile(it)]
    places = list(roots)
    last: WriteResult | GraphModelError | None = None
    while True:
        started, outcome = time.monotonic(), _outcome(run)
        # Runs that find nothing take a tenth of the time at most, however large the roots are.
        pause = max(interval, 10 * (time.monotonic() - started))
        if isinstance(outcome, WriteResult):
            places = [*roots, *outcome.folders]
        elif outcome.exit_code == USAGE or (not last and _is_mistyped(outcome, roots, model, plan)):
            raise outcome
        elif outcome.exit_code == UNAVAILABLE:
            pause = max(interval, RETRY_SECONDS)
        if _has_news(outcome, last):
            pause = pause if isinstance(outcome, GraphModelError) else interval
            yield outcome
        last = outcome
        _wait(places, files, pause)


def _outcome(run: Callable[[], WriteResult]) -> WriteResult | GraphModelError:
    try:
        return run()
    except GraphModelError as cause:
        return cause


def _is_mistyped(cause: GraphModelError, roots: Sequence[str], *files: str | None) -> bool:
    faults = cause.diagnostics
    return (
        faults[0].code in (Code.BAD_TARGET, Code.NO_PASSWORD)
        or not any(map(os.path.exists, roots))
        or any(it.code is Code.UNREADABLE and it.span and it.span.file in files for it in faults)
    )


def _has_news(
    now: WriteResult | GraphModelError, last: WriteResult | GraphModelError | None
) -> bool:
    if isinstance(now, GraphModelError):
        return not isinstance(last, GraphModelError) or now.diagnostics != last.diagnostics
    if not isinstance(last, WriteResult):
        return True
    if _said(now.errors) != _said(last.errors) or _said(now.warnings) - _said(last.warnings):
        return True
    if now.dry_run:
        return now.changes != last.changes
    has_files = any(it.changed or it.removed for it in (now.handoffs, now.documents))
    return has_files or not now.nodes == now.relationships == Counts()


def _said(diagnostics: Iterable[object]) -> set[str]:
    return set(map(str, diagnostics))


def _wait(places: Sequence[str], files: Sequence[str], seconds: float) -> None:
    """Until a note in one of `places` or one of `files` changes, and for `seconds` at most."""
    known = set(map(slashed.of, files))
    folders = {it if os.path.isdir(it) else os.path.dirname(it) for it in (*places, *files)}
    deadline = time.monotonic() + seconds
    milliseconds = max(1, round(seconds * 1000))
    changes = watchfiles.watch(
        *filter(os.path.isdir, folders),
        watch_filter=None,
        recursive=False,
        debounce=milliseconds,
        rust_timeout=milliseconds,
        yield_on_timeout=True,
    )
    try:
        for batch in changes:
            if time.monotonic() >= deadline or any(
                is_markdown(path) or path.endswith(DATA_SUFFIXES) or slashed.of(path) in known
                for _, path in batch
            ):
                return
    except (OSError, RuntimeError, UnicodeError):  # a folder went, or the system has no watch left
        time.sleep(seconds)
