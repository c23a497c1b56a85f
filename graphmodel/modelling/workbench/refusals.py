"""Why a rule has no hit in a document or on a line: the first stage that said no."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import product
from typing import Any

import re2

from graphmodel.compiler import ir
from graphmodel.diagnostics import nearest
from graphmodel.extraction.evaluate import Bindings
from graphmodel.extraction.facts import Lines
from graphmodel.extraction.matching import compile_regex, group_text
from graphmodel.extraction.trail import TrailText
from graphmodel.handoffs.accounting import RECORD, account_for_lines
from graphmodel.handoffs.handoff import Handoff
from graphmodel.modelling.workbench.corpus import Sample
from graphmodel.modelling.workbench.outcomes import (
    STAGES,
    Outcome,
    short,
    spelled,
    values_in,
    written,
)
from graphmodel.text import exits

_FLAGS = {
    "m": "`^` and `$` are the ends of the whole text, and not of each line",
    "i": "letter case counts",
    "s": "`.` stops at the end of a line",
}
_LONGEST_TRIED = 100  # characters of a regular expression whose openings are tried one by one


def covers(lines: Lines, line: int | None) -> bool:
    """What has no line may come from any."""
    return line is None or not lines or lines[0] <= line <= lines[1]


def furthest(refusals: Sequence[Outcome]) -> Outcome:
    """The most telling of several: of the latest stage, with a hint, and then the commonest."""
    counts = Counter((each.message, each.hint) for each in refusals)

    def weight(each: Outcome) -> tuple[int, bool, int]:
        return STAGES.index(each.stage), bool(each.hint), counts[each.message, each.hint]

    return max(refusals, key=weight)


def refusal(model: ir.Model, rule: ir.Rule, document: Sample, line: int | None) -> Outcome:
    """Why a rule has no hit on a line or, for None, in the whole document."""
    handoff, type = document.handoff, document.facts.nodes[0].type
    match rule:
        case ir.DocumentRule():
            return Outcome(rule.id, "document", "it makes no section of this line")
        case ir.PatternRule():
            return _of_pattern(model, rule, document, line)
        case ir.AiRule():
            return _no_record(model, rule, rule.sources, document, line)
        case ir.MetadataRule(from_rule=str(parent)):
            if not any(hit.rule == parent and hit.kept for hit in document.trail.hits):
                return Outcome(rule.id, "from_rule", f"the rule {parent} makes no node here")
            return _no_value(model, rule, handoff, line)
    if type not in model.documents_with(ir.edge_of(rule)):
        hint = f"list `{type}` at that end of relationships.{rule.edge.type}"
        message = f"it does not apply to files of the type {type}"
        return Outcome(rule.id, "document", message, hint=hint)
    if isinstance(rule, ir.RecordRule):
        return _no_record(model, rule, [rule.node.type], document, line)
    return _no_value(model, rule, handoff, line)


def _no_record(
    model: ir.Model, rule: ir.Rule, nodes: Sequence[str], document: Sample, line: int | None
) -> Outcome:
    handoff = document.handoff
    types = [each.record_type for each in model.record_rules if each.node.type in nodes]
    wanted = " or ".join(types)
    here = [r for r in handoff.records if covers((r.line_start, r.line_end), line)]
    if own := [record for record in here if record.type in types]:
        maker = next(each.id for each in model.record_rules if each.record_type == own[0].type)
        return Outcome(rule.id, "record", f"the rule {maker} makes no node of the record")
    if line is None:
        hint = "`graphmodel read FILE` shows what each heading gives"
        return Outcome(rule.id, "record", f"there is no {wanted} record", hint=hint)
    if here:
        message = f"under `{short(here[0].section)}` it is a record of {here[0].type}, not {wanted}"
        return Outcome(rule.id, "record", message)
    run = next(run for run in account_for_lines(handoff) if run.start <= line <= run.end)
    reason = run.reason or f"its use is `{run.use}`" * (run.use != RECORD)
    values = {"headings": _headings_above(handoff, line)}
    return Outcome(rule.id, "record", f"it is in no record: {reason}", values=values)


def _no_value(
    model: ir.Model, rule: ir.MetadataRule | ir.HandoffRefRule, handoff: Handoff, line: int | None
) -> Outcome:
    value, at = handoff.metadata.get(rule.field), handoff.metadata_lines.get(rule.field)
    hint = None
    if value not in (None, []):
        message = f"`{rule.field}` has its value from line {at}"
        return Outcome(rule.id, "field", message, values={f"metadata.{rule.field}": value})
    if faults := [each for each in handoff.warnings if each.span and each.span.line == line]:
        hint = faults[0].message if line else None
    elif line and value is None:
        hint = (
            "a field is read from the frontmatter, or from `Name: value` near the title; "
            "other names go under its `aliases`"
        )
    return Outcome(rule.id, "field", f"`{rule.field}` has no value", hint=hint)


def _of_pattern(
    model: ir.Model, rule: ir.PatternRule, document: Sample, line: int | None
) -> Outcome:
    handoff, type = document.handoff, document.facts.nodes[0].type
    texts = [text for id, text in document.trail.texts if id == rule.id]
    if texts := [text for text in texts if covers(_extent(text), line)]:
        return furthest([_no_match(rule, handoff, text, line) for text in texts])
    reads_it = type in model.documents_read_by(rule)
    makers = {rule.from_rule, *(it.id for it in model.record_rules if it.node.type in rule.sources)}
    hits = document.trail.hits
    sources = [hit for hit in hits if hit.kept and hit.rule in makers and covers(hit.lines, line)]
    if rule.text and (sources or reads_it):
        bindings = sources[0].bindings if sources else Bindings(handoff)
        values = {} if rule.from_rule else values_in(rule.text, bindings)
        return Outcome(rule.id, "text", f"{spelled(rule.text)} gives no text", values=values)
    if rule.from_rule:
        return Outcome(rule.id, "from_rule", f"the rule {rule.from_rule} makes no node here")
    if reads_it:
        return _no_section(rule, handoff, line)
    if rule.sources:
        return _no_record(model, rule, rule.sources, document, line)
    message = f"it does not apply to files of the type {type}"
    return Outcome(rule.id, "document", message, hint=f"add `{type}` to its `sources`")


def _no_section(rule: ir.PatternRule, handoff: Handoff, line: int | None) -> Outcome:
    names = " or ".join(f"`{name}`" for name in rule.sections)
    headings = _headings_above(handoff, line)
    hint = heading_meant(rule.sections, headings)
    if line is None:
        return Outcome(rule.id, "sections", f"no heading is {names}", hint=hint)
    message = f"no heading above it is {names}"
    return Outcome(rule.id, "sections", message, values={"headings": headings}, hint=hint)


def heading_meant(names: Iterable[str], headings: Collection[str]) -> str | None:
    meant = next(filter(None, (nearest(name, headings) for name in names)), None)
    return meant and f"did you mean `{short(meant)}`?"


def _headings_above(handoff: Handoff, line: int | None) -> list[str]:
    return [exits.shown(each.heading) for each in handoff.sections if covers(each[1:], line)]


def _extent(text: TrailText) -> Lines:
    first = text.line or 1
    return (first, first + text.text.count("\n")) if text.cites is None else text.cites


def _no_match(rule: ir.PatternRule, handoff: Handoff, text: TrailText, line: int | None) -> Outcome:
    def finds(regex: str) -> bool:
        return any(covers(lines, line) for lines in _matches(regex, text))

    if rule.over == "links":
        return Outcome(rule.id, "regex", "there is no link outside code and comments")
    first, last = _extent(text) or (1, 0)
    source = (handoff.text or "").split("\n")
    as_written = "\n".join(source[line - 1 : line] if line else source[first - 1 : last])
    read = text.text.split("\n")[line - first] if line and text.cites is None else text.text
    values = {"text": exits.shown(read)} if line or text.cites is not None else {}
    message, hint = "it matches nothing", None
    if finds(rule.regex):
        message = "its match counts for another line, or lies past the limit on matches"
    elif flags := next((f for f in ("m", "i", "s", "im") if finds(f"(?{f}){rule.regex}")), None):
        why = ", and ".join(_FLAGS[flag] for flag in flags)
        hint = f"it matches with `(?{flags})` in front. Without, {why}"
    elif text.line and not text.cites and _search(f"(?m){rule.regex}", as_written):
        message = f"its match is in what the rule skips: {', '.join((*rule.skip, 'comments'))}"
        return Outcome(rule.id, "skip", message)
    elif text.cites and text.line and _search(f"(?m){rule.regex}", as_written):
        hint = "it matches as written, but a record is read unwrapped and without its marker"
    elif line:
        hint = _how_far(rule.regex, read)
    return Outcome(rule.id, "regex", message, values=values, hint=hint)


def _matches(regex: str, text: TrailText) -> Iterator[Lines]:
    """The lines that each match touches."""
    data, first, counted = text.text.encode(), text.line or 1, 0
    for start, end in (match.span() for match in compile_regex(regex).finditer(data)):
        first, counted = first + data.count(b"\n", counted, start), start
        if start < end:
            yield (first, first + data.count(b"\n", start, end - 1)) if text.cites is None else ()


def _search(regex: str, text: str) -> Any:
    matches = compile_regex(regex).finditer(text.encode())
    return next((match for match in matches if match[0]), None)


def _how_far(regex: str, text: str) -> str | None:
    """The longest opening of the regular expression that does match."""
    lengths = range(len(regex) - 1, 1, -1) if len(regex) <= _LONGEST_TRIED else ()
    for length, open_groups in product(lengths, range(4)):
        with suppress(re2.error):
            if match := _search(regex[:length] + ")" * open_groups, text):
                rest = text.encode()[match.end() :].decode(errors="replace")
                found, at = written(group_text(match, 0)), written(rest[:20]) if rest else "the end"
                return f"`{regex[:length]}` matches {found}, but `{regex[length:]}` fails at {at}"
    return None
