"""Giving each project a name that no other in the graph has."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence, Set
from functools import partial

from graphmodel.diagnostics import Code, Diagnostic, Span, warning
from graphmodel.executor.store import Store
from graphmodel.files.slashed import folded
from graphmodel.handoffs.find.names import told_apart
from graphmodel.handoffs.find.project import Project
from graphmodel.ingest.projects import by_project
from graphmodel.ingest.survey.families import Family
from graphmodel.ingest.survey.reach import Reach
from graphmodel.ingest.writer import Writer


def name_projects(reach: Reach, staying: Set[str], writer: Writer) -> None:
    """`staying` has the tops that keep stored handoffs. One whose name changes is read again."""
    names = {folded(family.folder_name) for family in reach.touched()}
    present = {*reach.giving(), *(reach.families[top] for top in staying & reach.families.keys())}
    gone = [Family(_home_of(top, reach)) for top in sorted(staying - reach.families.keys())]
    alike: dict[str, dict[str, Family]] = {}
    for family in (*gone, *present):
        alike.setdefault(folded(family.folder_name), {})[family.home] = family
    for name in sorted(names & alike.keys()):
        families = [family for _, family in sorted(alike[name].items())]
        rivals = list(_rivals(name, families, reach, writer)) if len(families) > 1 else []
        remotes = {it.home: it.remote or _remembered_origin(it.home, reach) for it in rivals}
        longer = told_apart(remotes, {it.home: it.folder_name for it in rivals})
        for family in families:
            entry = reach.entries.get(family.home)
            if family in present:
                family.name = longer.get(family.home) if len(rivals) > 1 else None
                if family.name != (entry.name if entry else None):
                    reach.widen(family, family.tops)
            elif not (writer.location.remote or (entry and (entry.origin or entry.name))):
                reach.warnings.append(_may_have_moved(family.home))


def _rivals(
    name: str, families: Sequence[Family], reach: Reach, writer: Writer
) -> Iterator[Family]:
    """Those that go by their folder's name. Copies that share an identity file are one."""
    ids: set[str] = set()
    giving = reach.giving()
    for family in families:
        found = giving.get(family, [])
        stored = [folder for folder, _ in reach.stored_in(family.tops)]
        own = {it.id for it in found} | {reach.stored[it][0].collection_id for it in stored}
        if os.path.isdir(family.tops[0]):
            project = Project(family.tops[0], reach.conventions, {})
            project.call(family.folder_name, None)
            used = {project.id(folder) for folder in [it.folder for it in found] or stored}
        else:
            used = writer.read(partial(_stored_names, stored))
        if name in (folded(it.rpartition("/")[2]) for it in used) and ids.isdisjoint(own):
            ids |= own
            yield family


def _stored_names(folders: Sequence[str], store: Store) -> set[str]:
    projects = by_project(store).items()
    return {name for name, handoffs in projects if any(h.folder in folders for h in handoffs)}


def _home_of(top: str, reach: Reach) -> str:
    entries = reach.entries.items()
    return next((it.project for home, it in entries if top in (home, *it.worktrees)), top)


def _remembered_origin(home: str, reach: Reach) -> str | None:
    return entry.origin if (entry := reach.entries.get(home)) else None


def _may_have_moved(home: str) -> Diagnostic:
    message = "this project is gone, and nothing shows whether it is the one of the same name"
    hint = "if it moved, `graphmodel forget` with this path removes the old copy"
    return warning(Code.COLLECTION_GONE, message, Span(home), hint)
