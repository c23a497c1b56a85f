"""Which stored folders a path stands for, as in `--project .`."""

from __future__ import annotations

import os
from collections.abc import Collection
from functools import cache

from graphmodel.files import slashed
from graphmodel.handoffs.conventions import load_conventions
from graphmodel.handoffs.find import git
from graphmodel.handoffs.find.places import is_markdown
from graphmodel.handoffs.find.project import project_root
from graphmodel.handoffs.find.repository import checkout_at, innermost, is_in


def is_path(text: str) -> bool:
    """Whether it is written as a path. A bare word may be a mistyped name."""
    return text in (".", "..", "~") or "/" in slashed.of(text)


def folders_meant(path: str, folders: Collection[str], *, upwards: bool = True) -> set[str]:
    """Those in the real `path` or, if there are none, in the nearest folder above it that has any.

    That search ends at the project's root. In git, every checkout of the repository counts.
    """
    inside = {folder for folder in folders if is_in(folder, path)}
    if not os.path.exists(path):
        return inside
    top = git.work_tree(path)
    origin = cache(_origin)
    if top and origin(slashed.of(top)):
        places = {
            folder: slashed.relpath(folder, its_top)
            for folder in folders
            if (its_top := git.work_tree(folder))
            and origin(slashed.of(its_top)) == origin(slashed.of(top))
        }
        place = slashed.relpath(path, top)
        while places:
            if found := {folder for folder in places if is_in(places[folder], place)}:
                return found
            if inside or not upwards:
                break
            place = os.path.dirname(place) or "."
    if inside or top or not upwards:
        return inside
    usual = load_conventions().places
    roots = {
        folder: project_root(
            os.path.dirname(folder) if is_markdown(folder) else folder, None, usual
        )
        for folder in folders
    }
    root = innermost(path, roots.values())
    return {folder for folder in folders if roots[folder] == root}


def _origin(top: str) -> str | None:
    checkout = checkout_at(top)
    return checkout.repository.origin if checkout else None
