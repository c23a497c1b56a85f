"""The links, code and comments of a text, from one run of the parser."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple
from urllib.parse import unquote

from graphmodel.text.patterns import regex
from graphmodel.text.sentences import sentences

Range = tuple[int, int]  # of bytes

_COMMENT = regex(rb"<!--(?:-?>|(?:[^<-]+|-(?!->)|<(?!!--))*(?:-->)?)")
_BLANKED = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))
_PARAGRAPH_END = regex(rb"\n[ \t]*(?:\n|#{1,6} )|\Z")
_RAW = regex(rb"\s*<(?:pre|script|style|textarea)\b", re.IGNORECASE)
_OPENS_A_BLOCK = regex(rb"(?m)^[ \t]|(?<![^\s>])<(?![A-Za-z][\w+.-]+:)")
_DEFINITION = regex(rb"(?m)^\[[^\]\n]+\]:")
_KINDS = {"Inline": "inline", "Autolink": "autolink", "Email": "autolink"}
_MAX_BEFORE = 100  # pieces


class MarkdownLink(NamedTuple):
    target: str
    anchor: str | None
    kind: str  # inline, reference, autolink, wiki or embed
    text: str
    line: int
    written: str
    start: int  # in bytes
    words: list[str]  # of its paragraph, item, heading or cell, in pieces
    place: int  # of its own text among those

    @property
    def before(self) -> str:
        """The words of its sentence in front of it."""
        pieces = self.words[max(0, self.place - _MAX_BEFORE) : self.place]
        return " ".join(sentences("".join(pieces) + "x")[-1][:-1].split())


class _Found(NamedTuple):
    links: list[MarkdownLink]
    code_spans: list[Range]
    comments: list[Range]


class Inline:
    """Nothing is parsed until it is asked for.

    `code` gives the lines of code blocks, `frontmatter` counts its lines, and `ignored` are lines
    that are no Markdown.
    """

    def __init__(
        self,
        text: str,
        code: Callable[[], Iterable[int]],
        frontmatter: int = 0,
        ignored: Iterable[int] = (),
    ) -> None:
        self._text, self._code, self._frontmatter, self._ignored = text, code, frontmatter, ignored
        self._data = text.encode()
        self._links: dict[Collection[str], list[MarkdownLink]] = {}

    def links(self, skip: Collection[str] = ()) -> list[MarkdownLink]:
        """In their order. Code and HTML comments hold none."""
        if b"[" not in self._data and b"<" not in self._data:
            return []
        if skip not in self._links:
            hidden, top = self._ranges(skip), self._frontmatter
            self._links[skip] = [
                link
                for link in self._found.links
                if not _within(hidden, link.start)
                and (link.line > top or link.kind != "reference")  # `[a]` is a list there
            ]
        return self._links[skip]

    def without(self, skip: Collection[str]) -> str:
        """Every line keeps its number, and the words on both sides of a gap stay apart."""
        return self._without(self._ranges(skip))

    def without_remarks(self) -> str:
        """Without the comments that share a line with other text."""
        return self._without([it for it in self._ranges(("comments",)) if self._shares_a_line(*it)])

    def _without(self, ranges: list[Range]) -> str:
        data, at = self._data, 0
        kept: list[bytes] = []
        for start, end in ranges:
            is_amid = data[start - 1 : start].strip() and data[end : end + 1].strip()
            kept += data[at:start], b" " * bool(is_amid), b"\n" * data.count(b"\n", start, end)
            at = end
        return b"".join([*kept, data[at:]]).decode() if kept else self._text

    def _shares_a_line(self, start: int, end: int) -> bool:
        first, last = (bisect_right(self._starts, place) for place in (start, end))
        around = self._data[self._starts[first - 1] : start] + self._data[end : self._starts[last]]
        return bool(around.strip())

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

    def _lines(self, numbers: Iterable[int]) -> list[Range]:
        return [(self._starts[line - 1], self._starts[line] - 1) for line in numbers]

    @cached_property
    def _code_blocks(self) -> list[Range]:
        return self._lines(self._code())

    @cached_property
    def _obsidian_comments(self) -> list[Range]:
        literal = self._ranges(("frontmatter", "code_blocks", "code_spans", "comments"))
        marks = [m.start() for m in re.finditer(b"%%", self._data)]
        marks = [mark for mark in marks if not _within(literal, mark)]
        return [(start, end + 2) for start, end in zip(marks[::2], marks[1::2], strict=False)]

    @cached_property
    def _found(self) -> _Found:
        data = bytearray(self._data)
        for start, end in self._code_blocks + self._lines(self._ignored):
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
                data[first:last] = data[first:last].translate(_BLANKED)
            block = data[start:end]
            if (b"[" in block or b"`" in block) and not _RAW.match(block):
                data[start:end], is_hiding = _OPENS_A_BLOCK.sub(b"\v", block), True
        found = self._parse(bytes(data))[0] if is_hiding else found
        if b"[[" in data and b"]:" in data and _DEFINITION.search(data):  # as Foam writes them
            defined = {it.start - 1: it for it in self._parse(bytes(data), wiki=False)[0].links}
            for at, link in enumerate(found.links):
                if (it := defined.get(link.start)) and f"[{it.written}]" == link.written:
                    found.links[at] = link._replace(target=it.target, anchor=it.anchor)
        return found._replace(comments=found.comments + comments)

    def _parse(self, data: bytes, wiki: bool = True) -> tuple[_Found, list[Range]]:
        """With the blocks that it does not look into."""
        from pyromark import Options, events_with_range

        options = Options.ENABLE_TABLES | Options.ENABLE_FOOTNOTES
        options |= Options.ENABLE_WIKILINKS if wiki else options
        events: Any = events_with_range(data.decode(), options=options)
        found, opaque = _Found([], [], []), []
        opened: list[tuple[Any, bool, int]] = []  # each link, if it embeds, and its first word
        words: list[str] = []
        for event, where in events:
            if event.__class__ is str:
                words.append(" ")
                continue
            (name,) = event
            value = event[name]
            if name == "Text":
                words.append(value)
            elif name == "Start":
                tag = value if value.__class__ is str else next(iter(value))
                if tag in ("Link", "Image"):
                    opened.append((value[tag], tag == "Image", len(words)))
                elif tag == "HtmlBlock":
                    opaque.append((where["start"], where["end"]))
                elif tag == "CodeBlock":
                    opaque.append((data.rfind(b"\n", 0, where["start"]) + 1, where["end"]))
                elif tag not in ("Emphasis", "Strong"):
                    words = []
            elif name == "End" and value in ("Link", "Image"):
                link, embeds, first = opened.pop()
                if not (opened and any(it[1] for it in opened)):  # an image's text is plain
                    start, text = where["start"], "".join(words[first:])
                    line, written = bisect_right(self._starts, start), data[start : where["end"]]
                    to = destination(link, embeds)
                    found.links.append(
                        MarkdownLink(*to, text, line, written.decode(), start, words, first)
                    )
            elif name == "Code":
                words.append(value)
                found.code_spans.append((where["start"], where["end"]))
            elif name == "InlineHtml" and value.startswith("<!--"):
                found.comments.append((where["start"], where["end"]))
        found.links.sort(key=lambda link: link.start)
        return found, opaque


def destination(link: Any, embeds: bool) -> tuple[str, str | None, str]:
    """Its target, anchor and kind."""
    type, url = link["link_type"], link["dest_url"]
    if isinstance(type, dict):  # in a table, `[[a\|b]]` leaves its backslash
        target, _, anchor = url.removesuffix("\\").partition("#")
        return target.strip(), anchor.strip() or None, "embed" if embeds else "wiki"
    target, _, anchor = (f"mailto:{url}" if type == "Email" else url).partition("#")
    kind = "embed" if embeds else _KINDS.get(type, "reference")
    target = target if ":" in target else target.partition("?")[0]  # a path has no query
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
