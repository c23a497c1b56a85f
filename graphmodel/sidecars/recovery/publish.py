"""`publish`: staged candidates to their places beside the Markdown."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, Span, error
from graphmodel.files import atomic, slashed
from graphmodel.files.paths import StrPath
from graphmodel.handoffs.conventions import load_conventions
from graphmodel.sidecars.outputs import mode_of
from graphmodel.sidecars.recovery import inputs, private
from graphmodel.sidecars.recovery.inventory import MANIFEST_FILE
from graphmodel.sidecars.recovery.placing import Held, hash_of, held_back, occupant, place
from graphmodel.sidecars.recovery.recover import CANDIDATES_FOLDER
from graphmodel.sidecars.recovery.staging import Staged, read_staged, staged_path


@dataclass(frozen=True)
class PublishResult:
    created: tuple[str, ...]
    replaced: tuple[str, ...]
    unchanged: tuple[str, ...]  # they had the candidate's bytes already
    held: tuple[Held, ...]
    warnings: tuple[Diagnostic, ...] = ()

    def to_json(self) -> dict[str, Any]:
        return {
            "created": list(self.created),
            "replaced": list(self.replaced),
            "unchanged": list(self.unchanged),
            "held": list(map(asdict, self.held)),
            "warnings": [diagnostic.to_json() for diagnostic in self.warnings],
        }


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
    folder = Path(candidates or private.usual_place(CANDIDATES_FOLDER, "--candidates"))
    manifest = os.fspath(manifest or private.usual_place(MANIFEST_FILE, "--manifest"))
    staged = read_staged(folder, inputs.read_manifest(manifest, warnings), warnings)
    _check_sources(staged)
    approved = _approvals({os.fspath(path): hash for path, hash in (replace or {}).items()}, staged)
    done: dict[str, list[str]] = {"created": [], "replaced": [], "unchanged": []}
    held: list[Held] = []
    for each in staged:
        blocked, mode = False, mode_of(each.source)
        for name, data in each.files():
            destination = Path(each.mapped.folder, name)
            outcome = (
                held_back(destination, data)
                if blocked
                else place(destination, data, mode, approved.get(destination))
            )
            if isinstance(outcome, Held):
                blocked = True
                held.append(outcome)
                warnings.append(outcome.as_warning(staged_path(folder, each.mapped, name)))
            else:
                done[outcome].append(str(destination))
    for parent in {Path(file).parent for file in (*done["created"], *done["replaced"])}:
        try:
            atomic.sync_folder(parent)
        except OSError as cause:
            raise atomic.unwritable(parent, cause) from None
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
