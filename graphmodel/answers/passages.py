"""A section cut into passages: runs of whole paragraphs, items or table rows."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

USUAL = 700  # characters: a passage takes no further block that would make it longer
LONGEST = 1200

_ITEM = re.compile(r" ?(?:[-*+] |\d+[.)] |\|)")
_HEADING = re.compile(r" {0,3}#{1,6}(?: |$)")


class Passage(NamedTuple):
    line: int
    text: str


def cut(text: str, first_line: int) -> list[Passage]:
    """A Markdown heading is left out, unless the section holds nothing else."""
    heading, _, body = text.partition("\n")
    if body and _HEADING.match(heading):
        text, first_line = body, first_line + 1
    spans: list[tuple[int, int]] = []
    for start, end in _blocks(text):
        if spans and end - spans[-1][0] <= USUAL:
            start = spans.pop()[0]
        spans.append((start, end))
    passages, line, counted = [], first_line, 0
    for start, end in spans:
        line, counted = line + text.count("\n", counted, start), start
        passages.append(Passage(line, text[start:end].rstrip()))
    return passages


def blocks_of(text: str) -> Iterator[Passage]:
    """Each paragraph, item or table row alone, with its line counted from 0."""
    line = counted = 0
    for start, end in _blocks(text):
        line, counted = line + text.count("\n", counted, start), start
        yield Passage(line, text[start:end].strip())


def _blocks(text: str) -> Iterator[tuple[int, int]]:
    start, at = None, 0
    for line in text.split("\n"):
        if start is not None and (not line.strip() or _ITEM.match(line)):
            yield from _fitted(text, start, at - 1)
            start = None
        if start is None and line.strip():
            start = at
        at += len(line) + 1
    if start is not None:
        yield from _fitted(text, start, len(text))


def _fitted(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """A block that is too long is parted after a line, a sentence or a word, if it has one."""
    while end - start > LONGEST:
        window = start + USUAL // 2, start + USUAL
        breaks = (text.rfind(mark, *window) + len(mark) for mark in ("\n", ". ", "。", " "))
        stop = next((at for at in breaks if at > window[0]), window[1])
        yield start, stop
        start = stop
    yield start, end
