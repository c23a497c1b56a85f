"""What became of each line of a handoff, so that nothing is left out unseen."""

from __future__ import annotations

import re
from itertools import groupby
from typing import NamedTuple

from graphmodel.handoffs.handoff import Handoff
from graphmodel.markdown.repairs import unwrapped

RECORD, HEADING, METADATA, LAYOUT = "record", "heading", "metadata", "layout"
SKIPPED = "skipped"  # in a section that gave no records
PASSED_OVER = "passed_over"  # outside any section, or between the records of one

_LAYOUT = re.compile(r"[\s|:*_=>-]*$|[<|>]{7}(?: |$)|</[\w-]+>\s*$")
_TICKED = re.compile(r"\s*(?:[-*+]|\d+[.)])\s+\[[xX✓✔]\]")


class LineRange(NamedTuple):
    start: int
    end: int
    use: str
    reason: str | None  # why it is in no record


def account_for_lines(handoff: Handoff) -> list[LineRange]:
    """Ranges that cover every line once, in order. Layout amid one use counts as that use."""
    text = unwrapped(handoff.text or "")
    lines = ["", *text.split("\n")]
    count = len(lines) - 1 - (handoff.text or "\n").endswith("\n")
    uses: list[tuple[str, str | None]] = [(PASSED_OVER, "it is in no section")] * (count + 1)

    def mark(start: int, end: int, use: str, reason: str | None = None) -> None:
        uses[start : end + 1] = [(use, reason)] * (end + 1 - start)

    reasons = {skipped.line: skipped.reason for skipped in handoff.skipped}
    beside = "it introduces records, remarks on them, or is a placeholder or finished work"
    for section in handoff.sections:  # a section comes before those inside it
        reason = reasons.get(section.line_start)
        mark(
            section.line_start,
            section.line_end,
            SKIPPED if reason else PASSED_OVER,
            reason or beside,
        )
        mark(section.line_start, section.line_start, HEADING)
    for number in range(1, count + 1):
        if _LAYOUT.match(lines[number]):
            mark(number, number, LAYOUT)
        elif uses[number][0] == PASSED_OVER and _TICKED.match(lines[number]):
            mark(number, number, PASSED_OVER, "it is a ticked box")
    if handoff.frontmatter_lines:
        mark(1, handoff.frontmatter_lines, METADATA)
    for field in handoff.header_fields:
        if (line := handoff.metadata_lines.get(field)) and uses[line][0] != HEADING:
            mark(line, line, METADATA)
    for record in handoff.records:
        mark(record.line_start, record.line_end, RECORD)
    return _ranges(uses[1:])


def _ranges(uses: list[tuple[str, str | None]]) -> list[LineRange]:
    ranges: list[LineRange] = []
    end = 0
    for use, run in groupby(uses):
        start, end = end + 1, end + len(list(run))
        if len(ranges) > 1 and ranges[-1].use == LAYOUT and ranges[-2][2:] == use:
            start = ranges[-2].start
            del ranges[-2:]
        ranges.append(LineRange(start, end, *use))
    return ranges
