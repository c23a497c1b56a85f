"""`test`: each rule's `examples`, and its `expect` over real notes."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from graphmodel.compiler import ir
from graphmodel.compiler.explain import find_rule
from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, warning
from graphmodel.engines.target import Target
from graphmodel.extraction.evaluate import Bindings, evaluator
from graphmodel.files.jsontext import JsonResult
from graphmodel.files.paths import ModelLike, Paths, as_list
from graphmodel.handoffs.handoff import Handoff, UniqueValue
from graphmodel.handoffs.metadata.checks import duplicates
from graphmodel.modelling.load import load_model, source_name
from graphmodel.modelling.reader import MarkdownReader
from graphmodel.modelling.workbench.attempts import Attempts
from graphmodel.modelling.workbench.corpus import Corpus, read_corpus
from graphmodel.modelling.workbench.coverage import why_nothing
from graphmodel.modelling.workbench.examples import difference
from graphmodel.modelling.workbench.outcomes import short
from graphmodel.modelling.workbench.refusals import refusal
from graphmodel.text.exits import graded
from graphmodel.validator.checked import check_model
from graphmodel.validator.examples import Example, Expectation
from graphmodel.validator.source import ModelSource


@dataclass(frozen=True)
class Failure:
    rule: str  # empty for a breach
    diagnostic: Diagnostic  # at the example or the limit in the model, or at the breach
    details: tuple[str, ...]  # the difference, or the places in the notes


@dataclass(frozen=True)
class Tested(JsonResult):
    examples: int
    inherited_examples: int  # of those
    expectations: int  # that were checked
    failures: tuple[Failure, ...]
    untested: tuple[str, ...]  # the model's own rules without examples
    warnings: tuple[Diagnostic, ...]

    @property
    def passed(self) -> bool:
        return not self.failures

    def to_json(self) -> dict[str, Any]:
        failures = [
            {"rule": each.rule, **each.diagnostic.to_json(), "details": list(each.details)}
            for each in self.failures
        ]
        return {"passed": self.passed} | super().to_json() | {"failures": failures}


def test_model(
    model: ModelLike = "default",
    roots: Paths = (),
    *,
    mask: bool = True,
    target: Target | None = None,
) -> Tested:
    """Run each rule's `examples`, and check its `expect` over the notes in `roots`."""
    warnings: list[Diagnostic] = []
    loaded = load_model(model, warnings)
    names = as_list(roots) if roots or roots == "" else []
    checked = check_model(source_name(model, real=False), bundled_examples=True)
    source, expectations = checked.source, checked.expectations
    failures = [found for each in checked.examples for found in _try(loaded, source, each)]
    if names:
        corpus = read_corpus(loaded, names, warnings, target=target)
        failures += [found for each in expectations for found in _check(corpus, source, each)]
        failures += _breaches(corpus, warnings)
    elif expectations:
        span, hint = source.span(expectations[0].path[:-1]), "name a ROOT with notes to check it on"
        warnings.append(warning(Code.EXPECTATION, "`expect` was not checked", span, hint))
    tested = {example.rule for example in checked.examples}
    own = (rule.id for rule in loaded.rules if not source.is_inherited(("rules", rule.id)))
    return Tested(
        len(checked.examples),
        sum(source.is_inherited(example.path) for example in checked.examples),
        len(expectations) if names else 0,
        tuple(failures),
        tuple(id for id in own if id not in tested),
        tuple(warnings),
    )


test_model.__test__ = False  # type: ignore[attr-defined]  # or pytest runs it where it is imported


def _unique_values(model: ir.Model, handoff: Handoff) -> Iterator[UniqueValue]:
    yield from handoff.unique
    node = model.node(model.document_node(handoff.set).type)
    if node.unique and (value := evaluator(node.unique)(Bindings(handoff))):
        yield UniqueValue(handoff.collection_id, node.id, value, handoff.key.name, handoff.file, 1)


def _breaches(corpus: Corpus, warnings: list[Diagnostic]) -> list[Failure]:
    """Of fields and data files, and what the model makes an error. They leave `warnings`."""
    found, handoffs = list(warnings), [each.handoff for each in corpus.documents]
    MarkdownReader(corpus.model, found).review(handoffs)
    found += duplicates(value for it in handoffs for value in _unique_values(corpus.model, it))
    kept, errors = graded(dict.fromkeys(found))
    broken = (it for it in kept if it.code in (Code.BREACH, Code.BAD_DATA, Code.DOCUMENT_KEY))
    errors += tuple(replace(it, severity="error") for it in broken)
    warnings[:] = (it for it in warnings if replace(it, severity="error") not in errors)
    in_order = sorted(errors, key=lambda it: (it.span.file, it.span.line or 0) if it.span else ())
    return [Failure("", each, ()) for each in in_order]


def _try(model: ir.Model, source: ModelSource, example: Example) -> Iterator[Failure]:
    try:
        lines = difference(model, example)
    except GraphModelError as cause:
        lines = [f"it cannot be read: {each.message}" for each in cause.diagnostics]
    if lines:
        hint = "`-` is missing, and `+` was made"
        if source.is_inherited(example.path):
            hint = f"if the change is meant, give {example.rule} `examples` of your own"
        message = f"rule {example.rule} does not give what this example says"
        found = Diagnostic(Code.EXAMPLE, message, source.span((*example.path, "gives")), hint)
        yield Failure(example.rule, found, tuple(lines))


def _check(corpus: Corpus, source: ModelSource, expectation: Expectation) -> Iterator[Failure]:
    rule = find_rule(corpus.model, expectation.rule)
    name, limit = expectation.name, expectation.limit
    find = Attempts(corpus, rule)
    by_document = [(document, find.of(document)) for document in corpus.documents]
    attempts = [attempt for _, found in by_document for attempt in found]

    def breaks(count: int) -> bool:
        return count < limit if name.startswith("min_") else count > limit

    if name == "max_unresolved":
        faults = dict.fromkeys(fault for each in attempts for fault in each.names.values() if fault)
        details = [f"{fault.span}: {fault.message}" for fault in faults]
        what, is_broken = f"has {len(details)} link(s) that make no edge", breaks(len(details))
    elif name.endswith("_matches"):
        details = [f"{each.span}: {short(each.text)}" for each in attempts if not each.stop]
        what, is_broken = f"has {len(details)} match(es)", breaks(len(details))
        if is_broken and not details:
            details = why_nothing(corpus, rule, attempts).told()
    else:
        details = []
        for document, found in by_document:
            count = sum(not each.stop for each in found)
            why = None if found or not breaks(0) else refusal(corpus.model, rule, document, None)
            if breaks(count) and not (why and why.stage == "document"):
                details.append(
                    f"{document.handoff.file}: {why.message if why else f'{count} match(es)'}"
                )
        what, is_broken = f"is outside the limit in {len(details)} document(s)", bool(details)
    if is_broken:
        message, span = f"rule {rule.id} {what}; `{name}` is {limit}", source.span(expectation.path)
        hint = f"`graphmodel explain {rule.id} --corpus ROOT` shows more"
        yield Failure(rule.id, Diagnostic(Code.EXPECTATION, message, span, hint), tuple(details))
