"""Putting candidates beside their handoffs. An existing file stays unless its hash is approved."""

from __future__ import annotations

import os
import shlex
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Literal

from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, Span, warning
from graphmodel.files import atomic
from graphmodel.files.formats import MAX_BYTES
from graphmodel.files.text import read_bytes


@dataclass(frozen=True)
class Held:
    destination: str
    sha256: str | None  # of the existing file, if it is readable
    reason: str

    def as_warning(self, candidate: Path) -> Diagnostic:
        hint = None
        if self.sha256:
            approval = "--replace " + shlex.quote(f"{self.destination}={self.sha256}")
            hint = f"compare it with {candidate}; to approve that one, publish with `{approval}`"
        return warning(Code.HELD, f"held: {self.reason}", Span(self.destination), hint)


def hash_of(path: Path) -> str | None:
    with suppress(GraphModelError):
        return sha256(read_bytes(path, MAX_BYTES)).hexdigest()
    return None


def occupant(destination: Path, data: bytes) -> Held | Literal["absent", "unchanged"]:
    if not os.path.lexists(destination):
        return "absent"
    if (current := hash_of(destination)) == sha256(data).hexdigest():
        return "unchanged"
    return Held(str(destination), current, "something else is there")


def held_back(destination: Path, data: bytes) -> Held | Literal["unchanged"]:
    """Hold a sidecar whose `.meta.yaml` is held, or the two would contradict each other."""
    if occupant(destination, data) == "unchanged":
        return "unchanged"
    return Held(
        str(destination), hash_of(destination), "the .meta.yaml that it derives from is held"
    )


def place(
    destination: Path, data: bytes, mode: int, approved: str | None
) -> Held | Literal["created", "replaced", "unchanged"]:
    """`approved` is the SHA-256 of a file that may be replaced. The caller syncs the folder."""
    try:
        found = occupant(destination, data)
        if found == "absent":
            # A link fails where a rename would overwrite, so a concurrent writer wins.
            with atomic.staged(destination, data, mode) as new, suppress(FileExistsError):
                os.link(new, destination)
                return "created"
        elif found != "unchanged" and approved:
            with atomic.staged(destination, data, mode) as new, atomic.locked(destination.parent):
                if hash_of(destination) == approved:
                    atomic.replace(new, destination)
                    return "replaced"
        else:
            return found
    except OSError as cause:
        raise atomic.unwritable(destination, cause) from None
    return place(destination, data, mode, None)  # someone else wrote first: report their file
