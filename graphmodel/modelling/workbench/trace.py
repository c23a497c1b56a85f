"""`explain --handoff`: what each rule makes of one file or one line of it, and why not more."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from graphmodel.compiler import ir
from graphmodel.compiler.explain import find_rule
from graphmodel.diagnostics import Code, Diagnostic, Span, error
from graphmodel.engines.target import Target
from graphmodel.extraction import citations
from graphmodel.extraction.facts import Props
from graphmodel.files.jsontext import JsonResult
from graphmodel.files.paths import ModelLike, StrPath
from graphmodel.handoffs.previews import Previews
from graphmodel.modelling.keptout import keeping_out, refuse_excluded
from graphmodel.modelling.load import load_model
from graphmodel.modelling.reader import MarkdownReader, set_finder
from graphmodel.modelling.workbench.attempts import Attempt, Attempts, losses, nulls
from graphmodel.modelling.workbench.corpus import Corpus, Key, Sample, read_documents
from graphmodel.modelling.workbench.outcomes import (
    Outcome,
    safe,
    short,
    stopped,
    values_in,
    written,
)
from graphmodel.modelling.workbench.refusals import covers, refusal
from graphmodel.sources.discovery import collection_of, discover

_REMARKS = ("group", "when", "ref", "null", "lost")  # too many to list for all rules at once


@dataclass(frozen=True)
class Trace(JsonResult):
    file: str
    set: str | None
    line: int | None
    text: str | None  # of that line
    rules: dict[str, str]  # the kind of each
    outcomes: tuple[Outcome, ...]  # at least one for each rule
    warnings: tuple[Diagnostic, ...]

    def to_json(self) -> dict[str, Any]:
        return {name: value for name, value in super().to_json().items() if name != "rules"}

    def text_form(self) -> str:
        title = f"{self.file}, of the document set {self.set}" if self.set else self.file
        lines = [title, *([f"  L{self.line}: {self.text}"] if self.line else [])]
        for rule, kind in self.rules.items():
            lines += ["", f"{rule} ({kind})", *self._rows(rule)]
        return "\n".join(lines)

    def _rows(self, rule: str) -> Iterator[str]:
        own = [each for each in self.outcomes if each.rule == rule]
        in_full = len(self.rules) == 1 or self.line
        shown = [each for each in own if in_full or each.stage not in _REMARKS]
        for each in shown:
            place = _place(each.lines) or ("-" if each.is_of_a_hit else "nothing")
            first, *details = each.told()
            tells_more = len(self.rules) == 1 or each.stage in _REMARKS
            yield f"  {place:<12} {first}"
            yield from (f"{'':15}{detail}" for detail in details if tells_more)
        if hidden := len(own) - len(shown):
            place = "" if shown else "nothing"
            yield f"  {place:<12} {hidden} dropped or lost; name the rule to see why"


def trace(
    file: StrPath,
    *,
    model: ModelLike = "default",
    rule: str | None = None,
    line: int | None = None,
    mask: bool = True,
    target: Target | None = None,
) -> Trace:
    """What each rule, or `rule`, makes of a file or of one `line`, and which stage said no."""
    warnings: list[Diagnostic] = []
    loaded = load_model(model, warnings)
    rules = [find_rule(loaded, rule)] if rule else loaded.rules
    corpus, document = _read(loaded, file, warnings, target=target)
    lines = (document.handoff.text or "").removesuffix("\n").split("\n")
    if line is not None and not 1 <= line <= len(lines):
        hint = f"choose one from 1 to {len(lines)}"
        raise error(Code.BAD_USAGE, f"there is no line {line}", Span(os.fspath(file)), hint)
    return Trace(
        os.fspath(file),
        document.handoff.set,
        line,
        short(lines[line - 1]) if line else None,
        {each.id: each.kind for each in rules},
        tuple(found for each in rules for found in outcomes(corpus, document, each, line)),
        tuple(warnings),
    )


def _read(
    model: ir.Model, file: StrPath, warnings: list[Diagnostic], *, target: Target | None = None
) -> tuple[Corpus, Sample]:
    """The file, with as much of its project as its links and cached answers need."""
    reader = MarkdownReader(model, [])
    reader.conventions = keeping_out(reader.conventions, [os.fspath(file)], target)
    refuse_excluded(os.fspath(file), reader.conventions.places.excluded)
    sets = set_finder(model, reader.conventions)
    handoff = reader.read_one(file)
    own = collection_of(file, Previews(reader.conventions), sets)
    alone, collections = reader.extractor.extract(handoff), [own]
    if alone.references:
        collections += discover(
            [own.project.root], Previews(reader.conventions), sets=sets
        ).collections
    elif alone.links or reader.ai_cache(own) is not None:
        collections.append(reader.whole(own))
    collections.sort(key=lambda each: (each.address != own.address, not each.whole))
    corpus = Corpus(model, read_documents(reader, collections))
    document = next((each for each in corpus.documents if each.handoff.id == handoff.id), None)
    if document is None:
        message = "this is a generated briefing, which is never read as a handoff"
        raise error(Code.NO_HANDOFFS, message, Span(os.fspath(file)), "name a file that you wrote")
    warnings += [*reader.review([handoff])[handoff.id], *alone.warnings]
    warnings += [each for each in reader.warnings if each.code.id.startswith("A")]
    return corpus, document


def outcomes(corpus: Corpus, document: Sample, rule: ir.Rule, line: int | None) -> list[Outcome]:
    """In the order of the lines."""
    attempts = [each for each in Attempts(corpus, rule).of(document) if covers(each.lines, line)]
    found = [outcome for each in attempts for outcome in of_attempt(corpus, rule, each)]
    for name in document.facts.names:
        lines = (name.line, name.line) if name.line else ()
        is_own = corpus.items[name.node].rule == rule.id and not name.text.startswith(citations.OWN)
        if is_own and any(each.node == name.node for each in attempts):
            message = f"name `{short(name.text)}` for {corpus.name(name.node)}"
            found.append(Outcome(rule.id, "made", message, lines))
    found = sorted(merged(found), key=lambda outcome: outcome.lines[:1])
    return found or [refusal(corpus.model, rule, document, line)]


def merged(found: Iterable[Outcome]) -> Iterator[Outcome]:
    """What several places give alike is one outcome."""
    alike: dict[tuple[str, str], list[Outcome]] = {}
    for outcome in found:
        alike.setdefault((outcome.stage, outcome.message), []).append(outcome)
    for group in alike.values():
        places = sorted({outcome.lines for outcome in group})
        yield replace(group[0], lines=tuple(line for place in places for line in place))


def of_attempt(corpus: Corpus, rule: ir.Rule, attempt: Attempt) -> Iterator[Outcome]:
    lines = attempt.lines
    if attempt.stop:
        yield stopped(rule, attempt)
    elif isinstance(rule, ir.AiRule) and not attempt.gives:
        hint = "`graphmodel ai-run` asks what the cache does not answer"
        yield Outcome(rule.id, "answers", "no cached answer gives an edge", lines, hint=hint)
    lost = list(losses(corpus, attempt))
    for key, props in attempt.gives.items():
        kept = props | {loss.name: loss.kept for loss in lost if loss.key == key}
        yield Outcome(rule.id, "made", _drawn(corpus, key, kept), lines, _visible(rule, key, kept))
    for fault in filter(None, attempt.names.values()):
        yield Outcome(rule.id, "link", fault.message, lines, hint=fault.hint)
    for assignment in nulls(rule, attempt):
        values = values_in(assignment.value, attempt.bindings)
        message = f"`{assignment.name}` is not set for `{short(attempt.text)}`"
        yield Outcome(rule.id, "null", message, lines, values)
    for key, name, own, winner in lost:
        message = f"{name}: {written(own)} lost to {written(winner)} on {corpus.name(key)}"
        hint = "in one file the first rule and place win, and among files the newest"
        yield Outcome(rule.id, "lost", message, lines, hint=hint)


def _drawn(corpus: Corpus, key: Key, props: Props) -> str:
    if isinstance(key, str):
        return f"node {corpus.name(key)}"
    shown = ", ".join(f"{name}: {written(value)}" for name, value in props.items())
    middle = f"{key[0]} {{{shown}}}" if shown else key[0]
    return f"edge {corpus.name(key[1])}-[:{middle}]->{corpus.name(key[2])}"


def _visible(rule: ir.Rule, key: Key, props: Props) -> Props:
    """A node's properties, without those that merely copy its record or section."""
    assignments = (each for make in ir.nodes_of(rule) for each in make.props)
    copies = {
        a.name
        for a in assignments
        if isinstance(a.value, ir.Name) and a.value.name.startswith(("record.", "section."))
    }
    return {n: safe(props[n]) for n in props if n not in copies} if isinstance(key, str) else {}


def _place(lines: Sequence[int]) -> str:
    ranges = zip(lines[::2], lines[1::2], strict=True)
    shown = [str(start) if start == end else f"{start}-{end}" for start, end in ranges]
    return f"L{','.join(shown[:6])}{',…' * (len(shown) > 6)}" if shown else ""
