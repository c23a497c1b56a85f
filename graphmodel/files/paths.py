"""Paths as the public functions take them."""

from __future__ import annotations

import os
from collections.abc import Sequence

from graphmodel.diagnostics import Code, error

StrPath = str | os.PathLike[str]
Paths = StrPath | Sequence[StrPath]


def as_list(paths: Paths) -> list[str]:
    many = [paths] if isinstance(paths, str | os.PathLike) else paths
    names = [os.fspath(path) for path in many]
    if not names or not all(names):
        raise error(Code.BAD_USAGE, "a path is missing or empty", None, "`.` is this folder")
    return names
