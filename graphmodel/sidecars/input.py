"""The sidecar and facts forms of `import`, `reconcile` and `rebuild`."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from typing import Literal

from graphmodel.compiler import ir, irjson
from graphmodel.compiler.statements import LABEL
from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, Span, warning
from graphmodel.extraction.facts import Facts
from graphmodel.files.text import unreadable
from graphmodel.handoffs.conventions import load_conventions
from graphmodel.handoffs.document import text_of
from graphmodel.handoffs.handoff import Handoff
from graphmodel.modelling.keptout import exclusions_in
from graphmodel.sidecars.sidecar import name_beside
from graphmodel.sidecars.supplied import SuppliedFiles, misplaced
from graphmodel.sources.search import find_of
from graphmodel.store import settle
from graphmodel.store.entry import Request, supply
from graphmodel.store.store import Store
from graphmodel.syncing import secrets
from graphmodel.syncing.baseline import Baseline
from graphmodel.syncing.excluded import reasons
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
        self._checked: tuple[str, list[Facts]] | None = None

    def write(self, writer: Writer) -> WriteResult:
        # The namespace may remember another model, but bad input must not need a connection.
        if model := writer.given.plan.model if writer.given else self._input.built_in_model():
            self._facts(model)
        with writer.connected(self.verb):
            while True:
                baseline = writer.baseline(handoffs=self.verb == "reconcile")
                if result := writer.write(baseline, self._work(baseline, writer)):
                    return result

    def _facts(self, model: ir.Model) -> list[Facts]:
        version = irjson.model_version(model)
        if self._checked is None or self._checked[0] != version:
            found = self._input.facts(model)
            if self.verb == "rebuild":
                _check_predecessors(found)
            self._checked = version, found
        return self._checked[1]

    def _work(self, baseline: Baseline, writer: Writer) -> Work:
        model = baseline.model.plan.model
        found = self._facts(model)
        warnings = [*self._input.warnings, *self._input.shortfalls(model)]
        # The note beside a sidecar, if it is there, has the labels that its records lack.
        supplied = []
        for facts, folder, each in zip(
            found, self._folders(), self._input.by_id.values(), strict=True
        ):
            about = secrets.about(facts, text_of(each.markdown))
            if writer.masks:
                facts, about = secrets.concealed(facts, about)
            supplied.append(supply(baseline.model.plan, facts, folder, about=about))
        notes = [each.markdown for each in self._input.by_id.values()]
        folders = sorted(set(map(os.path.dirname, notes)))
        exclusions = exclusions_in(baseline.settings, folders, load_conventions().places)
        supplied = [
            it for it, note in zip(supplied, notes, strict=True) if not exclusions.covers(note)
        ]
        warnings += reasons(exclusions)
        strict = not exclusions.patterns  # a predecessor may be excluded
        if self.verb == "rebuild":
            return Work(Request(supplied, (), "rebuild", strict=strict), warnings)
        if any(facts.derived for facts in found):
            writer.read(lambda store: _check_stored_ends(model, found, store))
        removed = provisional(supplied)
        if self.verb == "import":
            return Work(Request(supplied, removed, strict=strict), warnings)
        removed |= set(self._gone(baseline, warnings))
        return Work(Request(supplied, removed, "reconcile", strict=strict), warnings)

    def _folders(self) -> Iterator[str]:
        places = load_conventions().places
        homes: dict[str, str] = {}
        for each in self._input.by_id.values():
            folder, name = os.path.split(markdown := each.markdown)
            key = markdown if places.rolling_files.match(name) else folder
            if key not in homes:
                homes[key] = find_of(markdown, places).folder
            yield homes[key]

    def _gone(self, baseline: Baseline, warnings: list[Diagnostic]) -> Iterator[str]:
        """Stored handoffs of the named folders that no longer have a file in this form."""
        absent = [
            handoff
            for handoff in baseline.handoffs or ()
            if handoff.folder in self._input.folders and handoff.id not in self._input.by_id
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
