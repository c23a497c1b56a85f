"""Blocks to a tree of sections, each with what its heading means."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from graphmodel.handoffs.body.headings import (
    NOT_RECORD_TYPES,
    HeadingMeaning,
    Vocabulary,
    is_bold_numbered,
)
from graphmodel.markdown.blocks import LABEL_LEVEL, MAX_NESTING, Block, Kind
from graphmodel.text.words import bare_label

_UNTYPED = HeadingMeaning(None)
_TAG_LEVEL = 0


@dataclass
class Outline:
    """A heading, the blocks straight under it, and its sub-sections. The root has no heading."""

    heading: Block
    read: Callable[[str], HeadingMeaning]
    end: int
    blocks: list[Block] = field(default_factory=list)
    parts: list[Outline] = field(default_factory=list)
    has_numbered_title: bool = False  # one of its paragraphs opens as `**2. Bake** …` does

    @cached_property
    def meaning(self) -> HeadingMeaning:
        """A model without records asks for few."""
        return self.read(self.heading.lead)

    @property
    def is_label(self) -> bool:
        return self.heading.level == LABEL_LEVEL

    @property
    def items(self) -> list[Block]:
        return [block for block in self.blocks if block.kind is Kind.ITEM]

    @property
    def bare_heading(self) -> str:
        """The start of its heading, as words are sought in it."""
        return bare_label(self.heading.lead[:200])

    def descendants(self) -> Iterator[Outline]:
        for part in self.parts:
            yield part
            if part.parts:
                yield from part.descendants()


def outline(blocks: list[Block], vocabulary: Vocabulary, titled: Collection[str] = ()) -> Outline:
    """`titled` are the types that a title gives even if it says more."""
    root = Outline(Block(Kind.OPEN, 0, 0), lambda _: _UNTYPED, 0)
    path = [root]
    last = 0  # the last line that held something
    opening = Kind.OPEN
    tagged = any(vocabulary.meaning(b.lead).type for b in blocks if b.kind is opening)

    def of_title(title: str) -> HeadingMeaning:
        """It speaks of the work, not of what its sections hold."""
        meaning = vocabulary.meaning(title)
        return meaning if meaning.bare or meaning.type in titled else _UNTYPED

    def close(keep: int) -> None:
        while len(path) > keep:
            path.pop().end = last

    for index, block in enumerate(blocks):
        kind = block.kind
        # A quoted heading speaks for its quote alone, and the section around it goes on after it.
        while path[-1].heading.quoted and not block.quoted:
            path.pop().end = last
        if kind is Kind.PARAGRAPH and _is_plain_label(block, blocks, index, path[-1], vocabulary):
            kind, block = Kind.HEADING, replace(block, kind=Kind.HEADING, level=LABEL_LEVEL)
        if kind is Kind.HEADING and _is_aside(block, path, vocabulary):
            kind, block = Kind.PARAGRAPH, replace(block, kind=Kind.PARAGRAPH, level=0)
        if kind is Kind.HEADING or (kind is Kind.OPEN and len(path) < MAX_NESTING):
            if kind is Kind.HEADING:
                while path[-1].heading.level >= block.level:
                    if block.quoted and not path[-1].heading.quoted:
                        break
                    path.pop().end = last
            elif tagged:
                # Where tags are the sections, a heading above one does not reach into it.
                while path[-1].heading.level > _TAG_LEVEL and block.lead != "<details>":
                    path.pop().end = last
            is_title = block.level == 1 and not root.parts
            part = Outline(block, of_title if is_title else vocabulary.meaning, block.end)
            path[-1].parts.append(part)
            path.append(part)
        elif kind is Kind.CLOSE:
            for depth in range(len(path) - 1, 0, -1):
                if (
                    path[depth].heading.level == _TAG_LEVEL
                    and path[depth].heading.lead == block.lead
                ):
                    close(depth)
                    break
            continue
        elif kind is not Kind.OPEN:
            if kind is Kind.PARAGRAPH and is_bold_numbered(block):
                if path[-1].is_label and path[-1].meaning.enumerated:  # the one before it
                    path.pop().end = last
                path[-1].has_numbered_title = True
            path[-1].blocks.append(block)
            if kind is Kind.RULE:
                continue
        last = block.end
    close(0)
    return root


def _is_aside(heading: Block, path: list[Outline], vocabulary: Vocabulary) -> bool:
    """Among records, neither `> ### Note` nor a bold line inside a numbered one is a section."""
    if not (heading.quoted or heading.level == LABEL_LEVEL):
        return False
    types = [part.meaning.type for part in path if part.meaning.type not in NOT_RECORD_TYPES]
    meaning, within = vocabulary.meaning(heading.lead), path[-1]
    if not types or heading.quoted:
        return bool(types) and not meaning.named
    if meaning.enumerated or meaning.grouping or (meaning.bare and meaning.type != types[-1]):
        return False
    return within.has_numbered_title or (within.is_label and within.meaning.enumerated)


def _is_plain_label(
    block: Block, blocks: list[Block], index: int, within: Outline, vocabulary: Vocabulary
) -> bool:
    """`Next steps:` on a line of its own, above a list."""
    if block.start != block.end or len(block.lead) > 60 or index + 1 == len(blocks):
        return False
    if blocks[index + 1].kind is not Kind.ITEM:
        return False
    meaning = vocabulary.meaning(block.lead)
    if meaning.bare:
        return meaning.type != within.meaning.type or blocks[index - 1].kind is Kind.RULE
    # Any other short lead-in ends the section that such a label began.
    return within.is_label and bool(within.blocks) and within.heading.lead.endswith((":", "："))
