"""Writing a generated file without putting it over something that cannot be made again."""

from __future__ import annotations

import os
from pathlib import Path

from graphmodel.diagnostics import Code, Span, error
from graphmodel.executor.target import Embedded
from graphmodel.files import atomic
from graphmodel.recall.memory import Memory


def check_destination(path: Path, memory: Memory) -> None:
    real = os.path.realpath(path)
    if isinstance(memory.location, Embedded) and real == str(memory.location.path):
        what = "the graph"
    elif any(real == handoff.location for handoff in memory.timeline.values()):
        what = "a handoff"
    else:
        return
    raise error(
        Code.BAD_USAGE, f"this is {what}; it was kept", Span(str(path)), "name another file"
    )


def publish(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as cause:
        raise atomic.unwritable(path, cause) from None
    atomic.write(path, text.encode())
