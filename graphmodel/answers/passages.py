"""A section cut into passages: runs of whole paragraphs, items, table rows or blocks of code."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

USUAL = 700  # characters: a passage takes no further block that would make it longer
LONGEST = 1200

_HEADING = re.compile(r" {0,3}#{1,6}\s")
# Where to cut needs no second parse: a border that is missed only makes a passage longer.
_BLOCK = re.compile(
    r"""^\ {0,3}(`{3,}|~{3,})[^`\n]*$ (?s:.*?) (?:^\ {0,3}\1.*|\Z)  # fenced code
      | ^\ {0,3}\#{1,6}[ \t].*                                    # a heading
      | ^[^\S\n]*\S.* (?:                                         # any other line, and then
          \n(?:\s*\n)?[ \t]+\S.*                                  # those that are indented
        | \n(?![-*+]\ |\d+[.)]\ |[|\#]|```|~~~)\S.*               # or open nothing
      )*""",
    re.MULTILINE | re.VERBOSE,
)


class Chunk(NamedTuple):
    line: int
    text: str


def cut(text: str, first_line: int) -> list[Chunk]:
    """A Markdown heading is left out, unless the section holds nothing else."""
    blocks = _blocks(text)
    if len(blocks) > 1 and _HEADING.match(text):
        del blocks[0]
    spans = blocks[:1]
    for start, end in blocks[1:]:
        if end - spans[-1][0] <= USUAL:
            start = spans.pop()[0]
        spans.append((start, end))
    return list(_passages(text, spans, first_line))


def blocks_of(text: str) -> Iterator[Chunk]:
    """Each block alone, with its line counted from 0."""
    return (Chunk(line, it.strip()) for line, it in _passages(text, _blocks(text), 0))


def block_texts(text: str) -> list[str]:
    return [text[start:end] for start, end in _blocks(text)]


def _passages(text: str, spans: Iterable[tuple[int, int]], line: int) -> Iterator[Chunk]:
    counted = 0
    for start, end in spans:
        line, counted = line + text.count("\n", counted, start), start
        yield Chunk(line, text[start:end].rstrip())


def _blocks(text: str) -> list[tuple[int, int]]:
    spans = list(map(re.Match.span, _BLOCK.finditer(text)))
    return [it for span in spans for it in _fitted(text, *span)] if len(text) > LONGEST else spans


def _fitted(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """A block that is too long is parted after a line, a sentence or a word, if it has one."""
    while end - start > LONGEST:
        window = start + USUAL // 2, start + USUAL
        breaks = (text.rfind(mark, *window) + len(mark) for mark in ("\n", ". ", "。", " "))
        stop = next((at for at in breaks if at > window[0]), window[1])
        yield start, stop
        start = stop
    yield start, end
