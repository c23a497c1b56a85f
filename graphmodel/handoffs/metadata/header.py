"""`Key: value` statements in a document's own lines: under its title, or in a section for them."""

from __future__ import annotations

from collections.abc import Iterator

from graphmodel.handoffs.body.headings import HEADER, PROGRESS
from graphmodel.handoffs.body.outline import Outline
from graphmodel.handoffs.conventions import Conventions, key_of
from graphmodel.markdown.blocks import Block, Kind, Markdown
from graphmodel.markdown.frontmatter import StatedField
from graphmodel.text.patterns import regex

_MAX_LINE = 1000
_KEY_WORDS = 3
_YAML_FENCES = ("```yaml", "```yml")
_DATE_OR_FILE = regex(r"\d\d|\.md")
_SENTENCES = regex(r"\. |[·|]")
_DATE = regex(r"\d+[-/.年]\w|(?:\w+\.? \d\d?|\d\d? \w+),? \d{4}")
_BETWEEN = regex(r"[|｜·•]|<br ?/?>|(?<=[\s,;])(?=\*\*[^*:：]{1,30}(?:[:：]\*\*|\*\*[:：]))")
_PAIR = regex(r"\s*(?:[-*+]\s+)?([^:：]{1,48})[:：](?:[*_]{1,2}(?=\s|$)|\*\*)?(.*)")


def header_statements(
    markdown: Markdown, root: Outline, conventions: Conventions
) -> list[StatedField]:
    found = list(_pairs(markdown, root.blocks))
    opening = True  # the title and the first section under it often hold the header
    for index, part in enumerate(root.descendants()):
        type, heading = part.meaning.type, part.heading
        opening = opening and (index < 2 or part.is_label) and type in (None, HEADER, PROGRESS)
        if opening or type == HEADER:
            found += _pairs(markdown, part.blocks)
        if type in (None, HEADER):
            if opening and (":" in heading.lead or "：" in heading.lead):
                found += _line_pairs(heading.lead, heading.start)
            elif part.blocks and _names_a_value(part, conventions):
                found.append(StatedField(heading.lead, part.blocks[0].lead, part.blocks[0].start))
    return found


def opening_statements(
    markdown: Markdown, part: Outline, conventions: Conventions
) -> Iterator[StatedField]:
    """The dates that are stated straight under a heading, or in a header section of its own."""
    headers = [it for it in part.parts[:1] if it.meaning.type == HEADER]
    for blocks in (part.blocks[:4], *(it.blocks for it in headers)):
        for statement in _pairs(markdown, blocks):
            entry = conventions.keys.get(key_of(statement.key))
            if entry and entry[0].name == "date":
                yield statement


def footer_statements(markdown: Markdown) -> list[StatedField]:
    """From closing lines such as `*Last updated: …*`."""
    closing = [block for block in markdown.blocks[-2:] if block.kind is Kind.PARAGRAPH]
    return list(_pairs(markdown, closing))


def handoff_references(markdown: Markdown) -> Iterator[StatedField]:
    """`Previous handoff: …` can mean nothing else, so it counts in any section."""
    for block in markdown.blocks:
        if (
            ".md" in block.lead
            and "hand" in block.lead[:48].lower()
            and block.kind is not Kind.HEADING
        ):
            pairs = _line_pairs(block.lead, block.start)
            yield from (pair for pair in pairs if "hando" in key_of(pair.key))


def prose_statements(root: Outline, conventions: Conventions) -> Iterator[StatedField]:
    """A date or a predecessor that opens a paragraph with no colon: `Updated 2026-03-01 by Ana`."""
    for block in (root.blocks or [b for part in root.parts[:1] for b in part.blocks])[:3]:
        if not _DATE_OR_FILE.search(block.lead, 0, _MAX_LINE):
            continue
        for sentence in _SENTENCES.split(block.lead[:_MAX_LINE])[:3]:
            opening = sentence.split(None, _KEY_WORDS)
            for size in range(1, min(len(opening), _KEY_WORDS + 1)):
                key, value = " ".join(opening[:size]), " ".join(opening[size:])
                if not (entry := conventions.keys.get(key_of(key))):
                    continue
                first = opening[size].strip("*_")
                if entry[0].name == "date" and _DATE.match(value.lstrip("*_")):
                    yield StatedField(key, value, block.start)
                elif entry[0].name == "continues" and ".md" in first:
                    yield StatedField(key, first, block.start)


def _names_a_value(part: Outline, conventions: Conventions) -> bool:
    """`## Branch` with one short line under it."""
    first = part.blocks[0]
    if (
        first.start != first.end
        or first.box == " "
        or key_of(part.heading.lead) not in conventions.keys
    ):
        return False
    field, _ = conventions.keys[key_of(part.heading.lead)]
    return field.type == "date" or field.name == "continues" or len(first.lead.split()) == 1


def _pairs(markdown: Markdown, blocks: list[Block]) -> Iterator[StatedField]:
    columns: list[str] = []
    for index, block in enumerate(blocks):
        fenced = not index and markdown.lines[block.start].startswith(_YAML_FENCES)
        if block.kind is Kind.PARAGRAPH or block.kind is Kind.ITEM or fenced:
            for number in range(block.start, block.end + 1):
                yield from _line_pairs(markdown.lines[number], number)
        elif block.kind is Kind.TABLE_HEAD or block.kind is Kind.ROW:
            cells = [cell for cell in markdown.cells(block.start) if cell]
            if block.kind is Kind.TABLE_HEAD:
                columns = cells
            elif len(cells) == 2 and len(columns) <= 2:
                yield StatedField(cells[0][:48], cells[1][:_MAX_LINE], block.start)


def _line_pairs(line: str, number: int) -> Iterator[StatedField]:
    if ":" in line or "：" in line:
        for segment in _BETWEEN.split(line[:_MAX_LINE]):
            if pair := _PAIR.match(segment):
                yield StatedField(pair[1], pair[2].strip(" \t\\,;"), number)
