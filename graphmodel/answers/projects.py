"""Which of a graph's holdings a question is about."""

from __future__ import annotations

import os
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, Protocol, TypeVar

from graphmodel.diagnostics import Code, GraphModelError, error, suggest
from graphmodel.engines.target import Location, Server
from graphmodel.files import disk, slashed
from graphmodel.files.slashed import folded, is_within
from graphmodel.git import is_top, top_of
from graphmodel.sources.address import Address
from graphmodel.sources.belonging import is_path, nearest, project_at
from graphmodel.sources.register import Registration, by_top, load

ALL = "*"


class Placed(Protocol):
    @property
    def project(self) -> str: ...
    @property
    def collection(self) -> str: ...
    @property
    def address(self) -> Address: ...


P = TypeVar("P", bound=Placed)


class Here(str):
    """The folder in which someone asks without naming a project.

    It means the project around it. A repository that the graph lacks means the projects inside
    the folder, and any other folder means all.
    """


class Confined(str):
    """A project that is looked for only among those of `within`. No error names any other."""

    within: str


def confined(project: str, within: str) -> Confined:
    scope = Confined(project)
    scope.within = within
    return scope


class _NamedCollection(NamedTuple):
    collection: str
    address: Address
    project: str


def narrowed(location: Location, project: str | None) -> Location:
    """For a question about one project, so that no other is pulled from a server."""
    if isinstance(location, Server) and project is not None:
        return location._replace(wanted=partial(_collections_of, project))
    return location


def _collections_of(
    project: str, rows: Sequence[tuple[str, Address, str | None]], settings: Mapping[str, Any]
) -> set[str]:
    """Names hold in a whole project, so a part of one needs the rest."""
    holdings = [_NamedCollection(id, address, name or id) for id, address, name in rows]
    asked = project.within if isinstance(project, Confined) else project
    names = {folded(it.project) for it in matching(asked, holdings, load(settings))}
    return {it.collection for it in holdings if folded(it.project) in names}


def folder_of(project: str | None) -> str | None:
    """Where the reader works, if the project was chosen by a path."""
    project = project.within if isinstance(project, Confined) else project
    return _real(project) if project and is_path(project) else None


def of_project(
    project: str, holdings: Collection[P], entries: Mapping[str, Registration]
) -> list[P]:
    """By a project's name in any case, by a collection's id, or else by a path."""
    if isinstance(project, Confined):
        if not (ours := matching(project.within, holdings, entries)):
            raise _unsynced(project.within)
        if project in (ALL, project.within):
            return ours
        if chosen := matching(str(project), ours, entries):
            return chosen
        message = f"this server answers only for {_listed({h.project for h in ours})}"
        raise _unknown(message, "leave `project` out")
    if chosen := matching(project, holdings, entries):
        return chosen
    if project == ALL or (isinstance(project, Here) and not top_of(_real(project))):
        return []  # the graph is empty
    if len(names := {h.project for h in _candidates(project, holdings)}) > 1:
        raise _unknown(f"`{project}` is {len(names)} projects", f"name one: {_listed(names)}")
    if is_path(project) and disk.isdir(_real(project)):
        raise _unsynced(project)
    hint = suggest(project, {h.project for h in holdings})
    raise _unknown(f"the graph has no project `{project}`", hint)


def matching(project: str, holdings: Collection[P], entries: Mapping[str, Registration]) -> list[P]:
    """As `of_project`, but empty where that raises an error."""
    if project == ALL:
        return list(holdings)
    name, path = folded(project), _real(project)
    if named := [h for h in holdings if folded(h.project) == name or h.collection == project]:
        return named
    is_folder = is_path(project) or is_top(path)
    if is_folder and disk.exists(path):
        if around := _around(path, holdings, entries):
            return around
        if top_of(path):  # what an earlier repository left at this path is not its own
            inside = (h for h in holdings if is_within(top_of(h.address.folder) or "", path))
            nested = [
                h
                for h in inside
                if top_of(h.address.folder) != path and disk.exists(h.address.folder)
            ]
            return nested if isinstance(project, Here) else []
        if isinstance(project, Here):
            return list(holdings)
        if any(it.birth and is_within(path, top) for top, it in by_top(entries).items()):
            return []  # a plain folder, where a repository was
    candidates = _candidates(project, holdings)
    return candidates if len({h.project for h in candidates}) == 1 else []


def _around(path: str, holdings: Collection[P], entries: Mapping[str, Registration]) -> list[P]:
    """A repository may state several names, and a name may cover several folders outside git."""
    places = project_at(path, {h.address for h in holdings}, entries)
    near = nearest(path, places)
    names = {h.project for h in holdings if h.address in near}
    ids = {h.collection for h in holdings if h.address in places}
    in_git = top_of(path) is not None
    return [
        h
        for h in holdings
        if h.project in names and (h.collection in ids or not (in_git or top_of(h.address.folder)))
    ]


def _candidates(project: str, holdings: Collection[P]) -> list[P]:
    """Those under a folder that is in no project, or those whose longer name ends in this one."""
    path, ending = _real(project), f"/{folded(project)}"
    is_open = is_path(project) and not (disk.exists(path) and top_of(path))
    under = [h for h in holdings if is_open and path and is_within(h.address.folder, path)]
    return under or [h for h in holdings if folded(h.project).endswith(ending)]


def _real(project: str) -> str:
    return slashed.realpath(os.path.expanduser(project)) if "\0" not in project else ""


def _listed(names: Collection[str]) -> str:
    return ", ".join(sorted(names)[:8]) + ", …" * (len(names) > 8)


def _unsynced(project: str) -> GraphModelError:
    hint = "`graphmodel sync` it first"
    if isinstance(project, Here):
        hint += ", or give `--project NAME`; `--project '*'` asks all projects"
    place = f"at {_real(project)}" if is_path(project) else f"`{project}`"
    return _unknown(f"the graph has no project {place}", hint)


def _unknown(message: str, hint: str) -> GraphModelError:
    return error(Code.UNKNOWN_PROJECT, message, None, hint)
