"""What a sub-heading in a typed section is: a record, a group of records, or a section."""

from __future__ import annotations

import re

from graphmodel.handoffs.body.headings import (
    DECISION,
    HEADER,
    NEXT_ACTION,
    NONE,
    NOT_RECORD_TYPES,
    PROGRESS,
    QUESTION,
)
from graphmodel.handoffs.body.outline import Outline
from graphmodel.handoffs.body.prose import BOLD_LEAD, COLONS, Prose, is_bold_numbered
from graphmodel.markdown.blocks import (
    CAPTIONED,
    LISTED,
    Kind,
)
from graphmodel.markdown.markup import plain

_CLAIM_WORDS = 5
_REMARK = re.compile(r"[(（:：—–]| - ")


class Subheadings:
    def __init__(self, prose: Prose) -> None:
        self.prose = prose
        self.markdown = prose.markdown
        self.conventions = prose.conventions

    def overrules(self, child: Outline, parent: Outline, type: str) -> bool:
        """Whether a sub-heading has a type of its own, or only happens to hold a keyword."""
        meaning = child.meaning
        if meaning.type == NONE and type == NEXT_ACTION:
            return meaning.settled or (meaning.named and not meaning.enumerated)  # not `3. Files`
        if meaning.type in (None, type, HEADER) or (
            meaning.enumerated and not self.is_numbered_section(child)
        ):
            return False
        if meaning.type == PROGRESS or (
            child.is_label and self.prose.is_detail(child.heading.lead + ":")
        ):
            return False
        if type == DECISION and meaning.type == QUESTION and not _is_long(child.heading.lead):
            return meaning.named or _only_lists(child)  # `Open decisions for May` are not yet made
        # What stands under a first-level heading is a section, whatever that heading says.
        return meaning.named or (parent.heading.level == 1 and not child.is_label)

    def is_remark(self, part: Outline, above: list[Outline]) -> bool:
        """`Priority order` or `Note` after numbered steps speaks of them, and is not one more."""
        lead = part.heading.lead
        if part.is_label or part.meaning.enumerated or len(lead.split()) > 3:
            return False
        numbered = len(above) > 1 and above[0].meaning.enumerated and above[-1].meaning.enumerated
        kinds = self.conventions.vocabulary.kinds_in(lead)
        return bool(above) and ("reason" in kinds or (numbered and "remark" in kinds))

    def is_numbered_section(self, part: Outline) -> bool:
        """`2. Next steps (in order)` above a list, where `2. Next steps for the API` is a step."""
        if part.meaning.bare:
            return True
        if part.meaning.type in NOT_RECORD_TYPES:
            return False
        name = _REMARK.split(plain(part.heading.lead))[0]
        named = self.conventions.vocabulary.meaning(name).bare and not self.is_one_record(part)
        return named and _has_list(part) and not self.has_details(part)

    def is_one_record(self, part: Outline) -> bool:
        """`Decision 2: keep the cache` is one record, where `Decisions: storage` heads several."""
        name, _, rest = part.heading.lead.replace("：", ":").partition(":")
        if not rest.strip() or not part.meaning.named:
            return False
        if part.meaning.single and part.parts and not _has_list(part, below=False):
            # `Next task: the export`, above its background, files and limits
            return not any(c.meaning.enumerated or c.meaning.grouping for c in part.parts)
        if name[-1:].isdigit():  # but not `Next steps / Phase 2: storage`
            return self.conventions.vocabulary.meaning(name).bare or not _has_list(part)
        return self.prose.label(name + ":") in self.conventions.decision_labels

    def are_items(self, parts: list[Outline], type: str) -> list[bool]:
        """Which sub-headings are records, and which only group them. Siblings tend to agree."""
        if not parts:
            return []
        verdicts = [self.is_item(part) for part in parts]
        if type == NEXT_ACTION:
            verdicts = self.settled_by_orders(parts, verdicts)
        if any(map(self.counts_on, parts[1:])):
            return [
                not _has_list(part) if verdict is None else verdict and not self.counts_on(part)
                for part, verdict in zip(parts, verdicts, strict=True)
            ]
        leaning = [
            verdict
            or not (_only_lists(part) or _is_caption(part))
            or (type != NEXT_ACTION and _is_claim(part))
            for part, verdict in zip(parts, verdicts, strict=True)
            if verdict is not False
        ]
        most = 2 * sum(leaning) >= max(len(leaning), 3) or all(leaning)
        return [
            verdict if verdict is not None else most or not _has_list(part)
            for part, verdict in zip(parts, verdicts, strict=True)
        ]

    def settled_by_orders(
        self, parts: list[Outline], verdicts: list[bool | None]
    ) -> list[bool | None]:
        """A step gives its order in its heading, and a group of steps in its items."""
        ordering = [
            not (part.is_label or part.meaning.type)
            and self.prose.has_sign(plain(part.heading.lead), NEXT_ACTION)
            for part in parts
        ]
        # If `Priority 1: Fix the oven` is a step, then so is `Priority 2: The till`.
        steps = any(o and p.meaning.enumerated for o, p in zip(ordering, parts, strict=True))

        def is_step(part: Outline, orders: bool) -> bool | None:
            if orders or part.meaning.enumerated:
                return orders or steps or None
            items = [block for block in part.blocks if block.kind is Kind.ITEM]
            lead_in = [block for block in part.blocks[:1] if block.kind is Kind.PARAGRAPH]
            if len(items) < 3 or self.prose.read_as(lead_in, NEXT_ACTION):
                return None
            return False if self.prose.read_as(items, NEXT_ACTION) else None

        return [
            is_step(part, orders) if verdict is None else verdict
            for part, orders, verdict in zip(parts, ordering, verdicts, strict=True)
        ]

    def counts_on(self, part: Outline) -> bool:
        """Whether its list starts past 1, as one list does that sub-headings only divide."""
        first = next((block for block in part.blocks if block.kind is Kind.ITEM), None)
        return first is not None and (self.markdown.number(first) or 0) > 1

    def is_item(self, part: Outline) -> bool | None:
        meaning = part.meaning
        if meaning.grouping and _is_long(part.heading.lead) and self.has_details(part):
            return True  # `Critical: the oven trips the fuse`, above its `**Fix:** …`
        if meaning.grouping or (part.is_label and self.prose.is_detail(part.heading.lead + ":")):
            return False
        if meaning.ranked and _only_lists(part) and not self.has_details(part):
            return None
        if self.is_one_record(part) or meaning.enumerated:
            listing = _has_list(part) and not self.has_details(part)
            return not (listing and self.is_numbered_section(part))
        if meaning.bare or any(child.meaning.enumerated for child in part.parts):
            return False
        if any(block.kind is Kind.PARAGRAPH and is_bold_numbered(block) for block in part.blocks):
            return False
        if self.has_details(part):
            return True
        if not part.blocks and not part.parts and part.heading.lead.endswith(COLONS):
            return False
        return None

    def has_details(self, part: Outline) -> bool:
        leads = [block.lead for block in part.blocks]
        leads += [child.heading.lead + ":" for child in part.parts]
        openings = [
            lead for lead in leads if not self.prose.is_sequel(lead)
        ]  # one `**Problem:** …`
        return len(openings) == 1 or any(map(self.prose.is_detail, leads))


def _has_list(part: Outline, below: bool = True) -> bool:
    return any(block.kind in LISTED for block in part.blocks) or (below and bool(part.parts))


def _is_caption(part: Outline) -> bool:
    """`**For the release:**` straight above a list, whatever remark follows that."""
    listing = bool(part.blocks) and part.blocks[0].kind in CAPTIONED
    return listing and part.heading.lead.endswith(COLONS)


def _is_long(heading: str) -> bool:
    title = heading.partition(" (")[0]
    return not title.endswith(COLONS) and len(title.split()) >= _CLAIM_WORDS


def _is_claim(part: Outline) -> bool:
    """A heading as long as a sentence says something itself, and plain items only back it up."""
    if not _is_long(part.heading.lead) or sum(map(_is_caption, part.parts)) > 2:
        return False
    return not any(block.kind is Kind.ROW or BOLD_LEAD.match(block.lead) for block in part.blocks)


def _only_lists(part: Outline) -> bool:
    """Whether a sub-section is a list, give or take one line that introduces it."""
    others = [b for b in part.blocks if b.kind is Kind.PARAGRAPH or b.kind is Kind.CODE]
    if not others:
        return _has_list(part)
    introduces = len(others) == 1 and others[0].lead.rstrip("*").endswith(COLONS)
    return introduces and _has_list(part)
