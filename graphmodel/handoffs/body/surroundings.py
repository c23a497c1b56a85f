"""What stands around a record: the headings above it, and the columns of its table."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence

from graphmodel.handoffs.body.outline import Outline
from graphmodel.handoffs.body.records import FoundRecord
from graphmodel.markdown.blocks import Kind, Markdown
from graphmodel.markdown.markup import plain


def add_surroundings(markdown: Markdown, root: Outline, entries: Sequence[FoundRecord]) -> None:
    """`entries` are in the order of their lines."""
    lines = [entry.first.start for entry in entries]

    def visit(part: Outline, headings: tuple[str, ...]) -> None:
        for child in part.parts:
            # A record that is itself a heading has only the headings above that one.
            first = bisect_left(lines, child.heading.start + (child.heading.kind is not Kind.OPEN))
            if inside := entries[first : bisect_left(lines, child.end + 1)]:
                path = (*headings, plain(child.heading.lead))
                for entry in inside:
                    entry.headings = path
                visit(child, path)

    visit(root, ())
    if rows := [entry for entry in entries if entry.first.kind is Kind.ROW]:
        heads = [block.start for block in markdown.blocks if block.kind is Kind.TABLE_HEAD]
        columns = {head: list(map(plain, markdown.cells(head))) for head in heads}
        for entry in rows:
            names = columns[heads[bisect_left(heads, entry.first.start) - 1]]
            cells = zip(names, markdown.cells(entry.first.start), strict=False)
            entry.cells = tuple(cell for cell in cells if cell[0])
