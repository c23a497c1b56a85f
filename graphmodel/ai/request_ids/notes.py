"""All that `ai` rules need of one handoff. It follows from that file alone, so it can be kept."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from hashlib import blake2b, sha256

from msgspec import Struct

from graphmodel.ai.request_ids.masking import mask_for_ids
from graphmodel.ai.request_ids.terms import terms_of
from graphmodel.compiler import ir
from graphmodel.extraction.evaluate import Bindings, condition
from graphmodel.handoffs.handoff import Handoff
from graphmodel.handoffs.metadata.dates import instant
from graphmodel.handoffs.references import written_paths


class AiRecord(Struct, array_like=True, gc=False):
    """A record that some rule reads."""

    id: str
    type: str
    wording: str  # the id of its type and masked text
    digests: bytes  # of its terms, eight bytes each, so that a kept note holds no words
    line_start: int
    line_end: int
    asks: tuple[str, ...]  # the rules of which it is a source
    run: str | None  # in a git history: the commit that dropped it, or empty
    text: str  # as written; empty unless it was asked for

    @property
    def terms(self) -> Sequence[int]:
        return memoryview(self.digests).cast("q")


class AiNote(Struct, array_like=True, gc=False):
    id: str
    path: str
    file: str
    moment: str
    continues: tuple[str, ...]  # the paths that its predecessor may have, best first
    records: list[AiRecord]


def notes_of(
    model: ir.Model, handoffs: Iterable[Handoff], *, with_text: bool = False
) -> Iterator[AiNote]:
    read = {type for rule in model.ai_rules for type in (*rule.sources, *rule.targets)}
    makers = {
        rule.record_type: (rule.node.type, condition(rule.when))
        for rule in model.record_rules
        if rule.node.type in read
    }
    askers = [(rule, condition(rule.when)) for rule in model.ai_rules]
    wording_of = cache(_wording)

    def records(handoff: Handoff) -> Iterator[AiRecord]:
        bindings = Bindings(handoff)
        for record in (it for it in handoff.records if it.type in makers):
            type, is_made = makers[record.type]
            bindings.record = record
            if is_made(bindings):
                yield AiRecord(
                    record.id,
                    type,
                    *wording_of(type, record.text),
                    record.line_start,
                    record.line_end,
                    tuple(it.id for it, when in askers if type in it.sources and when(bindings)),
                    (record.dropped_in or "") if record.lineage else None,
                    record.text if with_text else "",
                )

    for it in handoffs:
        date, continues = it.evidence.replaced_date, it.metadata.get("continues")
        moment = instant(str(it.metadata.get("date", "")) if date is None else date)
        named = written_paths(it, continues) if isinstance(continues, str) else ()
        yield AiNote(it.id, it.path, it.file, moment, named, list(records(it)))


def _wording(type: str, text: str) -> tuple[str, bytes]:
    # Mask before hashing: a digest of the raw text would let a weak password be guessed.
    masked = mask_for_ids(text)
    terms = [blake2b(term.encode(), digest_size=8).digest() for term in terms_of(masked)]
    return sha256(f"{type}\0{masked}".encode()).hexdigest()[:16], b"".join(terms)
