"""The questions that a model's `ai` rules ask of one collection."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import NamedTuple

from graphmodel.ai.request_ids.occurrences import Occurrence, RecordText, occurrences_of, sources_of
from graphmodel.ai.request_ids.ranking import candidates_of
from graphmodel.compiler import ir
from graphmodel.files.jsontext import compact
from graphmodel.handoffs.handoff import Handoff


@dataclass(frozen=True, slots=True)
class AiRequest:
    """Sources with the same wording and candidates ask the same request, under the same id."""

    id: str
    rule: ir.AiRule
    source: Occurrence
    candidates: Sequence[RecordText]

    @property
    def source_id(self) -> str:
        """The id that it would have without candidates. The cache keeps the latest answer there."""
        return _request_id(_question(self.rule), self.source, ())


class RuleRequests(NamedTuple):
    """One rule's requests and targets in one collection, oldest first."""

    rule: ir.AiRule
    requests: list[AiRequest]  # one for each source; one with no candidates is never sent
    targets: list[Occurrence]


def surveys_of(model: ir.Model, handoffs: Sequence[Handoff]) -> list[RuleRequests]:
    occurrences = occurrences_of(model, handoffs)
    return [_survey(rule, occurrences) for rule in model.ai_rules]


def _survey(rule: ir.AiRule, occurrences: Sequence[Occurrence]) -> RuleRequests:
    sources = list(sources_of(rule, occurrences))
    targets = [it for it in occurrences if it.wording.type in rule.targets]
    question = _question(rule)
    requests = [
        AiRequest(_request_id(question, source, candidates), rule, source, candidates)
        for source, candidates in candidates_of(rule, sources, targets)
    ]
    return RuleRequests(rule, requests, targets)


def _question(rule: ir.AiRule) -> str:
    return compact([rule.id, rule.version, rule.instruction])


def _request_id(question: str, source: Occurrence, candidates: Sequence[RecordText]) -> str:
    covered = " ".join([question, source.wording.id, *(it.id for it in candidates)])
    return sha256(covered.encode()).hexdigest()[:24]
