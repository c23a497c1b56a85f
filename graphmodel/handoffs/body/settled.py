"""What stands among the steps and is none: shipped work, what was not tested, and the withdrawn."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import islice, takewhile

from graphmodel.handoffs.body.headings import NEXT_ACTION
from graphmodel.handoffs.body.outline import Outline
from graphmodel.handoffs.body.prose import COLONS
from graphmodel.handoffs.conventions import Conventions
from graphmodel.markdown.blocks import LISTED, Block, Kind, Markdown
from graphmodel.markdown.markup import plain
from graphmodel.text.sentences import sentences
from graphmodel.text.steps import is_withdrawn_by

MOST_SENTENCES = 40  # of a note's addenda; each is compared with every step
_DAY = re.compile(r"\d{4}-\d\d-\d\d")


def settled(
    markdown: Markdown, root: Outline, conventions: Conventions
) -> Callable[[Block, str], bool]:
    """A test of a step, by its first block and its text."""
    reported = set(_reported(root, conventions, within=False))
    addenda = list(islice(_addenda(markdown, root, conventions), MOST_SENTENCES))

    def is_settled(first: Block, text: str) -> bool:
        if first.start in reported and first.box is None:  # an empty box says that it is open
            return True
        number = markdown.number(first) if addenda and first.kind is Kind.ITEM else None
        later = (sentence for lines, sentence in addenda if first.start not in lines)
        return any(is_withdrawn_by(text, number, sentence) for sentence in later)

    return is_settled


def _reported(part: Outline, conventions: Conventions, within: bool) -> Iterator[int]:
    """The first lines of the items under a heading or a caption such as `Shipped in May:`."""

    def reports(block: Block) -> bool:
        return bool(conventions.reports.match(plain(block.lead[:200])))

    within = reports(part.heading) or (within and part.meaning.type != NEXT_ACTION)
    is_captioned = within and part.heading.level > 1
    if is_captioned and part.blocks and part.blocks[0].kind is Kind.ITEM:
        yield part.heading.start
    for block in part.blocks:
        if block.kind is Kind.PARAGRAPH and block.lead.rstrip("*_ ").endswith(COLONS):
            is_captioned = reports(block)
        if is_captioned and (block.kind in LISTED or reports(block)):
            yield block.start
    for child in part.parts:
        yield from _reported(child, conventions, within and part.heading.level > 1)


def _addenda(
    markdown: Markdown, root: Outline, conventions: Conventions
) -> Iterator[tuple[range, str]]:
    """Each sentence, with the lines of its addendum. An update of an earlier day is none."""
    parts = [root, *root.descendants()]
    found = [
        (range(part.heading.start, part.end + 1), [part.heading, *part.blocks])
        for part in parts
        if conventions.addendum.match(part.heading.lead)
    ]
    for part in parts:
        for at, block in enumerate(part.blocks):
            if block.kind is Kind.PARAGRAPH and conventions.addendum.match(block.lead):
                items = takewhile(
                    lambda it: it.kind is Kind.ITEM, islice(part.blocks, at + 1, None)
                )
                blocks = [block, *(items if block.lead.rstrip("*_ ").endswith(COLONS) else ())]
                found.append((range(block.start, blocks[-1].end + 1), blocks))
    dated = [*markdown.lines[:10], *(part.heading.lead for part in parts)] if found else []
    last_day = max(_DAY.findall(" ".join(dated)), default="")
    for lines, blocks in found:
        if max(_DAY.findall(blocks[0].lead), default=last_day) >= last_day:
            texts = (markdown.text(it, it.end) for it in blocks if it.kind is not Kind.CODE)
            yield from ((lines, sentence) for text in texts for sentence in sentences(text))
