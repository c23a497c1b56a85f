"""Text that has left a graph, in the files that were made from it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Set
from contextlib import suppress
from pathlib import Path

from graphmodel.diagnostics import GraphModelError
from graphmodel.engines.target import Location, cache_file
from graphmodel.files import atomic
from graphmodel.files.slashed import folded
from graphmodel.markdown.private import Mark, without_marked
from graphmodel.sources.places import is_briefing
from graphmodel.store.store import StoredFile

_STAGED = ".tmp-" + "[0-9a-f]" * 12  # what a killed `atomic.staged` leaves


def of_projects(location: Location, projects: Collection[str]) -> None:
    """Remove every file that may quote these projects. Each can be made again."""
    names = set(map(folded, projects))
    _clear(location, lambda _, project: project is None or folded(project) in names)


def of_hidden_text(location: Location, marks: Set[Mark], lost: Collection[StoredFile]) -> None:
    """After a write that has read private text, or has taken out the `lost` files."""
    projects = {folded(file.project) if file.project else None for file in lost}

    def is_quoted(text: str, project: str | None) -> bool:
        has_lost = projects if project is None else projects & {None, folded(project)}
        return bool(has_lost) or without_marked(text, marks) != text

    _clear(location, is_quoted)


def _clear(location: Location, is_quoted: Callable[[str, str | None], bool]) -> None:
    """`is_quoted` is asked about the default briefing: its text, and its project if it has one."""
    from graphmodel.briefing import origin
    from graphmodel.briefing.brief import briefing_path

    doomed: list[Path] = []
    with suppress(RuntimeError):  # a graph in memory has no files, and makes no briefing stale
        doomed += Path(cache_file(location, "excluded")).parent.glob(_STAGED)
        with suppress(OSError, GraphModelError):
            briefing = briefing_path()
            doomed += briefing.resolve().parent.glob(_STAGED)
            text = briefing.read_bytes().decode(errors="replace")
            made = origin.origin_of(briefing, text)
            is_ours = made.graph == origin.name_of(location) if made else is_briefing(text.encode())
            if is_ours and is_quoted(text, made.project if made else None):
                doomed += [briefing.resolve(), origin.beside(briefing)]
    for path in doomed:
        with atomic.writing(path):
            path.unlink(missing_ok=True)
