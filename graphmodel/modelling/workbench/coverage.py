"""`explain --corpus`: what each rule reads, hits, drops and makes in a body of real notes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from graphmodel.compiler import ir
from graphmodel.compiler.explain import find_rule, settings
from graphmodel.compiler.roles import naming_key
from graphmodel.diagnostics import Diagnostic, Span
from graphmodel.engines.target import Target
from graphmodel.files.jsontext import JsonResult
from graphmodel.files.paths import ModelLike, Paths, as_list
from graphmodel.handoffs.body.headings import heading_matches
from graphmodel.modelling.load import load_model
from graphmodel.modelling.workbench.attempts import Attempt, Attempts, losses, nulls
from graphmodel.modelling.workbench.corpus import Corpus, read_corpus
from graphmodel.modelling.workbench.effect import Effect, effects
from graphmodel.modelling.workbench.outcomes import Outcome, short, written
from graphmodel.modelling.workbench.refusals import furthest, heading_meant, refusal
from graphmodel.modelling.workbench.trace import of_attempt

COMMONEST = 10


@dataclass(frozen=True)
class Tally:
    """How often something happened, and the commonest texts with their counts and first places."""

    count: int
    commonest: tuple[dict[str, Any], ...]


@dataclass(frozen=True)
class RuleCoverage:
    rule: str
    kind: str
    texts: int
    hits: int
    nodes: int
    edges: int
    values: Tally  # of the hits that were kept
    dropped: Tally  # by `when`
    lost: Tally  # hits with a property to which another place gives another value
    null: Tally  # properties that a function left null
    unresolved: Tally  # links that make no edge
    dead: Outcome | None  # why it makes nothing
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Coverage(JsonResult):
    handoffs: int
    documents: int
    rules: tuple[RuleCoverage, ...]
    changes: tuple[Effect, ...] | None  # against another model: the rules that give another graph
    warnings: tuple[Diagnostic, ...]


def coverage(
    roots: Paths,
    *,
    model: ModelLike = "default",
    rule: str | None = None,
    against: ModelLike | None = None,
    mask: bool = True,
    target: Target | None = None,
) -> Coverage:
    """What each rule, or `rule`, makes of `roots`, and what changes there `against` a model."""
    warnings: list[Diagnostic] = []
    names, new = as_list(roots), load_model(model, warnings)
    old = None if against is None else load_model(against, [])
    if rule and not (old and any(each.id == rule for each in old.rules)):
        find_rule(new, rule)
    before = read_corpus(old, names, [], needed=False, target=target) if old else None
    corpus = read_corpus(
        new, names, warnings, needed=not (before and before.documents), target=target
    )
    documents = sum(bool(each.handoff.set) for each in corpus.documents)
    return Coverage(
        len(corpus.documents) - documents,
        documents,
        tuple(_cover(corpus, each) for each in new.rules if rule in (None, each.id)),
        tuple(e for e in effects(before, corpus) if rule in (None, e.rule)) if before else None,
        tuple(warnings),
    )


def _cover(corpus: Corpus, rule: ir.Rule) -> RuleCoverage:
    find = Attempts(corpus, rule)
    attempts = [attempt for document in corpus.documents for attempt in find.of(document)]
    kept = [attempt for attempt in attempts if not attempt.stop]
    made = {key for attempt in kept for key in attempt.gives}
    nodes, texts = sum(isinstance(key, str) for key in made), len(attempts)
    if isinstance(rule, ir.PatternRule):
        texts = sum(id == rule.id for each in corpus.documents for id, _ in each.trail.texts)
    lost = ((next(losses(corpus, each), None), each.span) for each in kept)
    return RuleCoverage(
        rule.id,
        rule.kind,
        texts,
        sum(attempt.stop != "group" for attempt in attempts),
        nodes,
        len(made) - nodes,
        _tally((value, each.span) for each in kept for value in _values(corpus, rule, each)),
        _tally((each.text, each.span) for each in attempts if each.stop == "when"),
        _tally(
            (f"{it.name}: {written(it.own)} lost to {written(it.kept)}", at)
            for it, at in lost
            if it
        ),
        _tally((it.name, each.span) for each in kept for it in nulls(rule, each)),
        _tally((it.message, each.span) for each in kept for it in each.names.values() if it),
        None if made or not corpus.documents else why_nothing(corpus, rule, attempts),
        tuple(_notes(corpus, rule)) if made else (),
    )


def _values(corpus: Corpus, rule: ir.Rule, attempt: Attempt) -> Iterable[str]:
    """A keyed node counts by its key, a link by its names and a record by its heading."""
    if attempt.node and isinstance(rule, ir.MetadataRule | ir.PatternRule):
        props = attempt.gives[attempt.node]
        key = naming_key(corpus.model, corpus.items[attempt.node].type)
        return [" ".join(str(props[name]) for name in key)]
    return [] if isinstance(rule, ir.AiRule) else attempt.names or [attempt.value]


def _tally(found: Iterable[tuple[str, Span]]) -> Tally:
    counts: Counter[str] = Counter()
    first: dict[str, Span] = {}
    for text, span in found:
        counts[text] += 1
        first.setdefault(text, span)
    commonest = (
        {
            "text": short(text, 100),
            "count": count,
            "file": first[text].file,
            "line": first[text].line,
        }
        for text, count in counts.most_common(COMMONEST)
    )
    return Tally(counts.total(), tuple(commonest))


def why_nothing(corpus: Corpus, rule: ir.Rule, attempts: Sequence[Attempt]) -> Outcome:
    """How far a rule got at best."""
    found = [outcome for each in attempts for outcome in of_attempt(corpus, rule, each)]
    best = furthest(found or [refusal(corpus.model, rule, each, None) for each in corpus.documents])
    if isinstance(rule, ir.PatternRule) and best.stage == "sections":
        return replace(best, hint=heading_meant(rule.sections, _headings(corpus)))
    return best


def _notes(corpus: Corpus, rule: ir.Rule) -> Iterator[str]:
    """The dead parts of a rule that is alive."""
    if isinstance(rule, ir.DocumentRule):
        found = {each.handoff.set for each in corpus.documents}
        for each in (each for each in corpus.model.documents if each.id not in found):
            yield f"no file is in the set {each.id}: {short(settings(each))}"
    if isinstance(rule, ir.PatternRule) and rule.sections:
        headings = _headings(corpus)
        for name in rule.sections:
            if not any(heading_matches(heading, name) for heading in headings):
                hint = heading_meant([name], headings)
                yield f"no heading is `{name}`" + (f"; {hint}" if hint else "")


def _headings(corpus: Corpus) -> set[str]:
    return {section.heading for each in corpus.documents for section in each.handoff.sections}
