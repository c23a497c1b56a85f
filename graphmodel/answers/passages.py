"""A section cut into passages: runs of whole paragraphs, items, table rows or blocks of code."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

from graphmodel.markdown.blocks import Markdown

USUAL = 700  # characters: a passage takes no further block that would make it longer
LONGEST = 1200

_HEADING = re.compile(r" {0,3}#{1,6}\s")


class Chunk(NamedTuple):
    line: int
    text: str


def cut(text: str, first_line: int) -> list[Chunk]:
    """A Markdown heading is left out, unless the section holds nothing else."""
    blocks = list(_blocks(text))
    if len(blocks) > 1 and _HEADING.match(text):
        del blocks[0]
    spans: list[tuple[int, int]] = []
    for start, end in blocks:
        if spans and end - spans[-1][0] <= USUAL:
            start = spans.pop()[0]
        spans.append((start, end))
    return list(_passages(text, spans, first_line))


def blocks_of(text: str) -> Iterator[Chunk]:
    """Each block alone, with its line counted from 0."""
    return (Chunk(line, it.strip()) for line, it in _passages(text, _blocks(text), 0))


def _passages(text: str, spans: Iterable[tuple[int, int]], line: int) -> Iterator[Chunk]:
    counted = 0
    for start, end in spans:
        line, counted = line + text.count("\n", counted, start), start
        yield Chunk(line, text[start:end].rstrip())


def _blocks(text: str) -> Iterator[tuple[int, int]]:
    """What stands between two blocks, such as a comment, is kept as one more."""
    lines = text.split("\n")
    offsets = list(accumulate((len(line) + 1 for line in lines), initial=0))
    borders = {0, len(lines)}
    for block in Markdown(text, "").blocks:
        borders |= {block.start - 1, block.end}
    for first, following in pairwise(sorted(borders)):
        if filled := [number for number in range(first, following) if lines[number].strip()]:
            yield from _fitted(text, offsets[filled[0]], offsets[filled[-1] + 1] - 1)


def _fitted(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """A block that is too long is parted after a line, a sentence or a word, if it has one."""
    while end - start > LONGEST:
        window = start + USUAL // 2, start + USUAL
        breaks = (text.rfind(mark, *window) + len(mark) for mark in ("\n", ". ", "。", " "))
        stop = next((at for at in breaks if at > window[0]), window[1])
        yield start, stop
        start = stop
    yield start, end
