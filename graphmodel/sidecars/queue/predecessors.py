"""The sidecars that a queued one brings with it: those that its `continues` leads back to."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from graphmodel.diagnostics import Code, Span, error
from graphmodel.files import slashed
from graphmodel.handoffs.handoff import Handoff
from graphmodel.handoffs.references import candidate_paths
from graphmodel.sidecars.input import SidecarInput
from graphmodel.sidecars.sidecar import sidecar_path


class Predecessors:
    """Each sidecar is looked at once, however many chains pass through it. No folder is listed."""

    def __init__(self) -> None:
        self._earlier: dict[str, str | None] = {}

    def check(self, sidecar: str) -> None:
        """Raise if the sidecar or one of its predecessors is unreadable or invalid."""
        chain: dict[str, str | None] = {}
        file: str | None = sidecar
        while file and file not in chain and file not in self._earlier:
            chain[file] = earlier = _earlier(file, read_sidecar(file))
            file = earlier
        self._earlier |= chain

    def with_all(self, checked: Iterable[str]) -> list[str]:
        found: dict[str, None] = {}
        file: str | None
        for file in checked:
            while file and file not in found:
                found[file] = None
                file = self._earlier[file]
        return list(found)


def read_sidecar(file: str) -> Handoff:
    # `SidecarInput` would take a folder for all that it holds, and a facts file by its name.
    if os.path.isdir(file) or not (handoffs := SidecarInput([file], "import").handoffs):
        raise error(Code.BAD_SIDECAR, "this is not a sidecar", Span(file), "export it again")
    return handoffs[0]


def _earlier(file: str, handoff: Handoff) -> str | None:
    """The predecessor's sidecar, or None. A predecessor without one must be in the graph."""
    reference = handoff.metadata.get("continues")
    paths = candidate_paths(handoff, reference) if isinstance(reference, str) else ()
    depth = handoff.path.count("/")
    collection = Path(file).parent / ("../" * depth)
    sidecars = (sidecar_path(collection / path) for path in paths)
    return next((slashed.realpath(each) for each in sidecars if os.path.lexists(each)), None)
