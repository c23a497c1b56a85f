"""`inventory`: the manifest and the inventory that a recovery is checked against."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from itertools import count
from pathlib import Path

from graphmodel.diagnostics import Code, Diagnostic, Span, error
from graphmodel.engines.target import Target
from graphmodel.files import slashed
from graphmodel.files.formats import dump
from graphmodel.files.jsontext import JsonResult
from graphmodel.files.paths import Paths, StrPath, as_list
from graphmodel.handoffs.conventions import load_conventions
from graphmodel.handoffs.sources import list_sources
from graphmodel.modelling.keptout import keeping_out
from graphmodel.sidecars.outputs import OutputFile, write_all
from graphmodel.sidecars.recovery import inputs, private
from graphmodel.sidecars.recovery.inputs import Key, MappedCollection
from graphmodel.sidecars.selection import select
from graphmodel.sources.discovery import Collection

MANIFEST_FILE, INVENTORY_FILE = "manifest.json", "inventory.json"


@dataclass(frozen=True)
class InventoryResult(JsonResult):
    manifest: str
    inventory: str
    collections: tuple[MappedCollection, ...]
    handoffs: int
    warnings: tuple[Diagnostic, ...] = ()


def inventory(
    roots: Paths, *, out: StrPath | None = None, target: Target | None = None
) -> InventoryResult:
    """Write `manifest.json` and `inventory.json` into the private folder `out`.

    What an earlier manifest there says of a folder is kept, so edits to it survive a second run.
    """
    folder = private.usual_place("", "--out") if out is None else Path(os.path.abspath(out))
    manifest, listing = folder / MANIFEST_FILE, folder / INVENTORY_FILE
    warnings: list[Diagnostic] = []
    earlier = inputs.read_manifest(str(manifest), warnings) if os.path.lexists(manifest) else {}
    conventions = keeping_out(load_conventions(), as_list(roots), target)
    collections = sorted(select(as_list(roots), conventions), key=lambda c: c.folder)
    mapping = _mapping(collections, earlier)
    hashes = {}
    for collection, mapped in zip(collections, mapping, strict=True):
        for source in list_sources(collection, conventions):
            key = Key(mapped.collection, slashed.relpath(source.location, collection.folder))
            hashes[key] = sha256(source.data or b"").hexdigest()
    if not hashes:
        raise error(Code.NO_HANDOFFS, "these are generated briefings", None, "name handoffs")
    identities = {mapped.project_uuid for mapped in mapping}
    folders = {mapped.folder for mapped in mapping}
    others = [
        old
        for old in earlier.values()
        if old.folder not in folders and old.project_uuid not in identities
    ]
    private.prepare([manifest, listing])
    write_all(
        OutputFile(path, dump(document), private.PRIVATE_MODE)
        for path, document in (
            (manifest, inputs.manifest_json([*mapping, *others])),
            (listing, inputs.inventory_json(hashes)),
        )
    )
    return InventoryResult(str(manifest), str(listing), tuple(mapping), len(hashes), (*warnings,))


def _mapping(
    collections: Sequence[Collection], earlier: Mapping[str, MappedCollection]
) -> list[MappedCollection]:
    known = {mapped.folder: mapped for mapped in earlier.values()}
    moved = {mapped.project_uuid: mapped for mapped in earlier.values()}
    taken = set(earlier)
    mapping: dict[str, MappedCollection] = {}
    for collection in collections:
        folder, uuid = collection.folder, collection.id
        if collection.rolling:
            message = "a rolling file is rewritten, so recovered metadata would soon be wrong"
            raise error(Code.RECOVERY, message, Span(folder), "use `graphmodel export --headers`")
        if old := known.get(folder) or moved.get(uuid):
            name, project_id = old.collection, old.project_id
            uuid = old.project_uuid if collection.identity == "derived" else uuid
        else:
            project_id = collection.project_id()
            usual = slashed.normpath(f"{project_id}/{collection.source_directory}")
            names = (usual if n == 1 else f"{usual}-{n}" for n in count(1))
            taken.add(name := next(name for name in names if name not in taken))
        if uuid in mapping:
            message = f"this has the same identity as {mapping[uuid].folder}"
            hint = "name one of them; if they are different projects, remove the copied identity"
            raise error(Code.BAD_PROJECT_IDENTITY, message, Span(folder), hint)
        mapping[uuid] = MappedCollection(name, folder, project_id, uuid)
    return list(mapping.values())
