"""The questions that a model's `ai` rules ask of one collection."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from hashlib import sha256
from typing import NamedTuple

from msgspec import Struct

from graphmodel.ai.request_ids.changes import unaffected
from graphmodel.ai.request_ids.notes import AiNote, AiRecord
from graphmodel.ai.request_ids.occurrences import Occurrence, occurrences_of
from graphmodel.ai.request_ids.ranking import candidates_of
from graphmodel.ai.request_ids.sequence import oldest_first
from graphmodel.compiler import ir
from graphmodel.files.jsontext import compact

_Asked = dict[str, tuple[str, tuple[str, ...]]]  # by a source's wording, its request and candidates


class AiRequest(Struct, gc=False):
    """Sources with the same wording and candidates ask the same request, under the same id."""

    id: str
    candidates: Sequence[str]  # wordings
    rule: ir.AiRule
    source: Occurrence
    wordings: Mapping[str, AiRecord]  # the collection's first record of each

    @property
    def source_id(self) -> str:
        """The id that it would have without candidates. The cache keeps the latest answer there."""
        return _request_id(self.rule, self.source, ())


class RuleRequests(NamedTuple):
    """One rule's requests and targets in one collection, oldest first."""

    rule: ir.AiRule
    requests: list[AiRequest]  # one for each source; one with no candidates is never sent
    targets: list[Occurrence]


class KeptRanking(Struct):
    """What spares the next survey of a collection all the work that a change leaves alone."""

    notes: list[AiNote] = []  # oldest first
    asked: dict[str, list[_Asked]] = {}  # by rule, for each of them


def surveys_of(
    model: ir.Model, notes: Iterable[AiNote], earlier: KeptRanking | None = None
) -> tuple[list[RuleRequests], KeptRanking]:
    """`earlier` must be of the same model, and of no git history."""
    surveys, ranking = [], KeptRanking(oldest_first(notes))
    occurrences = occurrences_of(ranking.notes)
    wordings = {it.wording: it.first for it in reversed(occurrences)}
    for rule in model.ai_rules:
        sources = [it for it in occurrences if rule.id in it.first.asks]
        targets = [it for it in occurrences if it.first.type in rule.targets]
        asked = ranking.asked[rule.id] = [{} for _ in ranking.notes]
        if earlier and earlier.notes:
            for before, now, affected in unaffected(rule, earlier.notes, ranking.notes):
                known = earlier.asked[rule.id][before]
                asked[now] = {it: known[it] for it in known if it not in affected}
        due = [it for it in sources if it.wording not in asked[it.position]]
        for it, candidates in candidates_of(rule, due, targets):
            asked[it.position][it.wording] = _request_id(rule, it, candidates), candidates
        requests = [
            AiRequest(*asked[it.position][it.wording], rule, it, wordings) for it in sources
        ]
        surveys.append(RuleRequests(rule, requests, targets))
    return surveys, ranking


@cache
def _question(id: str, version: int, instruction: str) -> str:
    return compact([id, version, instruction])


def _request_id(rule: ir.AiRule, source: Occurrence, candidates: Sequence[str]) -> str:
    question = _question(rule.id, rule.version, rule.instruction)
    return sha256(" ".join([question, source.wording, *candidates]).encode()).hexdigest()[:24]
