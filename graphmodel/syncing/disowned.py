"""Stored handoffs from places that the search skips: an earlier release or run read them.

Conflict copies, templates and other projects' notes go, unless the user named them as a root.
Anything else can only have been named, so it stays, with a warning.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Set
from pathlib import Path
from typing import Any

from graphmodel import git
from graphmodel.diagnostics import Code, Diagnostic, warning
from graphmodel.files import slashed
from graphmodel.sources.discovery import Collection
from graphmodel.sources.ignored import foreign_folders
from graphmodel.sources.places import Places
from graphmodel.sources.skipped import Skip
from graphmodel.syncing.baseline import Baseline
from graphmodel.syncing.excluded import stored_at

KEY = "named"
_NOT_OURS = (Skip.COPY, Skip.FOREIGN, Skip.TEMPLATE)


def about(collection: Collection, places: Places) -> dict[str, Any]:
    """For `Supplied.about`: marks a collection that a search from above would skip."""
    directory = collection.directory
    is_template = any(map(places.template_folders.match, directory.split("/")))
    tops = filter(git.is_top, map(slashed.of, Path(directory).parents))
    is_foreign = any(foreign_folders(top, [top, directory], places) for top in tops)
    return {KEY: True} if is_template or is_foreign else {}


def settle(
    warnings: Iterable[Diagnostic],
    baseline: Baseline,
    present: Set[str],
    named: Callable[[], Mapping[str, Any]],
) -> tuple[set[str], list[Diagnostic]]:
    """The ids to remove, and a warning for each skipped place whose handoffs stay."""
    removed: set[str] = set()
    kept = []
    for skip in warnings:
        if skip.code is not Code.SKIPPED or not skip.span:
            continue
        stored = stored_at([skip.span.file], baseline) - present
        if stored and any(why.is_reason_of(skip) for why in _NOT_OURS):
            removed |= stored - named().keys()
        if stay := stored - removed:
            message = f"this is skipped, but the graph holds {len(stay)} handoff(s) from it"
            hint = "name it as a root to keep them current, or remove them with `--exclude`"
            kept.append(warning(Code.SKIPPED, message, skip.span, hint))
    return removed, kept
