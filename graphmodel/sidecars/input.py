"""The sidecar and facts forms of `import`, `reconcile` and `rebuild`."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import partial
from typing import Literal

from graphmodel.compiler import ir, irjson
from graphmodel.compiler.statements import LABEL
from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, Span, warning
from graphmodel.extraction.facts import Facts
from graphmodel.files.text import unreadable
from graphmodel.git import top_of
from graphmodel.handoffs.conventions import load_conventions
from graphmodel.handoffs.document import text_of
from graphmodel.handoffs.handoff import Handoff
from graphmodel.modelling.keptout import exclusions_in
from graphmodel.sidecars.sidecar import name_beside
from graphmodel.sidecars.supplied import SuppliedFiles, misplaced
from graphmodel.sources.address import Address
from graphmodel.sources.project import project_root
from graphmodel.sources.search import find_of
from graphmodel.store import settle
from graphmodel.store.entry import Request, Supplied, supply
from graphmodel.store.store import Store
from graphmodel.syncing import secrets
from graphmodel.syncing.baseline import Baseline
from graphmodel.syncing.excluded import reasons
from graphmodel.syncing.models import faults_of
from graphmodel.syncing.removals import provisional
from graphmodel.syncing.results import WriteResult
from graphmodel.syncing.writer import Work, Writer


class SidecarInput:
    """Making one validates the whole input offline. With `facts`, folders give facts files."""

    def __init__(
        self,
        paths: Sequence[str],
        verb: Literal["import", "reconcile", "rebuild"],
        *,
        facts: bool = False,
    ) -> None:
        self.verb = verb
        self._input = supplied = SuppliedFiles(paths, facts=facts)
        self.files = {f.real: supplied.stamps[f.real] for f in supplied.files if f.handoff}
        self.handoffs: tuple[Handoff, ...] = tuple(
            each.handoff for each in supplied.by_id.values() if each.handoff
        )
        self._checked: dict[tuple[str, tuple[str, ...]], list[Facts]] = {}

    def write(self, writer: Writer) -> WriteResult:
        # The namespace may remember other models, but bad input must not need a connection.
        if writer.given:
            self._facts(writer.given.plan.model, self._input)
        elif writer.location.engine == "neo4j":
            for files in self._input.by_model():
                if model := files.built_in_model():
                    self._facts(model, files)
        with writer.connected(self.verb):
            while True:
                baseline = writer.baseline(handoffs=self.verb == "reconcile")
                if result := writer.write(baseline, self._work(baseline, writer)):
                    return result

    def _facts(self, model: ir.Model, files: SuppliedFiles) -> list[Facts]:
        if (key := (irjson.model_version(model), tuple(files.by_id))) not in self._checked:
            self._checked[key] = found = files.facts(model)
            if self.verb == "rebuild" and len(found) == len(self._input.by_id):
                _check_predecessors(found)
        return self._checked[key]

    def _work(self, baseline: Baseline, writer: Writer) -> Work:
        files, addresses = (
            self._input.by_id,
            dict(zip(self._input.by_id, self._addresses(), strict=True)),
        )
        collections = {id: each.document["project"]["id"] for id, each in files.items()}
        places = dict.fromkeys((collections[id], addresses[id]) for id in files)
        models = baseline.models.for_projects((id, _top_of(at.directory)) for id, at in places)
        if faults := faults_of(models.values()):
            raise GraphModelError(faults)
        warnings, supplied = [*self._input.warnings], {}
        for chosen in dict.fromkeys(models.values()):
            theirs = self._input.only({id for id in files if models[collections[id]] is chosen})
            model = chosen.plan.model
            found = self._facts(model, theirs)
            warnings += theirs.shortfalls(model)
            if self.verb != "rebuild" and any(facts.derived for facts in found):
                writer.read(partial(_check_stored_ends, model, found))
            for facts, (id, each) in zip(found, theirs.by_id.items(), strict=True):
                # The note beside a sidecar, if it is there, has the labels that its records lack.
                about = secrets.about(facts, text_of(each.markdown))
                if writer.masks:
                    facts, about = secrets.concealed(facts, about)
                supplied[id] = supply(chosen.plan, facts, addresses[id], about=about)
        request = self._request(baseline, [supplied[id] for id in files], warnings)
        return Work(request, warnings, models=models)

    def _request(
        self, baseline: Baseline, supplied: list[Supplied], warnings: list[Diagnostic]
    ) -> Request:
        notes = [each.markdown for each in self._input.by_id.values()]
        folders = sorted(set(map(os.path.dirname, notes)))
        exclusions = exclusions_in(baseline.settings, folders, load_conventions().places)
        supplied = [
            it for it, note in zip(supplied, notes, strict=True) if not exclusions.covers(note)
        ]
        warnings += reasons(exclusions)
        strict = not exclusions.patterns  # a predecessor may be excluded
        if self.verb == "rebuild":
            return Request(supplied, (), "rebuild", strict=strict)
        removed = provisional(supplied)
        if self.verb == "import":
            return Request(supplied, removed, strict=strict)
        removed |= set(self._gone(baseline, warnings))
        return Request(supplied, removed, "reconcile", strict=strict)

    def _addresses(self) -> Iterator[Address]:
        places = load_conventions().places
        homes: dict[str, Address] = {}
        for each in self._input.by_id.values():
            folder, name = os.path.split(markdown := each.markdown)
            key = markdown if places.rolling_files.match(name) else folder
            if key not in homes:
                homes[key] = find_of(markdown, places).address
            yield homes[key]

    def _gone(self, baseline: Baseline, warnings: list[Diagnostic]) -> Iterator[str]:
        """Stored handoffs of the named folders that no longer have a file in this form."""
        named = {Address(folder) for folder in self._input.folders}
        absent = [
            handoff
            for handoff in baseline.handoffs or ()
            if handoff.address in named and handoff.id not in self._input.by_id
        ]
        for id, _, folder, path, *_ in absent:
            markdown, name = f"{folder}/{path}", name_beside(path, self._input.suffix)
            if "/" in path or not fnmatchcase(name, self._input.pattern):
                # The folder could not have supplied it, so only the disk can say that it is gone.
                if _exists(markdown) or _exists(f"{folder}/{name}"):
                    continue
            elif _exists(markdown) and not _exists(f"{folder}/{name}"):
                message = f"this has no {name}, so it is removed from the graph"
                hint = "write that file and import it, or use `graphmodel sync`"
                warnings.append(warning(Code.LESS_THAN_STORED, message, Span(markdown), hint))
            yield id


def _top_of(directory: str) -> str:
    return project_root(directory, top_of(directory), load_conventions().places)


def _check_predecessors(found: Sequence[Facts]) -> None:
    present = {facts.handoff_id for facts in found}
    hint = "supply that handoff too: `rebuild` keeps nothing that it is not given"
    if faults := [
        Diagnostic(
            Code.MISSING_PREDECESSOR,
            f"{link.type} names `{link.reference}`, which is not among the supplied handoffs",
            Span(facts.file),
            hint,
        )
        for facts in found
        for link in facts.links
        if link.targets and present.isdisjoint(link.targets)
    ]:
        raise GraphModelError(faults)


def _check_stored_ends(model: ir.Model, found: Sequence[Facts], store: Store) -> None:
    """A derived edge may end at a record that is only in the graph."""
    links = [(link, facts) for facts in found for link in facts.derived or ()]
    supplied = {node.id for facts in found for node in facts.nodes}
    stored = settle.nodes(store.db, {link.targets[0] for link, _ in links} - supplied)
    labels = {r.id: [{LABEL, *model.node(t).labels} for t in r.targets] for r in model.ai_rules}
    for link, facts in links:
        if (end := stored.get(link.targets[0])) and set(end.labels) not in labels[link.rule]:
            raise misplaced(link, facts)


def _exists(path: str) -> bool:
    try:
        os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return False
    except OSError as cause:
        raise unreadable(path, cause) from None
    return True
