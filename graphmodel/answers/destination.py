"""Writing a generated file without putting it over something that cannot be made again."""

from __future__ import annotations

import os
import re
from pathlib import Path

from graphmodel.answers.memory import Memory
from graphmodel.diagnostics import Code, Span, error
from graphmodel.engines.target import Embedded
from graphmodel.files import atomic, slashed
from graphmodel.files.text import read_bytes
from graphmodel.sources.places import is_briefing


def check_destination(path: Path, memory: Memory) -> None:
    real = slashed.realpath(path)
    if isinstance(memory.location, Embedded) and real == slashed.realpath(memory.location.path):
        what = "the graph"
    elif _is_named_like_a_handoff(real) or any(
        real == h.location for h in memory.timeline.values()
    ):
        what = "a handoff"
    else:
        return
    raise error(
        Code.BAD_USAGE, f"this is {what}; it was kept", Span(str(path)), "name another file"
    )


def _is_named_like_a_handoff(file: str) -> bool:
    """One that this graph does not hold. An earlier briefing of that name may be replaced."""
    named = re.fullmatch(r"(?i)(handoff|handover)(-[0-9]+)?\.md", os.path.basename(file))
    return bool(named) and os.path.isfile(file) and not is_briefing(read_bytes(file))


def publish(path: Path, text: str) -> None:
    with atomic.writing(path):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    atomic.write(path, text.encode())
