"""A graph's exclusions, for every verb that finds notes.

A verb that needs no graph must work while its server is down. So each write of Markdown leaves a
copy of the exclusions on this machine, which stands in for a graph that cannot be read. The copies
also tell a verb that names no graph what any other graph keeps out of the same project.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from threading import Thread
from typing import Any

from graphmodel import git
from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, Span, error
from graphmodel.engines.target import Embedded, Location, Target, cache_file, resolve
from graphmodel.files import atomic, disk, slashed
from graphmodel.files.paths import xdg_folder
from graphmodel.files.slashed import is_within
from graphmodel.handoffs.conventions import Conventions
from graphmodel.migrations.settings import had_exclusions
from graphmodel.sources import register
from graphmodel.sources.anchors import Anchor, Anchors, signs_of
from graphmodel.sources.exclusions import Exclusions, is_path
from graphmodel.sources.places import Places
from graphmodel.sources.project import project_root

SETTING = "exclude"
ANCHORS = "exclude anchors"
WAIT_SECONDS = 5
_KEPT = SETTING, ANCHORS

Settings = Mapping[str, Any]


def remembered(settings: Settings) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(str, settings.get(SETTING) or ())))


def keeping_out(
    conventions: Conventions, roots: Sequence[str], target: Target | None
) -> Conventions:
    """Conventions under which no search of `roots` finds what the graph excludes."""
    settings = settings_of(target, roots, conventions.places)
    return conventions.without(exclusions_in(settings, roots, conventions.places))


def exclusions_in(settings: Settings, roots: Sequence[str], places: Places) -> Exclusions:
    if not (patterns := remembered(settings)):
        return Exclusions()
    anchors = Anchors(Anchor(*each) for each in settings.get(ANCHORS, ()))
    projects = projects_of(roots, places)
    for pattern in sorted(set(patterns) - {anchor.pattern for anchor in anchors.all}):
        # A path has no anchor if its project was not among the roots when it was excluded.
        for home, it in register.load(settings).items():
            for top in (home, *it.worktrees):
                if pattern != top and is_within(pattern, top):
                    signs = signs_of(it.birth, it.origin or home, it.first_commits)
                    anchors.all.append(Anchor(pattern, top, slashed.relpath(pattern, top), signs))
    for pattern in patterns:
        if not (is_path(pattern) and any(it.pattern == pattern for it in anchors.all)):
            anchors.add(pattern, projects, places, is_new=False)
    return Exclusions(patterns, projects, anchors=anchors)


def projects_of(roots: Iterable[str], places: Places) -> list[str]:
    folders = (r if disk.isdir(r) else os.path.dirname(r) for r in map(slashed.realpath, roots))
    return sorted({project_root(folder, git.top_of(folder), places) for folder in folders})


def refuse_excluded(file: str, exclusions: Exclusions) -> None:
    if patterns := exclusions.matching(slashed.realpath(file)):
        message = f"this is excluded by `{patterns[0]}`"
        raise error(Code.NO_HANDOFFS, message, Span(file), "`sync --no-exclude` drops a pattern")


def settings_of(target: Target | None, roots: Sequence[str], places: Places) -> Settings:
    """Those of the graph that `sync` would write and, unless it is named, of the roots' others."""
    target = target or Target()
    is_named = target.db is not None or target.uri is not None
    own = _stored(target, is_named)
    every = [own] if is_named else [own, *_copies_for(projects_of(roots, places))]
    return {**own, **{key: [it for each in every for it in each.get(key) or ()] for key in _KEPT}}


def _stored(target: Target, is_named: bool) -> Settings:
    """Without such a graph there are none."""
    location = None
    try:
        location = resolve(replace(target, allow_remote=True), create=True)
        if isinstance(location, Embedded) and not (is_named or disk.lexists(location.file)):
            return {}
        return _read(resolve(target, create=True))
    except GraphModelError as cause:
        with suppress(OSError, RuntimeError, ValueError):
            if location:
                return dict(json.loads(_copy_of(location).read_bytes()))
        if is_named or (location and had_exclusions(location)):
            message = "no note was read, since the graph may exclude some"
            hint = "make the graph readable, or name another with `--db` or `--uri`"
            note = Diagnostic(cause.diagnostics[0].code, message, None, hint, "note")
            raise GraphModelError([*cause.diagnostics, note]) from None
        return {}


def keep_copy(location: Location, settings: Settings) -> None:
    with suppress(RuntimeError):  # a graph in memory, or a user without a home
        path = _copy_of(location)
        copy = {name: settings.get(name) or [] for name in _KEPT}
        copy["checkouts"] = sorted(register.by_top(register.load(settings)))
        copy["file"] = location.file if isinstance(location, Embedded) else None
        data = json.dumps(copy).encode()
        with atomic.writing(path):
            is_missing = disk.is_missing(path)
            if not remembered(settings):
                path.unlink(missing_ok=True)
            elif is_missing or path.read_bytes() != data:
                atomic.make_private_folder(path.parent)
                with atomic.staged(path, data, 0o600) as new:
                    atomic.replace(new, path)


def _copies() -> Path:
    return xdg_folder("XDG_CACHE_HOME", ".cache") / "excluded"


def _copy_of(location: Location) -> Path:
    return _copies() / sha256(os.fsencode(cache_file(location, "excluded"))).hexdigest()[:32]


def _copies_for(projects: Sequence[str]) -> Iterator[Settings]:
    """Those of the graphs that still exist, and hold one of the projects or one inside it."""
    with suppress(RuntimeError):  # a user without a home
        for path in sorted(_copies().glob("[0-9a-f]*")):
            with suppress(OSError, ValueError, KeyError):
                copy = json.loads(path.read_bytes())
                is_ours = any(is_within(top, it) for top in copy["checkouts"] for it in projects)
                if is_ours and (copy["file"] is None or disk.lexists(copy["file"])):
                    yield copy


def _read(location: Location) -> Settings:
    from graphmodel.graphs.graph import open_graph

    def read() -> None:
        try:
            with open_graph(location) as graph:
                outcome.append(graph.settings())
        except GraphModelError as cause:
            outcome.append(cause)

    outcome: list[Settings | GraphModelError] = []
    (thread := Thread(target=read, daemon=True)).start()
    thread.join(None if isinstance(location, Embedded) else WAIT_SECONDS)
    if not outcome:
        raise error(Code.UNREACHABLE, f"{location} did not answer", None, "check that it runs")
    if isinstance(outcome[0], GraphModelError):
        raise outcome[0]
    return outcome[0]
