"""Sections to records: one for each item, row, sub-heading with its body, or paragraph."""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import pairwise

from graphmodel.handoffs.conventions import Conventions, key_of
from graphmodel.handoffs.handoff import SkippedSection
from graphmodel.handoffs.markdown.blocks import Block, Kind, Markdown
from graphmodel.handoffs.markdown.headings import HEADER, NONE, PROGRESS, is_enumerated
from graphmodel.handoffs.markdown.markup import plain
from graphmodel.handoffs.markdown.outline import Part

_DECISION, _NEXT_ACTION, _QUESTION = "decision", "next_action", "open_question"
_MEMORY_TYPES = ("constraint", _QUESTION)
_NOT_TYPES = (None, NONE, PROGRESS, HEADER)
_LISTED = (Kind.ITEM, Kind.ROW)
_CAPTIONED = (Kind.ITEM, Kind.TABLE_HEAD)
_CLAIM_WORDS = 5
_COLONS = (":", "：")
_TICKS = frozenset("xX✓✔")
_LABEL = re.compile(r"([^:：`]{1,28})[:：]")
_BOLD_LEAD = re.compile(r"\*\*([^*]{1,200})\*\*")
_POINTER = re.compile(r"\([^()]*\)|\S+\.md\W*|\[[^\[\]]*\]\([^()]*\)")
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
    finder.fall_back()
    finder.entries.sort(key=lambda entry: entry.first.start)
    return finder.entries, sorted(finder.skipped, key=lambda skipped: skipped.line)


class _Finder:
    def __init__(self, markdown: Markdown, conventions: Conventions) -> None:
        self.markdown = markdown
        self.conventions = conventions
        self.entries: list[Entry] = []
        self.skipped: list[SkippedSection] = []
        self.headed: set[str] = set()  # the types that have a section
        self.inline: list[tuple[Part, Entry]] = []  # what only a label in the text has typed

    def section(self, part: Part, type: str | None, title: str) -> None:
        """Read `part` as `type`, which the heading `title` gave to it or to a section above."""
        before = len(self.entries)
        if type is None or type in _NOT_TYPES:
            self.untyped(part, type)
        else:
            self.headed.add(type)
            self.typed(part, type, title)
        if len(self.entries) == before and part.heading.start and (part.blocks or not part.parts):
            heading = part.heading
            self.skipped.append(SkippedSection(heading.lead, heading.start, self.reason(type)))

    def untyped(self, part: Part, type: str | None) -> None:
        title = part.heading.lead
        for block in part.blocks:
            if block.kind is not Kind.ITEM and block.kind is not Kind.PARAGRAPH:
                continue
            label = self.label(block.lead)
            if label in self.conventions.decision_labels:
                self.add(Entry(_DECISION, title, block, block.end))
            elif type == PROGRESS and block.box is not None:
                self.add(Entry(_NEXT_ACTION, title, block, block.end))
            elif type == NONE or block.box is not None:
                continue
            elif block.end > block.start and (listed := self.under_label(block)):
                self.inline += [(part, entry) for entry in listed]
            elif label in self.conventions.action_labels and self.says_more(block):
                self.inline.append((part, Entry(_NEXT_ACTION, title, block, block.end)))
        for child in part.parts:
            own = child.meaning.type
            # Lower down, a keyword in a label, a numbered title or finished work is mere chance.
            doubtful = child.is_label or child.meaning.enumerated or type == NONE
            doubtful = doubtful or (child.meaning.hinted and type != PROGRESS)
            if child.meaning.hinted and child.is_label:
                own = None
            if doubtful and part.heading.level > 1 and not child.meaning.named and own != NONE:
                own = None
            if own is not None and own not in _NOT_TYPES and self.is_one_record(child):
                self.add(Entry(own, title or child.heading.lead, child.heading, child.end))
            elif own is None and type == PROGRESS:
                self.section(child, PROGRESS, title)
            else:
                self.section(child, own, child.heading.lead)

    def under_label(self, block: Block) -> list[Entry]:
        """The items under one that serves as their heading: `- **Decisions:**`."""
        lead = block.lead.rstrip()
        if block.kind is not Kind.ITEM or len(lead) > 60 or not lead.endswith(("**", *_COLONS)):
            return []
        meaning = self.conventions.vocabulary.meaning(lead)
        if not meaning.bare or meaning.type is None or meaning.type in _NOT_TYPES:
            return []
        title = plain(lead).rstrip(" :：")
        return [Entry(meaning.type, title, item, item.end) for item in self.markdown.nested(block)]

    def says_more(self, block: Block) -> bool:
        """Whether a label has text after it that is no placeholder and no link to a handoff."""
        rest = block.lead.replace("：", ":").partition(":")[2].strip("*_ ")
        pointer = _POINTER.fullmatch(rest) or self.conventions.placeholder.match(rest)
        return bool(_SUBSTANCE.search(rest)) and not pointer

    def fall_back(self) -> None:
        """Where a type has a section, a label elsewhere mostly repeats it or tells of the past."""
        used = set()
        for part, entry in self.inline:
            before = len(self.entries)
            if entry.type not in self.headed:
                self.add(entry)
            if len(self.entries) > before:
                used.add(part.heading.start)
        self.skipped = [skipped for skipped in self.skipped if skipped.line not in used]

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
            if self.overrules(child, part, type):
                own = child.meaning.type
                if own is not None and own not in _NOT_TYPES and self.is_one_record(child):
                    self.add(Entry(own, title, child.heading, child.end))
                else:
                    self.section(child, own, child.heading.lead)
            else:
                heirs.append(child)
        # Prose above sub-headings introduces them, unless they are sections in their own right.
        prose = all(child.meaning.bare and not child.is_label for child in heirs)
        # A bold line after bold-titled paragraphs is one more of them, its text on the next line.
        if not prose and heirs[0].is_label and not heirs[0].meaning.enumerated:
            prose = any(map(self.is_titled, blocks[-1:])) or sum(map(self.is_titled, blocks)) > 1
        entries = self.body(blocks, type, title, prose=prose)
        owner: Entry | None = None  # bold lines have no levels, so a numbered one owns the next
        for child, is_item in zip(heirs, self.are_items(heirs, type), strict=True):
            meaning = child.meaning
            if child.is_label and not (meaning.enumerated or meaning.grouping):
                shows = child is heirs[0] and _only_code(child)
                shows = shows and not any(map(self.is_titled, blocks))
                if shows or self.is_detail(child.heading.lead + ":"):
                    if not (entries or prose):
                        entries, prose = self.body(blocks, type, title, prose=True), True
                    owner = entries[-1] if entries else None
                if owner:
                    owner.end = child.end
                    continue
            owner = None
            if is_item:
                entries.append(Entry(type, title, child.heading, child.end))
                owner = entries[-1] if meaning.enumerated else None
            else:
                renames = meaning.named and meaning.type == type
                self.section(child, type, child.heading.lead if renames else title)
        for entry in entries:
            self.add(entry)

    def body(self, blocks: list[Block], type: str, title: str, *, prose: bool) -> list[Entry]:
        """The records among the blocks straight under a heading."""
        paragraphs = [b for b in blocks if b.kind is Kind.PARAGRAPH and not b.quoted]
        listed = any(block.kind in _LISTED and not block.quoted for block in blocks)
        titles = self.titles(paragraphs, blocks, listed)
        entries: list[Entry] = []
        titled = False  # inside a titled paragraph, which owns what follows it
        adjacent = False  # nothing has been passed over since the last record
        introductions = (
            () if listed else {a.start for a, b in pairwise(blocks) if _introduces(a, b)}
        )
        for block in blocks:
            kind = block.kind
            if block.start in titles:
                titled = starts = True
            elif (
                adjacent and kind is not Kind.RULE and (titled or self.goes_on(entries[-1], block))
            ):
                entries[-1].end = block.end
                continue
            elif block.quoted and (listed or paragraphs):
                starts = False
            elif kind is Kind.PARAGRAPH:
                marked = self.label(block.lead) in self.conventions.decision_labels
                starts = marked or (prose and not listed and block.start not in introductions)
            else:
                starts = kind in _LISTED
            if starts:
                entries.append(Entry(type, title, block, block.end))
            adjacent = starts
        return entries

    def titles(self, paragraphs: list[Block], blocks: list[Block], listed: bool) -> set[int]:
        """The lines of paragraphs that open with a bold title and stand for whole records."""
        if not (bold := list(filter(self.is_titled, paragraphs))):
            return set()
        if numbered := {block.start for block in bold if _is_bold_numbered(block)}:
            return numbered
        # Without numbers, they must outweigh the lists, or they are merely the lists' captions.
        following = {a.start: b.kind for a, b in pairwise(blocks)} if listed else {}
        alone = sum(following.get(block.start) not in _CAPTIONED for block in bold)
        if listed and bold[0] is blocks[0] and len(bold) > 1 and 2 * alone >= len(bold):
            return {block.start for block in bold}
        return set()

    def is_titled(self, block: Block) -> bool:
        bold = block.kind is Kind.PARAGRAPH and _BOLD_LEAD.match(block.lead) is not None
        return bold and not self.is_detail(block.lead)

    def goes_on(self, entry: Entry, block: Block) -> bool:
        """Whether `block` is more of the record above it: its code, or its `**Why:** …`."""
        if block.kind is Kind.CODE:
            return entry.first.kind is not Kind.ROW
        if block.quoted and not entry.first.quoted:  # `Tell them:` above the words to say
            return entry.first.kind is Kind.PARAGRAPH and entry.first.lead.endswith(_COLONS)
        if block.kind is Kind.ITEM and block.start == entry.end + 1:
            number = self.markdown.number
            if number(entry.first) is not None and number(block) is None:  # a step's own bullets
                return entry.first.kind is Kind.ITEM
        if not self.is_detail(block.lead):
            return False
        if block.kind is Kind.ITEM and entry.first.kind is Kind.ITEM:
            opened = self.label(entry.first.lead) in self.conventions.opening_labels
            return opened and self.is_sequel(block.lead)
        return block.kind is not Kind.ROW and self.is_sequel(block.lead)

    def is_sequel(self, lead: str) -> bool:
        return self.label(lead) not in self.conventions.opening_labels

    def overrules(self, child: Part, parent: Part, type: str) -> bool:
        """Whether a sub-heading has a type of its own, or only happens to hold a keyword."""
        meaning = child.meaning
        if meaning.type == NONE and type == _NEXT_ACTION:
            return meaning.settled or (meaning.named and not meaning.enumerated)  # not `3. Files`
        if meaning.type in (None, type, HEADER) or (meaning.enumerated and not meaning.bare):
            return False
        if meaning.type == PROGRESS or (
            child.is_label and self.is_detail(child.heading.lead + ":")
        ):
            return False
        if type == _DECISION and meaning.type == _QUESTION and not _is_long(child.heading.lead):
            return meaning.named or _only_lists(child)  # `Open decisions for May` are not yet made
        # What stands under a first-level heading is a section, whatever that heading says.
        return meaning.named or (parent.heading.level == 1 and not child.is_label)

    def is_one_record(self, part: Part) -> bool:
        """`Decision 2: keep the cache` is one record, where `Decisions: storage` heads several."""
        name, _, rest = part.heading.lead.replace("：", ":").partition(":")
        if not rest.strip() or not part.meaning.named:
            return False
        return self.label(name + ":") in self.conventions.decision_labels or name[-1:].isdigit()

    def are_items(self, parts: list[Part], type: str) -> list[bool]:
        """Which sub-headings are records, and which only group them. Siblings tend to agree."""
        if not parts:
            return []
        verdicts = [self.is_item(part) for part in parts]
        if any(map(self.counts_on, parts[1:])):
            return [
                not _has_list(part) if verdict is None else verdict and not self.counts_on(part)
                for part, verdict in zip(parts, verdicts, strict=True)
            ]
        leaning = [
            verdict
            or not (_only_lists(part) or _is_caption(part))
            or (type != _NEXT_ACTION and _is_claim(part))
            for part, verdict in zip(parts, verdicts, strict=True)
            if verdict is not False
        ]
        most = 2 * sum(leaning) >= max(len(leaning), 3) or all(leaning)
        return [
            verdict if verdict is not None else most or not _has_list(part)
            for part, verdict in zip(parts, verdicts, strict=True)
        ]

    def counts_on(self, part: Part) -> bool:
        """Whether its list starts past 1, as one list does that sub-headings only divide."""
        first = next((block for block in part.blocks if block.kind is Kind.ITEM), None)
        return first is not None and (self.markdown.number(first) or 0) > 1

    def is_item(self, part: Part) -> bool | None:
        meaning = part.meaning
        if meaning.grouping and _is_long(part.heading.lead) and self.has_details(part):
            return True  # `Critical: the oven trips the fuse`, above its `**Fix:** …`
        if meaning.grouping or (part.is_label and self.is_detail(part.heading.lead + ":")):
            return False
        if meaning.ranked and _only_lists(part) and not self.has_details(part):
            return None
        if self.is_one_record(part) or meaning.enumerated:
            return not (meaning.bare and _only_lists(part) and not self.has_details(part))
        if meaning.bare or any(child.meaning.enumerated for child in part.parts):
            return False
        if any(block.kind is Kind.PARAGRAPH and _is_bold_numbered(block) for block in part.blocks):
            return False
        if self.has_details(part):
            return True
        if not part.blocks and not part.parts and part.heading.lead.endswith(_COLONS):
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
        """What stands before a colon near the start, without markup or a number."""
        match = _LABEL.match(lead) if ":" in lead or "：" in lead else None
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
        if block.kind is Kind.HEADING and "✅" in block.lead:
            return True
        if block.kind is Kind.ROW:
            return any(map(self.conventions.finished.match, self.markdown.cells(block.start)))
        return self.conventions.finished.match(block.lead) is not None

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


def _only_code(part: Part) -> bool:
    return bool(part.blocks) and all(block.kind is Kind.CODE for block in part.blocks)


def _is_caption(part: Part) -> bool:
    """`**For the release:**` straight above a list, whatever remark follows that."""
    listing = bool(part.blocks) and part.blocks[0].kind in _CAPTIONED
    return listing and part.heading.lead.endswith(_COLONS)


def _introduces(block: Block, following: Block) -> bool:
    """`Pick one of these:` above the paragraphs that it speaks of."""
    if following.kind is not Kind.PARAGRAPH or following.quoted or block.start != block.end:
        return False
    return block.lead.endswith(_COLONS) and len(block.lead) <= 60 and block.lead[0] != "*"


def _is_long(heading: str) -> bool:
    title = heading.partition(" (")[0]
    return not title.endswith(_COLONS) and len(title.split()) >= _CLAIM_WORDS


def _is_claim(part: Part) -> bool:
    """A heading as long as a sentence says something itself, and plain items only back it up."""
    if not _is_long(part.heading.lead):
        return False
    return not any(block.kind is Kind.ROW or _BOLD_LEAD.match(block.lead) for block in part.blocks)


def _only_lists(part: Part) -> bool:
    """Whether a sub-section is a list, give or take one line that introduces it."""
    others = [b for b in part.blocks if b.kind is Kind.PARAGRAPH or b.kind is Kind.CODE]
    if not others:
        return _has_list(part)
    introduces = len(others) == 1 and others[0].lead.rstrip("*").endswith(_COLONS)
    return introduces and _has_list(part)
