"""Paths as the public functions take them, and the folders that the product keeps files in."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from graphmodel.diagnostics import Code, error
from graphmodel.files import disk

StrPath = disk.StrPath
Paths = StrPath | Sequence[StrPath]
ModelLike = StrPath | Mapping[str, Any]  # a built-in model's name, a file, or what a file holds


def as_list(paths: Paths) -> list[str]:
    many = [paths] if isinstance(paths, str | os.PathLike) else paths
    names = [os.fspath(path) for path in many]
    if not names or not all(names):
        raise error(Code.BAD_USAGE, "a path is missing or empty", None, "`.` is this folder")
    return names


def xdg_folder(variable: str, default: str) -> Path:
    chosen = Path(disk.getenv(variable) or "")
    return (chosen if chosen.is_absolute() else Path.home() / default) / "handoff-memory"
