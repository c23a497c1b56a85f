"""`publish`: candidates go beside their handoffs. A file there stays unless it is approved."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import Literal

from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, Span, error, warning
from graphmodel.files import atomic, slashed
from graphmodel.files.formats import MAX_BYTES
from graphmodel.files.jsontext import JsonResult
from graphmodel.files.paths import StrPath
from graphmodel.files.text import read_bytes
from graphmodel.handoffs.conventions import load_conventions
from graphmodel.sidecars.outputs import mode_of
from graphmodel.sidecars.recovery import inputs, private
from graphmodel.sidecars.recovery.inventory import MANIFEST_FILE
from graphmodel.sidecars.recovery.staging import Staged, read_staged, staged_path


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


def outcomes(
    staged: Staged, put: Callable[[Path, bytes], Held | str]
) -> Iterator[tuple[str, Held | str]]:
    """By name. A sidecar whose `.meta.yaml` is held is held too, or the two would contradict."""
    outcome: Held | str = ""
    for name, data in staged.files():
        destination = Path(staged.mapped.folder, name)
        if not isinstance(outcome, Held):
            outcome = put(destination, data)
        elif (outcome := occupant(destination, data)) != "unchanged":
            reason = "the .meta.yaml that it derives from is held"
            outcome = Held(str(destination), hash_of(destination), reason)
        yield name, outcome


def place(mode: int, approved: Mapping[Path, str], destination: Path, data: bytes) -> Held | str:
    """`approved` has the SHA-256 of each file that may be replaced. The caller syncs the folder."""
    with atomic.writing(destination):
        found = occupant(destination, data)
        if found == "absent":
            # A link fails where a rename would overwrite, so a concurrent writer wins.
            with atomic.staged(destination, data, mode) as new, suppress(FileExistsError):
                os.link(new, destination)
                return "created"
        elif found != "unchanged" and destination in approved:
            with atomic.staged(destination, data, mode) as new, atomic.locked(destination.parent):
                if hash_of(destination) == approved[destination]:
                    atomic.replace(new, destination)
                    return "replaced"
        else:
            return found
    return place(mode, {}, destination, data)  # someone else wrote first: report their file


@dataclass(frozen=True)
class PublishResult(JsonResult):
    created: tuple[str, ...]
    replaced: tuple[str, ...]
    unchanged: tuple[str, ...]  # they had the candidate's bytes already
    held: tuple[Held, ...]
    warnings: tuple[Diagnostic, ...] = ()


def publish(
    *,
    candidates: StrPath | None = None,
    manifest: StrPath | None = None,
    replace: Mapping[str, str] | Mapping[Path, str] | None = None,
) -> PublishResult:
    """Create the `.meta.yaml` files and sidecars that are absent. Occupied places are held.

    `replace` maps a destination to the SHA-256 of the reviewed file that may be replaced there.
    """
    warnings: list[Diagnostic] = []
    folder = Path(candidates or private.usual_place(private.CANDIDATES_FOLDER, "--candidates"))
    manifest = os.fspath(manifest or private.usual_place(MANIFEST_FILE, "--manifest"))
    staged = read_staged(folder, inputs.read_manifest(manifest, warnings), warnings)
    _check_sources(staged)
    approved = _approvals({os.fspath(path): hash for path, hash in (replace or {}).items()}, staged)
    done: dict[str, list[str]] = {"created": [], "replaced": [], "unchanged": []}
    held: list[Held] = []
    for each in staged:
        for name, outcome in outcomes(each, partial(place, mode_of(each.source), approved)):
            if isinstance(outcome, Held):
                held.append(outcome)
                warnings.append(outcome.as_warning(staged_path(folder, each.mapped, name)))
            else:
                done[outcome].append(str(Path(each.mapped.folder, name)))
    for parent in {Path(file).parent for file in (*done["created"], *done["replaced"])}:
        with atomic.writing(parent):
            atomic.sync_folder(parent)
    created, replaced, unchanged = map(tuple, done.values())
    return PublishResult(created, replaced, unchanged, tuple(held), tuple(warnings))


def _check_sources(staged: Sequence[Staged]) -> None:
    message = "this is gone or has changed since its candidates were staged; nothing was published"
    hint = "run `graphmodel inventory` and `graphmodel recover` again"
    if stale := [each for each in staged if hash_of(each.source) != each.source_sha256]:
        raise GraphModelError(
            Diagnostic(Code.RECOVERY, message, Span(str(each.source)), hint) for each in stale
        )
    for mapped, path in {each.mapped: each.path for each in staged}.items():
        inputs.open_collection(mapped, path, load_conventions())


def _approvals(replace: Mapping[str, str], staged: Sequence[Staged]) -> dict[Path, str]:
    files = {Path(s.mapped.folder, name): data for s in staged for name, data in s.files()}
    by_place = {_place_of(destination): destination for destination in files} if replace else {}
    approved = {}
    for named, hash in replace.items():
        if not re.fullmatch("[0-9a-fA-F]{64}", hash):
            hint = "write `--replace DESTINATION=SHA256`, with the hash that `held` shows"
            raise error(Code.BAD_USAGE, "an approval needs a SHA-256", Span(named), hint)
        if (destination := by_place.get(_place_of(Path(named)))) is None:
            hint = "name a destination that is listed under `held`"
            raise error(Code.RECOVERY, "no candidate goes here", Span(named), hint)
        found = occupant(destination, files[destination])
        if isinstance(found, Held) and found.sha256 != hash.lower():
            message = "this no longer has the approved SHA-256; nothing was published"
            raise error(Code.RECOVERY, message, Span(named), "review it again")
        approved[destination] = hash.lower()
    return approved


def _place_of(path: Path) -> str:
    """Resolve links in the folder only, so that a linked destination is not followed."""
    return slashed.join(slashed.realpath(path.parent), path.name)
