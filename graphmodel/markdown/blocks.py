"""Markdown to a flat run of blocks: headings, top-level items, table rows, paragraphs.

A CommonMark parser decides the structure. It is given only the part of each line that can bear
on structure, and answers in line numbers; text is then taken from the lines as they were written.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise
from typing import Any

from graphmodel.diagnostics import Code, GraphModelError, Span, error
from graphmodel.markdown.inline import Inline
from graphmodel.markdown.markers import MARKER, mark_odd_items
from graphmodel.markdown.markup import joint, squeezed
from graphmodel.markdown.repairs import repair, unwrapped
from graphmodel.text.patterns import regex

MAX_NESTING = 64
LABEL_LEVEL = 7  # a bold line ranks below every real heading
TICKS = frozenset("xX✓✔")

_UP_TO_A_LETTER = regex(r"([^a-zA-Z?\n]*.?).*\n")
_TOO_DEEP = regex(rf"(?:[ \t]*(?:>|[-*+][ \t]|\d{{1,9}}[.)][ \t])){{{MAX_NESTING + 1}}}")
_ODD_BULLET = regex(
    r"(\n[ \t>]*)(?:[•・●◦▪][ \t]*|(\d{1,3})[、．）][ \t]*(?!\d)|([☐⬜□☑☒])\ufe0f? +(?!\*\*))"
)
_BANNER = regex(r"[═━─=]{10,}\s*$")
_MAX_LABEL = 60
_QUOTE = regex(r"(?:[ \t]*>)+ ?")
_BOLD_LINE = regex(
    r"(?:[^\w\s*>#|+`-]{1,3} ?)?(\*\*|__)((?:(?!\1).){1,200})\1\s*(\(.*\))?[:：]?\s*$"
)
_TAG_LINE = regex(r"<(/?)([A-Za-z][\w-]*)(?:\s[^<>]*)?>(.*)")
_HTML = regex(
    "a|b|br|code|div|em|hr|i|img|kbd|li|ol|p|pre|script|span|strong|style|sub|sup|table|tbody|td"
    "|textarea|th|thead|tr|ul"
)
_CLOSING_TAG = regex(r"(?m)^[ \t]*</([\w-]+)>|</([\w-]+)>[ \t]*$")
_OPENS_WITH_COMMENT = regex(r"\n[ \t]*<!--")
_AFTER_COMMENT = regex(r"-->[ \t]*\S")
_CODE_MARKS = ("```", "~~~", "    ", "\t")
_CELL_BORDER = regex(r"(?<!\\)\|")
_ENDED = regex(r"[.!?。][*_)`]*\s?\s?$")
_SENTENCE = regex(r"[.。]$|: |：|:\*\*")


class Kind(Enum):
    HEADING = auto()
    OPEN = auto()  # `<next_action>`: a heading that lasts until its CLOSE
    CLOSE = auto()
    PARAGRAPH = auto()
    ITEM = auto()
    TABLE_HEAD = auto()
    ROW = auto()
    CODE = auto()
    RULE = auto()


LISTED = (Kind.ITEM, Kind.ROW)
CAPTIONED = (Kind.ITEM, Kind.TABLE_HEAD)


@dataclass(slots=True)
class Block:
    kind: Kind
    start: int  # lines count from 1, and `end` is the last one
    end: int
    lead: str = ""  # the first line, without its marker
    level: int = 0  # of a heading
    box: str | None = None  # what stands between the brackets of a task item
    quoted: bool = False


class Markdown:
    """The blocks of `text` after its first `skip` lines, and the text of any run of them.

    A bold line amid prose is emphasis, unless `is_name` knows it for a section's name.
    """

    def __init__(
        self, text: str, file: str, skip: int = 0, is_name: Callable[[str], bool] = lambda _: False
    ) -> None:
        self.file = file
        self._is_name = is_name
        self.blocks: list[Block] = []
        text = f"\n{text}"  # lines count from 1
        if not text.isascii():
            text = _ODD_BULLET.sub(_plain_bullet, text.replace("\xa0", " "))
        self.lines = text.split("\n")
        self._written = text
        self._depths: dict[int, int] = {}  # of the list item that starts on a line
        self._code: dict[int, int] = {}  # the first line of the code block that a line is in
        self._rows: set[int] = set()
        self._breaks: set[int] = set()  # lines that never continue the line above
        self._hidden: set[int] = set()
        repairs = repair(self.lines, skip + 1, file, is_name)
        self.warnings = repairs.warnings
        self._fenced, self._nested_fences = repairs.code, repairs.nested
        if "<!--" in text and _has_remark(text):
            found = Inline("\n".join(self.lines[1:]), lambda: self._fenced, 0, range(1, skip + 1))
            self.lines[1:] = found.without_remarks().split("\n")
        mark_odd_items(self.lines, skip + 1, self._fenced, is_name)
        for start, end in pairwise([skip + 1, *repairs.cuts, len(self.lines)]):
            self._parse(start, "\n".join(self.lines[start:end]))

    @property
    def code_lines(self) -> list[int]:
        return list(self._code)

    @cached_property
    def _closed(self) -> set[str]:
        """The tags that enclose lines."""
        return {(first or last).lower() for first, last in _CLOSING_TAG.findall(self._written)}

    def is_code(self, line: int) -> bool:
        return line in self._code

    def text(self, first: Block, end: int) -> str:
        """From `first` to line `end`: a line for each paragraph, nested item and row."""
        pieces = [first.lead if first.kind is Kind.ROW else squeezed(first.lead)]
        if end == first.start:
            return pieces[0]
        fresh = first.kind is Kind.HEADING or first.start in self._code
        outer = self._depths[first.start] if first.kind is Kind.ITEM else 0
        for number in range(first.start + 1, end + 1):
            line = self.lines[number]
            if number in self._code:
                pieces += "\n", self._code_line(number)
                fresh = True
                continue
            line = "" if number in self._hidden else squeezed(line)
            if not line:
                fresh = True
                continue
            if number in self._depths and (marker := MARKER.match(line)):
                indent = "  " * max(0, self._depths[number] - 1 - outer)
                bullet = f"{marker[1]}. " if marker[1] else "- "
                box = "" if marker[2] is None else f"[{marker[2].lower() or ' '}] "
                pieces += "\n", indent + bullet + box + line[marker.end() :]
            elif number in self._rows:
                pieces += "\n", self._row(number)
            else:
                pieces += "\n" if fresh or number in self._breaks else joint(pieces[-1], line), line
            fresh = number in self._rows
        return "".join(pieces).strip()

    def nested(self, item: Block) -> list[Block]:
        """The items one level inside a top-level one."""
        starts = [n for n in range(item.start + 1, item.end + 1) if self._depths.get(n) == 2]
        items = []
        for start, following in pairwise([*starts, item.end + 1]):
            end = next(
                n for n in range(following - 1, 0, -1) if n == start or self.lines[n].strip()
            )
            items.append(self._item(start, end, item.quoted))
        return items

    def number(self, item: Block) -> int | None:
        """That of an item in an ordered list."""
        line = self.lines[item.start]
        marker = None if line[0] in "-*+" else MARKER.match(line)
        return int(marker[1]) if marker and marker[1] else None

    def cells(self, number: int) -> list[str]:
        line = squeezed(self.lines[number]).removeprefix("|")
        if "\\" not in line:
            return [cell.strip() for cell in line.split("|")]
        return [cell.strip().replace("\\|", "|") for cell in _CELL_BORDER.split(line)]

    def _row(self, number: int) -> str:
        """An empty cell keeps its place, so that the cells after it stay in their columns."""
        cells = self.cells(number)
        while cells and not cells[-1]:
            cells.pop()
        return " | ".join(cells).strip()

    def _code_line(self, number: int) -> str:
        opening = self.lines[self._code[number]].expandtabs(4)
        margin = len(opening) - len(opening.lstrip())
        line = self.lines[number].expandtabs(4).rstrip()
        return line[min(margin, len(line) - len(line.lstrip())) :]

    def _parse(self, first: int, text: str, again: bool = False) -> None:
        from pyromark import Options, events_with_range

        skeleton = _skeleton(text)
        for number in self._nested_fences:
            if first <= number < first + len(skeleton):
                skeleton[number - first] = (
                    skeleton[number - first].replace("`", "x").replace("~", "x")
                )
        stand_ins = self._stand_ins(skeleton, first)
        starts = list(accumulate([len(line) + 1 for line in skeleton], initial=0))
        events: Any = events_with_range("\n".join(skeleton), options=Options.ENABLE_TABLES)
        lines, blocks, before = self.lines, self.blocks, first - 1
        depth = quotes = 0
        for event, where in events:
            if event.__class__ is str:
                if event == "Rule":
                    number = before + bisect_right(starts, where["start"])
                    self._hidden.add(number)
                    if not depth:
                        blocks.append(Block(Kind.RULE, number, number, quoted=quotes > 0))
                continue
            if "Text" in event:
                continue
            tag = event.get("Start")
            if tag is None:
                tag = event.get("End")
                if tag == "Item":
                    depth -= 1
                elif quotes and tag.__class__ is dict and "BlockQuote" in tag:
                    quotes -= 1
                continue
            name = tag if tag.__class__ is str else next(iter(tag))
            if name not in _BLOCK_TAGS:
                continue
            start, end = self._extent(name, where, starts, skeleton)
            start, end = start + before, end + before
            if name == "Item":
                depth += 1
                if depth > MAX_NESTING:
                    raise self._too_deep(start)
                self._depths.setdefault(start, depth)
                if depth == 1:
                    blocks.append(self._item(start, end, quotes > 0))
            elif name == "Heading":
                self._breaks.update((start, end + 1))
                if not depth:
                    level = int(tag[name]["level"][1])
                    blocks += stand_ins.get(start) or [self._heading(start, end, level)]
                    blocks[-1].quoted = quotes > 0
            elif name == "Paragraph":
                if not depth:
                    lead = lines[start].strip()
                    blocks.append(Block(Kind.PARAGRAPH, start, end, lead, quoted=quotes > 0))
            elif name == "BlockQuote":
                quotes += 1
                if quotes == 1:
                    self._unquote(start, end)
            elif name == "HtmlBlock":
                if lines[start].lstrip().startswith("<!--"):
                    self._hidden.update(range(start, end + 1))
            elif name != "CodeBlock":
                self._rows.add(start)
                if name == "TableHead":
                    self._hidden.add(start + 1)
                if not depth:
                    kind = Kind.ROW if name == "TableRow" else Kind.TABLE_HEAD
                    blocks.append(Block(kind, start, start, self._row(start), quoted=quotes > 0))
            elif tag[name] == "Indented" and not (depth or again) and MARKER.match(lines[start]):
                # A list that someone indented as a whole is still a list.
                self._code.update(dict.fromkeys(range(start, end + 1), start))
                lines[start : end + 1] = [self._code_line(n) for n in range(start, end + 1)]
                for number in range(start, end + 1):
                    del self._code[number]
                self._parse(start, "\n".join(lines[start : end + 1]), again=True)
            else:
                self._code.update(dict.fromkeys(range(start, end + 1), start))
                if not depth:
                    blocks.append(Block(Kind.CODE, start, end, quoted=quotes > 0))

    @staticmethod
    def _extent(name: str, where: Any, starts: list[int], skeleton: list[str]) -> tuple[int, int]:
        first, last = where["start"], where["end"]
        start = bisect_right(starts, first)
        # After a tab, the parser may start an item on the line end before it.
        if name == "Item" and first == starts[start] - 1:
            start += 1
        end = bisect_right(starts, last - 1)
        # A range may reach into the indentation of the next line, and over blank lines.
        if end > start and not skeleton[end - 1][: last - starts[end - 1]].strip(" \t>"):
            end -= 1
            while end > start and not skeleton[end - 1].strip(" \t>"):
                end -= 1
        return start, end if end > start else start

    def _stand_ins(self, skeleton: list[str], first: int) -> dict[int, list[Block]]:
        """Tags and bold lines act as headings, so the parser is shown a heading in their place.

        One that stands inside a code fence is never reported back, and so has no effect.
        """
        found, lines = {}, self.lines
        for index, shape in enumerate(skeleton):
            if not shape:
                continue
            if len(shape) > MAX_NESTING and _TOO_DEEP.match(shape) and shape.strip("-* \t"):
                raise self._too_deep(first + index)
            number, blocks = first + index, []
            if shape[0] == "<" and self._opens_a_sentence(lines[number]):
                skeleton[index] = f"x{shape[1:]}"
            elif shape[0] in "<*_?":
                blocks = self._tag(number) if shape[0] == "<" else self._label(number)
            if not blocks and index and lines[number].endswith((":", "：", ": ", ":  ")):
                blocks = self._label_without_gap(number)
            if index and _BANNER.match(lines[number - 1]) and self._is_banner_title(number):
                blocks = [Block(Kind.HEADING, number, number, lines[number].strip(), 2)]
                for rule in (index - 1, index + 1)[: len(skeleton) - index]:
                    lines[first + rule] = skeleton[rule] = ""
            if blocks:
                found[number], skeleton[index] = blocks, "#"
        return found

    def _is_banner_title(self, number: int) -> bool:
        """A line of text between two drawn rules, as plain-text notes head their sections."""
        above, line, *below = self.lines[number - 1 : number + 2]
        return below == [above] and number not in self._fenced and any(map(str.isalpha, line))

    def _label_without_gap(self, number: int) -> list[Block]:
        """`Next steps:` with no blank line above it, which would only continue that line."""
        line, above = self.lines[number].rstrip(), self.lines[number - 1]
        if len(line) > _MAX_LABEL or line[0] in " \t#>|" or MARKER.match(line):
            return []
        if not above.strip() or above[0] == "#":
            return []
        below = next((text for text in self.lines[number + 1 : number + 3] if text.strip()), "")
        after_list, above_list = above[0] in " \t" or MARKER.match(above), MARKER.match(below)
        if (after_list or above_list) and self._is_name(line):
            if line[0].islower() and not (after_list and above_list and below[0] not in " \t"):
                return []  # the end of a wrapped sentence
            if above_list:
                return [Block(Kind.PARAGRAPH, number, number, line)]
            return [Block(Kind.HEADING, number, number, line, LABEL_LEVEL)]
        if after_list and above_list and below[0] not in " \t" and not line[0].islower():
            return [Block(Kind.PARAGRAPH, number, number, line)]
        return []

    def _opens_a_sentence(self, line: str) -> bool:
        """With a tag that is only spoken of, as in `<script> tags are blocked`."""
        if not (match := _TAG_LINE.match(line)) or match[1]:
            return False
        name, rest = match[2].lower(), match[3].strip()
        if not rest or rest[0] == "<" or rest.endswith(f"</{match[2]}>"):
            return False
        is_section = f"</{match[2]}>" not in rest and name in self._closed
        return not is_section and not self._is_name(f"<{name}>")

    def _tag(self, number: int) -> list[Block]:
        match = _TAG_LINE.match(self.lines[number])
        if not match or _HTML.fullmatch(name := match[2].lower()):
            return []
        if match[1]:
            return [Block(Kind.CLOSE, number, number, f"<{name}>")]
        inner, closed, _ = match[3].partition(f"</{match[2]}>")
        if name == "summary" and closed:
            return [Block(Kind.HEADING, number, number, inner.strip(), LABEL_LEVEL)]
        if re.fullmatch("h[1-6]", name):
            return [Block(Kind.HEADING, number, number, inner.strip(), int(name[1]))]
        blocks = [Block(Kind.OPEN, number, number, f"<{name}>")]
        if name == "details":
            if summary := re.search("<summary>([^\n]{1,200}?)</summary>", inner[:300]):
                blocks.append(Block(Kind.HEADING, number, number, summary[1], LABEL_LEVEL))
        elif inner.strip():
            blocks.append(Block(Kind.PARAGRAPH, number, number, inner.strip()))
        return [*blocks, Block(Kind.CLOSE, number, number, f"<{name}>")] if closed else blocks

    def _label(self, number: int) -> list[Block]:
        match = _BOLD_LINE.match(self.lines[number][:400])
        if not match or match[2].endswith((".", "。", "!")):
            return []
        above = self.lines[number - 1]
        below = self.lines[number + 1] if number + 1 < len(self.lines) else ""
        wrapped = above[:1].strip() and above[0] not in "#<|`" and not MARKER.match(above)
        amid_prose = (wrapped and not MARKER.match(below)) or below[:1].islower()
        if amid_prose and not ((not wrapped or _ENDED.search(above)) and self._is_name(match[2])):
            return []
        title = f"{match[2]} {match[3] or ''}".strip()
        return [Block(Kind.HEADING, number, number, title, LABEL_LEVEL)]

    def _heading(self, start: int, end: int, level: int) -> Block:
        line = self.lines[start].strip()
        if start == end:
            title = line.lstrip("#").strip()
            unclosed = title.rstrip("#")
            title = unclosed.strip() if unclosed[-1:] in " \t" else title
            return Block(Kind.HEADING, start, end, title, level)
        self._hidden.add(end)
        if level == 2 and (end > start + 1 or _SENTENCE.search(line)):
            # Prose with a rule straight under it, which CommonMark takes for an underline.
            return Block(Kind.PARAGRAPH, start, end - 1, line)
        return Block(Kind.HEADING, start, end, line, level)

    def _item(self, start: int, end: int, quoted: bool) -> Block:
        line = self.lines[start]
        marker = MARKER.match(line)
        lead, box = (line[marker.end() :], marker[2]) if marker else (line, None)
        return Block(Kind.ITEM, start, end, lead, 0, box, quoted)

    def _unquote(self, start: int, end: int) -> None:
        for number in range(start, end + 1):
            if marks := _QUOTE.match(self.lines[number]):
                self.lines[number] = self.lines[number][marks.end() :]

    def _too_deep(self, line: int) -> GraphModelError:
        message = f"lists and quotes nest deeper than {MAX_NESTING}"
        return error(Code.LIMIT, message, Span(self.file, line), "flatten them")


@lru_cache(maxsize=4)  # several rules read one document
def inline(text: str, file: str, frontmatter: int | None = None) -> Inline:
    """With code blocks as the reader mends them. `frontmatter` counts a whole document's."""
    note, skip = text if frontmatter is None else unwrapped(text), frontmatter or 0
    wrapper = () if note is text else [n for n, it in enumerate(note.split("\n"), 1) if not it]

    def code() -> list[int]:
        may_hold_code = any(mark in note for mark in _CODE_MARKS)
        return Markdown(note, file, skip).code_lines if may_hold_code else []

    return Inline(text, code, skip, wrapper)


_BLOCK_TAGS = frozenset(
    (
        "Item",
        "Heading",
        "Paragraph",
        "BlockQuote",
        "HtmlBlock",
        "CodeBlock",
        "TableHead",
        "TableRow",
    )
)


def _skeleton(text: str) -> list[str]:
    """Each line as far as block syntax can reach, at one byte a character.

    That is its first letter, except in a table's head, HTML and code fences. Inline markup would
    make up most of the parser's events, and byte offsets would not be offsets into the string.
    """
    text = text.encode("ascii", "replace").decode()
    if "]:" not in text and "<![" not in text:  # so no bracket opens a block
        text = text.replace("[", "x")
    heads: list[str] = _UP_TO_A_LETTER.findall(text + "\n")
    if "|" not in text and "<" not in text and "```" not in text:
        return heads
    return [
        line
        if "<" in head or ">" in line or "```" in head or ("-" in below and "|" in line)
        else head
        for line, head, below in zip(text.split("\n"), heads, [*heads[1:], ""], strict=True)
    ]


def _has_remark(text: str) -> bool:
    """Whether a comment shares a line with other text."""
    is_after_text = text.count("<!--") > len(_OPENS_WITH_COMMENT.findall(text))
    return is_after_text or bool(_AFTER_COMMENT.search(text))


def _plain_bullet(match: re.Match[str]) -> str:
    if match[3]:
        return f"{match[1]}- [{' ' if match[3] in '☐⬜□' else 'x'}] "
    return f"{match[1]}{int(match[2])}. " if match[2] else f"{match[1]}- "
