"""The `graphmodel` that an agent's commands fall back on when its PATH has none.

It tries each installation that has run `setup`, the latest first, so deleting one environment
does not silence the projects of another.
"""

from __future__ import annotations

import os
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path

from graphmodel.agents.graphs import FOLDER
from graphmodel.files import slashed


def is_on_path() -> bool:
    """Whether any shell finds `graphmodel`. An environment counts only while it is activated."""
    if not (found := shutil.which("graphmodel")):
        return False
    above = Path(found).parent.parent
    return not any((above / name).exists() for name in ("pyvenv.cfg", "conda-meta"))


def scripts(home: Path) -> Iterator[tuple[Path, bytes]]:
    ours = shutil.which("graphmodel", path=sysconfig.get_path("scripts"))
    program, arguments = (ours, "") if ours else (sys.executable, " -m graphmodel")
    quoted = shlex.quote(slashed.of(program))  # Git Bash would drop each backslash
    line = f'[ -x {quoted} ] && exec {quoted}{arguments} "$@"\n'
    yield _with_line(home / FOLDER / "graphmodel", b"#!/bin/sh\n", os.fsencode(line))
    if os.name == "nt":
        line = f'if exist "{program}" ("{program}"{arguments} %* & exit /b)\r\n'
        yield _with_line(
            home / FOLDER / "graphmodel.cmd", b"@chcp 65001 >nul & echo off\r\n", line.encode()
        )


def _with_line(path: Path, head: bytes, line: bytes) -> tuple[Path, bytes]:
    earlier = path.read_bytes().splitlines(True)[1:] if path.exists() else []
    return path, b"".join(dict.fromkeys([head, line, *earlier]))
