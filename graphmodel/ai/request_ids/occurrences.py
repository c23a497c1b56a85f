"""Records as `ai` rules see them: a masked text at a place in the order of the handoffs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from typing import NamedTuple

from graphmodel.ai.request_ids.masking import mask_for_ids
from graphmodel.ai.request_ids.sequence import oldest_first
from graphmodel.ai.request_ids.terms import terms_of
from graphmodel.compiler import ir
from graphmodel.extraction.evaluate import Bindings, condition
from graphmodel.handoffs.handoff import Handoff, Record


@dataclass(eq=False)
class RecordText:
    """A text of one node type. A collection has one object for each, however often it recurs."""

    type: str
    text: str  # as ids and ranking see it
    id: str
    written: str  # by the first record that has it

    @cached_property
    def terms(self) -> tuple[str, ...]:
        return terms_of(self.text)


class Copy(NamedTuple):
    handoff: Handoff
    record: Record


@dataclass(eq=False, slots=True)
class Occurrence:
    """A wording in one handoff or, in a git history, in one unbroken run of revisions."""

    wording: RecordText
    position: int  # of the handoff in which it first appears
    copies: list[Copy] = field(default_factory=list)  # oldest first


def occurrences_of(model: ir.Model, handoffs: Sequence[Handoff]) -> list[Occurrence]:
    """List what `ai` rules read, by position and then id, so that line order has no effect."""
    read = {type for rule in model.ai_rules for type in (*rule.sources, *rule.targets)}
    rules = {
        rule.record_type: (rule.node.type, condition(rule.when))
        for rule in model.record_rules
        if rule.node.type in read
    }
    written: dict[tuple[str, str], RecordText] = {}
    wordings: dict[str, RecordText] = {}
    occurrences: dict[tuple[RecordText, int | str | None], Occurrence] = {}
    for position, handoff in enumerate(oldest_first(handoffs)):
        bindings = Bindings(handoff)
        for record in handoff.records:
            if record.type not in rules:
                continue
            type, when = rules[record.type]
            bindings.record = record
            if not when(bindings):
                continue
            if (wording := written.get((type, record.text))) is None:
                new = _wording(type, record.text)
                wording = written[type, record.text] = wordings.setdefault(new.id, new)
            key = wording, record.dropped_in if record.lineage else position
            if key not in occurrences:
                occurrences[key] = Occurrence(wording, position)
            occurrences[key].copies.append(Copy(handoff, record))
    return sorted(occurrences.values(), key=lambda it: (it.position, it.wording.id))


def sources_of(rule: ir.AiRule, occurrences: Sequence[Occurrence]) -> Iterator[Occurrence]:
    when = condition(rule.when)
    for occurrence in occurrences:
        if occurrence.wording.type in rule.sources:
            bindings = Bindings(occurrence.copies[0].handoff)
            bindings.record = occurrence.copies[0].record
            if when(bindings):
                yield occurrence


def has_history(handoffs: Sequence[Handoff]) -> bool:
    return any(record.lineage for handoff in handoffs for record in handoff.records[:1])


def _wording(type: str, text: str) -> RecordText:
    # Mask before hashing: a digest of the raw text would let a weak password be guessed.
    masked = mask_for_ids(text)
    return RecordText(type, masked, sha256(f"{type}\0{masked}".encode()).hexdigest()[:16], text)
