"""Sections to records: one for each item, row, sub-heading with its body, or paragraph."""

from __future__ import annotations

import re
from dataclasses import dataclass

from graphmodel.handoffs.blocks import Block, Kind, Markdown
from graphmodel.handoffs.conventions import Conventions, key_of
from graphmodel.handoffs.handoff import SkippedSection
from graphmodel.handoffs.headings import HEADER, NONE, PROGRESS, is_enumerated
from graphmodel.handoffs.outline import Part

_DECISION, _NEXT_ACTION = "decision", "next_action"
_MEMORY_TYPES = ("constraint", "open_question")
_NOT_TYPES = (None, NONE, PROGRESS, HEADER)
_LISTED = (Kind.ITEM, Kind.ROW)
_TICKS = frozenset("xX✓✔")
_LABEL = re.compile(r"([^:：`]{1,40})[:：]")
_BOLD_LEAD = re.compile(r"\*\*([^*]{1,200})\*\*")
_SUBSTANCE = re.compile(r"[^\W_]")


@dataclass(slots=True)
class Entry:
    """A record before it has an id."""

    type: str
    section: str
    first: Block
    end: int
    text: str = ""


def find_records(
    markdown: Markdown, root: Part, conventions: Conventions
) -> tuple[list[Entry], list[SkippedSection]]:
    finder = _Finder(markdown, conventions)
    finder.section(root, None, "")
    finder.entries.sort(key=lambda entry: entry.first.start)
    return finder.entries, sorted(finder.skipped, key=lambda skipped: skipped.line)


class _Finder:
    def __init__(self, markdown: Markdown, conventions: Conventions) -> None:
        self.markdown = markdown
        self.conventions = conventions
        self.entries: list[Entry] = []
        self.skipped: list[SkippedSection] = []

    def section(self, part: Part, type: str | None, title: str) -> None:
        """Read `part` as `type`, which the heading `title` gave to it or to a section above."""
        before = len(self.entries)
        if type is None or type in _NOT_TYPES:
            self.untyped(part, type)
        else:
            self.typed(part, type, title)
        if len(self.entries) == before and part.heading.start and (part.blocks or not part.parts):
            heading = part.heading
            self.skipped.append(SkippedSection(heading.lead, heading.start, self.reason(type)))

    def untyped(self, part: Part, type: str | None) -> None:
        title = part.heading.lead
        for block in part.blocks:
            if block.kind is not Kind.ITEM and block.kind is not Kind.PARAGRAPH:
                continue
            if self.label(block.lead) in self.conventions.decision_labels:
                self.add(Entry(_DECISION, title, block, block.end))
            elif type == PROGRESS and block.box is not None:
                self.add(Entry(_NEXT_ACTION, title, block, block.end))
        for child in part.parts:
            own = child.meaning.type
            if child.is_label and not child.meaning.named and own != NONE:
                own = None
            if own is not None and own not in _NOT_TYPES and self.is_one_record(child):
                self.add(Entry(own, title or child.heading.lead, child.heading, child.end))
            elif own is None and type == PROGRESS:
                self.section(child, PROGRESS, title)
            else:
                self.section(child, own, child.heading.lead)

    def typed(self, part: Part, type: str, title: str) -> None:
        blocks = _before_footer(part.blocks)
        children = part.parts
        if len(blocks) < len(part.blocks) and children and children[0].is_label:
            footer = [
                child for child in children if child.is_label and not child.meaning.enumerated
            ]
            if len(footer) == len(children):
                for child in footer:
                    self.section(child, child.meaning.type, child.heading.lead)
                children = []
        heirs = []
        for child in children:
            if self.overrules(child, type):
                own = child.meaning.type
                if own is not None and own not in _NOT_TYPES and self.is_one_record(child):
                    self.add(Entry(own, title, child.heading, child.end))
                else:
                    self.section(child, own, child.heading.lead)
            else:
                heirs.append(child)
        # Prose above sub-headings introduces them, unless they are sections in their own right.
        prose = all(child.meaning.bare and not child.is_label for child in heirs)
        entries = self.body(blocks, type, title, prose=prose)
        for child, is_item in zip(heirs, self.are_items(heirs), strict=True):
            if child.is_label and self.is_detail(child.heading.lead + ":") and not is_item:
                entries = entries or self.body(blocks, type, title, prose=True)
                if entries:
                    entries[-1].end = child.end
                    continue
            if is_item:
                entries.append(Entry(type, title, child.heading, child.end))
            else:
                renames = child.meaning.named and child.meaning.type == type
                self.section(child, type, child.heading.lead if renames else title)
        for entry in entries:
            self.add(entry)

    def body(self, blocks: list[Block], type: str, title: str, *, prose: bool) -> list[Entry]:
        """The records among the blocks straight under a heading."""
        entries: list[Entry] = []
        listed = any(block.kind in _LISTED and not block.quoted for block in blocks)
        spoken = any(block.kind is Kind.PARAGRAPH and not block.quoted for block in blocks)
        numbered = False  # inside a bold-numbered paragraph, which owns what follows it
        adjacent = False  # nothing has been passed over since the last record
        for block in blocks:
            kind = block.kind
            if kind is Kind.PARAGRAPH and _is_bold_numbered(block):
                numbered = starts = True
            elif numbered or kind is Kind.CODE:
                starts = False
                if adjacent and kind is not Kind.RULE and (numbered or not listed):
                    entries[-1].end = block.end
                    continue
            elif kind is Kind.ITEM or kind is Kind.PARAGRAPH:
                if adjacent and self.is_detail(block.lead):
                    entries[-1].end = block.end
                    continue
                if block.quoted and (listed or spoken):
                    starts = False
                elif (
                    kind is Kind.ITEM or self.label(block.lead) in self.conventions.decision_labels
                ):
                    starts = True
                else:
                    starts = prose and not listed
            else:
                starts = kind is Kind.ROW
            if starts:
                entries.append(Entry(type, title, block, block.end))
            adjacent = starts
        return entries

    def overrules(self, child: Part, type: str) -> bool:
        """Whether a sub-heading has a type of its own, or only happens to hold a keyword."""
        meaning = child.meaning
        if meaning.type in (None, type, HEADER) or (meaning.enumerated and not meaning.bare):
            return False
        if meaning.type == PROGRESS or (
            child.is_label and self.is_detail(child.heading.lead + ":")
        ):
            return False
        return meaning.named or (meaning.type == NONE and type == _NEXT_ACTION)

    def is_one_record(self, part: Part) -> bool:
        """`Decision 2: keep the cache` is one record, where `Decisions: storage` heads several."""
        name, _, rest = part.heading.lead.replace("：", ":").partition(":")
        if not rest.strip() or not part.meaning.named:
            return False
        return self.label(name + ":") in self.conventions.decision_labels or name[-1:].isdigit()

    def are_items(self, parts: list[Part]) -> list[bool]:
        """Which sub-headings are records, and which only group them. Siblings tend to agree."""
        verdicts = [self.is_item(part) for part in parts]
        leaning = [
            not _only_lists(part) if verdict is None else verdict
            for part, verdict in zip(parts, verdicts, strict=True)
            if verdict is not False
        ]
        most = 2 * sum(leaning) > len(leaning)
        return [
            verdict if verdict is not None else most or not _has_list(part)
            for part, verdict in zip(parts, verdicts, strict=True)
        ]

    def is_item(self, part: Part) -> bool | None:
        meaning = part.meaning
        if meaning.grouping or (part.is_label and self.is_detail(part.heading.lead + ":")):
            return False
        if self.is_one_record(part) or meaning.enumerated:
            return not (meaning.bare and _only_lists(part) and not self.has_details(part))
        if meaning.bare or any(child.meaning.enumerated for child in part.parts):
            return False
        if any(block.kind is Kind.PARAGRAPH and _is_bold_numbered(block) for block in part.blocks):
            return False
        if self.has_details(part):
            return True
        if not part.blocks and not part.parts and part.heading.lead.endswith((":", "：")):
            return False
        return None

    def has_details(self, part: Part) -> bool:
        leads = [block.lead for block in part.blocks]
        leads += [child.heading.lead + ":" for child in part.parts]
        return any(map(self.is_detail, leads))

    def is_detail(self, lead: str) -> bool:
        return self.label(lead) in self.conventions.detail_labels

    @staticmethod
    def label(lead: str) -> str:
        match = _LABEL.match(lead)
        return key_of(match[1]).rstrip("0123456789") if match else ""

    def add(self, entry: Entry) -> None:
        first, conventions = entry.first, self.conventions
        if first.box in _TICKS:
            return
        entry.text = text = self.markdown.text(first, entry.end)
        if first.kind is not Kind.ROW and self.label(text) in conventions.decision_labels:
            entry.type = _DECISION
        if (
            entry.type in conventions.record_types
            and _SUBSTANCE.search(text)
            and not conventions.placeholder.match(text)
            and not (entry.type == _NEXT_ACTION and self.is_finished(first))
        ):
            self.entries.append(entry)

    def is_finished(self, block: Block) -> bool:
        leads = self.markdown.cells(block.start) if block.kind is Kind.ROW else [block.lead]
        return any(map(self.conventions.finished.match, leads))

    def reason(self, type: str | None) -> str:
        if type is None:
            return "its heading names no record type"
        if type == HEADER:
            return "it describes the handoff and is read for metadata"
        if type == PROGRESS:
            return "it reports progress and has no unticked box"
        if type == NONE:
            return "its heading is listed as giving no records"
        if type in self.conventions.record_types:
            return "it is empty, or holds only placeholders and finished items"
        fix = "use `--model memory`" if type in _MEMORY_TYPES else "add a `record` rule"
        return f"the model has no rule for `{type}` records; {fix}"


def _before_footer(blocks: list[Block]) -> list[Block]:
    """A single rule ends a section; several of them separate its records."""
    rules = [index for index, block in enumerate(blocks) if block.kind is Kind.RULE and index]
    if not rules:
        return blocks
    after = blocks[rules[-1] + 1 :]
    if after and (after[0].kind is Kind.ITEM or _is_bold_numbered(after[0])):
        return blocks
    return blocks[: rules[-1]]


def _is_bold_numbered(block: Block) -> bool:
    bold = _BOLD_LEAD.match(block.lead)
    return bold is not None and is_enumerated(bold[1])


def _has_list(part: Part) -> bool:
    return any(block.kind in _LISTED for block in part.blocks) or bool(part.parts)


def _only_lists(part: Part) -> bool:
    """Whether a sub-section is a list, give or take one line that introduces it."""
    others = [b for b in part.blocks if b.kind is Kind.PARAGRAPH or b.kind is Kind.CODE]
    if not others:
        return _has_list(part)
    introduces = len(others) == 1 and others[0].lead.rstrip("*").endswith((":", "："))
    return introduces and _has_list(part)
