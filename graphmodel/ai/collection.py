"""The AI cache of a collection, applied to its facts. Imported only where there is a cache."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from graphmodel.ai import cache
from graphmodel.ai.derive import Derivation, derive
from graphmodel.ai.request_ids.notes import notes_of
from graphmodel.ai.request_ids.requests import RuleRequests, surveys_of
from graphmodel.compiler import ir
from graphmodel.diagnostics import Code, Diagnostic, Span, warning
from graphmodel.handoffs.conventions import Conventions
from graphmodel.handoffs.handoff import Handoff
from graphmodel.handoffs.sources import list_sources, read_sources
from graphmodel.sources.discovery import Collection


def derived_from(
    data: bytes,
    file: str,
    model: ir.Model,
    conventions: Conventions,
    collection: Collection,
    handoffs: Sequence[Handoff],
    warnings: list[Diagnostic],
) -> Derivation:
    history = any(record.lineage for handoff in handoffs for record in handoff.records[:1])
    if not history:
        handoffs = _with_headers(model, conventions, collection, handoffs)
    surveys, _ = surveys_of(model, notes_of(model, handoffs))
    return apply_cache(data, file, model, surveys, warnings, history=history)


def apply_cache(
    data: bytes,
    file: str,
    model: ir.Model,
    surveys: Sequence[RuleRequests],
    warnings: list[Diagnostic],
    *,
    history: bool,
) -> Derivation:
    answers = cache.load(data, file)
    derived = derive(model, surveys, answers, warnings)
    if {answer.git_history for answer in answers.values()} == {not history} and (
        derived.unanswered or not (history or derived.links)
    ):
        warnings.append(_read_the_other_way(history, file))
    elif derived.unanswered:
        message = f"{derived.unanswered} AI request(s) have no answer, so edges may be missing"
        hint = "answer them with `graphmodel ai-run`, or with `ai-requests` and `ai-apply`"
        warnings.append(Diagnostic(Code.UNANSWERED, message, Span(file), hint, "note"))
    return derived


def _with_headers(
    model: ir.Model, conventions: Conventions, collection: Collection, handoffs: Sequence[Handoff]
) -> Sequence[Handoff]:
    """The handoffs as `ai-requests` reads them, so that every verb finds the same answers.

    Header lines can give a date or a predecessor, which decide the order, or a value that a
    `when` tests. Only the handoffs to which they could add one are read again.
    """
    if any(h.header_fields or h.metadata_origin == "header" for h in handoffs):
        return handoffs
    tested = any(rule.when for rule in model.ai_rules) or any(r.when for r in model.record_rules)
    wanted = {h.path for h in handoffs if tested or not {"date", "continues"} <= h.metadata.keys()}
    sources = [it for it in list_sources(collection, conventions) if it.path in wanted]
    again = {h.path: h for h in read_sources(collection, sources, conventions, headers=True)}
    return [
        replace(again[h.path], id=h.id, records=h.records) if h.path in again else h
        for h in handoffs
    ]


def _read_the_other_way(history: bool, file: str) -> Diagnostic:
    if history:
        message = "these answers were given without git history, so requests are open with it"
        hint = "run `ai-requests` or `ai-run` with `--git-history` once; the cache remembers it"
    else:
        message = "these answers were given with git history, so some do not apply without it"
        hint = "use `sync --git-history`, or ask again with `--no-git-history`"
    return warning(Code.OTHER_HISTORY, message, Span(file), hint)
