"""A document as what it states: plain sentences, however they are wrapped, listed or tabled."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from graphmodel.markdown.blocks import LABEL_LEVEL, Block, Kind, Markdown, inline
from graphmodel.markdown.markers import MARKER
from graphmodel.markdown.markup import plain
from graphmodel.markdown.repairs import unwrapped
from graphmodel.text.patterns import regex
from graphmodel.text.sentences import CODE_SPAN, sentences
from graphmodel.text.words import word_list

_ROWS = (Kind.TABLE_HEAD, Kind.ROW)
_GOES_ON = b"\n~~-~~"  # keeps the line of a link that wraps, and is shown as nothing
_STRUCK = regex(r"~~[^~]{1,500}~~|<(del|s)>.{0,500}?</\1>|(?<!\w):[a-z_]{1,30}:(?!\w)")
_NUMBERED = regex(r"^\W*(?:[0-9][0-9.]*\)?|[IVX]+\.)\s|\{#.*\}$")
_KEY = regex(r"\W{0,6}(?:[A-Z][\w ()-]{0,30}|[\w-]{1,30}(?: by)?)[*_]*[:：](?!/)")
_CAPITALISED = regex(r"\W{0,6}(?:[A-Z][a-z]|[A-Z]{5}|[0-9]{4}-)")
_DATA_KEY = regex(r"\s*[\w -]+(?::| =)(?:\s|$)")
_DATA_COMMENT = regex(r"(?:^|\s)#.*")
_CLAUSE = regex(r"; (?=[a-z]{4})|<br ?/?>| [|·] (?=\W*[\w ]{1,30}[*_]*:)")


class StatedText(NamedTuple):
    """A paragraph, an item, a row or a `Key: value` line, on one line and without markup."""

    text: str
    line: int
    headings: tuple[str, ...] = ()  # those above it, but for the title
    is_row: bool = False
    lead: str | None = None  # the heading, label or `Key:` that it stands straight under

    @property
    def section(self) -> str:
        return " > ".join(self.headings)


@lru_cache(maxsize=2)  # several rules read one document
def sentences_of(text: str, file: str, frontmatter: int, folder: str) -> list[StatedText]:
    """A link reads `</path/from/the/root#anchor>` or `<URL>`, and longer code as a quotation.

    What stands straight under a lead is also given as `Lead: text`.
    """
    text = inline(text, file, frontmatter).without(("comments",))
    text = re.sub(CODE_SPAN, lambda m: f"“{m[0].strip('`')}”" if " " in m[0] else m[0], text)
    data, at = text.encode(), 0
    pieces: list[bytes] = []
    for link in inline(text, file, frontmatter).links():
        if link.start >= at and link.target and link.kind != "embed":
            path = posixpath.normpath(posixpath.join("/", folder, link.target))
            path += f"#{link.anchor}" if link.anchor else ""
            written = f"`<{link.target if ':' in link.target else path}>`".encode()
            pieces += data[at : link.start], written, _GOES_ON * link.written.count("\n")
            at = link.start + len(link.written.encode())
    text = b"".join([*pieces, data[at:]]).decode()
    found = [*_of_data(text.split("\n")[1 : max(frontmatter - 1, 0)], 2)]
    for it in of_body(Markdown(unwrapped(text), file, frontmatter)):
        parts = sentences(it.text)
        led = [f"{it.lead.rstrip(':：')}: {parts[0]}"] if it.lead and parts else []
        found += (it._replace(text=part) for part in (*parts, *led))
    return found


def _of_data(lines: list[str], first: int) -> Iterator[StatedText]:
    """`key: a, b` for each key. `lines` are those between the fences."""
    found: list[tuple[int, list[str]]] = []
    for number, line in enumerate(lines, first):
        if _DATA_KEY.match(line := _DATA_COMMENT.sub("", line)):
            found.append((number, [line.strip()]))
        elif found and line.strip():
            found[-1][1].append(re.sub(r"^\s*- ", ", ", line))
    return (StatedText(shown(" ".join(pieces)), number) for number, pieces in found)


def of_body(markdown: Markdown) -> Iterator[StatedText]:
    """What is struck out, beside an empty box or in a code block states nothing.

    A YAML block under the title is a header.
    """
    headings = [it for it in markdown.blocks if it.kind is Kind.HEADING and it.level < LABEL_LEVEL]
    is_alone = all(it.level > headings[0].level for it in headings[1:])
    title = headings[0] if headings and (headings[0].level == 1 or is_alone) else None
    path: list[Block] = []
    above: tuple[str, ...] = ()
    lead = None
    for kind, run in groupby(markdown.blocks, lambda it: Kind.ROW if it.kind in _ROWS else it.kind):
        if kind is Kind.ROW:
            yield from (StatedText(shown(t), n, above, True) for t, n in _pairs(markdown, [*run]))
        for block in run:
            if kind is Kind.HEADING:
                lead = shown(_NUMBERED.sub("", block.lead))
                if block.level < LABEL_LEVEL:
                    path = [it for it in path if it.level < block.level]
                    above = above[: len(path)]
                yield StatedText(lead, block.start, above)
                if block.level < LABEL_LEVEL and block is not title:
                    path, above = [*path, block], (*above, lead)
            elif kind is Kind.CODE and not above:
                fenced = markdown.lines[block.start + 1 : block.end]
                if markdown.lines[block.start].startswith(("```yaml", "```yml")):
                    yield from _of_data(fenced, block.start + 1)
            elif kind in (Kind.PARAGRAPH, Kind.ITEM):
                for text, line in _unwrapped(markdown, block):
                    yield StatedText(text, line, above, lead=lead)
                    is_listed = lead and (kind is Kind.ITEM or line > block.start)
                    lead = text if text.endswith((":", "：")) else lead if is_listed else None


def _pairs(markdown: Markdown, rows: list[Block]) -> Iterator[tuple[str, int]]:
    """A table has a key and a value in each row, or its keys above a single row."""
    cells = [([*filter(None, markdown.cells(it.start))], it.start) for it in rows]
    for row, line in (*cells[1:], cells[0]):
        if len(row) == 2 or (row and line != rows[0].start):
            yield f"{row[0].rstrip(':*')}: {', '.join(row[1:])}", line
    if len(rows) == 2:
        columns = zip(*(markdown.cells(it.start) for it in rows), strict=False)
        yield from ((f"{key}: {value}", rows[1].start) for key, value in columns if value)


def _unwrapped(markdown: Markdown, block: Block) -> Iterator[tuple[str, int]]:
    """A line goes on with the one above, unless it opens as an item, a key or a sentence does."""
    found: list[tuple[list[str], int]] = []
    before = ""
    for number in range(block.start, block.end + 1):
        line = "" if markdown.is_code(number) else markdown.lines[number].strip()
        marker = MARKER.match(line)
        last = before.rpartition(" ")[2]
        is_open = last.endswith(",") or last in word_list("filler") or last in ("now", "not")
        if marker or not before or (not is_open and (_KEY.match(line) or _CAPITALISED.match(line))):
            found.append(([], number))
        if not (marker and marker[2] == " "):
            found[-1][0].append(line[marker.end() :] if marker else line)
        before = line
    for lines, number in found:
        for clause in _CLAUSE.split(" ".join(lines)):
            if text := shown(clause):
                yield text, number


def shown(text: str) -> str:
    return plain(_STRUCK.sub("", text))
