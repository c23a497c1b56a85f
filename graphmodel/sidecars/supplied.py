"""A batch of sidecars and facts files, checked offline: first alone, then under a model."""

from __future__ import annotations

import copy
import os
import posixpath
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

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
from graphmodel.extraction.constraints import check_among
from graphmodel.extraction.extract import Extractor
from graphmodel.extraction.facts import Facts, Link
from graphmodel.files import slashed
from graphmodel.files.disk import stamp
from graphmodel.files.formats import Json
from graphmodel.files.jsontext import JsonResult
from graphmodel.files.paths import ModelLike, Paths, as_list
from graphmodel.files.text import is_storable, misnamed
from graphmodel.handoffs.handoff import Handoff
from graphmodel.migrations.facts import models_by_version
from graphmodel.modelling.load import load_model
from graphmodel.modelling.reader import conventions_of
from graphmodel.sidecars import sidecar
from graphmodel.sidecars.export import vocabulary
from graphmodel.sidecars.factsfile import FACTS, FactsDecoder
from graphmodel.sidecars.selection import children, is_folder
from graphmodel.sidecars.sidecar import SIDECAR
from graphmodel.sources.places import FACTS_SUFFIX, SIDECAR_SUFFIX, handoff_number
from graphmodel.validator.source import BUILT_IN


@dataclass(frozen=True)
class SuppliedFile:
    file: str  # as it was named
    real: str
    document: Json
    handoff: Handoff | None  # None for a facts file, which only a model can decode

    @property
    def id(self) -> str:
        return str(self.document["handoff"]["id"])

    @property
    def markdown(self) -> str:
        """The path that its Markdown would have beside it."""
        name = posixpath.basename(self.document["handoff"]["source_file"])
        return slashed.join(os.path.dirname(self.real), name)


class SuppliedFiles:
    """A named file's suffix gives its form. Folders give facts if `facts`, else sidecars."""

    def __init__(self, paths: Sequence[str], *, facts: bool) -> None:
        self.suffix = FACTS_SUFFIX if facts else SIDECAR_SUFFIX
        self.pattern = f"*{FACTS_SUFFIX}" if facts else f"HANDOFF-*{SIDECAR_SUFFIX}"
        self.warnings: list[Diagnostic] = []
        self.folders: list[str] = []  # real paths of the folders that were named
        self._faults: list[Diagnostic] = []
        named: dict[str, str] = {}
        for path in paths:
            with gathering(self._faults):
                files = self._children(path) if is_folder(path) else [path]
                named |= {slashed.realpath(file): file for file in files}
        self.stamps = {real: stamp(real) for real in named}
        self.files: list[SuppliedFile] = []
        for real, file in sorted(named.items()):
            with gathering(self._faults):
                self.files.append(_read(file, real, self.warnings))
        self.by_id: dict[str, SuppliedFile] = {}  # without identical duplicates
        for each in self.files:
            self._merge(each)
        self._check_ids()
        if self._faults:
            raise GraphModelError(self._faults)
        self.warnings += self._split_series()

    def only(self, ids: Collection[str]) -> SuppliedFiles:
        """Those of some handoffs."""
        some = copy.copy(self)
        some.files = [each for each in self.files if each.id in ids]
        some.by_id = {id: each for id, each in self.by_id.items() if id in ids}
        return some

    def by_model(self) -> list[SuppliedFiles]:
        """The collections apart, if their facts are of several versions."""
        if len(self._versions) < 2:
            return [self]
        collections: dict[str, set[str]] = {}
        for id, each in self.by_id.items():
            collections.setdefault(each.document["project"]["id"], set()).add(id)
        return [self.only(ids) for ids in collections.values()]

    def built_in_model(self) -> ir.Model | None:
        """The bundled model that made the facts, if any. It is used when none is named."""
        first = next((each for each in self.files if not each.handoff), None)
        if first is None:
            return _bundled("default")
        version = first.document["model_version"]
        for model in map(_bundled, sorted(BUILT_IN)):
            if version in models_by_version(model, self._versions, _bundled):
                return model
        self._check_versions([version], first.file)
        return None

    def facts(self, model: ir.Model) -> list[Facts]:
        """The facts in the order of `by_id`, checked against the model and each other."""
        makers = models_by_version(model, self._versions, _bundled)
        self._check_versions(makers, "the model in use")
        conventions, extractor = conventions_of(model), Extractor(model)
        decoders = {version: FactsDecoder(maker) for version, maker in makers.items()}
        found: list[Facts] = []
        faults: list[Diagnostic] = []
        for each in self.by_id.values():
            with gathering(faults):
                if each.handoff:
                    found.append(extractor.extract(sidecar.under(conventions, each.handoff)))
                else:
                    version = each.document["model_version"]
                    facts = decoders[version].decode(each.document, each.file)
                    found.append(replace(facts, model_version=version))
        if faults:
            raise GraphModelError(faults)
        _check_ends(model, found)
        check_among(model, found)
        return found

    def shortfalls(self, model: ir.Model) -> list[Diagnostic]:
        """Warn where sidecars hold less than this model would take from the Markdown."""
        sidecars = [each for each in self.by_id.values() if each.handoff]
        found = []
        rules = [r.id for r in model.rules if isinstance(r, ir.PatternRule) and r.document]
        if model.document.sections:
            rules.append(f"{model.document.id}.section")
        if sidecars and rules:
            message = f"a sidecar has no whole text, so only records are read by {', '.join(rules)}"
            hint = "`graphmodel sync`, or `extract` and `import --facts`, reads all of it"
            found.append(warning(Code.LESS_THAN_STORED, message, None, hint))
        wanted = vocabulary(model)
        if other := [s for s in sidecars if s.document.get("vocabulary", wanted) != wanted]:
            message = (
                f"{len(other)} sidecar(s) were exported with other headings, metadata fields or "
                "record types than this model has"
            )
            hint = "export them again with the same `--model`"
            found.append(warning(Code.LESS_THAN_STORED, message, Span(other[0].file), hint))
        return found

    @property
    def _versions(self) -> set[str]:
        return {each.document["model_version"] for each in self.files if not each.handoff}

    def _children(self, folder: str) -> list[str]:
        names = children(folder, self.pattern)
        others = len(children(folder, f"*{self.suffix}")) - len(names)
        if not names:
            verb = "extract" if self.suffix == FACTS_SUFFIX else "export"
            hint = f"`graphmodel {verb}` writes them; `--markdown` reads the Markdown itself"
            if others:
                hint = f"name its other *{self.suffix} files themselves"
            elif os.path.isdir(inner := slashed.join(folder, ".handoff")):
                hint = f"subfolders are not searched: name {inner}"
            raise error(Code.NO_HANDOFFS, f"this folder has no {self.pattern}", Span(folder), hint)
        if others:
            message = f"a folder gives only its {self.pattern}, which leaves out {others} file(s)"
            hint = "name them too if they belong"
            self.warnings.append(Diagnostic(Code.NO_HANDOFFS, message, Span(folder), hint, "note"))
        self.folders.append(slashed.realpath(folder))
        return [slashed.join(folder, name) for name in names]

    def _merge(self, each: SuppliedFile) -> None:
        first = self.by_id.setdefault(each.id, each)
        if first.document != each.document:
            if (first.handoff is None) != (each.handoff is None):
                message = f"this handoff is supplied in both forms: here and as {first.file}"
            else:
                message = f"this and {first.file} are two different definitions of one handoff"
            hint = "supply one of them"
            self._faults.append(Diagnostic(Code.INCONSISTENT_INPUT, message, Span(each.file), hint))

    def _check_ids(self) -> None:
        owners = {f.document["project"]["id"]: f.file for f in self.by_id.values()}
        for each in self.by_id.values():
            frame = [each.id, each.handoff.session_id] if each.handoff else [each.id]
            for id in (*frame, *(record["id"] for record in each.document["records"])):
                if id in owners:
                    self._faults += _repeated(id, each.file, owners[id]).diagnostics
                    break
                owners[id] = each.file

    def _split_series(self) -> Iterator[Diagnostic]:
        """Warn of a folder with two identities, as after a lost one and a partial export."""
        folders: dict[str, dict[str, str]] = {}
        for each in self.by_id.values():
            folder, name = os.path.split(each.markdown)
            if handoff_number(name) is not None:
                folders.setdefault(folder, {}).setdefault(each.document["project"]["id"], each.file)
        for files in folders.values():
            if len(files) > 1:
                first, other, *_ = files.values()
                message = f"this has another identity than {first}, so they are different projects"
                hint = "if they are one, restore graph-project-id and write the files again"
                yield warning(Code.BAD_PROJECT_IDENTITY, message, Span(other), hint)

    def _check_versions(self, known: Collection[str], whose: str) -> None:
        version = next(iter(known))
        other = [f for f in self.files if f.document.get("model_version", version) not in known]
        if not other:
            return
        message = (
            f"{len(other)} facts file(s) come from another model version than {whose}: "
            f"{other[0].document['model_version']}, not {version}"
        )
        hint = "run `graphmodel extract` again, and give both commands the same `--model`"
        raise error(Code.OTHER_MODEL, message, Span(other[0].file), hint)


def misplaced(link: Link, facts: Facts) -> GraphModelError:
    message = (
        f"a derived {link.type} edge ends at {link.targets[0]}, "
        f"which is no record of this project that rule {link.rule} may name"
    )
    return FACTS.fault(message, facts.file, "derived")


def _read(file: str, real: str, warnings: list[Diagnostic]) -> SuppliedFile:
    if not is_storable(real):
        raise GraphModelError([misnamed(real)])
    if file.endswith(FACTS_SUFFIX):
        document = FACTS.read(file, warnings)
        sidecar.check_origin(document, file, FACTS_SUFFIX, FACTS.hint)
        return SuppliedFile(file, real, document, None)
    if not file.endswith(SIDECAR_SUFFIX):
        message = f"this is neither a sidecar (*{SIDECAR_SUFFIX}) nor facts (*{FACTS_SUFFIX})"
        hint = "`graphmodel export` writes a handoff's sidecar; `sync` reads Markdown directly"
        raise error(Code.BAD_SIDECAR, message, Span(file), hint)
    document = SIDECAR.read(file, warnings)
    return SuppliedFile(file, real, document, sidecar.decode(document, file))


def _check_ends(model: ir.Model, found: Sequence[Facts]) -> None:
    shared = {node.id: facts.file for facts in found for node in facts.shared_nodes}
    owned: dict[str, tuple[str, Facts]] = {}
    for facts in found:
        for node in facts.nodes:
            if node.id in shared or node.id in owned:
                raise _repeated(node.id, facts.file, shared.get(node.id) or owned[node.id][1].file)
            owned[node.id] = node.type, facts
    allowed = {rule.id: rule.targets for rule in model.ai_rules}
    for facts in found:
        for link in facts.derived or ():
            if (target := link.targets[0]) in shared or target == link.source:
                raise misplaced(link, facts)
            if target in owned:
                type, owner = owned[target]
                if type not in allowed[link.rule] or owner.collection_id != facts.collection_id:
                    raise misplaced(link, facts)


def _repeated(id: str, file: str, other: str) -> GraphModelError:
    where = "twice here" if other == file else f"here and in {other}"
    hint = "export or extract the handoff again"
    return error(Code.INCONSISTENT_INPUT, f"the id {id} is used {where}", Span(file), hint)


@dataclass(frozen=True)
class ValidInput(JsonResult):
    files: int
    projects: int
    handoffs: int  # identical duplicates count once
    records: int
    digest: str  # SHA-256 of the content, whatever its order, place, encoding or layout
    warnings: tuple[Diagnostic, ...] = ()

    def to_json(self) -> dict[str, Any]:
        return {"valid": True} | super().to_json()


def validate(paths: Paths, *, facts: bool = False, model: ModelLike | None = None) -> ValidInput:
    """Check sidecars or facts files, offline. One `GraphModelError` names every bad file.

    With `facts`, folders give their facts files. `model` defaults to the built-in model that the
    facts were made with, else to `default`.
    """
    supplied = SuppliedFiles(as_list(paths), facts=facts)
    warnings = list(supplied.warnings)
    checked = (supplied.built_in_model() if model is None else None) or load_model(model, warnings)
    supplied.facts(checked)
    if model is not None:
        warnings += supplied.shortfalls(checked)
    documents = [each.document for each in supplied.by_id.values()]
    return ValidInput(
        len(supplied.files),
        len({document["project"]["id"] for document in documents}),
        len(documents),
        sum(len(document["records"]) for document in documents),
        irjson.digest(sorted(map(irjson.digest, documents))),
        tuple(warnings),
    )


def _bundled(name: str) -> ir.Model:
    return load_model(name, [])
