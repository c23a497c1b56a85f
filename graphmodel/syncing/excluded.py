"""`--exclude`: the patterns that a namespace remembers, and the stored handoffs that they cover."""

from __future__ import annotations

import os
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from graphmodel import git
from graphmodel.diagnostics import Code, Diagnostic, Span, error, suggest, warning
from graphmodel.files import disk
from graphmodel.files.slashed import is_within
from graphmodel.files.text import is_storable
from graphmodel.modelling.keptout import ANCHORS, SETTING, exclusions_in, projects_of
from graphmodel.sources.anchors import Anchors
from graphmodel.sources.exclusions import Exclusions, is_path, lasting
from graphmodel.sources.places import Places
from graphmodel.syncing.baseline import Baseline
from graphmodel.syncing.job import Job


def in_force(job: Job, settings: Mapping[str, Any], places: Places) -> Exclusions:
    """Those for this run, and after it."""
    known = exclusions_in(job.inherited or settings, job.roots, places)
    for pattern in job.exclude:
        if not pattern.strip("/. ") or "\0" in pattern or not is_storable(pattern):
            hint = "give a name or a path, such as `drafts` or `'docs/**/old-*.md'`"
            raise error(Code.BAD_USAGE, "`--exclude` takes a pattern", None, hint)
    dropped = {each for pattern in job.no_exclude for each in _meant(pattern, known)}
    added = set(map(lasting, job.exclude))
    patterns = sorted({*known.patterns, *added} - dropped)
    anchors = (
        Anchors(it for it in known.anchors.all if it.pattern in patterns)
        if known.anchors
        else Anchors(())
    )
    projects = projects_of(job.roots, places) if patterns else ()
    for pattern in sorted(added - dropped):
        anchors.add(pattern, projects, places, is_new=True)
    return Exclusions(patterns, projects, anchors=anchors)


def _meant(pattern: str, known: Exclusions) -> list[str]:
    """A path also stands for the same one before a move."""
    if (path := lasting(pattern)) in known.patterns:
        return [path]
    name = os.path.basename(path)
    if moved := [it for it in known.matching(path) if is_path(it) and it.endswith(f"/{name}")]:
        return moved
    hint = suggest(pattern, known.patterns) if known.patterns else "it excludes nothing"
    raise error(Code.BAD_USAGE, f"the graph does not exclude `{pattern}`", None, hint)


def changed_settings(exclusions: Exclusions, settings: Mapping[str, Any]) -> dict[str, Any]:
    anchors = (
        [[*it[:3], list(it.signs)] for it in exclusions.anchors.all] if exclusions.anchors else []
    )
    wanted = {SETTING: list(exclusions.patterns) or None, ANCHORS: anchors or None}
    return {name: value for name, value in wanted.items() if value != settings.get(name)}


def paths(exclusions: Exclusions) -> Iterator[str]:
    """Those that the search left out, and where their files were before a rename."""
    for path in exclusions.matched:
        yield path
        if exclusions.anchors and (top := git.top_of(os.path.dirname(path))):
            for file, former in exclusions.anchors.renames(top).items():
                if is_within(file, path):
                    yield from (it for it in former if not disk.lexists(it))


def unmatched(added: Sequence[str], exclusions: Exclusions) -> list[Diagnostic]:
    used = {pattern for matching in exclusions.matched.values() for pattern in matching}
    hint = "it is remembered all the same; `--no-exclude` drops it"
    return [
        warning(Code.UNUSED_PATTERN, f"`--exclude {pattern}` matches nothing here", None, hint)
        for pattern in added
        if lasting(pattern) not in used
    ]


def reasons(exclusions: Exclusions) -> list[Diagnostic]:
    """Why a search may have found nothing."""
    hint = "`sync --no-exclude` drops a pattern"
    return [
        Diagnostic(Code.SKIPPED, f"this is excluded by `{matching[0]}`", Span(path), hint, "note")
        for path, matching in exclusions.matched.items()
    ]


def stored_at(paths: Iterable[str], baseline: Baseline) -> set[str]:
    """The ids of the stored handoffs that come from these files and folders."""
    found: set[str] = set()
    for path in paths:
        for (folder, _), handoffs in baseline.by_address.items():
            if is_within(folder, path):
                found.update(handoff.id for handoff in handoffs)
            elif is_within(path, folder):
                inner = unicodedata.normalize("NFC", path[len(folder) + 1 :])
                found.update(handoff.id for handoff in handoffs if is_within(handoff.path, inner))
    return found
