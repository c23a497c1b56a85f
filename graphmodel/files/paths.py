"""Paths as the public functions take them, and the folders that the product keeps files in."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pathlib import Path

StrPath = str | os.PathLike[str]
Paths = StrPath | Sequence[StrPath]
ModelLike = StrPath | Mapping[str, Any]  # a built-in model's name, a file, or what a file holds


def as_list(paths: Paths) -> list[str]:
    many = [paths] if isinstance(paths, str | os.PathLike) else paths
    names = [os.fspath(path) for path in many]
    if not names or not all(names):
        from graphmodel.diagnostics import Code, error

        raise error(Code.BAD_USAGE, "a path is missing or empty", None, "`.` is this folder")
    return names


def xdg_folder(variable: str, default: str) -> Path:
    from pathlib import Path

    return Path(xdg_path(variable, default))


def xdg_path(variable: str, default: str) -> str:
    """As text, for a start that has no time to import `pathlib`."""
    if not os.path.isabs(chosen := os.environ.get(variable, "")):
        if (home := os.path.expanduser("~")) == "~":
            raise RuntimeError("Could not determine home directory.")  # as `Path.home`
        chosen = os.path.join(home, default)
    return os.path.join(chosen, "handoff-memory")
