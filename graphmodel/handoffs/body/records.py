"""Sections to records: one for each item, row, sub-heading with its body, or paragraph."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import pairwise

from graphmodel.handoffs.body.evidence import WordingClues
from graphmodel.handoffs.body.headings import (
    BOLD_LEAD,
    CONSTRAINT,
    DECISION,
    HEADER,
    NEXT_ACTION,
    NONE,
    NOT_RECORD_TYPES,
    PROGRESS,
    QUESTION,
    is_bold_numbered,
)
from graphmodel.handoffs.body.outline import Outline
from graphmodel.handoffs.body.prose import COLONS, Prose
from graphmodel.handoffs.body.settled import settled
from graphmodel.handoffs.body.subheadings import Subheadings, are_code
from graphmodel.handoffs.conventions import Conventions
from graphmodel.handoffs.handoff import SkippedSection
from graphmodel.markdown.blocks import CAPTIONED, LISTED, TICKS, Block, Kind, Markdown
from graphmodel.markdown.markup import plain

UNKNOWN_HEADING = "its heading names no record type"
_NO_RULES = "the model has no rule for records; add a `record` rule"
_MEMORY_TYPES = (CONSTRAINT, QUESTION)
_POINTER = re.compile(r"\([^()]*\)|\S+\.md\W*|\[[^\[\]]*\]\([^()]*\)")
_SUBSTANCE = re.compile(r"[^\W_]")


@dataclass(slots=True)
class FoundRecord:
    """A record before it has an id."""

    type: str
    section: str
    first: Block
    end: int
    text: str = ""
    done: bool = False
    headings: tuple[str, ...] = ()
    cells: tuple[tuple[str, str], ...] = ()


def find_records(
    markdown: Markdown, root: Outline, conventions: Conventions
) -> tuple[list[FoundRecord], list[SkippedSection]]:
    if not conventions.record_types:
        headings = (part.heading for part in root.descendants() if part.blocks or not part.parts)
        return [], [SkippedSection(it.lead, it.start, _NO_RULES) for it in headings]
    finder = _RecordFinder(markdown, conventions).read(root)
    found = {entry.type for entry in finder.entries}
    # Nearly every handoff says what comes next, so where no heading does, a weak one is believed.
    if lacking := finder.evidence.offered - finder.headed - found:
        finder = _RecordFinder(markdown, conventions, lacking).read(root)
    is_settled = settled(markdown, root, conventions)
    entries = [
        it
        for it in sorted(finder.entries, key=lambda entry: entry.first.start)
        if it.type != NEXT_ACTION
        or conventions.shape(it.type, it.section).keeps_done
        or not is_settled(it.first, it.text)
    ]
    return entries, sorted(finder.skipped, key=lambda skipped: skipped.line)


class _RecordFinder:
    def __init__(
        self, markdown: Markdown, conventions: Conventions, lacking: Collection[str] = ()
    ) -> None:
        self.markdown = markdown
        self.conventions = conventions
        self.prose = Prose(markdown, conventions)
        self.subheadings = Subheadings(self.prose)
        self.evidence = WordingClues(self.prose, lacking)
        self.entries: list[FoundRecord] = []
        self.skipped: list[SkippedSection] = []
        self.headed: set[str] = set()  # the types that have a section
        self.inline: list[tuple[Outline, FoundRecord]] = []  # typed by a label in the text alone

    def read(self, root: Outline) -> _RecordFinder:
        self.section(root, None, "")
        self.fall_back()
        return self

    def section(self, part: Outline, type: str | None, title: str, boxes: bool = True) -> None:
        """Read `part` as `type`, which the heading `title` gave to it or to a section above.

        `boxes` is off under a heading that gives no records, such as a list of criteria.
        """
        before = len(self.entries)
        if type and self.conventions.placeholders.match(part.heading.lead):
            type = NONE  # `No failed approaches`
        if type is None or type in NOT_RECORD_TYPES:
            self.untyped(part, type, type == PROGRESS or (boxes and type is None))
        else:
            self.headed.add(type)
            if (unit := self.conventions.shape(type, title).unit) == "auto":
                self.typed(part, type, title)
            elif unit == "document":
                return  # `with_whole_file_records` reads it
            else:
                self.by_unit(part, type, title, unit)
        if len(self.entries) == before and part.heading.start and (part.blocks or not part.parts):
            heading = part.heading
            reason = self.reason(part, type)
            self.skipped.append(SkippedSection(heading.lead, heading.start, reason))

    def untyped(self, part: Outline, type: str | None, boxes: bool) -> None:
        title = part.heading.lead
        # Even where a keyword is too weak to give records, it says that boxes are something else.
        keyword = self.conventions.vocabulary.meaning(title).type
        steps = type == PROGRESS or (boxes and keyword in (None, PROGRESS, NEXT_ACTION))
        for block in part.blocks:
            if block.kind is not Kind.ITEM and block.kind is not Kind.PARAGRAPH:
                continue
            label = self.prose.label(block.lead)
            if label in self.conventions.decision_labels:
                self.add(FoundRecord(DECISION, title, block, block.end))
            elif steps and block.box is not None and (type == PROGRESS or not block.quoted):
                self.add(FoundRecord(NEXT_ACTION, title, block, block.end))
            elif type == NONE or block.box is not None:
                continue
            elif block.end > block.start and (listed := self.under_label(block)):
                self.inline += [(part, entry) for entry in listed]
            elif label in self.conventions.action_labels and self.says_more(block):
                self.inline.append((part, FoundRecord(NEXT_ACTION, title, block, block.end)))
        # Beside `Blockers` or `Done`, a sub-heading is a section as well, and not just a topic.
        sections = part.heading.level <= 1 or (
            type != NONE and any(c.meaning.bare and not c.is_label for c in part.parts)
        )
        for child in part.parts:
            own = self.evidence.type_of(child, part, type, sections=sections, weighs=boxes)
            if own is None and type == PROGRESS:
                self.section(child, PROGRESS, title)
            else:
                self.subsection(child, own, title, boxes)

    def subsection(self, part: Outline, type: str | None, above: str, boxes: bool = True) -> None:
        """One with a type of its own, under the heading `above`."""
        lead = part.heading.lead
        if type and type not in NOT_RECORD_TYPES and self.subheadings.is_one_record(part):
            section = above if above and type != NEXT_ACTION else lead
            self.add(FoundRecord(type, section, part.heading, part.end))
        else:
            self.section(part, type, lead, boxes)

    def under_label(self, block: Block) -> list[FoundRecord]:
        """The items under one that serves as their heading: `- **Decisions:**`."""
        lead = block.lead.rstrip()
        if block.kind is not Kind.ITEM or len(lead) > 60 or not lead.endswith(("**", *COLONS)):
            return []
        meaning = self.conventions.vocabulary.meaning(lead)
        if not meaning.bare or meaning.type is None or meaning.type in NOT_RECORD_TYPES:
            return []
        title = plain(lead).rstrip(" :：")
        return [
            FoundRecord(meaning.type, title, item, item.end) for item in self.markdown.nested(block)
        ]

    def says_more(self, block: Block) -> bool:
        """Whether a label has text after it that is no placeholder and no link to a handoff."""
        rest = block.lead.replace("：", ":").partition(":")[2].strip("*_ ")
        pointer = _POINTER.fullmatch(rest) or self.conventions.placeholders.match(rest)
        return bool(_SUBSTANCE.search(rest)) and not pointer

    def fall_back(self) -> None:
        """Where a type has a section, a label elsewhere mostly repeats it or tells of the past."""
        for _, entry in self.inline:
            if entry.type not in self.headed:
                self.add(entry)
        used = {part.heading.start for part, entry in self.inline if entry.type not in self.headed}
        self.skipped = [skipped for skipped in self.skipped if skipped.line not in used]

    def by_unit(self, part: Outline, type: str, title: str, unit: str) -> None:
        """Where the model says what one record is, nothing is guessed."""
        if unit == "section":
            blocks = [block for block in part.blocks if block.kind is not Kind.RULE]
            for first in [*blocks, *(child.heading for child in part.parts)][:1]:
                if first.kind in (Kind.ITEM, Kind.CODE):  # with its marker, as the others have
                    line = self.markdown.lines[first.start]
                    first = Block(Kind.PARAGRAPH, first.start, first.end, line)
                self.add(FoundRecord(type, title, first, part.end))
            return
        for block in part.blocks:
            if block.kind is (Kind.ROW if unit == "row" else Kind.ITEM):
                self.add(FoundRecord(type, title, block, block.end))
        for child in part.parts:
            overrules = self.subheadings.overrules(child, type, is_top=part.heading.level == 1)
            own = (child.meaning.type, child.heading.lead) if overrules else (type, title)
            self.section(child, *own)

    def typed(self, part: Outline, type: str, title: str) -> None:
        blocks = _before_footer(part.blocks)
        heirs: list[Outline] = []
        for child in part.parts:
            if self.subheadings.overrules(child, type, is_top=part.heading.level == 1):
                self.subsection(child, child.meaning.type, title)
            elif type == NEXT_ACTION and self.subheadings.is_aside(child, part):
                self.section(child, None, child.heading.lead)
            else:
                heirs.append(child)
        # Prose above sub-headings introduces them, unless they are sections in their own right.
        prose = all(
            self.subheadings.goes_on(child, blocks[-1:])
            or (child.meaning.bare and not child.is_label)
            for child in heirs
        )
        # A bold line after bold-titled paragraphs is one more of them, its text on the next line.
        if not prose and heirs[0].is_label and type != NEXT_ACTION:
            prose = any(map(self.is_titled, blocks))
        if prose and self.prose.lists_only_support(blocks, single=part.meaning.single):
            entries = self.paragraphs(blocks, type, title)
        else:
            entries = self.body(blocks, type, title, prose=prose)
        if type == NEXT_ACTION and part.meaning.named and not part.parts and are_code(blocks):
            command = replace(blocks[0], lead=self.markdown.lines[blocks[0].start])
            entries = [FoundRecord(type, title, command, blocks[-1].end)]
        for child, is_item in zip(heirs, self.subheadings.are_items(heirs, type), strict=True):
            if entries and self.subheadings.goes_on(child, blocks[-1:]):
                entries[-1].end = child.end
            elif is_item:
                entries.append(FoundRecord(type, title, child.heading, child.end))
            else:
                renames = child.meaning.named and child.meaning.type == type
                self.section(child, type, child.heading.lead if renames else title)
        for entry in entries:
            self.add(entry)

    def paragraphs(self, blocks: list[Block], type: str, title: str) -> list[FoundRecord]:
        """A record for each paragraph, with the lists and code that support it."""
        entries: list[FoundRecord] = []
        for block in blocks:
            follows = self.prose.is_lead_in(block) or self.prose.is_detail(block.lead)
            if block.kind is Kind.PARAGRAPH and not block.quoted and not (entries and follows):
                entries.append(FoundRecord(type, title, block, block.end))
            elif entries and block.kind is not Kind.RULE:
                entries[-1].end = block.end
        return entries

    def body(self, blocks: list[Block], type: str, title: str, *, prose: bool) -> list[FoundRecord]:
        """The records among the blocks straight under a heading."""
        paragraphs = [b for b in blocks if b.kind is Kind.PARAGRAPH and not b.quoted]
        listed = any(block.kind in LISTED and not block.quoted for block in blocks)
        following = {a.start: b.kind for a, b in pairwise(blocks)}
        titles = self.titles(paragraphs, blocks, following if listed else {})
        leads = len(paragraphs) > 1 and paragraphs[:2] == blocks[:2]  # `Pick one of these:`
        introduction = blocks[0] if leads and self.prose.is_lead_in(blocks[0]) else None
        entries: list[FoundRecord] = []
        titled = False  # inside a titled paragraph, which owns what follows it
        supports = False  # the list here is that of a detail: `Acceptance:`
        adjacent = False  # nothing has been passed over since the last record
        for block in blocks:
            kind = block.kind
            if kind is Kind.PARAGRAPH and entries and not titled:
                is_caption = following.get(block.start) is Kind.ITEM and block.lead.endswith(COLONS)
                supports = is_caption and self.prose.is_detail(block.lead)
            if block.start in titles:
                titled = starts = True
            elif supports:
                starts = False
            elif (
                adjacent and kind is not Kind.RULE and (titled or self.goes_on(entries[-1], block))
            ):
                entries[-1].end = block.end
                continue
            elif block.quoted and (listed or paragraphs):
                starts = False
            elif kind is Kind.PARAGRAPH:
                marked = self.prose.label(block.lead) in self.conventions.decision_labels
                starts = marked or (prose and not listed and block is not introduction)
            else:
                starts = kind in LISTED
            if starts:
                entries.append(FoundRecord(type, title, block, block.end))
            adjacent = starts
        return entries

    def titles(
        self, paragraphs: list[Block], blocks: list[Block], following: dict[int, Kind]
    ) -> set[int]:
        """The lines of paragraphs that open with a bold title and stand for whole records."""
        if not (bold := list(filter(self.is_titled, paragraphs))):
            return set()
        if numbered := {block.start for block in bold if is_bold_numbered(block)}:
            return numbered
        # Without numbers, they must outweigh the lists, or they are merely the lists' captions.
        alone = sum(following.get(block.start) not in CAPTIONED for block in bold)
        if following and bold[0] is blocks[0] and len(bold) > 1 and 2 * alone >= len(bold):
            return {block.start for block in bold}
        return set()

    def is_titled(self, block: Block) -> bool:
        bold = block.kind is Kind.PARAGRAPH and BOLD_LEAD.match(block.lead) is not None
        return bold and not self.prose.is_detail(block.lead)

    def goes_on(self, entry: FoundRecord, block: Block) -> bool:
        """Whether `block` is more of the record above it: its code, or its `**Why:** …`."""
        if block.kind is Kind.CODE:
            return entry.first.kind is not Kind.ROW
        if block.quoted and not entry.first.quoted:  # a colon announces the quotation
            return entry.first.kind is Kind.PARAGRAPH and entry.first.lead.endswith(COLONS)
        if block.kind is Kind.ITEM and block.start == entry.end + 1:
            number = self.markdown.number
            if number(entry.first) is not None and number(block) is None:  # a step's own bullets
                return entry.first.kind is Kind.ITEM
        opening_labels, label = self.conventions.opening_labels, self.prose.label
        if not self.prose.is_detail(block.lead) or label(block.lead) in opening_labels:
            return False
        if block.kind is Kind.ITEM and entry.first.kind is Kind.ITEM:
            return label(entry.first.lead) in opening_labels
        return block.kind is not Kind.ROW

    def add(self, entry: FoundRecord) -> None:
        first, conventions = entry.first, self.conventions
        keeps_done = conventions.shape(entry.type, entry.section).keeps_done
        if keeps_done:
            entry.done = first.box in TICKS or self.is_finished(first)
        elif first.box in TICKS:
            return
        entry.text = text = self.markdown.text(first, entry.end)
        if first.kind is not Kind.ROW and self.prose.label(text) in conventions.decision_labels:
            entry.type = DECISION
        if (
            entry.type in conventions.record_types
            and _SUBSTANCE.search(text)
            and not conventions.placeholders.match(text)
            and (keeps_done or entry.type != NEXT_ACTION or not self.is_finished(first))
        ):
            self.entries.append(entry)

    def is_finished(self, block: Block) -> bool:
        if block.kind is Kind.HEADING and "✅" in block.lead:
            return True
        if block.kind is Kind.ROW:
            return any(map(self.conventions.finished.match, self.markdown.cells(block.start)))
        return self.conventions.finished.match(block.lead) is not None

    def reason(self, part: Outline, type: str | None) -> str:
        if type is None and (leanings := part.meaning.leanings):
            return f"its heading hints at `{leanings[0].type}`, and nothing else bears that out"
        if type is None:
            return UNKNOWN_HEADING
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
    after = blocks[rules[-1] + 1 :] if rules else []
    if not rules or any(block.kind is Kind.ITEM or is_bold_numbered(block) for block in after[:1]):
        return blocks
    return blocks[: rules[-1]]
