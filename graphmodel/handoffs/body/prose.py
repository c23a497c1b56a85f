"""What a section's own sentences say about which of its blocks are records."""

from __future__ import annotations

import re
from itertools import pairwise

from graphmodel.handoffs.body.headings import FACT
from graphmodel.handoffs.body.outline import Outline
from graphmodel.handoffs.conventions import Conventions, key_of
from graphmodel.markdown.blocks import Block, Kind, Markdown
from graphmodel.markdown.markup import plain

COLONS = (":", "：")

_LABEL = re.compile(r"([^:：`]{1,28})[:：]")
SENTENCE_BYTES = 40  # bytes, so that a Chinese sentence weighs about what an English one does
_LEAD_IN_BYTES = 60
_LONGEST_SUPPORT = 5  # items
_SAMPLE = 600  # of a block's text, what is searched for telling words
_SHARE = 1 / 2
_FACT_SHARE = 1 / 3  # a dull fact costs less than a wrong next step


class Prose:
    def __init__(self, markdown: Markdown, conventions: Conventions) -> None:
        self.markdown = markdown
        self.conventions = conventions

    @staticmethod
    def label(lead: str) -> str:
        """What stands before a colon near the start, without markup or a number."""
        match = _LABEL.match(lead) if ":" in lead or "：" in lead else None
        return key_of(match[1]).rstrip("0123456789") if match else ""

    def is_detail(self, lead: str) -> bool:
        return self.label(lead) in self.conventions.detail_labels

    def is_lead_in(self, block: Block) -> bool:
        """`It needs:` says nothing without what follows it."""
        text = self._text(block)
        return text.endswith(COLONS) and len(text.encode()) <= _LEAD_IN_BYTES

    def lists_only_support(self, blocks: list[Block], *, single: bool) -> bool:
        """Whether paragraphs are the records here, and each list gives the details of one.

        `single` says that the heading promises one record: `Next step`.
        """
        blocks = [block for block in blocks if not block.quoted]
        items = [block for block in blocks if block.kind is Kind.ITEM]
        if not items or blocks[0].kind is not Kind.PARAGRAPH:
            return False
        if any(item.box is not None for item in items):
            return False
        openings = [(a, b) for a, b in pairwise(blocks) if b.kind is Kind.ITEM is not a.kind]
        above, first = openings[0]
        text = self._text(blocks[0])
        if len(text.encode()) < SENTENCE_BYTES or self._announces(self._text(above)):
            return False
        if above is blocks[0] and self.markdown.number(first) is not None:
            return False  # the steps of a plan, under its aim
        if single:
            return True
        # A list of records outweighs what introduces it, and has no need of a sentence to finish.
        introduced = all(self._text(a).endswith(COLONS) for a, _ in openings)
        titled = any(item.lead.startswith("**") for item in items)
        longest = max(len(self._text(item)) for item in items)
        if len(items) > _LONGEST_SUPPORT * len(openings):
            return False
        return introduced and not titled and len(text) > 1.5 * longest

    def bears_out(self, part: Outline, type: str) -> bool:
        """Whether a good share of a section reads as `type`, where the rest only describes."""
        blocks = [
            block
            for section in (part, *part.descendants())
            for block in section.blocks
            if block.kind is Kind.ITEM or block.kind is Kind.PARAGRAPH
        ]
        if type != FACT:  # the sentences around a list only introduce it
            blocks = [block for block in blocks if block.kind is Kind.ITEM] or blocks
        return self.read_as(blocks, type)

    def read_as(self, blocks: list[Block], type: str) -> bool:
        telling = sum(self.has_sign(self._text(block), type) for block in blocks)
        return bool(blocks) and telling >= (_FACT_SHARE if type == FACT else _SHARE) * len(blocks)

    def has_sign(self, text: str, type: str) -> bool:
        signs = self.conventions.signs.get(type)
        return signs is not None and re.search(signs, text) is not None

    def _announces(self, text: str) -> bool:
        """`Do the following:`, `Three things remain.`"""
        return "list" in self.conventions.vocabulary.kinds_in(text[-120:])

    def _text(self, block: Block) -> str:
        text = self.markdown.text(block, block.end)
        return plain(text if len(text) <= _SAMPLE else f"{text[:_SAMPLE]} {text[-120:]}")
