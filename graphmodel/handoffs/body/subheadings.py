"""What a sub-heading in a typed section is: a record, a group of records, or a section."""

from __future__ import annotations

import re

from graphmodel.handoffs.body.headings import (
    BOLD_LEAD,
    DECISION,
    FAILURE,
    HEADER,
    NEXT_ACTION,
    NONE,
    NOT_RECORD_TYPES,
    PROGRESS,
    QUESTION,
)
from graphmodel.handoffs.body.outline import Outline
from graphmodel.handoffs.body.prose import COLONS, SENTENCE_BYTES, Prose
from graphmodel.markdown.blocks import CAPTIONED, LISTED, Block, Kind
from graphmodel.markdown.markup import plain

_CLAIM_WORDS = 5
_REMARK_WORDS = 3
_WORK = {"ahead", "coming", "open", "needed", "queue", "wish", "work", "fault"}  # kinds of word
_REMARK = re.compile(r"[(（:：—–]| - ")


class Subheadings:
    def __init__(self, prose: Prose) -> None:
        self.prose = prose
        self.number = prose.markdown.number
        self.vocabulary = prose.conventions.vocabulary

    def overrules(self, child: Outline, type: str, *, is_top: bool) -> bool:
        """Whether a sub-heading has a type of its own, or only happens to hold a keyword."""
        meaning = child.meaning
        if meaning.type == NONE and type == NEXT_ACTION and meaning.settled:
            return True
        if self.prose.conventions.placeholders.match(child.heading.lead):
            return True
        if meaning.type in (None, type, HEADER, PROGRESS) or self.is_detail(child):
            return False
        if type == DECISION and meaning.type == QUESTION and child.is_label:
            return True  # `Open decisions for May` are not yet made
        if is_top and not (child.is_label or meaning.enumerated):
            return True  # what stands under a first-level heading is a section
        return self.is_numbered_section(child) if meaning.enumerated else meaning.named

    def is_aside(self, part: Outline, parent: Outline) -> bool:
        """`Why this order`, or any topic after a list of steps that says nothing of more work."""
        meaning, lead = part.meaning, part.heading.lead
        if part.is_label or meaning.enumerated or meaning.type or self.gives_order(part):
            return False
        kinds = self.vocabulary.kinds_in(lead)
        if "remark" in kinds and len(lead.split()) <= _REMARK_WORDS:
            return bool(parent.items) or part is not parent.parts[0]
        is_work = meaning.ranked or not _WORK.isdisjoint(kinds)
        return bool(parent.items) and not (is_work or self.prose.bears_out(part, NEXT_ACTION))

    def is_numbered_section(self, part: Outline) -> bool:
        """`2. Next steps (in order)` above a list, where `2. Next steps for the API` is a step."""
        name = self.vocabulary.meaning(_REMARK.split(plain(part.heading.lead))[0])
        if not name.bare or name.type in NOT_RECORD_TYPES or self.is_one_record(part):
            return False
        return part.meaning.bare or (_has_list(part) and not self.has_details(part))

    def is_one_record(self, part: Outline) -> bool:
        """`Decision 2: keep the cache` is one record, where `Decisions: storage` heads several."""
        name, _, rest = part.heading.lead.replace("：", ":").partition(":")
        if not rest.strip() or not part.meaning.named:
            return False
        if part.meaning.single and part.parts and not any(b.kind in LISTED for b in part.blocks):
            # `Next task: the export`, above its background, files and limits
            return not any(c.meaning.enumerated or c.meaning.grouping for c in part.parts)
        if name[-1:].isdigit():  # but not `Next steps / Phase 2: storage`
            return self.vocabulary.meaning(name).bare
        return self.prose.label(name + ":") in self.prose.conventions.decision_labels

    def are_items(self, parts: list[Outline], type: str) -> list[bool]:
        """Which sub-headings are records, and which only group them. Siblings tend to agree."""
        if any((self.number(item) or 0) > 1 for part in parts[1:] for item in part.items[:1]):
            return [not _has_list(part) for part in parts]  # they only divide one numbered list
        verdicts = [self.is_item(part, type) for part in parts]
        votes = [
            verdict or _reads_as_item(part, type)
            for part, verdict in zip(parts, verdicts, strict=True)
            if verdict is not False
        ]
        most = 2 * sum(votes) >= max(len(votes), 3) or all(votes)
        return [
            verdict if verdict is not None else most or not _has_list(part)
            for part, verdict in zip(parts, verdicts, strict=True)
        ]

    def is_item(self, part: Outline, type: str) -> bool | None:
        """None leaves it to the siblings."""
        meaning, items = part.meaning, part.items
        holds_numbered = part.has_numbered_title or any(it.meaning.enumerated for it in part.parts)
        if meaning.grouping or self.is_detail(part) or (meaning.ranked and holds_numbered):
            return False
        if type == NEXT_ACTION and self.gives_order(part):
            return True
        if meaning.ranked and _only_lists(part) and not self.has_details(part):
            # `Priority 2: The till` is a step, unless it is a caption or its items are steps.
            stand_alone = any(it.box or BOLD_LEAD.match(it.lead) for it in items)
            lead = part.heading.lead
            is_caption = (
                part.is_label or lead.endswith(COLONS) or len(lead.split()) <= _REMARK_WORDS
            )
            return None if is_caption or stand_alone or self.prose.read_as(items, type) else True
        if self.is_one_record(part) or meaning.enumerated:
            return not self.is_numbered_section(part)
        if meaning.bare or holds_numbered:
            return False
        is_titled = all(self.number(item) and BOLD_LEAD.match(item.lead) for item in items)
        if len(items) > 2 and is_titled and (type == NEXT_ACTION or items == part.blocks):
            return False
        if self.has_details(part):
            return True
        are_steps = type == NEXT_ACTION and len(items) > 2 and self.prose.read_as(items, type)
        return False if are_steps else None

    def gives_order(self, part: Outline) -> bool:
        if part.is_label or part.meaning.type:
            return False
        return self.prose.has_sign(plain(part.heading.lead), NEXT_ACTION)

    def is_detail(self, part: Outline) -> bool:
        return part.is_label and self.prose.is_detail(part.heading.lead + ":")

    def goes_on(self, part: Outline, above: list[Block]) -> bool:
        """`**Why:**`, or the caption of some code, is more of the record above it."""
        is_caption = part.is_label and part.heading.lead.endswith(COLONS)
        has_titles = any(BOLD_LEAD.match(block.lead) for block in above)  # then it is one more
        return self.is_detail(part) or (is_caption and are_code(part.blocks) and not has_titles)

    def has_details(self, part: Outline) -> bool:
        leads = [block.lead for block in part.blocks]
        leads += [child.heading.lead + ":" for child in part.parts]
        return any(map(self.prose.is_detail, leads))


def are_code(blocks: list[Block]) -> bool:
    return bool(blocks) and all(block.kind is Kind.CODE for block in blocks)


def _has_list(part: Outline) -> bool:
    return bool(part.parts) or any(block.kind in LISTED for block in part.blocks)


def _reads_as_item(part: Outline, type: str) -> bool:
    """It has prose of its own, or its plain items tell of one attempt or back up one claim."""
    lead = part.heading.lead
    if lead.endswith(COLONS) and part.blocks and part.blocks[0].kind in CAPTIONED:
        return False
    if not _only_lists(part) or any(_is_sentence(block) for block in part.blocks):
        return True
    is_claim = type != NEXT_ACTION and len(lead.partition(" (")[0].split()) >= _CLAIM_WORDS
    is_plain = not any(b.kind is Kind.ROW or BOLD_LEAD.match(b.lead) for b in part.blocks)
    return (is_claim or type == FAILURE) and is_plain and not part.parts


def _is_sentence(block: Block) -> bool:
    return block.kind is Kind.PARAGRAPH and len(block.lead.encode()) >= SENTENCE_BYTES


def _only_lists(part: Outline) -> bool:
    """Whether a sub-section is a list, give or take one line that introduces it."""
    others = [b for b in part.blocks if b.kind is Kind.PARAGRAPH or b.kind is Kind.CODE]
    introduces = len(others) == 1 and others[0].lead.rstrip("*").endswith(COLONS)
    return (introduces or not others) and _has_list(part)
