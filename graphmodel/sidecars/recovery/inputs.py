"""The three files that a recovery starts from. A person or a model may have written any of them."""

from __future__ import annotations

from collections.abc import Container, Iterable, Mapping
from dataclasses import asdict, dataclass, field
from hashlib import sha256
from typing import NamedTuple

from graphmodel.diagnostics import Code, Diagnostic, Span, error
from graphmodel.files import jsontext, slashed
from graphmodel.files.formats import Format, Json
from graphmodel.handoffs.conventions import Conventions
from graphmodel.handoffs.handoff import MetadataValue
from graphmodel.handoffs.previews import Previews
from graphmodel.sources.discovery import Collection, collection_of

_AGAIN = "correct it, or run `graphmodel inventory` again"
MANIFEST = Format("manifest", 1, Code.RECOVERY, _AGAIN)
INVENTORY = Format("inventory", 1, Code.RECOVERY, _AGAIN)
CLASSIFICATION = Format("classification", 1, Code.RECOVERY, "correct it, or leave it out")
CLASSIFIED_FIELDS = "work_context", "track"


@dataclass(frozen=True)
class MappedCollection:
    """One entry of the manifest."""

    collection: str
    folder: str
    project_id: str
    project_uuid: str


Manifest = Mapping[str, MappedCollection]


class Key(NamedTuple):
    collection: str
    path: str


@dataclass(frozen=True)
class Classification:
    by: str | None = None
    labels: Mapping[Key, Mapping[str, MetadataValue]] = field(default_factory=dict)


def read_manifest(file: str, warnings: list[Diagnostic]) -> Manifest:
    entries = MANIFEST.read(file, warnings)["collections"]
    for name in ("collection", "folder", "project_uuid"):
        seen = set()
        for index, entry in enumerate(entries):
            if entry[name] in seen:
                message = f"two collections have the {name} {entry[name]}"
                raise MANIFEST.fault(message, file, f"collections[{index}].{name}")
            seen.add(entry[name])
    return {entry["collection"]: MappedCollection(**entry) for entry in entries}


def manifest_json(collections: Iterable[MappedCollection]) -> Json:
    entries = sorted(collections, key=lambda mapped: mapped.collection)
    return {"schema_version": MANIFEST.newest, "collections": list(map(asdict, entries))}


def manifest_digest(manifest: Manifest) -> str:
    return sha256(jsontext.compact(manifest_json(manifest.values())).encode()).hexdigest()


def read_inventory(file: str, manifest: Manifest, warnings: list[Diagnostic]) -> dict[Key, str]:
    """The SHA-256 of each handoff."""
    entries = by_key(INVENTORY, INVENTORY.read(file, warnings), "handoffs", file, manifest)
    return {key: entry["sha256"] for key, entry in sorted(entries.items())}


def inventory_json(hashes: Mapping[Key, str]) -> Json:
    entries = [key._asdict() | {"sha256": hash} for key, hash in sorted(hashes.items())]
    return {"schema_version": INVENTORY.newest, "handoffs": entries}


def read_classification(
    file: str, inventory: Mapping[Key, str], warnings: list[Diagnostic]
) -> Classification:
    document = CLASSIFICATION.read(file, warnings)
    entries = by_key(CLASSIFICATION, document, "handoffs", file, {k.collection for k in inventory})
    labels = {}
    for index, (key, entry) in enumerate(entries.items()):
        if key not in inventory:
            message = f"the inventory has no {key.path} in {key.collection}"
            raise CLASSIFICATION.fault(message, file, f"handoffs[{index}].path")
        if entry.get("sha256", inventory[key]) != inventory[key]:
            message = f"this labels another text of {key.path} than the inventory's"
            raise CLASSIFICATION.fault(message, file, f"handoffs[{index}].sha256")
        labels[key] = {n: entry[n] for n in CLASSIFIED_FIELDS if entry.get(n) not in (None, "")}
    return Classification(document.get("classified_by"), labels)


def by_key(
    format: Format, document: Json, list_name: str, file: str, collections: Container[str]
) -> dict[Key, Json]:
    entries: dict[Key, Json] = {}
    for index, entry in enumerate(document[list_name]):
        key, place = Key(entry["collection"], entry["path"]), f"{list_name}[{index}]"
        if key.collection not in collections:
            raise format.fault(f"there is no collection {key.collection}", file, place)
        if entries.setdefault(key, entry) is not entry:
            raise format.fault(f"{key.path} of {key.collection} is listed twice", file, place)
    return entries


def open_collection(mapped: MappedCollection, path: str, conventions: Conventions) -> Collection:
    """The collection of one of its handoffs, if the disk still agrees with the manifest."""
    found = collection_of(slashed.join(mapped.folder, path), Previews(conventions))
    if found.folder != slashed.realpath(mapped.folder):
        message = f"{path} belongs to {found.folder}, not to the manifest's folder"
        raise error(Code.RECOVERY, message, Span(mapped.folder), _AGAIN)
    if found.identity != "derived" and found.id != mapped.project_uuid:
        message = f"its identity is {found.id}, but the manifest says {mapped.project_uuid}"
        hint = "an existing identity is never replaced: run `inventory` and `recover` again"
        raise error(Code.BAD_PROJECT_IDENTITY, message, Span(mapped.folder), hint)
    return found
