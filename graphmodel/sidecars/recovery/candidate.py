"""One handoff's recovered `.meta.yaml`, and the handoff as it will read beside that file."""

from __future__ import annotations

import os
import posixpath
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, replace
from hashlib import sha256

import yaml

from graphmodel.diagnostics import Code, Span, error
from graphmodel.files import slashed
from graphmodel.files.text import read_bytes
from graphmodel.handoffs.conventions import Conventions
from graphmodel.handoffs.handoff import Handoff, MetadataValue
from graphmodel.handoffs.references import candidate_paths
from graphmodel.handoffs.sources import Source, read_sources
from graphmodel.sidecars.recovery.fields import Recovered, recover_fields
from graphmodel.sidecars.recovery.inputs import MappedCollection
from graphmodel.sources import ids
from graphmodel.sources.address import FileKey
from graphmodel.sources.discovery import Collection
from graphmodel.sources.meta import META_VERSION
from graphmodel.sources.places import meta_name


@dataclass(frozen=True)
class Candidate:
    meta: bytes | None  # None where the frontmatter says all
    handoff: Handoff
    predecessor: str | None  # its path in the collection
    nulls: Mapping[str, str]  # why each null field is null


@dataclass(frozen=True)
class Recoverer:
    mapped: MappedCollection
    collection: Collection
    conventions: Conventions
    allow_missing: bool

    def candidate(self, name: str, data: bytes, labels: Mapping[str, MetadataValue]) -> Candidate:
        file = slashed.join(self.collection.directory, name)
        found = recover_fields(data, file, self.conventions, labels)
        if "project_id" not in found.native:
            found.set("project_id", self.mapped.project_id, "manifest")
        handoff = self._read(name, data, _meta(found, self.mapped, data))
        predecessor = self._predecessor(handoff, found)
        if found.values or not found.has_frontmatter or self.collection.identity != "file":
            meta = _meta(found, self.mapped, data)
            return Candidate(meta, self._read(name, data, meta), predecessor, found.nulls)
        kept = read_bytes(meta_name(file)) if os.path.lexists(meta_name(file)) else None
        return Candidate(None, self._read(name, data, kept), predecessor, found.nulls)

    def _read(self, name: str, data: bytes, meta: bytes | None) -> Handoff:
        """Read as `export` does, so that regenerating the sidecar changes nothing."""
        collection = replace(self.collection, id=self.mapped.project_uuid)
        path, file = unicodedata.normalize("NFC", name), slashed.join(collection.directory, name)
        source = Source(ids.handoff_id(collection.id, path), FileKey(path), file, "", data, meta)
        return read_sources(collection, [source], self.conventions, headers=False)[0]

    def _predecessor(self, handoff: Handoff, found: Recovered) -> str | None:
        if (reference := handoff.metadata.get("continues")) is None:
            return None
        for path in candidate_paths(handoff, str(reference)):
            if os.path.isfile(os.path.join(self.collection.directory, path)):
                if "continues" in found.values:
                    here = posixpath.dirname(f"/{handoff.path}")
                    found.values["continues"] = posixpath.relpath(f"/{path}", here)
                return path
        message = f"it continues `{reference}`, which is no other handoff of its folder"
        if self.allow_missing and "continues" in found.values:
            found.unset("continues", message)
            return None
        line = found.lines.get("continues") or handoff.metadata_lines.get("continues")
        hint = "restore that handoff, or add `--allow-missing-predecessors` to leave this null"
        if "continues" in found.native:
            hint = "restore that handoff, or correct the frontmatter"
        raise error(Code.MISSING_PREDECESSOR, message, Span(handoff.file, line), hint)


def _meta(found: Recovered, mapped: MappedCollection, data: bytes) -> bytes:
    document = {
        "schema_version": META_VERSION,
        "identity": {"project_uuid": mapped.project_uuid},
        "source_collection": mapped.collection,
        **dict(sorted(found.values.items())),
        **dict.fromkeys(sorted(found.nulls)),
        "recovery": {"source_sha256": sha256(data).hexdigest(), "origins": found.origins},
    }
    return yaml.safe_dump(document, allow_unicode=True, sort_keys=False, width=2**20).encode()
