"""Which project `--project` means."""

from __future__ import annotations

import os
from collections.abc import Collection
from typing import Protocol, TypeVar

from graphmodel.files import slashed
from graphmodel.files.slashed import folded


class Placed(Protocol):
    @property
    def project(self) -> str: ...
    @property
    def collection(self) -> str: ...
    @property
    def folder(self) -> str: ...


P = TypeVar("P", bound=Placed)


def of_project(project: str, holdings: Collection[P]) -> list[P]:
    """By a project's name in any case, by a collection's id, or else by a path."""
    name = folded(project)
    names = {each for each in {h.project for h in holdings} if folded(each) == name}
    if chosen := [h for h in holdings if h.project in names or h.collection == project]:
        return chosen
    path = slashed.realpath(os.path.expanduser(project)) if "\0" not in project else ""
    if path and (names := {h.project for h in holdings if _is_in_checkout(h.folder, path)}):
        return [h for h in holdings if h.project in names]
    # These are slow to load, and the usual cases are over.
    from graphmodel.diagnostics import Code, error, suggest
    from graphmodel.handoffs.find.belonging import folders_meant, is_path

    longer = sorted({h.project for h in holdings if folded(h.project).endswith(f"/{name}")})
    if path and (is_path(project) or os.path.lexists(f"{path}/.git")):
        folders = folders_meant(path, {h.folder for h in holdings})
        names = {h.project for h in holdings if h.folder in folders}
        if len(names) == 1 or (names and os.path.lexists(f"{path}/.git")):
            return [h for h in holdings if h.project in names]
        longer = sorted(names) or longer
    if len(longer) > 1:
        hint = f"name one of them: {', '.join(longer[:8])}{', …' * (len(longer) > 8)}"
        raise error(Code.UNKNOWN_PROJECT, f"`{project}` is {len(longer)} projects", None, hint)
    if longer:
        return [h for h in holdings if h.project in longer]
    hint = suggest(project, {h.project for h in holdings})
    if is_path(project) and os.path.isdir(path):
        message, hint = f"the graph has no project at {path}", "`graphmodel sync` it first"
        raise error(Code.UNKNOWN_PROJECT, message, None, hint)
    raise error(Code.UNKNOWN_PROJECT, f"the graph has no project `{project}`", None, hint)


def _is_in_checkout(folder: str, top: str) -> bool:
    """Whether `top` is the nearest work tree around `folder`."""
    while folder.startswith(top) and not os.path.lexists(f"{folder}/.git"):
        if folder == (folder := os.path.dirname(folder)):
            return False
    return folder == top
