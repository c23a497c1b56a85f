"""`--exclude`: the patterns that a namespace remembers, and the stored handoffs that they cover."""

from __future__ import annotations

import os
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from graphmodel.diagnostics import Code, Diagnostic, Span, error, suggest, warning
from graphmodel.files import slashed
from graphmodel.files.text import is_storable
from graphmodel.handoffs import ids
from graphmodel.handoffs.find import git
from graphmodel.handoffs.find.exclusions import Exclusions, is_within, lasting
from graphmodel.handoffs.find.places import Places, directory_of
from graphmodel.handoffs.find.project import project_root
from graphmodel.ingest.baseline import Baseline

SETTING = "exclude"


def remembered(settings: Mapping[str, Any]) -> tuple[str, ...]:
    return tuple(map(str, settings.get(SETTING, ())))


def patterns(
    settings: Mapping[str, Any], added: Sequence[str], dropped: Sequence[str]
) -> list[str]:
    """Those in force for this run, and after it."""
    known = remembered(settings)
    for pattern in added:
        if not pattern.strip("/. ") or "\0" in pattern or not is_storable(pattern):
            hint = "give a name or a path, such as `drafts` or `'docs/**/old-*.md'`"
            raise error(Code.BAD_USAGE, "`--exclude` takes a pattern", None, hint)
    for pattern in dropped:
        if lasting(pattern) not in known:
            message = f"the graph does not exclude `{pattern}`"
            hint = suggest(pattern, known) if known else "it excludes nothing"
            raise error(Code.BAD_USAGE, message, None, hint)
    return sorted({*known, *map(lasting, added)} - set(map(lasting, dropped)))


def projects_of(roots: Iterable[str], places: Places) -> list[str]:
    folders = (r if os.path.isdir(r) else os.path.dirname(r) for r in map(slashed.realpath, roots))
    return sorted({project_root(folder, git.work_tree(folder), places) for folder in folders})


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
        for folder, handoffs in baseline.by_folder.items():
            if is_within(folder, path):
                found.update(handoff.id for handoff in handoffs)
            elif is_within(path, folder := directory_of(folder)):
                names = [unicodedata.normalize("NFC", f[len(folder) + 1 :]) for f in _files(path)]
                collections = {handoff.collection_id for handoff in handoffs}
                made = {
                    ids.handoff_id(id, n) for id in collections for n in names if is_storable(n)
                }
                found.update(handoff.id for handoff in handoffs if handoff.id in made)
    return found


def _files(path: str) -> list[str]:
    return [
        path,
        *(slashed.join(folder, name) for folder, _, names in os.walk(path) for name in names),
    ]
