"""`collect`, `export` and `extract`: from Markdown handoffs to the files beside them."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from itertools import chain
from pathlib import Path
from typing import TypeVar

from msgspec import structs

from graphmodel.compiler import ir, irjson
from graphmodel.diagnostics import (
    Code,
    Diagnostic,
    GraphModelError,
    Span,
    error,
    gathering,
    warning,
)
from graphmodel.engines.target import Target
from graphmodel.extraction.constraints import check_among
from graphmodel.extraction.facts import Facts
from graphmodel.files import slashed
from graphmodel.files.formats import Json, dump
from graphmodel.files.jsontext import JsonResult
from graphmodel.files.paths import ModelLike, Paths, as_list
from graphmodel.handoffs.conventions import load_conventions
from graphmodel.handoffs.handoff import Handoff
from graphmodel.handoffs.previews import Previews
from graphmodel.handoffs.sources import list_sources, read_sources
from graphmodel.modelling.keptout import keeping_out
from graphmodel.modelling.load import load_model
from graphmodel.modelling.reader import MarkdownReader, conventions_of, set_finder
from graphmodel.sidecars import factsfile, sidecar
from graphmodel.sidecars.outputs import OutputFile, mode_of, write_all
from graphmodel.sidecars.selection import SERIES, children, select, with_files
from graphmodel.sources.discovery import Collection, create_identity, discover
from graphmodel.sources.identity import IDENTITY_FILE
from graphmodel.sources.places import FACTS_SUFFIX, SIDECAR_SUFFIX
from graphmodel.validator.source import BUILT_IN

T = TypeVar("T")

_FOR_DOCUMENTS = "`graphmodel sync` reads documents, and `graphmodel dump` writes their graph"


@dataclass(frozen=True)
class CollectedHandoff:
    file: str
    sha256: str
    project_uuid: str | None  # None where the folder has no identity yet


@dataclass(frozen=True)
class CollectResult(JsonResult):
    handoffs: tuple[CollectedHandoff, ...]
    warnings: tuple[Diagnostic, ...] = ()


@dataclass(frozen=True)
class ExportedFile:
    file: str
    source: str  # its Markdown
    handoff_id: str
    schema_version: int
    records: int
    changed: bool  # False where it had these bytes already


@dataclass(frozen=True)
class ExportResult(JsonResult):
    files: tuple[ExportedFile, ...]
    created_identities: tuple[str, ...]
    model_version: str
    warnings: tuple[Diagnostic, ...] = ()


def collect(roots: Paths, *, target: Target | None = None) -> CollectResult:
    """The handoffs that `export` and `extract` would read, with the SHA-256 of their bytes."""
    conventions = keeping_out(load_conventions(), as_list(roots), target)
    return CollectResult(
        tuple(
            CollectedHandoff(
                source.location,
                sha256(source.data or b"").hexdigest(),
                None if collection.identity == "derived" else collection.id,
            )
            for collection in select(as_list(roots), conventions)
            for source in list_sources(collection, conventions)
        )
    )


def export(
    paths: Paths,
    *,
    model: ModelLike = "default",
    headers: bool = False,
    target: Target | None = None,
) -> ExportResult:
    """Write each handoff's sidecar: v2 where it has frontmatter or a `.meta.yaml`, or where
    `headers` reads its header lines, else v1; v3 if the model reads the Markdown's structure.
    A folder without an identity is given one.
    """
    job = _Exporter(paths, target, model, headers)
    handoffs = job.each_collection(job.read)
    encode = sidecar_encoder(job.reader.model)
    return job.write([(handoff, encode(handoff)) for handoff in handoffs], SIDECAR_SUFFIX)


def extract(
    roots: Paths,
    *,
    model: ModelLike = "default",
    headers: bool = False,
    create_identity: bool = False,
    target: Target | None = None,
) -> ExportResult:
    """Write each handoff's facts file, with the derived edges of the AI cache: all, or none."""
    job = _Exporter(roots, target, model, headers)
    if not create_identity and (lacking := [c for c in job.collections if c.identity == "derived"]):
        message = f"this has no {IDENTITY_FILE} and no identity envelope"
        hint = "restore it, or add `--create-identity` to make a new one"
        raise GraphModelError(
            Diagnostic(Code.BAD_PROJECT_IDENTITY, message, Span(c.folder), hint) for c in lacking
        )

    read = job.each_collection(
        job.facts, lambda found: check_among(job.reader.model, [facts for _, facts in found])
    )
    documents = [
        (handoff, factsfile.encode(facts, handoff, job.version)) for handoff, facts in read
    ]
    return job.write(documents, FACTS_SUFFIX)


def sidecar_encoder(model: ir.Model) -> Callable[[Handoff], Json]:
    settled = conventions_of(model).fields, vocabulary(model), reads_structure(model)
    return lambda handoff: sidecar.encode(handoff, *settled)


def reads_structure(model: ir.Model) -> bool:
    """Whether the rules for a handoff read what only a version 3 sidecar holds."""
    handoff = model.document_node(None)
    records = [r for r in model.record_rules if handoff.type in model.documents_with(r.edge)]
    types = {handoff.type, *(rule.node.type for rule in records)}
    read = [each.value for make in ir.nodes_of(model.document)[:3] for each in make.props]
    read += (name for type in types for name in model.node(type).known_as)
    names = {name for expr in read for name in ir.names_in(expr)}
    for rule in model.rules:
        if isinstance(rule, ir.DocumentRule | ir.AiRule):
            continue
        follows = isinstance(rule, ir.MetadataRule | ir.PatternRule) and rule.from_rule
        if follows or not types.isdisjoint(model.relationship(rule.edge.type).sources):
            names |= ir.names_read_by(rule)
    return not names.isdisjoint(("handoff.title", "record.headings", "record.done", "record.cells"))


def vocabulary(model: ir.Model) -> str:
    """A digest of the only parts of a model that change what is read from Markdown."""
    types = sorted(rule.record_type for rule in model.record_rules)
    added = [irjson.encode(model.headings), list(map(structs.asdict, model.fields))]
    if reads_structure(model):
        added.append("structure")
    return irjson.digest([types, *added])[:16]


def outdated(markdown: str, sidecar_file: str, model: ir.Model | None) -> list[Diagnostic]:
    """A warning if the Markdown is newer than its sidecar and now gives other records.

    The check needs a model with the vocabulary of the export: `model`, or a built-in one.
    """
    with suppress(OSError, GraphModelError):  # this warning must never fail a save
        if os.stat(markdown).st_mtime_ns <= os.stat(sidecar_file).st_mtime_ns:
            return []
        document = sidecar.SIDECAR.read(sidecar_file, [])
        models = chain([model] if model else [], (load_model(n, []) for n in sorted(BUILT_IN)))
        if same := next((m for m in models if vocabulary(m) == document.get("vocabulary")), None):
            conventions = conventions_of(same)
            (collection,) = select([markdown], conventions)
            sources = list_sources(collection, conventions)
            handoffs = read_sources(collection, sources, conventions, headers=True)
            now = [(r.type, r.text) for handoff in handoffs for r in handoff.records]
            if now != [(r["type"], r["text"]) for r in document["records"]]:
                message = "this has changed since its sidecar was written, so the save is outdated"
                hint = "run `graphmodel export` on it, then save it again"
                return [warning(Code.LESS_THAN_STORED, message, Span(markdown), hint)]
    return []


def _derived_files(collection: Collection) -> Iterator[str]:
    """Where the collection's sidecars and facts would be, also those of unselected handoffs."""
    series = [] if collection.rolling else children(collection.directory, SERIES)
    for name in dict.fromkeys([*collection.files, *series]):
        for suffix in (SIDECAR_SUFFIX, FACTS_SUFFIX):
            yield slashed.join(collection.directory, sidecar.name_beside(name, suffix))


class _Exporter:
    def __init__(
        self, paths: Paths, target: Target | None, model: ModelLike, headers: bool
    ) -> None:
        self.warnings: list[Diagnostic] = []
        self.reader = MarkdownReader(load_model(model, self.warnings), self.warnings)
        self.version = irjson.model_version(self.reader.model)
        self.headers = headers
        self.reader.conventions = keeping_out(self.reader.conventions, as_list(paths), target)
        if not self.reader.model.document.handoff:
            raise error(Code.NO_HANDOFFS, "this model has no handoffs", None, _FOR_DOCUMENTS)
        self.collections = select(as_list(paths), self.reader.conventions)
        self._refuse_documents()
        self.created: list[str] = []

    def each_collection(
        self,
        read: Callable[[Collection], list[T]],
        check: Callable[[Sequence[T]], None] | None = None,
    ) -> list[T]:
        """Check all input under a provisional identity before creating a real one."""
        results: list[list[T]] = []
        faults: list[Diagnostic] = []
        for collection in self.collections:
            with gathering(faults):
                results.append(read(collection))
        if faults:
            raise GraphModelError(faults)
        if check:
            check([each for result in results for each in result])
        for index, collection in enumerate(self.collections):
            if collection.identity == "derived":
                self._warn_of_lost_identity(collection)
                results[index] = read(create_identity(collection))
                self.created.append(str(collection.state_folder / IDENTITY_FILE))
        return [each for result in results for each in result]

    def read(self, collection: Collection) -> list[Handoff]:
        if not (handoffs := self._handoffs(collection)):
            span = Span(os.path.join(collection.directory, collection.files[0]))
            raise error(Code.NO_HANDOFFS, "this is a generated briefing", span, "name a handoff")
        self.reader.review(handoffs)
        return handoffs

    def facts(self, collection: Collection) -> list[tuple[Handoff, Facts]]:
        handoffs = everything = self.read(collection)
        if (answers := self.reader.ai_cache(collection)) is not None:
            # AI candidates come from the whole collection, including unselected handoffs.
            found = discover([collection.folder], Previews(self.reader.conventions)).collections
            files = {file for c in found if c.folder == collection.folder for file in c.files}
            if rest := files - set(collection.files):
                everything = handoffs + self._handoffs(with_files(collection, rest))
                collection = with_files(collection, rest.union(collection.files))
        return list(zip(handoffs, self.reader.facts(collection, everything, answers), strict=False))

    def write(self, documents: Sequence[tuple[Handoff, Json]], suffix: str) -> ExportResult:
        paths = [
            Path(h.file).with_name(sidecar.name_beside(os.path.basename(h.file), suffix))
            for h, _ in documents
        ]
        changed = write_all(
            OutputFile(path, dump(document), mode_of(h.file))
            for path, (h, document) in zip(paths, documents, strict=True)
        )
        files = (
            ExportedFile(str(p), h.file, h.id, d["schema_version"], len(d["records"]), p in changed)
            for p, (h, d) in zip(paths, documents, strict=True)
        )
        warnings = tuple(dict.fromkeys(self.warnings))
        return ExportResult(tuple(files), tuple(self.created), self.version, warnings)

    def _refuse_documents(self) -> None:
        """An identity beside them would make handoffs of the whole folder."""
        sets = set_finder(self.reader.model, self.reader.conventions)
        files = (slashed.join(it.directory, name) for it in self.collections for name in it.files)
        for file in files if self.reader.model.documents else ():
            if find := sets.find_of(file):
                message = f"this is a document of the set `{find.set}`, and no handoff"
                raise error(Code.NO_HANDOFFS, message, Span(file), _FOR_DOCUMENTS)

    def _handoffs(self, collection: Collection) -> list[Handoff]:
        conventions = self.reader.conventions
        sources = list_sources(collection, conventions)
        return read_sources(collection, sources, conventions, headers=self.headers)

    def _warn_of_lost_identity(self, collection: Collection) -> None:
        for file in _derived_files(collection):
            format = factsfile.FACTS if file.endswith(FACTS_SUFFIX) else sidecar.SIDECAR
            try:
                old = format.read(file, [])["project"]["id"]
            except GraphModelError:
                continue
            message = f"this folder had the identity {old}; with a new one, every id changes"
            hint = f"to keep the ids, put that in {IDENTITY_FILE} and run this again"
            self.warnings.append(warning(Code.BAD_PROJECT_IDENTITY, message, Span(file), hint))
            return
