"""The last briefing of each project, so that an unchanged one need not open the graph.

The file is a disposable cache, as private as the graph, and holds those of one commit only.
"""

from __future__ import annotations

import json
import os
import time
from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from graphmodel.diagnostics import GraphModelError
from graphmodel.engines.location import Location, cache_file
from graphmodel.files import atomic
from graphmodel.files.stamps import stamp
from graphmodel.handoffs.find import git
from graphmodel.recall.index.current import if_current

_UNUSABLE = (OSError, RuntimeError, ValueError, TypeError, GraphModelError)


def kept_or_made(location: Location, folder: str, size: int, make: Callable[[], str]) -> str:
    """`make` runs unless the graph, the folder's git refs, this code and the day are as before."""
    graph = key = None
    kept: dict[str, list[str]] = {}
    with suppress(*_UNUSABLE):
        graph = if_current(location, lambda _, state: f"{state['code']} {state['commit']}")
        key = _key(folder, size)
        with open(cache_file(location, "briefings"), "rb") as file:
            its_graph, briefings = json.load(file)
        kept = dict(briefings) if its_graph == graph else {}
        if folder in kept and kept[folder][0] == key:
            return kept[folder][1]
    text = make()
    if graph and key:
        with suppress(*_UNUSABLE):
            path, data = cache_file(location, "briefings"), [graph, kept | {folder: [key, text]}]
            atomic.make_private_folder(Path(path).parent)
            with atomic.staged(Path(path), json.dumps(data).encode(), 0o600) as new:
                os.replace(new, path)
    return text


def discard(location: Location) -> None:
    with suppress(RuntimeError):
        path = Path(cache_file(location, "briefings"))
        try:
            path.unlink(missing_ok=True)
        except OSError as cause:
            raise atomic.unwritable(path, cause) from None


def _key(folder: str, size: int) -> str:
    code = [stamp(path) for path in sorted(Path(__file__).parent.glob("*.py"))]
    refs = b""
    if top := git.work_tree(folder):
        refs = git.run(top, ("for-each-ref", "--format=%(HEAD) %(objectname) %(refname)"))
        if b"* " not in refs:  # a detached head
            refs += git.run(top, ("rev-parse", "--verify", "--quiet", "HEAD"), most=1)
    return sha256(f"{code} {size} {time.strftime('%F')} {refs!r}".encode()).hexdigest()
