"""Collections of Markdown handoffs to facts, under one model."""

from __future__ import annotations

from collections.abc import Sequence, Set
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import asdict

from graphmodel.compiler import ir
from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, Span, error, warning
from graphmodel.extraction.facts import Facts
from graphmodel.files import disk, slashed, text
from graphmodel.files.paths import StrPath
from graphmodel.handoffs.conventions import (
    Conventions,
    HeadingRule,
    MetadataField,
    load_conventions,
)
from graphmodel.handoffs.handoff import Handoff
from graphmodel.handoffs.previews import Previews
from graphmodel.handoffs.sources import read_file
from graphmodel.modelling.places import CitedPlaces
from graphmodel.sources.discovery import Collection, discover
from graphmodel.sources.sets import SetFinder
from graphmodel.text.credentials import lines_with_credentials

if TYPE_CHECKING:
    from graphmodel.extraction.extract import Extractor

AI_CACHE = "graph-ai-cache.json"
MAX_CACHE_BYTES = 512 * 2**20


def conventions_of(model: ir.Model, set: str | None = None) -> Conventions:
    """Those for the files of a document set, or for handoffs."""
    # Entries for this set come last, so that their headings win.
    entries = [entry for entry in model.headings if not entry.sets]
    entries += [entry for entry in model.headings if set in entry.sets]
    own = any(each.id == set and each.vocabulary == "own" for each in model.documents)
    is_leftover = model.is_leftover(set)
    conventions = load_conventions(
        [
            HeadingRule(
                e.record_type, e.headings, e.keywords, e.unit, e.done == "keep", bool(e.sets)
            )
            for e in entries
        ],
        [
            MetadataField(**{name: it for name, it in asdict(field).items() if name != "sets"})
            for field in model.fields
            if not field.sets or set in field.sets
        ],
        [rule.record_type for rule in model.record_rules if not is_leftover],
        built_in_headings=not own,
        sections=bool(model.document.sections or set),
        roles=bool(model.record_rules) or "section.role" in ir.names_read_in(model),
        built_in_fields=None if model.document.handoff or not set else _dated(model),
    )
    return replace(conventions, lasting=model.lasting_types, is_lenient=is_leftover)


def _dated(model: ir.Model) -> tuple[str, ...]:
    """`date`, if the model has a use for it. Records are shown and ordered by their dates."""
    is_asked = model.record_rules or model.ai_rules or any(it.name == "date" for it in model.fields)
    return ("date",) if is_asked or "metadata.date" in ir.names_read_in(model) else ()


def set_finder(
    model: ir.Model, conventions: Conventions, known_roots: Set[str] = frozenset()
) -> SetFinder:
    return SetFinder(model.documents, conventions.places, known_roots, bool(model.document.handoff))


def nothing_found(roots: Sequence[str], model: ir.Model | None = None) -> GraphModelError:
    message = "no handoffs found"
    hint = (
        "name a project with HANDOFF.md, .handoff/, docs/handoffs/ or the like, "
        "a folder of handoffs, or a file; `--git-history` also finds a deleted HANDOFF.md"
    )
    if model and model.documents:
        sets = ", ".join(each.id for each in model.documents)
        of_sets = f"no file is in {sets}, whose globs start at the repository's root"
        hint = f"{hint}; {of_sets}" if model.document.handoff else of_sets
        message = message if model.document.handoff else "no documents found"
    if len(roots) == 1:
        return error(Code.NO_HANDOFFS, message, Span(roots[0]), hint)
    return error(Code.NO_HANDOFFS, f"{message} in any of the {len(roots)} roots", None, hint)


class MarkdownReader:
    """Reads for one model. What a user should hear of goes to `warnings`."""

    def __init__(self, model: ir.Model, warnings: list[Diagnostic]) -> None:
        self.model = model
        self.warnings = warnings
        self.conventions = conventions_of(model)

    @cached_property
    def extractor(self) -> Extractor:
        from graphmodel.extraction.extract import Extractor

        return Extractor(self.model)

    def conventions_for(self, collection: Collection) -> Conventions:
        return conventions_of(self.model, collection.set) if collection.set else self.conventions

    def read_one(self, file: StrPath, *, headers: bool = True) -> Handoff:
        sets, of_set = set_finder(self.model, self.conventions), partial(conventions_of, self.model)
        return read_file(file, self.conventions, headers=headers, sets=sets, of_set=of_set)

    def cited_places(self, repository: Path) -> CitedPlaces:
        return CitedPlaces(repository, partial(self._conventions_at, slashed.of(repository)))

    def _conventions_at(self, top: str, path: str) -> Conventions:
        owner = set_finder(self.model, self.conventions).owner(top, path)
        return conventions_of(self.model, owner)

    def whole(self, collection: Collection) -> Collection:
        """With all its handoffs, also where a root names a single file."""
        if collection.whole:
            return collection
        found = discover([collection.folder], Previews(self.conventions)).collections
        it = next((it for it in found if it.folder == collection.folder), collection)
        return replace(collection, files=it.files, metas=it.metas, whole=it.whole)

    def ai_cache(self, collection: Collection) -> bytes | None:
        """With the answers that were given in the project's other checkouts."""
        if collection.set:  # `ai` rules compare earlier and later handoffs, and a set has neither
            return None
        folders = (collection.state_folder, *collection.share.state_folders)
        paths = [folder / AI_CACHE for folder in folders if self.model.ai_rules]
        files = {text.read_bytes(it, MAX_CACHE_BYTES): it for it in paths if disk.lexists(it)}
        if len(files) < 2:
            return next(iter(files), None)
        from graphmodel.ai import cache

        answers: dict[str, cache.CachedAnswer] = {}
        for data, path in files.items():
            answers = cache.load(data, str(path)) | answers
        return cache.dump(answers.values())

    def facts(
        self,
        collection: Collection,
        handoffs: Sequence[Handoff],
        answers: bytes | None,
        thinned: Sequence[Handoff] = (),
    ) -> list[Facts]:
        """With `answers`, the bytes of the AI cache, `handoffs` must be the whole collection.

        If they are also given `thinned`, the facts are those of what remains.
        """
        facts = [self.extractor.extract(handoff, ()) for handoff in thinned or handoffs]
        if collection.repository and self.model.cited_types:
            places = self.cited_places(collection.repository)
            for at, handoff in enumerate(handoffs):
                file = collection.folder if collection.rolling else handoff.file
                # The graph may hold another checkout's version of what a branch's note cites.
                own = handoff.text if collection.branch_of(handoff.key) else None
                facts[at] = places.pin(facts[at], file, handoff.commit, own)
        self.warnings += [fault for each in facts for fault in each.warnings]
        if answers is None:
            return facts
        from graphmodel.ai.collection import derived_from

        file = str(collection.state_folder / AI_CACHE)
        derived = derived_from(
            answers, file, self.model, self.conventions, collection, handoffs, self.warnings
        )
        if thinned:
            derived.keep_between({record.id for it in thinned for record in it.records})
        return [derived.added_to(each) for each in facts]

    def review(self, handoffs: Sequence[Handoff]) -> dict[str, list[Diagnostic]]:
        """Adds to `warnings`, and gives the same by handoff id."""
        found: dict[str, list[Diagnostic]] = {}
        # Of a file's history, only the newest revision is still the user's to correct.
        older = {h.metadata.get("continues") for h in handoffs if not h.key.branch}
        for handoff in handoffs:
            own = found[handoff.id] = []
            for file, content in {handoff.file: handoff.text or "", **handoff.beside}.items():
                for line in lines_with_credentials(content):
                    message = "this line holds something shaped like a credential"
                    hint = "remove it and rotate it; it is masked in answers, but not in the file"
                    own.append(warning(Code.CREDENTIAL, message, Span(file, line), hint))
            if handoff.commit and handoff.path in older and handoff.text is not None:
                continue
            if self.model.is_leftover(handoff.set):
                own[:] = [replace(it, severity="note") for it in own]
                continue
            own += handoff.warnings
            if not handoff.records and not handoff.set:
                hint = (
                    "`graphmodel read` shows the sections that were skipped; use a heading such "
                    "as Decisions or Next Steps, or name yours under `headings:` in a model"
                )
                span = Span(handoff.file)
                own.append(warning(Code.NO_RECORDS, "this handoff gave no records", span, hint))
        self.warnings += [each for own in found.values() for each in own]
        return found
