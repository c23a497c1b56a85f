"""What pasting, merging and unfinished edits do to a note, undone without moving a line.

To CommonMark, a fence or comment that is never closed runs to the end of the file. Here it ends
where the next section starts, and the parser is given the text before and after it separately.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from graphmodel.diagnostics import Code, Diagnostic, Span, warning
from graphmodel.text.patterns import regex

_FENCE = regex(r"([ \t]*(?:(?:[-*+]|\d{1,9}[.)])[ \t]+)?)(`{3,}(?!.*`)|~{3,})[ \t]*(\S*)")
_MARKDOWN_FENCE = regex(r"\n(?:`{3,9}|~{3,9}) ?(?i:markdown|md)\b")
_STRUCTURE = regex(r"#{2,6} |[-*] |\d+\. |<\w+>")  # a note has some, and a chat little
_HEADING = regex(r"(#{1,6}) +\S")
_CONFLICT = regex(r"(<{7}|\|{7}|={7}|>{7})(?: |$)")
_MARKS = ("<!--", "<<<", "|||", "===", ">>>")
_MARKDOWN = ("markdown", "md")
_PLAIN = ("", "text", "xml")  # a note whose sections are tags is fenced as XML
_CHAT_LINES = 6  # that a chat may put before and after the note that it hands over
_CLOSER_INDENT = 3  # how much deeper than its opening a closing fence may stand


@dataclass(slots=True)
class Repairs:
    cuts: list[int] = field(default_factory=list)  # lines at which all open blocks end
    code: set[int] = field(default_factory=set)  # the lines of fenced blocks
    nested: set[int] = field(default_factory=set)  # fences in a fenced example of Markdown
    warnings: list[Diagnostic] = field(default_factory=list)

    def add(self, block: Fence, end: int) -> None:
        self.code.update(range(block.start, end))
        self.nested.update(number for number in block.nested if number < end)


@dataclass(slots=True)
class Fence:
    """A fenced block. One that is not `closed` ends on the last line."""

    start: int
    end: int
    language: str
    closed: bool = False
    reopened: bool = False  # a line in it opens a fence of the same kind, so it was meant to end
    nested: list[int] = field(default_factory=list)


def unwrapped(text: str) -> str:
    """A note that stands as a whole in a fence, as a chat gives it, with the fence blanked out."""
    start = text[:4096]
    if not (start.lstrip().startswith(("```", "~~~")) or _MARKDOWN_FENCE.search(start)):
        return text
    lines = text.split("\n")
    filled = [number for number, line in enumerate(lines) if line.strip()]
    fences = [(number, fence) for number in filled if (fence := _FENCE.match(lines[number]))]
    if not fences:
        return text
    (first, opening), (last, closing) = fences[0], fences[-1]
    if opening[3].lower() not in (_MARKDOWN if first != filled[0] else (*_MARKDOWN, *_PLAIN)):
        return text
    for end in (last, len(lines)) if last > first and not closing[3] else (len(lines),):
        before = [lines[number] for number in filled if number < first]
        after = [lines[number] for number in filled if number > end]
        inside = lines[first + 1 : end]
        if (
            max(len(before), len(after)) <= _CHAT_LINES
            and not any(map(_STRUCTURE.match, before + after))
            and any(map(_STRUCTURE.match, inside))
            and all(block.closed and not block.reopened for block in fences_in(inside))
        ):
            lines[first] = ""
            lines[end : end + 1] = [""] * (end < len(lines))
            return "\n".join(lines)
    return text


def repair(lines: list[str], first: int, file: str, is_name: Callable[[str], bool]) -> Repairs:
    """Looks at `lines` from `first` on, and blanks out conflict markers in them."""
    repairs = Repairs()
    _end_fences(lines, first, file, is_name, repairs)
    marked = [n for n, line in enumerate(lines) if line and line.lstrip().startswith(_MARKS)]
    marks = [number for number in marked if number >= first and number not in repairs.code]
    _blank_conflicts(lines, marks, file, repairs)
    _end_comments(lines, marks, file, repairs)
    repairs.cuts.sort()
    return repairs


def fences_in(lines: list[str], first: int = 0) -> list[Fence]:
    blocks: list[Fence] = []
    opening = None
    for number in range(first, len(lines)):
        line = lines[number]
        if ("```" not in line and "~~~" not in line) or not (fence := _FENCE.match(line)):
            continue
        if opening is None:
            opening = fence
            blocks.append(Fence(number, len(lines) - 1, fence[3].lower()))
        elif fence[2].startswith(opening[2]) and len(fence[1]) <= len(opening[1]) + _CLOSER_INDENT:
            nested = blocks[-1].nested
            if blocks[-1].language in _MARKDOWN and (fence[3] or len(nested) % 2):
                nested.append(number)
            elif fence[3]:
                blocks[-1].reopened = True
            else:
                blocks[-1].end, blocks[-1].closed, opening = number, True, None
    return blocks


def _end_fences(
    lines: list[str], first: int, file: str, is_name: Callable[[str], bool], repairs: Repairs
) -> None:
    blocks = fences_in(lines, first)
    # Each repair reads the rest again, so their number is bounded.
    while len(repairs.cuts) < 20 and (found := _left_open(lines, blocks, is_name)):
        block, cut = found
        for sound in blocks[: blocks.index(block)]:
            repairs.add(sound, sound.end + 1)
        repairs.add(block, cut)
        repairs.cuts.append(cut)
        message = f"this code fence is never closed; it is read as ending {_place(cut, lines)}"
        hint = "close it with a line like the one that opens it"
        repairs.warnings.append(
            warning(Code.DAMAGED_MARKDOWN, message, Span(file, block.start), hint)
        )
        blocks = fences_in(lines, cut)
    for block in blocks:
        repairs.add(block, block.end + 1)


def _left_open(
    lines: list[str], blocks: list[Fence], is_name: Callable[[str], bool]
) -> tuple[Fence, int] | None:
    """The first fence that lacks its end, and the line before which it should have had it.

    After a missing end, every opening closes and every closing opens. So where the last fence stays
    open, the fault may be in any earlier block that has swallowed a section.
    """
    odd = bool(blocks) and not blocks[-1].closed
    for block in blocks:
        if block.closed and (block.language in _MARKDOWN or not (odd or block.reopened)):
            continue
        sure = block.reopened or not block.closed
        for number in range(block.start + 1, block.end + 1):
            line = lines[number]
            if line.startswith(("#", "**")) and is_name(line):
                return block, number
            # One `#` may start a comment in the code.
            if sure and (heading := _HEADING.match(line)) and len(heading[1]) > 1:
                return block, number
        if not block.closed:
            return block, len(lines)
    return None


def _blank_conflicts(lines: list[str], marks: list[int], file: str, repairs: Repairs) -> None:
    """Both sides stay, as either may be right. What they both replaced does not."""
    opened = base = None
    for number in marks:
        if not (marker := _CONFLICT.match(lines[number])):
            continue
        sign = marker[1][0]
        if sign == "<":
            opened, base = number, None
            message = "this merge conflict is not resolved; both of its sides are read"
            hint = "keep the right text and delete the `<<<<<<<`, `=======` and `>>>>>>>` lines"
            repairs.warnings.append(
                warning(Code.DAMAGED_MARKDOWN, message, Span(file, number), hint)
            )
        elif opened is None:
            continue
        elif sign == "|":
            base = number
        elif sign == "=" and base is not None:
            lines[base:number] = [""] * (number - base)
            base = None
        elif sign == ">":
            opened = None
        lines[number] = ""


def _end_comments(lines: list[str], marks: list[int], file: str, repairs: Repairs) -> None:
    starts = [number for number in marks if lines[number].lstrip().startswith("<!--")]
    for start, following in zip(starts, [*starts[1:], len(lines)], strict=False):
        inside = range(start, following)
        if any("-->" in lines[number] for number in inside):
            continue
        cut = next(
            (n for n in inside if not lines[n].strip() or _HEADING.match(lines[n])), following
        )
        repairs.cuts.append(cut)
        message = f"this comment is never closed; it is read as ending {_place(cut, lines)}"
        repairs.warnings.append(
            warning(Code.DAMAGED_MARKDOWN, message, Span(file, start), "close it with `-->`")
        )


def _place(cut: int, lines: list[str]) -> str:
    return f"before line {cut}" if cut < len(lines) - 1 else "with the file"
