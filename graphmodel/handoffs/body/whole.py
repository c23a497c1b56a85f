"""`unit: document`: a file that is one record, as an ADR is one decision."""

from __future__ import annotations

from graphmodel.handoffs.body.outline import Outline
from graphmodel.handoffs.body.records import FoundRecord
from graphmodel.handoffs.conventions import Conventions
from graphmodel.markdown.blocks import Block, Kind, Markdown


def with_whole_file_records(
    entries: list[FoundRecord],
    markdown: Markdown,
    root: Outline,
    conventions: Conventions,
    title: str,
) -> list[FoundRecord]:
    """One record with all the file's lines takes the place of the `entries` of its type."""
    types = dict.fromkeys(it.type for it in conventions.added if it.unit == "document")
    whole = [_record(markdown, root, type, title) for type in types if root.end]
    return [*whole, *(entry for entry in entries if entry.type not in types)]


def _record(markdown: Markdown, root: Outline, type: str, title: str) -> FoundRecord:
    """The title, and the opening of the type's section or, of several, their headings."""
    parts = [part for part in root.descendants() if part.meaning.type == type]
    parts = [part for part in parts if part.heading.lead != title and not part.is_label]
    top = min((part.heading.level for part in parts), default=0)
    parts = [part for part in parts if part.heading.level == top]
    bare = [part for part in parts if part.meaning.bare]
    if len(bare) == 1:
        heading, lines = bare[0].heading.lead, [_opening(markdown, bare[0])]
    else:
        heading, lines = title, [part.heading.lead for part in parts if not part.meaning.bare]
    text = "\n".join([title, *lines]).strip()
    return FoundRecord(type, heading, Block(Kind.PARAGRAPH, 1, 1), root.end, text)


def _opening(markdown: Markdown, part: Outline) -> str:
    """What stands above its sub-headings, or else those."""
    blocks = [block for block in part.blocks if block.kind is not Kind.RULE]
    if not blocks:
        return "\n".join(child.heading.lead for child in part.parts)
    first = Block(Kind.PARAGRAPH, blocks[0].start, blocks[0].end, markdown.lines[blocks[0].start])
    return markdown.text(first, blocks[-1].end)
