"""Which graph the briefing's file was made from, and at which commit.

That is kept in a hidden file beside it, since the text is the same from any graph of equal content.
"""

from __future__ import annotations

import json
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from graphmodel.answers.memory import Memory
from graphmodel.engines.target import Location
from graphmodel.files import atomic

VERSION = 1


class Origin(NamedTuple):
    graph: str
    project: str | None  # None for all
    state: str  # the store's commit

    @staticmethod
    def of(memory: Memory) -> Origin:
        project = memory.named_selection().project
        return Origin(name_of(memory.location), project, memory.store.commit)


def name_of(location: Location) -> str:
    return f"{location}, namespace {location.namespace}"


def keep(origin: Origin, briefing: Path, text: str) -> None:
    data = {"version": VERSION, "briefing": _digest(text), **origin._asdict()}
    atomic.write(beside(briefing), json.dumps(data).encode())


def origin_of(briefing: Path, text: str) -> Origin | None:
    """None if `text` was written by another release, or by hand."""
    try:
        data = json.loads(beside(briefing).read_bytes())
        if (data["version"], data["briefing"]) == (VERSION, _digest(text)):
            project = data["project"] and str(data["project"])
            return Origin(str(data["graph"]), project or None, str(data["state"]))
    except (OSError, ValueError, TypeError, KeyError, RecursionError):
        pass
    return None


def beside(briefing: Path) -> Path:
    return briefing.with_name(f".{briefing.name}.origin")


def _digest(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()
