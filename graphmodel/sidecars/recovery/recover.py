"""`recover`: v2 candidates for historical handoffs, staged where they can be reviewed."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from hashlib import sha256
from pathlib import Path
from typing import Literal

from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, Span, gathering, warning
from graphmodel.extraction.constraints import check_among
from graphmodel.extraction.extract import Extractor
from graphmodel.files import slashed
from graphmodel.files.atomic import writing
from graphmodel.files.formats import dump
from graphmodel.files.jsontext import JsonResult
from graphmodel.files.paths import ModelLike, StrPath
from graphmodel.files.text import read_bytes
from graphmodel.handoffs.conventions import Conventions
from graphmodel.modelling.load import load_model
from graphmodel.modelling.reader import conventions_of
from graphmodel.sidecars.export import sidecar_encoder
from graphmodel.sidecars.outputs import OutputFile, write_all
from graphmodel.sidecars.recovery import inputs, private
from graphmodel.sidecars.recovery.candidate import Candidate, Recoverer
from graphmodel.sidecars.recovery.inputs import Classification, Key, Manifest
from graphmodel.sidecars.recovery.inventory import INVENTORY_FILE, MANIFEST_FILE
from graphmodel.sidecars.recovery.publish import Held, occupant, outcomes
from graphmodel.sidecars.recovery.staging import REPORT, REPORT_FILE, Staged, staged_path
from graphmodel.sidecars.selection import SERIES, children
from graphmodel.sources.places import MAX_HANDOFF_BYTES, META_SUFFIX, SIDECAR_SUFFIX


@dataclass(frozen=True)
class Drift:
    collection: str
    path: str
    change: Literal["changed", "missing", "added"]  # since the inventory


@dataclass(frozen=True)
class RecoveryResult(JsonResult):
    candidates: str  # the folder
    report: str
    handoffs: int
    continuations: int
    null_counts: Mapping[str, int]
    drift: tuple[Drift, ...]
    held: tuple[Held, ...]
    warnings: tuple[Diagnostic, ...] = ()


def recover(
    *,
    manifest: StrPath | None = None,
    inventory: StrPath | None = None,
    classification: StrPath | None = None,
    out: StrPath | None = None,
    model: ModelLike = "default",
    allow_missing_predecessors: bool = False,
) -> RecoveryResult:
    """Stage a `.meta.yaml` and a sidecar for each handoff of the inventory. Sources are only read.

    The paths default to those in output/private/handoff-v2/recovery of the current git work tree.
    """
    folder = Path(os.path.abspath(out or private.usual_place(private.CANDIDATES_FOLDER, "--out")))
    warnings: list[Diagnostic] = []
    manifest = os.fspath(manifest or private.usual_place(MANIFEST_FILE, "--manifest"))
    mapping = inputs.read_manifest(manifest, warnings)
    inventory = os.fspath(inventory or Path(manifest).with_name(INVENTORY_FILE))
    frozen = inputs.read_inventory(inventory, mapping, warnings)
    classified = Classification()
    if classification is not None:
        classified = inputs.read_classification(os.fspath(classification), frozen, warnings)
    loaded = load_model(model, warnings)
    conventions = conventions_of(loaded)

    sources, drift = _compare(mapping, frozen)
    found = _candidates(mapping, sources, classified, conventions, allow_missing_predecessors)
    extractor, encode = Extractor(loaded), sidecar_encoder(loaded)
    check_among(loaded, [extractor.extract(candidate.handoff) for candidate in found.values()])
    staged = [
        Staged(mapping[key.collection], key.path, frozen[key], it.meta, dump(encode(it.handoff)))
        for key, it in found.items()
    ]

    held = tuple(
        it for each in staged for _, it in outcomes(each, occupant) if isinstance(it, Held)
    )
    nulls = Counter(name for candidate in found.values() for name in candidate.nulls)
    null_counts = {name: nulls[name] for name in sorted(conventions.fields)}
    continuations = [
        key._asdict() | {"continues": c.predecessor} for key, c in found.items() if c.predecessor
    ]
    report = {
        "schema_version": REPORT.newest,
        "manifest_digest": inputs.manifest_digest(mapping),
        "classified_by": classified.by,
        "candidates": [each.entry() for each in staged],
        "null_counts": null_counts,
        "continuations": continuations,
        "drift": list(map(asdict, drift)),
        "held": list(map(asdict, held)),
        "diagnostics": [
            key._asdict() | {"field": name, "message": reason}
            for key, candidate in found.items()
            for name, reason in sorted(candidate.nulls.items())
        ],
    }
    _write(folder, mapping, staged, dump(report))
    warnings += (_drifted(each, mapping) for each in drift)
    return RecoveryResult(
        str(folder),
        str(folder / REPORT_FILE),
        len(staged),
        len(continuations),
        null_counts,
        tuple(drift),
        held,
        tuple(warnings),
    )


def _compare(mapping: Manifest, frozen: Mapping[Key, str]) -> tuple[dict[Key, bytes], list[Drift]]:
    """Return the handoffs that match the inventory, and how the others differ."""
    drift = [
        Drift(name, path, "added")
        for name in {key.collection for key in frozen}
        for path in children(mapping[name].folder, SERIES)
        if (name, path) not in frozen
    ]
    sources = {}
    for key, hash in frozen.items():
        file = slashed.join(mapping[key.collection].folder, key.path)
        if not os.path.lexists(file):
            drift.append(Drift(*key, "missing"))
        elif sha256(data := read_bytes(file, MAX_HANDOFF_BYTES)).hexdigest() != hash:
            drift.append(Drift(*key, "changed"))
        else:
            sources[key] = data
    return sources, sorted(drift, key=lambda each: (each.collection, each.path))


def _candidates(
    mapping: Manifest,
    sources: Mapping[Key, bytes],
    classified: Classification,
    conventions: Conventions,
    allow_missing: bool,
) -> dict[Key, Candidate]:
    recoverers: dict[str, Recoverer] = {}
    found = {}
    faults: list[Diagnostic] = []
    for key, data in sources.items():
        name, mapped = key.collection, mapping[key.collection]
        if name not in recoverers:
            collection = inputs.open_collection(mapped, key.path, conventions)
            recoverers[name] = Recoverer(mapped, collection, conventions, allow_missing)
        with gathering(faults):
            found[key] = recoverers[name].candidate(key.path, data, classified.labels.get(key, {}))
    if faults:
        raise GraphModelError(faults)
    return found


def _write(folder: Path, mapping: Manifest, staged: Sequence[Staged], report: bytes) -> None:
    files = [
        OutputFile(staged_path(folder, each.mapped, name), data, private.PRIVATE_MODE)
        for each in staged
        for name, data in each.files()
    ]
    files.append(OutputFile(folder / REPORT_FILE, report, private.PRIVATE_MODE))
    private.prepare(file.path for file in files)
    write_all(files)
    # Remove an earlier run's candidates, or a reviewer would expect them to be published.
    wanted = {file.path for file in files}
    for mapped in mapping.values():
        for path in staged_path(folder, mapped, "").rglob("*"):
            if path not in wanted and path.name.endswith((META_SUFFIX, SIDECAR_SUFFIX)):
                with writing(path):
                    path.unlink()


def _drifted(drift: Drift, mapping: Manifest) -> Diagnostic:
    said = {"changed": "has changed since", "missing": "is gone since", "added": "is not in"}
    message = f"this {said[drift.change]} the inventory, so it has no candidate"
    span = Span(os.path.join(mapping[drift.collection].folder, drift.path))
    return warning(Code.RECOVERY, message, span, "`graphmodel inventory` lists the files anew")
