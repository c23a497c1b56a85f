"""The links, code and comments of a text, from one run of the parser."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Collection, Iterator
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import Any, NamedTuple
from urllib.parse import unquote

from graphmodel.markdown.blocks import Markdown
from graphmodel.markdown.markup import plain
from graphmodel.markdown.repairs import unwrapped
from graphmodel.text.sentences import sentences

Range = tuple[int, int]  # of bytes

_MAY_HOLD_A_BLOCK = re.compile(r"```|~~~|    |\t")
_COMMENT = re.compile(rb"<!--(?:-?>|.*?(?:-->|(?=<!--)|\Z))", re.DOTALL)
_PARAGRAPH_END = re.compile(rb"\n[ \t]*(?:\n|#{1,6} )|\Z")
_RAW = re.compile(rb"\s*<(?:pre|script|style|textarea)\b", re.IGNORECASE)
_OPENS_A_BLOCK = re.compile(rb"(?m)^[ \t]|(?<![^\s>])<(?![A-Za-z][\w+.-]+:)")
_KINDS = {"Inline": "inline", "Autolink": "autolink", "Email": "autolink"}
_MAX_BEFORE = 600  # bytes


class MarkdownLink(NamedTuple):
    target: str
    anchor: str | None
    kind: str  # inline, reference, autolink, wiki or embed
    text: str
    line: int
    data: bytes  # the whole text
    block: int  # where its paragraph, item, heading or cell starts in that
    start: int
    end: int

    @property
    def written(self) -> str:
        return self.data[self.start : self.end].decode()

    @property
    def before(self) -> str:
        """The words of its sentence in front of it."""
        start = max(self.block, self.start - _MAX_BEFORE)
        words = plain(self.data[start : self.start].decode(errors="ignore") + "x")
        return sentences(words)[-1][:-1].rstrip("*_ ").lstrip("*_ ")


class _Found(NamedTuple):
    links: list[MarkdownLink]
    code_spans: list[Range]
    comments: list[Range]


class Inline:
    """`frontmatter` counts its lines, for a whole document. Nothing is parsed until it is asked."""

    def __init__(self, text: str, file: str, frontmatter: int | None = None) -> None:
        self._text, self._file, self._frontmatter = text, file, frontmatter
        self._data = text.encode()
        self._links: dict[Collection[str], list[MarkdownLink]] = {}

    def links(self, skip: Collection[str] = ()) -> list[MarkdownLink]:
        """In their order. Code and HTML comments hold none."""
        if b"[" not in self._data and b"<" not in self._data:
            return []
        if skip not in self._links:
            hidden, top = self._ranges(skip), self._frontmatter or 0
            self._links[skip] = [
                link
                for link in self._found.links
                if not _within(hidden, link.start)
                and (link.line > top or link.kind != "reference")  # `[a]` is a list there
            ]
        return self._links[skip]

    def without(self, skip: Collection[str]) -> str:
        """Every line keeps its number, and the words on both sides of a gap stay apart."""
        data, kept, at = self._data, [], 0
        for start, end in self._ranges(skip):
            is_inline = data[start - 1 : start].strip() or data[end : end + 1].strip()
            kept += data[at:start], b" " * bool(is_inline), b"\n" * data.count(b"\n", start, end)
            at = end
        return b"".join([*kept, data[at:]]).decode() if kept else self._text

    def _ranges(self, skip: Collection[str]) -> list[Range]:
        data, found = self._data, []
        if "frontmatter" in skip and self._frontmatter:
            found.append((0, self._starts[self._frontmatter] - 1))
        if "code_blocks" in skip:
            found += self._code_blocks
        if "code_spans" in skip and b"`" in data:
            found += self._found.code_spans
        if "comments" in skip and b"<!--" in data:
            found += self._found.comments
        if "obsidian_comments" in skip and b"%%" in data:
            found += self._obsidian_comments
        return list(_merged(found))

    @cached_property
    def _starts(self) -> list[int]:
        return list(accumulate([len(line) + 1 for line in self._data.split(b"\n")], initial=0))

    @cached_property
    def _note(self) -> str:
        return self._text if self._frontmatter is None else unwrapped(self._text)

    @cached_property
    def _code_blocks(self) -> list[Range]:
        """As the reader sees them: it mends a fence that was left open."""
        if not _MAY_HOLD_A_BLOCK.search(self._text):
            return []
        lines = Markdown(self._note, self._file, self._frontmatter or 0).code_lines
        return [(self._starts[line - 1], self._starts[line] - 1) for line in lines]

    @cached_property
    def _obsidian_comments(self) -> list[Range]:
        literal = self._ranges(("frontmatter", "code_blocks", "code_spans", "comments"))
        marks = [m.start() for m in re.finditer(b"%%", self._data)]
        marks = [mark for mark in marks if not _within(literal, mark)]
        return [(start, end + 2) for start, end in zip(marks[::2], marks[1::2], strict=False)]

    @cached_property
    def _found(self) -> _Found:
        data = bytearray(self._data)
        blank = list(self._code_blocks)
        if self._note is not self._text:  # the fence around the whole note
            empty = (n for n, line in enumerate(self._note.split("\n")) if not line)
            blank += [(self._starts[n], self._starts[n + 1] - 1) for n in empty]
        for start, end in blank:
            data[start:end] = b" " * (end - start)
        found, opaque = self._parse(bytes(data))
        comments, is_hiding = [], False
        # CommonMark reads nothing under a line like `<details>`, or in a list that is indented.
        for start, end in opaque:
            for comment in _COMMENT.finditer(bytes(data[start:end])):
                first, last = start + comment.start(), start + comment.end()
                if not comment[0].endswith(b">") and (cut := _PARAGRAPH_END.search(comment[0])):
                    last = first + cut.start()
                comments.append((first, last))
                data[first:last] = re.sub(rb"[^\n]", b" ", data[first:last])
            if re.search(rb"[\[`]", data[start:end]) and not _RAW.match(data[start:end]):
                data[start:end], is_hiding = _OPENS_A_BLOCK.sub(b"\v", data[start:end]), True
        found = self._parse(bytes(data))[0] if is_hiding else found
        return found._replace(comments=found.comments + comments)

    def _parse(self, data: bytes) -> tuple[_Found, list[Range]]:
        """With the blocks that it does not look into."""
        from pyromark import Options, events_with_range

        options = Options.ENABLE_TABLES | Options.ENABLE_WIKILINKS | Options.ENABLE_FOOTNOTES
        events: Any = events_with_range(data.decode(), options=options)
        found, opaque = _Found([], [], []), []
        opened: list[tuple[Any, bool, int]] = []  # each link, if it embeds, and its first word
        words: list[str] = []
        block = None
        for event, where in events:
            if block is None and event.__class__ is not str and "Start" not in event:
                block = where["start"]
            if event.__class__ is str:
                words.append(" ")
                continue
            ((name, value),) = event.items()
            if name == "Text":
                words.append(value)
            elif name == "Start":
                tag = value if value.__class__ is str else next(iter(value))
                if tag in ("Link", "Image"):
                    opened.append((value[tag], tag == "Image", len(words)))
                    block = where["start"] if block is None else block
                elif tag in ("HtmlBlock", "CodeBlock"):
                    start = where["start"]
                    start = start if tag == "HtmlBlock" else data.rfind(b"\n", 0, start) + 1
                    opaque.append((start, where["end"]))
                elif tag not in ("Emphasis", "Strong"):
                    block = None
            elif name == "End" and value in ("Link", "Image"):
                link, embeds, first = opened.pop()
                start, text = where["start"], "".join(words[first:])
                place = bisect_right(self._starts, start), data, block or 0, start, where["end"]
                if not any(is_image for _, is_image, _ in opened):  # whose text is plain
                    found.links.append(MarkdownLink(*_destination(link, embeds), text, *place))
            elif name == "Code":
                words.append(value)
                found.code_spans.append((where["start"], where["end"]))
            elif name == "InlineHtml" and value.startswith("<!--"):
                found.comments.append((where["start"], where["end"]))
        found.links.sort(key=lambda link: link.start)
        return found, opaque


inline = lru_cache(maxsize=4)(Inline)  # several rules read one document


def _destination(link: Any, embeds: bool) -> tuple[str, str | None, str]:
    """Its target, anchor and kind."""
    type, url = link["link_type"], link["dest_url"]
    if isinstance(type, dict):  # in a table, `[[a\|b]]` leaves its backslash
        target, _, anchor = url.removesuffix("\\").partition("#")
        return target.strip(), anchor.strip() or None, "embed" if embeds else "wiki"
    target, _, anchor = (f"mailto:{url}" if type == "Email" else url).partition("#")
    kind = "embed" if embeds else _KINDS.get(type, "reference")
    return unquote(target), unquote(anchor) or None, kind


def _merged(ranges: list[Range]) -> Iterator[Range]:
    done = 0
    for start, end in sorted(ranges):
        if end > done:
            yield max(start, done), end
            done = end


def _within(ranges: list[Range], place: int) -> bool:
    at = bisect_right(ranges, (place + 1,))
    return at > 0 and place < ranges[at - 1][1]
