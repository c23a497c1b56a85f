"""Collections of Markdown handoffs to facts, skipping those that a graph already has."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from functools import cache
from hashlib import sha256

from graphmodel.compiler import ir, irjson
from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, Span, error, warning
from graphmodel.executor.changes import Supplied
from graphmodel.facts.extract import Extractor
from graphmodel.facts.facts import Facts
from graphmodel.files import bundled, text
from graphmodel.handoffs.conventions import Conventions, Field, load_conventions
from graphmodel.handoffs.find.discovery import Collection, discover
from graphmodel.handoffs.handoff import Handoff
from graphmodel.handoffs.sources import Source, list_sources, read_sources
from graphmodel.text.credentials import lines_with_credentials

AI_CACHE = "graph-ai-cache.json"
MAX_CACHE_BYTES = 512 * 2**20


def conventions_of(model: ir.Model) -> Conventions:
    return load_conventions(
        {entry.record_type: entry.headings for entry in model.headings},
        [Field(field.name, field.type, field.is_list, field.aliases) for field in model.fields],
        [rule.record_type for rule in model.record_rules],
    )


def no_handoffs(roots: Sequence[str]) -> GraphModelError:
    hint = (
        "name a project with HANDOFF.md, .handoff/, docs/handoffs/ or the like, "
        "a folder of handoffs, or a file; `--git-history` also finds a deleted HANDOFF.md"
    )
    if len(roots) == 1:
        return error(Code.NO_HANDOFFS, "no handoffs found", Span(roots[0]), hint)
    return error(
        Code.NO_HANDOFFS, f"no handoffs found in any of the {len(roots)} roots", None, hint
    )


class MarkdownReader:
    """Reads for one model. What a user should hear of goes to `warnings`."""

    def __init__(self, model: ir.Model, warnings: list[Diagnostic], epoch: int = 0) -> None:
        self.model = model
        self.warnings = warnings
        self.conventions = conventions_of(model)
        self.extractor = Extractor(model)
        self._context = f"{_code_digest()}\0{irjson.model_version(model)}\0{epoch}"

    def changed(
        self, collection: Collection, known: Mapping[str, str], *, history: bool = False
    ) -> tuple[list[str], list[Supplied]]:
        """The ids of all selected handoffs, and those whose fingerprint is not the `known` one."""
        sources = everything = list_sources(collection, self.conventions, git_history=history)
        context = f"{self._context}\0{collection.folder}\0{history}"
        if (answers := self.ai_cache(collection)) is not None:
            if not collection.whole:
                collection = discover([collection.folder], self.conventions).collections[0]
                everything = list_sources(collection, self.conventions, git_history=history)
            context += "\0".join([sha256(answers).hexdigest(), *(s.digest for s in everything)])
        suffix = sha256(context.encode()).hexdigest()[:16]
        prints = {source.id: f"{source.digest[:32]}:{suffix}" for source in sources}
        stale: Sequence[Source] = [s for s in sources if known.get(s.id) != prints[s.id]]
        if not stale:
            return list(prints), []
        news = {s.id for s in stale if not known.get(s.id, "").startswith(s.digest[:32])}
        # Derived edges and a history's lineages depend on every handoff of the collection.
        if history or answers is not None:
            stale = everything
        handoffs = read_sources(collection, stale, self.conventions, headers=True)
        self.review([h for h in handoffs if h.id in news or answers is None])
        supplied = [
            Supplied(facts, collection.folder, prints[facts.handoff_id], history)
            for facts in self.facts(collection, handoffs, answers)
            if facts.handoff_id in prints
        ]
        return list(prints), supplied

    def ai_cache(self, collection: Collection) -> bytes | None:
        path = collection.state_folder / AI_CACHE
        if self.model.ai_rules and os.path.lexists(path):
            return text.read_bytes(path, MAX_CACHE_BYTES)
        return None

    def facts(
        self, collection: Collection, handoffs: Sequence[Handoff], answers: bytes | None
    ) -> list[Facts]:
        """With `answers`, the bytes of the AI cache, `handoffs` must be the whole collection."""
        facts = [self.extractor.extract(handoff, ()) for handoff in handoffs]
        if answers is None:
            return facts
        from graphmodel.facts.ai.collection import derived_from

        file = str(collection.state_folder / AI_CACHE)
        derived = derived_from(
            answers, file, self.model, self.conventions, collection, handoffs, self.warnings
        )
        return [derived.added_to(each) for each in facts]

    def review(self, handoffs: Sequence[Handoff]) -> None:
        # Of a file's history, only the newest revision is still the user's to correct.
        older = {h.metadata.get("continues") for h in handoffs if h.commit or "@" not in h.path}
        for handoff in handoffs:
            for line in lines_with_credentials(handoff.text or ""):
                message = "this line holds something shaped like a credential"
                hint = "remove it and rotate it; the graph stores record text as it is written"
                self.warnings.append(
                    warning(Code.CREDENTIAL, message, Span(handoff.file, line), hint)
                )
            if handoff.commit and handoff.path in older and handoff.text is not None:
                continue
            self.warnings += handoff.warnings
            if not handoff.records:
                hint = (
                    "`graphmodel read` shows the sections that were skipped; use a heading such "
                    "as Decisions or Next Steps, or name yours under `headings:` in a model"
                )
                span = Span(handoff.file)
                self.warnings.append(
                    warning(Code.NO_RECORDS, "this handoff gave no records", span, hint)
                )


@cache
def _code_digest() -> str:
    """Facts depend on the code that reads, so a release that changes it reads everything again."""
    code = (
        p for part in ("files", "handoffs", "facts") for p in (bundled.PACKAGE / part).rglob("*.py")
    )
    digest = sha256()
    for path in (*sorted(code), bundled.CONVENTIONS):
        digest.update(path.read_bytes())
    return digest.hexdigest()
