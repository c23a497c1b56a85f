"""The folder of candidates: a subfolder for each technical project id, and the report."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from graphmodel.diagnostics import Code, Diagnostic
from graphmodel.files.formats import MAX_BYTES, Format, Json
from graphmodel.files.text import read_bytes
from graphmodel.sidecars.recovery.inputs import Manifest, MappedCollection, by_key, manifest_digest
from graphmodel.sidecars.sidecar import name_beside
from graphmodel.sources.places import SIDECAR_SUFFIX, meta_name

REPORT_FILE = "recovery-report.json"
REPORT = Format("recovery-report", 1, Code.RECOVERY, "run `graphmodel recover` again")


@dataclass(frozen=True)
class Staged:
    """The candidates of one handoff."""

    mapped: MappedCollection
    path: str
    source_sha256: str
    meta: bytes | None
    sidecar: bytes

    @property
    def source(self) -> Path:
        return Path(self.mapped.folder, self.path)

    def files(self) -> Iterator[tuple[str, bytes]]:
        """Yield each path and its bytes, metadata first, since the sidecar derives from it."""
        if self.meta is not None:
            yield meta_name(self.path), self.meta
        yield name_beside(self.path, SIDECAR_SUFFIX), self.sidecar

    def entry(self) -> Json:
        return {
            "collection": self.mapped.collection,
            "path": self.path,
            "source_sha256": self.source_sha256,
            "meta_sha256": None if self.meta is None else sha256(self.meta).hexdigest(),
            "sidecar_sha256": sha256(self.sidecar).hexdigest(),
        }


def staged_path(candidates: Path, mapped: MappedCollection, name: str) -> Path:
    return candidates / mapped.project_uuid / name


def read_staged(candidates: Path, manifest: Manifest, warnings: list[Diagnostic]) -> list[Staged]:
    """Read the candidates that the report lists, and check their hashes against it."""
    file = str(candidates / REPORT_FILE)
    report = REPORT.read(file, warnings)
    if report["manifest_digest"] != manifest_digest(manifest):
        raise REPORT.fault("these candidates were staged from another manifest", file)

    def content(mapped: MappedCollection, name: str, hash: str) -> bytes:
        data = read_bytes(path := staged_path(candidates, mapped, name), MAX_BYTES)
        if sha256(data).hexdigest() != hash:
            raise REPORT.fault("this candidate has changed since it was staged", str(path))
        return data

    staged = []
    for (collection, path), entry in by_key(REPORT, report, "candidates", file, manifest).items():
        mapped, meta_hash = manifest[collection], entry["meta_sha256"]
        meta = None if meta_hash is None else content(mapped, meta_name(path), meta_hash)
        sidecar = content(mapped, name_beside(path, SIDECAR_SUFFIX), entry["sidecar_sha256"])
        staged.append(Staged(mapped, path, entry["source_sha256"], meta, sidecar))
    return staged
