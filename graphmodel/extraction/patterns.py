"""Pattern rules: the texts that a rule reads, its matches in them, and what those make."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterator
from typing import Any, Generic, TypeVar

from graphmodel.compiler import ir
from graphmodel.diagnostics import Code, Diagnostic, Span, warning
from graphmodel.extraction import paths
from graphmodel.extraction.draft import Draft, Step, attacher, keyed_maker
from graphmodel.extraction.evaluate import condition, evaluator
from graphmodel.extraction.facts import Lines, as_list
from graphmodel.extraction.matching import Matcher, group_text
from graphmodel.extraction.trail import TrailText
from graphmodel.handoffs.body.headings import heading_matches
from graphmodel.handoffs.handoff import Handoff
from graphmodel.markdown.blocks import inline
from graphmodel.markdown.statements import sentences_of

# Of one rule in one text. A pasted log may pass either; the rest of it is then not searched.
MAX_MATCHES = 200_000
MAX_VALUES = 10_000

T = TypeVar("T", bound=tuple[Any, ...])


def keyed_pattern(model: ir.Model, rule: ir.PatternRule, node: ir.Make) -> Step:
    scanner = Scanner(model, rule, keyed_maker(model, node, rule.edge))
    attach = attacher(model, rule, node)

    def step(draft: Draft) -> None:
        for source, made, lines in scanner.results(draft):
            attach(draft, source, made, lines)

    return step


class Scanner(Generic[T]):
    """`make` gives a match's result: a tuple that starts with what tells it from others."""

    def __init__(self, model: ir.Model, rule: ir.PatternRule, make: Callable[[Draft], T]) -> None:
        self._rule, self._make = rule, make
        self._matcher, self._when = Matcher(rule.regex), condition(rule.when)
        self._text = evaluator(rule.text) if rule.text else None
        # The parser needs all of a text to find its links.
        self._skip = () if rule.over else (*rule.skip, *["comments"] * ("<!--" not in rule.regex))
        self._documents = model.documents_read_by(rule)
        # A project mentions the same things again and again. Where a rule reads nothing but the
        # match and the project, an equal match gives an equal result.
        names = ir.names_read_by(rule)
        roots = {name.partition(".")[0] for name in names}
        self._repeatable = roots <= {"value", "match", "project"} and "match.line" not in names
        self._projects: dict[object, dict[object, tuple[int, T] | None]] = {}

    def results(self, draft: Draft) -> Iterator[tuple[str, T, Lines]]:
        """For each match: the id of its source, its result, and the lines that it cites."""
        rule, is_read = self._rule, draft.type in self._documents and draft.handoff.text
        texts = self._innermost(draft) if rule.innermost and is_read else self._texts(draft)
        if rule.over == "sentences":
            texts = self._sentences(draft) if is_read else iter(())
        for text in texts:
            if draft.trail:
                draft.trail.texts.append((self._rule.id, text))
            for result, lines in (self._scan if rule.regex else self._links)(draft, text):
                yield text.source_at(lines), result, lines

    def _innermost(self, draft: Draft) -> Iterator[TrailText]:
        # Finding the code to skip costs more than this test.
        if not (draft.trail or self._matcher.may_match_any([draft.handoff.text or ""])):
            return
        holders = self._holders(draft)
        for first, text in self._parts(draft.handoff):
            yield TrailText(draft.handoff.id, text, first, None, holders)

    def _sentences(self, draft: Draft) -> Iterator[TrailText]:
        h, holders = draft.handoff, self._holders(draft) if self._rule.innermost else {}
        for it in sentences_of(h.text or "", h.file, h.frontmatter_lines, paths.folder_of(h)):
            draft.sentence = it
            yield TrailText(h.id, it.text, it.line, None, holders)

    def _holders(self, draft: Draft) -> dict[int, str]:
        """Where records overlap, the one that starts last holds the line."""
        return {
            line: record.id
            for type, record in draft.records
            if type in self._rule.sources
            for line in range(record.line_start, record.line_end + 1)
        }

    def _texts(self, draft: Draft) -> Iterator[TrailText]:
        """Binds each text's source in `draft` before it gives the text."""
        rule, handoff = self._rule, draft.handoff
        if rule.from_rule:
            for parent in draft.made_by(rule.from_rule):
                draft.parent = parent.props
                yield from self._computed(draft, parent.id, parent.lines)
        records = [record for type, record in draft.records if type in rule.sources]
        reads_all = self._text or rule.skip or draft.trail
        if reads_all or self._matcher.may_match_any([r.text for r in records]):
            for record in records:
                draft.record, lines = record, (record.line_start, record.line_end)
                if self._text:
                    yield from self._computed(draft, record.id, lines)
                else:
                    yield TrailText(
                        record.id, self._kept(draft, record.text), record.line_start, lines
                    )
        if draft.type in self._documents:
            if self._text:
                yield from self._computed(draft, handoff.id, ())
            else:
                for line, text in self._parts(handoff):
                    yield TrailText(handoff.id, text, line, None)

    def _computed(self, draft: Draft, source: str, cites: Lines) -> Iterator[TrailText]:
        for text in as_list(self._text(draft) if self._text else None):
            yield TrailText(source, self._kept(draft, text), None, cites)

    def _kept(self, draft: Draft, text: str) -> str:
        return inline(text, draft.handoff.file).without(self._skip)

    def _parts(self, handoff: Handoff) -> Iterator[tuple[int, str]]:
        """The first line and the text of each part of the document that the rule reads."""
        if handoff.text is None:
            return
        text = handoff.text if handoff.searched is None else handoff.searched
        text = inline(text, handoff.file, handoff.frontmatter_lines).without(self._skip)
        if not (headings := self._rule.sections):
            yield 1, text
            return
        lines, done = text.split("\n"), 0
        for heading, start, end in handoff.sections:
            if start > done and any(heading_matches(heading, h) for h in headings):
                done = end
                yield start, "\n".join(lines[start - 1 : end])

    def _links(self, draft: Draft, text: TrailText) -> Iterator[tuple[T, Lines]]:
        """A part's are those of the document on its lines, as a definition may stand anywhere."""
        handoff, skip = draft.handoff, self._rule.skip
        if text.line is None or handoff.text is None:
            line = (text.cites or (1,))[0]
            links = [it._replace(line=line) for it in inline(text.text, handoff.file).links(skip)]
        else:
            links = inline(handoff.text, handoff.file, handoff.frontmatter_lines).links(skip)
            first, last = text.cites or (text.line, text.line + text.text.count("\n"))
            start, end = (bisect_left(links, n, key=lambda it: it.line) for n in (first, last + 1))
            links = links[start:end]
        for draft.link in links:
            draft.value, line = draft.link.target, draft.link.line
            lines = (line, line) if text.cites is None else text.cites
            if draft.keeps(self._rule.id, self._when(draft), lines, [text.source_at(lines)]):
                yield self._make(draft), lines

    def _scan(self, draft: Draft, text: TrailText) -> Iterator[tuple[T, Lines]]:
        data, handoff = text.text.encode(), draft.handoff
        spans = self._matcher.spans(data, MAX_MATCHES + 1)
        project = handoff.collection_id, handoff.project_id
        known = self._projects.setdefault(project, {}) if spans and self._repeatable else {}
        line, counted = text.line or (text.cites or (1,))[0], 0
        different: set[object] = set()
        for count, (start, end) in enumerate(spans):
            if text.line:
                line, counted = line + data.count(b"\n", counted, start), start
            if count == MAX_MATCHES or len(different) == MAX_VALUES:
                at = Span(handoff.file, text.cites[0] if text.cites else line)
                draft.warnings.append(_too_many(self._rule, at))
                return
            # RE2 looks one byte past each end of a match at most, for `\b`, `^` and `$`.
            key = data[max(start - 1, 0) : start], data[start:end], data[end : end + 1]
            if key not in known or not self._repeatable or draft.trail:
                known[key] = self._evaluate(draft, text, data, start, line)
            if found := known[key]:
                below, result = found
                different.add(result[0])
                yield result, (line + below, line + below) if text.cites is None else text.cites

    def _evaluate(
        self, draft: Draft, text: TrailText, data: bytes, start: int, line: int
    ) -> tuple[int, T] | None:
        """How many lines into a match its value stands, and the match's result."""
        draft.match = match = self._matcher.with_groups(data, start)
        draft.value = group_text(match, self._rule.group)
        end = self._matcher.start_of(match, self._rule.group) if draft.value else start
        below = data.count(b"\n", start, end)
        draft.line = line + below if text.line else line
        kept = draft.value and self._when(draft)
        if draft.trail:
            lines = (draft.line, draft.line) if text.cites is None else text.cites
            draft.keeps(self._rule.id, kept, lines, [text.source_at(lines)])
        return (below, self._make(draft)) if kept else None


def _too_many(rule: ir.PatternRule, span: Span) -> Diagnostic:
    message = (
        f"rule {rule.id} stops here: in one text it takes {MAX_VALUES:,} different values "
        f"and {MAX_MATCHES:,} matches at most"
    )
    return warning(Code.LIMIT, message, span, "if this is a log, move it to a file of its own")
